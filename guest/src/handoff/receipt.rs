//! The successor shows that it has read the exported messages, by reporting how many there are.

use super::journal;
use crate::export::Messages;
use crate::history::{Draft, History};
use crate::problem::Result;
use crate::scene::Scene;
use crate::store::chain::{HandoffId, Manifest};
use crate::store::log::Kind;
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

pub const REMINDERS: u8 = 2;
/// Taken where the wall is not known.
const SMALL_WALL: u32 = 128_000;

/// Writes the latest messages that fit a quarter of the wall, and returns their counts.
pub async fn export(scene: &Scene, draft: &mut Draft) -> Result<(u32, u32)> {
    draft.close_record(scene).await?;
    let mut lineage = scene.store.lineage(draft.manifest.parent.clone()).await?;
    lineage.insert(0, draft.manifest.clone());
    let mut messages = Messages::read(&scene.store, &lineage, None).await?;
    messages.keep_latest(scene.session.borrow().gauge.wall().unwrap_or(SMALL_WALL) / 4);
    let counts = (messages.user.len() as u32, messages.agent.len() as u32);
    for (name, sections) in [("user.md", messages.user), ("agent.md", messages.agent)] {
        scene
            .store
            .write(&scene.store.in_handoff(&draft.manifest.id, &format!("receipt/{name}")), sections.concat())
            .await?;
    }
    Ok(counts)
}

pub fn request(scene: &Scene, id: &HandoffId) -> String {
    wording::receipt_request(&scene.path(&scene.store.in_handoff(id, "receipt")))
}

/// Whether the handoff that `history` goes on from is confirmed. None if it asked for no receipt.
pub fn is_confirmed(history: &History) -> Option<bool> {
    let expected = history.parent.as_ref()?.terms.as_ref()?.receipt?;
    Some(history.progress.ledger.receipt == Some(expected))
}

/// Looks for the receipt. While it is missing, returns the handoff that awaits it.
pub async fn check(scene: &Scene) -> Option<Manifest> {
    scene.session.borrow().receipt_reminders?;
    let history = History::glance(scene).await.ok()??;
    let is_confirmed = is_confirmed(&history);
    if is_confirmed == Some(false) {
        return history.parent.filter(|_| history.progress.ledger.has_agent_replied());
    }
    scene.session.borrow_mut().receipt_reminders = None;
    if let Some(parent) = history.parent.filter(|_| is_confirmed.is_some()) {
        journal(scene, Kind::Confirmed, Some(&parent.id), "").await;
        scene.host.notify(NoticeKind::Info, notices::RECEIPT_CONFIRMED.into()).await;
    }
    None
}

/// At a prompt: the text that asks once more for a receipt that is missing or wrong.
pub async fn reminder(scene: &Scene) -> Option<String> {
    let awaiting = check(scene).await?;
    let left = scene.session.borrow().receipt_reminders?.checked_sub(1)?;
    scene.session.borrow_mut().receipt_reminders = Some(left);
    scene.host.notify(NoticeKind::Warning, notices::RECEIPT_MISSING.into()).await;
    Some(format!("{} {} {}", wording::OWN_PROMPT, wording::RECEIPT_STILL_DUE, request(scene, &awaiting.id)))
}
