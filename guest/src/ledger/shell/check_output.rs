//! Which part of a line's output its checks printed.

use super::{CommandLine, LineCommand, is_clipped};
use baton_scan::shell::Link;
use std::ops::Range;

/// These print nothing when they work.
const SILENT_PROGRAMS: [&str; 10] =
    ["", "cd", "export", "unset", "set", "mkdir", "touch", "chmod", "sleep", "true"];
/// These print only what they are given, and so nothing once that goes to a file.
const WRITERS: [&str; 4] = ["cat", "echo", "printf", "tee"];

pub struct CheckOutput<'a> {
    /// The output, less what the checks cannot have printed.
    pub text: &'a str,
    /// No other command can have printed any of it.
    pub is_all_their_own: bool,
}

impl CommandLine<'_> {
    pub fn check_output<'a>(&self, output: &'a str, has_succeeded: bool) -> CheckOutput<'a> {
        let whole = CheckOutput { text: output, is_all_their_own: false };
        let pipelines: Vec<&[LineCommand]> = self.pipelines().collect();
        let has_check = |pipeline: &&[LineCommand]| pipeline.iter().any(LineCommand::is_check);
        let (Some(first), Some(last)) =
            (pipelines.iter().position(has_check), pipelines.iter().rposition(has_check))
        else {
            return whole;
        };
        // A command in the background may print at any time.
        if self.has_background_command() || is_clipped(self.text) {
            return whole;
        }
        let checks = &pipelines[first..=last];
        // Some hosts put errors after all other output, so a check's own may stand beyond any marker.
        let are_errors_in_order = checks
            .iter()
            .copied()
            .flatten()
            .filter(|step| step.is_check())
            .all(|step| step.command.merges_errors);

        let end = match (last + 1..pipelines.len()).find(|at| !is_silent(pipelines[*at])) {
            None => Some(output.len()),
            Some(next) if are_errors_in_order => marker_line(&pipelines, next, output).map(|line| line.start),
            Some(_) => None,
        };
        let Some(end) = end else { return whole };
        let output_to_end = &output[..end];

        // After `&&`, the output may be that of an earlier command, which failed.
        let has_run = pipelines[first][0].command.link == Link::Sequence
            || (has_succeeded && pipelines[first].iter().any(|step| step.shares_success));
        let start = match (0..first).rfind(|at| !is_silent(pipelines[*at])) {
            None => Some(0),
            Some(previous) => marker_line(&pipelines, previous, output).map(|line| line.end),
        };
        if let Some(text) = start.and_then(|start| output_to_end.get(start..)) {
            let has_only_checks = checks
                .iter()
                .all(|pipeline| has_check(pipeline) || is_silent(pipeline) || marker(pipeline).is_some());
            return CheckOutput { text, is_all_their_own: has_run && has_only_checks };
        }
        let limit = match checks {
            [check] if has_run && are_errors_in_order => line_limit(check),
            _ => None,
        };
        // A check may print fewer lines than its limit, so the first of these may still be another command's.
        let text = limit.map_or(output_to_end, |count| last_lines(output_to_end, count));
        CheckOutput { text, is_all_their_own: false }
    }
}

impl LineCommand {
    pub(super) fn is_silent(&self) -> bool {
        let command = &self.command;
        let prints_no_errors =
            WRITERS.contains(&self.program()) || command.merges_errors || command.error_output.is_some();
        SILENT_PROGRAMS.contains(&self.program()) || (command.writes_to_file() && prints_no_errors)
    }
}

fn is_silent(pipeline: &[LineCommand]) -> bool {
    pipeline.iter().all(LineCommand::is_silent)
}

/// The one line that a pipeline prints, if it is an `echo` of literal words.
fn marker(pipeline: &[LineCommand]) -> Option<String> {
    let [step] = pipeline else { return None };
    let text = step.arguments().join(" ");
    let is_plain_echo = step.program() == "echo" && !step.is_controlled && step.command.output.is_none();
    (is_plain_echo && !text.trim().is_empty() && !text.contains(['$', '\\', '\n'])).then_some(text)
}

/// Where the marker of the pipeline at `index` stands in `output`. Several commands may print the same marker, so
/// the output must hold it exactly as often as the line does.
fn marker_line(pipelines: &[&[LineCommand]], index: usize, output: &str) -> Option<Range<usize>> {
    let text = marker(pipelines[index])?;
    let count_in = |pipelines: &[&[LineCommand]]| {
        pipelines.iter().filter(|pipeline| marker(pipeline).as_ref() == Some(&text)).count()
    };
    let (mut found, mut start) = (Vec::new(), 0);
    for line in output.split_inclusive('\n') {
        if line.trim() == text.trim() {
            found.push(start..start + line.len());
        }
        start += line.len();
    }
    (found.len() == count_in(pipelines)).then(|| found.swap_remove(count_in(&pipelines[..index])))
}

/// The most lines that a pipeline can print, if it ends in `tail` or `head` with a number.
fn line_limit(pipeline: &[LineCommand]) -> Option<usize> {
    let last = pipeline.last().filter(|last| ["tail", "head"].contains(&last.program()))?;
    let number = match last.arguments() {
        [option, number] if option == "-n" => number,
        [option] => option.strip_prefix("-n").or(option.strip_prefix('-'))?,
        _ => return None,
    };
    // `tail -n +5` prints from the fifth line on.
    if number.starts_with('+') { None } else { number.parse().ok() }
}

fn last_lines(text: &str, count: usize) -> &str {
    let length: usize = text.split_inclusive('\n').rev().take(count).map(str::len).sum();
    &text[text.len() - length..]
}
