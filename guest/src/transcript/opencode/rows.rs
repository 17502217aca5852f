//! The fields of OpenCode's sessions, messages and parts that Baton reads.

use super::version_2;
use crate::transcript::json::field;
use baton_scan::fields;
use baton_scan::fill::{Slot, Token};
use serde_json::Value;

/// A session with its `messages`, a message of version 1 with its `parts`, or a message of version 2.
#[derive(Default)]
pub struct Row {
    pub info: Info,
    pub messages: Vec<Row>,
    pub parts: Vec<MessagePart>,
    /// Where rows may have been deleted, the id of the message before this one, or else of the session.
    pub previous: Option<Option<String>>,
    pub flat: version_2::Message,
}

impl Slot for Row {
    fn set(&mut self, token: &Token) -> bool {
        matches!(token, Token::Object)
    }

    fn field(&mut self, name: &[u8]) -> Option<&mut dyn Slot> {
        match name {
            b"info" => Some(&mut self.info),
            b"messages" => Some(&mut self.messages),
            b"parts" => Some(&mut self.parts),
            b"previous" => Some(&mut self.previous),
            _ => self.flat.field(name),
        }
    }
}

#[derive(Default)]
pub struct Info {
    pub id: String,
    pub parent_id: Option<String>,
    pub directory: Option<String>,
    pub location: Value,
    pub title: Option<String>,
    pub revert: Value,
    pub role: String,
    pub agent: Option<String>,
    pub time: Value,
    pub tokens: Value,
    pub finish: Option<String>,
    pub error: Value,
    /// On a user's message this is an object, which does not fit.
    pub is_summary: bool,
}

fields!(Info {
    b"id" => id,
    b"parentID" => parent_id,
    b"directory" => directory,
    b"location" => location,
    b"title" => title,
    b"revert" => revert,
    b"role" => role,
    b"agent" => agent,
    b"time" => time,
    b"tokens" => tokens,
    b"finish" => finish,
    b"error" => error,
    b"summary" => is_summary,
});

impl Info {
    /// A session's working folder. A message has none.
    pub fn folder(&self) -> Option<String> {
        self.directory.clone().or_else(|| field(&self.location, &["directory"]))
    }
}

#[derive(Default)]
pub struct MessagePart {
    pub id: String,
    pub kind: String,
    pub text: String,
    pub synthetic: bool,
    pub ignored: bool,
    pub metadata: Metadata,
    pub overflow: bool,
    pub files: Vec<String>,
    pub mime: String,
    pub filename: String,
    pub url: FileUrl,
    pub tool: String,
    pub call_id: String,
    pub state: ToolState,
}

fields!(MessagePart {
    b"id" => id,
    b"type" => kind,
    b"text" | b"prompt" => text,
    b"synthetic" => synthetic,
    b"ignored" => ignored,
    b"metadata" => metadata,
    b"overflow" => overflow,
    b"files" => files,
    b"mime" => mime,
    b"filename" => filename,
    b"url" => url,
    b"tool" => tool,
    b"callID" => call_id,
    b"state" => state,
});

/// A file's URL, or nothing for a `data:` URL, which is the whole file.
#[derive(Default)]
pub struct FileUrl(pub String);

impl Slot for FileUrl {
    fn set(&mut self, token: &Token) -> bool {
        matches!(token, Token::Text(url) if url.starts_with("data:")) || self.0.set(token)
    }
}

#[derive(Default)]
pub struct ToolState {
    pub status: String,
    pub input: Value,
    pub output: String,
    /// The error's type, which only version 2 gives.
    pub error_kind: String,
    pub metadata: Metadata,
}

fields!(ToolState { b"status" => status, b"input" => input, b"output" | b"error" => output, b"metadata" => metadata });

#[derive(Default)]
pub struct Metadata {
    /// What Baton's own plugin noted.
    pub baton: Value,
    pub exit: Option<f64>,
    pub interrupted: bool,
    pub answers: Value,
    pub job_id: Option<String>,
    /// The rules files that came with a file that was read.
    pub loaded: Vec<String>,
    /// A skill's folder.
    pub dir: Option<String>,
    /// The rest are version 2's. A call whose `status` is `running` has left a job with this id.
    pub background_id: Option<String>,
    pub status: String,
    pub is_in_background: bool,
    /// Its `paths` are those of the rules files that a synthetic message holds.
    pub instruction: Value,
}

fields!(Metadata {
    b"baton" => baton,
    b"exit" => exit,
    b"interrupted" => interrupted,
    b"answers" => answers,
    b"jobId" => job_id,
    b"loaded" => loaded,
    b"dir" | b"directory" => dir,
    b"shellID" | b"sessionID" | b"childID" => background_id,
    b"status" => status,
    b"background" => is_in_background,
    b"instruction" => instruction,
});
