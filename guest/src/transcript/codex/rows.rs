//! The fields of a rollout's rows. Every kind of payload shares one shape, since their names hardly clash.

use crate::transcript::json::Content;
use baton_scan::fields;
use serde_json::Value;

#[derive(Default)]
pub struct Row {
    pub kind: String,
    pub timestamp: Option<String>,
    pub ordinal: Option<f64>,
    pub payload: Payload,
}

fields!(Row { b"type" => kind, b"timestamp" => timestamp, b"ordinal" => ordinal, b"payload" => payload });

#[derive(Default)]
pub struct Payload {
    pub kind: String,
    pub id: String,
    pub turn_id: String,
    pub call_id: Option<String>,
    pub role: String,
    pub author: String,
    pub content: Vec<ContentPart>,
    /// The images that a prompt holds itself.
    pub images: Vec<()>,
    pub local_images: Vec<String>,
    pub text: String,
    pub phase: Option<String>,
    pub delivery: Option<()>,
    pub name: String,
    pub namespace: String,
    pub input: Value,
    pub output: Content,
    pub command: Value,
    pub cwd: String,
    pub process_id: String,
    pub exit_code: Option<f64>,
    pub status: String,
    pub success: Option<bool>,
    pub stderr: String,
    pub changes: Value,
    /// What a payload of one kind has in a small object or a word of its own.
    pub detail: Value,
    pub source: Value,
    pub history_base: Option<()>,
    pub history_mode: String,
    pub forked_from_id: Option<()>,
    pub provenance: Value,
    pub agent_path: String,
    pub count: Option<f64>,
    pub window: Option<f64>,
    pub item: Option<Box<Payload>>,
    pub replacement_history: Vec<Payload>,
}

fields!(Payload {
    b"type" => kind,
    b"id" => id,
    b"turn_id" => turn_id,
    b"call_id" => call_id,
    b"role" => role,
    b"author" => author,
    b"content" => content,
    b"images" => images,
    b"local_images" => local_images,
    b"message" | b"text" | b"stdout" => text,
    b"phase" => phase,
    b"delivery" => delivery,
    b"name" | b"tool" => name,
    b"namespace" | b"server" => namespace,
    b"arguments" | b"input" | b"action" => input,
    b"output" | b"aggregated_output" => output,
    b"command" => command,
    b"cwd" => cwd,
    b"process_id" => process_id,
    b"exit_code" => exit_code,
    b"status" => status,
    b"success" => success,
    b"stderr" => stderr,
    b"changes" => changes,
    b"git" | b"info" | b"goal" | b"questions" | b"result" | b"reason" | b"kind" | b"collaboration_mode_kind" => detail,
    b"source" => source,
    b"history_base" => history_base,
    b"history_mode" => history_mode,
    b"forked_from_id" => forked_from_id,
    b"internal_chat_message_metadata_passthrough" => provenance,
    b"agent_path" => agent_path,
    b"num_turns" | b"subagent_history_start_ordinal" => count,
    b"model_context_window" => window,
    b"item" => item,
    b"replacement_history" => replacement_history,
});

impl Payload {
    /// Takes out a message's text, which older rows have whole and newer ones in parts.
    pub fn take_text(&mut self) -> String {
        let texts: Vec<String> = self.content.iter_mut().filter_map(|part| part.text.take()).collect();
        std::mem::take(&mut self.text) + &texts.join("\n")
    }
}

/// One part of a message.
#[derive(Default)]
pub struct ContentPart {
    pub kind: String,
    pub text: Option<String>,
    pub path: String,
}

fields!(ContentPart { b"type" => kind, b"text" => text, b"path" => path });
