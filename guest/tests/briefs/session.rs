//! Writes a session as Claude Code would.

use serde_json::{Value, json};
use std::time::{Duration, UNIX_EPOCH};

#[derive(Default)]
pub struct Session {
    pub rows: Vec<Value>,
    /// The row that the next one follows.
    pub leaf: Option<String>,
    pub name: String,
    /// Rows carry this time, if it is set.
    pub now_ms: Option<u64>,
    /// How many rows at the start are no longer in the file.
    pub lost_rows: usize,
}

impl Session {
    pub fn row(&mut self, mut row: Value) -> &mut Self {
        let id = format!("row-{}{}", self.name, self.rows.len());
        if let Some(now_ms) = self.now_ms {
            let time = UNIX_EPOCH + Duration::from_millis(now_ms);
            row["timestamp"] = json!(humantime::format_rfc3339_millis(time).to_string());
        }
        row["parentUuid"] = json!(self.leaf.replace(id.clone()));
        (row["uuid"], row["sessionId"], row["cwd"]) = (json!(id), json!(self.name), json!("/shop"));
        self.rows.push(row);
        self
    }

    pub fn user(&mut self, text: &str) -> &mut Self {
        self.row(json!({ "type": "user", "message": { "role": "user", "content": text } }))
    }

    pub fn agent(&mut self, text: &str) -> &mut Self {
        self.assistant(json!({ "type": "text", "text": text }), "end_turn")
    }

    pub fn call(&mut self, tool: &str, input: Value) -> &mut Self {
        let id = format!("call-{}", self.rows.len());
        self.assistant(json!({ "type": "tool_use", "id": id, "name": tool, "input": input }), "tool_use")
    }

    pub fn bash(&mut self, command: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }))
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.call(
            "Edit",
            json!({ "file_path": format!("/shop/{path}"), "old_string": "a", "new_string": "b" }),
        )
    }

    pub fn gives(&mut self, text: &str) -> &mut Self {
        self.result(text, false)
    }

    pub fn fails(&mut self, text: &str) -> &mut Self {
        self.result(text, true)
    }

    /// Takes back the last prompts of the live branch. Nothing is written.
    pub fn rewind(&mut self, mut prompts: usize) -> &mut Self {
        while prompts > 0
            && let Some(row) = self.rows.iter().find(|row| row["uuid"].as_str() == self.leaf.as_deref())
        {
            let text = row["message"]["content"].as_str().filter(|_| row["type"] == "user");
            prompts -= usize::from(text.is_some_and(|text| !text.starts_with(['<', '['])));
            self.leaf = row["parentUuid"].as_str().map(Into::into);
        }
        self
    }

    /// As Claude Code does, it copies the live branch from the latest compaction on.
    pub fn fork(&self) -> Self {
        let (mut rows, mut next) = (Vec::new(), self.leaf.as_deref());
        while let Some(row) = self.rows.iter().find(|row| next.is_some() && row["uuid"].as_str() == next) {
            rows.insert(0, row.clone());
            next = row["parentUuid"].as_str().filter(|_| row["subtype"] != "compact_boundary");
        }
        Self { rows, leaf: self.leaf.clone(), ..Self::default() }
    }

    /// Adds a field to the last row.
    pub fn with(&mut self, name: &str, value: Value) -> &mut Self {
        self.rows.last_mut().unwrap()[name] = value;
        self
    }

    pub fn queue(&mut self, operation: &str, text: &str) -> &mut Self {
        self.rows.push(json!({ "type": "queue-operation", "operation": operation, "content": text }));
        self
    }

    /// Answered requests, no two alike.
    pub fn chores(&mut self, count: usize) -> &mut Self {
        const VERBS: [&str; 5] = ["Rename", "Explain", "Simplify", "Document", "Profile"];
        const THINGS: [&str; 7] = ["basket", "coupon", "invoice", "search", "stock", "refund", "shipping"];
        for _ in 0..count {
            let number = self.rows.len() / 2;
            let (verb, thing) = (VERBS[number % 5], THINGS[number % 7]);
            self.user(&format!("{verb} the {thing} handler number {number} and show me the result."));
            self.agent(&format!("Handler {number} is ready."));
        }
        self
    }

    pub fn text(&self) -> String {
        lines(&self.rows[self.lost_rows..])
    }

    #[track_caller]
    pub fn brief(&self) -> String {
        crate::brief(self.text(), 24_000)
    }

    fn assistant(&mut self, block: Value, stop_reason: &str) -> &mut Self {
        let message = json!({ "role": "assistant", "content": [block], "stop_reason": stop_reason });
        self.row(json!({ "type": "assistant", "message": message }))
    }

    /// Answers the call in the last row.
    fn result(&mut self, text: &str, is_error: bool) -> &mut Self {
        let call = self.rows.iter().rev().find_map(|row| row["message"]["content"][0].get("id"));
        let block =
            json!({ "type": "tool_result", "tool_use_id": call, "content": text, "is_error": is_error });
        self.row(json!({ "type": "user", "message": { "role": "user", "content": [block] } }))
    }
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub fn asked(prompt: &str) -> Session {
    let mut session = Session::default();
    session.user(prompt);
    session
}
