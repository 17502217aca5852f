//! The files that the user names, which lie outside the store.

use super::atomic::write_atomically;
use super::disk::{CHUNK_BYTES, chunk, open_regular, or_missing};
use anyhow::{Result, ensure};
use baton_guest::extensions::OtherEffect;
use baton_guest::wit::{Effect, Outcome, Plain};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// Twice the largest file that Baton's policy writes.
const MAX_FILE_BYTES: usize = 512 << 20;

/// The parts of the file that a task is writing. They wait here, so a task that ends early leaves nothing on disk.
#[derive(Default)]
pub struct FileParts(String);

impl FileParts {
    /// Returns None for a part that has more, and the whole file in place of the last. Other effects pass unchanged.
    pub fn join(&mut self, effect: Effect) -> Result<Option<Effect>> {
        let Effect::Other(extension) = &effect else { return Ok(Some(effect)) };
        let Some(OtherEffect::WriteFile { path, text, has_more }) = OtherEffect::read(extension) else {
            return Ok(Some(effect));
        };
        ensure!(self.0.len() + text.len() <= MAX_FILE_BYTES, "a file is larger than {MAX_FILE_BYTES} bytes");
        self.0 += &text;
        if has_more {
            return Ok(None);
        }
        Ok(Some(OtherEffect::WriteFile { path, text: std::mem::take(&mut self.0), has_more }.into()))
    }
}

/// Where the paths of `read-file` and `write-file` start.
#[derive(Clone, Debug)]
pub struct UserFiles {
    /// The working folder.
    pub folder: PathBuf,
    pub home: Option<PathBuf>,
}

impl UserFiles {
    /// Performs `effect` if it is one of the two. [`FileParts`] must have joined a file's parts.
    pub fn perform(&self, effect: &OtherEffect) -> Option<Outcome> {
        let result = match effect {
            OtherEffect::ReadFile { path, position, max_bytes } => {
                or_missing(self.read(path, *position, *max_bytes))
            }
            OtherEffect::WriteFile { has_more: true, .. } => {
                Err(io::Error::other("the file's parts were not joined"))
            }
            OtherEffect::WriteFile { path, text, .. } => self.write(path, text).map(|()| Outcome::Done),
            _ => return None,
        };
        Some(result.unwrap_or_else(|error| Outcome::Failed(Plain { text: error.to_string() })))
    }

    fn read(&self, path: &str, position: u64, max_bytes: u32) -> io::Result<Outcome> {
        let mut file = open_regular(&self.locate(path)?)?;
        let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
        file.seek(SeekFrom::Start(position.min(size)))?;
        file.take(CHUNK_BYTES.min(max_bytes.into())).read_to_end(&mut bytes)?;
        Ok(chunk(bytes, position, size))
    }

    fn write(&self, path: &str, text: &str) -> io::Result<()> {
        let path = self.locate(path)?;
        match path.symlink_metadata() {
            Ok(existing) if !existing.is_file() => return Err(io::Error::other("not a regular file")),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        if !path.parent().is_some_and(Path::is_dir) {
            return Err(io::Error::other("its folder does not exist"));
        }
        write_atomically(&path, text.as_bytes(), None)
    }

    /// In a host, no shell has expanded `~`.
    fn locate(&self, path: &str) -> io::Result<PathBuf> {
        match (Path::new(path).strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => Ok(home.join(rest)),
            (Ok(_), None) => Err(io::Error::other("no home folder is known")),
            (Err(_), _) => Ok(self.folder.join(path)),
        }
    }
}
