//! The store: a private folder that no key can leave.

use super::MAX_EFFECT_BYTES;
use super::atomic::write_atomically;
use super::disk::open_regular;
use super::rules::store_folder;
use anyhow::Context;
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

const MAX_SEGMENTS: usize = 8;
const MAX_SEGMENT_BYTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    /// The folder is created by the first write.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// `$BATON_HOME`, else `~/.baton`.
    pub fn from_environment() -> anyhow::Result<Self> {
        Self::chosen_by(std::env::var_os("BATON_HOME").as_deref().map(Path::new))
    }

    /// `chosen` is the value of `BATON_HOME`, for a host whose own environment is not the user's.
    pub fn chosen_by(chosen: Option<&Path>) -> anyhow::Result<Self> {
        let root = store_folder(chosen, std::env::home_dir().as_deref());
        let root = root.context("no home folder is known: set BATON_HOME to a full path")?;
        Ok(Self::at(std::path::absolute(root)?))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn read(&self, key: &str) -> io::Result<Vec<u8>> {
        let mut file = open_regular(&self.locate(key)?)?;
        if file.metadata()?.len() > MAX_EFFECT_BYTES as u64 {
            return Err(io::Error::other(format!("{key} is larger than {MAX_EFFECT_BYTES} bytes")));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn write(&self, key: &str, text: &str) -> io::Result<()> {
        let path = self.locate(key)?;
        create_folder_of(&path)?;
        write_atomically(&path, text.as_bytes(), None)
    }

    /// Returns false if the file was there already.
    pub(super) fn create(&self, key: &str, text: &str) -> io::Result<bool> {
        let path = self.locate(key)?;
        create_folder_of(&path)?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        options.mode(0o600);
        match options.write(true).create_new(true).open(&path) {
            Ok(_) if text.is_empty() => Ok(true),
            Ok(mut file) => {
                let written = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
                // A claim that its maker believes to have failed must not stand.
                written.inspect_err(|_| drop(fs::remove_file(&path)))?;
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub(super) fn list(&self, key: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.locate(key)?)? {
            names.extend(entry?.file_name().into_string().ok().filter(|name| is_segment(name)));
        }
        Ok(names)
    }

    pub(super) fn remove(&self, key: &str) -> io::Result<()> {
        let path = self.locate(key)?;
        match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }

    /// The root itself may be a link, since the user chose it.
    fn locate(&self, key: &str) -> io::Result<PathBuf> {
        if key.split('/').count() > MAX_SEGMENTS || !key.split('/').all(is_segment) {
            return Err(io::Error::other(format!("`{key:.200}` is not a store key")));
        }
        let mut path = self.root.clone();
        for segment in key.split('/') {
            path.push(segment);
            if path.is_symlink() {
                return Err(io::Error::other(format!("{} is a link", path.display())));
            }
        }
        Ok(path)
    }
}

fn is_segment(name: &str) -> bool {
    (1..=MAX_SEGMENT_BYTES).contains(&name.len())
        && !name.starts_with('.')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'))
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    let folder = path.parent().expect("a key has at least one segment");
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(folder)
}
