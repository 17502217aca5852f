//! Finds the installed adapters, for `doctor`.

use crate::{homes, hook};
use baton_guest::wit::Pair;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// The facts that `host.extra` is documented to hold.
pub fn installed() -> Vec<Pair> {
    let hermes_settings = hermes_settings().unwrap_or_default();
    let hosts = [
        ("claude-code", claude_code()),
        ("hermes", hermes(&hermes_settings)),
        ("pi", pi()),
        ("oh-my-pi", oh_my_pi()),
        ("arcane", arcane()),
    ];
    let mut facts: Vec<_> = hosts
        .into_iter()
        .filter_map(|(host, is_enabled)| {
            let value = if is_enabled? { "enabled" } else { "disabled" };
            Some(Pair { name: format!("adapter:{host}"), value: value.into() })
        })
        .collect();
    let engine = hermes_settings["context"]["engine"].as_str().unwrap_or("compressor");
    if engine != "baton" && facts.iter().any(|fact| fact.name == "adapter:hermes") {
        facts.push(Pair { name: "context-engine".into(), value: engine.into() });
    }
    facts
}

// Each of the following says whether the adapter is enabled, if it is installed.

fn claude_code() -> Option<bool> {
    if hook::settings::are_installed() {
        return Some(true);
    }
    json(&homes::claude_code()?.join("settings.json"))?["enabledPlugins"]["baton@baton"].as_bool()
}

fn hermes(settings: &Value) -> Option<bool> {
    let is_in = |list| strings(&settings["plugins"][list]).any(|name| name == "baton");
    if is_in("disabled") {
        return Some(false);
    }
    is_in("enabled").then_some(true)
}

fn hermes_settings() -> Option<Value> {
    yaml(&homes::hermes()?.join("config.yaml"))
}

fn pi() -> Option<bool> {
    let home = homes::pi()?;
    let settings = json(&home.join("settings.json"))?;
    settings["packages"].as_array()?.iter().find_map(|package| {
        let source = package.as_str().or(package["source"].as_str())?;
        // `pi config` turns an extension off by emptying this filter, or by excluding it there.
        let filter = &package["extensions"];
        let is_enabled = filter.is_null() || strings(filter).any(|path| !path.starts_with(['-', '!']));
        is_baton(&home, source).then_some(is_enabled)
    })
}

fn oh_my_pi() -> Option<bool> {
    json(&homes::oh_my_pi()?.join("plugins/omp-plugins.lock.json"))?["plugins"]["baton"]["enabled"].as_bool()
}

fn arcane() -> Option<bool> {
    let home = homes::arcane()?.join("agent");
    let settings = yaml(&home.join("config.yml"))?;
    strings(&settings["extensions"]).any(|source| is_baton(&home, source)).then_some(true)
}

/// A source is a folder or a git URL.
fn is_baton(home: &Path, source: &str) -> bool {
    home.join(source).join("baton.core.wasm").exists() || source.trim_end_matches(".git").ends_with("/baton")
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn json(file: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn yaml(file: &Path) -> Option<Value> {
    serde_saphyr::from_str(&fs::read_to_string(file).ok()?).ok()
}
