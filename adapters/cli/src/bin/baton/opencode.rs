//! What OpenCode keeps: its sessions, and two lists of plugins, one for its server and one for its terminal.

use crate::homes;
use crate::hook::json_text::{append, members, parse, remove};
use anyhow::Result;
use baton_cli::StoredSession;
use jsonc_parser::ast::Value as Node;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const NAME: &str = "baton-handoff";
const NO_SETTINGS: &str = "{}\n";
const BYTE_ORDER_MARK: char = '\u{feff}';

pub fn sessions() -> Vec<StoredSession> {
    homes::opencode_database().map(|database| StoredSession::all_in(&database)).unwrap_or_default()
}

pub struct PluginList {
    pub file: PathBuf,
}

impl PluginList {
    pub fn of_server() -> Option<Self> {
        Self::among(&["opencode.jsonc", "opencode.json", "config.json"], "opencode.json")
    }

    pub fn of_terminal() -> Option<Self> {
        Self::among(&["tui.jsonc", "tui.json"], "tui.json")
    }

    /// The host merges these files, and a list in an earlier one hides those in the rest.
    fn among(names: &[&str], default: &str) -> Option<Self> {
        let home = homes::opencode()?;
        let lists = || names.iter().map(|name| Self { file: home.join(name) });
        let has_list = |list: &Self| {
            list.text().is_ok_and(|(_, text)| parse(&text).is_ok_and(|settings| plugins(&settings).is_some()))
        };
        let found = lists().find(has_list).or_else(|| lists().find(|list| list.file.exists()));
        Some(found.unwrap_or(Self { file: home.join(default) }))
    }

    /// The folder of the Baton that it names.
    pub fn baton(&self) -> Option<PathBuf> {
        let (_, text) = self.text().ok()?;
        let settings = parse(&text).ok()?;
        plugins(&settings)?.1.as_array()?.elements.iter().find_map(|entry| self.baton_in(entry))
    }

    /// The file's text with no Baton but the one in `folder`, or None if that leaves it empty.
    pub fn with_baton(&self, folder: Option<&Path>) -> Result<Option<String>> {
        let (mark, mut text) = self.text()?;
        while let Some(shorter) = self.without_one(&text)? {
            text = shorter;
        }
        if let Some(folder) = folder {
            text = append(&text, &["plugin"], folder.to_string_lossy().into())?;
        }
        Ok((text != NO_SETTINGS).then(|| mark + &text))
    }

    fn without_one(&self, text: &str) -> Result<Option<String>> {
        let settings = parse(text)?;
        let Some((place, list)) = plugins(&settings) else { return Ok(None) };
        let mut entries = list.as_array().into_iter().flat_map(|list| &list.elements);
        let entry = entries.position(|entry| self.baton_in(entry).is_some());
        Ok(entry.map(|entry| match members(list).len() {
            1 => remove(text, &settings, place),
            _ => remove(text, list, entry),
        }))
    }

    /// An entry is a source, or a list of a source and its options. Where the files are gone, their place must tell.
    fn baton_in(&self, entry: &Node) -> Option<PathBuf> {
        let source =
            &entry.as_array().map_or(Some(entry), |pair| pair.elements.first())?.as_string_lit()?.value;
        let folder = self.file.parent()?.join(source.trim_start_matches("file://"));
        let manifest = crate::adapters::json(&folder.join("package.json"));
        let is_in_place = || ["baton/opencode", "dist/opencode"].iter().any(|end| folder.ends_with(end));
        manifest.map_or_else(is_in_place, |manifest| manifest["name"] == NAME).then_some(folder)
    }

    /// Its byte order mark, if it has one, and the rest.
    fn text(&self) -> Result<(String, String)> {
        let saved = match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            saved => saved?,
        };
        let (mark, text) = saved.split_at(saved.len() - saved.trim_start_matches(BYTE_ORDER_MARK).len());
        Ok((mark.into(), if text.trim().is_empty() { NO_SETTINGS } else { text }.into()))
    }
}

/// The list, with its place among the settings.
fn plugins<'a>(settings: &'a Node<'a>) -> Option<(usize, &'a Node<'a>)> {
    let mut properties = settings.as_object()?.properties.iter().enumerate();
    properties
        .find(|(_, property)| property.name.as_str() == "plugin")
        .map(|(place, property)| (place, &property.value))
}
