//! Adds the hooks to Claude Code's settings and takes them out, leaving the rest as it is typed.

use super::json_text::{append, members, parse, remove};
use crate::homes;
use anyhow::{Context, Result};
use jsonc_parser::ast::Value as Node;
use serde_json::json;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Each event, with the cases of it that are wanted. An empty matcher takes all.
const EVENTS: [(&str, &str); 4] =
    [("PreCompact", ""), ("SessionStart", "compact"), ("UserPromptSubmit", ""), ("Stop", "")];
const NO_SETTINGS: &str = "{}\n";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Returns what to tell the user.
pub fn install(dry_run: bool) -> Result<String> {
    // With `args` no shell reads the path, and no quoting suits both sh and PowerShell.
    let hook = json!({ "type": "command", "command": std::env::current_exe()?, "args": ["hook"] });
    edit(dry_run, "Added Baton's hooks to", |text| {
        EVENTS.iter().try_fold(without_hooks(text)?, |text, (event, matcher)| {
            append(&text, &["hooks", event], json!({ "matcher": matcher, "hooks": [hook] }))
        })
    })
}

pub fn uninstall(dry_run: bool) -> Result<String> {
    edit(dry_run, "Removed Baton's hooks from", without_hooks)
}

pub fn are_installed() -> bool {
    let Ok(text) = file().and_then(|file| read(&file)) else { return false };
    parse(text.trim_start_matches(BYTE_ORDER_MARK)).is_ok_and(|settings| find_hook(&settings).is_some())
}

fn edit(dry_run: bool, done: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let file = file()?;
    let name = file.display();
    let saved = read(&file)?;
    let (mark, before) = saved.split_at(saved.len() - saved.trim_start_matches(BYTE_ORDER_MARK).len());
    let before = if before.trim().is_empty() { NO_SETTINGS } else { before };
    let after = change(before).with_context(|| format!("{name} was left alone"))?;
    if after == before {
        return Ok(format!("{name} needs no change."));
    }
    if dry_run {
        return Ok(format!("{name} would become:\n{after}"));
    }
    write(&file, &[mark, &after].concat()).with_context(|| format!("cannot write {name}"))?;
    Ok(format!("{done} {name}."))
}

fn without_hooks(text: &str) -> Result<String> {
    let settings = parse(text)?;
    let Some(path) = find_hook(&settings) else { return Ok(text.into()) };
    // What holds nothing else goes with the hook.
    let shared = path.iter().rev().find(|(container, _)| members(container).len() > 1);
    let (container, index) = shared.unwrap_or(&path[0]);
    without_hooks(&remove(text, container, *index))
}

/// The lists and objects that lead to one of Baton's hooks, each with the place of the next in it.
fn find_hook<'a>(settings: &'a Node<'a>) -> Option<[(&'a Node<'a>, usize); 4]> {
    let (place, events) = member(settings, "hooks")?;
    EVENTS.iter().filter_map(|(event, _)| member(events, event)).find_map(|(event, groups)| {
        groups.as_array()?.elements.iter().enumerate().find_map(|(group, fields)| {
            let (_, hooks) = member(fields, "hooks")?;
            let hook = hooks.as_array()?.elements.iter().position(|hook| is_ours(hook) == Some(true))?;
            Some([(settings, place), (events, event), (groups, group), (hooks, hook)])
        })
    })
}

fn member<'a>(object: &'a Node<'a>, name: &str) -> Option<(usize, &'a Node<'a>)> {
    let mut properties = object.as_object()?.properties.iter().enumerate();
    properties
        .find(|(_, property)| property.name.as_str() == name)
        .map(|(place, property)| (place, &property.value))
}

/// Wherever the program lay when it was installed. Baton 0.1.0 wrote one line for a shell.
fn is_ours(hook: &Node) -> Option<bool> {
    let text = |node: &Node| Some(node.as_string_lit()?.value.to_string());
    let command = member(hook, "command")?.1;
    let words = match member(hook, "args") {
        Some((_, arguments)) => {
            [command].into_iter().chain(&arguments.as_array()?.elements).map(text).collect()
        }
        None => shlex::split(&text(command)?),
    };
    let [program, verb]: [String; 2] = words?.try_into().ok()?;
    Some(verb == "hook" && Path::new(&program).file_stem()? == "baton")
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

pub fn write(file: &Path, text: &str) -> Result<()> {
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
