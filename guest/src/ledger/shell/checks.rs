//! The commands of a line that run tests, a linter or a build.

use super::{CommandLine, LineCommand};

#[rustfmt::skip]
const CHECKERS: &[&str] = &[
    "pytest", "tox", "nox", "mypy", "pyright", "ruff", "flake8", "pylint", "jest", "vitest", "mocha", "tsc", "tsgo",
    "eslint", "biome", "golangci-lint", "rspec", "rubocop", "phpunit", "phpstan", "ctest", "xcodebuild", "swiftlint",
    "shellcheck", "unittest", "playwright", "clippy", "nextest", "vet", "make", "staticcheck", "credo", "dialyzer",
];
const CHECK_TASKS: [&str; 9] =
    ["test", "tests", "lint", "check", "build", "typecheck", "verify", "compile", "analyze"];
/// Programs that run no check, whatever their arguments say.
#[rustfmt::skip]
const OTHER_PROGRAMS: &[&str] = &[
    "git", "gh", "ls", "cat", "echo", "grep", "rg", "find", "sed", "awk", "head", "tail", "mkdir", "rm", "mv", "cp",
    "test", "[", "[[", "which", "command", "type", "wc", "touch", "chmod", "curl", "printf", "diff", "tree", "stat",
    "pkill", "pgrep", "sleep", "tee", "open", "du", "jq", "export", "source",
];

impl CommandLine<'_> {
    /// Its checks, each after a `cd` to its folder if the check before it ran in another.
    pub fn checks(&self) -> Option<String> {
        let (mut parts, mut folder) = (Vec::new(), "");
        for step in self.steps.iter().filter(|step| step.is_check()) {
            if step.folder != folder {
                folder = &step.folder;
                parts.push(format!("cd {}", if folder.is_empty() { "." } else { folder }));
            }
            parts.push(step.arguments().iter().fold(step.program().to_owned(), |all, word| all + " " + word));
        }
        (!parts.is_empty()).then(|| parts.join(" && "))
    }
}

impl LineCommand {
    pub(super) fn is_check(&self) -> bool {
        let arguments =
            self.arguments().iter().take_while(|word| !word.contains(char::is_whitespace)).take(4);
        let words: Vec<&str> = [self.program()].into_iter().chain(arguments.map(String::as_str)).collect();
        let is_task = |word: &str| {
            word.split([':', '-', '.', '_']).next().is_some_and(|task| CHECK_TASKS.contains(&task))
        };
        !self.is_controlled
            && !self.changes_folder()
            && !OTHER_PROGRAMS.contains(&self.program())
            && !words.iter().any(|word| ["install", "add", "version", "--version", "--help"].contains(word))
            && words.iter().any(|word| CHECKERS.contains(word) || is_task(word))
    }
}
