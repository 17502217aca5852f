//! Which images go along with a handoff.

use super::tail::Tail;
use crate::history::History;
use crate::host::extensions::OtherEffect;
use crate::ledger::{Ledger, Stance};
use crate::session::Workspace;
use crate::wit::Outcome;
use crate::wording;

/// Each takes some 1,600 tokens, and up to a few megabytes of a request.
const MAX_IMAGES: usize = 6;

/// After an overflow. Hosts seldom say whether tokens or bytes were over the limit, and a few images, which count
/// for little in tokens, can pass a limit in bytes. So only those stay that the model has not seen.
pub fn leave_behind(workspace: &Workspace, own: &Ledger, tail: &mut Tail) {
    tail.quote_seen_steps();
    workspace.session.borrow_mut().overflowed_turn = Some(own.turns.current);
}

/// Has the open request's images go along, where the host allows that, and returns how many do. The host has only
/// those of its own session, whose ledger is `own`.
pub async fn carry(workspace: &Workspace, own: &Ledger, history: &History) -> usize {
    let request = || own.words.iter().filter(|words| words.turn == own.turns.current);
    let count = request().map(|words| words.images()).sum::<usize>().min(MAX_IMAGES);
    // Some hosts can keep an image only with the words that it came with.
    let has_forgotten_words = || request().any(|words| history.forgotten.is_quoted_in(&words.text()));
    let has_overflowed = workspace.session.borrow().overflowed_turn == Some(own.turns.current);
    if count == 0 || has_overflowed || history.ledger.stance == Stance::Finished || has_forgotten_words() {
        return 0;
    }
    let opens_session =
        workspace.settings.wants_new_session && workspace.situation.compaction().can_open_session;
    let effect = OtherEffect::CarryImages { count, label: wording::CARRIED_IMAGES.into(), opens_session };
    match workspace.host.perform(effect.into()).await {
        Ok(Outcome::Done) => count,
        _ => 0,
    }
}
