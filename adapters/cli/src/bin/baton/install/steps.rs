//! The changes that an install makes. Each is shown first, and a dry run stops there.

use super::Options;
use crate::program::{printed_by, quoted, run_within};
use crate::{files, print};
use anyhow::{Context, Result};
use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// A step may download packages over a slow line.
const PATIENCE: Duration = Duration::from_secs(15 * 60);

pub struct Steps<'a> {
    options: &'a Options,
    taken: RefCell<Vec<String>>,
}

impl<'a> Steps<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, taken: RefCell::default() }
    }

    pub fn into_descriptions(self) -> Vec<String> {
        self.taken.into_inner()
    }

    pub fn take(&self, description: String, change: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.options.json {
            print(&format!("{} {description}", if self.options.dry_run { "Would" } else { "-" }))?;
        }
        self.taken.borrow_mut().push(description.clone());
        if self.options.dry_run { Ok(()) } else { change().with_context(|| format!("cannot {description}")) }
    }

    pub fn run(&self, command: &mut Command) -> Result<()> {
        self.take(format!("run {}", quoted(command)), || {
            printed_by(&run_within(command, PATIENCE)?).map(drop)
        })
    }

    /// Goes on after a refusal, since hosts refuse to remove what the user has removed already.
    pub fn run_remover(&self, command: &mut Command) -> Result<()> {
        self.take(format!("run {}", quoted(command)), || run_within(command, PATIENCE).map(drop))
    }

    pub fn remove(&self, path: &Path) -> Result<()> {
        let Ok(found) = path.symlink_metadata() else { return Ok(()) };
        self.take(format!("remove {}", path.display()), || {
            Ok(if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?)
        })
    }

    /// With no text, the file did not exist, though a link to it may have.
    pub fn restore(&self, file: &Path, text: Option<&str>) -> Result<()> {
        if files::read(file)?.as_deref() == text {
            return Ok(());
        }
        let Some(text) = text else { return self.remove(&files::target(file)) };
        self.take(format!("restore {}", file.display()), || files::replace(file, text))
    }
}
