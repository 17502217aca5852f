//! Makes a long Claude Code session by repeating a short one under new ids.

use anyhow::{Context, Result};
use serde::Deserialize;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

const ID_STARTS: [&str; 5] = ["uuid\":\"", "Uuid\":\"", "UUID\":\"", "\"msg_", "\"toolu_"];
const TIME_START: &str = "\"timestamp\":\"";
const NO_PARENT: &str = "\"parentUuid\":null";

pub struct Session {
    rows: String,
    last_id: String,
}

pub struct Copies<'a> {
    session: &'a Session,
    made: usize,
}

impl Session {
    pub fn read(file: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Row {
            uuid: String,
        }
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let last = text.lines().rev().find_map(|line| serde_json::from_str::<Row>(line).ok());
        let last = last.with_context(|| format!("{} is not a Claude Code transcript", file.display()))?;
        Ok(Self { rows: format!("{}\n", at_one_time(text.trim_end())), last_id: last.uuid })
    }

    pub fn copies(&self) -> Copies<'_> {
        Copies { session: self, made: 0 }
    }

    pub fn grow_to(&self, file: PathBuf, bytes: u64) -> Result<PathBuf> {
        self.copies().append(&file, bytes)?;
        Ok(file)
    }
}

/// A prompt that comes again with its earlier time is known for a copy, and its turn would not be read.
fn at_one_time(rows: &str) -> String {
    let mut parts = rows.split(TIME_START);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |rows, part| {
        rows + TIME_START + "2026-01-01T00:00:00.000Z" + part.trim_start_matches(|c| c != '"')
    })
}

impl Copies<'_> {
    /// Appends whole copies, of at least `bytes` in all. Each continues the one before.
    pub fn append(&mut self, file: &Path, bytes: u64) -> Result<()> {
        let mut file = File::options().create(true).append(true).open(file)?;
        let wanted = file.metadata()?.len() + bytes;
        while file.metadata()?.len() < wanted {
            let mut rows = self.session.rows.clone();
            for start in ID_STARTS {
                rows = rows.replace(start, &format!("{start}{:05x}", self.made));
            }
            if let Some(previous) = self.made.checked_sub(1) {
                let parent = format!("\"parentUuid\":\"{previous:05x}{}\"", self.session.last_id);
                rows = rows.replacen(NO_PARENT, &parent, 1);
            }
            file.write_all(rows.as_bytes())?;
            self.made += 1;
        }
        // Writing it back later would compete with the measurement.
        Ok(file.sync_data()?)
    }
}
