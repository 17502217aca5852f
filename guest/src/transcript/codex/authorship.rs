//! Tells who wrote a message that Codex records as the user's. Its apps also send such messages by themselves.

use super::envelope::Envelope;
use super::rows::Payload;
use crate::text::between;
use crate::transcript::event::{Event, Manner};
use crate::transcript::json::{self, field, items};
use serde_json::Value;

/// Codex writes these itself, or copies them with a session that it imports from Claude Code.
const HOSTS_TAGS: [&str; 12] = [
    "environment_context",
    "user_instructions",
    "recommended_plugins",
    "codex_internal_context",
    "turn_aborted",
    "user_action",
    "hook_prompt",
    "subagent_notification",
    "task-notification",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
];
/// The plan follows these: in the editor and the app, and when the TUI starts a new thread for it.
const PLAN_HEADING: &str = "PLEASE IMPLEMENT THIS PLAN:";
const PLAN_PREAMBLE: &str = "A previous agent produced the plan below to accomplish the user's task.";

pub enum Message {
    Typed {
        text: String,
        attachments: Vec<Event>,
    },
    /// The user's answers to questions that the agent put without waiting.
    Answers(Vec<Event>),
    /// The user accepted this plan.
    Approval(String),
    Heartbeat(String),
    /// The agent of another thread sent it.
    Delegation(String),
    Context(String),
}

impl Message {
    /// Also emits what the app added to it.
    pub fn read(mut row: Payload, events: &mut Vec<Event>) -> Self {
        let whole = row.take_text();
        let mut attachments = images(&row);
        let mut text = match Envelope::around(&whole) {
            Some(envelope) => {
                events.push(Event::context(envelope.sections));
                attachments.extend(envelope.attachments());
                let words = envelope.words();
                // The user sent something that has no name, such as a selection in the editor.
                if words.trim().is_empty() && attachments.is_empty() {
                    attachments.push(Event::Attached { text: String::new(), is_image: false });
                }
                words
            }
            None => whole,
        };
        if let Some((header, prompt)) = text.split_once("\n\n").filter(|(header, _)| is_automations(header)) {
            events.push(Event::context(header));
            text = prompt.into();
        }
        Self::tagged(&text).or_else(|| approval(&text)).unwrap_or(Self::Typed { text, attachments })
    }

    /// A message that is wholly inside a tag of Codex's. With words around the tag, it is a paste.
    pub fn tagged(text: &str) -> Option<Self> {
        let text = text.trim();
        let tag = text.strip_prefix('<')?.split(['>', ' ']).next()?;
        let inside = text.split_once('>')?.1.strip_suffix(&format!("</{tag}>"))?;
        let input = || Some(unescaped(inside.split_once("<input>")?.1.rsplit_once("</input>")?.0));
        Some(match tag {
            "heartbeat" if inside.contains("<automation_id>") => {
                Self::Heartbeat(between(inside, "<instructions>", "</instructions>").unwrap_or(inside).into())
            }
            "codex_delegation" => Self::Delegation(input()?),
            // What the user said aloud.
            "realtime_delegation" => Self::Typed { text: input()?, attachments: Vec::new() },
            "send_user_message_question_reply" => Self::Answers(answers(&json::parse(inside.as_bytes())?)?),
            _ if HOSTS_TAGS.contains(&tag) => Self::Context(text.into()),
            _ => return None,
        })
    }
}

/// Those with no path come first, so that a path which the envelope gives takes the place of one.
fn images(row: &Payload) -> Vec<Event> {
    let parts = row.content.iter().filter(|part| matches!(part.kind.as_str(), "image" | "local_image"));
    let unnamed = row.images.iter().map(|()| "");
    let paths = unnamed
        .chain(parts.map(|part| part.path.as_str()))
        .chain(row.local_images.iter().map(String::as_str));
    paths.map(Event::image).collect()
}

/// The app starts an automation's thread with some lines on the run, and then the prompt that the user saved.
fn is_automations(header: &str) -> bool {
    header.starts_with("Automation: ") && header.contains("\nAutomation ID: ")
}

fn approval(text: &str) -> Option<Message> {
    let text = text.trim_start();
    let after_preamble = || Some(text.strip_prefix(PLAN_PREAMBLE)?.split_once("\n\n")?.1);
    let plan = text.strip_prefix(PLAN_HEADING).or_else(after_preamble)?.trim();
    (!plan.is_empty()).then(|| Message::Approval(plan.into()))
}

fn answers(replies: &Value) -> Option<Vec<Event>> {
    let answer = |reply: &Value| {
        let (text, question) = (field(reply, &["answer"])?, field(reply, &["question"]));
        Some(Event::Typed { text, manner: Manner::Answer, question })
    };
    let replies = if replies.is_array() { items(replies) } else { std::slice::from_ref(replies) };
    replies.iter().map(answer).collect()
}

fn unescaped(xml: &str) -> String {
    xml.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
