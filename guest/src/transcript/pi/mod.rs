//! Session files of pi (versions 1 to 3) and of its forks, oh-my-pi and Arcane.

mod rows;

pub use rows::Row;

use super::event::{Call, Event, Instruction, Intent, Manner, Parent, Return, Verdict};
use super::json::{self, field, items};
use super::tally::{Bill, Tally};
use super::user_role::{read_added, read_with_attachments};
use crate::text::{between, fingerprint, time};
use rows::{Details, Message};
use serde_json::Value;

/// Arcane 0.1.30 sends this as the user, and the reply is its summary.
const SUMMARY_REQUEST: &str = "Write a comprehensive handoff document that will allow";
const SHELLS: [&str; 2] = ["bash", "powershell"];

impl Row {
    /// pi names a model by two fields, and its forks by one.
    pub fn is_from_fork(&self) -> bool {
        self.kind == "model_change" && self.model.is_some()
    }

    fn bill(&self) -> Option<Bill> {
        let bill = match (&self.message.usage, &self.usage) {
            (Some(usage), _) if self.message.role == "assistant" => Bill::of_step(usage.tokens()),
            (_, Some(usage)) => Bill { tokens: usage.tokens(), ..Bill::default() },
            _ => return None,
        };
        // An id is too short to be unique among many files.
        let time = self.timestamp.as_deref().unwrap_or_default();
        Some(Bill { id: self.id.as_ref().map(|id| fingerprint(format!("{id} {time}"))), ..bill })
    }

    pub fn read(mut self, events: &mut Vec<Event>) {
        if let (Some(id), Some(parent)) = (&self.id, &self.parent_id) {
            events.push(Event::Row { id: fingerprint(id), parent: Parent::named(parent.as_deref()) });
        }
        let bill = self.bill();
        match self.kind.as_str() {
            "session" => events.extend(self.cwd.map(Event::Folder)),
            "title" | "session_info" => events.extend(self.name.map(Event::Title)),
            "message" => {
                events.extend(self.timestamp.as_deref().and_then(time::parse).map(Event::Time));
                self.message.read(events);
            }
            "compaction" => {
                events.extend([Event::Compacted, Event::Summary { text: self.summary.unwrap_or_default() }])
            }
            "custom" if self.custom_type.as_deref() == Some("baton") => {
                if let Some(brief) = self.data.brief
                    && let Some(after_ms) = self.timestamp.as_deref().and_then(time::parse)
                {
                    events.push(Event::Tallied(Tally::Overlay { brief, after_ms }));
                }
            }
            "branch_summary" => events.extend(self.summary.map(Event::context)),
            "custom_message" => {
                let text = self.content.take_text();
                match self.custom_type.as_deref() {
                    Some("handoff") => events.push(Event::Summary { text }),
                    Some("async-result") => events.push(Event::JobsReported { text }),
                    Some("skill-prompt") => {
                        let Details { name, path, args, .. } = self.details;
                        let name = name.unwrap_or_default();
                        if self.attribution.as_deref() == Some("user") {
                            events.extend(self.timestamp.as_deref().and_then(time::parse).map(Event::Time));
                            read_with_attachments(
                                &format!("/skill:{name} {}", args.unwrap_or_default()),
                                Manner::Prompt,
                                self.content.attachments(),
                                events,
                            );
                        }
                        events.push(Instruction::skill(&name, path, &text));
                    }
                    _ => read_added(&text, events),
                }
            }
            _ => {}
        }
        events.extend(bill.map(Event::from));
    }
}

impl Message {
    fn read(mut self, events: &mut Vec<Event>) {
        let text = self.content.take_text();
        match self.role.as_str() {
            "user" if self.synthetic || self.attribution.as_deref() == Some("agent") => {
                read_added(&text, events)
            }
            "user" if text.starts_with(SUMMARY_REQUEST) => events.push(Event::context(text)),
            "user" => read_prompt(&text, self.content.attachments(), events),
            "assistant" => self.read_assistant(text, events),
            "toolResult" => self.read_result(text, events),
            // With `!!`, the user keeps a command from the model, so recall must not bring it there.
            "bashExecution" if !self.is_withheld => {
                let (command, output) = (self.command.unwrap_or_default(), self.output.unwrap_or_default());
                events.push(Event::users_command(&command, &output));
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
            goes_on: stop_reason.map(|reason| matches!(reason, "toolUse" | "length" | "aborted" | "error")),
        });
        match stop_reason {
            // The calls of a reply that broke off were never run.
            Some("aborted") => return events.push(Event::Interrupted),
            Some("error") => return,
            _ => {}
        }
        for block in self.content.0.into_iter().filter(|block| block.kind == "toolCall") {
            let tool = block.name.unwrap_or_default();
            let (id, intent) = (block.id.unwrap_or_default(), intent(&tool, &block.input));
            events.push(Event::Called(Call::new(&id, &tool, &json::flatten(block.input), intent)));
        }
    }

    fn read_result(self, text: String, events: &mut Vec<Event>) {
        let details = self.details;
        let call = self.tool_call_id.unwrap_or_default();
        let mut result = Return::new(&call, text, Verdict::from_failure(self.is_error));
        result.handle = field(&details.job, &["jobId"]).filter(|_| details.job["state"] == "running");
        if self.tool_name.as_deref().is_some_and(|tool| SHELLS.contains(&tool)) && result.handle.is_none() {
            read_exit_status(&mut result);
        }
        items(&self.nested_calls["calls"]).iter().for_each(|call| read_nested_call(call, events));
        events.push(Event::Returned(result));
        if details.phases.is_array() && !self.is_error {
            events.push(Event::Todos(
                items(&details.phases).iter().flat_map(|phase| json::todos(&phase["tasks"])).collect(),
            ));
        }
        // When the time runs out, oh-my-pi picks an option itself.
        if self.tool_name.as_deref() == Some("ask") && !details.timed_out {
            events.extend(answer(&details.question, &details.selected_options, &details.custom_input));
            let answered = items(&details.results).iter().filter(|each| each["timedOut"] != true);
            events.extend(answered.filter_map(|each| {
                answer(&each["question"], &each["selectedOptions"], &each["customInput"])
            }));
        }
    }
}

/// The host keeps how such a call ended and the start of its error, but no output. Long arguments are missing too.
fn read_nested_call(call: &Value, events: &mut Vec<Event>) {
    let text = |name: &str| field(call, &[name]).unwrap_or_default();
    let (id, tool) = (text("id"), text("name"));
    let intent = match intent(&tool, &call["arguments"]) {
        // Only the script saw the skill's text.
        Some(Intent::ReadSkill { path }) => Some(Intent::Read { path }),
        intent => intent,
    };
    let verdict = match call["status"].as_str() {
        Some("ok") => Verdict::Succeeded,
        Some("error") => Verdict::Failed,
        _ => Verdict::Cancelled,
    };
    let mut result = Return::new(&id, text("error"), verdict);
    if SHELLS.contains(&tool.as_str()) {
        read_exit_status(&mut result);
    }
    events.push(Event::Called(Call::new(&id, &tool, &json::flatten(call["arguments"].clone()), intent)));
    events.push(Event::Returned(result));
}

/// The host adds a last line to the output of a command that did not succeed.
fn read_exit_status(result: &mut Return) {
    let (output, last_line) = result.text.rsplit_once('\n').unwrap_or(("", &result.text));
    let code = last_line.strip_prefix("Command exited with code ").and_then(|code| code.parse().ok());
    match result.verdict {
        Verdict::Succeeded => result.exit_code = Some(0),
        _ if code.is_some() => (result.exit_code, result.text) = (code, output.trim_end().into()),
        _ if last_line == "Command aborted" || last_line.starts_with("Skipped due to queued user") => {
            result.verdict = Verdict::Cancelled
        }
        _ => {}
    }
}

fn answer(question: &Value, chosen: &Value, typed: &Value) -> Option<Event> {
    let text = json::flatten(Value::Array(vec![chosen.clone(), typed.clone()]));
    let question = question.as_str().map(Into::into);
    (!text.is_empty()).then_some(Event::Typed { text, manner: Manner::Answer, question })
}

/// pi puts a skill's or an attached file's whole text before what was typed.
fn read_prompt(text: &str, attachments: Vec<Event>, events: &mut Vec<Event>) {
    let (mut typed, mut command, mut added) = (text, String::new(), Vec::new());
    for (open, close) in [("<skill name=\"", "</skill>"), ("<file name=\"", "</file>")] {
        // A file may hold the closing tag, so only the last one is surely the host's.
        if let Some((block, rest)) = typed.rsplit_once(close).filter(|_| typed.starts_with(open)) {
            let name = between(block, open, "\"").unwrap_or_default();
            if close == "</skill>" {
                let (tag, body) = block.split_once('>').unwrap_or_default();
                added.push(Instruction::skill(name, between(tag, "location=\"", "\"").map(Into::into), body));
                command += &format!("/skill:{name} ");
            } else {
                added.push(Event::context(block));
                command += &format!("@{name} ");
            }
            typed = rest.trim_start();
        }
    }
    read_with_attachments(&(command + typed), Manner::Prompt, attachments, events);
    events.append(&mut added);
}

fn intent(tool: &str, input: &Value) -> Option<Intent> {
    let path = || field(input, &["path", "file_path"]);
    Some(match tool {
        "edit" | "write" => {
            Intent::Edit { paths: path().map_or_else(|| tagged_paths(input), |path| vec![path]) }
        }
        "read" => {
            let path = path()?;
            let is_skill = path.rsplit(['/', '\\']).next() == Some("SKILL.md")
                || path.strip_prefix("skill://").is_some_and(|name| !name.contains('/'));
            if is_skill && input["offset"].is_null() {
                Intent::ReadSkill { path }
            } else {
                Intent::Read { path }
            }
        }
        _ if SHELLS.contains(&tool) => Intent::Run { command: field(input, &["command"])? },
        "codemode" => Intent::Script,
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
