//! The case files.

use super::protocol::Rule;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The name and text of each file in `host-test/cases/`, as `build.rs` lists them.
pub const BUILT_IN_FILES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// Fields of [`super::host::Host`], which replace the present ones.
pub type HostChanges = Map<String, Value>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Case {
    pub name: String,
    /// Why the case must fail on a driver that makes a new instance after every event.
    pub needs_one_process: Option<String>,
    /// The host of every session.
    #[serde(default)]
    pub host: HostChanges,
    pub steps: Vec<Step>,
}

/// Something that happens, and what must come of it. Fields take effect in the order given here.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Step {
    pub session: Option<String>,
    /// Sessions that each get the event in a process of their own, and advance in lockstep.
    pub together: Vec<String>,
    pub set: HostChanges,
    pub script: Vec<Scripted>,
    /// The driver's processes die after this many effects.
    pub kill_after: Option<usize>,
    pub repeat: Option<usize>,

    pub wait: Option<String>,
    pub restart: bool,
    pub overwrite: Option<Overwrite>,
    pub user: Option<String>,
    pub agent: Option<String>,
    pub tool: Option<Tool>,
    pub row: Option<Value>,
    /// Cuts an application's history back to this many messages.
    pub keep_messages: Option<usize>,
    /// These are added to an application's history.
    pub messages: Vec<Value>,

    pub prompt: Option<String>,
    pub usage: Option<Usage>,
    pub turn: Option<Value>,
    /// The pairs that go with `turn` or `command`, or the fields of `library`.
    pub extra: BTreeMap<String, String>,
    /// The name of one of the library's moments.
    pub library: Option<String>,
    pub command: Option<String>,
    pub style: Option<String>,
    /// Files to make beside the store, by their paths.
    pub files: BTreeMap<String, File>,
    pub apply: Option<Rule>,
    pub gives: Value,
    #[serde(rename = "do")]
    pub inner: Option<Steps>,

    pub expect: Vec<Value>,
    pub never: Vec<Value>,
    pub only: Option<Vec<Value>>,
    pub reply: Option<Value>,
    pub refusal: Option<Value>,
    pub context: Option<Value>,
    pub store: Option<Value>,
}

impl Step {
    /// Refuses a field that would have no effect, since its author believes that it checks something.
    pub(super) fn check_each_field_counts(&self) -> Result<()> {
        let takes_extra = self.turn.is_some() || self.command.is_some() || self.library.is_some();
        let mut uncounted = self.never.iter().chain(self.only.iter().flatten());
        ensure!(self.gives.is_null() || self.apply.is_some(), "`gives` needs `apply`");
        ensure!(self.style.is_none() || self.command.is_some(), "`style` needs `command`");
        ensure!(self.extra.is_empty() || takes_extra, "`extra` needs `turn`, `command` or `library`");
        ensure!(uncounted.all(|matcher| matcher["times"].is_null()), "`times` counts only under `expect`");
        Ok(())
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Steps {
    Routine(String),
    Listed(Vec<Step>),
}

/// Not `untagged`, which would hide the name of a misspelt field.
impl TryFrom<Value> for Steps {
    type Error = serde_json::Error;

    fn try_from(value: Value) -> serde_json::Result<Self> {
        match value {
            Value::String(name) => Ok(Self::Routine(name)),
            steps => serde_json::from_value(steps).map(Self::Listed),
        }
    }
}

/// Steps in when an effect that matches `when` is asked for.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scripted {
    pub when: Option<Value>,
    pub skip: usize,
    pub times: Option<usize>,
    /// What happens while the effect waits.
    pub meanwhile: Vec<Step>,
    /// Given in place of performing the effect.
    pub outcome: Option<Value>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Usage {
    Counted(u32),
    Reading { counted: Option<u32>, estimated: Option<u32> },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub command: String,
    pub result: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum File {
    Text(String),
    Link { link: String },
}

/// Replaces the text of every stored file whose key matches.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overwrite {
    pub keys: String,
    pub text: String,
}

#[derive(Default)]
pub struct Suite {
    /// The cases of each file, under its name.
    pub topics: BTreeMap<String, Vec<Case>>,
    pub routines: BTreeMap<String, Vec<Step>>,
}

impl Suite {
    pub fn built_in() -> Self {
        let mut suite = Self::default();
        for (name, text) in BUILT_IN_FILES {
            suite.add(name, text).expect("the built-in cases are tested");
        }
        suite
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let cannot_read = |path: &Path| format!("cannot read {}", path.display());
        let mut suite = Self::default();
        for entry in fs::read_dir(folder).with_context(|| cannot_read(folder))? {
            let entry = entry?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.ends_with(".yaml") {
                let text = fs::read_to_string(&path).with_context(|| cannot_read(&path))?;
                suite.add(&name, &text).with_context(|| cannot_read(&path))?;
            }
        }
        ensure!(!suite.topics.is_empty(), "{} holds no cases: their files end in .yaml", folder.display());
        Ok(suite)
    }

    fn add(&mut self, file_name: &str, text: &str) -> Result<()> {
        match file_name.trim_end_matches(".yaml") {
            "routines" => self.routines = parse_yaml(text)?,
            topic => drop(self.topics.insert(topic.into(), parse_yaml(text)?)),
        }
        Ok(())
    }
}

fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    // YAML 1.1 would read the verbs `on` and `off` as booleans.
    let options = serde_saphyr::options! { strict_booleans: true };
    Ok(serde_saphyr::from_str_with_options(text, options)?)
}
