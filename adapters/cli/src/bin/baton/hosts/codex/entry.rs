//! Codex starts this program for its hooks, and as two MCP servers.
//!
//! By default Codex writes its summary, and the hook `SessionStart` adds the brief. With the feature `token_budget` it
//! empties the window instead, and asks the server `notes` what the next should open with. Should that server not
//! answer, the same hook does.

use super::{hook, mcp, notes, reverts, tools};
use anyhow::Result;

/// What Codex starts the program as.
#[derive(Clone, Copy)]
pub enum Entry {
    Hook,
    Notes,
    Tools,
}

pub fn serve(entry: Entry) -> Result<()> {
    match entry {
        Entry::Hook => hook::serve(),
        Entry::Notes => {
            // Codex waits for this server to answer.
            std::thread::spawn(reverts::record_latest);
            mcp::serve(&mut notes::Notes)
        }
        Entry::Tools => mcp::serve(&mut tools::Tools::default()),
    }
}
