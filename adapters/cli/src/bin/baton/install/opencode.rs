//! OpenCode has no command that removes a plugin, so its settings are edited both ways.

use super::installer::{Installer, Job};
use super::packages::Package;
use crate::hook::settings::write;
use crate::opencode::PluginList;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

pub struct OpenCode;

impl Installer for OpenCode {
    fn package(&self) -> &'static str {
        "opencode"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(PluginList::of_server()?.file)
    }

    /// The host would load a second copy beside the first.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        self.disable(job)
    }

    fn enable(&self, job: &mut Job, _package: &Package) -> Result<Option<String>> {
        lists().try_for_each(|list| edit(job, &list, Some(&job.folder)))?;
        Ok(Some("Start it again, and try /baton. Its first start with any plugin waits for a download of its own.".into()))
    }

    fn disable(&self, job: &Job) -> Result<()> {
        lists().filter(|list| list.baton().is_some()).try_for_each(|list| edit(job, &list, None))
    }
}

fn lists() -> impl Iterator<Item = PluginList> {
    PluginList::of_server().into_iter().chain(PluginList::of_terminal())
}

fn edit(job: &Job, list: &PluginList, folder: Option<&Path>) -> Result<()> {
    let name = list.file.display();
    let text = list.with_baton(folder).with_context(|| format!("{name} was left alone"))?;
    let Some(text) = text.or(list.file.is_symlink().then(|| "{}\n".into())) else {
        return job.steps.remove(&list.file);
    };
    let change = if folder.is_some() { "add Baton to" } else { "take Baton out of" };
    // A link into the user's dotfiles stays a link.
    let file = dunce::canonicalize(&list.file).unwrap_or(list.file.clone());
    job.steps.take(format!("{change} the plugins in {name}"), || write(&file, &text))
}
