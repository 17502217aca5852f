//! One install or uninstall in one host: what the host's steps work with.

use super::Options;
use super::receipt::Receipt;
use super::steps::Steps;
use crate::hosts::Host;
use crate::program::Program;
use crate::{files, folders};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Job<'a> {
    pub program: Program,
    /// The package's.
    pub folder: PathBuf,
    pub receipt: Receipt,
    pub steps: &'a Steps,
    pub options: &'a Options,
}

impl<'a> Job<'a> {
    pub(super) fn new(host: &dyn Host, steps: &'a Steps, options: &'a Options) -> Result<Self> {
        let program = host.program().with_context(|| format!("`{}` is not on the PATH", host.command()))?;
        Self::with_program(host, program, steps, options)
    }

    pub(super) fn to_uninstall(host: &dyn Host, steps: &'a Steps, options: &'a Options) -> Result<Self> {
        if host.uninstalls_by_program() {
            return Self::new(host, steps, options);
        }
        // A program that is gone has no version, and nothing else is asked of it.
        let program = host.program().unwrap_or_else(|| Program::at(host.command().into()));
        Self::with_program(host, program, steps, options)
    }

    fn with_program(
        host: &dyn Host,
        program: Program,
        steps: &'a Steps,
        options: &'a Options,
    ) -> Result<Self> {
        let settings = host.settings(&program).context("no home folder is known")?;
        let receipt = Receipt::of(host.name(), std::path::absolute(settings)?)?;
        Ok(Self { program, folder: host.folder(&receipt), receipt, steps, options })
    }

    /// A call of the host's program.
    pub fn host(&self, arguments: &[&str]) -> Command {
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
