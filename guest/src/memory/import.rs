//! Records the sessions from before Baton, and brings along the memory of an earlier clone.

use crate::history::head::Head;
use crate::history::{Fault, Log, Purpose, Reading, pruning};
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;
use crate::settings::{Setting, Source};
use crate::store::session::Access;
use crate::transcript::cursor::CHUNK_BYTES;
use crate::upkeep::moving::move_memory;
use crate::wit::NoticeKind;
use crate::wording::notices;

/// A driver ends a task at 100,000 effects.
const MOVED_AT_ONCE: usize = 1_000;

/// Fails if nothing may be imported here. With the id of a repository, moves its memory here, and returns whether more is left.
pub async fn begin(workspace: &Workspace, from: Option<&str>) -> Result<bool> {
    let (host, here) = (&workspace.host, workspace.repository());
    if !workspace.settings.records() {
        return Err(Problem::new(notices::IMPORT_WHILE_OFF));
    }
    let Some(from) = from else {
        if let Some(notice) = super::predecessor_notice(here).await? {
            host.notify(NoticeKind::Info, notice).await;
        }
        return Ok(false);
    };
    let from = here.with_id(from).await?;
    if from.name == here.name {
        return Err(Problem::new("that is this repository's own id"));
    }
    let moved = move_memory(&from, here, None, MOVED_AT_ONCE).await?;
    host.notify(NoticeKind::Info, notices::moved(moved.sessions, moved.pins, moved.left_behind)).await;
    Ok(moved.has_more)
}

/// Records a past session to its end.
pub async fn on_import(workspace: &Workspace, changed_ms: u64) {
    let (settings, host) = (&workspace.settings, &workspace.host);
    let refusal = match &settings.store_problem {
        Some(problem) => Some(notices::not_recorded(problem)),
        // The file of one subfolder or worktree keeps only that one's sessions out.
        None if settings.source(Setting::Remember) == Source::Project => None,
        None if !settings.records() => Some(notices::IMPORT_WHILE_OFF.into()),
        None => match import(workspace, changed_ms).await {
            Ok(true) => host.extension("imported", Vec::new()).await.ok().and(None),
            Ok(false) | Err(Fault::Transcript(_)) => None,
            Err(Fault::Store(problem)) => Some(notices::not_recorded(&problem)),
        },
    };
    if let Some(refusal) = refusal {
        host.notify(NoticeKind::Failed, refusal).await;
    }
}

/// Returns whether it added any text.
async fn import(workspace: &Workspace, changed_ms: u64) -> Result<bool, Fault> {
    let (source, own) = (workspace.source(), &workspace.own);
    if !is_wanted(workspace, changed_ms).await.map_err(Fault::Store)? {
        return Ok(false);
    }
    let has_expired = !own.is_retained().await.map_err(Fault::Store)?;
    let mut reading = Reading::new(source, changed_ms).await.map_err(Fault::Store)?;
    // A file that is no transcript, or cannot be read, does not stop the others.
    let mut log = reading.shared_log(None, Purpose::Recording).await.map_err(Fault::Transcript)?;
    while log.access.is_some() && log.has_more {
        log.advance(&reading, CHUNK_BYTES).await?;
    }
    let adds_text =
        |log: &Log| log.access.is_some() && !log.ledger.is_empty() && (log.has_grown() || has_expired);
    if !adds_text(&log) {
        return Ok(false);
    }
    log.save(&reading).await.map_err(Fault::Store).map(|()| true)
}

/// An import leaves out what was pruned, what another repository holds, and what is on record to its end.
async fn is_wanted(workspace: &Workspace, changed_ms: u64) -> Result<bool> {
    let (source, own) = (workspace.source(), &workspace.own);
    if pruning::is_pruned(source).await? {
        return Ok(false);
    }
    if own.last_used_day().await?.is_none() {
        for (name, _) in own.uses().await? {
            let elsewhere =
                Head::read(&own.repository.other(&name).session(&own.name), Access::Shared).await?;
            if elsewhere.is_some() {
                return Ok(false);
            }
        }
    }
    let Some(head) = Head::read(own, Access::Shared).await? else { return Ok(true) };
    let (Some(place), true) = (head.place(), own.is_retained().await?) else { return Ok(true) };
    match place.cursor.is_in(source.transcript()?) {
        true => Ok(!place.cursor.is_at_end(source.host).await.unwrap_or(true)),
        // Its host gives the same rows under another name.
        false => Ok(changed_ms > head.card.saved_ms || head.card.is_working),
    }
}
