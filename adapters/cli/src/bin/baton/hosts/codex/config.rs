//! Codex's `config.toml`, and the two entries in it that make the fresh window.
//!
//! The feature comes with a server `notes` that Codex requires. So Codex does not start if that server cannot, and the
//! server stays if the plugin is removed by hand, which leaves the feature on.

use super::Codex;
use crate::files;
use crate::hosts::Host;
use crate::wording::WORDING;
use anyhow::{Context, Result, ensure};
use baton_guest::internal::CommandFlag;
use baton_guest::wit::{Outcome, Pair, Plain};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, value};

pub const PLUGIN: &str = "baton@baton";
const FEATURE: [&str; 2] = ["features", "token_budget"];
const SERVER: [&str; 2] = ["mcp_servers", "notes"];
const TRUST: [&str; 2] = ["hooks", "state"];
const SERVER_ARGUMENTS: [&str; 2] = ["codex", "notes"];

pub struct Config {
    pub file: PathBuf,
    document: DocumentMut,
    has_carriage_returns: bool,
}

/// Performs `CommandEffect::RestoreSummaries`.
pub fn restore_summaries() -> Outcome {
    let result = Config::read().and_then(|mut config| {
        config.clear_fresh_window();
        config.save()
    });
    result.map_or_else(|error| Outcome::Failed(Plain { text: format!("{error:#}") }), |()| Outcome::Done)
}

impl Config {
    pub fn file() -> Option<PathBuf> {
        Some(Codex.home()?.join("config.toml"))
    }

    pub fn read() -> Result<Self> {
        let file = Self::file().context("no home folder is known")?;
        let text = files::read(&file)?.unwrap_or_default();
        let document = text.parse().with_context(|| format!("{} is damaged", file.display()))?;
        Ok(Self { file, document, has_carriage_returns: text.contains("\r\n") })
    }

    pub fn save(&self) -> Result<()> {
        let text = self.document.to_string();
        let text =
            if self.has_carriage_returns { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
        files::replace(&self.file, &text)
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

    /// Returns None if the marketplace `baton` is missing, or is no folder of this machine.
    pub fn marketplace_folder(&self) -> Option<PathBuf> {
        Some(self.get(&["marketplaces", "baton", "source"])?.as_str()?.into())
    }

    /// Whether `baton install` has turned the feature on.
    pub fn has_fresh_window(&self) -> bool {
        let arguments = self.get(&SERVER).and_then(|server| server.get("args")?.as_array());
        arguments.is_some_and(|arguments| {
            arguments.iter().map(|word| word.as_str()).eq(SERVER_ARGUMENTS.map(Some))
        })
    }

    pub fn summaries_fact(&self) -> Option<Pair> {
        self.has_fresh_window().then(|| CommandFlag::SummariesOff.pair())
    }

    /// Fails if the fresh window would overwrite an entry of the user's own.
    pub fn check_room(&self) -> Result<()> {
        if self.has_fresh_window() {
            return Ok(());
        }
        for entry in &[FEATURE, SERVER] {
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
        let feature = [("enabled", value(true)), ("guidance_message", value(&WORDING.window_guidance))];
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
                self.remove(&[section], name);
            }
        }
    }

    /// Codex keeps its trust in a plugin's hooks when the plugin is removed.
    pub fn clear_trust(&mut self) {
        let state = self.get(&TRUST).and_then(Item::as_table_like);
        let hooks: Vec<String> =
            state.iter().flat_map(|state| state.iter()).map(|(hook, _)| hook.into()).collect();
        for hook in hooks.iter().filter(|hook| hook.starts_with(PLUGIN)) {
            self.remove(&TRUST, hook);
        }
        if self.get(&TRUST).and_then(Item::as_table_like).is_some_and(|state| state.is_empty()) {
            self.remove(&TRUST[..1], TRUST[1]);
        }
    }

    /// The editor counts the comments above a table as part of it. They are the user's, so they move to the file's end.
    fn remove(&mut self, sections: &[&str], name: &str) {
        let root: &mut dyn TableLike = self.document.as_table_mut();
        let section = sections.iter().try_fold(root, |table, key| table.get_mut(key)?.as_table_like_mut());
        let Some(Item::Table(removed)) = section.and_then(|section| section.remove(name)) else { return };
        let above = removed.decor().prefix().and_then(RawString::as_str).unwrap_or_default().trim();
        if !above.is_empty() {
            let trailing = format!("{}{above}\n", self.document.trailing().as_str().unwrap_or_default());
            self.document.set_trailing(trailing);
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
