//! Codex's files, and which of them hold one thread.
//!
//! A fork or a revert copies nothing. It starts a file whose header names the one that it goes on from.

use super::transcript::open_unpacked;
use serde_json::Value;
use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// Year, month and day.
const MAX_DEPTH: usize = 3;
/// A header holds the model's whole instructions.
const MAX_HEADER_BYTES: u64 = 4 << 20;
/// Headers that were edited into a circle lead nowhere.
const MAX_FORKS: usize = 256;

/// A file named `rollout-TIME-THREAD.jsonl` or, after a revert, `rollout-TIME-THREAD_ID.jsonl`.
#[derive(Clone, Debug)]
pub struct Rollout {
    pub path: PathBuf,
    pub thread: String,
    /// The name by which a later file refers to it.
    id: String,
}

impl Rollout {
    /// Returns None if the file is not named as one.
    pub fn at(path: impl Into<PathBuf>) -> Option<Self> {
        let path = path.into();
        let name = path.file_name()?.to_str().filter(|name| name.starts_with("rollout-"))?;
        let thread = baton_guest::session_in_name(name)?.to_owned();
        // A revert's file has an id of its own after the thread's. Any other goes by the thread's.
        let id = match name.split_once('_') {
            Some((_, id_and_extension)) => id_and_extension.split(['_', '.']).next()?.to_owned(),
            None => thread.clone(),
        };
        Some(Self { path, thread, id })
    }

    /// The latest file of each thread in Codex's home folder.
    pub fn latest_in(home: &Path) -> Vec<Self> {
        let mut files = Self::all_in(FOLDERS.map(|folder| home.join(folder)));
        files.reverse();
        files.dedup_by(|earlier, later| earlier.thread == later.thread);
        files
    }

    /// Whether a revert began this file.
    pub fn follows_revert(&self) -> bool {
        self.id != self.thread
    }

    /// The payload of its first row.
    pub fn header(&self) -> io::Result<Value> {
        let mut line = Vec::new();
        BufReader::new(open_unpacked(&self.path)?.take(MAX_HEADER_BYTES)).read_until(b'\n', &mut line)?;
        let row: Value = serde_json::from_slice(&line).unwrap_or_default();
        Ok(row["payload"].clone())
    }

    /// The files that lead up to this one, each with its length if only its start belongs.
    ///
    /// What a revert abandons stays in, so a thread's rows only grow. A file that is gone is left out, and the guest
    /// tells so from the rows' numbers.
    pub(super) fn earlier_files(&self) -> io::Result<Vec<(PathBuf, Option<u64>)>> {
        let mut parts = Vec::new();
        if !self.follows_revert() && self.header()?["history_base"].is_null() {
            return Ok(parts);
        }
        let (all, mut later) = (self.neighbours(), self.clone());
        for _ in 0..MAX_FORKS {
            let own = all.iter().filter(|file| file.thread == later.thread && file.order() < later.order());
            let own: Vec<&Self> = own.collect();
            parts.extend(own.iter().rev().map(|file| (file.path.clone(), None)));
            let base = own.first().copied().unwrap_or(&later).header()?["history_base"].take();
            let is_base = |file: &&Self| base["thread_id"] == file.id.as_str() && file.thread != later.thread;
            let Some(file) = all.iter().find(is_base) else { break };
            parts.push((file.path.clone(), base["end_byte_offset"].as_u64()));
            later = file.clone();
        }
        parts.reverse();
        Ok(parts)
    }

    /// The path of the thread's first file, which stays the same through reverts and compression.
    pub fn thread_name(&self) -> PathBuf {
        let neighbours = if self.follows_revert() { self.neighbours() } else { Vec::new() };
        let first = &neighbours.iter().find(|file| file.thread == self.thread).unwrap_or(self).path;
        if first.extension().is_some_and(|end| end == "zst") {
            first.with_extension("")
        } else {
            first.clone()
        }
    }

    /// All of Codex's files or, for a copy that lies elsewhere, those beside it.
    fn neighbours(&self) -> Vec<Self> {
        let mut folders = self.path.ancestors().skip(1).take(MAX_DEPTH + 1);
        match folders.find(|folder| FOLDERS.iter().any(|name| folder.ends_with(name))) {
            Some(folder) => Self::all_in(FOLDERS.map(|name| folder.with_file_name(name))),
            None => Self::all_in(self.path.parent().map(Into::into)),
        }
    }

    /// By thread, and then in the order that they were begun. Of a file and its packed copy, the file counts.
    fn all_in(folders: impl IntoIterator<Item = PathBuf>) -> Vec<Self> {
        let (mut files, mut folders): (Vec<Self>, Vec<_>) = (Vec::new(), folders.into_iter().collect());
        for _ in 0..=MAX_DEPTH {
            let entries = std::mem::take(&mut folders).into_iter().flat_map(fs::read_dir).flatten().flatten();
            for path in entries.map(|entry| entry.path()) {
                match Self::at(&path) {
                    Some(file) => files.push(file),
                    None => folders.push(path),
                }
            }
        }
        files.sort_by(|one, other| (one.order(), &one.path).cmp(&(other.order(), &other.path)));
        files.dedup_by(|packed, file| packed.order() == file.order());
        files
    }

    /// The time in a file's name is local, but an id starts with the time in UTC.
    fn order(&self) -> (&str, bool, &str) {
        (&self.thread, self.follows_revert(), &self.id)
    }
}
