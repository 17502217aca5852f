//! Baton in Codex, which runs a plugin's hooks only once the user has trusted them, and again after each upgrade.

use super::{Adapter, Program, describe};
use crate::codex::config::{Config, PLUGIN};
use crate::hosts::Host;
use crate::session::pair;
use baton_guest::wit::Pair;
use serde_json::{Value, json};
use std::env::consts::EXE_SUFFIX;
use std::fs;

pub fn facts(program: Option<&Program>) -> Vec<Pair> {
    let adapter = adapter();
    let is_enabled = adapter.as_ref().is_some_and(|adapter| adapter.is_enabled);
    let mut facts = describe(Host::Codex, program, adapter);
    let untrusted = program.filter(|_| is_enabled).and_then(untrusted_hooks);
    facts.extend(untrusted.map(|events| pair("untrusted-hooks:codex", events.join(", "))));
    facts
}

fn adapter() -> Option<Adapter> {
    let config = Config::read().ok()?;
    let cache = config.file.with_file_name("plugins").join("cache/baton/baton");
    // Codex keeps one copy, in a folder that is named for its version.
    let copy = fs::read_dir(&cache).into_iter().flatten().flatten().map(|entry| entry.path()).max();
    let files =
        [".codex-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", &format!("bin/baton{EXE_SUFFIX}")];
    Some(Adapter::in_folder(config.is_plugin_enabled()?, &config.file, &copy.unwrap_or(cache), &files))
}

/// The events of the hooks that Codex will not run. Only Codex knows how it hashes them.
fn untrusted_hooks(program: &Program) -> Option<Vec<String>> {
    let client = json!({ "clientInfo": { "name": "baton", "version": env!("CARGO_PKG_VERSION") } });
    let calls = [("initialize", client), ("hooks/list", json!({ "cwds": [std::env::current_dir().ok()?] }))];
    let listed = program.call(&["app-server"], &calls)?;
    let is_held_back = |hook: &&Value| {
        let is_trusted = hook["trustStatus"] == "trusted" || hook["trustStatus"] == "managed";
        hook["pluginId"] == PLUGIN && !(is_trusted && hook["enabled"] == true)
    };
    let hooks = listed["data"][0]["hooks"].as_array()?.iter().filter(is_held_back);
    Some(hooks.filter_map(|hook| hook["eventName"].as_str().map(Into::into)).collect())
}
