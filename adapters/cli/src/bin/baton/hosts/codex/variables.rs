//! The `BATON_` variables that hold for a thread: those of the terminal in which the user types.

use super::Codex;
use super::clients::Daemon;
use crate::files;
use crate::hosts::Host;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub type Variables = BTreeMap<String, String>;

const REMEMBER: &str = "BATON_REMEMBER";
const ENABLED: &str = "BATON_ENABLED";
/// These decide whether and where a session is recorded.
const RECORDING: [&str; 3] = [REMEMBER, "BATON_HOME", "BATON_PROJECT"];

/// A turn goes on in the daemon after its terminal has closed. So what held at its prompt still counts.
pub fn of_thread(thread: &str, folder: &Path) -> Result<Variables> {
    let Some(daemon) = Daemon::above_this_process() else { return Ok(of_this_process()) };
    let file = saved_file(thread)?;
    let saved = files::read(&file)?.map(|text| serde_json::from_str(&text)).transpose()?;
    let live = daemon.clients_for(folder).into_iter().map(|client| client.variables);
    Ok(live.chain(saved).reduce(safest_of).unwrap_or_else(of_this_process))
}

/// Call it at each prompt, before [`of_thread`].
pub fn save_for_turn(thread: &str, folder: &Path) -> Result<()> {
    let Some(daemon) = Daemon::above_this_process() else { return Ok(()) };
    let live = daemon.clients_for(folder).into_iter().map(|client| client.variables);
    // With no terminal left, this is a prompt that was queued.
    let Some(variables) = live.reduce(safest_of) else { return Ok(()) };
    let file = saved_file(thread)?;
    if variables.is_empty() && of_this_process().is_empty() {
        return if file.exists() { Ok(fs::remove_file(file)?) } else { Ok(()) };
    }
    files::replace(&file, &serde_json::to_string(&variables)?)
}

pub fn of_this_process() -> Variables {
    baton_cli::environment().into_iter().map(|pair| (pair.name, pair.value)).collect()
}

/// In the plugin's own folder, which an uninstall removes.
fn saved_file(thread: &str) -> Result<PathBuf> {
    let home = Codex.home().context("no home folder is known")?;
    Ok(home.join("plugins/data/baton-baton/variables").join(format!("{thread}.json")))
}

/// For a thread that may be either terminal's. What they agree on holds, and nothing is recorded against the wish of one.
fn safest_of(one: Variables, other: Variables) -> Variables {
    let differ = |name: &str| one.get(name) != other.get(name);
    let mut safest = one.clone();
    safest.retain(|name, _| !differ(name));
    if RECORDING.into_iter().any(differ) {
        safest.insert(REMEMBER.into(), "off".into());
    }
    if differ(ENABLED) {
        safest.insert(ENABLED.into(), "off".into());
    }
    safest
}
