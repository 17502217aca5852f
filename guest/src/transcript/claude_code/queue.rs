//! The rows that tell of the host's queue.

use super::authorship::{self, Author, StatedAuthor, without_additions};
use super::rows::Row;
use crate::transcript::event::{Departure, Event};
use crate::transcript::user_role::take_added_blocks;

/// The host queues its own records among the user's prompts. Older versions write no other row for either.
pub fn read_operation(mut row: Row, events: &mut Vec<Event>) {
    let has_content = row.content.0.iter().any(|block| block.text.as_deref() != Some(""));
    let (source, mut additions) = (StatedAuthor::of(&row.origin), Vec::new());
    take_added_blocks(&mut row.content, &mut additions);
    let text = without_additions(&row.content.take_text(), source, &mut additions).unwrap_or_default();
    let author = Author::of(&text, source);
    let operation = row.operation.unwrap_or_default();
    match author {
        Author::Jobs if operation == "enqueue" => authorship::read_job_reports(&text, events),
        Author::Agents if operation == "enqueue" => authorship::read_agent_messages(&text, events),
        _ => {}
    }
    let is_prompt = author == Author::User && !text.is_empty() && !authorship::is_command_line(&text);
    let typed = is_prompt.then_some(text);
    let was_absorbed = row.reason.is_none_or(|reason| reason.starts_with("absorbed"));
    events.extend(match operation.as_str() {
        "enqueue" => typed.map(Event::Queued),
        "dequeue" => Some(Event::Unqueued(Departure::Submitted)),
        "popAll" => Some(Event::Unqueued(Departure::Withdrawn(None))),
        _ if typed.is_none() && has_content => None,
        "remove" if was_absorbed => Some(Event::Unqueued(Departure::Absorbed(typed))),
        "remove" | "popOne" => typed.map(|typed| Event::Unqueued(Departure::Withdrawn(Some(typed)))),
        _ => None,
    });
}
