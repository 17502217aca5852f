//! The effects that concern files.

use super::repository::Repositories;
use super::store::Store;
use super::transcript::TranscriptFile;
use super::user_files::UserFiles;
use baton_guest::extensions::OtherEffect;
use baton_guest::wit::{Bulk, Chunk, Content, Effect, Encoded, Listing, Outcome, Plain, Span};
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// One more than the guest accepts, so that it can tell a file that is too long.
pub(super) const PROJECT_SETTINGS_BYTES: u64 = 65_537;

/// Small enough to stay in the cache, and for each chunk to reuse the memory of the last.
pub(super) const CHUNK_BYTES: u64 = 256 << 10;

/// The files of one session.
#[derive(Clone, Debug)]
pub struct Disk {
    pub store: Store,
    /// The working folder.
    pub project: PathBuf,
    /// A file of rows, read by byte offset. It may be packed with zstd, or be the latest file of a Codex thread.
    pub transcript: Option<PathBuf>,
}

impl Disk {
    /// Performs `effect` if it concerns the store, the transcript, the project's settings, a repository's id or a
    /// file that the user has named.
    pub fn perform(&self, effect: &Effect) -> Option<Outcome> {
        let store = &self.store;
        let result = match effect {
            Effect::ReadKey(place) => or_missing(store.read(&place.key).map(content)),
            Effect::WriteKey(entry) => store.write(&entry.key, &entry.text).map(|()| Outcome::Done),
            Effect::CreateKey(entry) => store
                .create(&entry.key, &entry.text)
                .map(|is_new| if is_new { Outcome::Done } else { Outcome::Exists }),
            Effect::ListKeys(place) => {
                or_missing(store.list(&place.key).map(|names| Outcome::Listed(Listing { names })))
            }
            Effect::RemoveKey(place) => store.remove(&place.key).map(|()| Outcome::Done),
            Effect::ReadProjectSettings => {
                or_missing(read_head(&self.project.join(".baton.json"), PROJECT_SETTINGS_BYTES).map(content))
            }
            Effect::ReadTranscript(span) => match &self.transcript {
                Some(path) => or_missing(read_chunk(path, span)),
                None => Ok(Outcome::Missing),
            },
            Effect::Other(extension) => {
                let effect = OtherEffect::read(extension)?;
                let files = UserFiles { folder: self.project.clone(), home: std::env::home_dir() };
                return files
                    .perform(&effect)
                    .or_else(|| Repositories::from_environment().perform(&self.project, effect));
            }
            _ => return None,
        };
        Some(result.unwrap_or_else(|error| Outcome::Failed(Plain { text: error.to_string() })))
    }
}

pub(super) fn or_missing(result: io::Result<Outcome>) -> io::Result<Outcome> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Outcome::Missing),
        other => other,
    }
}

pub(super) fn content(bytes: Vec<u8>) -> Outcome {
    Outcome::Content(Content { data: Bulk::Bytes(Encoded { bytes }) })
}

pub(super) fn read_head(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_chunk(path: &Path, span: &Span) -> io::Result<Outcome> {
    let file = TranscriptFile::open(path)?;
    let bytes = file.read(span.position, CHUNK_BYTES.min(span.max_bytes.into()))?;
    Ok(chunk(bytes, span.position, file.size()))
}

/// The `bytes` from `position` on, in a file of this `size`.
pub(super) fn chunk(bytes: Vec<u8>, position: u64, size: u64) -> Outcome {
    let read = bytes.len() as u64;
    Outcome::Chunk(Chunk {
        data: Bulk::Bytes(Encoded { bytes }),
        next: position + read,
        last: read == size.saturating_sub(position),
        extra: Vec::new(),
    })
}

/// Looks before it opens, since opening a named pipe would block.
pub(super) fn open_regular(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    File::open(path)
}
