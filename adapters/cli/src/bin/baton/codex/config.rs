//! Codex's `config.toml`, and the two entries in it that make the fresh window.
//!
//! The feature comes with a server `notes` that Codex requires. So Codex does not start if that server cannot, and the
//! server stays if the plugin is removed by hand, which leaves the feature on.

use crate::homes;
use crate::session::pair;
use crate::wording;
use anyhow::{Context, Result, ensure};
use baton_guest::wit::{Outcome, Pair, Plain};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, Item, Table, value};

pub const PLUGIN: &str = "baton@baton";
const FEATURE: [&str; 2] = ["features", "token_budget"];
const SERVER: [&str; 2] = ["mcp_servers", "notes"];
const SERVER_ARGUMENTS: [&str; 2] = ["codex", "notes"];

pub struct Config {
    pub file: PathBuf,
    document: DocumentMut,
    has_carriage_returns: bool,
}

/// Performs the effect of that name.
pub fn restore_summaries() -> Outcome {
    let result = Config::read().and_then(|mut config| {
        config.clear_fresh_window();
        config.save()
    });
    result.map_or_else(|error| Outcome::Failed(Plain { text: format!("{error:#}") }), |()| Outcome::Done)
}

impl Config {
    pub fn read() -> Result<Self> {
        let file = homes::codex().context("no home folder is known")?.join("config.toml");
        let text = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {}", file.display()))?,
        };
        let document = text.parse().with_context(|| format!("{} is damaged", file.display()))?;
        Ok(Self { file, document, has_carriage_returns: text.contains("\r\n") })
    }

    /// Replaces the file in one step, behind any link to it.
    pub fn save(&self) -> Result<()> {
        let file = dunce::canonicalize(&self.file).unwrap_or(self.file.clone());
        let mut draft = tempfile::NamedTempFile::new_in(file.parent().context("it has no folder")?)?;
        let text = self.document.to_string();
        let text =
            if self.has_carriage_returns { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
        draft.write_all(text.as_bytes())?;
        if let Ok(earlier) = file.metadata() {
            draft.as_file().set_permissions(earlier.permissions())?;
        }
        draft.persist(&file).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(())
    }

    pub fn token_limit(&self) -> Option<u64> {
        self.get(&["model_auto_compact_token_limit"])?.as_integer()?.try_into().ok()
    }

    /// Returns None if the plugin is not installed.
    pub fn is_plugin_enabled(&self) -> Option<bool> {
        Some(self.get(&["plugins", PLUGIN])?.get("enabled").and_then(Item::as_bool) != Some(false))
    }

    pub fn has_marketplace(&self) -> bool {
        self.get(&["marketplaces", "baton"]).is_some()
    }

    /// Whether the feature is on, whoever set it.
    pub fn has_token_budget(&self) -> bool {
        self.get(&FEATURE).and_then(|feature| feature.get("enabled").unwrap_or(feature).as_bool())
            == Some(true)
    }

    /// Whether `baton install` has set it.
    pub fn has_fresh_window(&self) -> bool {
        let arguments = self.get(&SERVER).and_then(|server| server.get("args")?.as_array());
        arguments.is_some_and(|arguments| {
            arguments.iter().map(|word| word.as_str()).eq(SERVER_ARGUMENTS.map(Some))
        })
    }

    pub fn summaries_fact(&self) -> Option<Pair> {
        self.has_fresh_window().then(|| pair("summaries-off", true))
    }

    /// Fails if the fresh window would overwrite an entry of the user's own.
    pub fn check_room(&self) -> Result<()> {
        for entry in [FEATURE, SERVER].iter().filter(|_| !self.has_fresh_window()) {
            let (name, file) = (entry.join("."), self.file.display());
            ensure!(
                self.get(entry).is_none(),
                "{file} has a `{name}` of its own, and the fresh window needs that name"
            );
        }
        Ok(())
    }

    /// `variables` are those that Codex is to pass on to `program`.
    pub fn set_fresh_window(&mut self, program: &Path, variables: &[&str]) -> Result<()> {
        let program = program.to_str().context("the program's path is not Unicode")?;
        // Without a guidance of ours, Codex tells the model to use tools that it lacks.
        let feature = [("enabled", value(true)), ("guidance_message", value(wording("window_guidance")))];
        let server = [
            ("command", value(program)),
            ("args", value(Array::from_iter(SERVER_ARGUMENTS))),
            ("env_vars", value(Array::from_iter(variables.iter().copied()))),
            ("required", value(true)),
        ];
        self.insert(FEATURE, Table::from_iter(feature))?;
        self.insert(SERVER, Table::from_iter(server))
    }

    pub fn clear_fresh_window(&mut self) {
        if self.has_fresh_window() {
            for [section, name] in [FEATURE, SERVER] {
                self.document
                    .get_mut(section)
                    .and_then(Item::as_table_like_mut)
                    .map(|table| table.remove(name));
            }
        }
    }

    /// Codex keeps its trust in a plugin's hooks when the plugin is removed.
    pub fn clear_trust(&mut self) {
        let Some(hooks) = self.document.get_mut("hooks").and_then(Item::as_table_mut) else { return };
        let Some(state) = hooks.get_mut("state").and_then(Item::as_table_mut) else { return };
        state.retain(|key, _| !key.starts_with(PLUGIN));
        if state.is_empty() {
            hooks.remove("state");
        }
    }

    fn get(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    fn insert(&mut self, [section, name]: [&str; 2], table: Table) -> Result<()> {
        let mut unnamed = Table::new();
        unnamed.set_implicit(true);
        let section = self.document.entry(section).or_insert(unnamed.into());
        section
            .as_table_like_mut()
            .context("a section of the settings is no table")?
            .insert(name, table.into());
        Ok(())
    }
}
