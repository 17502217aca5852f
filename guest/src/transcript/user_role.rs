//! Tells what the user typed from what a host, or Baton, put under the user's role.

use super::event::{Event, Manner};
use crate::wording::{BRIEF_CLOSE, BRIEF_OPEN, CARRIED_TAG, OWN_PROMPT};

/// Blocks that hosts add to a prompt.
const ADDED_BLOCKS: [&str; 7] = [
    CARRIED_TAG,
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "memory-context",
];

/// Emits the briefs and the host's additions in `text`, and returns the rest.
pub fn typed_part(text: &str, events: &mut Vec<Event>) -> Option<String> {
    let mut rest = text.to_owned();
    while let Some(brief) = cut_out(&mut rest, &format!("{BRIEF_OPEN} "), BRIEF_CLOSE) {
        events.push(Event::Summary(brief));
    }
    for tag in ADDED_BLOCKS.into_iter().filter(|tag| text.contains(tag)) {
        while let Some(block) = cut_out(&mut rest, &format!("<{tag}>"), &format!("</{tag}>")) {
            events.push(Event::Context(block));
        }
    }
    if let Some(start) = line_starting(&rest, OWN_PROMPT) {
        let end = rest[start..].find("\n\n").map_or(rest.len(), |length| start + length);
        events.push(Event::Context(rest.drain(start..end).collect()));
    }
    Some(rest.trim().to_owned()).filter(|typed| !typed.is_empty())
}

pub fn read_typed(text: &str, manner: Manner, events: &mut Vec<Event>) {
    if let Some(text) = typed_part(text, events) {
        events.push(Event::Typed { text, manner });
    }
}

/// Text that is known not to be the user's, and may hold a brief.
pub fn read_added(text: &str, events: &mut Vec<Event>) {
    if let Some(rest) = typed_part(text, events) {
        events.push(Event::Context(rest));
    }
}

fn line_starting(text: &str, start: &str) -> Option<usize> {
    text.match_indices(start).map(|(at, _)| at).find(|at| *at == 0 || text[..*at].ends_with('\n'))
}

/// A block must open a line, so that a sentence about its tag stays the user's.
fn cut_out(text: &mut String, open: &str, close: &str) -> Option<String> {
    let start = line_starting(text, open)?;
    let end = start + text[start..].find(close)? + close.len();
    Some(text.drain(start..end).collect())
}
