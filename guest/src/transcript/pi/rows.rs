//! The fields of pi's rows that Baton reads.

use crate::transcript::json::Content;
use crate::transcript::tally::Tokens;
use baton_scan::fields;
use serde_json::Value;

#[derive(Default)]
pub struct Row {
    pub kind: String,
    pub id: Option<String>,
    pub parent_id: Option<Option<String>>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub name: Option<String>,
    pub model: Option<String>,
    pub summary: Option<String>,
    pub custom_type: Option<String>,
    pub content: Content,
    pub attribution: Option<String>,
    pub details: Details,
    pub data: Overlay,
    pub message: Message,
    /// Of the request for a summary.
    pub usage: Option<Usage>,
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
    b"attribution" => attribution,
    b"details" => details,
    b"data" => data,
    b"message" => message,
    b"usage" => usage,
});

/// What Baton's adapter stores when it replaces the context without a compaction.
#[derive(Default)]
pub struct Overlay {
    pub brief: Option<String>,
}

fields!(Overlay { b"brief" => brief });

#[derive(Default)]
pub struct Message {
    pub role: String,
    pub content: Content,
    pub attribution: Option<String>,
    pub synthetic: bool,
    pub stop_reason: Option<String>,
    pub usage: Option<Usage>,
    pub tool_call_id: Option<String>,
    pub tool_name: Option<String>,
    pub is_error: bool,
    pub details: Details,
    /// With a script's result: the `calls` that it made, which have no rows of their own.
    pub nested_calls: Value,
    pub command: Option<String>,
    pub output: Option<String>,
    pub is_withheld: bool,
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
    b"nestedCalls" => nested_calls,
    b"command" => command,
    b"output" => output,
    b"excludeFromContext" => is_withheld,
});

#[derive(Default)]
pub struct Usage {
    pub input: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub output: Option<f64>,
}

fields!(Usage { b"input" => input, b"cacheRead" => cache_read, b"cacheWrite" => cache_write, b"output" => output });

impl Usage {
    pub fn tokens(&self) -> Tokens {
        Tokens::new(self.input, self.cache_write, self.cache_read, self.output)
    }
}

#[derive(Default)]
pub struct Details {
    pub phases: Value,
    pub job: Value,
    pub selected_options: Value,
    pub custom_input: Value,
    pub question: Value,
    pub results: Value,
    pub timed_out: bool,
    pub name: Option<String>,
    pub path: Option<String>,
    pub args: Option<String>,
}

fields!(Details {
    b"phases" => phases,
    b"async" => job,
    b"selectedOptions" => selected_options,
    b"customInput" => custom_input,
    b"question" => question,
    b"results" => results,
    b"timedOut" => timed_out,
    b"name" => name,
    b"path" => path,
    b"args" => args,
});
