//! One install or uninstall in one host: what the host's steps work with.

use super::Options;
use super::receipt::Receipt;
use super::steps::Steps;
use crate::hosts::Host;
use crate::program::Program;
use crate::{files, folders};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Job<'a> {
    pub program: Program,
    /// The package's.
    pub folder: PathBuf,
    pub receipt: Receipt,
    pub steps: &'a Steps<'a>,
    pub options: &'a Options,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        host: &dyn Host,
        program: Program,
        steps: &'a Steps<'a>,
        options: &'a Options,
    ) -> Result<Self> {
        let receipt = Receipt::of(host, &program)?;
        Ok(Self { program, folder: host.folder(&receipt), receipt, steps, options })
    }

    /// A call of the host's program.
    pub fn host_command(&self, arguments: &[&str]) -> Command {
        self.program.command(arguments)
    }

    /// Call it before the change that it records, since the install may be interrupted.
    pub fn save_receipt(&self) -> Result<()> {
        if self.options.dry_run { Ok(()) } else { self.receipt.save() }
    }

    /// Others have named their plugins `baton` too. Fails if `folder` holds one: it is not a folder that `install` made,
    /// and has none of the files `marks`.
    pub fn refuse_to_replace_strangers(&self, folder: &Path, marks: &[&str]) -> Result<()> {
        let is_installed = (self.receipt.is_saved() && files::is_same(folder, &self.folder))
            || folders::packages().is_some_and(|packages| folder.starts_with(packages));
        ensure!(
            is_installed || !folder.exists() || marks.iter().any(|mark| folder.join(mark).exists()),
            "{} holds another plugin that is named `baton`, and Baton would take its place. Remove that one first",
            folder.display()
        );
        Ok(())
    }
}
