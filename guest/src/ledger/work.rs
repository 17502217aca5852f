//! What tool calls have done to the project.

use super::{keep_last, shell};
use crate::redact::redact;
use crate::text::{one_line, printable};
use serde::{Deserialize, Serialize};

const MAX_FILES: usize = 400;
const MAX_READ_FILES: usize = 12;
const MAX_COMMITS: usize = 30;
/// After this many turns, a check of files that have changed since tells nothing.
const CHECK_TURNS: u32 = 5;
const MAX_CHECKS: usize = 4;
const MAX_STEPS: usize = 10;

/// Each list has the latest last.
#[derive(Default, Serialize, Deserialize)]
pub struct Work {
    pub folder: Option<String>,
    pub branch: Option<String>,
    pub changed: Vec<String>,
    pub read: Vec<String>,
    pub commits: Vec<String>,
    /// How many of `changed` were edited after the last commit.
    pub changed_since_commit: usize,
    pub pull_requests: Vec<String>,
    pub checks: Vec<Check>,
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub turn: u32,
    pub command: String,
    pub failed: bool,
    pub gist: String,
    pub edited_since: bool,
}

/// One of the latest tool calls.
#[derive(Serialize, Deserialize)]
pub struct Step {
    pub turn: u32,
    pub label: String,
    /// Why it failed, until the same call or an edit of the same file succeeds.
    pub error: Option<String>,
    pub failed: bool,
}

impl Check {
    /// A later run of the same tool replaces it, unless that would hide a failure which it may not cover.
    fn is_settled_by(&self, command: &str) -> bool {
        let is_rerun = command == self.command || command.split(" && ").any(|part| part == self.command);
        let may_still_fail = self.failed && (!self.edited_since || command.starts_with(&self.command));
        is_rerun || (!may_still_fail && shell::tool_of(command) == shell::tool_of(&self.command))
    }
}

impl Work {
    /// `path`, relative to the project if it is inside.
    pub fn relative(&self, path: &str) -> String {
        let inside =
            self.folder.as_deref().and_then(|folder| path.strip_prefix(folder.trim_end_matches(['/', '\\'])));
        let path = inside
            .and_then(|rest| rest.strip_prefix(['/', '\\']))
            .or(path.strip_prefix("./"))
            .unwrap_or(path);
        one_line(&redact(path), 400)
    }

    /// `command` on one line, without the project's path.
    pub fn short_command(&self, command: &str) -> String {
        let mut command = redact(command).into_owned();
        if let Some(folder) =
            self.folder.as_deref().filter(|folder| folder.len() > 1 && command.contains(folder))
        {
            command = command.replace(&format!("cd {folder} && "), "").replace(&format!("{folder}/"), "");
        }
        one_line(&command, 130)
    }

    pub fn edited(&mut self, path: String) {
        let uncommitted = &self.changed[self.changed.len().saturating_sub(self.changed_since_commit)..];
        self.changed_since_commit += usize::from(!uncommitted.contains(&path));
        self.checks.iter_mut().for_each(|check| check.edited_since = true);
        move_last(&mut self.changed, path, MAX_FILES);
    }

    pub fn looked_at(&mut self, path: String) {
        move_last(&mut self.read, path, MAX_READ_FILES);
    }

    pub fn opened_pull_request(&mut self, address: &str) {
        move_last(&mut self.pull_requests, one_line(&redact(address), 200), 3);
    }

    /// Returns whether the command was a check.
    pub fn ran(&mut self, turn: u32, command: &str, output: &str, failed: bool) -> bool {
        if shell::commits(command, output).next().is_some() {
            for (branch, commit) in shell::commits(command, &redact(output)) {
                self.branch = Some(one_line(branch, 120));
                self.changed_since_commit = 0;
                move_last(&mut self.commits, commit, MAX_COMMITS);
            }
        }
        if let Some(address) = shell::opened_pull_request(command, output) {
            self.opened_pull_request(address);
        }
        let Some(check) = shell::check_in(command) else { return false };
        let output = ends_of(output);
        let failed = failed || shell::shows_failure(&output);
        let command = self.short_command(&check);
        self.checks.retain(|earlier| {
            let is_stale = earlier.edited_since && !failed && earlier.turn + CHECK_TURNS < turn;
            !is_stale && !earlier.is_settled_by(&command)
        });
        self.checks.push(Check {
            turn,
            command,
            failed,
            gist: shell::gist(&output, failed),
            edited_since: false,
        });
        keep_last(&mut self.checks, MAX_CHECKS);
        true
    }

    /// `error` is the output of a failure that no check reports.
    pub fn stepped(&mut self, turn: u32, label: String, failed: bool, error: Option<&str>) {
        for step in self.steps.iter_mut().filter(|step| step.label == label) {
            step.error = None;
        }
        let error = error.map(|output| shell::gist(&ends_of(output), true));
        self.steps.push(Step { turn, label, error, failed });
        keep_last(&mut self.steps, MAX_STEPS);
    }
}

/// The first and last lines of an output, which is where tools say how it went, redacted.
fn ends_of(output: &str) -> String {
    const BYTES: usize = 2_000;
    let head_end = output[..output.floor_char_boundary(BYTES)].rfind('\n').unwrap_or(0);
    let tail_start =
        output[..output.floor_char_boundary(output.len().saturating_sub(BYTES))].rfind('\n').unwrap_or(0);
    let is_whole = tail_start <= head_end || output.contains("PRIVATE KEY");
    let ends = if is_whole { output.into() } else { [&output[..head_end], &output[tail_start..]].concat() };
    redact(&printable(&ends)).into()
}

fn move_last(list: &mut Vec<String>, item: String, limit: usize) {
    list.retain(|earlier| *earlier != item);
    list.push(item);
    keep_last(list, limit);
}
