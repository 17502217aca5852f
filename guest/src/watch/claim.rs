//! Hosts that decide to compact without waiting for Baton, and so must know beforehand whether to leave it room.

use crate::host::extensions::OtherEffect;
use crate::session::{Caller, Session};

/// Tells the host of each change.
pub async fn update(caller: &Caller) {
    let is_claimed = would_hand_off(&caller.session.borrow(), caller.stamp.now_ms);
    if std::mem::replace(&mut caller.session.borrow_mut().has_claimed_compaction, is_claimed) != is_claimed {
        _ = caller.host.perform(OtherEffect::ClaimCompaction { is_claimed }.into()).await;
    }
}

fn would_hand_off(session: &Session, now_ms: u64) -> bool {
    session
        .known
        .as_ref()
        .is_some_and(|known| known.compaction.can_hold_compaction && known.settings.store_problem.is_none())
        && session.lines().is_some()
        && session.phase().is_armed(now_ms)
        && session.held_back.is_none()
}
