//! The server `notes`. With `token_budget` on, Codex calls its `thread_hint` as it builds each window.

use super::mcp::Server;
use super::thread::Thread;
use crate::{or_tell, tell};
use anyhow::{Result, ensure};
use baton_guest::Policy;
use serde_json::Value;

pub struct Notes;

impl Server for Notes {
    fn listed(&self) -> Vec<Value> {
        Vec::new()
    }

    fn call(&mut self, tool: &str, _arguments: &Value, thread: &str) -> Result<String> {
        ensure!(tool == "thread_hint", "there is no tool `{tool}`");
        // Codex would put the text of an error before the model. `PreCompact` has told the user of it.
        Ok(or_tell(brief(thread)).unwrap_or_default())
    }
}

fn brief(thread: &str) -> Result<String> {
    let thread = Thread::find(thread)?;
    if !thread.rows()?.has_begun()? {
        return Ok(String::new());
    }
    let output = thread.task().refill(&mut Policy::default())?;
    output.for_user.iter().for_each(|notice| tell(notice));
    Ok(output.for_model.concat())
}
