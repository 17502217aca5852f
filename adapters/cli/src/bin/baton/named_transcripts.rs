//! The transcripts that the user names to a verb.

use crate::transcripts;
use anyhow::{Context, Result, ensure};
use baton_cli::Disk;
use baton_guest::internal::{OpenTranscript, TranscriptList};
use baton_guest::wit::{Bulk, Content, Outcome, Pair, Plain};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The transcripts of a verb that reads several.
pub struct Listed {
    files: Vec<PathBuf>,
    are_named: bool,
}

impl Listed {
    /// Where none is `named`, it has all of the repository's.
    pub fn new(named: &[PathBuf], project: &Path) -> Result<Self> {
        if named.is_empty() {
            return Ok(Self { files: transcripts::of_repository(project), are_named: false });
        }
        let mut files = named.iter().map(|file| locate(file)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.clone()));
        Ok(Self { files, are_named: true })
    }

    pub fn facts(&self) -> [Pair; 2] {
        TranscriptList { length: self.files.len(), are_named: self.are_named }.pairs()
    }

    pub fn sizes(&self) -> Vec<u64> {
        self.files.iter().map(|file| transcripts::size(file).unwrap_or(0)).collect()
    }

    /// Makes one of them the disk's transcript, and answers with its name.
    pub fn open(&self, OpenTranscript { index }: OpenTranscript, disk: &mut Disk) -> Outcome {
        let Some(file) = self.files.get(index) else { return Outcome::Missing };
        disk.transcript = Some(file.clone());
        Outcome::Content(Content { data: Bulk::Text(Plain { text: file.to_string_lossy().into() }) })
    }
}

/// Where a session has no file, its id stands for one.
pub fn locate(file: &Path) -> Result<PathBuf> {
    if let Some(transcript) = transcripts::with_id(file) {
        return Ok(transcript);
    }
    let cannot_read = || format!("cannot read {}", file.display());
    let is_file = file.metadata().with_context(cannot_read)?.is_file();
    ensure!(is_file, "{} is not a regular file", file.display());
    dunce::canonicalize(file).with_context(cannot_read)
}
