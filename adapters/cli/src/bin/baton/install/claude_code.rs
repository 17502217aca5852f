//! Claude Code takes a plugin from a marketplace, and the package is both.

use super::installer::{Installer, Job};
use super::packages::Package;
use crate::{adapters, homes};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub struct ClaudeCode;

impl Installer for ClaudeCode {
    fn package(&self) -> &'static str {
        "claude-code"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(homes::claude_code()?.join("settings.json"))
    }

    /// The host keeps its cached copy of a plugin, and allows one marketplace of a name.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        let marketplaces = adapters::json(&plugins(job).join("known_marketplaces.json")).unwrap_or_default();
        if marketplaces["baton"].is_null() { Ok(()) } else { self.disable(job) }
    }

    fn enable(&self, job: &mut Job, _package: &Package) -> Result<Option<String>> {
        job.steps.run(job.host(&["plugin", "install", "baton", "--marketplace"]).arg(&job.folder))?;
        Ok(None)
    }

    fn disable(&self, job: &Job) -> Result<()> {
        job.steps.run_remover(&mut job.host(&["plugin", "uninstall", "baton@baton"]))?;
        job.steps.run_remover(&mut job.host(&["plugin", "marketplace", "remove", "baton"]))?;
        job.steps.remove(&plugins(job).join("cache/baton"))
    }
}

fn plugins(job: &Job) -> PathBuf {
    job.receipt.settings.with_file_name("plugins")
}
