//! The fields of Claude Code's rows that Baton reads.

use super::authorship::StatedAuthor;
use crate::text::fingerprint;
use crate::transcript::json::{self, Content};
use crate::transcript::tally::{Bill, Tokens};
use baton_scan::fields;
use serde_json::Value;

#[derive(Default)]
pub struct Row {
    pub kind: String,
    pub subtype: Option<String>,
    pub uuid: Option<String>,
    pub parent_uuid: Option<Option<String>>,
    pub copy_of: Option<String>,
    pub request_id: Option<String>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub permission_mode: Option<String>,
    pub is_sidechain: bool,
    pub agent_id: Option<()>,
    pub image_paste_ids: Vec<()>,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
    pub row_source: Option<String>,
    pub prompt_source: Option<String>,
    pub interrupted_by_shutdown: bool,
    pub tool_call_ended: Option<String>,
    pub tool_denial_kind: Option<String>,
    pub parent_tool_use_id: Option<String>,
    pub origin: Value,
    pub plan_content: Option<String>,
    pub source_tool_use_id: Option<String>,
    pub message: Message,
    pub tool_use_result: Details,
    pub attachment: Attachment,
    pub operation: Option<String>,
    pub reason: Option<String>,
    pub content: Content,
    pub custom_title: Option<String>,
    pub pr_url: Option<String>,
    pub data: Progress,
}

fields!(Row {
    b"type" => kind,
    b"subtype" => subtype,
    b"uuid" => uuid,
    b"parentUuid" => parent_uuid,
    b"copyOf" => copy_of,
    b"requestId" => request_id,
    b"timestamp" => timestamp,
    b"cwd" => cwd,
    b"gitBranch" => git_branch,
    b"permissionMode" => permission_mode,
    b"isSidechain" => is_sidechain,
    b"agentId" => agent_id,
    b"imagePasteIds" => image_paste_ids,
    b"isMeta" => is_meta,
    b"isCompactSummary" => is_compact_summary,
    b"isApiErrorMessage" => is_api_error_message,
    b"rowSource" => row_source,
    b"promptSource" => prompt_source,
    b"interruptedByShutdown" => interrupted_by_shutdown,
    b"toolDenialKind" => tool_denial_kind,
    b"toolCallEnded" => tool_call_ended,
    b"parentToolUseID" => parent_tool_use_id,
    b"origin" => origin,
    b"planContent" => plan_content,
    b"sourceToolUseID" => source_tool_use_id,
    b"message" => message,
    b"toolUseResult" => tool_use_result,
    b"attachment" => attachment,
    b"operation" => operation,
    b"reason" => reason,
    b"content" => content,
    b"customTitle" | b"aiTitle" => custom_title,
    b"prUrl" => pr_url,
    b"data" => data,
});

impl Row {
    pub fn source(&self) -> StatedAuthor {
        let is_hosts = self.is_meta || matches!(self.row_source.as_deref(), Some("hook" | "harness"));
        match StatedAuthor::of(&self.origin) {
            _ if is_hosts => StatedAuthor::NotTheUser,
            StatedAuthor::Unstated if self.prompt_source.as_deref() == Some("typed") => {
                StatedAuthor::Keyboard
            }
            source => source,
        }
    }

    /// Each block of a reply has a row, and each of those has the request's counts.
    pub fn bill(&self) -> Option<Bill> {
        let usage = self.message.usage.as_ref()?;
        let id = [&self.message.id, &self.request_id, &self.copy_of, &self.uuid].into_iter().flatten().next();
        Some(Bill {
            id: id.map(fingerprint),
            context_tokens: usage.context_tokens(),
            is_subagents: self.is_sidechain,
            ..Bill::of_step(usage.tokens())
        })
    }
}

#[derive(Default)]
pub struct Message {
    pub id: Option<String>,
    pub content: Content,
    pub model: Option<String>,
    pub stop_reason: Option<String>,
    pub usage: Option<Usage>,
}

fields!(Message {
    b"id" => id,
    b"content" => content,
    b"model" => model,
    b"stop_reason" => stop_reason,
    b"usage" => usage,
});

#[derive(Default)]
pub struct Usage {
    pub input_tokens: Option<f64>,
    pub cache_read_input_tokens: Option<f64>,
    pub cache_creation_input_tokens: Option<f64>,
    pub cache_creation: CacheCreation,
    pub output_tokens: Option<f64>,
    /// Where the provider loops on its own side, as with the advisor, it lists each pass and sums the counts above.
    pub iterations: Vec<Usage>,
    /// Of a pass: `message`, or the kind of side request that it was.
    pub kind: String,
}

fields!(Usage {
    b"input_tokens" => input_tokens,
    b"cache_read_input_tokens" => cache_read_input_tokens,
    b"cache_creation_input_tokens" => cache_creation_input_tokens,
    b"cache_creation" => cache_creation,
    b"output_tokens" => output_tokens,
    b"iterations" => iterations,
    b"type" => kind,
});

#[derive(Default)]
pub struct CacheCreation {
    pub for_an_hour: Option<f64>,
}

fields!(CacheCreation { b"ephemeral_1h_input_tokens" => for_an_hour });

impl Usage {
    fn tokens(&self) -> Tokens {
        let (written, read) = (self.cache_creation_input_tokens, self.cache_read_input_tokens);
        Tokens::new(self.input_tokens, written, read, self.output_tokens)
            .with_hour_cache(self.cache_creation.for_an_hour)
    }

    /// The size of the context that the reply was written on.
    pub fn context_tokens(&self) -> u32 {
        let is_side_request = |pass: &Usage| matches!(pass.kind.as_str(), "advisor_message" | "compaction");
        let last = self.iterations.iter().rfind(|pass| !is_side_request(pass)).unwrap_or(self);
        json::tokens(&[last.input_tokens, last.cache_read_input_tokens, last.cache_creation_input_tokens])
    }
}

/// What the host knows of a result beyond its text.
#[derive(Default)]
pub struct Details {
    pub interrupted: bool,
    pub return_code_interpretation: Option<()>,
    pub background_task_id: Option<String>,
    pub output_file: Option<String>,
    pub agent_id: Option<String>,
    pub is_async: bool,
    pub status: Option<String>,
    pub success: bool,
    pub name: Option<String>,
    pub task: Value,
    pub tasks: Value,
    pub questions: Value,
    pub answers: Value,
    pub annotations: Value,
    pub plan: Option<String>,
    pub file_path: Option<String>,
    pub matches: Vec<String>,
}

fields!(Details {
    b"interrupted" => interrupted,
    b"returnCodeInterpretation" => return_code_interpretation,
    b"backgroundTaskId" => background_task_id,
    b"outputFile" | b"backgroundOutputPath" => output_file,
    b"agentId" => agent_id,
    b"isAsync" => is_async,
    b"status" => status,
    b"success" => success,
    b"name" => name,
    b"task" => task,
    b"tasks" => tasks,
    b"questions" => questions,
    b"answers" => answers,
    b"annotations" => annotations,
    b"plan" => plan,
    b"filePath" => file_path,
    b"matches" => matches,
});

#[derive(Default)]
pub struct Progress {
    pub kind: String,
    pub hook_event: String,
    pub subagent_row: SubagentRow,
}

fields!(Progress { b"type" => kind, b"hookEvent" => hook_event, b"message" => subagent_row });

#[derive(Default)]
pub struct SubagentRow {
    pub message: Message,
}

fields!(SubagentRow { b"message" => message });

#[derive(Default)]
pub struct Attachment {
    pub kind: String,
    pub prompt: Content,
    pub command_mode: Option<String>,
    pub is_meta: bool,
    pub origin: Value,
    pub content: Value,
    pub path: Option<String>,
    pub skills: Value,
}

fields!(Attachment {
    b"type" => kind,
    b"prompt" => prompt,
    b"commandMode" => command_mode,
    b"isMeta" => is_meta,
    b"origin" => origin,
    b"content" => content,
    b"path" => path,
    b"skills" => skills,
});
