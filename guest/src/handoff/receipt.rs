//! The successor shows that it has read the exported messages, by reporting how many there are.

use super::sizes::SMALL_WALL;
use crate::history::{self, record::Record};
use crate::host::problem::Result;
use crate::ledger::Ledger;
use crate::recall::export::Messages;
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::store::journal::JournalKind;
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

pub const REMINDERS: u8 = 2;

/// Writes the latest messages that fit a quarter of the wall, and returns their counts.
pub async fn export(workspace: &Workspace, handoff: &Handoff) -> Result<(u32, u32)> {
    let (own, store) = (&workspace.own, workspace.store());
    let record = Record::of_handoff(&own.repository, handoff, own).await?;
    let mut messages = Messages::read(store, &record, None).await?;
    messages.keep_latest(workspace.wall().unwrap_or(SMALL_WALL) / 4);
    let counts = (messages.user.len() as u32, messages.agent.len() as u32);
    for (name, sections) in [("user.md", messages.user), ("agent.md", messages.agent)] {
        store.write(&own.quoted_key(&handoff.id, &format!("receipt/{name}")), sections.concat()).await?;
    }
    Ok(counts)
}

pub fn request(workspace: &Workspace, handoff: &Handoff) -> String {
    let key = workspace.repository().session(&handoff.own.session).quoted_key(&handoff.id, "receipt");
    wording::receipt_request(&workspace.situation.path_of(&key))
}

/// Whether a session's own `ledger` confirms the handoff that it goes on from. None if that asked for no receipt.
pub fn is_confirmed(handoff: &Handoff, ledger: &Ledger) -> Option<bool> {
    Some(ledger.receipt == Some(handoff.details.as_ref()?.receipt?))
}

/// Looks for the receipt. While it is missing, returns the handoff that awaits it.
pub async fn check(workspace: &Workspace) -> Option<Handoff> {
    workspace.session.borrow().reminders.receipt?;
    match look_for_receipt(workspace).await {
        Ok(awaiting) => awaiting,
        Err(problem) => {
            workspace.journal_failure(Err(problem)).await;
            None
        }
    }
}

async fn look_for_receipt(workspace: &Workspace) -> Result<Option<Handoff>> {
    if workspace.situation.transcript.is_none() {
        return Ok(None);
    }
    let Some(ledger) = history::glance(workspace.source()).await? else { return Ok(None) };
    let handoff = workspace.last_handoff().await?;
    let is_confirmed = handoff.as_ref().and_then(|handoff| is_confirmed(handoff, &ledger));
    if is_confirmed == Some(false) {
        return Ok(if ledger.has_agent_replied() { handoff } else { None });
    }
    workspace.session.borrow_mut().reminders.receipt = None;
    if is_confirmed == Some(true)
        && let Some(handoff) = handoff
    {
        workspace.journal(JournalKind::Confirmed, Some(&handoff.id), "").await;
        workspace.host.notify(NoticeKind::Info, notices::RECEIPT_CONFIRMED.into()).await;
    }
    Ok(None)
}

/// At a prompt: the text that asks once more for a receipt that is missing or wrong.
pub async fn reminder(workspace: &Workspace) -> Option<String> {
    let awaiting = check(workspace).await?;
    let left = workspace.session.borrow().reminders.receipt?.checked_sub(1)?;
    workspace.session.borrow_mut().reminders.receipt = Some(left);
    workspace.host.notify(NoticeKind::Warning, notices::RECEIPT_MISSING.into()).await;
    Some(format!("{} {}", wording::RECEIPT_STILL_DUE, request(workspace, &awaiting)))
}
