//! What an install needs to know of a host, and what the host's steps work with.

use super::Options;
use super::packages::Package;
use super::receipt::Receipt;
use super::steps::Steps;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

pub trait Installer {
    /// The package's folder in `dist/`.
    fn package(&self) -> &'static str;

    /// The file that the host rewrites when it installs a plugin. Returns None if no home folder is known.
    fn settings(&self, program: &Path) -> Option<PathBuf>;

    /// Where the package goes. Hosts load it from where it lies.
    fn folder(&self, receipt: &Receipt) -> PathBuf {
        receipt.file.with_extension("")
    }

    /// Runs before anything changes, so it may warn or refuse.
    fn prepare(&self, _job: &Job) -> Result<()> {
        Ok(())
    }

    /// Takes out a Baton that would clash with this one, however it was installed.
    fn remove_earlier(&self, _job: &Job) -> Result<()> {
        Ok(())
    }

    /// Runs once the package is in its folder. Returns what the user must still know or do, if anything.
    fn enable(&self, job: &mut Job, package: &Package) -> Result<Option<String>>;

    /// Runs while the package is still in its folder.
    fn disable(&self, job: &Job) -> Result<()>;
}

/// One install or uninstall, in one host.
pub struct Job<'a> {
    pub program: PathBuf,
    /// The package's.
    pub folder: PathBuf,
    pub receipt: Receipt,
    pub steps: &'a Steps,
    pub options: &'a Options,
}

impl Job<'_> {
    /// A call of the host's program.
    pub fn host(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments);
        command
    }
}
