//! Folds a shell command that has run into the working state.

use super::calls::MAX_LABEL_CHARS;
use super::checks::Check;
use super::{Ledger, shell};
use crate::text::{one_line, width};
use crate::transcript::event::{Return, Verdict};
use baton_scan::redact::Exposure;

/// A call's label starts with the tool's name, and so may have only this much left for the command.
const MIN_COMMAND_ROOM: usize = MAX_LABEL_CHARS - 20;

impl Ledger {
    /// A command as the story names it.
    pub(super) fn shown_command(&self, command: &str) -> String {
        let command = self.work.without_folder(command);
        let is_short = width(&command) <= MIN_COMMAND_ROOM;
        if is_short && !command.contains('\n') {
            return command;
        }
        let line = shell::CommandLine::parse(&command);
        if is_short && !line.has_document() {
            return command;
        }
        let shortened = line.without_inner_scripts();
        // Only a job's label tells which secrets its output holds, so a script that prints one has to stay.
        let exposure = |command: &str, room: usize| Exposure::of_command(&one_line(command, room));
        let of_whole = exposure(&command, MAX_LABEL_CHARS);
        if !of_whole.has_secrets() || exposure(&shortened, MIN_COMMAND_ROOM).covers(&of_whole) {
            shortened
        } else {
            command
        }
    }

    pub(super) fn ran(&mut self, command: &str, result: &Return) {
        let line = shell::CommandLine::parse(command);
        if result.verdict == Verdict::Succeeded && result.exit_code.is_none_or(|code| code == 0) {
            for path in line.changed_files(&result.text) {
                // On Windows its backslashes are slashes by now. Elsewhere the shell took them for escapes.
                if let Some(path) = self.work.inside(&path).filter(|path| !path.contains('\\')) {
                    self.edited(path);
                }
            }
        }
        self.work.read_git_output(&line, result);
        if let Some(identity) = line.checks() {
            let (command, identity) =
                (self.work.without_folder(command), self.work.without_folder(&identity));
            self.checks.add(Check::new(self.turns.current, &command, identity, result));
        }
    }
}
