//! The files that a command line has changed for sure. A file that is missing from the list misleads nobody, and a
//! wrong one does, so whatever is not understood here lists nothing.

use super::{CommandLine, LineCommand, is_clipped, is_literal, within};
use crate::text::file_name;
use baton_scan::shell::Link;

/// After one of these, the line no longer tells what runs, where, or what its status means.
const OPAQUE_PROGRAMS: [&str; 12] =
    [".", "source", "eval", "exec", "exit", "return", "trap", "alias", "builtin", "command", "coproc", "!"];

impl CommandLine<'_> {
    /// For a line that ended with status 0 and printed `output`. Paths are from the folder that it starts in.
    pub fn changed_files(&self, output: &str) -> Vec<String> {
        let mut files = Vec::new();
        let mut previous_has_succeeded = true;
        for pipeline in self.plain_pipelines() {
            let (first, last) = (&pipeline[0], &pipeline[pipeline.len() - 1]);
            let has_run = match first.command.link {
                Link::Sequence => true,
                Link::And => previous_has_succeeded || last.shares_success,
                _ => false,
            };
            let has_succeeded = last.shares_success || (has_run && last.has_passed_silently(output));
            if pipeline.iter().any(LineCommand::changes_folder) && !(has_succeeded && pipeline.len() == 1) {
                break;
            }
            previous_has_succeeded = has_succeeded;
            if has_run {
                files.extend(pipeline.iter().flat_map(|step| step.changed_files(output)));
            }
        }
        files
    }

    /// The pipelines before the first that holds anything but plain commands.
    fn plain_pipelines(&self) -> impl Iterator<Item = &[LineCommand]> {
        // Nothing shows whether a command in the background has got to its files.
        let has_background = self.has_background_command();
        let is_cut =
            |step: &LineCommand| is_clipped(self.text) && step.command.span.end >= self.text.trim_end().len();
        self.pipelines().take_while(move |pipeline| {
            !has_background && pipeline.iter().all(|step| step.is_plain() && !is_cut(step))
        })
    }
}

impl LineCommand {
    fn is_plain(&self) -> bool {
        !self.command.has_unread_syntax
            && !self.is_controlled
            && !OPAQUE_PROGRAMS.contains(&self.program())
            && (self.program() == "cd" || !self.changes_folder())
    }

    /// Whether it is a `cd` or a `mkdir` whose complaint would be in `output` if it had failed, and is not. These
    /// open many lines whose status is that of a later command, and name themselves when they fail.
    fn has_passed_silently(&self, output: &str) -> bool {
        let names: &[&str] = match self.program() {
            "cd" => &["cd:", "Set-Location"],
            "mkdir" => &["mkdir:", "New-Item"],
            _ => return false,
        };
        self.command.output.is_none()
            && self.command.error_output.is_none()
            && !names.iter().any(|name| output.contains(name))
    }

    /// For a command that has run.
    fn changed_files(&self, output: &str) -> Vec<String> {
        let mut paths = Vec::new();
        let redirections = [&self.command.output, &self.command.error_output];
        // A shell opens the files before it starts the program, so they change even if the program fails.
        if self.shares_success || self.has_opened_its_files(output) {
            // `NUL` is the null device of Windows.
            paths.extend(
                redirections.into_iter().flatten().filter(|path| !path.eq_ignore_ascii_case("nul")).cloned(),
            );
        }
        if self.shares_success {
            let arguments: Vec<&str> = self.arguments().iter().map(String::as_str).collect();
            paths.extend(changed_operands(self.program(), &arguments).unwrap_or_default());
        }
        let paths = paths.iter().map(|path| within(&self.folder, path));
        paths.filter(|path| is_literal(path) && !path.is_empty() && !path.ends_with(['/', '.'])).collect()
    }

    /// A shell that cannot open a file says so with its path, before a colon (bash, dash), after one (zsh), or at the
    /// end of a quotation (PowerShell). It then opens none of the command's later files.
    fn has_opened_its_files(&self, output: &str) -> bool {
        let is_complained_of = |path: &String| {
            let name = file_name(path);
            [format!("{path}: "), format!(": {path}"), format!("\\{name}'")]
                .iter()
                .any(|form| output.contains(form))
        };
        self.command.error_output.is_none()
            && !self.command.input.iter().chain(&self.command.output).any(is_complained_of)
    }
}

/// The files that a program has changed if it succeeded, or None if it or one of its options is not known.
fn changed_operands(program: &str, arguments: &[&str]) -> Option<Vec<String>> {
    let owned = |paths: &[&str]| paths.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>();
    match (program, arguments) {
        ("touch", _) => operands(arguments, &[]).map(owned),
        ("tee", _) => operands(arguments, &["-a", "--append"]).map(owned),
        // With `-f`, it succeeds where there was no such file.
        ("rm", _) => operands(arguments, &["-v"]).map(owned),
        ("git", ["rm", arguments @ ..]) => operands(arguments, &["-f", "-q"]).map(owned),
        ("sed", _) => edited_by_sed(arguments).map(owned),
        ("cp", _) => {
            let (target, sources) = operands(arguments, &["-f", "-p", "-v"])?.split_last()?;
            Some(arrivals(sources, target))
        }
        ("mv", arguments) | ("git", ["mv", arguments @ ..]) => {
            let (target, sources) = operands(arguments, &["-f", "-v"])?.split_last()?;
            let files = sources.iter().filter(|source| extension(source).is_some());
            Some(files.map(|file| (*file).to_owned()).chain(arrivals(sources, target)).collect())
        }
        _ => None,
    }
}

/// What follows the `known_options`, if it is all paths. A variable or a pattern could stand for options too.
fn operands<'a>(arguments: &'a [&'a str], known_options: &[&str]) -> Option<&'a [&'a str]> {
    let options = arguments.iter().take_while(|word| known_options.contains(word)).count();
    let operands = &arguments[options..];
    operands
        .iter()
        .all(|word| is_literal(word) && !word.is_empty() && !word.starts_with('-'))
        .then_some(operands)
}

/// The files of `sed -i SCRIPT FILE…` and `sed -i -e SCRIPT… FILE…`.
fn edited_by_sed<'a>(mut arguments: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let (mut is_in_place, mut has_script) = (false, false);
    loop {
        arguments = match arguments {
            ["-E" | "-r", rest @ ..] => rest,
            // BSD's sed takes the next word for the suffix of a backup.
            ["-i", "", rest @ ..] | ["-i" | "-Ei" | "-ri" | "-i.bak" | "--in-place", rest @ ..]
                if !has_script =>
            {
                is_in_place = true;
                rest
            }
            ["-e", _, rest @ ..] => {
                has_script = true;
                rest
            }
            [script, rest @ ..] if !has_script && is_sed_script(script) => {
                has_script = true;
                rest
            }
            files => return operands(files, &[]).filter(|_| is_in_place && has_script),
        };
    }
}

/// Whether the word cannot be an option, or the suffix of a backup.
fn is_sed_script(word: &str) -> bool {
    !word.starts_with('-')
        && (word.starts_with(|c: char| c.is_ascii_digit()) || word.contains(['/', '|', '#', ' ']))
}

/// Where `cp` or `mv` puts its sources, if the line tells whether `target` is a folder.
fn arrivals(sources: &[&str], target: &str) -> Vec<String> {
    let is_folder = sources.len() > 1 || target.ends_with('/') || target == ".";
    let files = sources.iter().filter(|source| extension(source).is_some());
    if is_folder {
        files.map(|source| within(target, file_name(source))).collect()
    } else {
        files.filter(|source| extension(source) == extension(target)).map(|_| target.into()).collect()
    }
}

/// None for a name that is as likely a folder's, such as `docs`, `.github`, `conf.d` or `v1.2`.
fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = file_name(path).rsplit_once('.')?;
    (!stem.is_empty() && extension != "d" && extension.starts_with(char::is_alphabetic)).then_some(extension)
}
