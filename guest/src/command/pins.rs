//! `pin`, `unpin` and `forget`: the user's say in what later briefs hold.

use super::Reply;
use super::grammar::PROJECT;
use super::line::Line;
use crate::history::{History, Source, keep_card};
use crate::host::problem::{Problem, Result};
use crate::memory::pins::give_new;
use crate::session::Workspace;
use crate::store::marks::Mark;
use crate::store::pins::{Pin, Pins};
use crate::text::{clean, one_line, width};
use serde_json::{Value, json};

const MAX_PINS: usize = 50;
const MAX_PIN_CHARS: usize = 2_000;

/// Whose pins a line is about.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Session,
    Project,
}

impl Holder {
    fn of(source: Source, line: &Line) -> Result<Self> {
        match line.value(&PROJECT) {
            Some(_) if source.situation.is_owners() => Ok(Self::Project),
            Some(_) => Err(Problem::new("only the machine's owner has a project's pins")),
            None if source.session.is_empty() => {
                Err(Problem::new("this belongs to one session: name it with --session ID, or use --project"))
            }
            None => Ok(Self::Session),
        }
    }

    fn pins(self, source: Source) -> Pins {
        if self == Self::Session { source.own.pins() } else { source.own.repository.pins() }
    }
}

fn listing(opening: &str, holder: Holder, pins: &[Pin]) -> Reply {
    let entries: String = pins
        .iter()
        .zip(1..)
        .map(|(pin, number)| format!("\n  {number}. {}", one_line(&pin.text, 200)))
        .collect();
    let text = match holder {
        Holder::Session if pins.is_empty() => format!("{opening}Nothing is pinned."),
        Holder::Project if pins.is_empty() => format!("{opening}Nothing is pinned for this project."),
        Holder::Session => format!("{opening}Every brief of this session will open with:{entries}"),
        Holder::Project => format!("{opening}Every session of this repository gets:{entries}"),
    };
    Reply::new(text, json!({ "pins": pins.iter().map(|pin| pin.text.clone()).collect::<Value>() }))
}

pub async fn pin(workspace: &Workspace, line: &Line<'_>) -> Result<Reply> {
    let source = workspace.source();
    let (holder, text) = (Holder::of(source, line)?, clean(line.text).trim().to_owned());
    let pins = holder.pins(source).read().await?;
    if text.is_empty() || pins.iter().any(|pin| pin.text == text) {
        return Ok(listing("", holder, &pins));
    }
    if width(&text) > MAX_PIN_CHARS || pins.len() >= MAX_PINS {
        let holder = if holder == Holder::Session { "session" } else { "project" };
        return Err(Problem::new(format!(
            "a {holder} holds {MAX_PINS} pins at most, of {MAX_PIN_CHARS} characters each"
        )));
    }
    match holder {
        Holder::Session => keep_card(source, |_| {}).await?,
        Holder::Project => workspace.repository().register().await?,
    }
    holder.pins(source).add(text, &workspace.salt(6), workspace.settings.records()).await?;
    // If the model cannot be told now, it is told with the next prompt.
    let given = async { give_new(source, &source.own.state().await?.given_pins).await.map(drop) };
    workspace.journal_failure(given.await).await;
    let mut reply = listing("Pinned. ", holder, &holder.pins(source).read().await?);
    if holder == Holder::Session && source.situation.is_owners() {
        reply.text += "\n`/baton pin --project TEXT` keeps a rule in every session of this repository.";
    }
    Ok(reply)
}

pub async fn unpin(source: Source<'_>, line: &Line<'_>) -> Result<Reply> {
    let holder = Holder::of(source, line)?;
    let mut pins = holder.pins(source).read().await?;
    let texts: Vec<&str> = pins.iter().map(|pin| pin.text.as_str()).collect();
    let found = match line.text.parse::<usize>() {
        Ok(number) => (1..=pins.len()).contains(&number).then(|| number - 1).into_iter().collect(),
        Err(_) => matching(&texts, line.text),
    };
    let [index] = found[..] else {
        return Err(Problem::new(listing("Name one pin, by its number or its words. ", holder, &pins).text));
    };
    let pin = pins.remove(index);
    match holder == Holder::Session && !source.own.state().await?.links.is_empty() {
        true => holder.pins(source).withdraw(&pin).await?,
        false => holder.pins(source).remove(&pin).await?,
    }
    if holder == Holder::Project {
        source.own.repository.set_shown(&pin, false).await?;
    }
    Ok(listing("Unpinned. ", holder, &pins))
}

pub async fn forget(source: Source<'_>, typed: &str) -> Result<Reply> {
    if typed.is_empty() {
        return Err(Problem::new("give some words of the line to forget"));
    }
    if source.situation.transcript.is_none() && source.own.last_used_day().await?.is_none() {
        return Err(Problem::new("nothing of this session is on record"));
    }
    let (History { ledger, .. }, _) = History::look(source).await?;
    let lines = ledger.words.iter().flat_map(|utterance| {
        utterance.pieces.iter().map(|piece| (piece.fingerprint(utterance.recorded_turn()), piece.1.trim()))
    });
    let (prints, texts): (Vec<u64>, Vec<&str>) = lines.filter(|(_, text)| !text.is_empty()).unzip();
    let found = matching(&texts, &clean(typed));
    let Some(&first) = found.first() else {
        return Err(Problem::new("no line of yours holds those words. For a pin, use `unpin`"));
    };
    if found.iter().any(|index| texts[*index] != texts[first]) {
        let entries: String =
            found.iter().take(10).map(|index| format!("\n  {}", one_line(texts[*index], 160))).collect();
        return Err(Problem::new(format!(
            "several lines hold those words, so give more of the one to forget:{entries}"
        )));
    }
    for index in found {
        source.own.add_mark(Mark::Forgotten(prints[index])).await?;
    }
    let text = format!(
        "Later briefs will leave out “{}”. The record still holds it, until `prune` erases the session.",
        one_line(texts[first], 300)
    );
    Ok(Reply::new(text, json!({ "forgotten": texts[first] })))
}

/// The texts that equal `words` or, if none does, that hold them.
fn matching(texts: &[&str], words: &str) -> Vec<usize> {
    let words = words.to_lowercase();
    let texts: Vec<String> = texts.iter().map(|text| text.to_lowercase()).collect();
    let is_whole = texts.contains(&words);
    (0..texts.len())
        .filter(|index| {
            !words.is_empty()
                && if is_whole { texts[*index] == words } else { texts[*index].contains(&words) }
        })
        .collect()
}
