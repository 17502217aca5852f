//! Has the driver apply one of the rules that all drivers share.

use super::World;
use crate::conformance::case::{File, Step};
use crate::conformance::protocol::{Report, Request, Rule};
use crate::conformance::session::pairs;
use crate::conformance::template::{Variables, expand};
use crate::wire;
use anyhow::{Context, Result, bail, ensure};
use baton_guest::wit::{Bulk, Chunk, Content, Effect, Extension, Outcome, Pair};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{MAIN_SEPARATOR, Path};

impl World<'_> {
    pub(super) fn apply_rule(&mut self, session: &str, step: &Step) -> Result<()> {
        if step.files.is_empty() && step.apply.is_none() {
            return Ok(());
        }
        // The temporary folder may lie behind a link, and a working folder is given by its real path.
        let scratch = dunce::canonicalize(self.scratch.path())?;
        let variables = Variables::from([("scratch".into(), scratch.display().to_string())]);
        for (path, file) in &step.files {
            let path = scratch.join(path);
            fs::create_dir_all(path.parent().context("a file needs a name")?)?;
            match file {
                File::Text(text) => fs::write(path, expand(text, &variables)?)?,
                File::Link { link } => symlink(link, path)?,
            }
        }
        let Some(mut rule) = step.apply.clone() else { return Ok(()) };
        let folders = match &mut rule {
            Rule::ProjectSettings(folder) => vec![folder],
            Rule::Repository { folder, home, read_id, .. } => {
                [folder, home].into_iter().chain(read_id).collect()
            }
            Rule::UserFiles { folder, home, effects } => {
                *effects = effects.drain(..).map(other_effect).collect::<Result<_>>()?;
                vec![folder, home]
            }
            _ => Vec::new(),
        };
        for folder in folders {
            *folder = scratch.join(&folder);
        }
        let process = self.process(session)?;
        process.send(&Request::Apply(rule.clone()))?;
        let Report::Applied(result) = process.receive()? else {
            bail!("the driver did not report `applied`")
        };
        let result = match rule {
            Rule::Repository { read_id: None, write_id: None, .. } => by_name(result, &scratch)?,
            Rule::Repository { .. } | Rule::ProjectSettings(_) => text_or_tag(result)?,
            Rule::UserFiles { folder, .. } => {
                let outcomes: Vec<Value> = serde_json::from_value(result)?;
                let outcomes: Vec<Value> = outcomes.into_iter().map(text_or_tag).collect::<Result<_>>()?;
                json!({ "outcomes": outcomes, "folder": texts_in(&folder)? })
            }
            _ => result,
        };
        ensure!(result == step.gives, "expected {}, but the rule gave {result}", step.gives);
        Ok(())
    }
}

/// Pairs as a case writes them: paths from the scratch folder, and the settings in one list.
fn by_name(pairs: Value, scratch: &Path) -> Result<Value> {
    let (mut values, mut settings) = (json!({}), Vec::new());
    for Pair { name, value } in wire::decode::<Vec<Pair>>("extra", pairs)? {
        ensure!(values.get(&name).is_none(), "the rule gave `{name}` twice");
        match name.as_str() {
            "enclosing-settings" => settings.push(value),
            "repository" | "git-folder" => {
                // As text, since the guest compares them so.
                let inside = value.strip_prefix(&format!("{}{MAIN_SEPARATOR}", scratch.display()));
                values[name] = inside.unwrap_or(&value).replace(MAIN_SEPARATOR, "/").into();
            }
            _ => values[name] = value.into(),
        }
    }
    if !settings.is_empty() {
        values["enclosing-settings"] = settings.into();
    }
    Ok(values)
}

/// A case writes the effect's name as a key, and its fields as a map.
fn other_effect(written: Value) -> Result<Value> {
    let mut named: BTreeMap<String, BTreeMap<String, String>> = serde_json::from_value(written)?;
    let (name, fields) = named.pop_first().context("an effect needs a name")?;
    Ok(wire::encode("effect", &Effect::Other(Extension { name, fields: pairs(&fields) })))
}

/// The text of all that is directly in the folder, by name. It is null for a folder.
fn texts_in(folder: &Path) -> Result<Value> {
    let mut texts = json!({});
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        let text = if path.is_dir() { None } else { Some(fs::read_to_string(path)?) };
        texts[&*name.to_string_lossy()] = text.into();
    }
    Ok(texts)
}

fn text_or_tag(outcome: Value) -> Result<Value> {
    let text = |data| match data {
        Bulk::Text(plain) => Ok(plain.text),
        Bulk::Bytes(encoded) => Ok(String::from_utf8(encoded.bytes)?),
        Bulk::Other(other) => bail!("the rule gave text as `{}`", other.name),
    };
    Ok(match wire::decode("outcome", outcome.clone())? {
        Outcome::Content(Content { data }) => text(data)?.into(),
        Outcome::Chunk(Chunk { data, next, last, .. }) => {
            json!({ "text": text(data)?, "next": next, "last": last })
        }
        _ => outcome["tag"].clone(),
    })
}
