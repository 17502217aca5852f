//! Reads a thread's rows from the end, for what no hook says: how full the context is, and what it holds.

use crate::wording::WORDING;
use anyhow::{Context, Result};
use baton_cli::{TranscriptFile, Usage};
use baton_guest::wit::{Message, Role};
use serde_json::Value;
use std::io;
use std::path::Path;
use std::rc::Rc;

const BLOCK_BYTES: u64 = 64 << 10;
const BRIEF_OPEN: &str = "<baton-brief";

/// What the present window has of the work before it.
pub enum WindowState {
    /// It is the first, or has a brief, or the agent has gone on from Codex's summary.
    Informed,
    JustSummarised,
    Emptied,
}

/// The rows that no revert has abandoned, the latest first.
pub struct Rows {
    file: Rc<TranscriptFile>,
    /// Where `held` starts.
    position: u64,
    held: Vec<u8>,
    /// The number of the first row in the file that is being read, once that has been reached.
    kept_rows: u64,
}

impl Rows {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = TranscriptFile::open(path)?;
        Ok(Self { position: file.size(), file, held: Vec::new(), kept_rows: u64::MAX })
    }

    /// False while Codex builds the first window.
    pub fn has_begun(mut self) -> Result<bool> {
        while let Some(row) = self.previous_row()? {
            if row["type"] == "response_item" {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The latest count of the context, and the window as Codex reports it.
    pub fn usage(mut self) -> Result<(Option<u32>, Option<u64>)> {
        let mut window = None;
        while let Some(row) = self.previous_row()? {
            if row["type"] != "event_msg" {
                continue;
            }
            let (event, info) = (&row["payload"], &row["payload"]["info"]);
            window =
                window.or(event["model_context_window"].as_u64()).or(info["model_context_window"].as_u64());
            if let Some(usage) = info.get("last_token_usage") {
                // Codex's count of the input includes what was cached.
                let count = |name| usage[name].as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0);
                let (input, output) = (count("input_tokens"), count("output_tokens"));
                return Ok((Usage { input, output, ..Usage::default() }.counted(), window));
            }
        }
        Ok((None, window))
    }

    /// Whether Codex built the present window with `token_budget` on, and with the guidance that `baton install` gives it.
    pub fn has_fresh_window(mut self) -> Result<bool> {
        let guidance = &WORDING.window_guidance;
        let is_marked = |message: &Value| {
            let kinds = &message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
            list(kinds).iter().filter_map(Value::as_str).any(|kind| kind.starts_with("token_budget."))
                && text_of(&message["content"]).contains(guidance)
        };
        while let Some(row) = self.previous_row()? {
            if row["type"] == "compacted" {
                return Ok(list(&row["payload"]["replacement_history"]).iter().any(is_marked));
            }
            if is_marked(&row["payload"]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn window_state(mut self) -> Result<WindowState> {
        let holds_brief = |message: &Value| {
            let mut parts = list(&message["content"]).iter().filter_map(|part| part["text"].as_str());
            message["role"] == "developer" && parts.any(|text| text.trim_start().starts_with(BRIEF_OPEN))
        };
        let mut has_gone_on = false;
        while let Some(row) = self.previous_row()? {
            let (payload, kept) = (&row["payload"], list(&row["payload"]["replacement_history"]));
            if holds_brief(payload) || kept.iter().any(holds_brief) {
                break;
            }
            if row["type"] == "compacted" {
                // A provider's own summary is an opaque item.
                let has_summary =
                    payload["message"] != "" || kept.iter().any(|item| item["type"] == "compaction");
                return Ok(match has_summary {
                    true if has_gone_on => WindowState::Informed,
                    true => WindowState::JustSummarised,
                    false => WindowState::Emptied,
                });
            }
            has_gone_on |= message(&row).is_some_and(|message| message.role == Role::Agent);
        }
        Ok(WindowState::Informed)
    }

    /// From the agent's last reply on, and further back as far as `max_bytes` reaches. The oldest stands first.
    pub fn latest_steps(mut self, max_bytes: usize) -> Result<Vec<Message>> {
        let (mut steps, mut bytes) = (Vec::<Message>::new(), 0);
        while let Some(row) = self.previous_row()? {
            let Some(step) = message(&row) else { continue };
            let starts_with_reply = steps.last().is_some_and(|later| later.role == Role::Agent);
            if starts_with_reply && step.role != Role::Agent && bytes >= max_bytes {
                break;
            }
            bytes += step.text.len();
            steps.push(step);
        }
        steps.reverse();
        Ok(steps)
    }

    /// Passes over a line that is no JSON, as the last is while Codex writes it.
    fn previous_row(&mut self) -> Result<Option<Value>> {
        while self.kept_rows > 0 {
            let Some(line) = self.previous_line().context("cannot read the thread's file")? else { break };
            let Ok(row) = serde_json::from_slice::<Value>(&line) else { continue };
            let ordinal = row["ordinal"].as_u64();
            if ordinal.is_none_or(|ordinal| ordinal < self.kept_rows) {
                self.kept_rows = ordinal.filter(|_| row["type"] == "session_meta").unwrap_or(self.kept_rows);
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn previous_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            if let Some(end) = self.held.iter().rposition(|byte| *byte == b'\n') {
                return Ok(Some(self.held.split_off(end)));
            }
            if self.position == 0 {
                return Ok(Some(std::mem::take(&mut self.held)).filter(|line| !line.is_empty()));
            }
            // Each block is as long as all that is held, so a huge line is not copied again and again.
            let length = self.position.min(BLOCK_BYTES.max(self.held.len() as u64));
            self.position -= length;
            self.held.splice(..0, self.file.read(self.position, length)?);
        }
    }
}

/// The user's words are in the brief, so here one of their messages only parts two replies.
fn message(row: &Value) -> Option<Message> {
    let entry = Some(&row["payload"]).filter(|_| row["type"] == "response_item")?;
    let has_call_id = entry["call_id"].is_string();
    let (role, text, calls, results) = match (entry["type"].as_str()?, entry["role"].as_str()) {
        ("message", Some("assistant")) => (Role::Agent, text_of(&entry["content"]), 0, 0),
        ("message", Some("user")) => (Role::Other, String::new(), 0, 0),
        ("agent_message", _) => (Role::Tool, text_of(&entry["content"]), 0, 0),
        ("function_call" | "custom_tool_call", _) => {
            let parts = [&entry["name"], &entry["arguments"], &entry["input"]].into_iter();
            (Role::Agent, parts.filter_map(Value::as_str).collect::<Vec<_>>().join(" "), 1, 0)
        }
        ("function_call_output" | "custom_tool_call_output", _) if has_call_id => {
            (Role::Tool, text_of(&entry["output"]), 0, 1)
        }
        _ => return None,
    };
    Some(Message { role, text, calls, results })
}

fn text_of(content: &Value) -> String {
    let parts = list(content).iter().map(|part| &part["text"]).chain([content]);
    parts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
