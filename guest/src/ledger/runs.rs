//! Folds a shell command that has run into the working state.

use super::checks::Check;
use super::{Ledger, shell};
use crate::transcript::event::{Return, Verdict};

impl Ledger {
    /// A command as the story names it.
    pub(super) fn shown_command(&self, command: &str) -> String {
        self.work.without_folder(command)
    }

    pub(super) fn ran(&mut self, command: &str, result: &Return) {
        let line = shell::CommandLine::parse(command);
        if result.verdict == Verdict::Succeeded {
            let paths = line.changed_files().into_iter().map(|path| self.work.inside(&path));
            paths.flatten().collect::<Vec<_>>().into_iter().for_each(|path| self.edited(path));
        }
        self.work.read_git_output(&line, result);
        if let Some(identity) = line.checks() {
            let (command, identity) =
                (self.work.without_folder(command), self.work.without_folder(&identity));
            self.checks.add(Check::new(self.turns.current, &command, identity, result));
        }
    }
}
