//! An application's messages, as it sends them to a model: OpenAI's chat messages and Responses items, Anthropic's
//! messages, and the AI SDK's. Their shapes do not clash, so one reader serves a history that mixes them.

use super::event::{Call, Event, Intent, Manner, Return, Verdict};
use super::json::{self, field, items};
use super::user_role::{read_added, read_typed, read_with_attachments};
use crate::host::json::write_sorted;
use crate::wording;
use serde_json::Value;

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Author {
    System,
    User,
    Agent,
    Tool,
    #[default]
    Unknown,
}

#[derive(Default)]
pub struct ChatMessage {
    pub author: Author,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub results: Vec<ToolResult>,
    /// Those in its results too.
    pub attachments: Vec<Attachment>,
    /// The size of what the model reads and Baton never quotes, such as reasoning.
    pub unquoted_bytes: usize,
    /// It holds thinking that Anthropic refuses once anything before it has changed.
    pub is_signed: bool,
}

pub struct Attachment {
    /// Empty if the message gives none.
    pub name: String,
    pub is_image: bool,
}

pub struct ToolCall {
    pub id: String,
    pub tool: String,
    pub input: Value,
}

pub struct ToolResult {
    pub id: String,
    pub text: String,
    pub verdict: Verdict,
}

impl ChatMessage {
    /// None if the line is no message.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let (row, mut message) = (json::parse::<Value>(line)?, Self::default());
        match row["role"].as_str() {
            Some("user") if row.get("content").is_none() => return None,
            Some(role) => message.read_message(role, &row),
            None => message.read_item(row["type"].as_str()?, &row),
        }
        Some(message)
    }

    fn read_message(&mut self, role: &str, row: &Value) {
        self.author = match role {
            "system" | "developer" => Author::System,
            "user" => Author::User,
            "assistant" => Author::Agent,
            "tool" => Author::Tool,
            _ => Author::Unknown,
        };
        if let Some(id) = field(row, &["tool_call_id"]) {
            let verdict = match row["status"].as_str() {
                Some("denied") => Verdict::Refused,
                status => Verdict::from_failure(status == Some("error")),
            };
            return self.add_result(id, &row["content"], verdict);
        }
        self.text = self.read_content(&row["content"], false);
        for call in items(&row["tool_calls"]) {
            let named = ["function", "custom"].iter().find_map(|name| call.get(name)).unwrap_or(call);
            self.add_call(field(call, &["id"]), named);
        }
        if self.author == Author::User
            && self.text.is_empty()
            && self.results.is_empty()
            && self.attachments.is_empty()
        {
            self.author = Author::Unknown;
        }
        for name in ["reasoning", "reasoning_content", "reasoning_details", "thinking_blocks"] {
            self.add_unquoted(&row[name]);
        }
    }

    /// In a Responses list, each part of a reply is an item of its own.
    fn read_item(&mut self, kind: &str, item: &Value) {
        self.author = Author::Agent;
        match field(item, &["call_id"]) {
            Some(id) if kind.ends_with("_output") => {
                self.author = Author::Tool;
                self.add_result(id, &item["output"], Verdict::Succeeded);
            }
            Some(id) => self.add_call(Some(id), item),
            None => {
                self.add_unquoted(item);
                // The OpenAI Agents SDK keeps Claude's signature where OpenAI has its encrypted reasoning.
                let model = item["provider_data"]["model"].as_str().unwrap_or_default();
                self.is_signed |= item["encrypted_content"].is_string() && model.contains("claude");
            }
        }
    }

    /// Returns the text of a string, of a part or of a list of those, and notes all else in it.
    fn read_content(&mut self, content: &Value, is_result: bool) -> String {
        match content {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(parts) => {
                let texts = parts
                    .iter()
                    .map(|part| self.read_content(part, is_result))
                    .filter(|text| !text.is_empty());
                texts.collect::<Vec<_>>().join("\n")
            }
            part => self.read_part(part, is_result).unwrap_or_default(),
        }
    }

    fn read_part(&mut self, part: &Value, is_result: bool) -> Option<String> {
        match part["type"].as_str().unwrap_or_default() {
            "text" | "input_text" | "output_text" | "error-text" => return field(part, &["text", "value"]),
            "refusal" => return field(part, &["refusal"]),
            "json" | "error-json" => return Some(write_sorted(part["value"].clone())),
            "content" => return Some(self.read_content(&part["value"], is_result)),
            "execution-denied" => return field(part, &["reason"]),
            "tool_use" | "tool_call" | "tool-call" | "function_call" => {
                self.add_call(field(part, &["call_id", "toolCallId", "id"]), part)
            }
            "tool_result" => {
                let verdict = Verdict::from_failure(part["is_error"] == true);
                self.add_result(field(part, &["tool_use_id"])?, &part["content"], verdict)
            }
            "tool-result" => {
                let verdict = match part["output"]["type"].as_str() {
                    Some("error-text" | "error-json") => Verdict::Failed,
                    Some("execution-denied") => Verdict::Refused,
                    _ => Verdict::Succeeded,
                };
                self.add_result(field(part, &["toolCallId"])?, &part["output"], verdict)
            }
            "image" | "image_url" | "input_image" | "image-data" | "image-url" | "computer_screenshot" => {
                self.add_attachment(part, true)
            }
            "document" | "file" | "input_file" | "file-data" | "file-url" | "media" | "audio"
            | "input_audio" | "video" => self.add_attachment(
                part,
                part["mediaType"].as_str().is_some_and(|media| media.starts_with("image")),
            ),
            // A tool may return plain data as its content.
            _ if is_result => return Some(write_sorted(part.clone())),
            _ => self.add_unquoted(part),
        }
        None
    }

    fn add_attachment(&mut self, part: &Value, is_image: bool) {
        let name = field(part, &["filename", "title"]).or(field(&part["file"], &["filename"]));
        self.attachments.push(Attachment { name: name.unwrap_or_default(), is_image });
    }

    /// LangChain gives a call twice: as a part, and in `tool_calls`.
    fn add_call(&mut self, id: Option<String>, call: &Value) {
        let id = id.unwrap_or_default();
        let given =
            ["arguments", "args", "input", "action", "operation"].iter().find_map(|name| call.get(name));
        let parsed = given.and_then(Value::as_str).and_then(|text| json::parse::<Value>(text.as_bytes()));
        let input = parsed.filter(Value::is_object).or(given.cloned()).unwrap_or_default();
        let tool = field(call, &["name", "toolName", "type"]).unwrap_or_default();
        self.calls.retain(|earlier| id.is_empty() || earlier.id != id);
        self.calls.push(ToolCall { id, tool, input });
    }

    fn add_result(&mut self, id: String, content: &Value, verdict: Verdict) {
        let earlier = self.attachments.len();
        let mut text = self.read_content(content, true);
        for Attachment { name, is_image } in &self.attachments[earlier..] {
            text += &format!("\n{}", wording::attachment(name, *is_image));
        }
        self.results.push(ToolResult { id, text, verdict });
    }

    fn add_unquoted(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.unquoted_bytes += text.len(),
            Value::Array(values) => values.iter().for_each(|value| self.add_unquoted(value)),
            Value::Object(fields) => {
                self.is_signed |= value["type"] == "redacted_thinking";
                for (name, value) in fields {
                    match name.as_str() {
                        "signature" | "redactedData" => {
                            self.is_signed |= value.as_str().is_some_and(|text| !text.is_empty())
                        }
                        _ => self.add_unquoted(value),
                    }
                }
            }
            _ => {}
        }
    }

    /// Its text, and a line for each call.
    pub fn text_and_calls(&self) -> String {
        let calls =
            self.calls.iter().map(|call| format!("{} {}", call.tool, write_sorted(call.input.clone())));
        let parts = [self.text.clone()].into_iter().chain(calls).filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n")
    }

    pub fn read(self, events: &mut Vec<Event>) {
        let results = self.results.iter().flat_map(ToolResult::events);
        match self.author {
            Author::Agent => {
                let goes_on = (self.calls.len() > self.results.len()).then_some(true);
                events.push(Event::Said { text: self.text, goes_on });
                events.extend(self.calls.into_iter().map(ToolCall::into_event).chain(results));
            }
            Author::User if self.results.is_empty() => {
                let attached = |Attachment { name, is_image }| Event::Attached { text: name, is_image };
                let attachments = self.attachments.into_iter().map(attached).collect();
                read_with_attachments(&self.text, Manner::Prompt, attachments, events);
            }
            Author::User => {
                events.extend(results);
                read_with_attachments(&self.text, Manner::MidTurn, Vec::new(), events);
            }
            Author::System | Author::Tool | Author::Unknown => {
                events.extend(results);
                read_added(&self.text, events);
            }
        }
    }
}

impl ToolResult {
    /// The text of a refusal is the user's reason for it.
    fn events(&self) -> Vec<Event> {
        let is_refusal = self.verdict == Verdict::Refused;
        let output = if is_refusal { String::new() } else { self.text.clone() };
        let mut events = vec![Event::Returned(Return::new(&self.id, output, self.verdict))];
        if is_refusal {
            read_typed(&self.text, Manner::Refusal, &mut events);
        }
        events
    }
}

impl ToolCall {
    /// An application names its own tools, so only the task list of LangChain and deepagents is known for what it is.
    fn into_event(self) -> Event {
        let intent = (self.tool == "write_todos" && self.input["todos"].is_array())
            .then(|| Intent::SetTodos { todos: json::todos(&self.input["todos"]) });
        Event::Called(Call::new(&self.id, &self.tool, &json::flatten(self.input), intent))
    }
}
