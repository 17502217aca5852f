//! Codex's `token_count` events as bills. They name no request, and come again whenever a rate limit changes.

use super::rows::Payload;
use crate::text::fingerprint;
use crate::transcript::json;
use crate::transcript::tally::{Bill, Tokens};
use serde_json::Value;

#[derive(Default, Clone)]
pub struct Bills {
    /// The fingerprints of the latest header's id and of the latest turn's, which a fork's copy of the rows keeps.
    thread: u64,
    turn: u64,
    /// The fingerprint of the thread's running total, which every request raises.
    total: Option<u64>,
    is_subagents: bool,
}

impl Bills {
    pub fn read_header(&mut self, header: &Payload) {
        self.thread = fingerprint(&header.id);
        self.is_subagents |= header.source.get("subagent").is_some();
    }

    pub fn start_turn(&mut self, id: &str) {
        self.turn = fingerprint(id);
    }

    /// None if the event repeats the one before.
    pub fn read_count(&mut self, info: &Value) -> Option<Bill> {
        let last = info.get("last_token_usage")?;
        let total = info.get("total_token_usage").map(|total| fingerprint(json::flatten(total.clone())));
        if total.is_some() && std::mem::replace(&mut self.total, total) == total {
            return None;
        }
        let count = |name: &str| last[name].as_f64();
        let (written, read) = (count("cache_write_input_tokens"), count("cached_input_tokens"));
        let uncached = count("input_tokens").map(|all| all - written.unwrap_or(0.0) - read.unwrap_or(0.0));
        Some(Bill {
            id: total.map(|total| fingerprint(format!("{} {} {total}", self.thread, self.turn))),
            is_subagents: self.is_subagents,
            ..Bill::of_step(Tokens::new(uncached, written, read, count("output_tokens")))
        })
    }
}
