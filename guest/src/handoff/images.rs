//! Has the images of the open request go along with a handoff, where the host allows that.

use crate::history::History;
use crate::host::Host;
use crate::host::extensions::OtherEffect;
use crate::ledger::{Ledger, Stance};
use crate::wit::Outcome;
use crate::wording;

/// Each takes some 1,600 tokens, and up to a few megabytes of a request.
const MAX_IMAGES: usize = 6;

/// Returns how many go along. The host has only those of its own session, whose ledger is `own`.
pub async fn carry(host: &Host, own: &Ledger, history: &History, opens_session: bool) -> usize {
    let request = || own.words.iter().filter(|words| words.turn == own.turns.current);
    let count = request().map(|words| words.images()).sum::<usize>().min(MAX_IMAGES);
    // Some hosts can keep an image only with the words that it came with.
    let has_forgotten_words = || request().any(|words| history.forgotten.is_quoted_in(&words.text()));
    if count == 0 || history.ledger.stance == Stance::Finished || has_forgotten_words() {
        return 0;
    }
    let effect = OtherEffect::CarryImages { count, label: wording::CARRIED_IMAGES.into(), opens_session };
    match host.perform(effect.into()).await {
        Ok(Outcome::Done) => count,
        _ => 0,
    }
}
