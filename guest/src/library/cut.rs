//! A handoff in an application: the brief that stands in for the start of a history, until the next one.

use super::history::ChatHistory;
use serde::{Deserialize, Serialize};

/// Its positions count from the start of the conversation, so it outlasts a change of the system prompt.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cut {
    /// Its number among the session's handoffs.
    pub number: u32,
    /// The window that it was made for.
    pub window: u32,
    /// How many messages the brief replaces, and their digest.
    pub replaced: usize,
    pub digest: u64,
    /// Those of them that stay, and go before the brief.
    pub staying: Vec<usize>,
    pub brief: String,
    pub sequel: Sequel,
}

/// What followed the brief when it was written. The brief tells the agent what to do next by this.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sequel {
    Nothing,
    Steps,
    Prompt,
}

impl Sequel {
    pub fn at(history: &ChatHistory, index: usize) -> Self {
        match index == history.end() {
            true => Self::Nothing,
            false if history.has_prompt_from(index) => Self::Prompt,
            false => Self::Steps,
        }
    }
}

impl Cut {
    pub fn keep_from(&self, history: &ChatHistory) -> usize {
        history.start.saturating_add(self.replaced)
    }

    /// Whether the brief is still true of this history. What follows the brief may have been edited.
    pub fn fits(&self, history: &ChatHistory) -> bool {
        let keep_from = self.keep_from(history);
        history.digest(keep_from) == Some(self.digest)
            && self.staying.iter().all(|position| *position < self.replaced)
            && match (self.sequel, Sequel::at(history, keep_from)) {
                (Sequel::Nothing, Sequel::Nothing) => true,
                (Sequel::Prompt, Sequel::Steps) | (_, Sequel::Nothing) => false,
                _ => history.is_whole_from(keep_from),
            }
    }

    /// The indexes of the messages that go before the brief.
    pub fn lead(&self, history: &ChatHistory) -> Vec<usize> {
        (0..history.start).chain(self.staying.iter().map(|position| history.start + position)).collect()
    }

    /// The indexes of all the messages that go out beside the brief.
    pub fn kept(&self, history: &ChatHistory) -> Vec<usize> {
        self.lead(history).into_iter().chain(self.keep_from(history)..history.end()).collect()
    }
}
