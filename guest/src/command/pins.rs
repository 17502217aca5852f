//! `pin`, `unpin` and `forget`: the user's say in what later briefs hold.

use super::Reply;
use crate::history::{History, Thread};
use crate::json;
use crate::problem::{Problem, Result};
use crate::redact::redact;
use crate::scene::Scene;
use crate::store::pins::Pin;
use crate::text::{one_line, printable, width};

const MAX_PINS: usize = 50;
const MAX_PIN_CHARS: usize = 2_000;

async fn chain(scene: &Scene) -> Result<String> {
    match scene.session_id().is_empty() {
        true => Err(Problem::new("this belongs to one session: name it with --session ID")),
        false => Ok(Thread::find(scene).await?.chain),
    }
}

fn listing(opening: &str, pins: &[Pin]) -> Reply {
    let entries: String = pins
        .iter()
        .zip(1..)
        .map(|(pin, number)| format!("\n  {number}. {}", one_line(&pin.text, 200)))
        .collect();
    let text = if pins.is_empty() {
        format!("{opening}Nothing is pinned.")
    } else {
        format!("{opening}Every brief of this chain will open with:{entries}")
    };
    Reply::new(text, json::object([("pins", pins.iter().map(|pin| pin.text.clone()).collect())]))
}

pub async fn pin(scene: &Scene, typed: &str) -> Result<Reply> {
    let (chain, text) = (chain(scene).await?, redact(&printable(typed)).trim().to_owned());
    let pins = scene.store.pins(&chain).await?;
    if text.is_empty() || pins.iter().any(|pin| pin.text == text) {
        return Ok(listing("", &pins));
    }
    if width(&text) > MAX_PIN_CHARS || pins.len() >= MAX_PINS {
        return Err(Problem::new(format!(
            "a chain holds {MAX_PINS} pins at most, of {MAX_PIN_CHARS} characters each"
        )));
    }
    scene.store.pin(&chain, text, &scene.salt(6)).await?;
    Ok(listing("Pinned. ", &scene.store.pins(&chain).await?))
}

pub async fn unpin(scene: &Scene, typed: &str) -> Result<Reply> {
    let chain = chain(scene).await?;
    let mut pins = scene.store.pins(&chain).await?;
    let texts: Vec<&str> = pins.iter().map(|pin| pin.text.as_str()).collect();
    let found = match typed.parse::<usize>() {
        Ok(number) => (1..=pins.len()).contains(&number).then(|| number - 1).into_iter().collect(),
        Err(_) => matching(&texts, typed),
    };
    let [index] = found[..] else {
        return Err(Problem::new(listing("Name one pin, by its number or its words. ", &pins).text));
    };
    scene.store.unpin(&chain, &pins.remove(index)).await?;
    Ok(listing("Unpinned. ", &pins))
}

pub async fn forget(scene: &Scene, typed: &str) -> Result<Reply> {
    if typed.is_empty() {
        return Err(Problem::new("give some words of the line to forget"));
    }
    let History { thread, mut progress, .. } = History::known(scene).await?;
    progress.ledger.forget(&scene.store.forgotten(&thread.chain).await?);
    let lines = progress.ledger.words.iter().flat_map(|utterance| {
        utterance.pieces.iter().map(|piece| (piece.fingerprint(utterance.turn), piece.1.trim()))
    });
    let (prints, texts): (Vec<u64>, Vec<&str>) = lines.filter(|(_, text)| !text.is_empty()).unzip();
    let found = matching(&texts, &redact(typed));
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
        scene.store.forget(&thread.chain, prints[index]).await?;
    }
    let text = format!(
        "Later briefs will leave out “{}”. The record still holds it, until `prune` erases the chain.",
        one_line(texts[first], 300)
    );
    Ok(Reply::new(text, json::object([("forgotten", texts[first].into())])))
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
