//! Finds out how each host and its adapter stand, for `doctor`.

mod activity;
mod claude_code;
mod codex;
mod hermes;
mod opencode;
mod pi;
mod program;

pub use pi::is_baton;

use crate::hosts::Host;
use crate::session::pair;
use baton_guest::wit::Pair;
use program::Program;
use serde_json::Value;
use std::fs;
use std::path::Path;
use std::thread;
use std::time::UNIX_EPOCH;

/// Baton as one host has it.
#[derive(Default)]
struct Adapter {
    is_enabled: bool,
    version: Option<String>,
    /// Why it fails to load.
    error: Option<String>,
    /// A session that began before this may have run without it.
    set_up_ms: Option<u128>,
    /// It works on versions of the host that are too old for the usual adapter.
    suits_any_host: bool,
}

/// The facts that `host.extra` is documented to hold. Hosts are slow to start, so all are asked at once.
pub fn facts() -> Vec<Pair> {
    thread::scope(|scope| {
        let inquiries: Vec<_> = Host::ALL.iter().map(|host| scope.spawn(|| facts_of(*host))).collect();
        inquiries.into_iter().flat_map(|inquiry| inquiry.join().unwrap_or_default()).collect()
    })
}

/// Whether the host is on the `PATH`, and runs an older Baton.
pub fn is_outdated(host: Host) -> bool {
    let facts = if host.program().is_some() { facts_of(host) } else { Vec::new() };
    let fact = |name: &str| facts.iter().find(|fact| fact.name == format!("{name}:{}", host.name()));
    fact("adapter").is_some_and(|state| state.value == "enabled")
        && fact("baton").is_some_and(|version| numbers(&version.value) < numbers(env!("CARGO_PKG_VERSION")))
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

fn facts_of(host: Host) -> Vec<Pair> {
    let program = host.program().map(Program);
    let adapter = match host {
        Host::ClaudeCode => claude_code::adapter(program.as_ref()),
        Host::Codex => return codex::facts(program.as_ref()),
        Host::Hermes => return hermes::facts(program.as_ref()),
        Host::OpenCode => opencode::adapter(),
        Host::Pi => pi::in_pi(),
        Host::OhMyPi => pi::in_oh_my_pi(),
        Host::Arcane => pi::in_arcane(),
    };
    describe(host, program.as_ref(), adapter)
}

fn describe(host: Host, program: Option<&Program>, adapter: Option<Adapter>) -> Vec<Pair> {
    let state = match &adapter {
        Some(adapter) if adapter.is_enabled => "enabled",
        Some(_) => "disabled",
        None if program.is_some() => "missing",
        None => return Vec::new(),
    };
    let adapter = adapter.unwrap_or_default();
    let facts = [
        ("adapter", Some(state.into())),
        ("version", program.filter(|_| !adapter.suits_any_host).and_then(Program::version)),
        ("baton", adapter.version),
        ("error", adapter.error),
        ("set-up-at-ms", adapter.set_up_ms.map(|time| time.to_string())),
        ("session-began-at-ms", activity::latest_session_ms(host).map(|time| time.to_string())),
    ];
    facts
        .into_iter()
        .filter_map(|(fact, value)| Some(pair(&format!("{fact}:{}", host.name()), value?)))
        .collect()
}

impl Adapter {
    /// `settings` is the file that enables it. `files` are those of the package in `folder`, its manifest first.
    fn in_folder(is_enabled: bool, settings: &Path, folder: &Path, files: &[&str]) -> Self {
        let files: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
        let is_whole = |file: &Path| file.metadata().is_ok_and(|found| found.len() > 0);
        let error = if folder.exists() {
            let damaged = files.iter().find(|file| !is_whole(file));
            damaged.map(|file| format!("{} is missing or empty", file.display()))
        } else {
            Some(format!("its folder, {}, is gone", folder.display()))
        };
        Self {
            is_enabled,
            version: json(&files[0]).and_then(|manifest| manifest["version"].as_str().map(Into::into)),
            error,
            set_up_ms: files.iter().filter_map(|file| changed_ms(file)).chain(changed_ms(settings)).max(),
            suits_any_host: false,
        }
    }
}

/// A package manager may give a new file the time that it had in its archive, so the time of its making counts too.
fn changed_ms(file: &Path) -> Option<u128> {
    let found = file.metadata().ok()?;
    let latest = found.modified().into_iter().chain(found.created()).max()?;
    Some(latest.duration_since(UNIX_EPOCH).ok()?.as_millis())
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub fn json(file: &Path) -> Option<Value> {
    serde_json::from_str(&text(file)?).ok()
}

fn yaml(file: &Path) -> Option<Value> {
    serde_saphyr::from_str(&text(file)?).ok()
}

fn text(file: &Path) -> Option<String> {
    Some(fs::read_to_string(file).ok()?.trim_start_matches('\u{feff}').into())
}
