//! Claude Code takes a plugin from a marketplace, and the package is both. Older versions have only classic hooks.

pub mod hook;
pub mod hook_settings;

use super::{Host, listing, take_command};
use crate::files::{self, strings};
use crate::folders::{in_home, variable};
use crate::install::{Job, Next, Package};
use crate::program::Program;
use crate::transcripts::{self, Transcript};
use crate::{inspect, or_tell};
use anyhow::Result;
use baton_guest::KnownHost;
use baton_guest::internal::{Inspection, Listing};
use serde_json::Value;
use std::path::{Path, PathBuf};

const PLUGIN: &str = "baton@baton";
const NO_HOOKS: &str = "disableAllHooks";
const COMPONENT: &str = "hooks/baton.core.wasm";
const FILES: [&str; 4] = [".claude-plugin/plugin.json", "hooks/hooks.json", "hooks/register.js", COMPONENT];

pub struct ClaudeCode;

impl ClaudeCode {
    fn settings_file(&self) -> Option<PathBuf> {
        Some(self.home()?.join("settings.json"))
    }
}

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    /// No version is too old for the classic hooks.
    fn version(&self, program: &Program) -> Option<String> {
        let version = program.version()?;
        let is_too_old = KnownHost::named(self.name())?.is_too_old(&version);
        if is_too_old && hook_settings::are_installed() { None } else { Some(version) }
    }

    fn home(&self) -> Option<PathBuf> {
        variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))
    }

    fn settings(&self, _program: &Program) -> Option<PathBuf> {
        self.settings_file()
    }

    fn prepare(&self, job: &Job) -> Result<()> {
        let Some(folder) = marketplace(job)?["installLocation"].as_str().map(PathBuf::from) else {
            return Ok(());
        };
        // On the branch `release`, the package lies in a folder of the marketplace.
        job.refuse_to_replace_strangers(&folder, &[COMPONENT, &format!("claude-code/{COMPONENT}")])
    }

    /// The host keeps its cached copy of a plugin, and allows one marketplace of a name.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        if marketplace(job)?.is_null() { Ok(()) } else { self.uninstall(job) }
    }

    fn install(&self, job: &mut Job, _package: &Package) -> Result<Next> {
        job.steps.run(job.host_command(&["plugin", "install", "baton", "--marketplace"]).arg(&job.folder))?;
        Ok(Next::Restart)
    }

    fn uninstall(&self, job: &Job) -> Result<()> {
        job.steps.run_remover(&mut job.host_command(&["plugin", "uninstall", PLUGIN]))?;
        job.steps.run_remover(&mut job.host_command(&["plugin", "marketplace", "remove", "baton"]))?;
        job.steps.remove(&plugins_folder(job).join("cache/baton"))
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        Ok(listing(files::json(&job.receipt.settings)?["enabledPlugins"][PLUGIN].as_bool()))
    }

    fn inspect(&self, program: Option<&Program>) -> Result<Inspection> {
        let Some(settings) = self.settings_file() else { return Ok(Inspection::default()) };
        let plugin = plugin(program, &settings)?;
        let found = if plugin.listing == Some(Listing::Enabled) || !hook_settings::are_installed() {
            plugin
        } else {
            let set_up_ms = inspect::changed_ms(&settings);
            Inspection { listing: Some(Listing::Enabled), set_up_ms, ..Inspection::default() }
        };
        Ok(Inspection {
            blocking_setting: blocking_setting(&settings),
            missing_program: hook_settings::missing_program(),
            ..found
        })
    }

    fn enable_command(&self) -> Option<&'static str> {
        Some("claude plugin enable baton")
    }

    /// The classic hooks have no command, so only the plugin counts.
    fn inspect_for_start(&self, program: &Program) -> Result<Inspection> {
        let Some(settings) = self.settings_file() else { return Ok(Inspection::default()) };
        Ok(Inspection { blocking_setting: blocking_setting(&settings), ..plugin(Some(program), &settings)? })
    }

    /// A wrapper's last option may be one that takes any number of values.
    fn arguments_to_take(&self, id: &str, _has_terminal: bool) -> Vec<String> {
        vec!["--".into(), take_command(id)]
    }

    fn transcripts(&self) -> Vec<Transcript> {
        transcripts::by_project(self.home().map(|home| home.join("projects")))
    }
}

fn plugins_folder(job: &Job) -> PathBuf {
    job.receipt.settings.with_file_name("plugins")
}

/// The one named `baton`, or null.
fn marketplace(job: &Job) -> Result<Value> {
    Ok(files::json(&plugins_folder(job).join("known_marketplaces.json"))?["baton"].clone())
}

fn plugin(program: Option<&Program>, settings: &Path) -> Result<Inspection> {
    let Some(plugins) = program.and_then(listed_plugins) else {
        return Ok(Inspection { listing: as_set(&files::json(settings)?), ..Inspection::default() });
    };
    let found = as_listed(&plugins, settings).unwrap_or_default();
    if found.listing != Some(Listing::Enabled) {
        // The host lists its plugins without the settings that it cannot read.
        files::json(settings)?;
    }
    Ok(found)
}

/// The host's own list covers every scope and marketplace, and names what it could not load. An old host has none.
fn listed_plugins(program: &Program) -> Option<Vec<Value>> {
    serde_json::from_slice(&or_tell(program.run(&["plugin", "list", "--json"]))?.stdout).ok()
}

fn as_listed(plugins: &[Value], settings: &Path) -> Option<Inspection> {
    let ours = plugins.iter().filter(|plugin| plugin["id"].as_str().is_some_and(is_baton));
    let plugin = ours.max_by_key(|plugin| plugin["enabled"] == true)?;
    let folder = plugin["readFromFolder"].as_str().or(plugin["installPath"].as_str())?;
    let found =
        inspect::package(listing(Some(plugin["enabled"] == true)), settings, Path::new(folder), &FILES);
    let load_error = strings(&plugin["errors"]).next().map(Into::into).or(found.load_error);
    Some(Inspection { load_error, ..found })
}

/// The desktop app puts no program on the PATH.
fn as_set(settings: &Value) -> Option<Listing> {
    let ours = settings["enabledPlugins"].as_object()?.iter().filter(|(id, _)| is_baton(id));
    Some(listing(ours.map(|(_, is_enabled)| is_enabled == true).max()))
}

/// A project's own settings outrank the user's.
fn blocking_setting(settings: &Path) -> Option<String> {
    let ranked = [Path::new(".claude/settings.local.json"), Path::new(".claude/settings.json"), settings];
    let (file, is_set) =
        ranked.into_iter().find_map(|file| Some((file, files::json(file).ok()?[NO_HOOKS].as_bool()?)))?;
    is_set.then(|| format!("`{NO_HOOKS}` in {}", file.display()))
}

fn is_baton(id: &str) -> bool {
    id.starts_with("baton@")
}
