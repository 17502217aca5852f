//! What a script did. Codex 0.144 to 0.146 writes no item for a script's commands, so there they come from its
//! source, and their results from what it printed.

use super::{Calls, MAX_SUBJECT_CHARS, SHELLS, add_call, shell};
use crate::text::{clean, clip};
use crate::transcript::event::{Event, Intent, Return, Verdict};
use crate::transcript::json::{self, field};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const POLL: &str = "write_stdin";

#[derive(Clone, Serialize, Deserialize)]
pub struct Commands {
    list: Vec<ScriptCommand>,
    /// The script takes the output out of its frame, so whatever looks like a frame is a command's own text.
    prints_bare_output: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct ScriptCommand {
    tool: String,
    /// The command's line, or the process that is polled.
    subject: String,
    working_folder: String,
}

impl Commands {
    /// Nothing, if the script runs no command or computes one.
    pub fn among(calls: &[(String, Value)], source: &str) -> Option<Self> {
        let kept = |text: String| clip(&clean(&text), MAX_SUBJECT_CHARS).into_owned();
        let mut list = Vec::new();
        for (tool, input) in calls.iter().filter(|(tool, _)| tool == POLL || SHELLS.contains(&tool.as_str()))
        {
            let subject = kept(field(input, &["cmd", "command", "session_id"])?);
            let working_folder = kept(field(input, &["workdir"]).unwrap_or_default());
            list.push(ScriptCommand { tool: tool.clone(), subject, working_folder });
        }
        let gets_objects = list.iter().any(|command| command.tool != "shell_command");
        (!list.is_empty())
            .then(|| Self { list, prints_bare_output: gets_objects && source.contains(".output") })
    }
}

impl Calls {
    /// Reads the output of the call at `at`, which started a script or waited for one. It has a part for each print.
    pub(super) fn read_script_output(
        &mut self,
        at: usize,
        mut result: Return,
        parts: &[String],
        events: &mut Vec<Event>,
    ) {
        let passed_on_bytes = std::mem::take(&mut self.passed_on_bytes);
        let commands = self.take_commands(at).filter(|_| !self.has_command_items);
        let whole = std::mem::take(&mut result.text);
        let Some((frame, printed)) = whole.split_once("\nOutput:\n") else {
            result.text = whole;
            shell::read_frame(&mut result);
            return events.push(Event::Returned(result));
        };
        let verdict = Verdict::from_failure(frame.starts_with("Script failed"));
        let mut told = Vec::new();
        if let Some(running) = frame.strip_prefix("Script running with cell ID ") {
            self.direct[at].subject = running.lines().next().unwrap_or_default().into();
            self.direct[at].commands = commands;
        } else if let Some(commands) = commands {
            let prints = if parts.len() > 1 { &parts[1..] } else { &[printed.to_owned()] };
            self.tell_commands(commands, prints, verdict, &mut told);
        }
        // What a script printed is kept only if it can be more than its calls gave.
        let is_repeated = verdict == Verdict::Succeeded && printed.len() <= passed_on_bytes;
        if told.is_empty() && !is_repeated {
            (result.text, result.verdict) = (printed.trim_start().into(), verdict);
        }
        events.push(Event::Returned(result));
        events.append(&mut told);
    }

    /// A script that outlasts its call is left in a cell, which a later `wait` names.
    fn take_commands(&mut self, at: usize) -> Option<Commands> {
        let cell = std::mem::take(&mut self.direct[at].subject);
        if cell.is_empty() {
            return self.direct[at].commands.take();
        }
        self.direct.iter_mut().rfind(|call| call.commands.is_some() && call.subject == cell)?.commands.take()
    }

    fn tell_commands(
        &mut self,
        commands: Commands,
        prints: &[String],
        verdict: Verdict,
        events: &mut Vec<Event>,
    ) {
        let Commands { list, prints_bare_output } = commands;
        let results: Vec<String> = prints.iter().filter_map(|print| framed_result(print)).collect();
        if results.len() == list.len() && !prints_bare_output {
            for (ScriptCommand { tool, subject, working_folder }, text) in list.into_iter().zip(results) {
                let name = if tool == POLL { "session_id" } else { "cmd" };
                self.open_call(&tool, &tool, json!({ name: subject, "workdir": working_folder }), events);
                self.read_output(Return::new(&tool, text, Verdict::Succeeded), events);
            }
        } else if verdict == Verdict::Succeeded && list.iter().all(|command| command.tool != POLL) {
            // No status is known, nor which command printed what.
            let line = |each: &ScriptCommand| {
                shell::from_folder(each.subject.clone(), &each.working_folder, &self.folder)
            };
            let lines = list.iter().map(line).collect::<Vec<_>>().join("\n");
            let intent = match &list[..] {
                [only] => shell::intent(&only.subject, &only.working_folder, &self.folder),
                _ => Intent::Run { command: lines.clone() },
            };
            add_call(&list[0].tool, &lines, intent, Return::new("", prints.join("\n"), verdict), events);
        }
    }
}

/// A command's result with its status, if that is what the script printed or threw.
fn framed_result(print: &str) -> Option<String> {
    let whole = match print.strip_prefix("Warning: truncated output") {
        Some(warned) => warned.split_once("\n\n")?.1,
        None => print,
    };
    let text = whole.trim_start_matches("Script error:\n");
    match json::parse(text.as_bytes()) {
        Some(Value::String(inner)) => Some(inner).filter(|inner| shell::opens_with_frame(inner)),
        Some(object) => object.get("wall_time_seconds").map(|_| text.into()),
        None => shell::opens_with_frame(text).then(|| text.into()),
    }
}
