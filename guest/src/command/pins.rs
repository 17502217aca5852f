//! `pin`, `unpin` and `forget`: the user's say in what later briefs hold.

use super::Reply;
use super::grammar::PROJECT;
use super::line::Line;
use crate::history::{History, Position, Source};
use crate::host::problem::{Problem, Result};
use crate::memory::pins::give_new;
use crate::store::pins::{Pin, Scope};
use crate::text::{clean, one_line, width};
use serde_json::{Value, json};

const MAX_PINS: usize = 50;
const MAX_PIN_CHARS: usize = 2_000;

/// The session's chain, if the line is about that. None stands for the project.
async fn chain(source: Source<'_>, line: &Line<'_>) -> Result<Option<String>> {
    match line.value(&PROJECT) {
        Some(_) if source.situation.is_owners() => Ok(None),
        Some(_) => Err(Problem::new("only the machine's owner has a project's pins")),
        None if source.session.is_empty() => {
            Err(Problem::new("this belongs to one session: name it with --session ID, or use --project"))
        }
        None => Ok(Some(Position::find(source).await?.chain)),
    }
}

fn listing(opening: &str, scope: Scope, pins: &[Pin]) -> Reply {
    let entries: String = pins
        .iter()
        .zip(1..)
        .map(|(pin, number)| format!("\n  {number}. {}", one_line(&pin.text, 200)))
        .collect();
    let text = match scope {
        Scope::Chain(_) if pins.is_empty() => format!("{opening}Nothing is pinned."),
        Scope::Project if pins.is_empty() => format!("{opening}Nothing is pinned for this project."),
        Scope::Chain(_) => format!("{opening}Every brief of this chain will open with:{entries}"),
        Scope::Project => format!("{opening}Every session of this repository gets:{entries}"),
    };
    Reply::new(text, json!({ "pins": pins.iter().map(|pin| pin.text.clone()).collect::<Value>() }))
}

pub async fn pin(source: Source<'_>, line: &Line<'_>, salt: &str) -> Result<Reply> {
    let (chain, text) = (chain(source, line).await?, clean(line.text).trim().to_owned());
    let scope = chain.as_deref().map_or(Scope::Project, Scope::Chain);
    let pins = source.store.pins(scope).await?;
    if text.is_empty() || pins.iter().any(|pin| pin.text == text) {
        return Ok(listing("", scope, &pins));
    }
    if width(&text) > MAX_PIN_CHARS || pins.len() >= MAX_PINS {
        let holder = if chain.is_some() { "chain" } else { "project" };
        return Err(Problem::new(format!(
            "a {holder} holds {MAX_PINS} pins at most, of {MAX_PIN_CHARS} characters each"
        )));
    }
    source.store.pin(scope, text, salt).await?;
    // If the model cannot be told now, it is told with the next prompt.
    if let Ok(position) = Position::find(source).await {
        _ = give_new(source, &position.chain).await;
    }
    let mut reply = listing("Pinned. ", scope, &source.store.pins(scope).await?);
    if chain.is_some() && source.situation.is_owners() {
        reply.text += "\n`/baton pin --project TEXT` keeps a rule in every session of this repository.";
    }
    Ok(reply)
}

pub async fn unpin(source: Source<'_>, line: &Line<'_>) -> Result<Reply> {
    let chain = chain(source, line).await?;
    let scope = chain.as_deref().map_or(Scope::Project, Scope::Chain);
    let mut pins = source.store.pins(scope).await?;
    let texts: Vec<&str> = pins.iter().map(|pin| pin.text.as_str()).collect();
    let found = match line.text.parse::<usize>() {
        Ok(number) => (1..=pins.len()).contains(&number).then(|| number - 1).into_iter().collect(),
        Err(_) => matching(&texts, line.text),
    };
    let [index] = found[..] else {
        return Err(Problem::new(listing("Name one pin, by its number or its words. ", scope, &pins).text));
    };
    source.store.unpin(scope, &pins.remove(index)).await?;
    Ok(listing("Unpinned. ", scope, &pins))
}

pub async fn forget(source: Source<'_>, typed: &str) -> Result<Reply> {
    if typed.is_empty() {
        return Err(Problem::new("give some words of the line to forget"));
    }
    if source.situation.transcript.is_none() && Position::find(source).await?.head.is_none() {
        return Err(Problem::new("this session has no handoff yet"));
    }
    let History { position, mut ledger, .. } = History::read(source).await?;
    ledger.forget(&source.store.forgotten(&position.chain).await?);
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
        source.store.forget(&position.chain, prints[index]).await?;
    }
    let text = format!(
        "Later briefs will leave out “{}”. The record still holds it, until `prune` erases the chain.",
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
