//! What an install found, so that an uninstall can put it back.
//!
//! Hosts reformat their settings, drop comments and leave empty sections behind. So while
//! nobody else has changed the file, the uninstall ends by restoring its earlier text.

use crate::files::{read, target};
use crate::folders;
use crate::hosts::Host;
use crate::program::Program;
use anyhow::{Context, Result};
use baton_cli::write_atomically;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A host can have several folders of settings, such as one for each account, and each gets an install of its own.
const MAX_INSTALLS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(skip)]
    pub file: PathBuf,
    pub settings: PathBuf,
    pub settings_before: Option<String>,
    settings_after: Option<String>,
    #[serde(default)]
    settings_were_link: bool,
    /// The files that Baton has edited itself, by where their links lead.
    #[serde(default)]
    edits: BTreeMap<PathBuf, Edit>,
    /// Python packages that were not there before.
    pub added_dependencies: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Edit {
    /// None if Baton created the file.
    pub before: Option<String>,
    pub after: String,
}

impl Receipt {
    /// The receipt of the install into the settings that the host now uses, or else a blank one that is not saved yet.
    pub fn of(host: &dyn Host, program: &Program) -> Result<Self> {
        let settings = std::path::absolute(host.settings(program).context("no home folder is known")?)?;
        let folder = folders::packages().context("no home folder is known")?;
        let mut free = None;
        for number in 1..=MAX_INSTALLS {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let file = folder.join(format!("{}{suffix}.json", host.name()));
            let Some(text) = read(&file)? else {
                free.get_or_insert(file);
                continue;
            };
            let saved: Self = serde_json::from_str(&text)
                .with_context(|| format!("{} is damaged: delete it, and install again", file.display()))?;
            if saved.settings == settings {
                return Ok(Self { file, ..saved });
            }
            // Another file of that folder now lists the plugins, so the earlier text is none to go back to.
            if saved.settings.parent() == settings.parent() {
                return Ok(Self { file, settings, settings_before: None, settings_after: None, ..saved });
            }
        }
        let file =
            free.with_context(|| format!("{} lists {MAX_INSTALLS} installs already", folder.display()))?;
        Ok(Self { file, settings, ..Self::default() })
    }

    pub fn is_saved(&self) -> bool {
        self.file.exists()
    }

    pub fn settings_are_untouched(&self) -> Result<bool> {
        // The user has moved a file that the install created into their dotfiles.
        let is_adopted =
            self.settings_before.is_none() && self.settings.is_symlink() && !self.settings_were_link;
        Ok(!is_adopted && read(&self.settings)? == self.settings_after)
    }

    pub fn note_edit(&mut self, file: &Path, after: String) -> Result<()> {
        self.edits.insert(target(file), Edit { before: read(file)?, after });
        Ok(())
    }

    pub fn edit_of(&self, file: &Path) -> Option<&Edit> {
        self.edits.get(&target(file))
    }

    pub fn note_settings_before(&mut self) -> Result<()> {
        self.settings_before = read(&self.settings)?;
        self.settings_were_link = self.settings.is_symlink();
        self.settings_after.clone_from(&self.settings_before);
        Ok(())
    }

    pub fn note_settings_after(&mut self) -> Result<()> {
        self.settings_after = read(&self.settings)?;
        Ok(())
    }

    /// For the owner alone, since settings may hold keys.
    pub fn save(&self) -> Result<()> {
        let folder = self.file.parent().context("no folder for the receipt")?;
        fs::create_dir_all(folder)?;
        write_atomically(&self.file, &serde_json::to_vec(self)?, None)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}
