//! The adapter for Codex, which starts this program for its hooks and as two MCP servers.
//!
//! By default Codex writes its summary, and the hook `SessionStart` adds the brief. With the feature `token_budget` it
//! empties the window instead, and asks the server `notes` what the next should open with. Should that server not
//! answer, the same hook does.

mod clients;
pub mod config;
mod hook;
mod mcp;
mod notes;
pub mod opening;
mod reverts;
mod rows;
mod task;
mod thread;
mod tools;
mod variables;

use anyhow::Result;

/// What Codex starts the program as.
#[derive(Clone, Copy)]
pub enum Role {
    Hook,
    Notes,
    Tools,
}

pub fn serve(role: Role) -> Result<()> {
    match role {
        Role::Hook => hook::serve(),
        Role::Notes => {
            // Codex waits for this server to answer.
            std::thread::spawn(reverts::record_latest);
            mcp::serve(&mut notes::Notes)
        }
        Role::Tools => mcp::serve(&mut tools::Tools::default()),
    }
}
