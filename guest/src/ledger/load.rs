//! How heavy the live context is, as far as the transcript tells.

use crate::text::estimate_tokens;
use crate::text::time::MINUTE_MS;
use crate::transcript::event::Event;
use crate::wording::notices;
use serde::{Deserialize, Serialize};

/// A longer gap is a break, not work.
const MAX_ACTIVE_GAP_MS: u64 = 10 * MINUTE_MS;

/// A system prompt with its tools, where the transcript has no counts.
const ASSUMED_FIXED_TOKENS: u32 = 20_000;
/// More than this comes from what a handoff drops, such as a document that was attached to the first prompt.
const MAX_FIXED_TOKENS: u32 = 80_000;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Load {
    /// This is estimated from the text since the last compaction.
    text_tokens: u32,
    /// What the provider's latest count held beyond that estimate.
    overhead: u32,
    /// The least overhead seen: the system prompt and the tools, which a compaction leaves.
    fixed_overhead: Option<u32>,
    pub live_messages: u32,
    pub compactions: u32,
    pub active_ms: u64,
    pub last_active_ms: Option<u64>,
    /// When the model last answered a request.
    #[serde(default)]
    pub last_reply_ms: Option<u64>,
}

impl Load {
    pub fn estimate(&self) -> u32 {
        self.text_tokens.saturating_add(self.overhead)
    }

    /// What every request holds beside the conversation.
    pub fn fixed_tokens(&self) -> u32 {
        self.fixed_overhead.unwrap_or(ASSUMED_FIXED_TOKENS).min(MAX_FIXED_TOKENS)
    }

    pub fn weight(&self) -> String {
        notices::weight(self.active_ms, self.live_messages, self.compactions)
    }

    /// Must see an event before its text is cut or cleaned.
    pub(super) fn observe(&mut self, event: &mut Event) {
        match event {
            Event::Time(at_ms) => self.active_at(*at_ms),
            Event::Usage(tokens) => self.counted(*tokens),
            Event::Said { .. } | Event::Called(_) => self.last_reply_ms = self.last_active_ms,
            Event::Compacted => self.compacted(),
            Event::Summary { text } if super::is_own_brief(text) => self.handed_off(),
            _ => {}
        }
        if let Some(text) = event.text_mut().filter(|text| !text.is_empty()) {
            self.add_message(text);
        }
    }

    fn add_message(&mut self, text: &str) {
        self.text_tokens = self.text_tokens.saturating_add(estimate_tokens(text));
        self.live_messages = self.live_messages.saturating_add(1);
    }

    fn counted(&mut self, tokens: u32) {
        if tokens > 0 {
            self.text_tokens = self.text_tokens.min(tokens);
            self.overhead = tokens - self.text_tokens;
            self.fixed_overhead = Some(self.fixed_overhead.unwrap_or(u32::MAX).min(self.overhead));
        }
    }

    fn compacted(&mut self) {
        self.compactions = self.compactions.saturating_add(1);
        self.emptied();
    }

    /// A brief is no summary of a summary, so the weight starts from nothing.
    fn handed_off(&mut self) {
        (self.compactions, self.active_ms) = (0, 0);
        self.emptied();
    }

    fn emptied(&mut self) {
        (self.text_tokens, self.live_messages) = (0, 0);
        self.overhead = self.fixed_overhead.unwrap_or(0);
    }

    fn active_at(&mut self, at_ms: u64) {
        let gap = self.last_active_ms.replace(at_ms).map_or(0, |last| at_ms.saturating_sub(last));
        if gap < MAX_ACTIVE_GAP_MS {
            self.active_ms = self.active_ms.saturating_add(gap);
        }
    }
}
