//! What a case can say about a simulated host.

use super::case::HostChanges;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Host {
    pub name: String,
    /// The session's id, if it is not the session's name in the case.
    pub id: Option<String>,
    pub abilities: Vec<String>,
    pub audience: String,
    pub project: String,
    pub title: Option<String>,
    pub model: String,
    pub window: Option<u32>,
    pub wall: Option<u32>,
    pub inject_limit: Option<u32>,
    pub environment: BTreeMap<String, String>,
    /// The `extra` pairs of the WIT's `host`.
    pub facts: BTreeMap<String, String>,
    /// The `extra` pairs of the WIT's `situation`.
    pub extra: BTreeMap<String, String>,
    /// The text of `.baton.json`.
    pub project_settings: Option<String>,
    /// What the model answers to `ask-model`.
    pub note: String,
    /// The lowest count to which the trigger can be moved.
    pub trigger_floor: u32,
    /// A new session gets the default model, whatever was asked for.
    pub ignores_profile: bool,
    /// It answers `read-recent`, which an adapter of the first release does not know.
    pub gives_recent: bool,
    pub by_row: bool,
    /// Bulk text crosses as bytes.
    pub bytes: bool,
    pub max_chunk: usize,
}

impl Default for Host {
    fn default() -> Self {
        Self {
            name: "simulated".into(),
            id: None,
            abilities: ["show-status", "inject", "submit", "draft", "replace-context"].map(Into::into).into(),
            audience: "interactive".into(),
            project: "/projects/app".into(),
            title: None,
            model: "default-model".into(),
            window: Some(200_000),
            wall: Some(160_000),
            inject_limit: None,
            environment: BTreeMap::new(),
            facts: BTreeMap::new(),
            extra: BTreeMap::new(),
            project_settings: None,
            note: String::new(),
            trigger_floor: 0,
            ignores_profile: false,
            gives_recent: false,
            by_row: false,
            bytes: false,
            max_chunk: 4 << 20,
        }
    }
}

impl Host {
    pub fn with(&self, changes: &HostChanges) -> Result<Self> {
        let mut fields = serde_json::to_value(self)?;
        for (name, value) in changes {
            fields[name] = value.clone();
        }
        serde_json::from_value(fields).context("not a host")
    }

    pub fn git_folder(&self) -> Option<String> {
        self.extra.get("git-folder").cloned()
    }

    pub fn lists(&self, ability: &str) -> bool {
        self.abilities.iter().any(|listed| listed == ability)
    }
}
