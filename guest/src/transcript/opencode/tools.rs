//! OpenCode's built-in tools. One part holds both a call and its result.

use super::rows::Part;
use crate::text::between;
use crate::transcript::event::{Call, Event, Instruction, Intent, Manner, Return, Verdict};
use crate::transcript::json::{self, field, items};
use crate::transcript::patch::patched_paths;
use serde_json::Value;

// The host's own errors. A command's output never takes their place, since one that fails counts as completed.
const REFUSED: &str = "The user rejected permission to use this specific tool call";
const FEEDBACK: &str = " with the following feedback: ";
const DISMISSED: &str = "The user dismissed this question";
const ABORTED: [&str; 2] = ["Tool execution aborted", "Cancelled"];

pub fn call(part: &Part) -> Event {
    let intent = intent(&part.tool, &part.state.input);
    Event::Called(Call::new(&part.call_id, &part.tool, &json::flatten(part.state.input.clone()), intent))
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    Some(match tool {
        "edit" | "multiedit" | "write" => Intent::Edit { paths: vec![field(input, &["filePath"])?] },
        "apply_patch" | "patch" => Intent::Edit { paths: patched_paths(input["patchText"].as_str()?) },
        "read" => Intent::Read { path: field(input, &["filePath"])? },
        "bash" => Intent::Run { command: field(input, &["command"])? },
        "task" => Intent::Delegate { task: field(input, &["description", "prompt"])? },
        "question" => Intent::Ask { question: field(&input["questions"][0], &["question"])? },
        "todowrite" => Intent::SetTodos { todos: json::todos(&input["todos"]) },
        _ => return None,
    })
}

pub fn read_result(Part { tool, call_id, state, .. }: Part, events: &mut Vec<Event>) {
    let (metadata, mut following) = (state.metadata, Vec::new());
    let mut result = Return::new(&call_id, state.output, Verdict::Succeeded);
    match tool.as_str() {
        _ if state.status == "error" => {
            // Earlier versions stored the error with its class.
            let error = result.text.strip_prefix("Error: ").unwrap_or(&result.text);
            let feedback = error.strip_prefix(REFUSED).and_then(|rest| rest.strip_prefix(FEEDBACK));
            following.extend(feedback.map(|words| Event::typed(words, Manner::Refusal)));
            result.verdict = match error {
                _ if error.starts_with(REFUSED) || error == DISMISSED => Verdict::Refused,
                _ if metadata.interrupted || ABORTED.contains(&error) => Verdict::Cancelled,
                _ => Verdict::Failed,
            };
        }
        "bash" => {
            result.exit_code = metadata.exit.map(|code| code as i64);
            // A command that timed out, or that the user stopped, has no status.
            result.verdict =
                result.exit_code.map_or(Verdict::Cancelled, |code| Verdict::from_failure(code != 0));
        }
        "question" => {
            for (asked, chosen) in items(&state.input["questions"]).iter().zip(items(&metadata.answers)) {
                let (text, question) = (json::flatten(chosen.clone()), field(asked, &["question"]));
                following.extend((!text.is_empty()).then_some(Event::Typed {
                    text,
                    manner: Manner::Answer,
                    question,
                }));
            }
        }
        "task" => {
            result.handle = metadata.job_id;
            result.text = report(&result.text).into();
        }
        "skill" => {
            let (name, path) =
                (field(&state.input, &["name"]), metadata.dir.map(|folder| folder + "/SKILL.md"));
            following.push(Instruction::skill(
                &name.unwrap_or_default(),
                path,
                &std::mem::take(&mut result.text),
            ));
        }
        "read" => read_rules(&result.text, &metadata.loaded, &mut following),
        _ => {}
    }
    events.push(Event::Returned(result));
    events.append(&mut following);
}

/// What a subagent said, without the host's frame.
pub fn report(framed: &str) -> &str {
    let inside = framed.split_once("<task_result>").and_then(|(_, rest)| rest.rsplit_once("</task_result>"));
    inside.map_or(framed, |(text, _)| text.trim())
}

/// The id of the subagent whose end, in the background, this text tells of.
pub fn ended_job(text: &str) -> Option<&str> {
    between(text, "<task id=\"", "\"").filter(|_| text.starts_with("<task id="))
}

/// They follow the file. That cannot pass for one, since each of its lines starts with a number.
fn read_rules(output: &str, paths: &[String], events: &mut Vec<Event>) {
    let mut rest = output.strip_suffix("\n</system-reminder>").unwrap_or_default();
    let first = events.len();
    for path in paths.iter().rev() {
        let Some((before, text)) = rest.rsplit_once(&format!("\nInstructions from: {path}\n")) else { break };
        events.insert(first, Instruction::rules(path, text));
        rest = before;
    }
}
