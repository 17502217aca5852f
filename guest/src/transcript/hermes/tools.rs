//! Calls and their results.

use crate::text::between;
use crate::transcript::event::{Call, Event, Instruction, Intent, Manner, Return, Verdict};
use crate::transcript::json::{self, field, items};
use crate::transcript::patch::patched_paths;
use crate::transcript::user_role::read_typed;
use baton_scan::fill::leading_length;
use serde_json::Value;

const STEERING: (&str, &str) = ("[OUT-OF-BAND USER MESSAGE", "[/OUT-OF-BAND USER MESSAGE]");
const REFUSALS: [&str; 2] = ["BLOCKED: User denied", "BLOCKED: Command denied by user"];
/// What the host gives as the user's answer to a question when there was none.
#[rustfmt::skip]
const NO_ANSWERS: [&str; 4] = [
    "The user did not provide a response within", "[user did not respond within", "[clarify prompt could not be",
    "[oneshot mode: no user available",
];
const RULES_FILE: &str = "\n\n[Subdirectory context discovered: ";

/// The table holds JSON as text, where an export has it decoded.
fn decoded(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse(text.as_bytes())).unwrap_or(value)
}

pub fn calls(tool_calls: Value) -> Vec<Call> {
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

pub fn read_result(call: &str, tool: Option<&str>, text: &str, events: &mut Vec<Event>) {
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
