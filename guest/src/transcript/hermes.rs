//! Hermes 0.19: a session export, or rows of its `messages` table.

use super::event::{Call, Event, Intent, Manner, Return, Verdict};
use super::json::{self, Content, field, items};
use super::user_role::{read_typed, typed_part};
use crate::text::{between, fingerprint};
use crate::wording::BRIEF_OPEN;
use baton_scan::fields;
use baton_scan::fill::leading_length;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::VecDeque;

const SUMMARY_STARTS: [&str; 2] = ["[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:"];
const SUMMARY_END_START: &str = "--- END OF CONTEXT SUMMARY";
const SUMMARY_END: &str = "respond to the message below, not the summary above ---";
const MERGED_START: &str = "[PRIOR CONTEXT — for reference only; not a new message]";
const MERGED_END: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";
const TODO_LIST: &str = "[Your active task list was preserved across context compression]";
const STEERING: (&str, &str) = ("[OUT-OF-BAND USER MESSAGE", "[/OUT-OF-BAND USER MESSAGE]");
/// Notes in brackets that stand before a prompt, or alone.
#[rustfmt::skip]
const NOTES: &[&str] = &[
    "[System note:", "[Note: model was just switched", "[The user sent a", "[The user attached a", "[User attached ",
    "[User sent ", "[USER INITIATED SKILLS RELOAD:", "[Voice input — ", "[Voice channel now:", "[Replying to",
    "[If you need a closer look", "[Triggering message id:", "[IMPORTANT: You are running as a scheduled cron job",
];
/// In a group chat, what others said comes before one of these lines.
const ADDRESSED: [&str; 2] = ["\n[Current addressed message", "\n[New message]"];
#[rustfmt::skip]
const HOST_MESSAGES: &[&str] = &[
    "[System:", "[SYSTEM:", "[IMPORTANT:", "You've reached the maximum number of tool-calling iterations",
    "You just executed tool calls but returned an empty response", "Continue from the compressed conversation context",
    "[Background process ", "[Continuing toward ", "[The work looks complete, but", "[Session was just handed off from CLI",
    "[Coding] Before you run", "[Delivered from ",
];
const REFUSALS: [&str; 2] = ["BLOCKED: User denied", "BLOCKED: Command denied by user"];
const JOB_REPORTS: [&str; 2] = ["[IMPORTANT: Background process", "[ASYNC DELEGATION"];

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
    timestamp: Option<f64>,
    active: Value,
    compacted: Value,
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
    b"timestamp" => timestamp,
    b"active" => active,
    b"compacted" => compacted,
});

/// A compaction writes the messages that it keeps again, as new rows and some with new times.
#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    opening: Vec<Seen>,
    recent: VecDeque<Seen>,
    /// While rows repeat earlier ones: when the compaction ran.
    copying_at_ms: Option<u64>,
    /// The session that an export line was last read for.
    #[serde(skip)]
    exported: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Seen(u64, u64);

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
        let earlier = self.exported.replace(json::flatten(row.id));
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
        if was_rewound || row.role == "session_meta" {
            return;
        }
        let at_ms = row.timestamp.map_or(0, |seconds| (seconds * 1000.0) as u64);
        let mut text = row.content.take_text();
        if let Some(mut structured) =
            text.strip_prefix("\0json:").and_then(|json| json::parse::<Content>(json.as_bytes()))
        {
            text = structured.take_text();
        }
        let mut added = Vec::new();
        if row.role != "tool" {
            text = without_summary(&text, &mut added);
        }
        if row.role == "user" {
            text = typed(&text, &mut added).unwrap_or_default();
        }
        if added.iter().any(|event| matches!(event, Event::Summary(_) | Event::Abridgement(_))) {
            self.copying_at_ms = Some(at_ms);
            events.push(Event::Compacted);
        } else if let Some(sent) = row.api_content.filter(|sent| sent.contains(BRIEF_OPEN)) {
            typed_part(&sent, &mut added);
        }
        events.append(&mut added);
        let calls = calls(row.tool_calls);
        let call_id = row.tool_call_id.as_ref().or(calls.first().map(|call| &call.id));
        if text.is_empty() && call_id.is_none() {
            return;
        }
        if self.is_copy(Seen(fingerprint(&row.role) ^ fingerprint(call_id.unwrap_or(&text)), at_ms)) {
            return;
        }
        events.extend(row.timestamp.map(|_| Event::Time(at_ms)));
        match row.role.as_str() {
            "user" => events.push(Event::Typed { text, manner: Manner::Prompt }),
            "assistant" => {
                events.push(Event::Said { text, goes_on: Some(!calls.is_empty()) });
                events.extend(calls.into_iter().map(Event::Called));
            }
            "tool" => {
                read_result(row.tool_call_id.unwrap_or_default(), row.tool_name.as_deref(), &text, events)
            }
            _ => {}
        }
    }

    fn is_copy(&mut self, row: Seen) -> bool {
        let Seen(key, at_ms) = row;
        let is_copying =
            self.copying_at_ms.is_some_and(|since| at_ms <= since.saturating_add(Self::COPYING_MS));
        let mut earlier = self.opening.iter().chain(&self.recent);
        if earlier.any(|seen| seen.0 == key && (is_copying || (at_ms > 0 && seen.1 == at_ms))) {
            return true;
        }
        self.copying_at_ms = None;
        if self.opening.len() < Self::OPENING_ROWS {
            self.opening.push(row);
        } else {
            self.recent.push_back(row);
            self.recent.drain(..self.recent.len().saturating_sub(Self::RECENT_ROWS));
        }
        false
    }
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
    let (summary, after) = summary.split_once(SUMMARY_END).unwrap_or((summary, ""));
    let summary = summary.rsplit_once(SUMMARY_END_START).map_or(summary, |(body, _)| body);
    let preamble_end = summary
        .trim_start()
        .starts_with(SUMMARY_STARTS[0])
        .then(|| summary.trim_start().split_once('\n'))
        .flatten();
    events.push(Event::Abridgement(preamble_end.map_or(summary, |(_, body)| body).trim().into()));
    format!("{kept}{after}").trim().into()
}

fn typed(text: &str, events: &mut Vec<Event>) -> Option<String> {
    let text = typed_part(text.split(TODO_LIST).next()?, events)?;
    let mut rest = text.as_str();
    if JOB_REPORTS.iter().any(|start| rest.starts_with(start)) && !rest.lines().next()?.contains(" matched ")
    {
        events.push(Event::JobsReported(text));
        return None;
    }
    if let Some((others, addressed)) = ADDRESSED.iter().find_map(|mark| rest.rsplit_once(mark)) {
        events.push(Event::Context(others.into()));
        rest = addressed.split_once('\n').map_or("", |(_, words)| words.trim_start());
    }
    while NOTES.iter().any(|start| rest.starts_with(start)) {
        let (note, after) = rest.split_once("]\n").or_else(|| rest.split_once("] ")).unwrap_or((rest, ""));
        events.push(Event::Context(note.into()));
        rest = after.trim_start();
    }
    if HOST_MESSAGES.iter().any(|start| rest.starts_with(start)) {
        events.push(Event::Context(rest.into()));
        let skill = between(rest, "[IMPORTANT: The user has invoked the \"", "\"")?;
        let instruction = ["alongside the skill invocation:", "\nUser instruction: "]
            .iter()
            .find_map(|mark| rest.rsplit_once(mark));
        let words = instruction.and_then(|(_, words)| words.split("\n\n[Runtime note:").next());
        return Some(format!("/{skill} {}", words.unwrap_or_default().trim()).trim().into());
    }
    Some(rest.into())
}

/// The table holds JSON as text, where an export has it decoded.
fn decoded(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text.as_bytes())).unwrap_or(value)
}

fn calls(tool_calls: Value) -> Vec<Call> {
    let call = |call: &Value| {
        let tool = field(&call["function"], &["name"]).unwrap_or_default();
        let input = decoded(call["function"]["arguments"].clone());
        let intent = intent(&tool, &input).unwrap_or(Intent::Other);
        Call {
            id: field(call, &["id", "call_id"]).unwrap_or_default(),
            tool,
            arguments: json::flatten(input),
            intent,
        }
    };
    items(&decoded(tool_calls)).iter().map(call).collect()
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let path = || field(input, &["path"]);
    Some(match tool {
        "write_file" | "patch" => {
            Intent::Edit { paths: path().map_or_else(|| patched_paths(input), |path| vec![path]) }
        }
        "read_file" => Intent::Read { path: path()? },
        "terminal" => Intent::Run { command: field(input, &["command"])? },
        "delegate_task" => {
            Intent::Delegate { task: field(input, &["goal"]).or(field(&input["tasks"][0], &["goal"]))? }
        }
        "process" if input["action"] == "kill" => Intent::StopJob { id: field(input, &["session_id"])? },
        "process" => Intent::PollJob { id: field(input, &["session_id"])? },
        "clarify" => Intent::Ask { question: field(input, &["question"])? },
        _ => return None,
    })
}

fn patched_paths(input: &Value) -> Vec<String> {
    let lines = input["patch"].as_str().unwrap_or_default().lines();
    lines.filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File:")?.1.trim().into())).collect()
}

fn read_result(call: String, tool: Option<&str>, text: &str, events: &mut Vec<Event>) {
    // What a user types mid-turn is appended to the next result, after its JSON.
    let (head, rest) = text.split_at(leading_length(text.as_bytes()).unwrap_or(0));
    let result = json::parse(head.as_bytes()).filter(Value::is_object);
    let appended = if result.is_some() { rest } else { "" };
    let result = result.unwrap_or_else(|| text.into());
    let failed = result["success"] == false
        || result["error"].as_str().is_some_and(|error| !error.is_empty())
        || result["exit_code"].as_i64().is_some_and(|code| code != 0);
    let verdict = match (tool, field(&result, &["question"]), field(&result, &["user_response"])) {
        (Some("clarify"), Some(question), Some(answer)) => Verdict::Answered(vec![(question, answer)]),
        _ if result["error"]
            .as_str()
            .is_some_and(|error| REFUSALS.iter().any(|start| error.starts_with(start))) =>
        {
            Verdict::Refused(None)
        }
        _ => Verdict::from_failure(failed),
    };
    if tool.is_none_or(|tool| tool == "todo") && result["todos"].is_array() {
        events.push(Event::Todos(json::todos(&result["todos"])));
    }
    let is_background = result["output"] == "Background process started";
    let handle = field(&result, &[if is_background { "session_id" } else { "delegation_id" }]);
    let text = match field(&result, &["output"]) {
        Some(output) if tool == Some("terminal") && result["error"].is_null() => output,
        _ => json::flatten(result),
    };
    events.push(Event::Returned(Return { call, text, verdict, handle }));
    for steering in appended.split(STEERING.0).skip(1) {
        read_typed(between(steering, "]", STEERING.1).unwrap_or_default(), Manner::MidTurn, events);
    }
}
