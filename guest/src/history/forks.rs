//! Gives a fork the pins and the forgotten sentences of the session that it copies.
//!
//! No host says whose fork a session is. Those that announce the same start are its relatives, and the original is the
//! latest of them whose own first prompt the fork holds.

use super::head::Head;
use super::opening::TranscriptOpening;
use super::{Source, fork_points, keep_card};
use crate::host::problem::Result;
use crate::ledger::intake::time_of;
use crate::store::marks::Mark;
use crate::store::session::{Access, SessionFolder};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::Event;

/// For an event that may come before the fork's first recording.
pub async fn adopt_if_new(source: Source<'_>) -> Result<()> {
    if source.situation.transcript.is_none() || has_log(source.own).await? {
        return Ok(());
    }
    match TranscriptOpening::read(source).await {
        Ok(opening) => adopt(source, &opening).await,
        // A transcript that has only begun may not show its format yet.
        Err(problem) if problem.is_in_transcript() => Ok(()),
        Err(problem) => Err(problem),
    }
}

/// Runs once for a session: it ends by announcing the fork, and an announced session is skipped.
pub(super) async fn adopt(source: Source<'_>, opening: &TranscriptOpening) -> Result<()> {
    let own = source.own;
    let relatives = fork_points::relatives(&own.repository, opening).await?;
    let is_new = !relatives.is_empty() && !relatives.contains(&own.name) && !has_log(own).await?;
    if !is_new || !source.situation.runs_for_owner() {
        return Ok(());
    }
    let mut candidates = Vec::new();
    for name in &relatives {
        let relative = own.repository.session(name);
        let since_ms = own_first_prompt(&relative).await?;
        if since_ms.is_none() || holds_prompt(source, opening, since_ms).await? {
            candidates.push((since_ms, relative));
        }
    }
    let Some((_, original)) = candidates.into_iter().max_by_key(|(since_ms, _)| *since_ms) else {
        return Ok(());
    };
    for sentence in original.forgotten().await? {
        own.add_mark(Mark::Forgotten(sentence)).await?;
    }
    let pins = original.pins().read().await?;
    if !pins.is_empty() {
        keep_card(source, |_| {}).await?;
        own.copy_pins(&pins).await?;
    }
    fork_points::announce_start(own, opening).await
}

async fn has_log(session: &SessionFolder) -> Result<bool> {
    Ok(Head::read(session, Access::Shared).await?.is_some_and(|head| head.card.has_text))
}

/// The time of the first prompt that was typed in the session itself. None if no such prompt is on record.
async fn own_first_prompt(session: &SessionFolder) -> Result<Option<u64>> {
    let Some(head) = Head::read(session, Access::Shared).await? else { return Ok(None) };
    let starts = head.link(&session.name, Access::Shared).turns.into_iter();
    let mut prompts = starts.filter(|start| start.has_prompt).map(|start| start.at_ms);
    Ok(prompts.find(|at_ms| *at_ms >= head.card.own_since_ms))
}

/// Whether the transcript has a prompt of this time, or begins with a compaction that followed it.
async fn holds_prompt(
    source: Source<'_>,
    opening: &TranscriptOpening,
    prompt_ms: Option<u64>,
) -> Result<bool> {
    // A host that writes whole seconds has its turns on record at some time within that second.
    let is_it = |at_ms: u64| prompt_ms.is_some_and(|ms| ms == at_ms || ms - ms % 1_000 == at_ms);
    let mut is_held = prompt_ms < opening.compacted_ms || opening.at_ms.is_some_and(is_it);
    let (mut cursor, mut has_more) = (Cursor::at_start(source.transcript()?), true);
    while has_more && !is_held {
        let mut look = |_, events: &mut Vec<Event>| {
            let is_prompt = events.iter().any(Event::is_prompt);
            is_held |= is_prompt && time_of(events).is_some_and(is_it);
            Fate::Kept
        };
        has_more = cursor.advance(source.host, CHUNK_BYTES, &mut look).await?;
    }
    Ok(is_held)
}
