//! Adds the hooks to Claude Code's settings, and takes them out.

use super::ClaudeCode;
use crate::files::strings;
use crate::jsonc::{Settings, elements};
use anyhow::{Context, Result};
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};
use std::path::Path;

/// Each event, with the cases of it that are wanted. An empty matcher takes all.
const EVENTS: [(&str, &str); 4] =
    [("PreCompact", ""), ("SessionStart", "compact"), ("UserPromptSubmit", ""), ("Stop", "")];

/// Returns what to tell the user.
pub fn install(dry_run: bool) -> Result<String> {
    // With `args` no shell reads the path, and no quoting suits both sh and PowerShell.
    let hook = json!({ "type": "command", "command": std::env::current_exe()?, "args": ["hook"] });
    let mut settings = read()?;
    settings.remove_all(find_hook)?;
    for (event, matcher) in EVENTS {
        settings.append(&["hooks"], event, json!({ "matcher": matcher, "hooks": [hook] }))?;
    }
    conclude(&settings, dry_run, "Added Baton's hooks to")
}

pub fn uninstall(dry_run: bool) -> Result<String> {
    let mut settings = read()?;
    settings.remove_all(find_hook)?;
    conclude(&settings, dry_run, "Removed Baton's hooks from")
}

pub fn are_installed() -> bool {
    read().is_ok_and(|settings| find_hook(&settings.object()).is_some())
}

/// A program that one of Baton's hooks names by its full path, and that is not there.
pub fn missing_program() -> Option<String> {
    let settings = read().ok()?.object().to_serde_value()?;
    let groups = EVENTS.iter().filter_map(|(event, _)| settings["hooks"][event].as_array()).flatten();
    let hooks = groups.filter_map(|group| group["hooks"].as_array()).flatten();
    hooks
        .filter_map(baton_in)
        .find(|program| Path::new(program).is_absolute() && !Path::new(program).exists())
}

fn read() -> Result<Settings> {
    Settings::read(&ClaudeCode.settings_file().context("no home folder is known")?)
}

fn conclude(settings: &Settings, dry_run: bool, done: &str) -> Result<String> {
    let name = settings.file.display();
    if !settings.has_changed() {
        return Ok(format!("{name} needs no change."));
    }
    if dry_run {
        return Ok(format!("{name} would become:\n{}", settings.text()));
    }
    settings.save()?;
    Ok(format!("{done} {name}."))
}

/// One of Baton's hooks, or its whole group if that has no other.
fn find_hook(settings: &CstObject) -> Option<CstNode> {
    let events = settings.object_value("hooks")?;
    EVENTS.iter().flat_map(|(event, _)| elements(&events, event)).find_map(|group| {
        let hooks = elements(&group.as_object()?, "hooks");
        let ours =
            hooks.iter().find(|hook| hook.to_serde_value().is_some_and(|hook| baton_in(&hook).is_some()))?;
        Some(if hooks.len() == 1 { group } else { ours.clone() })
    })
}

/// The hook's program, if that is Baton, wherever it lay when it was installed. Baton 0.1.0 wrote one line for a shell.
fn baton_in(hook: &Value) -> Option<String> {
    let command = hook["command"].as_str().unwrap_or_default();
    let words: Vec<String> = match hook.get("args") {
        Some(arguments) => [command].into_iter().chain(strings(arguments)).map(Into::into).collect(),
        None => shlex::split(command).unwrap_or_default(),
    };
    let [program, verb]: [String; 2] = words.try_into().ok()?;
    (verb == "hook" && is_baton(Path::new(&program))).then_some(program)
}

/// It is named `baton`, perhaps with a version after that, or as this program is.
fn is_baton(program: &Path) -> bool {
    let stem = program.file_stem().unwrap_or_default().to_string_lossy();
    let is_version =
        |rest: &str| rest.trim_start_matches(['-', '_', 'v']).starts_with(|c: char| c.is_ascii_digit());
    stem.strip_prefix("baton").is_some_and(|rest| rest.is_empty() || is_version(rest))
        || std::env::current_exe().is_ok_and(|own| own.file_name() == program.file_name())
}
