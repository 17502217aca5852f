//! The changes that an install makes. Each is shown first, and a dry run stops there.

use crate::{files, print};
use anyhow::{Context, Result, ensure};
use std::cell::RefCell;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

pub struct Steps {
    dry_run: bool,
    is_quiet: bool,
    taken: RefCell<Vec<String>>,
}

impl Steps {
    pub fn new(dry_run: bool, is_quiet: bool) -> Self {
        Self { dry_run, is_quiet, taken: RefCell::default() }
    }

    pub fn into_descriptions(self) -> Vec<String> {
        self.taken.into_inner()
    }

    pub fn take(&self, description: String, change: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.is_quiet {
            print(&format!("{} {description}", if self.dry_run { "Would" } else { "-" }))?;
        }
        self.taken.borrow_mut().push(description.clone());
        if self.dry_run { Ok(()) } else { change().with_context(|| format!("cannot {description}")) }
    }

    pub fn run(&self, command: &mut Command) -> Result<()> {
        self.take(describe(command), || output_of(command).map(drop))
    }

    /// Goes on after a refusal, since hosts refuse to remove what the user has removed already.
    pub fn run_remover(&self, command: &mut Command) -> Result<()> {
        self.take(describe(command), || Ok(command.output().map(drop)?))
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

/// Its input is closed, so that no host waits for an answer.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let [printed, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{}\n{}", output.status, format!("{printed}{complaint}").trim());
    Ok(printed.trim().into())
}

fn describe(command: &Command) -> String {
    let program = Path::new(command.get_program());
    let words = program.file_stem().into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    format!("run `{}`", words.collect::<Vec<_>>().join(" "))
}
