//! The hosts' packages, which a released binary carries inside itself.

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};
use std::fs;
use std::path::{Path, PathBuf};

static PACKAGES: Dir = include_dir!("$BATON_PACKAGES");

pub struct Package(&'static Dir<'static>);

impl Package {
    pub fn named(name: &str) -> Result<Self> {
        PACKAGES.get_dir(name).map(Self).context(
            "this `baton` was built without the hosts' packages. Download it from a release of Baton's \
             repository, or run `cargo xtask install` in a clone",
        )
    }

    /// The old folder goes only once the new one is whole.
    pub fn unpack_over(&self, folder: &Path) -> Result<()> {
        let parent = folder.parent().context("it has no parent folder")?;
        fs::create_dir_all(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        let unpacked = draft.path().join(self.0.path());
        fs::create_dir(&unpacked)?;
        self.0.extract(draft.path())?;
        if folder.symlink_metadata().is_ok() {
            fs::rename(folder, draft.path().join("replaced"))?;
        }
        Ok(fs::rename(unpacked, folder)?)
    }

    /// The first of its files that is not the same in `folder`.
    pub fn damaged_file_in(&self, folder: &Path) -> Option<PathBuf> {
        self.0.entries().iter().find_map(|entry| {
            let path = folder.join(entry.path().file_name()?);
            match entry {
                DirEntry::Dir(inner) => Self(inner).damaged_file_in(&path),
                DirEntry::File(file) => {
                    (!fs::read(&path).is_ok_and(|found| found == file.contents())).then_some(path)
                }
            }
        })
    }

    pub fn text(&self, file: &str) -> Result<&'static str> {
        let found = self.0.get_file(self.0.path().join(file)).and_then(|file| file.contents_utf8());
        found.with_context(|| format!("the package has no {file}"))
    }
}
