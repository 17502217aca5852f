//! One of Codex's threads, as the guest is told of it.

use super::Codex;
use super::config::Config;
use super::rows::Rows;
use super::task::Task;
use super::tools::RECALL;
use super::variables::{self, Variables};
use crate::hosts::Host;
use crate::{or_tell, situation};
use anyhow::{Context, Result};
use baton_cli::{Disk, Rollout, Store};
use baton_guest::KnownHost;
use baton_guest::extensions::{HostFlag, fitness, pair};
use baton_guest::internal::CommandFlag;
use baton_guest::wit::{Audience, Reading, Situation};
use std::path::{Path, PathBuf};

/// Codex reports this share of the window, and compacts at the other.
const REPORTED_PERCENT: u64 = 95;
const TRIGGER_PERCENT: u64 = 90;

pub struct Thread {
    pub id: String,
    pub disk: Disk,
    audience: Audience,
    variables: Variables,
    /// Of the Codex that began its latest file.
    host_version: Option<String>,
}

impl Thread {
    /// A server is told only the id.
    pub fn find(id: &str) -> Result<Self> {
        let home = Codex.home().context("no home folder is known")?;
        let rollout = Rollout::latest_in(&home).into_iter().find(|rollout| rollout.thread == id);
        Self::at(rollout.context("Codex does not save this thread")?.path)
    }

    /// All comes from the file, so that hooks and servers agree. Hooks give a subagent its parent's id.
    pub fn at(path: PathBuf) -> Result<Self> {
        let cannot_read = || format!("cannot read {}", path.display());
        let rollout =
            Rollout::at(dunce::canonicalize(&path).with_context(cannot_read)?).with_context(cannot_read)?;
        let header = rollout.header().with_context(cannot_read)?;
        let audience = match header["source"].as_str() {
            Some("cli" | "vscode") => Audience::Interactive,
            Some(_) => Audience::Script,
            // A subagent's, or that of a thread which Codex runs for itself.
            None => Audience::Subagent,
        };
        let folder = header["cwd"].as_str().with_context(cannot_read)?;
        let mut thread = Self::new(&rollout.thread, Path::new(folder), audience)?;
        thread.disk.transcript = Some(rollout.path);
        thread.host_version = header["cli_version"].as_str().map(Into::into);
        Ok(thread)
    }

    pub fn unsaved(id: &str, folder: &Path, is_subagent: bool) -> Result<Self> {
        let audience = if is_subagent { Audience::Subagent } else { Audience::Script };
        Self::new(id, folder, audience)
    }

    fn new(id: &str, folder: &Path, audience: Audience) -> Result<Self> {
        // A thread may be resumed after its folder has gone.
        let project = dunce::canonicalize(folder).unwrap_or(folder.into());
        let variables = variables::of_thread(id, &project)?;
        let store = Store::chosen_by(variables.get("BATON_HOME").map(Path::new))?;
        let disk = Disk { store, project, transcript: None };
        Ok(Self { id: id.into(), disk, audience, variables, host_version: None })
    }

    pub fn rows(&self) -> Result<Rows> {
        Ok(Rows::of(self.disk.transcript.as_deref().context("Codex does not save this thread")?)?)
    }

    pub fn task(self) -> Task {
        let situation = self.situation();
        Task::new(self, situation)
    }

    fn situation(&self) -> Situation {
        let config = or_tell(Config::read());
        let mut situation = situation::of(&self.disk, "codex", self.audience);
        situation.environment = self.variables.iter().map(|(name, value)| pair(name, value)).collect();
        situation.host.abilities.clear();
        // A thread that an old Codex began may have been resumed in a newer one.
        let is_recent =
            |version: &&String| KnownHost::named("codex").is_some_and(|codex| !codex.is_too_old(version));
        let version = self.host_version.as_ref().filter(is_recent);
        situation.host.extra.extend(version.map(|version| fitness::pair(fitness::VERSION, "codex", version)));
        situation.host.recall_tool = Some(RECALL.into());
        situation.host.extra.push(HostFlag::FixedTrigger.pair());
        situation.host.extra.push(CommandFlag::LeavesOverflowToUser.pair());
        situation.host.extra.extend(config.as_ref().and_then(Config::summaries_fact));

        let (counted, reported) = match self.disk.transcript {
            Some(_) => or_tell(self.rows().and_then(Rows::usage)).unwrap_or_default(),
            None => (None, None),
        };
        let window = reported.map(|tokens| tokens.saturating_mul(100) / REPORTED_PERCENT);
        let trigger = window.map(|tokens| tokens.saturating_mul(TRIGGER_PERCENT) / 100);
        let wall = trigger.into_iter().chain(config.and_then(|config| config.token_limit())).min();
        let [window, wall] = [window, wall].map(|tokens| tokens?.try_into().ok());
        Situation { reading: Reading { counted, estimated: None, window, wall }, ..situation }
    }
}
