//! Codex's rollouts. Older ones tell of a turn in events such as `user_message`, and newer ones in items.
//!
//! Both repeat the conversation as the model saw it, where the user's role also holds what the host added. So typed
//! text comes only from the events and items.
//!
//! A thread that was forked or reverted lies in several files, which a host joins in the order that they were written.

mod rows;
mod shell;
mod tools;

use super::event::{Call, Event, Instruction, Intent, Manner, Sender};
use super::json::{field, items};
use super::user_role::{read_added, typed_part};
use crate::text::{between, clean, fingerprint, time};
use crate::wording::{self, BRIEF_OPEN};
use rows::Payload;
pub use rows::Row;
use serde::{Deserialize, Serialize};

/// A revert that goes back further takes back only this many.
const MAX_MESSAGES: usize = 200;
/// Codex sends this for the user when they accept a plan.
const PLAN_ACCEPTED: &str = "Implement the plan";
/// An editor puts the open files and the selection before this line.
const REQUEST_HEADING: &str = "\n## My request for Codex:";
/// The one command of Baton's that goes on to the model, since the work goes on.
const TAKE: &str = "$baton take";

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Reader {
    pub window: Option<u32>,
    is_in_turn: bool,
    has_prompt: bool,
    is_planning: bool,
    /// It waits for the user's decision.
    plan: Option<String>,
    /// The fingerprint of the thread's objective.
    goal: u64,
    /// The ordinal of each live message of the user's, and whether it opened a turn.
    messages: Vec<(u64, bool)>,
    next_row: u64,
    /// A subagent's file opens with a copy of its parent's rows, which is passed over.
    first_own_row: u64,
    calls: tools::Calls,
}

impl Reader {
    pub fn forget_text(&mut self) {
        self.plan = None;
        self.calls.forget_text();
    }

    pub fn read(&mut self, row: Row, events: &mut Vec<Event>) {
        let Row { kind, timestamp, ordinal, payload } = row;
        let ordinal = ordinal.map_or(self.next_row, |ordinal| ordinal as u64);
        if ordinal < self.first_own_row {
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
                let added = payload.replacement_history.into_iter().filter(|item| item.role == "developer");
                added.for_each(|message| read_briefs(message, events));
            }
            _ => {}
        }
    }

    /// A header that is not the first starts the file of a fork or of a revert.
    fn read_header(&mut self, header: Payload, rows_before: u64, events: &mut Vec<Event>) {
        let kept_rows = self.next_row - 1;
        events.extend((header.history_base.is_some() && kept_rows > rows_before).then_some(Event::RowsLost));
        self.undo(self.messages.iter().filter(|(ordinal, _)| *ordinal >= kept_rows).count(), events);
        (self.is_in_turn, self.has_prompt) = (false, false);
        self.first_own_row = header.count.unwrap_or(0.0) as u64;
        self.calls.folder = clean(&header.cwd).into();
        events.push(Event::Folder(header.cwd));
        events.extend(field(&header.detail, &["branch"]).map(Event::Branch));
    }

    fn read_event(&mut self, mut event: Payload, events: &mut Vec<Event>) {
        if let Some(item) = event.item.take() {
            event = *item;
        }
        match event.kind.as_str() {
            "task_started" | "turn_started" => {
                (self.is_in_turn, self.has_prompt, self.is_planning) = (true, false, event.detail == "plan");
                // Codex reports 95% of the window.
                self.window =
                    event.window.map(|usable| (usable * 20.0 / 19.0) as u32).filter(|size| *size > 0);
            }
            "task_complete" | "turn_complete" | "turn_aborted" => {
                if event.detail == "interrupted" {
                    events.push(Event::Interrupted);
                } else if let Some(text) = self.plan.clone().filter(|_| self.has_prompt) {
                    events.push(Event::Called(Call::new("", "plan", "", Some(Intent::ProposePlan { text }))));
                }
                (self.is_in_turn, self.has_prompt) = (false, false);
            }
            "user_message" | "UserMessage" => self.read_typed(&text_of(event), events),
            "agent_message" | "AgentMessage" => {
                // A message that is sent through a tool is marked as final, although the turn goes on.
                let goes_on =
                    event.phase.as_deref().map(|phase| phase != "final_answer" || event.delivery.is_some());
                events.push(Event::Said { text: text_of(event), goes_on });
            }
            "Plan" => self.plan = Some(clean(&event.text).into()),
            "token_count" => {
                let tokens = event.detail["last_token_usage"]["input_tokens"].as_f64();
                events.extend(tokens.map(|tokens| Event::Usage(tokens as u32)));
            }
            "thread_rolled_back" => self.undo(event.count.unwrap_or(0.0) as usize, events),
            "thread_goal_updated" => {
                let objective = event.detail["objective"].as_str().unwrap_or_default();
                // Inside a turn the agent can set one too.
                if std::mem::replace(&mut self.goal, fingerprint(objective)) != self.goal && !self.is_in_turn
                {
                    self.read_typed(&format!("/goal {objective}"), events);
                }
            }
            _ => self.calls.read_item(event, self.is_in_turn, events),
        }
    }

    fn read_typed(&mut self, text: &str, events: &mut Vec<Event>) {
        let parts = text.split_once(REQUEST_HEADING).filter(|_| text.trim_start().starts_with("# "));
        events.extend(parts.map(|(editors, _)| Event::context(editors)));
        let typed = typed_part(parts.map_or(text, |(_, typed)| typed), events);
        let typed = typed.filter(|typed| !typed.starts_with(TAKE));
        let opens_turn = !std::mem::replace(&mut self.has_prompt, self.is_in_turn) && typed.is_some();
        self.messages.push((self.next_row - 1, opens_turn));
        self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
        let Some(text) = typed else { return };
        let accepted = self.plan.take().filter(|_| !self.is_planning && text.starts_with(PLAN_ACCEPTED));
        events.push(Event::typed(text, if opens_turn { Manner::Prompt } else { Manner::MidTurn }));
        events.push(Event::PlanMode(self.is_planning));
        events.extend(accepted.map(|text| Event::PlanApproved { text, path: None }));
    }

    fn undo(&mut self, messages: usize, events: &mut Vec<Event>) {
        let undone = self.messages.drain(self.messages.len().saturating_sub(messages)..);
        let prompts = undone.filter(|(_, opens_turn)| *opens_turn).count() as u32;
        if prompts > 0 {
            self.plan = None;
            events.push(Event::Undone { prompts });
        }
    }

    /// One entry of the conversation as the model saw it.
    fn read_context(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        let kinds = items(&entry.provenance["content_item_kinds"]);
        match (entry.kind.as_str(), entry.role.as_str()) {
            ("message", "developer") => read_briefs(entry, events),
            ("message", "user") if kinds.iter().all(|kind| kind != "user.text") => {
                read_addition(entry.content.take_text(), events)
            }
            ("agent_message", _) => {
                let mut text = entry.content.take_text();
                if entry.content.0.iter().any(|part| part.kind == "encrypted_content") {
                    text += wording::ENCRYPTED;
                }
                events.push(Event::Reported { text, sender: Sender::Agent(entry.author) });
            }
            _ => self.calls.read_direct(entry, events),
        }
    }
}

fn text_of(mut message: Payload) -> String {
    message.text + &message.content.take_text()
}

/// The rest of the developer's text is Codex's standing instructions, which it repeats in every window.
fn read_briefs(message: Payload, events: &mut Vec<Event>) {
    let texts = message.content.0.into_iter().filter_map(|part| part.text);
    texts.filter(|text| text.contains(BRIEF_OPEN)).for_each(|text| read_added(&text, events));
}

/// What Codex has put under the user's role. AGENTS.md and the environment come back in every window.
fn read_addition(text: String, events: &mut Vec<Event>) {
    if let Some(skill) = text.strip_prefix("<skill>\n<name>") {
        let (name, path) = (skill.split('<').next(), between(skill, "<path>", "</path>"));
        let body = skill.split_once("</path>").map_or(skill, |(_, body)| body).trim_end_matches("</skill>");
        events.push(Instruction::skill(name.unwrap_or_default(), path.map(Into::into), body));
    } else if text.starts_with("<subagent_notification>") {
        events.push(Event::JobsReported { text });
    } else if let Some(ran) = text.strip_prefix("<user_shell_command>") {
        let (command, result) = ran.split_once("</command>\n<result>").unwrap_or((ran, ""));
        let output = result.rsplit_once("</result>").map_or(result, |(output, _)| output);
        events.push(Event::users_command(command.trim_start().trim_start_matches("<command>"), output));
    } else if text.starts_with("<hook_prompt") {
        events.push(Event::context(text));
    }
}
