//! Replaces the context of the session itself.

use super::compose::Written;
use super::tail::Tail;
use super::{HandoffResult, receipt, wind_up};
use crate::host::problem::Result;
use crate::memory::pins;
use crate::session::{Session, Workspace};
use crate::store::journal::JournalKind;
use crate::wit::{Effect, Replacement};
use crate::wording::{self, notices};

pub fn replacement(written: &Written, tail: &Tail) -> Replacement {
    let carry_on = written.brief.carries_on.then(|| wording::CARRY_ON.into());
    let (quoted_steps, keep_last) = tail.in_place();
    Replacement { brief: written.brief.text.clone() + &quoted_steps, keep_last, carry_on }
}

/// `detour` tells the user why the work did not go to a new session.
pub async fn replace(
    workspace: &Workspace,
    replacement: Replacement,
    written: &Written,
    tail: &Tail,
    detour: Option<String>,
) -> Result<HandoffResult> {
    workspace.host.act(Effect::ReplaceContext(replacement)).await?;
    let mut text = start_afresh(&mut workspace.session.borrow_mut(), written, tail, None);
    workspace.journal_failure(pins::note_context_replaced(&workspace.own, &written.given_pins).await).await;
    text += &wind_up(workspace, &written.handoff, JournalKind::HandedOff).await;
    text += &detour.unwrap_or_default();
    Ok(HandoffResult::HandedOff(written.handoff.id.clone(), text))
}

/// Returns what to tell the user.
pub fn start_afresh(session: &mut Session, written: &Written, tail: &Tail, title: Option<&str>) -> String {
    let text =
        notices::handed_off(session.gauge.level.map(|level| level.short()), &written.brief.text, title);
    session.start_afresh(tail.unseen_tokens());
    session.reminders.receipt = written.brief.asks_receipt.then_some(receipt::REMINDERS);
    text
}
