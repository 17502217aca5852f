//! Finds the command or the path in a call that is at hand only as text.

use super::{Printed, SecretForm, command, files};
use crate::redact::label::has_word;
use crate::redact::line::{after_spaces, word_before};
use crate::redact::value::closing_quote;

const COMMANDS: &str = "command cmd";
const PATHS: &str = "path file_path filePath file filename glob include file_glob";

pub fn parts(call: &str) -> Vec<Printed> {
    let tool = call.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let is_named = |words: &[&str]| words.iter().any(|word| tool.contains(word));
    let is_search = is_named(&["grep", "search"]);
    let reads_file = is_search || is_named(&["read", "view", "file_content", "cat"]);
    let mut parts = Vec::new();
    let mut at = 0;
    while let Some(length) = call[at..].find(':') {
        let name = word_before(call, at + length);
        at = after_spaces(call, at + length + 1);
        if has_word(COMMANDS, name) {
            let line;
            (line, at) = value(call, at, '\n');
            parts.extend(command::parts(&line));
        } else if reads_file && has_word(PATHS, name) {
            let path;
            (path, at) = value(call, at, ' ');
            parts.extend(
                files::content(&path)
                    .filter(|content| !is_search || *content != SecretForm::Value)
                    .map(Printed::Secrets),
            );
        }
    }
    if is_search {
        parts.push(Printed::Listing);
    } else if parts.is_empty() {
        parts.push(if is_named(&["get_secret", "read_secret"]) {
            Printed::Secrets(SecretForm::Record)
        } else {
            Printed::Unknown
        });
    }
    parts
}

/// The value at `start`, and where it ends. One that is not JSON ends at `bare_end`.
fn value(call: &str, start: usize, bare_end: char) -> (String, usize) {
    let (mut words, mut at) = (Vec::new(), start + usize::from(call[start..].starts_with('[')));
    while call[at..].starts_with('"')
        && let Some(end) = closing_quote(call, at + 1, "\"")
    {
        words.push(serde_json::from_str(&call[at..=end]).unwrap_or_else(|_| call[at + 1..end].to_owned()));
        at = end + 1;
        if !call[start..].starts_with('[') || !call[at..].starts_with(',') {
            break;
        }
        at = after_spaces(call, at + 1);
    }
    match &words[..] {
        [] => {
            let bare = call[start..].split(bare_end).next().unwrap_or_default();
            (bare.into(), start + bare.len())
        }
        // As in `["bash", "-lc", "…"]`.
        [_, flag, script] if flag.starts_with('-') && flag.contains(['c', 'C']) => (script.clone(), at),
        words => (words.join(" "), at),
    }
}
