//! After a request: what the provider's count says of Baton's estimate.

use super::call::LibraryCall;
use super::count::Count;
use super::idle;
use super::memory::Key;
use crate::handoff::idle::LEAST_TOKENS;
use crate::host::problem::{Problem, Result};
use crate::text::percent_of;
use serde_json::{Value, json};
use std::fmt;

pub const COUNT_FILE: &str = "count.json";
/// A count is noted if it is off by more than this share of the window, and stored if it passes the second.
const DRIFT_PERCENT: u32 = 2;
const WORTH_STORING_PERCENT: u32 = 25;

/// What `prepare` knew of a request. The application gives it back, perhaps to another process.
pub struct Ticket {
    /// The digest of how the history begins.
    pub opening: u64,
    pub window: u32,
    /// The request's tokens, and how many of those are text.
    pub estimate: u32,
    pub of_text: u32,
}

impl fmt::Display for Ticket {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {} {}", self.opening, self.window, self.estimate, self.of_text)
    }
}

impl Ticket {
    fn parse(text: &str) -> Option<Self> {
        let [opening, window, estimate, of_text] = text.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            opening: opening.parse().ok()?,
            window: window.parse().ok()?,
            estimate: estimate.parse().ok()?,
            of_text: of_text.parse().ok()?,
        })
    }
}

/// It stores no reply, which the application may yet redact or reject. Only its history says what was said.
pub async fn answered(call: &LibraryCall) -> Result<Value> {
    let ticket = call.field("ticket").and_then(Ticket::parse);
    let Ticket { opening, window, estimate, of_text } =
        ticket.ok_or_else(|| Problem::new("give the ticket of the request"))?;
    let key = Key { session: call.names(), opening };
    let counted = call.number("tokens")?;
    idle::note_answer(call, &key, counted.unwrap_or(estimate) >= LEAST_TOKENS).await;
    if let Some(counted) = counted
        && let Some(count) = Count::new(counted, estimate, of_text)
    {
        let expected = call.remembered(&key).count.map_or(estimate, |last| last.apply(estimate));
        if expected.abs_diff(counted) > percent_of(window, DRIFT_PERCENT) {
            call.remembered(&key).count = Some(count);
            if counted > percent_of(window, WORTH_STORING_PERCENT) {
                call.save(&key, COUNT_FILE, &count).await;
            }
        }
    }
    Ok(json!({}))
}
