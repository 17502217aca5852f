//! The server `baton`: the recall tool, and the hooks that record.
//!
//! It lives as long as its thread is loaded. So a step costs no new process, and no reading of the session's ledger.

use super::mcp::Server;
use super::thread::Thread;
use crate::wording::WORDING;
use anyhow::{Result, bail, ensure};
use baton_guest::Policy;
use baton_guest::extensions::Recording;
use baton_guest::wit::{Moment, ProviderError};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The name by which the model knows the tool.
pub const RECALL: &str = "mcp__baton__recall";
/// Codex tries again after errors that begin so, by default this many times. Its hook does not say whether it will.
const RETRIED_ERRORS: [&str; 2] = ["stream disconnected", "rate limit exceeded"];
const RETRIES: u64 = 5;

#[derive(Default)]
pub struct Tools {
    /// One for each store, since a later terminal may give the thread another `BATON_HOME`.
    policies: BTreeMap<PathBuf, Policy>,
    /// Codex shows nothing from a hook around a request, so these wait for the end of the turn.
    notices: Vec<String>,
}

impl Server for Tools {
    fn listed(&self) -> Vec<Value> {
        vec![json!({
            "name": "recall",
            "description": WORDING.recall_description,
            "inputSchema": { "type": "object", "properties": WORDING.recall_properties },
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
        let about_refusal = match hook["status"] == "failed" {
            true => self.send_moment(path.clone(), Moment::Refused(refusal(hook)))?,
            false => Vec::new(),
        };
        // Codex writes that a turn was stopped only after this hook.
        let is_stopped = hook["event"] == "Interrupt";
        let process = std::process::id().to_string();
        let notices =
            self.send_moment(path, Recording { is_working, is_stopped, process: Some(&process) }.into())?;
        self.notices.extend(notices);
        // Of a hook around a request, Codex shows only why it failed.
        ensure!(about_refusal.is_empty(), about_refusal.join("\n"));
        if hook["event"] != "Stop" || self.notices.is_empty() {
            return Ok(json!({}));
        }
        Ok(json!({ "systemMessage": std::mem::take(&mut self.notices).join("\n") }))
    }

    /// Returns the notices.
    fn send_moment(&mut self, rollout: PathBuf, moment: Moment) -> Result<Vec<String>> {
        let thread = Thread::at(rollout)?;
        let policy = self.policy_of(&thread);
        Ok(thread.task().send_moment(policy, moment)?.for_user)
    }

    fn policy_of(&mut self, thread: &Thread) -> &mut Policy {
        self.policies.entry(thread.disk.store.root().into()).or_default()
    }
}

/// An error that Codex may get past goes without its text.
fn refusal(hook: &Value) -> ProviderError {
    let message = hook["error"].as_str().unwrap_or_default();
    let is_retried = RETRIED_ERRORS.iter().any(|start| message.starts_with(start))
        && hook["attempt"].as_u64().is_some_and(|attempt| attempt <= RETRIES);
    ProviderError { status: None, message: if is_retried { String::new() } else { message.into() } }
}
