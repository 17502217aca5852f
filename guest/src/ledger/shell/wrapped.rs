//! Finds a program in a command line, however indirectly it is run.

use super::{CONTROL_WORDS, CommandLine, LineCommand};
use crate::text::file_name;

/// These run a command that is among their arguments.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "elif", "!", "timeout", "xargs", "parallel", "find", "watch", "nohup", "nice", "stdbuf", "exec", "eval", "command",
    "doas", "ssh", "docker", "sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd", "wsl",
];
/// How many scripts within scripts are followed.
const MAX_DEPTH: usize = 3;

impl CommandLine<'_> {
    /// As `runs`, but also in a loop or a condition, through a wrapper, in an inner script or in a substitution.
    pub fn may_run(&self, name: &str, verbs: &[&str]) -> bool {
        let mut substitutions = self.text.split("$(").skip(1).filter_map(|rest| rest.split(')').next());
        self.may_run_within(name, verbs, MAX_DEPTH)
            || substitutions.any(|inner| CommandLine::parse(inner).may_run_within(name, verbs, MAX_DEPTH))
    }

    fn may_run_within(&self, name: &str, verbs: &[&str], depth: usize) -> bool {
        let is_name = |word: &String| file_name(word).trim_end_matches(".exe") == name;
        let has_verb = |words: &[String]| words.iter().any(|word| verbs.contains(&word.as_str()));
        let is_script_that_does = |word: &String| {
            depth > 0
                && word.contains(name)
                && CommandLine::parse(word).may_run_within(name, verbs, depth - 1)
        };
        self.steps.iter().any(|step| {
            let words = &step.command.words;
            let start = words.iter().position(is_name).filter(|at| *at == 0 || step.is_wrapper());
            start.is_some_and(|at| has_verb(&words[at..]))
                || (step.is_wrapper()
                    && words.iter().chain([&step.command.document]).any(is_script_that_does))
        })
    }
}

impl LineCommand {
    /// A program that starts with a dash is an option of a prefix, as in `sudo -u dev`.
    fn is_wrapper(&self) -> bool {
        let program = self.program();
        WRAPPERS.contains(&program) || CONTROL_WORDS.contains(&program) || program.starts_with('-')
    }
}
