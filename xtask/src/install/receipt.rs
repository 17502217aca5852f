//! What an install found, so that an uninstall can put it back.
//!
//! Hosts reformat their settings, drop comments and leave empty sections behind. So while
//! nobody else has changed the file, the uninstall ends by restoring its earlier text.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    #[serde(skip)]
    pub file: PathBuf,
    pub settings: PathBuf,
    pub settings_before: Option<String>,
    settings_after: Option<String>,
    /// Python packages that were not there before.
    pub added_dependencies: Vec<String>,
}

impl Receipt {
    pub fn new(package: &Path, settings: PathBuf) -> Result<Self> {
        let text = read(&settings)?;
        Ok(Self {
            file: package.with_extension("json"),
            settings,
            settings_before: text.clone(),
            settings_after: text,
            added_dependencies: Vec::new(),
        })
    }

    pub fn load(package: &Path) -> Result<Option<Self>> {
        let file = package.with_extension("json");
        let Some(text) = read(&file)? else { return Ok(None) };
        let saved = serde_json::from_str(&text).with_context(|| format!("{} is damaged", file.display()))?;
        Ok(Some(Self { file, ..saved }))
    }

    pub fn settings_are_untouched(&self) -> Result<bool> {
        Ok(read(&self.settings)? == self.settings_after)
    }

    pub fn note_settings(&mut self) -> Result<()> {
        self.settings_after = read(&self.settings)?;
        Ok(())
    }

    /// For the owner alone, since settings may hold keys.
    pub fn save(&self) -> Result<()> {
        let draft =
            tempfile::NamedTempFile::new_in(self.file.parent().context("no folder for the receipt")?)?;
        serde_json::to_writer(&draft, self)?;
        draft.persist(&self.file)?;
        Ok(())
    }
}

fn read(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", file.display())),
    }
}
