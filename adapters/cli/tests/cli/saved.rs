//! Sessions as hosts leave them in their own folders.

use crate::machine::{Machine, lines};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Writes a file, by its path from the home folder.
pub fn save(machine: &Machine, path: &str, text: &str, minutes_ago: u64) {
    let file = File::options().write(true).open(machine.file(machine.home.join(path), text)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60 * minutes_ago)).unwrap();
}

pub fn claude_code(folder: &Path, prompt: &str) -> String {
    fs::create_dir_all(folder).unwrap();
    lines(&[json!({
        "type": "user", "message": { "role": "user", "content": prompt },
        "uuid": "1", "parentUuid": null, "sessionId": "s", "cwd": folder,
    })])
}

pub fn pi(folder: &Path, prompt: &str) -> String {
    fs::create_dir_all(folder).unwrap();
    lines(&[
        json!({ "type": "session", "version": 3, "id": "from-pi", "cwd": folder }),
        json!({ "type": "message", "id": "1", "parentId": null, "message": { "role": "user", "content": prompt } }),
    ])
}

/// One of Codex's files with a finished turn for each prompt. `header` adds to its first row.
pub fn codex(folder: &Path, mut header: Value, prompts: &[&str]) -> String {
    header["cwd"] = json!(folder);
    let first = header["history_base"]["end_ordinal_exclusive"].as_u64().unwrap_or(0);
    let item = |kind, text: &str| json!({ "item": { "type": kind, "content": [{ "text": text }] } });
    let turn = |prompt: &&str| [item("UserMessage", prompt), item("AgentMessage", "Done.")];
    let events = prompts.iter().flat_map(turn).map(|event| ("event_msg", event));
    let rows = [("session_meta", header)].into_iter().chain(events).zip(first..);
    let rows = rows
        .map(|((kind, payload), ordinal)| json!({ "ordinal": ordinal, "type": kind, "payload": payload }));
    lines(&rows.collect::<Vec<_>>())
}
