//! The conversation as the model saw it: calls, other agents' messages, and what Codex added.

use super::Reader;
use super::authorship::Message;
use super::goal::CONTINUATIONS;
use super::prompts::Proxy;
use super::rows::Payload;
use crate::text::between;
use crate::transcript::event::{Event, Instruction, Sender};
use crate::transcript::json::items;
use crate::transcript::user_role::read_added;
use crate::wording::{self, BRIEF_OPEN};

/// A subagent's last message starts so. Codex 0.144 and 0.145 write nothing else as it ends.
const FINAL_ANSWER: &str = "Message Type: FINAL_ANSWER\n";

impl Reader {
    pub(super) fn read_context(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        match (entry.kind.as_str(), entry.role.as_str()) {
            ("message", "developer") => read_briefs(entry, events),
            ("message", "user") => self.read_users_role(entry, events),
            ("agent_message", _) => self.read_agents_message(entry, events),
            // The app hands over another thread's message as the output of no call.
            ("function_call_output", _) if entry.call_id.is_none() => {
                if let Some(Message::Delegation(text)) = Message::tagged(&entry.output.take_text()) {
                    self.read_untyped(Proxy::OtherThread, text, events);
                }
            }
            _ => {
                self.is_turn_blank = false;
                self.pursuit.read_call(&entry);
                self.calls.read_direct(entry, events);
            }
        }
    }

    fn read_users_role(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        let kinds = items(&entry.provenance["content_item_kinds"]);
        self.is_heartbeat_next = kinds.iter().any(|kind| kind == "user.heartbeat");
        if kinds.iter().any(|kind| kind == "user.text") {
            return;
        }
        let text = entry.take_text();
        if !CONTINUATIONS.iter().any(|start| text.starts_with(start)) {
            read_addition(text, events);
        } else if std::mem::take(&mut self.is_turn_blank) {
            self.pursue_goal(events);
        }
    }

    fn read_agents_message(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        // A parent that sends its task this way sends nothing as the user.
        self.is_led_by_parent &= !self.messages.is_empty();
        self.is_turn_blank = false;
        let mut text = entry.take_text();
        if entry.content.iter().any(|part| part.kind == "encrypted_content") {
            text += wording::ENCRYPTED;
        }
        if text.starts_with(FINAL_ANSWER) {
            events.push(Event::JobEnded { id: entry.author.clone() });
        }
        events.push(Event::Reported { text, sender: Sender::Agent(entry.author) });
    }
}

/// The rest of the developer's text is Codex's standing instructions, which it repeats in every window.
pub fn read_briefs(message: Payload, events: &mut Vec<Event>) {
    let texts = message.content.into_iter().filter_map(|part| part.text);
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
