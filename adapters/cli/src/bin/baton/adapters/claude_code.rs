//! Baton in Claude Code: the mod, or else the classic hooks.

use super::{Adapter, Program, changed_ms, json, strings};
use crate::{homes, hook};
use serde_json::Value;
use std::path::Path;

const FILES: [&str; 4] =
    [".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js", "hooks/baton.core.wasm"];

pub fn adapter(program: Option<&Program>) -> Option<Adapter> {
    let settings = homes::claude_code()?.join("settings.json");
    let plugin = match program.and_then(plugins) {
        Some(plugins) => as_listed(&plugins, &settings),
        None => as_set(&settings),
    };
    if plugin.as_ref().is_some_and(|plugin| plugin.is_enabled) || !hook::settings::are_installed() {
        return plugin;
    }
    let set_up_ms = changed_ms(&settings);
    Some(Adapter { is_enabled: true, set_up_ms, suits_any_host: true, ..Adapter::default() })
}

/// The host's own list covers every scope and marketplace, and names what it could not load.
fn plugins(program: &Program) -> Option<Vec<Value>> {
    serde_json::from_slice(&program.run(&["plugin", "list", "--json"])?.stdout).ok()
}

fn as_listed(plugins: &[Value], settings: &Path) -> Option<Adapter> {
    let ours = plugins.iter().filter(|plugin| plugin["id"].as_str().is_some_and(is_baton));
    let plugin = ours.max_by_key(|plugin| plugin["enabled"] == true)?;
    let folder = plugin["readFromFolder"].as_str().or(plugin["installPath"].as_str())?;
    let adapter = Adapter::in_folder(plugin["enabled"] == true, settings, Path::new(folder), &FILES);
    Some(Adapter { error: strings(&plugin["errors"]).next().map(Into::into).or(adapter.error), ..adapter })
}

/// The desktop app puts no program on the PATH.
fn as_set(settings: &Path) -> Option<Adapter> {
    let saved = json(settings)?;
    let ours = saved["enabledPlugins"].as_object()?.iter().filter(|(id, _)| is_baton(id));
    Some(Adapter { is_enabled: ours.map(|(_, is_enabled)| is_enabled == true).max()?, ..Adapter::default() })
}

fn is_baton(id: &str) -> bool {
    id.starts_with("baton@")
}
