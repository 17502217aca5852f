//! OpenCode's built-in tools, by their names in either version. One part holds both a call and its result.

use super::rows::{MessagePart, Metadata};
use crate::text::between;
use crate::transcript::event::{Call, Event, Instruction, Intent, Manner, Return, Verdict};
use crate::transcript::json::{self, field, items};
use crate::transcript::patch::patched_paths;
use serde_json::Value;

// The host's own errors. A command's output never takes their place, since one that fails counts as completed.
const REFUSED: &str = "The user rejected permission to use this specific tool call";
const FEEDBACK: &str = " with the following feedback: ";
const DISMISSED: &str = "The user dismissed this question";
const DECLINED: &str = "The user declined this tool call";
/// Version 2 gives one type to a rule's refusal, which opens with this, and to the user's, which is their own words.
const DENIED_BY_RULE: &str = "Permission denied: ";
const ABORTED: [&str; 2] = ["Tool execution aborted", "Cancelled"];

pub fn call(part: &MessagePart) -> Event {
    let intent = intent(&part.tool, &part.state.input);
    Event::Called(Call::new(&part.call_id, &part.tool, &json::flatten(part.state.input.clone()), intent))
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let path = || field(input, &["filePath", "path"]);
    Some(match tool {
        "edit" | "multiedit" | "write" => Intent::Edit { paths: vec![path()?] },
        "apply_patch" | "patch" => Intent::Edit { paths: patched_paths(input["patchText"].as_str()?) },
        "read" => Intent::Read { path: path()? },
        "bash" | "shell" => Intent::Run { command: field(input, &["command"])? },
        _ if is_delegation(tool) => Intent::Delegate { task: field(input, &["description", "prompt"])? },
        "question" => Intent::Ask { question: field(&input["questions"][0], &["question"])? },
        "todowrite" => Intent::SetTodos { todos: json::todos(&input["todos"]) },
        _ => return None,
    })
}

pub fn is_delegation(tool: &str) -> bool {
    matches!(tool, "task" | "subagent")
}

pub fn read_result(MessagePart { tool, call_id, state, .. }: MessagePart, events: &mut Vec<Event>) {
    let (metadata, mut following) = (state.metadata, Vec::new());
    let mut result = Return::new(&call_id, state.output, Verdict::Succeeded);
    match tool.as_str() {
        _ if state.status == "error" => {
            let (verdict, feedback) = read_error(&result.text, &state.error_kind, &metadata);
            following.extend(feedback.map(|words| Event::typed(words, Manner::Refusal)));
            result.verdict = verdict;
        }
        "shell" | "subagent" if metadata.status == "running" => result.handle = metadata.background_id,
        "bash" | "shell" => {
            result.exit_code = metadata.exit.map(|code| code as i64);
            // A command that timed out, or that the user stopped, has no status.
            result.verdict =
                result.exit_code.map_or(Verdict::Cancelled, |code| Verdict::from_failure(code != 0));
        }
        "question" => {
            for (asked, chosen) in items(&state.input["questions"]).iter().zip(items(&metadata.answers)) {
                let (text, question) = (json::flatten(chosen.clone()), field(asked, &["question"]));
                if !text.is_empty() {
                    following.push(Event::Typed { text, manner: Manner::Answer, question });
                }
            }
        }
        _ if is_delegation(&tool) => {
            result.handle = metadata.job_id;
            result.text = report(&result.text).into();
        }
        "skill" => {
            let (name, path) =
                (field(&state.input, &["name", "id"]), metadata.dir.map(|folder| folder + "/SKILL.md"));
            following.push(Instruction::skill(
                &name.unwrap_or_default(),
                path,
                &std::mem::take(&mut result.text),
            ));
        }
        "read" => {
            // They follow the file. That cannot pass for one, since each of its lines starts with a number.
            let rules = result.text.strip_suffix("\n</system-reminder>").unwrap_or_default();
            read_rules(rules, &metadata.loaded, &mut following)
        }
        _ => {}
    }
    events.push(Event::Returned(result));
    events.append(&mut following);
}

/// How a call that has an error ended, and what the user said if they refused it.
fn read_error<'a>(error: &'a str, kind: &str, metadata: &Metadata) -> (Verdict, Option<&'a str>) {
    if kind == "permission.rejected" && !error.starts_with(DENIED_BY_RULE) {
        return (Verdict::Refused, Some(error));
    }
    // Earlier versions stored the error with its class.
    let error = error.strip_prefix("Error: ").unwrap_or(error);
    match error.strip_prefix(REFUSED) {
        Some(rest) => (Verdict::Refused, rest.strip_prefix(FEEDBACK)),
        None if error == DISMISSED || error == DECLINED => (Verdict::Refused, None),
        None if metadata.interrupted || kind == "aborted" || ABORTED.contains(&error) => {
            (Verdict::Cancelled, None)
        }
        None => (Verdict::Failed, None),
    }
}

/// What a subagent or a command in the background gave, without the host's frame.
pub fn report(framed: &str) -> &str {
    let inside = |open: &str, close: &str| Some(framed.split_once(open)?.1.rsplit_once(close)?.0.trim());
    let report = match framed.split_once(' ') {
        Some(("<subagent", _)) => inside("\">\n", "</subagent>"),
        Some(("<shell", _)) => inside("\">\n", "</shell>"),
        _ => inside("<task_result>", "</task_result>"),
    };
    report.unwrap_or(framed)
}

/// The id of the subagent whose end, in the background, this text tells of.
pub fn ended_job(text: &str) -> Option<&str> {
    between(text, "<task id=\"", "\"").filter(|_| text.starts_with("<task id="))
}

/// Reads the rules files at `paths`, with which `text` ends.
pub fn read_rules(text: &str, paths: &[String], events: &mut Vec<Event>) {
    let mut rest = text;
    let first = events.len();
    for path in paths.iter().rev() {
        let Some((before, text)) = rest.rsplit_once(&format!("\nInstructions from: {path}\n")) else { break };
        events.insert(first, Instruction::rules(path, text));
        rest = before;
    }
}
