//! Tells what the user typed from the blocks that any host, or Baton, puts under the user's role.

use super::event::{Event, Manner};
use super::json::Content;
use crate::wording::own_messages::OWN_MESSAGE_OPENINGS;
use crate::wording::{BRIEF_CLOSE, BRIEF_OPEN, CARRIED_CLOSE, CARRIED_OPEN};
use std::ops::Range;

/// Blocks that hosts, and programs that wrap them, add to a prompt.
const ADDED_BLOCKS: [&str; 8] = [
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "user-prompt-submit-hook",
    "memory-context",
];
/// Only a paste holds more, and each takes a pass over the text.
const MAX_ADDED_BLOCKS: usize = 50;

/// Emits the additions that are parts of their own. Once the parts are joined, what the user typed between two
/// of them could not be told from what they quote.
pub fn take_added_blocks(content: &mut Content, events: &mut Vec<Event>) {
    let is_whole_block = |text: &mut String| {
        added_tag(text).is_some_and(|tag| text.trim_end().ends_with(&format!("</{tag}>")))
            && !text.contains(BRIEF_OPEN)
    };
    if content.0.len() > 1 {
        let blocks = content.0.iter_mut().filter_map(|block| block.text.take_if(is_whole_block));
        events.extend(blocks.map(Event::context));
    }
}

/// Whether `text` opens with a block that `typed_part` takes out.
pub fn opens_with_added_block(text: &str) -> bool {
    added_tag(text).is_some() || text.starts_with(BRIEF_OPEN)
}

fn added_tag(text: &str) -> Option<&'static str> {
    let name = text.trim_start().strip_prefix('<')?.split('>').next()?;
    ADDED_BLOCKS.into_iter().find(|tag| *tag == name)
}

/// Emits the briefs and the host's additions in `text`, and returns the rest.
pub fn typed_part(text: &str, events: &mut Vec<Event>) -> Option<String> {
    let mut rest = text.to_owned();
    while let Some(mut brief) = cut_out(&mut rest, &format!("{BRIEF_OPEN} "), BRIEF_CLOSE) {
        while let Some(carried) = cut_out(&mut rest, CARRIED_OPEN, CARRIED_CLOSE) {
            brief.extend(["\n", &carried]);
        }
        events.push(Event::Summary { text: brief });
    }
    for _ in 0..MAX_ADDED_BLOCKS {
        let Some(block) = first_added_block(&rest) else { break };
        events.push(Event::context(rest.drain(block).collect::<String>()));
    }
    if let Some(start) = line_starting(&rest, &OWN_MESSAGE_OPENINGS) {
        let end = rest[start..].find("\n\n").map_or(rest.len(), |length| start + length);
        events.push(Event::context(rest.drain(start..end).collect::<String>()));
    }
    Some(rest.trim().to_owned()).filter(|typed| !typed.is_empty())
}

pub fn read_typed(text: &str, manner: Manner, events: &mut Vec<Event>) {
    if let Some(text) = typed_part(text, events) {
        events.push(Event::typed(text, manner));
    }
}

/// As `read_typed`, for a message that may have `attachments`. It counts also if it has nothing else.
pub fn read_with_attachments(text: &str, manner: Manner, attachments: Vec<Event>, events: &mut Vec<Event>) {
    let typed = typed_part(text, events);
    if typed.is_some() || !attachments.is_empty() {
        events.push(Event::typed(typed.unwrap_or_default(), manner));
        events.extend(attachments);
    }
}

/// Text that is known not to be the user's, and may hold a brief.
pub fn read_added(text: &str, events: &mut Vec<Event>) {
    if let Some(rest) = typed_part(text, events) {
        events.push(Event::context(rest));
    }
}

/// Hosts add blocks around a prompt, and what one quotes may hold its closing tag, so there it runs to the last.
/// Blocks in the middle were pasted, and the user's words may stand between them.
fn first_added_block(text: &str) -> Option<Range<usize>> {
    line_starting(text, &["<"])?;
    let ends_in_block = ADDED_BLOCKS.iter().any(|tag| text.trim_end().ends_with(&format!("</{tag}>")));
    let block = |tag: &str| {
        let (start, close) = (line_starting(text, &[&format!("<{tag}>")])?, format!("</{tag}>"));
        let is_at_edge = ends_in_block || text[..start].trim_start().is_empty();
        let length = if is_at_edge { text[start..].rfind(&close) } else { text[start..].find(&close) };
        Some(start..start + length? + close.len())
    };
    ADDED_BLOCKS.into_iter().filter_map(block).min_by_key(|block| block.start)
}

/// The first line that starts with any of `openings`.
fn line_starting(text: &str, openings: &[&str]) -> Option<usize> {
    let later_lines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let mut lines = std::iter::once(0).chain(later_lines);
    lines.find(|at| openings.iter().any(|opening| text[*at..].starts_with(opening)))
}

/// A block must open a line, so that a sentence about its tag stays the user's.
fn cut_out(text: &mut String, open: &str, close: &str) -> Option<String> {
    let start = line_starting(text, &[open])?;
    let end = start + text[start..].find(close)? + close.len();
    Some(text.drain(start..end).collect())
}
