//! Records that the user has gone back in a thread.
//!
//! Codex 0.177 runs no hook at a revert. But it starts the server `notes` anew, just after it has begun the thread's
//! next file. It does not tell the server which thread that is.

use super::Codex;
use super::thread::Thread;
use crate::hosts::Host;
use crate::{or_tell, tell};
use anyhow::{Context, Result};
use baton_cli::Rollout;
use baton_guest::Policy;
use baton_guest::extensions::Recording;
use std::fs;
use std::time::Duration;

const RECENT: Duration = Duration::from_secs(30);

/// A failure in one thread does not stop the others.
pub fn record_latest() {
    let rollouts = Codex.home().into_iter().flat_map(|home| Rollout::latest_in(&home));
    for rollout in rollouts.filter(is_just_reverted) {
        or_tell(record(&rollout).with_context(|| format!("cannot record the revert of {}", rollout.thread)));
    }
}

fn record(rollout: &Rollout) -> Result<()> {
    let task = Thread::at(rollout.path.clone())?.task();
    let output = task.send_moment(&mut Policy::default(), Recording::default().into())?;
    output.for_user.iter().for_each(|notice| tell(notice));
    Ok(())
}

/// Once a turn has begun in the file, its own hooks record it.
fn is_just_reverted(rollout: &Rollout) -> bool {
    let age = || fs::metadata(&rollout.path).ok()?.modified().ok()?.elapsed().ok();
    rollout.follows_revert()
        && age().is_some_and(|age| age < RECENT)
        && !or_tell(fs::read_to_string(&rollout.path)).is_some_and(|rows| rows.contains("\"task_started\""))
}
