//! Starts a host for `take --in`.

use crate::shell::has_terminal;
use crate::{arguments, hosts, inspect};
use anyhow::{Context, Result};
use baton_guest::internal::{FoundHost, LaunchEffect, Listing};
use baton_guest::wit::{self, Extension, Outcome};
use std::io;
use std::process::Command;

#[derive(Default)]
pub struct Launch {
    command: Option<Command>,
}

impl Launch {
    /// None for an effect that is not about starting a host.
    pub fn perform(&mut self, extension: &Extension) -> Option<Outcome> {
        let outcome = match LaunchEffect::read(extension)? {
            LaunchEffect::Find { host } => find(host).map(|found| found.outcome(host)),
            LaunchEffect::ListHosts => {
                let installed = hosts::ALL.iter().filter(|host| host.program().is_some());
                Some(Outcome::Listed(wit::Listing {
                    names: installed.map(|host| host.name().into()).collect(),
                }))
            }
            LaunchEffect::Start { host, id } => {
                self.command = command(host, id);
                self.command.as_ref().map(|_| Outcome::Done)
            }
        };
        Some(outcome.unwrap_or(Outcome::Missing))
    }

    /// Runs the host that the guest has asked for, now that its task is over. The process then ends as the host does.
    pub fn run(self) -> Result<bool> {
        let Some(mut command) = self.command else { return Ok(true) };
        Err(become_host(&mut command))
            .with_context(|| format!("cannot start {}", command.get_program().display()))
    }
}

fn find(name: &str) -> Option<FoundHost> {
    let host = hosts::named(name)?;
    let program = host.program()?;
    let mut inspection = inspect::or_settings_error(host.inspect_for_start(&program));
    inspection.listing.get_or_insert(Listing::Missing);
    inspection.enable_command = host.enable_command().map(Into::into);
    inspection.host_version = inspection.host_version.or_else(|| host.version(&program));
    let lacks_terminal = host.needs_terminal() && !has_terminal();
    Some(FoundHost { inspection, lacks_terminal, is_json_expected: arguments::asks_for_json() })
}

fn command(name: &str, id: &str) -> Option<Command> {
    let host = hosts::named(name)?;
    let mut command = host.program()?.command(&[]);
    command.args(host.arguments_to_take(id, has_terminal()));
    Some(command)
}

/// Returns only if it fails.
#[cfg(unix)]
fn become_host(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Returns only if it fails. Windows cannot replace a process, so this one waits, and passes the status on.
#[cfg(not(unix))]
fn become_host(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
