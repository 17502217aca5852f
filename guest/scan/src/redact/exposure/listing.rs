//! What tools print before a file's lines: their numbers, and in a search or a diff the file's path.

use super::values::is_message;
use super::{SecretForm, files};
use crate::redact::{near, run_end};

const MAX_PATH_BYTES: usize = 300;

/// The length of the number that a host's Read tool or `cat -n` puts before the line.
pub fn number_length(line: &str) -> usize {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    let own = ["→", "\t", ": ", "| ", "|"].iter().find_map(|mark| rest.strip_prefix(mark));
    match own.or((rest == ":").then_some("")) {
        Some(own) if (1..=6).contains(&(number.len() - rest.len())) => line.len() - own.len(),
        _ => 0,
    }
}

/// Follows which file the lines of a search or a diff are from.
#[derive(Default)]
pub struct Listing<'a> {
    /// The path that was judged last, since a file's lines come together.
    path: &'a str,
    content: Option<SecretForm>,
    /// The path stood on a line of its own, above the file's lines.
    is_heading: bool,
    is_diff: bool,
}

/// Where a line's own text starts, and what its file holds if the listing names the file.
pub type Origin = (usize, Option<Option<SecretForm>>);

impl<'a> Listing<'a> {
    pub fn origin(&mut self, line: &'a str) -> Origin {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            self.enter(paths.rsplit(' ').next().unwrap_or(paths), true);
            self.is_diff = true;
            return (0, Some(None));
        }
        if self.is_diff && line.starts_with(['+', '-', ' ']) {
            let is_header = line.starts_with("+++ ") || line.starts_with("--- ");
            return (1, Some(self.content.filter(|_| !is_header)));
        }
        let indented = line.trim_start_matches(' ');
        if let Some(own) = after_number(indented.strip_prefix("Line ").unwrap_or(line)) {
            return (line.len() - own.len(), self.is_heading.then_some(self.content));
        }
        let Some(path) = leading_path(line) else { return (0, None) };
        let rest = line.get(path.len() + 1..).unwrap_or_default();
        self.enter(path, rest.is_empty());
        let is_error = rest.starts_with(' ') && is_message(rest.trim_start());
        (line.len() - after_number(rest).unwrap_or(rest).len(), Some(self.content.filter(|_| !is_error)))
    }

    fn enter(&mut self, path: &'a str, is_heading: bool) {
        if path != self.path {
            (self.path, self.content) = (path, files::content(path));
        }
        (self.is_heading, self.is_diff) = (is_heading, false);
    }
}

/// Of `PATH:text`, `PATH:12:text`, `PATH-12-text`, or a path alone.
fn leading_path(line: &str) -> Option<&str> {
    let word = near(line, 0, MAX_PATH_BYTES);
    let word = &word[..run_end(word, 0, |byte| byte != b' ' && byte != b'=')];
    // A Windows path has a colon after its first letter.
    let colon = word.bytes().skip(2).position(|byte| byte == b':').map(|at| at + 2);
    let is_before_number = |at: &usize| {
        let end = run_end(word, at + 1, |byte| byte.is_ascii_digit());
        end > at + 1 && word.as_bytes().get(end) == word.as_bytes().get(*at)
    };
    let dash = || memchr::memchr_iter(b'-', word.as_bytes()).find(is_before_number);
    let end = colon.filter(is_before_number).or_else(dash).or(colon);
    let path = &word[..end.or((word.len() == line.len()).then_some(word.len()))?];
    path.contains(['/', '\\', '.']).then_some(path)
}

/// What follows grep's `12:` or `12-`.
fn after_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix([':', '-']).filter(|_| rest.len() < text.len())
}
