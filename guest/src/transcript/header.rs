//! What a transcript's name and first bytes say of its session.

use super::format::FormatClues;
use super::{BYTE_ORDER_MARK, json, opencode};

/// How Claude Code names its entry point when an application has started it.
pub const AGENT_SDK_ENTRYPOINTS: [&str; 2] = ["sdk-ts", "sdk-py"];

/// The folder that a session started in, from the first bytes of its transcript.
///
/// The file of a subagent of Claude Code's has none. Version 2.0 keeps those among the user's own sessions, and with a
/// folder they would be imported. The same goes for the sessions of an application on the Claude Agent SDK.
pub fn working_folder(first_bytes: &[u8]) -> Option<String> {
    if let Some((_, folder)) = opencode::header(first_bytes) {
        return Some(folder);
    }
    clues_of_rows(first_bytes)
        .take_while(|row| !(row.is_sidechain && row.agent_id.is_some()))
        .take_while(|row| !AGENT_SDK_ENTRYPOINTS.contains(&row.entrypoint.as_str()))
        .find_map(|row| row.cwd.as_str().map(Into::into).or(row.payload.and_then(|payload| payload.cwd)))
}

/// The host's id for a session, from the name of its file. Codex's is `rollout-TIME-ID`, with more after a revert.
pub fn session_in_name(file_name: &str) -> Option<&str> {
    let stem = file_name.strip_suffix(".zst").unwrap_or(file_name).strip_suffix(".jsonl")?;
    let after_time = stem.strip_prefix("rollout-").and_then(|rest| rest.get("2000-01-01T00-00-00-".len()..));
    after_time.map_or(Some(stem), |ids| ids.split('_').next())
}

/// The host's id for a session, from the first bytes of its transcript.
pub fn session_id(first_bytes: &[u8]) -> Option<String> {
    if let Some((id, _)) = opencode::header(first_bytes) {
        return Some(id);
    }
    clues_of_rows(first_bytes).find_map(|row| {
        let is_header = row.row_type == "session" || row.messages.is_some();
        row.session_id
            .as_str()
            .or(row.hermes_session_id.as_str())
            .or(row.id.as_str().filter(|_| is_header))
            .map(Into::into)
    })
}

fn clues_of_rows(bytes: &[u8]) -> impl Iterator<Item = FormatClues> {
    let lines = bytes.split(|byte| *byte == b'\n');
    lines.filter_map(|line| json::parse(line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii()))
}
