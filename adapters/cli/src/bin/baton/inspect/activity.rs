//! When a host last began a session that Baton should have heard of.

use super::epoch_ms;
use crate::hosts::Host;
use crate::tell;
use crate::transcripts::Search;
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

/// The file that changed last may be an old session that is still open.
const NEWEST_FILES: usize = 8;
const HEAD_BYTES: u64 = 4 << 20;

pub fn latest_session_ms(host: &dyn Host) -> Option<u64> {
    let Search { found, failures } = Search::in_hosts(&[host]);
    for failure in failures {
        tell(&format!("baton: {failure}"));
    }
    let newest = found.iter().rev().take(NEWEST_FILES);
    epoch_ms(newest.filter_map(|transcript| transcript.began.or_else(|| beginning(&transcript.path))).max()?)
}

/// Goes by the rows, since a forked session is a new file of old rows. One with no reply may have had no prompt.
fn beginning(transcript: &Path) -> Option<SystemTime> {
    let lines = BufReader::new(File::open(transcript).ok()?.take(HEAD_BYTES)).lines().map_while(Result::ok);
    let mut times = Vec::new();
    for row in lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok()) {
        times.extend(row["timestamp"].as_str().and_then(|time| humantime::parse_rfc3339(time).ok()));
        // Claude Code stores some notices of its own as replies of this model.
        let message = row.get("message").unwrap_or(&row["payload"]);
        if message["role"] == "assistant" && message["model"] != "<synthetic>" {
            return times.into_iter().min();
        }
    }
    None
}
