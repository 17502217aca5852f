//! Calls and their results.
//!
//! A model calls a tool directly, or from a script that it gives to `exec`. Only a direct call has rows of its own.
//! Codex also writes an item for each command, edit and call of a server, and those tell what a script did.

mod items;
mod javascript;
mod script;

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

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Calls {
    pub folder: String,
    direct: Vec<Direct>,
    /// How much the present script could print by passing on what its calls gave.
    passed_on_bytes: usize,
    /// Codex writes an item for each command that a script runs.
    #[serde(default)]
    pub has_command_items: bool,
}

/// A call that the model made itself.
#[derive(Default, Clone, Serialize, Deserialize)]
struct Direct {
    id: u64,
    /// This is empty for a server's tool, whose result says nothing in the host's name.
    tool: String,
    /// The command, the process that is polled, the cell in which a script runs, or the questions.
    subject: String,
    /// The command is still running, as this process.
    process: Option<String>,
    has_failed: bool,
    /// What a script says that it will run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    commands: Option<script::Commands>,
}

impl Calls {
    pub fn forget_text(&mut self) {
        for call in &mut self.direct {
            (call.subject, call.commands) = (String::new(), None);
        }
    }

    pub fn read_direct(&mut self, mut entry: Payload, events: &mut Vec<Event>) {
        let Some(id) = entry.call_id.take() else { return };
        match entry.kind.as_str() {
            "function_call" | "custom_tool_call" | "local_shell_call" => self.read_call(&id, entry, events),
            "function_call_output" | "custom_tool_call_output" => {
                let parts: Vec<String> = entry.output.0.into_iter().filter_map(|part| part.text).collect();
                let result = Return::new(&id, parts.join("\n"), Verdict::Succeeded);
                match self.direct.iter().rposition(|call| call.id == result.call) {
                    Some(at) if matches!(self.direct[at].tool.as_str(), "exec" | "wait") => {
                        self.read_script_output(at, result, &parts, events)
                    }
                    _ => self.read_output(result, events),
                }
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
        self.open_call(id, &tool, input, events);
    }

    fn open_call(&mut self, id: &str, tool: &str, input: Value, events: &mut Vec<Event>) {
        let (intent, subject) = self.intent(tool, &input).unwrap_or((Intent::Other, String::new()));
        let source = input.as_str().filter(|_| tool == "exec");
        let scripted = source.map(javascript::tool_calls).unwrap_or_default();
        // A command that is still running stays known for as long as a later one can make room.
        if self.direct.len() >= MAX_CALLS {
            self.direct.remove(self.direct.iter().position(|call| call.process.is_none()).unwrap_or(0));
        }
        self.direct.push(Direct {
            id: fingerprint(id),
            tool: if tool.contains("__") { String::new() } else { clip(tool, 40).into() },
            subject: clip(&clean(&subject), MAX_SUBJECT_CHARS).into(),
            commands: source
                .filter(|_| !self.has_command_items)
                .and_then(|source| script::Commands::among(&scripted, source)),
            ..Direct::default()
        });
        events.push(Event::Called(Call::new(id, tool, &json::flatten(input), Some(intent))));
        // No version writes an item for a script's todos.
        let plans = scripted.iter().filter(|(tool, _)| tool == "update_plan");
        events.extend(plans.filter_map(|(_, input)| todos(input)).map(Event::Todos));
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
            "update_plan" => Intent::SetTodos { todos: todos(input)? },
            "spawn_agent" => Intent::Delegate { task: field(input, &["task_name", "message"])? },
            "close_agent" => Intent::StopJob { id: field(input, &["target", "id"])? },
            "exec" => Intent::Script,
            "wait" => return Some((Intent::Script, field(input, &["cell_id"]).unwrap_or_default())),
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
}

/// A call that is known only by its end.
fn add_call(tool: &str, arguments: &str, intent: Intent, result: Return, events: &mut Vec<Event>) {
    let call = Call::new(tool, tool, arguments, Some(intent));
    let result = Return { call: call.id, ..result };
    events.extend([Event::Called(call), Event::Returned(result)]);
}

fn todos(input: &Value) -> Option<Vec<Todo>> {
    Some(input["plan"].as_array()?.iter().filter_map(step).collect())
}

fn step(step: &Value) -> Option<Todo> {
    let state = TodoState::named(step["status"].as_str().unwrap_or_default());
    Some(Todo { id: String::new(), text: field(step, &["step"])?, state })
}

fn answer(question: &str, given: &Value) -> Option<Event> {
    let text = json::flatten(given.clone()).replace("user_note: ", "");
    (!text.is_empty()).then(|| Event::Typed { text, manner: Manner::Answer, question: Some(question.into()) })
}
