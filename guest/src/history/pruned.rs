//! Keeps a session that the user has erased from being stored again.

use super::Source;
use super::head::remove_logs;
use super::opening::TranscriptOpening;
use crate::host::problem::Result;
use crate::store::session::{SessionFolder, SessionName};

pub async fn is_pruned(source: Source<'_>) -> Result<bool> {
    let pruned = source.own.pruned_openings().await?;
    if pruned.is_empty() || !source.situation.is_shell() {
        return Ok(!pruned.is_empty());
    }
    // In a shell the user chooses the id, and may use it again for another conversation.
    let opening = TranscriptOpening::read(source).await?.fingerprint;
    Ok(opening == 0 || pruned.iter().any(|erased| [0, opening].contains(erased)))
}

/// Follows a write. `prune` leaves its mark before it removes anything, so either it removes what was written or this
/// does. `earlier` holds the marks from before the write. Returns whether the session has been pruned meanwhile.
pub async fn undo_if_pruned_since(folder: &SessionFolder, earlier: &[u64]) -> Result<bool> {
    folder.marks_now().await?;
    let is_pruned = folder.pruned_openings().await?.iter().any(|opening| !earlier.contains(opening));
    if is_pruned {
        remove_logs(folder).await?;
    }
    Ok(is_pruned)
}

/// As `undo_if_pruned_since`, after a write under the session's `quoted/` of what may quote the sessions `quoted`.
pub async fn unquote_pruned(own: &SessionFolder, earlier: &[u64], quoted: &[SessionName]) -> Result<()> {
    if undo_if_pruned_since(own, earlier).await? {
        return Ok(());
    }
    for name in quoted.iter().filter(|name| **name != own.name) {
        if !own.repository.session(name).pruned_openings().await?.is_empty() {
            return own.store().remove(&own.quoted()).await;
        }
    }
    Ok(())
}
