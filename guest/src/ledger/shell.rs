//! What a shell command and its output say about the work.

use crate::text::one_line;

#[rustfmt::skip]
const CHECKERS: &[&str] = &[
    "pytest", "tox", "nox", "mypy", "pyright", "ruff", "flake8", "pylint", "jest", "vitest", "mocha", "tsc", "tsgo",
    "eslint", "biome", "golangci-lint", "rspec", "rubocop", "phpunit", "ctest", "xcodebuild", "swiftlint", "shellcheck",
    "unittest", "playwright", "clippy", "nextest", "vet", "make",
];
const CHECK_TASKS: [&str; 7] = ["test", "lint", "check", "build", "typecheck", "verify", "compile"];
/// Programs that run no check, whatever their arguments say.
#[rustfmt::skip]
const OTHER_PROGRAMS: &[&str] = &[
    "git", "gh", "cd", "ls", "cat", "echo", "grep", "rg", "find", "sed", "awk", "head", "tail", "mkdir", "rm", "mv", "cp",
    "test", "which", "wc", "touch", "chmod", "curl", "if", "for", "printf", "diff", "tree", "stat", "pkill", "sleep",
];

/// The part of `command` that runs tests, a linter or a build, if any does.
pub fn check_in(command: &str) -> Option<String> {
    // What follows a quote that its line leaves open is text, such as a commit's message.
    let mut is_quoted = false;
    let lines = command.split("<<").next()?.lines();
    let lines =
        lines.take_while(|line| !std::mem::replace(&mut is_quoted, line.matches('"').count() % 2 == 1));
    let steps = lines.flat_map(|line| line.split("&&")).flat_map(|step| step.split(';'));
    let steps = steps.filter_map(|step| Some(step.split('|').next()?.trim()));
    let mut kept: Vec<&str> = steps.filter(|step| step.starts_with("cd ") || is_check(step)).collect();
    kept.truncate(kept.iter().rposition(|step| !step.starts_with("cd "))? + 1);
    Some(kept.join(" && ").replace("2>&1", ""))
}

/// The folder that a check runs in, and its first words without their options.
pub fn tool_of(check: &str) -> (&str, String) {
    let (folder, rest) = check.split_once(" && ").filter(|_| check.starts_with("cd ")).unwrap_or(("", check));
    (folder, rest.split(' ').take_while(|word| !word.starts_with(['-', '.'])).take(3).collect())
}

fn is_check(step: &str) -> bool {
    let words = step.split_whitespace().skip_while(|word| word.contains('='));
    let words: Vec<&str> = words.take_while(|word| !word.starts_with(['"', '\'', '#'])).take(5).collect();
    let Some(program) = words.first().and_then(|path| path.rsplit('/').next()) else { return false };
    let is_task =
        |word: &&str| word.split([':', '-', '.', '_']).next().is_some_and(|task| CHECK_TASKS.contains(&task));
    !OTHER_PROGRAMS.contains(&program)
        && !words.iter().any(|word| ["install", "add", "--version", "--help"].contains(word))
        && (CHECKERS.contains(&program)
            || is_task(&program)
            || words[1..].iter().any(|word| CHECKERS.contains(word) || is_task(word)))
}

/// A pipe into `tail` hides the exit code, but not the lines that report a failure.
pub fn shows_failure(output: &str) -> bool {
    let is_logged_by_a_test =
        |line: &str| line.trim_start().starts_with("ERROR") && output.contains(" passed");
    output.lines().any(|line| reports_failure(line) && !is_logged_by_a_test(line))
}

fn reports_failure(line: &str) -> bool {
    let line = line.trim_start();
    let counts_failures = |word: &str| {
        line.contains(word)
            .then(|| line.split_once(word))
            .flatten()
            .and_then(|(before, _)| before.rsplit([' ', '(']).next()?.parse::<u32>().ok())
            .is_some_and(|count| count > 0)
    };
    [
        "FAIL",
        "--- FAIL",
        "error:",
        "error[",
        "Error:",
        "ERROR",
        "panic:",
        "fatal:",
        "npm error",
        "<tool_use_error>",
    ]
    .iter()
    .any(|start| line.starts_with(start))
        || [": error", "error TS", "FAILED", "ERROR task failed"].iter().any(|mark| line.contains(mark))
        || [" failed", " failing", " error"].iter().any(|word| counts_failures(word))
}

/// The line or two that say how a command ended.
pub fn gist(output: &str, failed: bool) -> String {
    let is_noise = |line: &str| {
        !line.contains(char::is_alphanumeric)
            || ["Exit code ", "Command exited with", "Wall time", "hint:"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    let mut lines = output.lines().map(str::trim).filter(|line| !is_noise(line));
    let names_place = |line: &&str| {
        line.split(':').nth(1).is_some_and(|number| number.parse::<u32>().is_ok()) && line.contains(": ")
    };
    let telling = match failed {
        true => {
            lines.clone().find(|line| names_place(line) || line.contains("CONFLICT") || reports_failure(line))
        }
        false => lines
            .clone()
            .rfind(|line| [" passed", " passing", "0 issues"].iter().any(|sign| line.contains(sign))),
    };
    let gist = match (telling, lines.next_back()) {
        (Some(telling), Some(last)) if failed && telling != last => {
            format!("{} … {}", one_line(telling, 180), one_line(last, 80))
        }
        // The last line of a success is seldom its result.
        (telling, last) => {
            one_line(telling.or(last.filter(|_| failed)).unwrap_or_default(), if failed { 220 } else { 100 })
        }
    };
    gist.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
}

/// The commits that `git commit` reported, each as its branch and "hash subject".
pub fn commits<'a>(command: &str, output: &'a str) -> impl Iterator<Item = (&'a str, String)> {
    let is_commit = command.contains("git")
        && ["commit", "cherry-pick", "revert"].iter().any(|verb| command.contains(verb));
    output.lines().take_while(move |_| is_commit).filter_map(|line| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (branch, hash) = place.rsplit_once(' ')?;
        let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash
            .then(|| (branch.trim_end_matches(" (root-commit)"), one_line(&format!("{hash} {subject}"), 110)))
    })
}

pub fn opened_pull_request<'a>(command: &str, output: &'a str) -> Option<&'a str> {
    let mut words = command.contains("pr create").then(|| output.split_whitespace())?;
    words
        .rfind(|word| word.starts_with("https://") && word.contains("/pull/") && !word.contains("/pull/new/"))
}
