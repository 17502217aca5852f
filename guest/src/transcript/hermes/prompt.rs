//! Tells what the user typed or spoke from what the host puts under their role.

use super::attachments::Attachments;
use crate::text::between;
use crate::transcript::event::{Event, Instruction};
use crate::transcript::user_role::typed_part;

const TODO_LIST: &str = "[Your active task list was preserved across context compression]";
/// Notes in brackets that stand before a prompt, or alone.
#[rustfmt::skip]
const NOTES: &[&str] = &[
    "[System note:", "[Note: model was just switched", "[The user sent a", "[The user attached a", "[User attached ",
    "[User sent ", "[USER INITIATED SKILLS RELOAD:", "[Voice input — ", "[Voice channel now:", "[Replying to",
    "[If you need a closer look", "[Triggering message id:", "[IMPORTANT: You are running as a scheduled cron job",
    "[You can examine it with vision_analyze", "[voice message could not be transcribed",
];
/// In a group chat, what others said comes before one of these lines.
const ADDRESSED: [&str; 2] = ["\n[Current addressed message", "\n[New message]"];
#[rustfmt::skip]
const HOST_MESSAGES: &[&str] = &[
    "[System:", "[SYSTEM:", "[IMPORTANT:", "You've reached the maximum number of tool-calling iterations",
    "You just executed tool calls but returned an empty response", "Continue from the compressed conversation context",
    "[Background process ", "[Continuing toward ", "[The work looks complete, but", "[Session was just handed off from CLI",
    "[Coding] Before you run", "[Delivered from ", "Your previous turn indicated a tool call but none was",
    "[STILL IN PROGRESS — this is the active request",
];
const SKILL_INVOCATION: &str = "[IMPORTANT: The user has invoked the \"";
const JOB_REPORTS: [&str; 2] = ["[IMPORTANT: Background process", "[ASYNC DELEGATION"];
/// Versions before 0.19 give what the user spoke inside a note, after these words.
const SPOKEN: (&str, &str) = ("[The user sent a voice message", " Here's what they said: \"");
/// One of these follows a model's description of an image, which may hold any bracket.
const AFTER_DESCRIPTION: [&str; 2] = ["]\n[If you need a closer look", "]\n[You can examine it with"];
/// The host writes these for a user who sent an attachment and no words.
const NO_WORDS: [&str; 2] =
    ["(The user sent a message with no text content)", "What do you see in this image?"];
/// They open the review of skills and memory, which the host runs in the background.
const REVIEWS: [&str; 3] = [
    "Review the conversation above and update the skill library",
    "Review the conversation above and consider saving to memory",
    "Review the conversation above and update two things:\n",
];

/// What the user gave in a message.
#[derive(Default)]
pub struct Prompt {
    pub words: String,
    pub attachments: Vec<Event>,
}

/// Versions before 0.19 stored the review in the user's session.
pub fn opens_review(text: &str) -> bool {
    REVIEWS.iter().any(|start| text.starts_with(start))
}

/// Emits what the host added to a message that has `image_parts` beside its text. None if all of it is the host's.
pub fn read(text: &str, image_parts: usize, events: &mut Vec<Event>) -> Option<Prompt> {
    let text = typed_part(text.split(TODO_LIST).next()?, events).unwrap_or_default();
    if JOB_REPORTS.iter().any(|start| text.starts_with(start)) && !text.lines().next()?.contains(" matched ")
    {
        events.push(Event::JobsReported { text });
        return None;
    }
    let (mut words, mut attachments) = (Vec::new(), Attachments::with_images(image_parts));
    let rest = attachments.take_closing_lines(&text);
    let mut rest = take_notes(rest, &mut words, &mut attachments, events);
    // A job's output or a skill's body may hold the mark too.
    if !is_hosts(rest)
        && let Some(at) = addressed_at(rest)
    {
        let (others, addressed) = rest.split_at(at);
        events.push(Event::context(others));
        rest = addressed.trim_start().split_once('\n').map_or("", |(_, words)| words.trim_start());
        rest = take_notes(rest, &mut words, &mut attachments, events);
    }
    let attachments = attachments.into_events();
    if let Some(skill) = rest.strip_prefix(SKILL_INVOCATION).and_then(|rest| rest.split('"').next()) {
        words.push(read_invocation(skill, rest, events));
    } else if is_hosts(rest) {
        events.push(Event::context(rest));
    } else if !NO_WORDS.contains(&rest) || (words.is_empty() && attachments.is_empty()) {
        words.push(rest.into());
    }
    Some(Prompt { words: words.join("\n").trim().into(), attachments })
}

fn is_hosts(text: &str) -> bool {
    HOST_MESSAGES.iter().any(|start| text.starts_with(start))
}

/// Where the line stands that ends what others said in a group chat.
fn addressed_at(text: &str) -> Option<usize> {
    ADDRESSED.iter().find_map(|mark| text.rfind(mark).or(text.starts_with(mark.trim_start()).then_some(0)))
}

/// Reads the notes that `text` opens with, and returns the rest.
fn take_notes<'a>(
    mut text: &'a str,
    spoken: &mut Vec<String>,
    attachments: &mut Attachments,
    events: &mut Vec<Event>,
) -> &'a str {
    while NOTES.iter().any(|start| text.starts_with(start)) {
        let after = if let Some((words, after)) = split_spoken(text) {
            spoken.push(words.into());
            after
        } else {
            let (note, after) = split_note(text);
            attachments.read_note(note);
            events.push(Event::context(note));
            after
        };
        text = after.trim_start();
    }
    text
}

fn split_spoken(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(SPOKEN.0)?.trim_start_matches(['~', '.']).strip_prefix(SPOKEN.1)?;
    Some(rest.split_once("\"]").unwrap_or((rest, "")))
}

/// The first note without its closing bracket, and what follows it.
fn split_note(text: &str) -> (&str, &str) {
    let first_line = text.lines().next().unwrap_or_default();
    let is_description = first_line.contains(" an image") && first_line.ends_with(':');
    let description_end =
        AFTER_DESCRIPTION.iter().filter(|_| is_description).find_map(|mark| text.find(mark));
    match description_end.or_else(|| text.find("]\n")).or_else(|| text.find("] ")) {
        Some(end) => (&text[..end], &text[end + 1..]),
        None => (text.strip_suffix(']').unwrap_or(text), ""),
    }
}

/// Emits the skill's body, and returns the command as the user typed it.
fn read_invocation(skill: &str, message: &str, events: &mut Vec<Event>) -> String {
    const ALONGSIDE: &str = "The user has provided the following instruction alongside the skill invocation:";
    let body = message.split_once("]\n").map_or(message, |(_, body)| body);
    // A bundle has the user's words before its skills, and a single skill has them after its body.
    let (body, words) = match body.split_once("\n\n[Loaded as part of the ") {
        Some((heading, _)) => {
            (&body[heading.len()..], heading.split_once("User instruction: ").unwrap_or_default().1)
        }
        None => body.rsplit_once(ALONGSIDE).unwrap_or((body, "")),
    };
    let path = between(body, "[Skill directory: ", "]").map(|folder| format!("{folder}/SKILL.md"));
    events.push(Instruction::skill(skill, path, body));
    let words = words.split("\n\n[Runtime note:").next().unwrap_or_default();
    format!("/{} {}", skill.trim_start_matches('/'), words.trim()).trim().into()
}
