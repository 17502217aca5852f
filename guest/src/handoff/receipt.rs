//! The successor shows that it has read the exported messages, by reporting how many there are.

use super::journal;
use super::sizes::SMALL_WALL;
use crate::history::{Draft, History};
use crate::host::problem::Result;
use crate::recall::export::Messages;
use crate::session::Workspace;
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest};
use crate::store::log::Kind;
use crate::wit::{NoticeKind, Situation};
use crate::wording::{self, notices};

pub const REMINDERS: u8 = 2;

/// Writes the latest messages that fit a quarter of the wall, and returns their counts.
pub async fn export(store: &Store, draft: &mut Draft, wall: Option<u32>) -> Result<(u32, u32)> {
    draft.flush(store).await?;
    let lineage = store.lineage_of(vec![draft.manifest.clone()], usize::MAX).await?;
    let mut messages = Messages::read(store, &lineage, None).await?;
    messages.keep_latest(wall.unwrap_or(SMALL_WALL) / 4);
    let counts = (messages.user.len() as u32, messages.agent.len() as u32);
    for (name, sections) in [("user.md", messages.user), ("agent.md", messages.agent)] {
        store
            .write(&store.in_handoff(&draft.manifest.id, &format!("receipt/{name}")), sections.concat())
            .await?;
    }
    Ok(counts)
}

pub fn request(situation: &Situation, store: &Store, id: &HandoffId) -> String {
    wording::receipt_request(&situation.path_of(&store.in_handoff(id, "receipt")))
}

/// Whether the handoff that `history` goes on from is confirmed. None if it asked for no receipt.
pub fn is_confirmed(history: &History) -> Option<bool> {
    let expected = history.parent.as_ref()?.details.as_ref()?.receipt?;
    Some(history.ledger.receipt == Some(expected))
}

/// Looks for the receipt. While it is missing, returns the handoff that awaits it.
pub async fn check(workspace: &Workspace) -> Option<Manifest> {
    workspace.session.borrow().receipt_reminders?;
    let history = History::glance(workspace.source()).await.ok()??;
    let is_confirmed = is_confirmed(&history);
    if is_confirmed == Some(false) {
        return history.parent.filter(|_| history.ledger.has_agent_replied());
    }
    workspace.session.borrow_mut().receipt_reminders = None;
    if let Some(parent) = history.parent.filter(|_| is_confirmed.is_some()) {
        journal(workspace, Kind::Confirmed, Some(&parent.id), "").await;
        workspace.host.notify(NoticeKind::Info, notices::RECEIPT_CONFIRMED.into()).await;
    }
    None
}

/// At a prompt: the text that asks once more for a receipt that is missing or wrong.
pub async fn reminder(workspace: &Workspace) -> Option<String> {
    let awaiting = check(workspace).await?;
    let left = workspace.session.borrow().receipt_reminders?.checked_sub(1)?;
    workspace.session.borrow_mut().receipt_reminders = Some(left);
    workspace.host.notify(NoticeKind::Warning, notices::RECEIPT_MISSING.into()).await;
    Some(format!(
        "{} {} {}",
        wording::OWN_PROMPT,
        wording::RECEIPT_STILL_DUE,
        request(&workspace.situation, &workspace.store, &awaiting.id)
    ))
}
