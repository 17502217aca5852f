//! The messages of OpenCode 2. They are flat and have a type, where version 1's have a role and parts.

use super::rows::{FileUrl, Info, MessagePart, Metadata, ToolState};
use super::{Reader, tools};
use crate::transcript::event::{Event, Instruction, Sender};
use crate::transcript::json::{self, Content, field, items};
use crate::transcript::user_role::read_added;
use baton_scan::fields;
use serde_json::Value;

/// The host's reminder to a session that begins in plan mode. A later change has a message of its own.
const PLAN_MODE: &str = "<system-reminder>\nYou are in Plan mode.";
/// Opens the report on a command of the user's that ran in the background.
const RUN_BY_USER: &str = "The following shell command was executed by the user:\n";
/// A block of its own after the output of a command that failed.
const EXIT_STATUS: &str = "Exited with code ";

#[derive(Default)]
pub struct Message {
    pub id: String,
    pub kind: String,
    pub time: Value,
    metadata: Metadata,
    text: String,
    files: Vec<File>,
    skills: Value,
    name: String,
    agent: Option<String>,
    content: Vec<ReplyBlock>,
    snapshot: Value,
    finish: Option<String>,
    pub tokens: Value,
    error: Value,
    status: String,
    command: String,
    output: Value,
}

fields!(Message {
    b"id" => id,
    b"type" => kind,
    b"time" => time,
    b"metadata" => metadata,
    b"text" | b"summary" => text,
    b"files" => files,
    b"skills" => skills,
    b"name" => name,
    b"agent" => agent,
    b"content" => content,
    b"snapshot" => snapshot,
    b"finish" => finish,
    b"tokens" => tokens,
    b"error" => error,
    b"status" | b"outcome" => status,
    b"command" => command,
    b"output" => output,
});

#[derive(Default)]
struct File {
    mime: String,
    name: String,
    source: FileSource,
}

fields!(File { b"mime" => mime, b"name" => name, b"source" => source });

#[derive(Default)]
struct FileSource {
    uri: FileUrl,
}

fields!(FileSource { b"uri" => uri });

/// A reply's text, its reasoning, or a call with its result.
#[derive(Default)]
struct ReplyBlock {
    kind: String,
    text: String,
    id: String,
    name: String,
    state: CallState,
}

fields!(ReplyBlock { b"type" => kind, b"text" => text, b"id" => id, b"name" => name, b"state" => state });

#[derive(Default)]
struct CallState {
    status: String,
    input: Value,
    content: Content,
    error: Value,
    metadata: Metadata,
}

fields!(CallState {
    b"status" => status,
    b"input" => input,
    b"content" => content,
    b"error" => error,
    b"metadata" => metadata,
});

impl Reader {
    /// Only a reply is read again when its row comes again.
    pub(super) fn read_flat_message(&mut self, message: Message, is_new: bool, events: &mut Vec<Event>) {
        match message.kind.as_str() {
            "assistant" => self.read_flat_reply(message, events),
            _ if !is_new => {}
            "user" => self.read_flat_prompt(message, events),
            "synthetic" => read_synthetic(&message, events),
            "system" => read_added(&message.text, events),
            "skill" => events.push(Instruction::skill(&message.name, None, &message.text)),
            "shell" if !message.metadata.is_in_background => {
                let output = message.output["output"].as_str().unwrap_or_default();
                events.push(Event::users_command(&message.command, output));
            }
            "agent-switched" => events.push(Event::PlanMode(message.agent.as_deref() == Some("plan"))),
            "compaction" if message.status == "completed" => {
                events.extend([Event::Compacted, Event::Summary { text: message.text }])
            }
            "idle" => {
                self.working_until_ms = None;
                if message.status == "interrupted" {
                    events.push(Event::Interrupted);
                }
            }
            _ => {}
        }
    }

    fn read_flat_prompt(&mut self, message: Message, events: &mut Vec<Event>) {
        let Message { time, metadata, text, files, skills, .. } = message;
        for added in items(&metadata.baton["added"]).iter().filter_map(Value::as_str) {
            read_added(added, events);
        }
        let mut parts = vec![MessagePart { kind: "text".into(), text, metadata, ..MessagePart::default() }];
        parts.extend(files.into_iter().map(|File { mime, name, source }| MessagePart {
            kind: "file".into(),
            mime,
            filename: name,
            url: source.uri,
            ..MessagePart::default()
        }));
        self.read_prompt(&Info { time, ..Info::default() }, parts, events);
        for skill in items(&skills) {
            if let (Some(name), Some(text)) = (field(skill, &["name"]), field(skill, &["text"])) {
                events.push(Instruction::skill(&name, None, &text));
            }
        }
    }

    fn read_flat_reply(&mut self, message: Message, events: &mut Vec<Event>) {
        let Message { time, content, snapshot, finish, tokens, error, .. } = message;
        let mut parts: Vec<MessagePart> = content.into_iter().map(ReplyBlock::into_part).collect();
        let files = items(&snapshot["files"]).iter().filter_map(|file| file.as_str().map(Into::into));
        parts.push(MessagePart { kind: "patch".into(), files: files.collect(), ..MessagePart::default() });
        self.read_reply(&Info { time, finish, tokens, error, ..Info::default() }, parts, events);
        // A prompt's time is that of its delivery, so only an `idle` message shows that the turn was over.
        self.working_until_ms = self.working_until_ms.map(|_| u64::MAX);
    }
}

impl ReplyBlock {
    fn into_part(self) -> MessagePart {
        let CallState { status, input, mut content, error, metadata } = self.state;
        let is_exit_status = |last: &mut json::Block| {
            metadata.exit.is_some() && last.text.as_ref().is_some_and(|text| text.starts_with(EXIT_STATUS))
        };
        content.0.pop_if(is_exit_status);
        let state = ToolState {
            status: if status == "streaming" { "pending".into() } else { status },
            input,
            output: field(&error, &["message"]).unwrap_or_else(|| content.take_text()),
            error_kind: field(&error, &["type"]).unwrap_or_default(),
            metadata,
        };
        MessagePart {
            kind: self.kind,
            text: self.text,
            tool: self.name,
            call_id: self.id,
            state,
            ..MessagePart::default()
        }
    }
}

/// Text under the user's role that the host or a plugin wrote.
fn read_synthetic(Message { text, metadata, .. }: &Message, events: &mut Vec<Event>) {
    if let Some(framed) = text.strip_prefix(RUN_BY_USER) {
        let command = framed.split_once(" command=\"").and_then(|(_, rest)| rest.split_once("\">\n"));
        let (command, output) = command.unwrap_or(("", framed));
        events.push(Event::users_command(command, output.trim_end_matches("</shell>")));
    } else if let Some(id) = &metadata.background_id {
        events.push(Event::JobEnded { id: id.clone() });
        events.push(Event::Reported { text: tools::report(text).into(), sender: Sender::Job(id.clone()) });
    } else if metadata.instruction.is_object() {
        let paths = items(&metadata.instruction["paths"]).iter().filter_map(Value::as_str);
        tools::read_rules(&format!("\n{text}"), &paths.map(Into::into).collect::<Vec<_>>(), events);
    } else {
        if text.starts_with(PLAN_MODE) {
            events.push(Event::PlanMode(true));
        }
        read_added(text, events);
    }
}
