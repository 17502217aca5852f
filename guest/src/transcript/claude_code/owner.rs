//! Whose file it is. A subagent's own file has the same rows that older versions wrote into the user's.

use super::rows::Row;
use crate::transcript::event::{Event, Manner, Sender};
use serde::{Deserialize, Serialize};

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    #[default]
    Unknown,
    User,
    Subagent,
}

impl Owner {
    /// Of a saved reader that names none. Only the user's own sessions are recorded.
    pub fn of_recorded_session() -> Self {
        Self::User
    }

    /// The user's file may open with a subagent's rows, but those name no agent.
    pub fn after(self, row: &Row) -> Self {
        match row.is_sidechain {
            true if self == Self::Unknown && row.agent_id.is_some() => Self::Subagent,
            false if matches!(row.kind.as_str(), "user" | "assistant") => Self::User,
            _ => self,
        }
    }
}

/// An event of a subagent's file, whose prompts are its parent's. Refusals and answers still come from the user.
pub fn in_subagent(event: Event) -> Option<Event> {
    match event {
        Event::Typed { text, manner: Manner::Prompt | Manner::MidTurn, .. } => {
            (!text.is_empty()).then(|| Event::Reported { text, sender: Sender::Agent("parent".into()) })
        }
        Event::Attached { .. } | Event::Queued(_) => None,
        event => Some(event),
    }
}
