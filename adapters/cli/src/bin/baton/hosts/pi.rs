//! pi lists its packages in `settings.json`, and has commands that add and remove one.

use super::pi_package::{PACKAGE, folder_of, inspect_source, is_baton, seems_to_be_baton};
use super::{Host, listing, loaded_unlisted};
use crate::files::{self, strings};
use crate::folders::{in_home, variable};
use crate::install::{Job, Next, Package};
use crate::or_tell;
use crate::program::Program;
use crate::transcripts::{self, Transcript};
use anyhow::{Context, Result, bail, ensure};
use baton_guest::internal::{Inspection, Listing};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const SETTINGS: &str = "settings.json";

pub struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn home(&self) -> Option<PathBuf> {
        variable("PI_CODING_AGENT_DIR").or_else(|| in_home(".pi/agent"))
    }

    fn package(&self) -> &'static str {
        PACKAGE
    }

    fn settings(&self, _program: &Program) -> Option<PathBuf> {
        Some(self.home()?.join(SETTINGS))
    }

    /// pi would load a second copy beside the first.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        for entry in other_batons(job)? {
            let source = dunce::canonicalize(entry.home.join(&entry.source)).unwrap_or(entry.source.into());
            job.steps.run_remover(job.host_command(&["remove"]).arg(source))?;
        }
        let has_room = job.options.dry_run || other_batons(job)?.is_empty();
        ensure!(has_room, "`pi` has left an earlier Baton in {}", job.receipt.settings.display());
        Ok(())
    }

    fn install(&self, job: &mut Job, _package: &Package) -> Result<Next> {
        job.steps.run(job.host_command(&["install"]).arg(&job.folder))?;
        Ok(Next::Restart)
    }

    fn uninstall(&self, job: &Job) -> Result<()> {
        job.steps.run_remover(job.host_command(&["remove"]).arg(&job.folder))
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        let ours = packages(job)?.into_iter().find(|entry| files::is_same(&entry.folder(), &job.folder));
        Ok(ours.map_or(Listing::Missing, |entry| entry.listing))
    }

    fn inspect(&self, _program: Option<&Program>) -> Result<Inspection> {
        let of_user = self.home().map_or(Ok(None), |home| baton_in(&home));
        // A project's own settings outrank the user's. pi goes on with the one file if it cannot read the other.
        match (baton_in(Path::new(".pi")), of_user) {
            (Ok(Some(Entry { home, source, listing })), _)
            | (_, Ok(Some(Entry { home, source, listing }))) => {
                Ok(inspect_source(listing, &home.join(SETTINGS), &home, &source))
            }
            (_, Err(error)) | (Err(error), _) => Err(error),
            (Ok(None), Ok(None)) => Ok(Inspection::default()),
        }
    }

    /// With no input, this mode ends as soon as pi has started.
    fn try_loading(&self, program: &Program) -> Result<()> {
        // A package that only the project lists may be a stranger's code, which the user has not trusted.
        let of_user = self.home().and_then(|home| or_tell(baton_in(&home))?);
        // pi fetches a remote package that is missing.
        let Some(Ok(folder)) = of_user.map(|entry| dunce::canonicalize(entry.folder())) else {
            return Ok(());
        };
        let mut command =
            program.command(&["--mode", "rpc", "--no-session", "--no-extensions", "--extension"]);
        // Baton has nothing to record of this run.
        command.arg(folder).env("PI_OFFLINE", "1").env("BATON_ENABLED", "off");
        let output = Program::run_apart(&mut command, &["PI_CODING_AGENT_DIR"])?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().find_map(|line| line.split_once("Failed to load extension \"")) {
            Some((_, failure)) => bail!("{}", failure.split_once("\": ").map_or(failure, |(_, cause)| cause)),
            None => Ok(()),
        }
    }

    fn enable_command(&self) -> Option<&'static str> {
        Some("pi config")
    }

    /// pi also loads what lies in a folder `extensions`, and what a wrapper names.
    fn inspect_for_start(&self, program: &Program) -> Result<Inspection> {
        let found = self.inspect(Some(program));
        let is_enabled = found.as_ref().is_ok_and(|found| found.listing == Some(Listing::Enabled));
        if !is_enabled && has_command(program) { Ok(loaded_unlisted()) } else { found }
    }

    fn needs_terminal(&self) -> bool {
        false
    }

    fn transcripts(&self) -> Vec<Transcript> {
        let mut all = transcripts::by_project(self.home().map(|home| home.join("sessions")));
        all.extend(chosen_session_folder().into_iter().flat_map(transcripts::in_folder));
        all
    }
}

fn has_command(program: &Program) -> bool {
    let mut command = program.command(&["--mode", "rpc", "--no-session"]);
    command.env("PI_OFFLINE", "1").env("BATON_ENABLED", "off");
    let answer = Program::exchange(&mut command, &[json!({ "type": "get_commands", "id": "commands" })]);
    let answer = or_tell(answer).unwrap_or_default();
    answer["data"]["commands"].as_array().into_iter().flatten().any(|command| command["name"] == "baton")
}

/// A package or an extension in the settings of `home`.
struct Entry {
    home: PathBuf,
    source: String,
    listing: Listing,
}

impl Entry {
    /// pi takes no comments in its settings. It then goes on without them, and its commands change nothing.
    fn all_in(home: &Path, list: &str) -> Result<Vec<Self>> {
        let settings = files::json(&home.join(SETTINGS)).context("pi would ignore its settings")?;
        let read = |entry: &Value| {
            let source = entry.as_str().or(entry["source"].as_str())?.into();
            // `pi config` turns an extension off by emptying this filter, or by excluding it there.
            let filter = &entry["extensions"];
            let is_enabled = filter.is_null() || strings(filter).any(|path| !path.starts_with(['-', '!']));
            Some(Self { home: home.into(), source, listing: listing(Some(is_enabled)) })
        };
        Ok(settings[list].as_array().into_iter().flatten().filter_map(read).collect())
    }

    fn folder(&self) -> PathBuf {
        folder_of(&self.home, &self.source)
    }
}

fn packages(job: &Job) -> Result<Vec<Entry>> {
    Entry::all_in(job.receipt.settings.parent().context("the settings have no folder")?, "packages")
}

fn other_batons(job: &Job) -> Result<Vec<Entry>> {
    let is_other =
        |entry: &Entry| is_baton(&entry.home, &entry.source) && !files::is_same(&entry.folder(), &job.folder);
    Ok(packages(job)?.into_iter().filter(is_other).collect())
}

fn baton_in(home: &Path) -> Result<Option<Entry>> {
    let lists = [Entry::all_in(home, "packages")?, Entry::all_in(home, "extensions")?];
    let candidates = lists.into_iter().flatten().filter(|entry| seems_to_be_baton(home, &entry.source));
    Ok(candidates.min_by_key(|entry| !is_baton(home, &entry.source)))
}

/// pi puts every project's sessions directly into a folder that the user chose, and expands a leading `~` itself.
fn chosen_session_folder() -> Option<PathBuf> {
    let folder = variable("PI_CODING_AGENT_SESSION_DIR")?;
    match folder.strip_prefix("~") {
        Ok(inside_home) => Some(std::env::home_dir()?.join(inside_home)),
        Err(_) => Some(folder),
    }
}
