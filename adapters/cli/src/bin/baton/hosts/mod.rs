//! The hosts that the command knows. Each is one file or folder here, and one line in [`ALL`].

mod arcane;
pub mod claude_code;
pub mod codex;
mod hermes;
mod kilo;
mod oh_my_pi;
mod opencode;
mod opencode_plugins;
mod pi;
mod pi_package;

use crate::install::{Job, Next, Options, Package, Receipt};
use crate::program::Program;
use crate::transcripts::Transcript;
use anyhow::Result;
use baton_guest::KnownHost;
use baton_guest::internal::{Inspection, Listing};
use clap::Arg;
use std::path::PathBuf;

pub const ALL: &[&dyn Host] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &hermes::Hermes,
    &opencode::OPENCODE,
    &kilo::KILO,
    &pi::Pi,
    &oh_my_pi::OhMyPi,
    &arcane::Arcane,
];

pub trait Host: Sync {
    /// As in `host.name`, and after `baton install`.
    fn name(&self) -> &'static str;

    /// What the user types to start it.
    fn command(&self) -> &'static str {
        KnownHost::named(self.name()).map_or(self.name(), |known| known.command)
    }

    /// Returns None if it is not on the PATH.
    fn program(&self) -> Option<Program> {
        which::which(self.command()).ok().map(Program::at)
    }

    /// The version by which to judge whether Baton works there.
    fn version(&self, program: &Program) -> Option<String> {
        program.version()
    }

    /// The folder of its settings. Returns None if no home folder is known.
    fn home(&self) -> Option<PathBuf>;

    // For `install` and `uninstall`

    /// Its package's folder in `dist/`.
    fn package(&self) -> &'static str {
        self.name()
    }

    /// The file that lists its plugins.
    fn settings(&self, program: &Program) -> Option<PathBuf>;

    /// Where the package goes. Hosts load it from where it lies.
    fn folder(&self, receipt: &Receipt) -> PathBuf {
        receipt.file.with_extension("")
    }

    /// Options of its own. Their values are in [`Options::of_hosts`].
    fn install_options(&self) -> Vec<Arg> {
        Vec::new()
    }

    fn uninstall_options(&self) -> Vec<Arg> {
        Vec::new()
    }

    /// Runs before an install in any host.
    fn check_options(&self, _options: &Options) -> Result<()> {
        Ok(())
    }

    /// Runs before anything changes, so it may warn or refuse.
    fn prepare(&self, _job: &Job) -> Result<()> {
        Ok(())
    }

    /// Takes out a Baton that would clash with this one, however it was installed.
    fn remove_earlier(&self, _job: &Job) -> Result<()> {
        Ok(())
    }

    /// Runs once the package is in its folder.
    fn install(&self, job: &mut Job, package: &Package) -> Result<Next>;

    /// Runs before the package's folder goes, also after an install that was interrupted at any point.
    fn uninstall(&self, job: &Job) -> Result<()>;

    /// False if Baton edits its settings itself, so that an uninstall works after the host has gone.
    fn uninstalls_by_program(&self) -> bool {
        true
    }

    /// What the user must still do after an uninstall.
    fn after_uninstall(&self, _program: &Program) -> Option<&'static str> {
        None
    }

    /// How the settings list the job's Baton. A host's own command may report success and change nothing.
    fn listing(&self, job: &Job) -> Result<Listing>;

    // For `doctor`

    /// Looks for a Baton, however it was installed. The host's version and its latest session may be left out.
    /// Fails if settings that might list it cannot be read.
    fn inspect(&self, program: Option<&Program>) -> Result<Inspection>;

    /// Has the host load a Baton whose files look whole, where `inspect` has not.
    fn try_loading(&self, _program: &Program) -> Result<()> {
        Ok(())
    }

    /// The events of Baton's hooks that it will not run until the user trusts them.
    fn untrusted_hooks(&self, _program: &Program) -> Option<String> {
        None
    }

    /// The command that enables a Baton that is installed, if there is one.
    fn enable_command(&self) -> Option<&'static str> {
        None
    }

    // For `take --in`

    /// As `inspect`, but for a Baton that would run a command if this program were started in the working folder.
    fn inspect_for_start(&self, program: &Program) -> Result<Inspection> {
        self.inspect(Some(program))
    }

    /// The arguments with which it opens a session and runs `take --from ID` there, unseen by the model.
    fn arguments_to_take(&self, id: &str, _has_terminal: bool) -> Vec<String> {
        vec![take_command(id)]
    }

    /// True if a headless run would give the command to the model, or end before the turn that it starts.
    fn needs_terminal(&self) -> bool {
        true
    }

    // For `import`, and the verbs that read a transcript

    /// The sessions that it keeps in files, in any order.
    fn transcripts(&self) -> Vec<Transcript> {
        Vec::new()
    }

    /// The databases in which it keeps sessions, with OpenCode's tables. They need not exist.
    fn databases(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// By its name or its command.
pub fn named(word: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.name() == word || host.command() == word)
}

fn take_command(id: &str) -> String {
    format!("/baton take --from {id}")
}

/// What is known of a Baton that the settings do not list, and that the host has all the same.
fn loaded_unlisted() -> Inspection {
    Inspection { listing: Some(Listing::Enabled), ..Inspection::default() }
}

/// From a switch in a host's settings, which may be absent.
fn listing(is_enabled: Option<bool>) -> Listing {
    match is_enabled {
        Some(true) => Listing::Enabled,
        Some(false) => Listing::Disabled,
        None => Listing::Missing,
    }
}

#[test]
fn guest_knows_the_versions_of_every_host() {
    for host in ALL {
        assert!(KnownHost::named(host.name()).is_some(), "{}", host.name());
    }
}
