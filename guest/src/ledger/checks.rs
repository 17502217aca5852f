//! The latest runs of tests, linters and builds. Each is quoted, and none is judged.

use super::keep_last;
use super::shell::CommandLine;
use crate::text::{clip_start, one_line, width};
use crate::transcript::event::{Return, Verdict};
use serde::{Deserialize, Serialize};

const MAX_CHECKS: usize = 4;
const MAX_COMMAND_CHARS: usize = 240;
const MAX_ENDING_CHARS: usize = 500;
/// A shell's status for a program that it cannot find.
const NOT_FOUND: i64 = 127;

/// The latest stands last.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Checks(pub Vec<Check>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub turn: u32,
    /// The whole command line or, if it is long or has a here-document, the part that runs the check.
    pub command: String,
    /// The part that runs the check, by which a later run of it is known.
    pub identity: String,
    pub status: Status,
    /// The end of what the check printed or, where the line does not tell that, of what the whole line did.
    pub ending: String,
    pub edited_since: bool,
}

/// What the host recorded of how the command line ended.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Exit(i64),
    Error,
    NoError,
    Unknown,
}

impl Check {
    pub fn new(turn: u32, command: &str, identity: String, result: &Return) -> Self {
        let flag = if result.verdict == Verdict::Failed { Status::Error } else { Status::NoError };
        let line = CommandLine::parse(command);
        let output = line.check_output(&result.text, result.verdict == Verdict::Succeeded);
        let command = if line.has_document() || width(command) > MAX_COMMAND_CHARS {
            // Another command stays in sight if the quoted output may be that command's.
            line.without_preparation(!output.is_all_their_own)
        } else {
            line.on_one_line()
        };
        Self {
            turn,
            command: one_line(&command, MAX_COMMAND_CHARS),
            identity,
            status: result.exit_code.map_or(flag, Status::Exit),
            ending: clip_start(output.text.trim(), MAX_ENDING_CHARS).into(),
            edited_since: false,
        }
    }

    /// A rerun replaces it. So does another run of its tool once files have changed, unless that one is narrower.
    fn is_replaced_by(&self, later: &Self) -> bool {
        let ((folder, own), (later_folder, other)) =
            (split_folder(&self.identity), split_folder(&later.identity));
        let mut in_same_folder = other.split(" && ").take_while(|part| !part.starts_with("cd "));
        let is_rerun = own == other || in_same_folder.any(|part| part == own);
        let is_narrower = other.starts_with(own);
        let is_newer_run = self.edited_since && !is_narrower && tool_of(other) == tool_of(own);
        folder == later_folder && (is_rerun || is_newer_run || differ_in_launcher(own, other, self.status))
    }
}

/// The `cd` that a check opens with, and the rest.
fn split_folder(identity: &str) -> (&str, &str) {
    identity.split_once(" && ").filter(|_| identity.starts_with("cd ")).unwrap_or(("", identity))
}

/// A launcher is one word, such as `npx`. Where the shell found no program, it may be longer.
fn differ_in_launcher(earlier: &str, later: &str, status: Status) -> bool {
    let launcher =
        earlier.strip_suffix(later).or(later.strip_suffix(earlier)).and_then(|words| words.strip_suffix(' '));
    launcher.is_some_and(|words| !words.contains(' ') || status == Status::Exit(NOT_FOUND))
}

/// A command's first words, without their options.
fn tool_of(command: &str) -> String {
    command.split(' ').take_while(|word| !word.starts_with(['-', '.'])).take(3).collect()
}

impl Checks {
    pub fn add(&mut self, check: Check) {
        self.0.retain(|earlier| !earlier.is_replaced_by(&check));
        self.0.push(check);
        keep_last(&mut self.0, MAX_CHECKS);
    }

    pub fn outdate(&mut self) {
        self.0.iter_mut().for_each(|check| check.edited_since = true);
    }
}
