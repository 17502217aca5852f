//! Has the driver apply one of the rules that all drivers share.

use super::World;
use crate::conformance::case::{File, Step};
use crate::conformance::protocol::{Report, Request, Rule};
use crate::wire;
use anyhow::{Context, Result, bail, ensure};
use baton_guest::wit::{Bulk, Content, Outcome};
use serde_json::Value;
use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;

impl World<'_> {
    pub(super) fn apply_rule(&mut self, session: &str, step: &Step) -> Result<()> {
        for (path, file) in &step.files {
            let path = self.scratch.path().join(path);
            fs::create_dir_all(path.parent().context("a file needs a name")?)?;
            match file {
                File::Text(text) => fs::write(path, text)?,
                File::Link { link } => symlink(link, path)?,
            }
        }
        let Some(mut rule) = step.apply.clone() else { return Ok(()) };
        if let Rule::ProjectSettings(folder) = &mut rule {
            *folder = self.scratch.path().join(&folder);
        }
        let process = self.process(session)?;
        process.send(&Request::Apply(rule.clone()))?;
        let Report::Applied(mut result) = process.receive()? else {
            bail!("the driver did not report `applied`")
        };
        if let Rule::ProjectSettings(_) = rule {
            result = text_or_tag(result)?;
        }
        ensure!(result == step.gives, "expected {}, but the rule gave {result}", step.gives);
        Ok(())
    }
}

fn text_or_tag(outcome: Value) -> Result<Value> {
    Ok(match wire::decode("outcome", outcome.clone())? {
        Outcome::Content(Content { data: Bulk::Text(plain) }) => plain.text.into(),
        Outcome::Content(Content { data: Bulk::Bytes(encoded) }) => String::from_utf8(encoded.bytes)?.into(),
        _ => outcome["tag"].clone(),
    })
}
