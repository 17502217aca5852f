//! What a shell's command line is for, as far as its words tell.

mod commits;
mod split;

use split::{Command, Link};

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
    "git", "gh", "cd", "ls", "cat", "echo", "grep", "rg", "find", "sed", "awk", "head", "tail", "mkdir", "rm", "mv", "cp",
    "test", "[", "[[", "which", "command", "type", "wc", "touch", "chmod", "curl", "printf", "diff", "tree", "stat",
    "pkill", "pgrep", "sleep", "tee", "open", "du", "jq", "export", "source",
];
/// What follows one of these may run many times, or never.
const CONTROL_WORDS: [&str; 6] = ["if", "for", "while", "until", "case", "function"];
const CONTROL_ENDS: [&str; 3] = ["fi", "done", "esac"];

pub struct CommandLine<'a> {
    text: &'a str,
    /// Those that stand outside every loop and condition.
    commands: Vec<Command>,
}

impl<'a> CommandLine<'a> {
    pub fn parse(line: &'a str) -> Self {
        let mut commands = split::split(line);
        let mut depth = 0_usize;
        commands.retain_mut(|command| {
            let is_prefix = |word: &&String| {
                word.contains('=')
                    || ["do", "then", "else", "{", "time", "sudo", "env"].contains(&word.as_str())
            };
            let prefixes = command.words.iter().take_while(is_prefix).count();
            command.words.drain(..prefixes);
            depth += usize::from(CONTROL_WORDS.contains(&program(command)));
            let is_outside = depth == 0;
            depth = depth.saturating_sub(CONTROL_ENDS.contains(&program(command)).into());
            is_outside
        });
        Self { text: line, commands }
    }

    /// The words of the first command of each pipeline that prints its output, and does not write it to a file.
    pub fn printing_commands(&self) -> impl Iterator<Item = &[String]> {
        let pipelines = self.commands.chunk_by(|_, next| next.link == Link::Pipe);
        let prints = |command: &Command| command.outputs.iter().all(|path| path.starts_with("/dev/"));
        pipelines.filter(move |pipeline| pipeline.iter().all(prints)).map(|pipeline| &pipeline[0].words[..])
    }

    /// Whether it runs `name` with one of `verbs`, as `git` with `commit`.
    pub fn runs(&self, name: &str, verbs: &[&str]) -> bool {
        self.commands.iter().any(|command| {
            program(command) == name && command.words.iter().any(|word| verbs.contains(&word.as_str()))
        })
    }

    /// The commands that run tests, a linter or a build, after the folders that they run in.
    pub fn checks(&self) -> Option<String> {
        let last = self.commands.iter().rposition(is_check)?;
        let kept =
            self.commands[..=last].iter().filter(|command| program(command) == "cd" || is_check(command));
        let spelt = |command: &Command| {
            command.words[1..].iter().fold(program(command).to_owned(), |all, word| all + " " + word)
        };
        Some(kept.map(spelt).collect::<Vec<_>>().join(" && "))
    }

    /// The line as it was written, with `…` for what comes before its last check and is no check, pipe of one, or `cd`.
    pub fn without_preparation(&self) -> String {
        let Some(last) = self.commands.iter().rposition(is_check) else { return self.text.into() };
        let (mut shown, mut end, mut is_kept) = (String::new(), 0, false);
        for command in &self.commands[..=last] {
            is_kept =
                program(command) == "cd" || is_check(command) || (is_kept && command.link == Link::Pipe);
            if is_kept {
                let gap = &self.text[end..command.span.start];
                let is_link = gap.chars().all(|c| c.is_whitespace() || ";&|()".contains(c));
                shown.extend([if is_link { gap } else { " … " }, &self.text[command.span.clone()]]);
                end = command.span.end;
            }
        }
        shown + &self.text[end..]
    }

    /// The files that it names as written, moved or removed, from the folder that it starts in.
    pub fn changed_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for (folder, command) in self.with_folders().take_while(|(_, command)| command.link != Link::Or) {
            // `NUL` is the null device of Windows.
            let outputs = command.outputs.iter().filter(|path| !path.eq_ignore_ascii_case("nul"));
            let paths = outputs.cloned().chain(targets(command)).map(|path| within(&folder, &path));
            files.extend(paths.filter(|path| is_literal(path) && !path.ends_with(['/', '.'])));
        }
        files
    }

    /// Each command with the folder that it runs in, which is empty for the one that the line starts in.
    fn with_folders(&self) -> impl Iterator<Item = (String, &Command)> {
        let mut folder = String::new();
        self.commands.iter().map(move |command| {
            let before = folder.clone();
            if program(command) == "cd" {
                folder = within(&folder, command.words.get(1).map_or("~", String::as_str));
            }
            (before, command)
        })
    }
}

/// Whether the shell takes the path as it is written.
pub fn is_literal(path: &str) -> bool {
    !path.contains(['$', '*', '?', '{', '~'])
}

fn within(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with('/') || path.get(1..2) == Some(":");
    if is_absolute || folder.is_empty() {
        path.into()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

fn program(command: &Command) -> &str {
    command.words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}

fn is_check(command: &Command) -> bool {
    let words = command.words.iter().skip(1).take_while(|word| !word.contains(char::is_whitespace)).take(4);
    let words: Vec<&str> = [program(command)].into_iter().chain(words.map(String::as_str)).collect();
    let is_task =
        |word: &str| word.split([':', '-', '.', '_']).next().is_some_and(|task| CHECK_TASKS.contains(&task));
    !OTHER_PROGRAMS.contains(&words[0])
        && !words.iter().any(|word| ["install", "add", "version", "--version", "--help"].contains(word))
        && words.iter().any(|word| CHECKERS.contains(word) || is_task(word))
}

/// The files among a command's arguments that it changes.
fn targets(command: &Command) -> Vec<String> {
    let (options, mut operands): (Vec<&str>, Vec<&str>) = command
        .words
        .iter()
        .skip(1)
        .map(String::as_str)
        .filter(|word| !word.is_empty())
        .partition(|word| word.starts_with('-'));
    let has_option =
        |letters: &[char]| options.iter().any(|option| !option.starts_with("--") && option.contains(letters));
    let name = match program(command) {
        "git" if !operands.is_empty() && !options.contains(&"--cached") => operands.remove(0),
        name => name,
    };
    // A name with no extension may be a folder that the files go into.
    let is_file = |path: &&str| path.rsplit('/').next().is_some_and(|name| name.contains('.'));
    let arrivals = match (name, operands.split_last()) {
        ("mv" | "cp", Some((folder, sources))) if folder.ends_with('/') => {
            let names = sources.iter().copied().filter(is_file).filter_map(|path| path.rsplit('/').next());
            names.map(|name| format!("{folder}{name}")).collect()
        }
        _ => Vec::new(),
    };
    let named = match name {
        "tee" | "touch" => operands,
        "rm" if !has_option(&['r', 'R', 'f']) => operands,
        "mv" => operands.into_iter().filter(is_file).collect(),
        "cp" if !has_option(&['r', 'R', 'a']) => {
            operands.last().copied().filter(is_file).into_iter().collect()
        }
        "sed" | "perl" if has_option(&['i']) || options.contains(&"--in-place") => {
            let scripts = options.iter().filter(|option| **option == "-e").count().max(1);
            operands.into_iter().skip(scripts).collect()
        }
        _ => Vec::new(),
    };
    named.into_iter().map(String::from).chain(arrivals).collect()
}
