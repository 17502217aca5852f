//! Codex takes a plugin from a marketplace. The plugin is this program, which copies itself in.

use super::installer::{Installer, Job};
use super::packages::Package;
use crate::codex::config::{Config, PLUGIN};
use crate::{homes, tell};
use anyhow::Result;
use serde_json::Value;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

const HOOKS: &str = "plugin/hooks/hooks.json";
const RISKS: &str = "\
--fresh-window turns on `token_budget`, a feature that Codex has not finished. Codex then writes no summary: it
empties its context, and Baton's brief is all that is left. It empties subagents too, and their brief may lack their
task, which the provider encrypts. If Baton cannot answer, Codex refuses to start or ends the turn. `baton off` and
`baton uninstall codex` turn the feature off again.";
const NEXT: &str =
    "Start it again, trust Baton's hooks when it asks, and try `$baton`. It asks again after each upgrade.";

pub struct Codex;

impl Installer for Codex {
    fn package(&self) -> &'static str {
        "codex"
    }

    fn settings(&self, _program: &Path) -> Option<PathBuf> {
        Some(homes::codex()?.join("config.toml"))
    }

    fn prepare(&self, job: &Job) -> Result<()> {
        if job.options.fresh_window {
            tell(RISKS);
            Config::read()?.check_room()?;
        }
        Ok(())
    }

    /// The host keeps its cached copy of a plugin, and allows one marketplace of a name.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        if Config::read()?.has_marketplace() { remove_plugin(job) } else { Ok(()) }
    }

    fn enable(&self, job: &mut Job, package: &Package) -> Result<Option<String>> {
        let program = job.folder.join(format!("plugin/bin/baton{EXE_SUFFIX}"));
        job.steps.take(format!("copy this program to {}", program.display()), || {
            // Codex does not create a home folder that a variable names.
            for folder in [&program, &job.receipt.settings].into_iter().filter_map(|file| file.parent()) {
                fs::create_dir_all(folder)?;
            }
            Ok(fs::copy(std::env::current_exe()?, &program).map(drop)?)
        })?;
        // An upgrade keeps the route.
        let is_fresh = job.options.fresh_window || Config::read()?.has_fresh_window();
        if is_fresh {
            job.steps.take("have a failure of Baton's stop a compaction".into(), || {
                let mut hooks: Value = serde_json::from_str(package.text(HOOKS)?)?;
                hooks["hooks"]["PreCompact"][0]["hooks"][0]["onFailure"] = "block".into();
                Ok(fs::write(job.folder.join(HOOKS), format!("{hooks:#}\n"))?)
            })?;
        }
        job.steps.run(job.host(&["plugin", "marketplace", "add"]).arg(&job.folder))?;
        job.steps.run(&mut job.host(&["plugin", "add", PLUGIN]))?;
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
        Ok(Some(NEXT.into()))
    }

    /// The feature goes first, so that a failure halfway cannot leave it on with nobody to answer.
    fn disable(&self, job: &Job) -> Result<()> {
        edit(job, "take Baton's settings out", |config| {
            config.clear_fresh_window();
            config.clear_trust();
            Ok(())
        })?;
        remove_plugin(job)
    }
}

fn remove_plugin(job: &Job) -> Result<()> {
    job.steps.run_remover(&mut job.host(&["plugin", "remove", PLUGIN]))?;
    job.steps.run_remover(&mut job.host(&["plugin", "marketplace", "remove", "baton"]))?;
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
