//! The plugins that one of OpenCode's files of settings lists.

use super::pi_package::NAME;
use crate::install::Job;
use crate::jsonc::{Settings, elements};
use crate::{files, folders};
use anyhow::Result;
use jsonc_parser::cst::{CstNode, CstObject};
use std::path::{Path, PathBuf};

const COMPONENT: &str = "baton.core.wasm";
pub const FILES: [&str; 4] = ["package.json", "server.js", "tui.js", COMPONENT];
/// Every version reads this list.
const KEY: &str = "plugin";
const KEY_OF_VERSION_2: &str = "plugins";

pub struct PluginList {
    pub file: PathBuf,
}

impl PluginList {
    /// The first of these files that has a list, or else the first that exists, or else `default`.
    pub fn among(home: &Path, names: &[&str], default: &str) -> Self {
        let files = || names.iter().map(|name| home.join(name));
        let has_list = |file: &PathBuf| {
            let settings = Settings::read(file).map(|settings| settings.object());
            settings
                .is_ok_and(|settings| [KEY, KEY_OF_VERSION_2].iter().any(|key| settings.get(key).is_some()))
        };
        let found = files().find(has_list).or_else(|| files().find(|file| file.exists()));
        Self { file: found.unwrap_or(home.join(default)) }
    }

    /// The folder of each Baton that it names.
    pub fn batons(&self) -> Result<Vec<PathBuf>> {
        let settings = Settings::read(&self.file)?;
        Ok(self.entries_of_baton(&settings.object()).into_iter().map(|(_, folder)| folder).collect())
    }

    /// An entry that is there already stays as it is, with its options and its place.
    pub fn add_baton(&self, job: &mut Job) -> Result<()> {
        if self.batons()?.iter().any(|folder| files::is_same(folder, &job.folder)) {
            return Ok(());
        }
        let mut settings = Settings::read(&self.file)?;
        settings.append(&[], KEY, job.folder.to_string_lossy().into())?;
        job.receipt.note_edit(&self.file, settings.text_to_save())?;
        job.save_receipt()?;
        job.steps.take(format!("add Baton to the plugins in {}", self.file.display()), || settings.save())
    }

    /// Takes out each Baton whose folder `is_unwanted`. A file that cannot be parsed lists none to the host either.
    pub fn remove_batons(&self, job: &Job, is_unwanted: impl Fn(&Path) -> bool) -> Result<()> {
        let Ok(mut settings) = Settings::read(&self.file) else { return Ok(()) };
        settings.remove_all(|settings| {
            let mut entries = self.entries_of_baton(settings).into_iter();
            entries.find(|(_, folder)| is_unwanted(folder)).map(|(entry, _)| entry)
        })?;
        if !settings.has_changed() {
            return Ok(());
        }
        if let Some(edit) = job.receipt.edit_of(&self.file) {
            let is_untouched = files::read(&self.file)?.as_ref() == Some(&edit.after);
            if is_untouched || (edit.before.is_none() && settings.is_blank()) {
                return job.steps.restore(&self.file, edit.before.as_deref());
            }
        }
        job.steps
            .take(format!("take Baton out of the plugins in {}", self.file.display()), || settings.save())
    }

    fn entries_of_baton(&self, settings: &CstObject) -> Vec<(CstNode, PathBuf)> {
        let entries = [KEY, KEY_OF_VERSION_2].into_iter().flat_map(|key| elements(settings, key));
        entries.filter_map(|entry| self.baton_in(&entry).map(|folder| (entry, folder))).collect()
    }

    /// An entry is a source alone, first in a list with its options, or an object's `package`.
    fn baton_in(&self, entry: &CstNode) -> Option<PathBuf> {
        let entry = entry.to_serde_value()?;
        let source = entry.as_str().or(entry[0].as_str()).or(entry["package"].as_str())?;
        let folder = self.file.parent()?.join(source.trim_start_matches("file://"));
        // A name proves nothing, since a plugin of the user's may lie in a `dist/opencode` too.
        let is_baton = folders::packages().is_some_and(|packages| folder.parent() == Some(&packages))
            || folder.join(COMPONENT).exists()
            || files::json(&folder.join("package.json")).is_ok_and(|manifest| manifest["name"] == NAME);
        is_baton.then_some(folder)
    }
}
