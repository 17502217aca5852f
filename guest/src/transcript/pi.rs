//! Session files of pi (versions 1 to 3) and of its forks, oh-my-pi and Arcane.

use super::event::{Call, Event, Intent, Manner, Parent, Return, Verdict};
use super::json::{self, Content, field, items};
use super::user_role::{read_added, read_typed};
use crate::text::{between, fingerprint, time};
use baton_scan::fields;
use serde_json::Value;

/// Arcane 0.1.30 sends this as the user, and the reply is its summary.
const SUMMARY_REQUEST: &str = "Write a comprehensive handoff document that will allow";

#[derive(Default)]
pub struct Row {
    kind: String,
    id: Option<String>,
    parent_id: Option<Option<String>>,
    timestamp: Option<String>,
    cwd: Option<String>,
    name: Option<String>,
    model: Option<String>,
    summary: Option<String>,
    custom_type: Option<String>,
    content: Content,
    message: Message,
}

fields!(Row {
    b"type" => kind,
    b"id" => id,
    b"parentId" => parent_id,
    b"timestamp" => timestamp,
    b"cwd" => cwd,
    b"name" | b"title" => name,
    b"model" => model,
    b"summary" => summary,
    b"customType" => custom_type,
    b"content" => content,
    b"message" => message,
});

#[derive(Default)]
struct Message {
    role: String,
    content: Content,
    attribution: Option<String>,
    synthetic: bool,
    stop_reason: Option<String>,
    usage: Option<Usage>,
    tool_call_id: Option<String>,
    tool_name: Option<String>,
    is_error: bool,
    details: Details,
    command: Option<String>,
    output: Option<String>,
}

fields!(Message {
    b"role" => role,
    b"content" => content,
    b"attribution" => attribution,
    b"synthetic" => synthetic,
    b"stopReason" => stop_reason,
    b"usage" => usage,
    b"toolCallId" => tool_call_id,
    b"toolName" => tool_name,
    b"isError" => is_error,
    b"details" => details,
    b"command" => command,
    b"output" => output,
});

#[derive(Default)]
struct Usage {
    input: Option<f64>,
    cache_read: Option<f64>,
    cache_write: Option<f64>,
}

fields!(Usage { b"input" => input, b"cacheRead" => cache_read, b"cacheWrite" => cache_write });

#[derive(Default)]
struct Details {
    phases: Value,
    job: Value,
    selected_options: Value,
    custom_input: Value,
    question: Value,
}

fields!(Details {
    b"phases" => phases,
    b"async" => job,
    b"selectedOptions" => selected_options,
    b"customInput" => custom_input,
    b"question" => question,
});

impl Row {
    /// pi names a model by two fields, and its forks by one.
    pub fn is_from_fork(&self) -> bool {
        self.kind == "model_change" && self.model.is_some()
    }

    pub fn read(mut self, events: &mut Vec<Event>) {
        if let (Some(id), Some(parent)) = (&self.id, &self.parent_id) {
            events.push(Event::Row { id: fingerprint(id), parent: Parent::named(parent.as_deref()) });
        }
        match self.kind.as_str() {
            "session" => events.extend(self.cwd.map(Event::Folder)),
            "title" | "session_info" => events.extend(self.name.map(Event::Title)),
            "message" => {
                events.extend(self.timestamp.as_deref().and_then(time::parse).map(Event::Time));
                self.message.read(events);
            }
            "compaction" => {
                events.extend([Event::Compacted, Event::Summary(self.summary.unwrap_or_default())])
            }
            "branch_summary" => events.extend(self.summary.map(Event::Context)),
            "custom_message" => {
                let text = self.content.take_text();
                match self.custom_type.as_deref() {
                    Some("handoff") => events.push(Event::Summary(text)),
                    Some("async-result") => events.push(Event::JobsReported(text)),
                    _ => read_added(&text, events),
                }
            }
            _ => {}
        }
    }
}

impl Message {
    fn read(mut self, events: &mut Vec<Event>) {
        let text = self.content.take_text();
        match self.role.as_str() {
            "user" if self.synthetic || self.attribution.as_deref() == Some("agent") => {
                read_added(&text, events)
            }
            "user" if text.starts_with(SUMMARY_REQUEST) => events.push(Event::Context(text)),
            "user" => read_prompt(&text, events),
            "assistant" => self.read_assistant(text, events),
            "toolResult" => self.read_result(text, events),
            "bashExecution" => {
                let (command, output) = (self.command.unwrap_or_default(), self.output.unwrap_or_default());
                events.push(Event::Context(format!("$ {command}\n{output}")));
            }
            "custom" | "hookMessage" | "developer" => read_added(&text, events),
            _ => {}
        }
    }

    fn read_assistant(self, text: String, events: &mut Vec<Event>) {
        if let Some(usage) = self.usage {
            events.push(Event::Usage(json::tokens(&[usage.input, usage.cache_read, usage.cache_write])));
        }
        let stop_reason = self.stop_reason.as_deref();
        events.push(Event::Said {
            text,
            goes_on: stop_reason.map(|reason| matches!(reason, "toolUse" | "aborted" | "error")),
        });
        match stop_reason {
            // The calls of a reply that broke off were never run.
            Some("aborted") => return events.push(Event::Interrupted),
            Some("error") => return,
            _ => {}
        }
        for block in self.content.0.into_iter().filter(|block| block.kind == "toolCall") {
            let tool = block.name.unwrap_or_default();
            let intent = intent(&tool, &block.input).unwrap_or(Intent::Other);
            let arguments = json::flatten(block.input);
            events.push(Event::Called(Call { id: block.id.unwrap_or_default(), tool, arguments, intent }));
        }
    }

    fn read_result(self, text: String, events: &mut Vec<Event>) {
        let details = self.details;
        let mut verdict = Verdict::from_failure(self.is_error);
        if details.phases.is_array() && verdict == Verdict::Succeeded {
            events.push(Event::Todos(
                items(&details.phases).iter().flat_map(|phase| json::todos(&phase["tasks"])).collect(),
            ));
        }
        let answer = json::flatten(Value::Array(vec![details.selected_options, details.custom_input]));
        if self.tool_name.as_deref() == Some("ask") && !answer.is_empty() {
            verdict = Verdict::Answered(vec![(json::flatten(details.question), answer)]);
        }
        let handle = field(&details.job, &["jobId"]).filter(|_| details.job["state"] == "running");
        events.push(Event::Returned(Return {
            call: self.tool_call_id.unwrap_or_default(),
            text,
            verdict,
            handle,
        }));
    }
}

/// pi puts a skill's or an attached file's whole text before what was typed.
fn read_prompt(text: &str, events: &mut Vec<Event>) {
    let mut typed = text;
    let mut command = String::new();
    for (open, close) in [("<skill name=\"", "</skill>"), ("<file name=\"", "</file>")] {
        while let Some((added, rest)) = typed.split_once(close).filter(|_| typed.starts_with(open)) {
            let name = between(added, open, "\"").unwrap_or_default();
            command += &if close == "</skill>" { format!("/skill:{name} ") } else { format!("@{name} ") };
            events.push(Event::Context(added.into()));
            typed = rest.trim_start();
        }
    }
    read_typed(&(command + typed), Manner::Prompt, events);
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let path = || field(input, &["path", "file_path"]);
    Some(match tool {
        "edit" | "write" => {
            Intent::Edit { paths: path().map_or_else(|| tagged_paths(input), |path| vec![path]) }
        }
        "read" => Intent::Read { path: path()? },
        "bash" => Intent::Run { command: field(input, &["command"])? },
        "task" => Intent::Delegate { task: field(input, &["description", "i", "prompt"])? },
        "ask" => Intent::Ask {
            question: field(&input["questions"][0], &["question"]).or(field(input, &["question"]))?,
        },
        "todo_write" if input["todos"].is_array() => Intent::SetTodos { todos: json::todos(&input["todos"]) },
        _ => return None,
    })
}

/// oh-my-pi's edit has one argument, in which each file opens with a `[path#TAG]` line.
fn tagged_paths(input: &Value) -> Vec<String> {
    let lines = input["input"].as_str().unwrap_or_default().lines();
    let headers =
        lines.filter_map(|line| line.trim_end().strip_prefix('[')?.strip_suffix(']')?.rsplit_once('#'));
    headers.map(|(path, _)| path.into()).collect()
}
