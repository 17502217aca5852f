//! What a shell's command line is for, as far as its words tell.

mod check_output;
mod checks;
mod commits;
mod files;
mod shortened;
mod wrapped;

use crate::text::file_name;
use baton_scan::shell::{Command, Lexeme, Link, Script, split};

/// What follows one of these may run many times, or never.
const CONTROL_WORDS: [&str; 7] = ["if", "for", "while", "until", "case", "select", "function"];
const CONTROL_ENDS: [&str; 3] = ["fi", "done", "esac"];
const PREFIXES: [&str; 7] = ["do", "then", "else", "{", "time", "sudo", "env"];
const FOLDER_CHANGERS: [&str; 8] =
    ["cd", "chdir", "pushd", "popd", "set-location", "sl", "push-location", "pop-location"];
/// It is not literal, and so no path below it is.
const UNKNOWN_FOLDER: &str = "?";
/// Each step holds a copy of its folder.
const MAX_FOLDER_BYTES: usize = 400;

pub struct CommandLine<'a> {
    text: &'a str,
    steps: Vec<LineCommand>,
    lexemes: Vec<Lexeme>,
}

/// A command, with what its place in the line tells about it.
struct LineCommand {
    /// Its words start with the program.
    command: Command,
    /// Where it runs if each `cd` before it works. This is empty for the folder that the line starts in.
    folder: String,
    /// It is part of a loop or a condition.
    is_controlled: bool,
    /// If the whole line ends with status 0, then this command ran and did so too.
    shares_success: bool,
}

impl<'a> CommandLine<'a> {
    pub fn parse(line: &'a str) -> Self {
        let Script { commands, lexemes } = split(line);
        let mut steps: Vec<LineCommand> = commands.into_iter().map(LineCommand::new).collect();
        mark_controlled(&mut steps);
        follow_folders(&mut steps);
        // A line that was clipped has lost its last commands, and `&` does not wait for a status.
        if !is_clipped(line) && !ends_in_background(line, &steps) {
            mark_shared_success(&mut steps);
        }
        Self { text: line, steps, lexemes }
    }

    /// The words of the first command of each pipeline that prints its output, and does not write it to a file.
    pub fn printing_commands(&self) -> impl Iterator<Item = &[String]> {
        let prints = |step: &LineCommand| !step.is_controlled && !step.command.writes_to_file();
        let printing = self.pipelines().filter(move |pipeline| pipeline.iter().all(prints));
        printing.map(|pipeline| &pipeline[0].command.words[..]).filter(|words| !words.is_empty())
    }

    /// Whether it runs `name` with one of `verbs`, as `git` with `commit`.
    pub fn runs(&self, name: &str, verbs: &[&str]) -> bool {
        self.uncontrolled_steps().any(|step| {
            step.program() == name && step.command.words.iter().any(|word| verbs.contains(&word.as_str()))
        })
    }

    fn has_background_command(&self) -> bool {
        self.steps.iter().any(|step| step.command.link == Link::Background)
            || ends_in_background(self.text, &self.steps)
    }

    fn uncontrolled_steps(&self) -> impl Iterator<Item = &LineCommand> {
        self.steps.iter().filter(|step| !step.is_controlled)
    }

    fn pipelines(&self) -> impl Iterator<Item = &[LineCommand]> {
        self.steps.chunk_by(|_, next| next.command.is_piped_into())
    }
}

impl LineCommand {
    fn new(mut command: Command) -> Self {
        let is_prefix = |word: &&String| word.contains('=') || PREFIXES.contains(&word.as_str());
        let prefixes = command.words.iter().take_while(is_prefix).count();
        command.words.drain(..prefixes);
        Self { command, folder: String::new(), is_controlled: false, shares_success: false }
    }

    fn program(&self) -> &str {
        self.command.words.first().map_or("", |path| file_name(path))
    }

    fn arguments(&self) -> &[String] {
        self.command.words.get(1..).unwrap_or_default()
    }

    fn changes_folder(&self) -> bool {
        let program = self.program();
        FOLDER_CHANGERS.iter().any(|name| name.eq_ignore_ascii_case(program))
    }

    /// The folder that it leaves its shell in.
    fn next_folder(&self) -> String {
        match self.arguments() {
            _ if !self.changes_folder() => self.folder.clone(),
            [path] if !self.is_controlled && !path.starts_with(['-', '+']) => {
                let folder = within(&self.folder, path);
                if folder.len() <= MAX_FOLDER_BYTES { folder } else { UNKNOWN_FOLDER.into() }
            }
            _ => UNKNOWN_FOLDER.into(),
        }
    }
}

fn mark_controlled(steps: &mut [LineCommand]) {
    let mut depth = 0_usize;
    for step in steps {
        depth += usize::from(CONTROL_WORDS.contains(&step.program()));
        step.is_controlled = depth > 0;
        depth = depth.saturating_sub(CONTROL_ENDS.contains(&step.program()).into());
    }
}

fn follow_folders(steps: &mut [LineCommand]) {
    // The folder of the line's own shell, and then that of each open subshell.
    let mut folders = vec![String::new()];
    for step in steps {
        let Command { depth, shared_depth, .. } = step.command;
        folders.truncate(shared_depth + 1);
        step.folder = folders[shared_depth].clone();
        folders.resize(depth + 1, step.folder.clone());
        folders[depth] = step.next_folder();
    }
}

/// A line succeeds only if each pipeline of its last `&&` chain does, and a pipeline's status is its last command's.
fn mark_shared_success(steps: &mut [LineCommand]) {
    let starts_chain = |step: &LineCommand| !matches!(step.command.link, Link::And | Link::Pipe);
    let Some(start) = steps.iter().rposition(starts_chain) else { return };
    // A chain after `||` may not have run at all, and neither may the subshell that a chain starts in.
    let may_be_skipped = steps[start].command.link == Link::Or || steps[start].command.shared_depth > 0;
    let may_exit_early = steps.iter().any(|step| ["exit", "exec", "return"].contains(&step.program()));
    if may_be_skipped || may_exit_early {
        return;
    }
    for pipeline in steps[start..].chunk_by_mut(|_, next| next.command.is_piped_into()) {
        if let Some(last) = pipeline.last_mut() {
            last.shares_success = true;
        }
    }
}

fn ends_in_background(line: &str, steps: &[LineCommand]) -> bool {
    let after_commands = &line[steps.last().map_or(0, |last| last.command.span.end)..];
    after_commands.trim_start_matches([' ', '\t', ')']).starts_with('&')
}

fn is_clipped(line: &str) -> bool {
    line.trim_end().ends_with('…')
}

/// Whether the shell takes the path as it is written.
pub fn is_literal(path: &str) -> bool {
    !path.contains(['$', '*', '?', '{', '~', '!', '%'])
}

fn within(folder: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    if is_absolute || folder.is_empty() {
        path.into()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}
