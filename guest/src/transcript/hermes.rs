//! Hermes 0.19 and later: a session export, or rows of its `messages` table.

use super::event::{Call, Event, Instruction, Intent, Manner, Return, Verdict};
use super::json::{self, Content, field, items};
use super::user_role::{read_typed, typed_part};
use crate::text::{between, fingerprint};
use crate::transcript::patch::patched_paths;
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
    "[Coding] Before you run", "[Delivered from ", "Your previous turn indicated a tool call but none was",
    "[STILL IN PROGRESS — this is the active request",
];
const REFUSALS: [&str; 2] = ["BLOCKED: User denied", "BLOCKED: Command denied by user"];
/// What the host gives as the user's answer to a question when there was none.
#[rustfmt::skip]
const NO_ANSWERS: [&str; 4] = [
    "The user did not provide a response within", "[user did not respond within", "[clarify prompt could not be",
    "[oneshot mode: no user available",
];
/// The host writes a reply of its own to end a turn that was interrupted.
const INTERRUPTIONS: [&str; 3] =
    ["Operation interrupted.", "Operation interrupted: ", "Operation interrupted during "];
const RULES_FILE: &str = "\n\n[Subdirectory context discovered: ";
const SKILL_INVOCATION: &str = "[IMPORTANT: The user has invoked the \"";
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
    finish_reason: Option<String>,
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
    b"finish_reason" => finish_reason,
    b"timestamp" => timestamp,
    b"active" => active,
    b"compacted" => compacted,
});

/// A compaction writes the messages that it keeps again, as new rows and some with new times.
#[derive(Default, Clone, Serialize, Deserialize)]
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
        if added.iter().any(|event| matches!(event, Event::Summary { .. } | Event::Abridgement { .. })) {
            self.copying_at_ms = Some(at_ms);
            events.push(Event::Compacted);
        } else if let Some(sent) = row.api_content.filter(|sent| sent.contains(BRIEF_OPEN)) {
            typed_part(&sent, &mut added);
        }
        let calls = calls(row.tool_calls);
        let call_id = row.tool_call_id.as_ref().map(fingerprint).or(calls.first().map(|call| call.id));
        if text.is_empty() && call_id.is_none() {
            return events.append(&mut added);
        }
        if self.is_copy(Seen(fingerprint(&row.role) ^ call_id.unwrap_or_else(|| fingerprint(&text)), at_ms)) {
            added.retain(|event| matches!(event, Event::Summary { .. } | Event::Abridgement { .. }));
            return events.append(&mut added);
        }
        events.extend(row.timestamp.map(|_| Event::Time(at_ms)));
        // A skill belongs to the turn that its prompt opens.
        events.extend(added.extract_if(.., |event| !matches!(event, Event::Instructed(_))));
        match row.role.as_str() {
            "user" => events.extend([Event::typed(text, Manner::Prompt)].into_iter().chain(added)),
            "assistant" if calls.is_empty() && INTERRUPTIONS.iter().any(|start| text.starts_with(start)) => {
                events.push(Event::Interrupted)
            }
            "assistant" => {
                let was_cut_off = matches!(row.finish_reason.as_deref(), Some("length" | "incomplete"));
                events.push(Event::Said { text, goes_on: Some(!calls.is_empty() || was_cut_off) });
                events.extend(calls.into_iter().map(Event::Called));
            }
            "tool" => {
                read_result(&row.tool_call_id.unwrap_or_default(), row.tool_name.as_deref(), &text, events)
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

fn typed(text: &str, events: &mut Vec<Event>) -> Option<String> {
    let text = typed_part(text.split(TODO_LIST).next()?, events)?;
    let mut rest = text.as_str();
    if JOB_REPORTS.iter().any(|start| rest.starts_with(start)) && !rest.lines().next()?.contains(" matched ")
    {
        events.push(Event::JobsReported { text });
        return None;
    }
    // A job's output or a skill's body may hold the mark too.
    let is_chat = !HOST_MESSAGES.iter().any(|start| rest.starts_with(start));
    if is_chat && let Some((others, addressed)) = ADDRESSED.iter().find_map(|mark| rest.rsplit_once(mark)) {
        events.push(Event::context(others));
        rest = addressed.split_once('\n').map_or("", |(_, words)| words.trim_start());
    }
    while NOTES.iter().any(|start| rest.starts_with(start)) {
        let (note, after) = rest.split_once("]\n").or_else(|| rest.split_once("] ")).unwrap_or((rest, ""));
        events.push(Event::context(note));
        rest = after.trim_start();
    }
    if let Some(skill) = rest.strip_prefix(SKILL_INVOCATION).and_then(|rest| rest.split('"').next()) {
        return Some(read_invocation(skill, rest, events));
    }
    if HOST_MESSAGES.iter().any(|start| rest.starts_with(start)) {
        events.push(Event::context(rest));
        return None;
    }
    Some(rest.into())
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

/// The table holds JSON as text, where an export has it decoded.
fn decoded(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text.as_bytes())).unwrap_or(value)
}

fn calls(tool_calls: Value) -> Vec<Call> {
    let call = |call: &Value| {
        let tool = field(&call["function"], &["name"]).unwrap_or_default();
        let (tool, input) = unbridged(tool, decoded(call["function"]["arguments"].clone()));
        let (id, intent) = (field(call, &["id", "call_id"]).unwrap_or_default(), intent(&tool, &input));
        Call::new(&id, &tool, &json::flatten(input), intent)
    };
    items(&decoded(tool_calls)).iter().map(call).collect()
}

/// After 0.19, the tools that are seldom used are called through one named `tool_call`.
fn unbridged(tool: String, input: Value) -> (String, Value) {
    let inner = match items(&input["calls"]) {
        [only] => only,
        _ => &input,
    };
    match field(inner, &["name"]).filter(|_| tool == "tool_call") {
        Some(name) => (name, decoded(inner["arguments"].clone())),
        None => (tool, input),
    }
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let path = || field(input, &["path"]);
    Some(match tool {
        "write_file" | "patch" => Intent::Edit {
            paths: path().map_or_else(
                || patched_paths(input["patch"].as_str().unwrap_or_default()),
                |path| vec![path],
            ),
        },
        "read_file" => Intent::Read { path: path()? },
        "terminal" => Intent::Run { command: field(input, &["command"])? },
        "delegate_task" => {
            Intent::Delegate { task: field(input, &["goal"]).or(field(&input["tasks"][0], &["goal"]))? }
        }
        "process" | "process_manage" if input["action"] == "kill" => {
            Intent::StopJob { id: field(input, &["session_id"])? }
        }
        "process" | "process_manage" => Intent::PollJob { id: field(input, &["session_id"])? },
        "clarify" => Intent::Ask {
            question: field(input, &["question"]).or(field(&input["questions"][0], &["question"]))?,
        },
        _ => return None,
    })
}

fn read_result(call: &str, tool: Option<&str>, text: &str, events: &mut Vec<Event>) {
    // A tool's result is one JSON object, so what follows that object is the host's.
    let (head, rest) = text.split_at(leading_length(text.as_bytes()).unwrap_or(0));
    let (fields, appended) = match json::parse(head.as_bytes()).filter(Value::is_object) {
        Some(fields) => (fields, rest),
        None => (text.into(), ""),
    };
    let consequences = consequences(tool, &fields);
    let is_terminal = tool == Some("terminal");
    let is_background = fields["output"] == "Background process started";
    let (verdict, exit_code) =
        (verdict(&fields, is_terminal), fields["exit_code"].as_i64().filter(|_| is_terminal));
    let handle = field(&fields, &[if is_background { "session_id" } else { "delegation_id" }]);
    let text = match field(&fields, &["output"]) {
        Some(output) if is_terminal && fields["error"].is_null() => output,
        _ => json::flatten(fields),
    };
    events.push(Event::Returned(Return { exit_code, handle, ..Return::new(call, text, verdict) }));
    events.extend(consequences);

    // The host adds rules files first. They have no end mark, so a mark inside one proves nothing.
    let mut parts = appended.split(RULES_FILE);
    for steering in parts.next().unwrap_or_default().split(STEERING.0).skip(1) {
        read_typed(between(steering, "]", STEERING.1).unwrap_or_default(), Manner::MidTurn, events);
    }
    events.extend(
        parts.filter_map(|file| file.split_once("]\n")).map(|(path, text)| Instruction::rules(path, text)),
    );
}

fn verdict(fields: &Value, is_terminal: bool) -> Verdict {
    let error = fields["error"].as_str().unwrap_or_default();
    let was_interrupted = fields["exit_code"] == 130
        && fields["output"]
            .as_str()
            .is_some_and(|output| output.trim_end().ends_with("[Command interrupted]"));
    let was_skipped = fields.as_str().is_some_and(|text| text.starts_with("[Tool execution "));
    if is_terminal && REFUSALS.iter().any(|start| error.starts_with(start)) {
        Verdict::Refused
    } else if (is_terminal && was_interrupted) || was_skipped {
        Verdict::Cancelled
    } else {
        let has_status = fields["exit_code"].as_i64().is_some_and(|code| code != 0);
        Verdict::from_failure(fields["success"] == false || !error.is_empty() || has_status)
    }
}

/// What the result of one of the host's own tools says beyond its text.
fn consequences(tool: Option<&str>, fields: &Value) -> Vec<Event> {
    match tool {
        // 0.19 asks one question, and later versions several.
        Some("clarify") => items(&fields["responses"]).iter().chain([fields]).filter_map(answer).collect(),
        // With `file`, the result is one of the skill's supporting files.
        Some("skill_view") if fields["file"].is_null() => {
            let path = field(fields, &["skill_dir"]).map(|folder| format!("{folder}/SKILL.md"));
            let skill = fields["name"].as_str().zip(fields["content"].as_str());
            Vec::from_iter(skill.map(|(name, body)| Instruction::skill(name, path, body)))
        }
        Some("todo" | "todo_list") | None if fields["todos"].is_array() => {
            vec![Event::Todos(json::todos(&fields["todos"]))]
        }
        _ => Vec::new(),
    }
}

fn answer(response: &Value) -> Option<Event> {
    let choices: Vec<_> = items(&response["user_response"]).iter().filter_map(Value::as_str).collect();
    let text = field(response, &["user_response"]).unwrap_or_else(|| choices.join(", "));
    let is_typed = !text.is_empty() && !NO_ANSWERS.iter().any(|start| text.starts_with(start));
    is_typed.then(|| Event::Typed { text, manner: Manner::Answer, question: field(response, &["question"]) })
}
