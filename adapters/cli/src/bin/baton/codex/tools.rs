//! The server `baton`: the recall tool, and the hooks that record.
//!
//! It lives as long as its thread is loaded. So a step costs no new process, and no reading of the session's ledger.

use super::mcp::Server;
use super::thread::Thread;
use crate::wording;
use anyhow::{Result, bail, ensure};
use baton_guest::Policy;
use baton_guest::extensions::Recording;
use baton_guest::wit::{Moment, ProviderError};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The name by which the model knows the tool.
pub const RECALL: &str = "mcp__baton__recall";

#[derive(Default)]
pub struct Tools {
    /// One for each store, since a later terminal may give the thread another `BATON_HOME`.
    policies: BTreeMap<PathBuf, Policy>,
    /// Codex shows nothing from a hook around a request, so these wait for the end of the turn.
    notices: Vec<String>,
}

impl Server for Tools {
    fn listed(&self) -> Vec<Value> {
        let properties = json!({
            "query": { "type": "string", "description": wording("recall_query") },
            "step": { "type": "integer", "description": wording("recall_step") },
            "turn": { "type": "integer", "description": wording("recall_turn") },
            "page": { "type": "integer", "description": wording("recall_page") },
            "since": { "type": "string", "description": wording("recall_since") },
            "until": { "type": "string", "description": wording("recall_until") },
        });
        vec![json!({
            "name": "recall",
            "description": wording("recall_description"),
            "inputSchema": { "type": "object", "properties": properties },
            // Without these, Codex asks the user before each call.
            "annotations": { "readOnlyHint": true, "openWorldHint": false },
        })]
    }

    fn call(&mut self, tool: &str, arguments: &Value, thread: &str) -> Result<String> {
        match tool {
            "recall" => {
                let thread = Thread::find(thread)?;
                let policy = self.policy_of(&thread);
                let answer = thread.task().recall(policy, arguments)?.answer();
                ensure!(!answer.failed, answer.text);
                Ok(answer.text)
            }
            "record" => Ok(self.record(arguments)?.to_string()),
            _ => bail!("there is no tool `{tool}`"),
        }
    }
}

impl Tools {
    /// `hook` holds what `hooks.json` passes on. Returns the hook's output.
    fn record(&mut self, hook: &Value) -> Result<Value> {
        // A thread that Codex does not save has no path.
        let Some(path) = hook["transcript_path"].as_str().map(PathBuf::from) else { return Ok(json!({})) };
        // No hook follows a request that has failed for good, as at a usage limit.
        let is_working = hook["event"] == "PreModelRequest" || hook["status"] == "completed";
        if hook["status"] == "failed" {
            let refusal = Moment::Refused(ProviderError { status: None, message: String::new() });
            self.mark(path.clone(), refusal)?;
        }
        // Codex writes that a turn was stopped only after this hook.
        let is_stopped = hook["event"] == "Interrupt";
        let process = std::process::id().to_string();
        self.mark(path, Recording { is_working, is_stopped, process: Some(&process) }.into())?;
        if hook["event"] != "Stop" || self.notices.is_empty() {
            return Ok(json!({}));
        }
        Ok(json!({ "systemMessage": std::mem::take(&mut self.notices).join("\n") }))
    }

    fn mark(&mut self, rollout: PathBuf, moment: Moment) -> Result<()> {
        let thread = Thread::at(rollout)?;
        let policy = self.policy_of(&thread);
        let output = thread.task().mark(policy, moment)?;
        self.notices.extend(output.for_user);
        Ok(())
    }

    fn policy_of(&mut self, thread: &Thread) -> &mut Policy {
        self.policies.entry(thread.disk.store.root().into()).or_default()
    }
}
