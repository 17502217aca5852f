//! Commands, and the frame that Codex puts around what they print.

use crate::transcript::event::{Intent, Return, Verdict};
use crate::transcript::json::{self, field, items};
use crate::transcript::patch::patched_paths;
use serde_json::Value;

const SLASHES: [char; 2] = ['/', '\\'];
const QUOTES: [char; 2] = ['\'', '"'];
/// Windows allows this before any absolute path.
const LONG_PATH: &str = r"\\?\";
/// The programs that print a file, in a POSIX shell, PowerShell and cmd.
const PRINTERS: [&str; 4] = ["cat", "get-content", "gc", "type"];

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
    match below_on_windows(working_folder, folder).unwrap_or(working_folder) {
        own if own.is_empty() || own == "." || own.trim_end_matches('/') == folder => line,
        own if own.contains(' ') => format!("cd \"{own}\" && {line}"),
        own => format!("cd {own} && {line}"),
    }
}

/// `path` relative to `folder`. Windows takes either slash and either case, and Codex 0.145 mixes them.
fn below_on_windows<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_start_matches(LONG_PATH).trim_end_matches(SLASHES);
    let (start, rest) = path.trim_start_matches(LONG_PATH).split_at_checked(folder.len())?;
    let is_below = is_on_windows(folder)
        && start.replace('\\', "/").eq_ignore_ascii_case(&folder.replace('\\', "/"))
        && (rest.is_empty() || rest.starts_with(SLASHES));
    is_below.then(|| rest.trim_matches(SLASHES))
}

fn is_on_windows(path: &str) -> bool {
    matches!(path.as_bytes(), [_, b':', ..] | [b'\\', b'\\', ..])
}

/// Codex has no tool that reads a file or a skill, and itself applies a patch that is given to the shell.
pub fn intent(line: &str, working_folder: &str, folder: &str) -> Intent {
    let located = |path: &str| {
        let is_absolute = path.starts_with(['/', '~']) || is_on_windows(path);
        if working_folder.is_empty() || is_absolute {
            path.into()
        } else {
            format!("{working_folder}/{path}")
        }
    };
    if line.starts_with("apply_patch ") && line.contains("*** Begin Patch") {
        return Intent::Edit { paths: patched_paths(line).iter().map(|path| located(path)).collect() };
    }
    let is_skill = |path: &str| path.strip_suffix("SKILL.md").is_some_and(|rest| rest.ends_with(SLASHES));
    let is_plain = !line.contains(['|', ';', '&', '>', '<', '*', '$', '\n']);
    let words = if is_plain { without_reading_options(words(line)) } else { Vec::new() };
    match words[..] {
        [program, path] if is_skill(path) && PRINTERS.contains(&program.to_ascii_lowercase().as_str()) => {
            Intent::ReadSkill { path: located(path) }
        }
        ["sed", "-n", range, path] if range.starts_with("1,") && is_skill(path) => {
            Intent::ReadSkill { path: located(path) }
        }
        ["sed", "-n", _, path] => Intent::Read { path: located(path) },
        _ => Intent::Run { command: from_folder(line.into(), working_folder, folder) },
    }
}

/// Splits at the spaces that are outside quotes.
fn words(line: &str) -> Vec<&str> {
    let mut open_quote = None;
    let words = line.split(|c| {
        match open_quote {
            None if QUOTES.contains(&c) => open_quote = Some(c),
            Some(quote) if quote == c => open_quote = None,
            _ => {}
        }
        c == ' ' && open_quote.is_none()
    });
    words.filter(|word| !word.is_empty()).map(|word| word.trim_matches(QUOTES)).collect()
}

/// Drops those options of PowerShell's `Get-Content` with which it still prints a file from its start.
fn without_reading_options(words: Vec<&str>) -> Vec<&str> {
    let (mut words, mut kept) = (words.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.to_ascii_lowercase().as_str() {
            "-literalpath" | "-path" | "-raw" => {}
            "-encoding" | "-totalcount" => _ = words.next(),
            _ => kept.push(word),
        }
    }
    kept
}

/// Takes off the frame, which ends before anything that the command printed. With no frame, nothing ran.
pub fn read_frame(result: &mut Return) {
    if result.text.starts_with('{')
        && let Some(object) = json::parse::<Value>(result.text.as_bytes())
        && let Some(output) = field(&object, &["output"])
    {
        (result.text, result.exit_code) =
            (output, object["metadata"]["exit_code"].as_i64().or(object["exit_code"].as_i64()));
        result.handle = field(&object, &["session_id"]);
    } else if let Some((frame, output)) = result.text.split_once("\nOutput:")
        && opens_with_frame(frame)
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

pub fn opens_with_frame(text: &str) -> bool {
    ["Chunk ID: ", "Exit code: ", "Wall time: "].iter().any(|start| text.starts_with(start))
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
