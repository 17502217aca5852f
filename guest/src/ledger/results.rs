//! What kind of text a call has returned, as far as the call tells.

use super::shell::CommandLine;
use super::story::ItemKind;
use crate::text::{file_name, lines_with_ends};
use crate::transcript::event::Intent;

const DOCUMENT_ENDINGS: [&str; 7] = ["md", "mdx", "markdown", "rst", "adoc", "org", "txt"];
/// Files with these endings hold what some program wrote.
const OUTPUT_ENDINGS: [&str; 4] = ["log", "out", "output", "err"];
/// Hosts' tools that look through the project or the host itself, in lower case.
#[rustfmt::skip]
const LISTING_TOOLS: &[&str] = &[
    "grep", "glob", "ls", "list", "find", "list_dir", "grep_files", "search_files", "ast_grep", "lsp", "toolsearch",
    "tasklist", "taskget", "todoread", "skill", "enterplanmode", "sendmessage",
];
/// Programs that ask a service or a database.
#[rustfmt::skip]
const FETCHERS: &[&str] = &[
    "gh", "glab", "jira", "acli", "linear", "curl", "wget", "http", "xh", "lynx", "w3m", "grpcurl", "dig", "ssh", "psql",
    "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "mongosh", "redis-cli", "clickhouse-client", "bq", "kubectl", "aws",
    "gcloud", "az", "sentry-cli", "Invoke-RestMethod", "Invoke-WebRequest",
];
/// With one of these words, `gh` and `glab` mostly repeat what they were sent.
const SENDING_WORDS: [&str; 5] = ["POST", "PATCH", "PUT", "-f", "-F"];
const READERS: [&str; 7] = ["cat", "bat", "head", "tail", "sed", "nl", "Get-Content"];
const SEARCHERS: [&str; 8] = ["grep", "rg", "ag", "find", "fd", "ls", "tree", "diff"];
const SEARCHING_GIT_VERBS: [&str; 5] = ["diff", "show", "grep", "blame", "ls-files"];
/// These print nothing, or only what the command line spells out.
const QUIET: [&str; 7] = ["cd", "echo", "printf", "export", "set", "sleep", "true"];

/// The kind of a call that succeeded and, for a document, its path. `tool` is its name.
pub fn kind_of_result(tool: &str, intent: &Intent) -> (ItemKind, Option<String>) {
    match intent {
        Intent::Read { path } => kind_of_file(path),
        Intent::Run { command } => kind_of_line(&CommandLine::parse(command)),
        Intent::Delegate { .. } => (ItemKind::Report, None),
        Intent::PollJob { .. } | Intent::Script => (ItemKind::Output, None),
        Intent::Other if LISTING_TOOLS.contains(&tool.to_ascii_lowercase().as_str()) => {
            (ItemKind::Listing, None)
        }
        Intent::Other => (ItemKind::Record, None),
        _ => (ItemKind::Call, None),
    }
}

fn kind_of_file(path: &str) -> (ItemKind, Option<String>) {
    let name = file_name(path).to_ascii_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    if DOCUMENT_ENDINGS.contains(&ending) || name == "readme" {
        (ItemKind::Document, Some(path.into()))
    } else if OUTPUT_ENDINGS.contains(&ending) {
        (ItemKind::Output, None)
    } else {
        (ItemKind::Call, None)
    }
}

fn kind_of_line(line: &CommandLine) -> (ItemKind, Option<String>) {
    let mut kinds: Vec<_> = line.printing_commands().filter_map(kind_of_command).collect();
    let has = |kind| kinds.iter().any(|(each, _)| *each == kind);
    match kinds.len() {
        1 => kinds.remove(0),
        _ if has(ItemKind::Record) => (ItemKind::Record, None),
        _ if has(ItemKind::Output) || kinds.is_empty() => (ItemKind::Output, None),
        _ if kinds.iter().all(|(kind, _)| *kind == ItemKind::Call) => (ItemKind::Call, None),
        _ => (ItemKind::Listing, None),
    }
}

/// None for a command that adds nothing to the output.
fn kind_of_command(words: &[String]) -> Option<(ItemKind, Option<String>)> {
    let (program, arguments) = words.split_first()?;
    let program = file_name(program);
    let has_any = |words: &[&str]| arguments.iter().any(|word| words.contains(&word.as_str()));
    let kind = match program {
        _ if QUIET.contains(&program) => return None,
        "gh" | "glab" if has_any(&SENDING_WORDS) && !has_any(&["graphql"]) => ItemKind::Listing,
        "curl" | "wget" | "http" | "xh" if arguments.iter().any(|word| is_local(word)) => ItemKind::Output,
        _ if FETCHERS.contains(&program) => ItemKind::Record,
        "git" if has_any(&SEARCHING_GIT_VERBS) && !has_any(&["commit"]) => ItemKind::Listing,
        _ if SEARCHERS.contains(&program) => ItemKind::Listing,
        // A file with no ending may hold anything.
        _ if READERS.contains(&program) => match arguments.last().filter(|path| has_ending(path)) {
            Some(path) => return Some(kind_of_file(path)),
            None => ItemKind::Output,
        },
        _ => ItemKind::Output,
    };
    Some((kind, None))
}

/// A server on this machine is the project's own, and can be asked again.
fn is_local(address: &str) -> bool {
    address.contains("localhost") || address.contains("127.0.0.1")
}

fn has_ending(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, ending)| ending.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// Hosts number the lines of a file that is read, each in its own way.
pub fn without_line_numbers(text: &str) -> String {
    let mut expected = None;
    let unnumbered = lines_with_ends(text).map(|line| {
        let digits_on = line.trim_start_matches(' ');
        let after = digits_on.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits_on[..digits_on.len() - after.len()].parse::<u32>().ok();
        let rest = ["→", "\t", "| ", "|", ": "].iter().find_map(|mark| after.strip_prefix(mark));
        match number.zip(rest).filter(|(number, _)| expected.is_none_or(|expected| expected == *number)) {
            Some((number, rest)) => {
                expected = number.checked_add(1);
                rest
            }
            None => line,
        }
    });
    unnumbered.collect()
}
