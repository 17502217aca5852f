//! Codex's rollouts. Older ones tell of a turn in events such as `user_message`, and newer ones in items.
//!
//! Both repeat the conversation as the model saw it, where the user's role also holds what the host added. So typed
//! text comes only from the events and items.
//!
//! A thread that was forked or reverted lies in several files, which a host joins in the order that they were written.

mod authorship;
mod bills;
mod context;
mod envelope;
mod goal;
mod prompts;
mod rollback;
mod rows;
mod shell;
mod tools;

use super::event::{Call, Event, Intent};
use super::json::field;
use super::tally::Tally;
use crate::text::{clean, time};
use rows::Payload;
pub use rows::Row;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Reader {
    pub window: Option<u32>,
    is_in_turn: bool,
    has_prompt: bool,
    /// The turn has started, and nobody has said or done anything in it.
    #[serde(default)]
    is_turn_blank: bool,
    /// Codex has marked the message whose event or item follows.
    #[serde(default)]
    is_heartbeat_next: bool,
    /// In an older subagent's thread, the parent's messages are recorded as the user's.
    #[serde(default)]
    is_led_by_parent: bool,
    is_planning: bool,
    /// It waits for the user's decision.
    plan: Option<String>,
    /// The fingerprint of the thread's objective.
    goal: u64,
    #[serde(default)]
    pursuit: goal::Pursuit,
    messages: rollback::Messages,
    next_row: u64,
    /// A subagent's file opens with a copy of its parent's rows, which is passed over.
    first_own_row: u64,
    /// The thread's id, while such a copy is read in an older file, which does not say where the copy ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    forked_subagent: Option<String>,
    calls: tools::Calls,
    /// Whoever needs bills reads from the start, so no cursor keeps this.
    #[serde(skip)]
    bills: bills::Bills,
}

impl Reader {
    pub fn forget_text(&mut self) {
        self.plan = None;
        self.calls.forget_text();
    }

    pub fn read(&mut self, row: Row, events: &mut Vec<Event>) {
        let Row { kind, timestamp, ordinal, payload } = row;
        let ordinal = ordinal.map_or(self.next_row, |ordinal| ordinal as u64);
        // Ids start with their time, so a subagent's own turns have greater ones than its thread.
        self.forked_subagent.take_if(|thread| payload.turn_id > *thread);
        if ordinal < self.first_own_row || self.forked_subagent.is_some() {
            return;
        }
        let rows_before = std::mem::replace(&mut self.next_row, ordinal.saturating_add(1));
        events.extend(timestamp.as_deref().and_then(time::parse).map(Event::Time));
        match kind.as_str() {
            "session_meta" => self.read_header(payload, rows_before, events),
            "event_msg" => self.read_event(payload, events),
            "response_item" => self.read_context(payload, events),
            "retained_context" => self.calls.read_answers(&payload, events),
            "compacted" => {
                events.extend([Event::Compacted, Event::Summary { text: payload.text }]);
                if payload.replacement_history.iter().any(|item| item.kind == "compaction") {
                    events.push(Event::Tallied(Tally::SealedSummary));
                }
                let added = payload.replacement_history.into_iter().filter(|item| item.role == "developer");
                added.for_each(|message| context::read_briefs(message, events));
            }
            _ => {}
        }
    }

    /// A header with a base starts the file of a fork or of a revert. The editor and the app (0.145) also repeat a
    /// thread's header, even inside a turn, and an older fork copies its parent's.
    fn read_header(&mut self, header: Payload, rows_before: u64, events: &mut Vec<Event>) {
        self.bills.read_header(&header);
        let kept_rows = self.next_row - 1;
        let branch = field(&header.detail, &["branch"]).map(Event::Branch);
        if header.history_base.is_none() && kept_rows >= rows_before && !self.calls.folder.is_empty() {
            return events.extend(branch);
        }
        if header.history_base.is_some() && kept_rows > rows_before {
            events.push(Event::RowsLost);
        }
        self.undo_from(kept_rows, events);
        (self.is_in_turn, self.has_prompt) = (false, false);
        self.first_own_row = header.count.unwrap_or(0.0) as u64;
        self.is_led_by_parent = header.source.get("subagent").is_some();
        if self.is_led_by_parent && header.forked_from_id.is_some() && header.count.is_none() {
            self.forked_subagent = Some(header.id);
        }
        self.calls.has_command_items = header.history_mode == "paginated";
        self.calls.folder = clean(&header.cwd).into();
        events.push(Event::Folder(header.cwd));
        events.extend(branch);
    }

    fn read_event(&mut self, mut event: Payload, events: &mut Vec<Event>) {
        if let Some(item) = event.item.take() {
            event = *item;
        }
        match event.kind.as_str() {
            "task_started" | "turn_started" => {
                (self.is_in_turn, self.has_prompt, self.is_planning) = (true, false, event.detail == "plan");
                self.is_turn_blank = true;
                self.bills.start_turn(&event.turn_id);
                // Codex reports 95% of the window.
                self.window =
                    event.window.map(|usable| (usable * 20.0 / 19.0) as u32).filter(|size| *size > 0);
            }
            "task_complete" | "turn_complete" | "turn_aborted" => self.end_turn(&event.detail, events),
            "user_message" | "UserMessage" => self.read_message(event, events),
            "agent_message" | "AgentMessage" => {
                // A message that is sent through a tool is marked as final, although the turn goes on.
                let goes_on =
                    event.phase.as_deref().map(|phase| phase != "final_answer" || event.delivery.is_some());
                self.is_turn_blank = false;
                events.push(Event::Said { text: event.take_text(), goes_on });
            }
            "Plan" => self.plan = Some(clean(&event.text).into()),
            "token_count" => {
                let tokens = event.detail["last_token_usage"]["input_tokens"].as_f64();
                events.extend(tokens.map(|tokens| Event::Usage(tokens as u32)));
                events.extend(self.bills.read_count(&event.detail).map(Event::from));
            }
            "thread_rolled_back" => {
                self.undo_from(self.messages.start_of_last(event.count.unwrap_or(0.0) as usize), events)
            }
            "thread_goal_updated" => self.read_goal(&event.detail, events),
            _ => self.calls.read_item(event, self.is_in_turn, events),
        }
    }

    fn end_turn(&mut self, reason: &Value, events: &mut Vec<Event>) {
        if reason != "interrupted" {
            if let Some(text) = self.plan.clone().filter(|_| self.has_prompt) {
                events.push(Event::Called(Call::new("", "plan", "", Some(Intent::ProposePlan { text }))));
            } else if self.pursuit.is_active && !self.is_planning {
                self.pursue_goal(events);
            }
        } else if self.is_turn_blank && !self.pursuit.is_active {
            // The user stopped a prompt before Codex had recorded it. The app counts it when they edit it.
            self.receive(false);
        } else {
            self.pursuit.is_active = false;
            events.push(Event::Interrupted);
        }
        (self.is_in_turn, self.has_prompt, self.is_turn_blank) = (false, false, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn state_that_a_release_saved_still_takes_a_turn_back() {
        let saved = r#"{"window":null,"is_in_turn":false,"has_prompt":false,"is_planning":false,"plan":null,"goal":0,
            "messages":[[3,true],[5,false]],"next_row":9,"first_own_row":0,"calls":{"folder":"/shop",
            "direct":[{"id":1,"tool":"exec","subject":"","process":null,"has_failed":false}],"passed_on_bytes":0}}"#;
        let mut reader: Reader = serde_json::from_str(saved).unwrap();
        let rollback = br#"{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":2}}"#;
        let mut events = Vec::new();

        reader.read(crate::transcript::json::parse(rollback).unwrap(), &mut events);

        assert!(matches!(events[..], [Event::Undone { prompts: 1 }]));
    }
}
