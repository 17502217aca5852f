//! Arcane loads pi's package, but has no command that installs a plugin. The user lists it in the settings.

use super::Host;
use super::pi_package::{PACKAGE, folder_of, inspect_source, seems_to_be_baton};
use crate::files::{self, strings};
use crate::folders::in_home;
use crate::install::{Job, Next, Package};
use crate::program::Program;
use crate::transcripts::{self, Transcript};
use anyhow::{Context, Result};
use baton_guest::internal::{Inspection, Listing};
use std::path::PathBuf;

const SETTINGS: &str = "config.yml";

pub struct Arcane;

impl Host for Arcane {
    fn name(&self) -> &'static str {
        "arcane"
    }

    fn home(&self) -> Option<PathBuf> {
        in_home(".arcane/agent")
    }

    fn package(&self) -> &'static str {
        PACKAGE
    }

    fn settings(&self, _program: &Program) -> Option<PathBuf> {
        Some(self.home()?.join(SETTINGS))
    }

    fn install(&self, job: &mut Job, _package: &Package) -> Result<Next> {
        if self.listing(job)? == Listing::Enabled {
            return Ok(Next::Restart);
        }
        let (folder, settings) = (job.folder.display(), job.receipt.settings.display());
        Ok(Next::EnableByHand(format!("To load it, add {folder} to `extensions` in {settings}.")))
    }

    fn uninstall(&self, _job: &Job) -> Result<()> {
        Ok(())
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        let (home, settings) =
            (self.home().context("no home folder is known")?, files::yaml(&job.receipt.settings)?);
        let is_ours = |source| files::is_same(&folder_of(&home, source), &job.folder);
        Ok(if strings(&settings["extensions"]).any(is_ours) { Listing::Enabled } else { Listing::Missing })
    }

    fn inspect(&self, _program: Option<&Program>) -> Result<Inspection> {
        let Some(home) = self.home() else { return Ok(Inspection::default()) };
        let file = home.join(SETTINGS);
        let settings = files::yaml(&file)?;
        let source = strings(&settings["extensions"]).find(|source| seems_to_be_baton(&home, source));
        Ok(source.map(|source| inspect_source(Listing::Enabled, &file, &home, source)).unwrap_or_default())
    }

    fn transcripts(&self) -> Vec<Transcript> {
        transcripts::by_project(self.home().map(|home| home.join("sessions")))
    }
}
