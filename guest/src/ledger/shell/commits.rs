//! The commits that a command line asks git for.

use super::{CommandLine, LineCommand, within};

pub struct Commit {
    /// Where git ran, from the folder that the line starts in.
    pub folder: String,
    /// The first line of its message or, where the line does not hold that, the command.
    pub subject: String,
    /// Git was told not to report it, and it was made if the whole line ended with status 0.
    pub is_shown_by_status: bool,
}

/// With one of these, `git commit` commits nothing.
const DRY_RUNS: [&str; 6] = ["--dry-run", "--short", "--porcelain", "--long", "--help", "-h"];

impl CommandLine<'_> {
    pub fn commits(&self) -> Vec<Commit> {
        self.uncontrolled_steps().filter_map(commit).collect()
    }
}

fn commit(step: &LineCommand) -> Option<Commit> {
    if step.program() != "git" {
        return None;
    }
    let (command, mut words, mut folder) = (&step.command, step.arguments(), step.folder.clone());
    let options = loop {
        words = match words {
            [verb, options @ ..] if verb == "commit" => break options,
            [option, path, rest @ ..] if option == "-C" => {
                folder = within(&folder, path);
                rest
            }
            [option, _, rest @ ..] if option == "-c" => rest,
            [option, rest @ ..] if option.starts_with("--no-") => rest,
            _ => return None,
        };
    };
    if options.iter().any(|option| DRY_RUNS.contains(&option.as_str())) {
        return None;
    }
    let message = match message(options) {
        Some(message) if message.starts_with("$(cat <<") => message.split_once('\n').map(|(_, body)| body),
        Some(message) if message.starts_with("$(") => None,
        Some(message) => Some(message),
        None => Some(command.document.as_str()),
    };
    let subject = message.and_then(|message| message.trim().lines().next());
    let subject = subject.map_or_else(|| format!("`{}`", command.words.join(" ")), Into::into);
    let is_quiet = command.output.is_some() || options.iter().any(|option| asks_for_quiet(option));
    Some(Commit { folder, subject, is_shown_by_status: is_quiet && step.shares_success })
}

fn asks_for_quiet(option: &str) -> bool {
    option == "--quiet"
        || option
            .strip_prefix('-')
            .is_some_and(|letters| letters.trim_start_matches(['a', 'n', 's', 'v']).starts_with('q'))
}

/// The value of the first `-m`, which may end a cluster such as `-qam`.
fn message(options: &[String]) -> Option<&str> {
    options.iter().enumerate().find_map(|(at, option)| {
        let short =
            || option.strip_prefix('-')?.trim_start_matches(['a', 'n', 'q', 's', 'v']).strip_prefix('m');
        match option.strip_prefix("--message").map(|rest| rest.trim_start_matches('=')).or_else(short)? {
            "" => options.get(at + 1).map(String::as_str),
            attached => Some(attached),
        }
    })
}
