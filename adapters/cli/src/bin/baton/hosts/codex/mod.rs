//! Codex takes a plugin from a marketplace. The plugin is this program, which copies itself in.
//!
//! What it does there, as hooks and servers, starts in `entry`.

mod clients;
pub mod config;
pub mod entry;
mod hook;
mod mcp;
mod notes;
mod opening;
mod reverts;
mod rows;
mod task;
mod thread;
mod tools;
mod variables;

use super::{Host, listing};
use crate::folders::{in_home, variable};
use crate::install::{Job, Next, Options, Package};
use crate::program::Program;
use crate::transcripts::Transcript;
use crate::{files, inspect, or_tell, tell};
use anyhow::{Result, ensure};
use baton_cli::Rollout;
use baton_guest::internal::{Inspection, Listing};
use baton_guest::is_older;
use clap::{Arg, ArgAction};
use config::{Config, PLUGIN};
use serde_json::{Value, json};
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;

const FRESH_WINDOW: &str = "fresh-window";
const HOOKS: &str = "plugin/hooks/hooks.json";
const RISKS: &str = "\
--fresh-window turns on `token_budget`, a feature that Codex has not finished. Codex then writes no summary: it
empties its context, and Baton's brief is all that is left. It empties subagents too, and their brief may lack their
task, which the provider encrypts. If Baton cannot answer, Codex refuses to start or ends the turn. `baton off` and
`baton uninstall codex` turn the feature off again.";
/// With no verb after it, `$baton` opens Codex's list of skills, which takes the Enter.
const NEXT: &str = "Start it again, trust Baton's hooks when it asks, and try `$baton status`. It asks again after each upgrade.";

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn home(&self) -> Option<PathBuf> {
        variable("CODEX_HOME").or_else(|| in_home(".codex"))
    }

    fn settings(&self, _program: &Program) -> Option<PathBuf> {
        Config::file()
    }

    fn install_options(&self) -> Vec<Arg> {
        let help = "In Codex, make no summary request, by a feature that it has not finished";
        vec![Arg::new(FRESH_WINDOW).long(FRESH_WINDOW).action(ArgAction::SetTrue).help(help)]
    }

    fn check_options(&self, options: &Options) -> Result<()> {
        let is_named = options.host.is_some_and(|host| host.name() == self.name());
        ensure!(is_named || !asks_for_fresh_window(options), "--fresh-window is for `baton install codex`");
        Ok(())
    }

    fn prepare(&self, job: &Job) -> Result<()> {
        if let Some(folder) = Config::read()?.marketplace_folder() {
            job.refuse_to_replace_strangers(&folder, &[&format!("plugin/{}", program_in_plugin())])?;
        }
        if asks_for_fresh_window(job.options) {
            tell(RISKS);
            Config::read()?.check_room()?;
        }
        Ok(())
    }

    /// The host keeps its cached copy of a plugin, and allows one marketplace of a name.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        if Config::read()?.has_marketplace() { remove_plugin(job) } else { Ok(()) }
    }

    fn install(&self, job: &mut Job, package: &Package) -> Result<Next> {
        let program = job.folder.join("plugin").join(program_in_plugin());
        job.steps.take(format!("copy this program to {}", program.display()), || {
            // Codex does not create a home folder that a variable names.
            for folder in [&program, &job.receipt.settings].into_iter().filter_map(|file| file.parent()) {
                fs::create_dir_all(folder)?;
            }
            Ok(fs::copy(std::env::current_exe()?, &program).map(drop)?)
        })?;
        // An upgrade keeps the route.
        let is_fresh = asks_for_fresh_window(job.options) || Config::read()?.has_fresh_window();
        if is_fresh {
            job.steps.take("have a failure of Baton's stop a compaction".into(), || {
                let mut hooks: Value = serde_json::from_str(package.text(HOOKS)?)?;
                hooks["hooks"]["PreCompact"][0]["hooks"][0]["onFailure"] = "block".into();
                Ok(fs::write(job.folder.join(HOOKS), format!("{hooks:#}\n"))?)
            })?;
        }
        job.steps.run(job.host_command(&["plugin", "marketplace", "add"]).arg(&job.folder))?;
        job.steps.run(&mut job.host_command(&["plugin", "add", PLUGIN]))?;
        if is_fresh {
            let servers: Value = serde_json::from_str(package.text("plugin/.mcp.json")?)?;
            let variables = servers["mcpServers"]["notes"]["env_vars"].as_array().into_iter().flatten();
            let variables: Vec<&str> = variables.filter_map(Value::as_str).collect();
            edit(job, "turn on the fresh window", |config| {
                // Codex passes over a hook that it never trusted, but fails one that has changed, which would end the turn.
                config.clear_trust();
                config.set_fresh_window(&program, &variables)
            })?;
        }
        Ok(Next::Other(NEXT.into()))
    }

    /// The feature goes first, so that a failure halfway cannot leave it on with nobody to answer.
    fn uninstall(&self, job: &Job) -> Result<()> {
        edit(job, "take Baton's settings out", |config| {
            config.clear_fresh_window();
            config.clear_trust();
            Ok(())
        })?;
        remove_plugin(job)
    }

    fn listing(&self, _job: &Job) -> Result<Listing> {
        Ok(listing(Config::read()?.is_plugin_enabled()))
    }

    fn inspect(&self, _program: Option<&Program>) -> Result<Inspection> {
        if self.home().is_none() {
            return Ok(Inspection::default());
        }
        let config = Config::read()?;
        let listing = listing(config.is_plugin_enabled());
        if listing == Listing::Missing {
            return Ok(Inspection::default());
        }
        let files = [".codex-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", &program_in_plugin()];
        Ok(inspect::package(listing, &config.file, &cached_plugin(&config), &files))
    }

    /// Codex starts the plugin's program only once there is a thread.
    fn try_loading(&self, _program: &Program) -> Result<()> {
        let file = cached_plugin(&Config::read()?).join(program_in_plugin());
        ensure!(Program::at(file.clone()).version().is_some(), "{} does not run", file.display());
        Ok(())
    }

    /// Codex wants them trusted after each upgrade, and only it knows how it hashes them.
    fn untrusted_hooks(&self, program: &Program) -> Option<String> {
        let listed = or_tell(listed_hooks(program))?;
        let is_held_back = |hook: &&Value| {
            let is_trusted = hook["trustStatus"] == "trusted" || hook["trustStatus"] == "managed";
            hook["pluginId"] == PLUGIN && !(is_trusted && hook["enabled"] == true)
        };
        let hooks = listed["data"][0]["hooks"].as_array()?.iter().filter(is_held_back);
        Some(hooks.filter_map(|hook| hook["eventName"].as_str()).collect::<Vec<_>>().join(", "))
    }

    fn enable_command(&self) -> Option<&'static str> {
        Some("baton install codex")
    }

    /// An older plugin would pass the first prompt on to the model, without a brief.
    fn inspect_for_start(&self, program: &Program) -> Result<Inspection> {
        let mut found = self.inspect(Some(program))?;
        if found.listing == Some(Listing::Enabled) {
            found.untrusted_hooks = self.untrusted_hooks(program);
        }
        let older =
            found.baton_version.as_ref().filter(|version| is_older(version, env!("CARGO_PKG_VERSION")));
        let cause = older.map(|version| format!("its plugin, {version}, is older than this command"));
        Ok(Inspection { load_error: found.load_error.or(cause), ..found })
    }

    fn arguments_to_take(&self, id: &str, has_terminal: bool) -> Vec<String> {
        let prompt = opening::prompt_to_take(id);
        if has_terminal { vec![prompt] } else { vec!["exec".into(), prompt] }
    }

    fn needs_terminal(&self) -> bool {
        false
    }

    fn transcripts(&self) -> Vec<Transcript> {
        let rollouts = self.home().into_iter().flat_map(|home| Rollout::latest_in(&home));
        rollouts.filter_map(|rollout| Transcript::in_file(rollout.path)).collect()
    }
}

fn asks_for_fresh_window(options: &Options) -> bool {
    options.of_hosts.get_flag(FRESH_WINDOW)
}

fn program_in_plugin() -> String {
    format!("bin/baton{EXE_SUFFIX}")
}

/// Codex keeps one copy, in a folder that is named for its version.
fn cached_plugin(config: &Config) -> PathBuf {
    let cache = config.file.with_file_name("plugins").join("cache/baton/baton");
    files::entries(cache.clone()).max().unwrap_or(cache)
}

fn listed_hooks(program: &Program) -> Result<Value> {
    let client = json!({ "clientInfo": { "name": "baton", "version": env!("CARGO_PKG_VERSION") } });
    let calls = [("initialize", client), ("hooks/list", json!({ "cwds": [std::env::current_dir()?] }))];
    program.call(&["app-server"], &calls)
}

fn remove_plugin(job: &Job) -> Result<()> {
    job.steps.run_remover(&mut job.host_command(&["plugin", "remove", PLUGIN]))?;
    job.steps.run_remover(&mut job.host_command(&["plugin", "marketplace", "remove", "baton"]))?;
    let plugins = job.receipt.settings.with_file_name("plugins");
    job.steps.remove(&plugins.join("cache/baton"))?;
    job.steps.remove(&plugins.join("data/baton-baton"))
}

fn edit(job: &Job, purpose: &str, change: impl FnOnce(&mut Config) -> Result<()>) -> Result<()> {
    job.steps.take(format!("edit {} to {purpose}", job.receipt.settings.display()), || {
        let mut config = Config::read()?;
        change(&mut config)?;
        config.save()
    })
}
