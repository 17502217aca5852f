//! The messages that start a turn or steer one, whoever sent them.

use super::Reader;
use super::authorship::Message;
use super::goal::Pursuit;
use super::rollback;
use super::rows::Payload;
use crate::transcript::event::{Event, Manner, Sender};
use crate::transcript::user_role::{read_added, read_with_attachments, typed_part};
use crate::wording;

/// The TUI sends this for the user when they accept a plan.
const PLAN_ACCEPTED: &str = "Implement the plan";
/// The one command of Baton's that goes on to the model, since the work goes on.
const TAKE: &str = "$baton take";

/// Who sends a message in the user's place.
#[derive(Clone, Copy, PartialEq)]
pub enum Proxy {
    Heartbeat,
    Parent,
    OtherThread,
}

impl Reader {
    pub(super) fn read_message(&mut self, mut row: Payload, events: &mut Vec<Event>) {
        let is_heartbeat = std::mem::take(&mut self.is_heartbeat_next);
        if self.is_led_by_parent {
            return self.read_untyped(Proxy::Parent, row.take_text(), events);
        }
        match Message::read(row, events) {
            Message::Typed { text, .. } if is_heartbeat => self.read_untyped(Proxy::Heartbeat, text, events),
            Message::Typed { text, attachments } => self.read_typed(&text, attachments, events),
            Message::Heartbeat(text) => self.read_untyped(Proxy::Heartbeat, text, events),
            Message::Delegation(text) => self.read_untyped(Proxy::OtherThread, text, events),
            Message::Approval(plan) => self.read_approval(plan, events),
            Message::Answers(answers) => {
                if self.receive(true) {
                    events.push(Event::typed("", Manner::Prompt));
                }
                events.extend(answers);
            }
            Message::Context(text) => read_added(&text, events),
        }
    }

    fn read_typed(&mut self, text: &str, attachments: Vec<Event>, events: &mut Vec<Event>) {
        let (text, earlier_events) = (text.trim_start(), events.len());
        if text.starts_with(TAKE) {
            typed_part(text, events);
        } else {
            let manner = if self.has_prompt { Manner::MidTurn } else { Manner::Prompt };
            read_with_attachments(text, manner, attachments, events);
        }
        let is_request = events[earlier_events..].iter().any(Event::is_conversation);
        self.receive(is_request);
        if !is_request {
            return;
        }
        let accepted = self.plan.take().filter(|_| !self.is_planning && text.starts_with(PLAN_ACCEPTED));
        events.push(Event::PlanMode(self.is_planning));
        events.extend(accepted.map(|text| Event::PlanApproved { text, path: None }));
    }

    /// The app sends the plan back, and the user may have typed more below it.
    fn read_approval(&mut self, sent: String, events: &mut Vec<Event>) {
        let proposed = self.plan.take();
        let added = proposed.and_then(|plan| sent.strip_prefix(plan.trim())).unwrap_or_default();
        self.read_typed(&format!("{PLAN_ACCEPTED}.{added}"), Vec::new(), events);
        events.push(Event::PlanApproved { text: sent[..sent.len() - added.len()].into(), path: None });
    }

    /// Such a request gets a turn of its own, or its work would reopen the user's last one. Before any turn,
    /// another agent's message is the thread's assignment.
    pub(super) fn read_untyped(&mut self, proxy: Proxy, text: String, events: &mut Vec<Event>) {
        let is_assignment = proxy != Proxy::Heartbeat && !self.messages.have_opened_turn();
        let opens_turn = self.receive(!is_assignment);
        let sender = match proxy {
            Proxy::Heartbeat if opens_turn => Sender::Trigger(wording::HEARTBEAT.into()),
            _ if opens_turn => Sender::Trigger(wording::OTHER_THREAD.into()),
            Proxy::Heartbeat => Sender::Job("heartbeat".into()),
            Proxy::Parent => Sender::Agent("parent".into()),
            Proxy::OtherThread => Sender::Agent("of another thread".into()),
        };
        if opens_turn {
            events.push(Event::typed("", Manner::Prompt));
        }
        events.push(Event::Reported { text, sender });
    }

    /// Counts a message, and returns whether it opens a turn.
    pub(super) fn receive(&mut self, can_open_turn: bool) -> bool {
        let opens_turn = !std::mem::replace(&mut self.has_prompt, self.is_in_turn) && can_open_turn;
        if opens_turn {
            self.pursuit = Pursuit::default();
        }
        self.is_turn_blank = false;
        self.note_message(opens_turn, false);
        opens_turn
    }

    pub(super) fn note_message(&mut self, opens_turn: bool, is_goals: bool) {
        self.messages.add(rollback::Message { ordinal: self.next_row - 1, opens_turn, is_goals });
    }

    pub(super) fn undo_from(&mut self, ordinal: u64, events: &mut Vec<Event>) {
        let prompts = self.messages.drop_from(ordinal);
        if prompts > 0 {
            (self.plan, self.pursuit) = (None, Pursuit::default());
            events.push(Event::Undone { prompts });
        }
    }
}
