//! Writes a thread as Codex would, in either dialect.

use crate::session::lines;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Events,
    Items,
}

pub struct Rollout {
    pub rows: Vec<Value>,
    /// The number of the next row.
    pub ordinal: u64,
    dialect: Dialect,
}

impl Rollout {
    pub fn new(dialect: Dialect) -> Self {
        let mut rollout = Self { rows: Vec::new(), ordinal: 0, dialect };
        rollout.row("session_meta", json!({ "id": "s", "cwd": "/shop" }));
        rollout
    }

    pub fn row(&mut self, kind: &str, payload: Value) -> &mut Self {
        let mut row = json!({ "type": kind, "payload": payload });
        if self.dialect == Dialect::Items {
            row["ordinal"] = self.ordinal.into();
        }
        self.ordinal += 1;
        self.rows.push(row);
        self
    }

    pub fn event(&mut self, event: Value) -> &mut Self {
        self.row("event_msg", event)
    }

    pub fn item(&mut self, item: Value) -> &mut Self {
        self.event(json!({ "type": "item_completed", "item": item }))
    }

    /// A message as the model sees it. Only the newer dialect says what kind it is.
    pub fn context(&mut self, role: &str, kind: &str, text: &str) -> &mut Self {
        let mut message = json!({ "type": "message", "role": role, "content": [{ "text": text }] });
        if self.dialect == Dialect::Items {
            message["internal_chat_message_metadata_passthrough"] = json!({ "content_item_kinds": [kind] });
        }
        self.row("response_item", message)
    }

    pub fn begin(&mut self, mode: &str) -> &mut Self {
        self.event(json!({ "type": "task_started", "collaboration_mode_kind": mode, "model_context_window": 258_400 }))
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.begin("default").typed(text)
    }

    pub fn typed(&mut self, text: &str) -> &mut Self {
        self.context("user", "user.text", text);
        match self.dialect {
            Dialect::Events => self.event(json!({ "type": "user_message", "message": text })),
            Dialect::Items => self.item(json!({ "type": "UserMessage", "content": [{ "text": text }] })),
        }
    }

    pub fn stop(&mut self) -> &mut Self {
        self.event(json!({ "type": "turn_aborted", "reason": "interrupted" }))
    }

    pub fn roll_back(&mut self, messages: u32) -> &mut Self {
        self.event(json!({ "type": "thread_rolled_back", "num_turns": messages }))
    }

    /// A prompt that is only an image.
    pub fn image(&mut self, path: &str) -> &mut Self {
        self.begin("default");
        match self.dialect {
            Dialect::Events => {
                self.event(json!({ "type": "user_message", "message": "", "local_images": [path] }))
            }
            Dialect::Items => self
                .item(json!({ "type": "UserMessage", "content": [{ "type": "local_image", "path": path }] })),
        }
    }

    pub fn run(&mut self, command: &str) -> &mut Self {
        self.call("run", "exec_command", json!({ "cmd": command })).framed("run", "exited with code 0", "")
    }

    /// Ends the turn.
    pub fn answer(&mut self, text: &str) -> &mut Self {
        let phase = "final_answer";
        match self.dialect {
            Dialect::Events => {
                self.event(json!({ "type": "agent_message", "message": text, "phase": phase }))
            }
            Dialect::Items => {
                self.item(json!({ "type": "AgentMessage", "content": [{ "text": text }], "phase": phase }))
            }
        };
        self.context("assistant", "unknown", text).event(json!({ "type": "task_complete" }))
    }

    /// Text is the input of a custom tool.
    pub fn call(&mut self, id: &str, tool: &str, input: Value) -> &mut Self {
        let (namespace, name) = tool.split_once('.').unwrap_or(("", tool));
        let mut call = match input {
            Value::String(_) => json!({ "type": "custom_tool_call", "input": input }),
            _ => json!({ "type": "function_call", "arguments": input.to_string() }),
        };
        (call["call_id"], call["namespace"], call["name"]) = (id.into(), namespace.into(), name.into());
        self.row("response_item", call)
    }

    pub fn output(&mut self, id: &str, text: &str) -> &mut Self {
        self.row("response_item", json!({ "type": "function_call_output", "call_id": id, "output": text }))
    }

    /// `status` is the frame's line on the process.
    pub fn framed(&mut self, id: &str, status: &str, text: &str) -> &mut Self {
        self.output(id, &format!("Chunk ID: 1\nWall time: 1 seconds\nProcess {status}\nOutput:\n{text}"))
    }

    pub fn command_ended(&mut self, id: &str, command: &str, code: i32, text: &str) -> &mut Self {
        let mut ending = json!({
            "type": "CommandExecution", "id": id, "process_id": "7", "command": ["/bin/sh", "-c", command],
            "cwd": "file:///shop", "exit_code": code, "aggregated_output": text,
            "status": if code == 0 { "completed" } else { "failed" },
        });
        if self.dialect == Dialect::Items {
            return self.item(ending);
        }
        (ending["type"], ending["call_id"], ending["cwd"]) =
            ("exec_command_end".into(), id.into(), "/shop".into());
        self.event(ending)
    }

    /// Starts the file that keeps the rows before `ordinal`.
    pub fn go_on_from(&mut self, ordinal: u64) -> &mut Self {
        self.ordinal = ordinal;
        self.row(
            "session_meta",
            json!({ "cwd": "/shop", "history_base": { "end_ordinal_exclusive": ordinal } }),
        )
    }

    pub fn text(&self) -> String {
        lines(&self.rows)
    }

    #[track_caller]
    pub fn brief(&self) -> String {
        crate::brief(self.text(), 24_000)
    }
}
