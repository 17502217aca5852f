//! Hermes 0.19 and later: a session export, or rows of its `messages` table.

mod attachments;
mod prompt;
mod tools;

use super::event::{Event, Manner, Parent};
use super::json::{self, Content};
use super::tally::{Bill, Tokens};
use super::user_role::typed_part;
use crate::text::fingerprint;
use crate::wording::{BRIEF_OPEN, CARRIED_IMAGES};
use baton_scan::fields;
use prompt::Prompt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::VecDeque;

const SUMMARY_STARTS: [&str; 2] = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:"];
const SUMMARY_END_START: &str = "--- END OF CONTEXT SUMMARY";
const SUMMARY_END: &str = "respond to the message below, not the summary above ---";
const MERGED_START: &str = "[PRIOR CONTEXT — for reference only; not a new message]";
const MERGED_END: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";
/// The host writes a reply of its own to end a turn that was interrupted.
const INTERRUPTIONS: [&str; 3] =
    ["Operation interrupted.", "Operation interrupted: ", "Operation interrupted during "];

/// A message, or a session with its `messages`.
#[derive(Default)]
pub struct Row {
    id: Value,
    parent_session_id: Option<String>,
    cwd: Option<String>,
    title: Option<String>,
    git_branch: Option<String>,
    messages: Option<Vec<Row>>,
    role: String,
    content: Content,
    /// The content as the model got it, with what hooks added.
    api_content: Option<String>,
    tool_calls: Value,
    tool_call_id: Option<String>,
    tool_name: Option<String>,
    finish_reason: Option<String>,
    timestamp: Option<f64>,
    active: Value,
    compacted: Value,
    /// Baton's adapter adds the id of the row before it that has not been undone, or a null.
    previous: Option<Option<String>>,
    /// These are a session's totals. A message has no counts.
    input_tokens: Option<f64>,
    cache_write_tokens: Option<f64>,
    cache_read_tokens: Option<f64>,
    output_tokens: Option<f64>,
    api_call_count: Option<f64>,
}

fields!(Row {
    b"id" => id,
    b"parent_session_id" => parent_session_id,
    b"cwd" => cwd,
    b"title" => title,
    b"git_branch" => git_branch,
    b"messages" => messages,
    b"role" => role,
    b"content" => content,
    b"api_content" => api_content,
    b"tool_calls" => tool_calls,
    b"tool_call_id" => tool_call_id,
    b"tool_name" => tool_name,
    b"finish_reason" => finish_reason,
    b"timestamp" => timestamp,
    b"active" => active,
    b"compacted" => compacted,
    b"previous" => previous,
    b"input_tokens" => input_tokens,
    b"cache_write_tokens" => cache_write_tokens,
    b"cache_read_tokens" => cache_read_tokens,
    b"output_tokens" => output_tokens,
    b"api_call_count" => api_call_count,
});

/// A compaction writes the messages that it keeps again, as new rows and some with new times.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Reader {
    opening: Vec<Seen>,
    recent: VecDeque<Seen>,
    /// While rows repeat earlier ones: when the compaction ran.
    copying_at_ms: Option<u64>,
    /// The rows belong to the host's review of the conversation, and not to the user's last turn.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_in_review: bool,
    /// The session that an export line was last read for.
    #[serde(skip)]
    exported: Option<String>,
}

/// The fingerprint of a row's content, its time, and the fingerprint of its id.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Seen(u64, u64, #[serde(default)] u64);

/// An export holds sessions that are not one conversation.
pub struct SeveralSessions;

impl Reader {
    const OPENING_ROWS: usize = 6;
    const RECENT_ROWS: usize = 600;
    /// A compaction stamps all its rows within this time.
    const COPYING_MS: u64 = 50;

    pub fn read(&mut self, row: Row, events: &mut Vec<Event>) -> Result<(), SeveralSessions> {
        let Some(messages) = row.messages else {
            self.read_message(row, events);
            return Ok(());
        };
        let session = json::flatten(row.id);
        events.push(Event::from(Bill {
            id: Some(fingerprint(&session)),
            tokens: Tokens::new(
                row.input_tokens,
                row.cache_write_tokens,
                row.cache_read_tokens,
                row.output_tokens,
            ),
            summed_requests: row.api_call_count.map(|count| count as u32),
            ..Bill::default()
        }));
        let earlier = self.exported.replace(session);
        if earlier.is_some() && earlier != row.parent_session_id {
            return Err(SeveralSessions);
        }
        events.extend(
            [row.cwd.map(Event::Folder), row.title.map(Event::Title), row.git_branch.map(Event::Branch)]
                .into_iter()
                .flatten(),
        );
        messages.into_iter().for_each(|message| self.read_message(message, events));
        Ok(())
    }

    fn read_message(&mut self, mut row: Row, events: &mut Vec<Event>) {
        let is_archived = row.compacted == 1 || row.compacted == true;
        let was_rewound = (row.active == 0 || row.active == false) && !is_archived;
        let (id, previous) = (fingerprint(json::flatten(row.id.take())), row.previous.take());
        let parent = previous.map(|previous| Parent::named(previous.as_deref()));
        if was_rewound {
            return events
                .extend(parent.and_then(|named| self.place_of_undone(id, named, row)).unwrap_or_default());
        }
        let (start, original) = (events.len(), self.read_standing(id, row, events));
        if let Some(named) = parent {
            let parent = parent_in_compaction(&events[start..], named, original).unwrap_or(named);
            events.insert(start, Event::Row { id, parent });
        }
    }

    /// Undoing what a compaction wrote leaves the originals archived, so only the rows' places show which turns are gone.
    fn place_of_undone(&mut self, id: u64, named: Parent, row: Row) -> Option<Vec<Event>> {
        let (mut reader, mut events) = (self.clone(), Vec::new());
        let original = reader.read_standing(id, row, &mut events);
        let parent = parent_in_compaction(&events, named, original)?;
        self.copying_at_ms = reader.copying_at_ms;
        events.retain(is_compaction);
        events.insert(0, Event::Row { id, parent });
        Some(events)
    }

    /// Returns the id of the earlier row that this one repeats, if any.
    fn read_standing(&mut self, id: u64, mut row: Row, events: &mut Vec<Event>) -> Option<u64> {
        if row.role == "session_meta" {
            return None;
        }
        let at_ms = row.timestamp.map_or(0, |seconds| (seconds * 1000.0) as u64);
        let mut text = row.content.take_text();
        if let Some(structured) =
            text.strip_prefix("\0json:").and_then(|json| json::parse::<Content>(json.as_bytes()))
        {
            row.content = structured;
            text = row.content.take_text();
        }
        let calls = tools::calls(row.tool_calls);
        if row.role == "user" {
            self.is_in_review = prompt::opens_review(text.trim_start());
        }
        if self.is_in_review {
            self.is_in_review = row.role != "assistant" || !calls.is_empty();
            events.push(Event::context(text));
            return None;
        }
        let (mut added, mut attachments) = (Vec::new(), Vec::new());
        if row.role != "tool" {
            text = without_summary(&text, &mut added);
        }
        if row.role == "user" {
            // The images that Baton has put beside its brief are not attached anew.
            let image_parts = if text.contains(CARRIED_IMAGES) { 0 } else { row.content.attachments().len() };
            Prompt { words: text, attachments } =
                prompt::read(&text, image_parts, &mut added).unwrap_or_default();
        }
        if added.iter().any(|event| matches!(event, Event::Summary { .. } | Event::Abridgement { .. })) {
            self.copying_at_ms = Some(at_ms);
            events.push(Event::Compacted);
        } else if let Some(sent) = row.api_content.filter(|sent| sent.contains(BRIEF_OPEN)) {
            typed_part(&sent, &mut added);
        }
        let call_id = row.tool_call_id.as_ref().map(fingerprint).or(calls.first().map(|call| call.id));
        if text.is_empty() && attachments.is_empty() && call_id.is_none() {
            events.append(&mut added);
            return None;
        }
        let content = fingerprint(&row.role) ^ call_id.unwrap_or_else(|| fingerprint(&text));
        if let Some(original) = self.original_of(Seen(content, at_ms, id)) {
            added.retain(|event| matches!(event, Event::Summary { .. } | Event::Abridgement { .. }));
            events.append(&mut added);
            return Some(original);
        }
        events.extend(row.timestamp.map(|_| Event::Time(at_ms)));
        // A skill belongs to the turn that its prompt opens.
        events.extend(added.extract_if(.., |event| !matches!(event, Event::Instructed(_))));
        match row.role.as_str() {
            "user" => events
                .extend([Event::typed(text, Manner::Prompt)].into_iter().chain(attachments).chain(added)),
            "assistant" if calls.is_empty() && INTERRUPTIONS.iter().any(|start| text.starts_with(start)) => {
                events.push(Event::Interrupted)
            }
            "assistant" => {
                let was_cut_off = matches!(row.finish_reason.as_deref(), Some("length" | "incomplete"));
                events.push(Event::Said { text, goes_on: Some(!calls.is_empty() || was_cut_off) });
                events.extend(calls.into_iter().map(Event::Called));
            }
            "tool" => tools::read_result(
                &row.tool_call_id.unwrap_or_default(),
                row.tool_name.as_deref(),
                &text,
                events,
            ),
            _ => {}
        }
        None
    }

    fn original_of(&mut self, row: Seen) -> Option<u64> {
        let Seen(key, at_ms, _) = row;
        let is_copying =
            self.copying_at_ms.is_some_and(|since| at_ms <= since.saturating_add(Self::COPYING_MS));
        let earlier = || self.opening.iter().chain(&self.recent).filter(|seen| seen.0 == key);
        let original = earlier().find(|seen| at_ms > 0 && seen.1 == at_ms);
        if let Some(Seen(.., id)) = original.or(earlier().next_back().filter(|_| is_copying)) {
            return Some(*id);
        }
        self.copying_at_ms = None;
        if self.opening.len() < Self::OPENING_ROWS {
            self.opening.push(row);
        } else {
            self.recent.push_back(row);
            self.recent.drain(..self.recent.len().saturating_sub(Self::RECENT_ROWS));
        }
        None
    }
}

/// After 0.19 a compaction marks the rows that it copies as undone, so what it writes follows no named row.
fn parent_in_compaction(events: &[Event], named: Parent, original: Option<u64>) -> Option<Parent> {
    if !events.iter().any(is_compaction) {
        return original.map(Parent::CopyOf);
    }
    let is_brief = events.iter().any(|event| matches!(event, Event::Summary { .. }));
    Some(match named {
        Parent::Row(before) if is_brief => Parent::BriefAfter(before),
        _ => Parent::Previous,
    })
}

fn is_compaction(event: &Event) -> bool {
    matches!(event, Event::Compacted)
}

/// A summary stands alone, or is merged before or after a message that was kept.
fn without_summary(text: &str, events: &mut Vec<Event>) -> String {
    let text = text.trim();
    let (kept, summary) =
        match text.strip_prefix(MERGED_START).and_then(|merged| merged.split_once(MERGED_END)) {
            Some(parts) => parts,
            None if SUMMARY_STARTS.iter().any(|start| text.starts_with(start)) => ("", text),
            None => return text.into(),
        };
    // A model wrote the summary, so only the last end mark is surely the host's.
    let (summary, after) = summary.rsplit_once(SUMMARY_END).unwrap_or((summary, ""));
    let summary = summary.rsplit_once(SUMMARY_END_START).map_or(summary, |(body, _)| body);
    let preamble_end = summary
        .trim_start()
        .starts_with(SUMMARY_STARTS[0])
        .then(|| summary.trim_start().split_once('\n'))
        .flatten();
    events.push(Event::Abridgement { text: preamble_end.map_or(summary, |(_, body)| body).trim().into() });
    format!("{kept}{after}").trim().into()
}
