//! pi, oh-my-pi and Arcane load the same package.

use super::installer::{Installer, Job};
use super::packages::Package;
use crate::{adapters, homes};
use anyhow::Result;
use std::path::{Path, PathBuf};

pub struct Pi;

impl Installer for Pi {
    fn package(&self) -> &'static str {
        "pi"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(homes::pi()?.join("settings.json"))
    }

    /// pi would load a second copy beside the first.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        let Some(home) = job.receipt.settings.parent() else { return Ok(()) };
        let settings = adapters::json(&job.receipt.settings).unwrap_or_default();
        let packages = settings["packages"].as_array().into_iter().flatten();
        let sources = packages.filter_map(|package| package.as_str().or(package["source"].as_str()));
        for source in sources.filter(|source| adapters::is_baton(home, source)) {
            let source = dunce::canonicalize(home.join(source)).unwrap_or(source.into());
            if dunce::canonicalize(&job.folder).ok().as_ref() != Some(&source) {
                job.steps.run_remover(job.host(&["remove"]).arg(source))?;
            }
        }
        Ok(())
    }

    fn enable(&self, job: &mut Job, _package: &Package) -> Result<Option<String>> {
        job.steps.run(job.host(&["install"]).arg(&job.folder))?;
        Ok(None)
    }

    fn disable(&self, job: &Job) -> Result<()> {
        job.steps.run_remover(job.host(&["remove"]).arg(&job.folder))
    }
}

pub struct OhMyPi;

impl Installer for OhMyPi {
    fn package(&self) -> &'static str {
        "pi"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(homes::oh_my_pi()?.join("plugins/omp-plugins.lock.json"))
    }

    fn remove_earlier(&self, job: &Job) -> Result<()> {
        self.disable(job)
    }

    fn enable(&self, job: &mut Job, _package: &Package) -> Result<Option<String>> {
        job.steps.run(job.host(&["plugin", "install"]).arg(&job.folder))?;
        Ok(None)
    }

    /// A plugin goes by its package's name. Baton 0.1.0 used `baton`, which on npm is a stranger's.
    fn disable(&self, job: &Job) -> Result<()> {
        let modules = job.receipt.settings.with_file_name("node_modules");
        for name in ["baton-handoff", "baton"] {
            if modules.join(name).join("baton.core.wasm").exists() {
                job.steps.run_remover(&mut job.host(&["plugin", "uninstall", name]))?;
            }
        }
        Ok(())
    }
}

/// Arcane has no command that installs a plugin.
pub struct Arcane;

impl Installer for Arcane {
    fn package(&self) -> &'static str {
        "pi"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(homes::arcane()?.join("agent/config.yml"))
    }

    fn enable(&self, job: &mut Job, _package: &Package) -> Result<Option<String>> {
        let (folder, settings) = (job.folder.display(), job.receipt.settings.display());
        Ok(Some(format!("To load it, add {folder} to `extensions` in {settings}.")))
    }

    fn disable(&self, _job: &Job) -> Result<()> {
        Ok(())
    }
}
