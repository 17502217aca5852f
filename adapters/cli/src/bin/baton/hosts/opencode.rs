//! OpenCode, in versions 1 and 2. It has no command that adds and removes a folder, so its settings are edited both ways.
//!
//! The package has two halves. Version 1 lists the terminal's in a file of its own. Version 2 finds it by the server's.

use super::opencode_plugins::{FILES, PluginList};
use super::{Host, loaded_unlisted, take_command};
use crate::folders::{in_home, variable};
use crate::install::{Job, Next, Package};
use crate::program::Program;
use crate::{files, inspect, or_tell};
use anyhow::{Context, Result, bail, ensure};
use baton_guest::internal::{Inspection, Listing};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Output;

pub const OPENCODE: OpenCode = OpenCode {
    name: "opencode",
    database_variable: "OPENCODE_DB",
    server_files: &["opencode.jsonc", "opencode.json", "config.json"],
    has_version_2: true,
};

const TERMINAL_FILES: [&str; 2] = ["tui.jsonc", "tui.json"];
/// Version 2 makes it from `tui.json`, list and all, and only if it does not exist.
const MIGRATED_TERMINAL_FILE: &str = "cli.json";
const UNREAD_BY_VERSION_2: &str = "config.json";

/// OpenCode, or a fork of it.
pub struct OpenCode {
    /// Its command, its folders and its files are named so too.
    pub name: &'static str,
    pub database_variable: &'static str,
    /// Version 1 merges these files, and a list in an earlier one hides those in the rest.
    pub server_files: &'static [&'static str],
    /// False for a fork of version 1, which numbers its releases in its own way.
    pub has_version_2: bool,
}

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        self.name
    }

    fn home(&self) -> Option<PathBuf> {
        Some(variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join(self.name))
    }

    fn package(&self) -> &'static str {
        "opencode"
    }

    fn settings(&self, program: &Program) -> Option<PathBuf> {
        Some(self.server_list(Some(program))?.file)
    }

    /// The host would load a second copy beside the first.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        self.all_lists()
            .try_for_each(|list| list.remove_batons(job, |folder| !files::is_same(folder, &job.folder)))
    }

    fn install(&self, job: &mut Job, _package: &Package) -> Result<Next> {
        PluginList { file: job.receipt.settings.clone() }.add_baton(job)?;
        if self.is_version_2(Some(&job.program)) {
            // Its background service loads a new entry as it runs, but may miss that the package's folder was replaced.
            return Ok(Next::Other(
                "Try /baton. If this was an upgrade, first run `opencode service restart`.".into(),
            ));
        }
        let home = self.home().context("no home folder is known")?;
        PluginList::among(&home, &TERMINAL_FILES, "tui.json").add_baton(job)?;
        let next = "Start it again, and try /baton. Its first start with any plugin waits for a download of its own.";
        Ok(Next::Other(next.into()))
    }

    fn uninstall(&self, job: &Job) -> Result<()> {
        self.all_lists().try_for_each(|list| list.remove_batons(job, |_| true))
    }

    fn uninstalls_by_program(&self) -> bool {
        false
    }

    fn after_uninstall(&self, program: &Program) -> Option<&'static str> {
        self.is_version_2(Some(program))
            .then_some("If its background service is running, run `opencode service restart`.")
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        let batons = PluginList { file: job.receipt.settings.clone() }.batons()?;
        Ok(if batons.is_empty() { Listing::Missing } else { Listing::Enabled })
    }

    fn inspect(&self, program: Option<&Program>) -> Result<Inspection> {
        let Some(list) = self.server_list(program) else { return Ok(Inspection::default()) };
        if let Some(folder) = list.batons()?.first() {
            return Ok(inspect::package(Listing::Enabled, &list.file, folder, &FILES));
        }
        // The file that lists Baton may have been passed over because it is damaged.
        for name in self.server_files {
            PluginList { file: list.file.with_file_name(name) }.batons()?;
        }
        Ok(Inspection::default())
    }

    /// Both versions go on without a plugin that fails, and say nothing of it on the screen.
    fn try_loading(&self, program: &Program) -> Result<()> {
        let run = |arguments: &[&str]| {
            let moved = [self.database_variable, "XDG_DATA_HOME", "XDG_STATE_HOME"];
            Program::run_apart(&mut program.command(arguments), &moved)
        };
        if !self.is_version_2(Some(program)) {
            return check_command(&run(&["debug", "config"])?, self.name);
        }
        // Version 2's `plugin list` answers before its plugins have loaded, and `debug agents` waits for them.
        let output = run(&["debug", "agents", "--standalone", "--print-logs"])?;
        let batons = self.server_list(Some(program)).context("no home folder is known")?.batons()?;
        match batons.first().and_then(|folder| logged_failure(&output, folder)) {
            Some(cause) => bail!(cause),
            None => Ok(()),
        }
    }

    /// A project's settings, or a variable, may list the plugin too. The host prints them all.
    fn inspect_for_start(&self, program: &Program) -> Result<Inspection> {
        let found = self.inspect(Some(program));
        let is_listed_elsewhere = || {
            let printed =
                or_tell(program.run(&["debug", "config"])).map(|output| output.stdout).unwrap_or_default();
            names_baton(&serde_json::from_slice(&printed).unwrap_or_default())
        };
        let is_listed = found.as_ref().is_ok_and(|found| found.listing.is_some());
        if !is_listed && is_listed_elsewhere() { Ok(loaded_unlisted()) } else { found }
    }

    fn arguments_to_take(&self, id: &str, _has_terminal: bool) -> Vec<String> {
        vec!["--prompt".into(), take_command(id)]
    }

    /// A build that is no release has a database of its own, `opencode-CHANNEL.db`.
    fn databases(&self) -> Vec<PathBuf> {
        let Some(data) = variable("XDG_DATA_HOME").or_else(|| in_home(".local/share")) else {
            return Vec::new();
        };
        let folder = data.join(self.name);
        if let Some(chosen) = variable(self.database_variable) {
            return vec![folder.join(chosen)];
        }
        let is_database = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            name.strip_suffix(".db").is_some_and(|stem| stem.split('-').next() == Some(self.name))
        };
        files::entries(folder).filter(is_database).collect()
    }
}

impl OpenCode {
    fn is_version_2(&self, program: Option<&Program>) -> bool {
        let major = || baton_guest::major(&program?.version()?);
        self.has_version_2 && major().is_some_and(|major| major >= 2)
    }

    fn server_list(&self, program: Option<&Program>) -> Option<PluginList> {
        let (home, mut names) = (self.home()?, self.server_files.to_vec());
        if home.join(UNREAD_BY_VERSION_2).exists() && self.is_version_2(program) {
            names.retain(|name| *name != UNREAD_BY_VERSION_2);
        }
        Some(PluginList::among(&home, &names, &format!("{}.json", self.name)))
    }

    /// Also those that this version does not read, since another version may have been here.
    fn all_lists(&self) -> impl Iterator<Item = PluginList> {
        let names = self.server_files.iter().chain(&TERMINAL_FILES).chain([&MIGRATED_TERMINAL_FILE]);
        names.filter_map(|name| Some(PluginList { file: self.home()?.join(name) }))
    }
}

/// Version 1 has the plugin's command among its settings. Version 2 gives each file's settings as they are written.
fn names_baton(settings: &Value) -> bool {
    match settings {
        Value::String(source) => FILES.iter().all(|file| Path::new(source).join(file).exists()),
        Value::Array(items) => items.iter().any(names_baton),
        Value::Object(fields) => !settings["command"]["baton"].is_null() || fields.values().any(names_baton),
        _ => false,
    }
}

/// Version 1 does not even log the failure. But it prints its settings as the plugins have changed them.
fn check_command(output: &Output, name: &str) -> Result<()> {
    ensure!(output.status.success(), "`{name} debug config` fails, so the host may not start at all");
    // Another plugin may print there too, and nothing can then be told.
    let Ok(settings) = serde_json::from_slice::<Value>(&output.stdout) else { return Ok(()) };
    ensure!(!settings["command"]["baton"].is_null(), "it is listed, but the host has no command `baton`");
    Ok(())
}

fn logged_failure(output: &Output, folder: &Path) -> Option<String> {
    let log = String::from_utf8_lossy(&output.stderr);
    let is_ours = |line: &&str| {
        log_field(line, "target").is_some_and(|target| files::is_same(Path::new(&target), folder))
            || log_field(line, "plugin.id").is_some_and(|id| id == "baton")
    };
    let line = log.lines().filter(|line| line.contains("failed to load plugin")).find(is_ours)?;
    let cause = log_field(line, "cause").unwrap_or("its log gives no cause".into());
    // It reads `Cause([Fail(MESSAGE (cause: DETAILS))])`.
    let inner = cause.strip_prefix("Cause([").and_then(|rest| rest.split_once('(')?.1.strip_suffix(")])"));
    inner.unwrap_or(&cause).split(" (cause:").next().map(Into::into)
}

/// A line of the log has fields `NAME=VALUE`, and a value with spaces is a JSON string.
fn log_field(line: &str, name: &str) -> Option<String> {
    let rest = line.split_once(&format!(" {name}="))?.1;
    if rest.starts_with('"') {
        return serde_json::Deserializer::from_str(rest).into_iter().next()?.ok();
    }
    rest.split(' ').next().map(Into::into)
}
