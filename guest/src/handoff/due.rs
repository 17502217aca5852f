//! Gives a session its own brief: after the host's compaction, or after a rewind has taken the brief away.

use super::compose::Draft;
use super::delivery::{DeliveryWay, deliver, prepare};
use super::render::Standing;
use crate::history::links::{self};
use crate::history::{self, History, pruned};
use crate::host::problem::Result;
use crate::memory::pins;
use crate::session::Workspace;
use crate::store::handoffs::{Details, Handoff, HandoffId};
use crate::store::journal::JournalKind;
use crate::store::session::Due;
use crate::text::width;
use crate::wit::{Ability, NoticeKind};
use crate::wording::notices;

/// Injects the brief that is due after the host's own compaction. Returns whether it did.
pub async fn deliver_due(workspace: &Workspace, due: &Due, way: DeliveryWay) -> Result<bool> {
    let (source, own) = (workspace.source(), &workspace.own);
    if !workspace.situation.can(Ability::Inject) {
        return Ok(false);
    }
    // The host may have announced a compaction and then dropped it. Only a transcript that can be read tells so.
    let is_cancelled = !due.is_compacted
        && workspace.situation.transcript.is_some()
        && matches!(history::glance(source).await, Ok(Some(ledger)) if !ledger.has_compacted_since_due);
    if is_cancelled {
        return own.change_state(|state| state.due = None).await.map(|_| false);
    }
    let (handoff, history, standing) = read_due(workspace, due).await?;
    let delivery = prepare(workspace, &handoff, &history, standing, way).await?;
    if !deliver(workspace, &handoff, &delivery.brief, true, way).await? {
        return Ok(false);
    }
    let limit = workspace.situation.inject_room();
    let room = limit.saturating_sub(width(&delivery.brief.text) + 2);
    let withdrawal = pins::withdrawal_after_summary(&history, &delivery.given_pins, room);
    if !withdrawal.is_empty() {
        workspace.journal_failure(workspace.host.inject(withdrawal).await).await;
    }
    let noted = own.change_state(|state| (state.due, state.given_pins) = (None, delivery.given_pins));
    workspace.journal_failure(noted.await.map(drop)).await;
    workspace.journal(JournalKind::HandedOff, Some(&due.id), "after the host's own compaction").await;
    super::after_success(workspace).await;
    let text = notices::FOLLOWED_COMPACTION.to_owned() + &super::first_use_notice(workspace).await;
    workspace.host.notify(NoticeKind::Finished, text).await;
    Ok(true)
}

/// Injects a brief of the work that still stands, since the user has rewound that of this handoff. Returns whether it did.
pub async fn deliver_again(workspace: &Workspace, id: &HandoffId) -> Result<bool> {
    let (handoff, history) = read_present(workspace, id).await?;
    if history.ledger.live_words().is_empty() || !workspace.situation.can(Ability::Inject) {
        return Ok(false);
    }
    let is_pruned = pruned::is_pruned(workspace.source()).await?;
    let standing = if is_pruned { Standing::Unstored } else { Standing::Passing };
    let delivery = prepare(workspace, &handoff, &history, standing, DeliveryWay::Unasked).await?;
    deliver(workspace, &handoff, &delivery.brief, false, DeliveryWay::Unasked).await?;
    workspace.journal_failure(pins::note_given(&workspace.own, &delivery.given_pins).await).await;
    workspace.host.notify(NoticeKind::Finished, notices::BRIEFED_AGAIN.into()).await;
    Ok(true)
}

/// Where the handoff is not stored, as in a session that was pruned, the brief comes from the transcript.
async fn read_due(workspace: &Workspace, due: &Due) -> Result<(Handoff, History, Standing)> {
    let source = workspace.source();
    if let Some(handoff) = workspace.own.handoff(&due.id).await? {
        let handoff = links::without_rewound(handoff, workspace.repository()).await?;
        let history = History::of_handoff(source, &handoff, false).await?;
        if !history.has_lost_last {
            return Ok((handoff, history, Standing::Stored));
        }
    }
    let (handoff, history) = read_present(workspace, &due.id).await?;
    Ok((handoff, history, Standing::Unstored))
}

/// The session as it now stands, under the id of an earlier handoff. Nothing is written.
async fn read_present(workspace: &Workspace, id: &HandoffId) -> Result<(Handoff, History)> {
    let (draft, history) = Draft::look(workspace).await?;
    Ok((draft.handoff(id, &Details::default()), history))
}
