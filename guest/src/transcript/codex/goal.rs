//! A thread's goal. While it is active, Codex starts a turn whenever one ends.

use super::Reader;
use super::rows::Payload;
use crate::text::fingerprint;
use crate::transcript::event::{Event, Manner, Sender};
use crate::wording;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Codex opens each of those turns with one of these.
pub const CONTINUATIONS: [&str; 2] = ["<codex_internal_context source=\"goal\"", "<goal_context>"];

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Pursuit {
    /// No row says that a goal was cleared. So after any other request, it takes a row of the goal's to set this.
    pub is_active: bool,
    /// The ledger's current turn is the goal's.
    has_turn: bool,
    /// The agent has asked for a new goal.
    is_agents_next: bool,
}

impl Pursuit {
    pub fn read_call(&mut self, call: &Payload) {
        let script = call.input.as_str().filter(|_| call.name == "exec").unwrap_or_default();
        self.is_agents_next |= call.name == "create_goal" || script.contains("tools.create_goal(");
        // The agent can only end a goal with this tool, or pause it.
        self.is_active &= call.name != "update_goal" && !script.contains("tools.update_goal(");
    }
}

impl Reader {
    pub(super) fn read_goal(&mut self, goal: &Value, events: &mut Vec<Event>) {
        let objective = goal["objective"].as_str().unwrap_or_default();
        let is_new = std::mem::replace(&mut self.goal, fingerprint(objective)) != self.goal;
        if is_new {
            let is_agents = std::mem::take(&mut self.pursuit.is_agents_next) && self.is_in_turn;
            if !is_agents && !self.is_led_by_parent {
                let manner = if self.has_prompt { Manner::MidTurn } else { Manner::Prompt };
                events.push(Event::typed(format!("/goal {objective}"), manner));
                events.push(Event::PlanMode(self.is_planning));
                self.note_message(!self.has_prompt, true);
            }
            self.pursuit.has_turn = true;
        }
        if goal["status"] == "paused" && self.pursuit.is_active && !self.is_in_turn {
            events.push(Event::Interrupted);
        }
        self.pursuit.is_active = goal["status"] == "active";
    }

    /// Keeps the goal open, and not a request that was answered meanwhile.
    pub(super) fn pursue_goal(&mut self, events: &mut Vec<Event>) {
        if self.pursuit.has_turn {
            events.push(Event::ToolRan);
        } else {
            // The objective is not quoted, since the user may have set it while recording was off.
            let sender = Sender::Trigger(wording::ACTIVE_GOAL.into());
            events.extend([
                Event::typed("", Manner::Prompt),
                Event::Reported { text: wording::PURSUE_GOAL.into(), sender },
            ]);
            self.note_message(true, true);
        }
        (self.pursuit.is_active, self.pursuit.has_turn) = (true, true);
    }
}
