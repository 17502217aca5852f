//! What Baton writes to an application's log.

use crate::text::short_number;

pub fn idle_would_pay(tokens: u32, successor_tokens: u32) -> String {
    format!(
        "A prompt came after over an hour's pause, when the provider's cache is likely cold, and so pays for all {} tokens again. \
         With Baton's option `idle` set to \"on\", it would have gone out with a brief: about {} tokens, with less detail. \
         Baton says this once, and never with \"off\".",
        short_number(tokens),
        short_number(successor_tokens)
    )
}
