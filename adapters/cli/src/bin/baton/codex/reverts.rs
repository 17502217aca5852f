//! Records that the user has gone back in a thread.
//!
//! Codex 0.177 runs no hook at a revert. But it starts the server `notes` anew, just after it has begun the thread's
//! next file. It does not tell the server which thread that is.

use super::thread::Thread;
use crate::hosts::Host;
use crate::hosts::codex::Codex;
use anyhow::{Context, Result};
use baton_cli::Rollout;
use baton_guest::Policy;
use baton_guest::extensions::Recording;
use std::fs;
use std::time::Duration;

const RECENT: Duration = Duration::from_secs(30);

pub fn record_latest() -> Result<()> {
    let home = Codex.home().context("no home folder is known")?;
    for rollout in Rollout::latest_in(&home).into_iter().filter(is_just_reverted) {
        Thread::at(rollout.path)?.task().mark(&mut Policy::default(), Recording::default().into())?;
    }
    Ok(())
}

/// Once a turn has begun in the file, its own hooks record it.
fn is_just_reverted(rollout: &Rollout) -> bool {
    let age = || fs::metadata(&rollout.path).ok()?.modified().ok()?.elapsed().ok();
    rollout.follows_revert()
        && age().is_some_and(|age| age < RECENT)
        && fs::read_to_string(&rollout.path).is_ok_and(|rows| !rows.contains("\"task_started\""))
}
