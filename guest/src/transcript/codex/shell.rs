//! Commands, and the frame that Codex puts around what they print.

use crate::transcript::event::{Intent, Return, Verdict};
use crate::transcript::json::{self, field, items};
use serde_json::Value;

/// The line that a shell was given, from a string or from the words that started the shell.
pub fn command_line(command: &Value) -> String {
    let words: Vec<&str> = items(command).iter().filter_map(Value::as_str).collect();
    match words[..] {
        [_, "-c" | "-lc", line] | [_, .., "-Command", line] => line.into(),
        [] => command.as_str().unwrap_or_default().into(),
        _ => words.join(" "),
    }
}

/// `line` as it would be given in the thread's `folder`.
pub fn from_folder(line: String, working_folder: &str, folder: &str) -> String {
    match working_folder {
        own if own.is_empty() || own == folder => line,
        own if own.contains(' ') => format!("cd \"{own}\" && {line}"),
        own => format!("cd {own} && {line}"),
    }
}

/// Codex has no tool that reads a file, or a skill.
pub fn intent(line: &str, working_folder: &str, folder: &str) -> Intent {
    let words: Vec<&str> = line.split(' ').map(|word| word.trim_matches(['\'', '"'])).collect();
    let is_plain = !line.contains(['|', ';', '&', '>', '<', '*', '$', '\n']);
    let located = |path: &str| match working_folder.is_empty() || path.starts_with(['/', '~']) {
        true => path.into(),
        false => format!("{working_folder}/{path}"),
    };
    match words[..] {
        ["cat", path] if is_plain && path.ends_with("/SKILL.md") => Intent::ReadSkill { path: located(path) },
        ["sed", "-n", range, path] if is_plain && range.starts_with("1,") && path.ends_with("/SKILL.md") => {
            Intent::ReadSkill { path: located(path) }
        }
        ["sed", "-n", _, path] if is_plain => Intent::Read { path: located(path) },
        _ => Intent::Run { command: from_folder(line.into(), working_folder, folder) },
    }
}

/// Takes off the frame, which ends before anything that the command printed. With no frame, nothing ran.
pub fn read_frame(result: &mut Return) {
    if result.text.starts_with('{')
        && let Some(old) = json::parse::<Value>(result.text.as_bytes())
        && let Some(output) = field(&old, &["output"])
    {
        (result.text, result.exit_code) = (output, old["metadata"]["exit_code"].as_i64());
    } else if let Some((frame, output)) = result.text.split_once("\nOutput:")
        && ["Chunk ID: ", "Exit code: ", "Wall time: "].iter().any(|start| frame.starts_with(start))
    {
        let after = |label: &str| frame.lines().find_map(|line| line.strip_prefix(label));
        let code = after("Process exited with code ").or(after("Exit code: "));
        result.exit_code = code.and_then(|code| code.parse().ok());
        result.handle = after("Process running with session ID ").map(Into::into);
        result.text = output.strip_prefix('\n').unwrap_or(output).into();
    } else {
        result.verdict = match &result.text {
            text if text.contains("aborted by user") || text == "aborted" => Verdict::Cancelled,
            text if text.contains("rejected by user") => Verdict::Refused,
            _ => Verdict::Failed,
        };
    }
    if result.exit_code.is_some_and(|code| code != 0) {
        result.verdict = Verdict::Failed;
    }
}

/// The path in a `file:` address. An older row has the path itself.
pub fn path_in(address: &str) -> String {
    let Some(path) = address.strip_prefix("file://") else { return address.into() };
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].replace('/', "\\"),
        _ => path.into(),
    }
}
