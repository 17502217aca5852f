//! oh-my-pi loads pi's package, which it links into a `node_modules` of its own.

use super::pi_package::{COMPONENT, FILES, NAME, PACKAGE};
use super::{Host, listing};
use crate::folders::variable;
use crate::install::{Job, Next, Package};
use crate::program::Program;
use crate::transcripts::{self, Transcript};
use crate::{files, inspect};
use anyhow::Result;
use baton_guest::internal::{Inspection, Listing};
use std::fs;
use std::path::{Path, PathBuf};

const LOCK_FILE: &str = "plugins/omp-plugins.lock.json";
/// A plugin goes by its package's name. Baton 0.1.0 used `baton`, which on npm is a stranger's.
const NAMES: [&str; 2] = [NAME, "baton"];

pub struct OhMyPi;

impl Host for OhMyPi {
    fn name(&self) -> &'static str {
        "oh-my-pi"
    }

    fn home(&self) -> Option<PathBuf> {
        let root = std::env::home_dir()?.join(variable("PI_CONFIG_DIR").unwrap_or(".omp".into()));
        Some(moved_home().unwrap_or_else(|| with_profile(root)))
    }

    fn package(&self) -> &'static str {
        PACKAGE
    }

    fn settings(&self, _program: &Program) -> Option<PathBuf> {
        Some(self.home()?.join(LOCK_FILE))
    }

    fn prepare(&self, job: &Job) -> Result<()> {
        job.refuse_to_replace_strangers(&module(&job.receipt.settings, NAME), &[COMPONENT])
    }

    fn remove_earlier(&self, job: &Job) -> Result<()> {
        self.uninstall(job)
    }

    fn install(&self, job: &mut Job, _package: &Package) -> Result<Next> {
        job.steps.run(job.host_command(&["plugin", "install"]).arg(&job.folder))?;
        Ok(Next::Restart)
    }

    fn uninstall(&self, job: &Job) -> Result<()> {
        for name in NAMES {
            let module = module(&job.receipt.settings, name);
            if module.join(COMPONENT).exists()
                || fs::read_link(module).is_ok_and(|target| target == job.folder)
            {
                job.steps.run_remover(&mut job.host_command(&["plugin", "uninstall", name]))?;
            }
        }
        Ok(())
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        Ok(listing(files::json(&job.receipt.settings)?["plugins"][NAME]["enabled"].as_bool()))
    }

    fn inspect(&self, _program: Option<&Program>) -> Result<Inspection> {
        let Some(lock_file) = self.home().map(|home| home.join(LOCK_FILE)) else {
            return Ok(Inspection::default());
        };
        let plugins = &files::json(&lock_file)?["plugins"];
        let is_ours = |name: &&str| *name == NAME || module(&lock_file, name).join(COMPONENT).exists();
        let found = NAMES.into_iter().filter(is_ours).find_map(|name| {
            let listing = listing(Some(plugins[name]["enabled"].as_bool()?));
            Some(inspect::package(listing, &lock_file, &module(&lock_file, name), &FILES))
        });
        Ok(found.unwrap_or_default())
    }

    fn enable_command(&self) -> Option<&'static str> {
        Some("omp plugin enable baton-handoff")
    }

    fn transcripts(&self) -> Vec<Transcript> {
        let sessions = if moved_home().is_some() { "sessions" } else { "agent/sessions" };
        transcripts::by_project(self.home().map(|home| home.join(sessions)))
    }
}

/// `omp config init-xdg` moves the plugins and the sessions here.
fn moved_home() -> Option<PathBuf> {
    let folder = with_profile(variable("XDG_DATA_HOME")?.join("omp"));
    (cfg!(unix) && folder.exists()).then_some(folder)
}

fn with_profile(root: PathBuf) -> PathBuf {
    let chosen = std::env::var("OMP_PROFILE").or_else(|_| std::env::var("PI_PROFILE")).unwrap_or_default();
    match chosen.trim() {
        "" | "default" => root,
        profile => root.join("profiles").join(profile),
    }
}

fn module(lock_file: &Path, name: &str) -> PathBuf {
    lock_file.with_file_name("node_modules").join(name)
}
