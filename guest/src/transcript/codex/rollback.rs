//! How many of the ledger's turns a rollback or a revert takes back.

use serde::{Deserialize, Serialize};

/// A revert that goes back further takes back only this many.
const MAX_MESSAGES: usize = 200;

/// The live messages under the user's role, the oldest first.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Messages(Vec<Message>);

/// Saved states also have these fields as a list, so their order stays.
#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    pub ordinal: u64,
    pub opens_turn: bool,
    /// Codex does not count a goal or its turns in a rollback. They go with the message before them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_goals: bool,
}

impl Messages {
    pub fn add(&mut self, message: Message) {
        self.0.push(message);
        self.0.drain(..self.0.len().saturating_sub(MAX_MESSAGES));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn have_opened_turn(&self) -> bool {
        self.0.iter().any(|message| message.opens_turn)
    }

    /// The first row that a rollback of `count` messages drops.
    pub fn start_of_last(&self, count: usize) -> u64 {
        let mut counted = self.0.iter().rev().filter(|message| !message.is_goals);
        match count.checked_sub(1) {
            Some(later) => counted.nth(later).map_or(0, |message| message.ordinal),
            None => u64::MAX,
        }
    }

    /// Drops the messages from that row on, and returns how many turns they had opened.
    pub fn drop_from(&mut self, ordinal: u64) -> u32 {
        let dropped = self.0.extract_if(.., |message| message.ordinal >= ordinal);
        dropped.filter(|message| message.opens_turn).count() as u32
    }
}
