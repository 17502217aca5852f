//! Reads and replaces the hosts' files.

use crate::or_tell;
use anyhow::{Context, Result};
use baton_cli::write_atomically;
use serde_json::Value;
use std::fs;
use std::io::{self, ErrorKind};
use std::iter::successors;
use std::path::{Path, PathBuf};

pub const BYTE_ORDER_MARK: char = '\u{feff}';
const MAX_LINKS: usize = 40;

/// Returns None if there is no such file.
pub fn read(file: &Path) -> Result<Option<String>> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some).with_context(|| format!("cannot read {}", file.display())),
    }
}

/// A file that is missing or empty gives null.
pub fn json(file: &Path) -> Result<Value> {
    parsed(file, |text| Ok(serde_json::from_str(text)?))
}

/// A file that is missing or empty gives null.
pub fn yaml(file: &Path) -> Result<Value> {
    parsed(file, |text| Ok(serde_saphyr::from_str(text)?))
}

fn parsed(file: &Path, parse: fn(&str) -> Result<Value>) -> Result<Value> {
    let saved = read(file)?.unwrap_or_default();
    let text = saved.trim_start_matches(BYTE_ORDER_MARK);
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    parse(text).with_context(|| format!("cannot parse {}", file.display()))
}

pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// None for a path that is no folder. The user is told of a folder that cannot be read.
pub fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let list = || fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
    let listed = match list() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
        listed => or_tell(listed.with_context(|| format!("cannot list {}", folder.display()))),
    };
    listed.into_iter().flatten()
}

pub fn is_same(path: &Path, other: &Path) -> bool {
    let resolved = |path: &Path| dunce::canonicalize(path).unwrap_or(path.into());
    resolved(path) == resolved(other)
}

/// Where a write to `file` lands. A link may lead to a file that does not exist yet.
pub fn target(file: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    successors(Some(file.into()), follow).take(MAX_LINKS).last().unwrap_or(file.into())
}

/// Replaces the file in one step, and keeps its mode. A link into the user's dotfiles stays a link.
pub fn replace(file: &Path, text: &str) -> Result<()> {
    let file = target(file);
    let write = || -> Result<()> {
        fs::create_dir_all(file.parent().context("it has no folder")?)?;
        let permissions = file.metadata().ok().map(|earlier| earlier.permissions());
        Ok(write_atomically(&file, text.as_bytes(), permissions)?)
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
