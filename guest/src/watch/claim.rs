//! Hosts that decide to compact without waiting for Baton, and so must know beforehand whether to leave it room.

use super::compaction::answers_trigger;
use crate::host::extensions::OtherEffect;
use crate::session::{Caller, Session};
use crate::wit::Outcome;

/// Tells the host of each change.
pub async fn update(caller: &Caller) {
    let is_claimed = would_hand_off(&caller.session.borrow(), caller.stamp.now_ms);
    let was_claimed = std::mem::replace(&mut caller.session.borrow_mut().has_claimed_compaction, is_claimed);
    if was_claimed == is_claimed {
        return;
    }
    let outcome = caller.host.0.perform(OtherEffect::ClaimCompaction { is_claimed }.into()).await;
    if matches!(outcome, Outcome::Failed(_)) {
        // The next reading tries again.
        caller.session.borrow_mut().has_claimed_compaction = was_claimed;
    }
}

fn would_hand_off(session: &Session, now_ms: u64) -> bool {
    let Some(known) = &session.known else { return false };
    let is_ready = match known.compaction.can_move_trigger {
        // Such a host's own compaction is the handoff, and Baton answers that in more phases than it would start one.
        true => answers_trigger(session),
        false => session.thresholds().is_some() && session.phase().is_armed(now_ms),
    };
    is_ready
        && known.compaction.can_hold_compaction
        && known.settings.store_problem.is_none()
        && session.held_back.is_none()
}
