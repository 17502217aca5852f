//! Numbers a session's steps. A step is a call with its result, or a report.
//!
//! A brief gives these numbers as addresses, so they are written into the log and never change. A session that takes up
//! other work counts on from that work's last step.

use crate::transcript::event::{Event, Manner};
use serde::{Deserialize, Serialize};

/// A result comes at most this many calls after its own.
pub const MAX_AWAITED: usize = 256;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Steps {
    /// The highest number so far.
    pub last: u32,
    /// The id and the number of each call that has no result yet.
    awaited: Vec<(u64, u32)>,
}

impl Steps {
    /// The step that an event belongs to. It must see every event, also those that are not logged.
    pub fn number(&mut self, event: &Event) -> Option<u32> {
        match event {
            Event::Called(call) => {
                self.last = self.last.saturating_add(1);
                self.awaited.push((call.id, self.last));
                self.awaited.drain(..self.awaited.len().saturating_sub(MAX_AWAITED));
                Some(self.last)
            }
            Event::Returned(result) => {
                let at = self.awaited.iter().position(|(id, _)| *id == result.call)?;
                Some(self.awaited.remove(at).1)
            }
            Event::Reported { .. } | Event::JobsReported { .. } => {
                self.last = self.last.saturating_add(1);
                Some(self.last)
            }
            // Some providers use the same ids again in each turn.
            Event::Typed { manner: Manner::Prompt, .. } => {
                self.awaited.clear();
                None
            }
            Event::Continued(resumption) => {
                self.last = self.last.max(resumption.last_step);
                None
            }
            _ => None,
        }
    }
}
