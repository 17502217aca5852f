//! Adds the hooks to Claude Code's settings and takes them out, leaving the rest as it is typed.

use crate::homes;
use anyhow::{Context, Result};
use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Each event, with the cases of it that are wanted. An empty matcher takes all.
const EVENTS: [(&str, &str); 3] = [("PreCompact", ""), ("SessionStart", "compact"), ("UserPromptSubmit", "")];
const NO_SETTINGS: &str = "{}\n";

/// Returns what to tell the user.
pub fn install(dry_run: bool) -> Result<String> {
    let program = std::env::current_exe()?;
    let command = format!("{} hook", shlex::try_quote(&program.to_string_lossy())?);
    edit(dry_run, "Added Baton's hooks to", |settings| {
        remove_hooks(settings);
        let events = settings.object_value_or_create("hooks").context("`hooks` is not an object")?;
        for (event, matcher) in EVENTS {
            let groups =
                events.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
            let command = command.as_str();
            groups
                .append(json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }));
        }
        Ok(())
    })
}

pub fn uninstall(dry_run: bool) -> Result<String> {
    edit(dry_run, "Removed Baton's hooks from", |settings| {
        remove_hooks(settings);
        Ok(())
    })
}

pub fn are_installed() -> bool {
    let Ok(text) = file().and_then(|file| read(&file)) else { return false };
    CstRootNode::parse(&text, &ParseOptions::default())
        .is_ok_and(|root| root.object_value().is_some_and(|settings| remove_hooks(&settings)))
}

fn edit(dry_run: bool, done: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let file = file()?;
    let name = file.display();
    let before = read(&file)?;
    let after = rewrite(&before, change).with_context(|| format!("{name} was left alone"))?;
    if after == before {
        return Ok(format!("{name} needs no change."));
    }
    if dry_run {
        return Ok(format!("{name} would become:\n{after}"));
    }
    write(&file, &after).with_context(|| format!("cannot write {name}"))?;
    Ok(format!("{done} {name}."))
}

fn rewrite(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    change(&root.object_value_or_create().context("it does not hold an object")?)?;
    Ok(root.to_string())
}

/// Returns whether there were any.
fn remove_hooks(settings: &CstObject) -> bool {
    remove_from(settings, "hooks", |events| {
        let Some(events) = events.as_object() else { return false };
        let removed = EVENTS.map(|(event, _)| remove_from(&events, event, remove_from_groups));
        removed.contains(&true)
    })
}

fn remove_from_groups(groups: &CstNode) -> bool {
    let mut found = false;
    for group in groups.children_exclude_trivia_and_tokens().iter().filter_map(CstNode::as_object) {
        let hooks = group.array_value("hooks").map(|hooks| hooks.elements()).unwrap_or_default();
        let (ours, others): (Vec<_>, Vec<_>) =
            hooks.into_iter().partition(|hook| is_ours(hook) == Some(true));
        found |= !ours.is_empty();
        if !ours.is_empty() && others.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    found
}

/// Applies `remove` to a property's value, and drops the property if that emptied it.
fn remove_from(object: &CstObject, name: &str, remove: impl FnOnce(&CstNode) -> bool) -> bool {
    let Some((value, property)) = object.get(name).and_then(|property| Some((property.value()?, property)))
    else {
        return false;
    };
    let found = remove(&value);
    if found && value.children_exclude_trivia_and_tokens().is_empty() {
        property.remove();
    }
    found
}

/// Wherever the program lay when it was installed.
fn is_ours(hook: &CstNode) -> Option<bool> {
    let command = hook.as_object()?.get("command")?.value()?.as_string_lit()?.decoded_value().ok()?;
    let [program, verb] = shlex::split(&command)?.try_into().ok()?;
    Some(verb == "hook" && Path::new::<String>(&program).file_stem()? == "baton")
}

/// Resolved, so that a link into the user's dotfiles stays a link.
fn file() -> Result<PathBuf> {
    let file = homes::claude_code().context("no home folder is known")?.join("settings.json");
    Ok(dunce::canonicalize(&file).unwrap_or(file))
}

fn read(file: &Path) -> Result<String> {
    match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(NO_SETTINGS.into()),
        text => text.with_context(|| format!("cannot read {}", file.display())),
    }
}

fn write(file: &Path, text: &str) -> Result<()> {
    let folder = file.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(metadata) = file.metadata() {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(file)?;
    Ok(())
}
