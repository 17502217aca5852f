//! Calls and their results.
//!
//! A model calls a tool directly, or from a script that it gives to `exec`. Only a direct call has rows of its own.
//! Codex also writes an item for each command, edit and call of a server, and those tell what a script did.

use super::rows::Payload;
use super::shell;
use crate::text::{clean, clip, fingerprint};
use crate::transcript::event::{Call, Event, Intent, Manner, Return, Sender, Todo, TodoState, Verdict};
use crate::transcript::json::{self, field, items};
use crate::transcript::patch::patched_paths;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_CALLS: usize = 64;
const MAX_SUBJECT_CHARS: usize = 4_000;
const SHELLS: [&str; 4] = ["exec_command", "shell", "shell_command", "local_shell"];
/// What a script may print around each result that it passes on.
const SCRIPT_WRAPPING_BYTES: usize = 200;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Calls {
    pub folder: String,
    direct: Vec<Direct>,
    /// How much the present script could print by passing on what its calls gave.
    passed_on_bytes: usize,
}

/// A call that the model made itself.
#[derive(Default, Clone, Serialize, Deserialize)]
struct Direct {
    id: u64,
    /// This is empty for a server's tool, whose result says nothing in the host's name.
    tool: String,
    /// The command, the process that is polled, or the questions.
    subject: String,
    /// The command is still running, as this process.
    process: Option<String>,
    has_failed: bool,
}

impl Calls {
    pub fn forget_text(&mut self) {
        self.direct.iter_mut().for_each(|call| call.subject.clear());
    }

    pub fn read_direct(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        let Some(id) = entry.call_id.take() else { return };
        match entry.kind.as_str() {
            "function_call" | "custom_tool_call" | "local_shell_call" => self.read_call(&id, entry, events),
            "function_call_output" | "custom_tool_call_output" => {
                self.read_output(Return::new(&id, entry.output.take_text(), Verdict::Succeeded), events)
            }
            _ => {}
        }
    }

    fn read_call(&mut self, id: &str, call: Payload, events: &mut Vec<Event>) {
        let parsed = call.input.as_str().filter(|_| call.kind == "function_call");
        let input = parsed.and_then(|text| json::parse(text.as_bytes())).unwrap_or(call.input);
        let mut tool = if call.kind == "local_shell_call" { "local_shell".into() } else { call.name };
        if call.namespace.starts_with("mcp__") {
            tool = format!("{}__{}", call.namespace.trim_end_matches('_'), tool);
        }
        let (intent, subject) = self.intent(&tool, &input).unwrap_or((Intent::Other, String::new()));
        // A command that is still running stays known for as long as a later one can make room.
        if self.direct.len() >= MAX_CALLS {
            self.direct.remove(self.direct.iter().position(|call| call.process.is_none()).unwrap_or(0));
        }
        self.direct.push(Direct {
            id: fingerprint(id),
            tool: if tool.contains("__") { String::new() } else { clip(&tool, 40).into() },
            subject: clip(&clean(&subject), MAX_SUBJECT_CHARS).into(),
            ..Direct::default()
        });
        events.push(Event::Called(Call::new(id, &tool, &json::flatten(input), Some(intent))));
    }

    /// Also returns what must be remembered until the result.
    fn intent(&self, tool: &str, input: &Value) -> Option<(Intent, String)> {
        let intent = match tool {
            _ if SHELLS.contains(&tool) => {
                let line = shell::command_line(input.get("cmd").or(input.get("command"))?);
                let own = input["workdir"].as_str().unwrap_or_default();
                return Some((
                    shell::intent(&line, own, &self.folder),
                    shell::from_folder(line, own, &self.folder),
                ));
            }
            "write_stdin" => {
                let id = field(input, &["session_id"])?;
                return Some((Intent::PollJob { id: id.clone() }, id));
            }
            "request_user_input" => {
                let question = field(&input["questions"][0], &["question"])?;
                let line = |each: &Value| {
                    let (id, question) = (field(each, &["id"])?, field(each, &["question"])?);
                    Some(format!("{id}\t{}\n", question.replace('\n', " ")))
                };
                return Some((
                    Intent::Ask { question },
                    items(&input["questions"]).iter().filter_map(line).collect(),
                ));
            }
            "apply_patch" => {
                Intent::Edit { paths: patched_paths(input.as_str().or(input["input"].as_str())?) }
            }
            "update_plan" => {
                Intent::SetTodos { todos: items(&input["plan"]).iter().filter_map(step).collect() }
            }
            "spawn_agent" => Intent::Delegate { task: field(input, &["task_name", "message"])? },
            "close_agent" => Intent::StopJob { id: field(input, &["target", "id"])? },
            "exec" | "wait" => Intent::Script,
            _ => return None,
        };
        Some((intent, String::new()))
    }

    fn read_output(&mut self, mut result: Return, events: &mut Vec<Event>) {
        let mut unknown = Direct::default();
        let call = self.direct.iter_mut().rfind(|call| call.id == result.call).unwrap_or(&mut unknown);
        let subject = std::mem::take(&mut call.subject);
        let object = |text: &str| json::parse::<Value>(text.as_bytes()).unwrap_or_default();
        let mut consequences = Vec::new();
        match call.tool.as_str() {
            tool if SHELLS.contains(&tool) => {
                shell::read_frame(&mut result);
                if result.handle.is_some() {
                    (call.process, call.subject) = (result.handle.clone(), subject);
                }
            }
            "apply_patch" => shell::read_frame(&mut result),
            "write_stdin" => {
                shell::read_frame(&mut result);
                result.handle = None;
                if result.exit_code.is_some()
                    && let Some(command) = self.end_process(&subject, &mut consequences)
                {
                    let poll =
                        Return { call: result.call, ..Return::new("", String::new(), Verdict::Succeeded) };
                    let ending = std::mem::replace(&mut result, poll);
                    add_call(
                        "exec_command",
                        &command,
                        Intent::Run { command: command.clone() },
                        ending,
                        &mut consequences,
                    );
                }
            }
            "exec" | "wait" => read_script_output(&mut result, std::mem::take(&mut self.passed_on_bytes)),
            "spawn_agent" => {
                result.handle = field(&object(&result.text), &["agent_id", "task_name"]);
                result.verdict = Verdict::from_failure(result.handle.is_none());
            }
            "wait_agent" => {
                for (id, status) in object(&result.text)["status"].as_object().into_iter().flatten() {
                    let (text, sender) = (json::flatten(status.clone()), Sender::Job(id.clone()));
                    consequences
                        .extend([Event::Reported { text, sender }, Event::JobEnded { id: id.clone() }]);
                    result.text.clear();
                }
            }
            "request_user_input" => {
                let given = object(&result.text);
                let asked = subject.lines().filter_map(|line| line.split_once('\t'));
                consequences.extend(
                    asked.filter_map(|(id, question)| answer(question, &given["answers"][id]["answers"])),
                );
            }
            _ => result.verdict = Verdict::from_failure(call.has_failed),
        }
        events.push(Event::Returned(result));
        events.append(&mut consequences);
    }

    /// Returns the command that ran as this process, unless its end was seen before.
    fn end_process(&mut self, id: &str, events: &mut Vec<Event>) -> Option<String> {
        let call = self.direct.iter_mut().rfind(|call| call.process.as_deref() == Some(id))?;
        events.extend(call.process.take().map(|id| Event::JobEnded { id }));
        Some(std::mem::take(&mut call.subject))
    }

    /// The answers to questions that a script put to the user.
    pub fn read_answers(&self, verified: &Payload, events: &mut Vec<Event>) {
        let id = verified.call_id.as_deref().map(fingerprint);
        if !self.direct.iter().any(|call| Some(call.id) == id && call.tool == "request_user_input") {
            let answers = items(&verified.detail).iter();
            events.extend(answers.filter_map(|each| answer(each["question"].as_str()?, &each["answer"])));
        }
    }

    /// A command may end after its turn has, and then it must not look as if the agent worked on.
    pub fn read_item(&mut self, mut item: Payload, is_in_turn: bool, events: &mut Vec<Event>) {
        let id = fingerprint(item.call_id.as_ref().unwrap_or(&item.id));
        let verdict = match item.status.as_str() {
            "declined" => Verdict::Refused,
            status => Verdict::from_failure(status == "failed"),
        };
        let direct = self.direct.iter_mut().rfind(|call| call.id == id);
        let (tool, arguments, intent, text) = match (item.kind.as_str(), direct) {
            ("SubAgentActivity", _) if item.detail == "completed" => {
                return events.push(Event::JobEnded { id: item.agent_path });
            }
            ("CommandExecution" | "exec_command_end", direct) if item.source != "user_shell" => {
                if direct.is_some() && self.end_process(&item.process_id, events).is_none() {
                    return;
                }
                let line = shell::command_line(&item.command);
                let intent = shell::intent(&line, &shell::path_in(&item.cwd), &self.folder);
                ("exec_command".into(), line, intent, item.output.take_text())
            }
            ("FileChange" | "patch_apply_end", None) => {
                let intent = Intent::Edit { paths: changed_paths(&mut item.changes) };
                ("apply_patch".into(), json::flatten(item.changes), intent, item.text + &item.stderr)
            }
            // Codex applies a patch that is given to the shell.
            ("FileChange" | "patch_apply_end", Some(call)) if call.tool != "apply_patch" => {
                return events.extend(
                    (verdict == Verdict::Succeeded).then(|| Event::Edited(changed_paths(&mut item.changes))),
                );
            }
            ("McpToolCall", None) => {
                let texts = items(&item.detail["content"]).iter().filter_map(|part| part["text"].as_str());
                let tool = format!("mcp__{}__{}", item.namespace, item.name);
                (tool, json::flatten(item.input), Intent::Other, texts.collect::<Vec<_>>().join("\n"))
            }
            ("McpToolCall", Some(call)) => return call.has_failed = verdict != Verdict::Succeeded,
            _ => return,
        };
        if is_in_turn {
            // As JSON, a text is a little longer.
            self.passed_on_bytes += text.len() + text.len() / 4 + SCRIPT_WRAPPING_BYTES;
            let result = Return {
                exit_code: item.exit_code.map(|code| code as i64),
                ..Return::new("", text, verdict)
            };
            add_call(&tool, &arguments, intent, result, events);
        }
    }
}

/// A call that is known only by its end.
fn add_call(tool: &str, arguments: &str, intent: Intent, result: Return, events: &mut Vec<Event>) {
    let call = Call::new(tool, tool, arguments, Some(intent));
    let result = Return { call: call.id, ..result };
    events.extend([Event::Called(call), Event::Returned(result)]);
}

/// What a script printed is kept only if it can be more than its calls gave.
fn read_script_output(result: &mut Return, passed_on_bytes: usize) {
    let Some((frame, printed)) = result.text.split_once("\nOutput:\n") else {
        return shell::read_frame(result);
    };
    result.verdict = Verdict::from_failure(frame.starts_with("Script failed"));
    let is_repeated = result.verdict == Verdict::Succeeded && printed.len() <= passed_on_bytes;
    result.text = if is_repeated { String::new() } else { printed.trim_start().into() };
}

fn changed_paths(changes: &mut Value) -> Vec<String> {
    changes.sort_all_objects();
    let changes = changes.as_object().into_iter().flatten();
    let paths = changes.flat_map(|(path, change)| [Some(path.clone()), field(change, &["move_path"])]);
    paths.flatten().collect()
}

fn step(step: &Value) -> Option<Todo> {
    let state = TodoState::named(step["status"].as_str().unwrap_or_default());
    Some(Todo { id: String::new(), text: field(step, &["step"])?, state })
}

fn answer(question: &str, given: &Value) -> Option<Event> {
    let text = json::flatten(given.clone()).replace("user_note: ", "");
    (!text.is_empty()).then(|| Event::Typed { text, manner: Manner::Answer, question: Some(question.into()) })
}
