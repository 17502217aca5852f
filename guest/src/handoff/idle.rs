//! After a pause the provider's cache is cold, so the next request pays for the whole context again. A brief is cheaper.

use super::sizes::third_of_threshold;
use crate::brief::instructions_width;
use crate::ledger::Ledger;
use crate::session::gauge::Gauge;
use crate::settings::{CHARS_PER_TOKEN, Settings};

/// A handoff loses detail, which a smaller context is not worth.
pub const LEAST_TOKENS: u32 = 100_000;

/// Whether a request of `tokens` is worth a handoff that would make it one of `successor_tokens`.
pub fn pays(tokens: u32, successor_tokens: u32) -> bool {
    tokens >= LEAST_TOKENS && successor_tokens <= tokens / 2
}

/// About how large a context is just after a handoff, without what the model has not seen yet.
pub fn successor_tokens(settings: &Settings, gauge: &Gauge, ledger: &Ledger) -> u32 {
    let text_chars = settings.budget(gauge.wall()) + instructions_width(ledger);
    let carried = (text_chars / CHARS_PER_TOKEN) as u32 + settings.keep(gauge.wall());
    ledger.load.fixed_tokens() + carried.min(third_of_threshold(settings, gauge).unwrap_or(u32::MAX))
}
