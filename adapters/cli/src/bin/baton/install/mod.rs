//! `install` and `uninstall`: puts Baton into each host through that host's own plugin mechanism, and takes it out again.

mod job;
mod packages;
mod receipt;
mod report;
mod steps;

pub use job::Job;
pub use packages::Package;
pub use receipt::Receipt;

use crate::hosts::{self, Host};
use crate::program::Program;
use crate::{inspect, print, situation, upkeep};
use anyhow::{Context, Result, bail, ensure};
use baton_cli::Store;
use baton_guest::KnownHost;
use baton_guest::internal::{Listing, UpkeepPurpose};
use clap::ArgMatches;
use report::{Ending, HostReport};
use serde_json::json;
use std::path::Path;
use steps::Steps;

pub struct Options {
    /// With none, every host on the PATH.
    pub host: Option<&'static dyn Host>,
    pub dry_run: bool,
    pub json: bool,
    /// The options that single hosts have added.
    pub of_hosts: ArgMatches,
}

/// What the user must still do or know after an install.
pub enum Next {
    Restart,
    Other(String),
    /// The host's settings do not list Baton yet, and this says how to add it.
    EnableByHand(String),
}

/// Returns whether it succeeded in every host.
pub fn install(options: &Options) -> Result<bool> {
    hosts::ALL.iter().try_for_each(|host| host.check_options(options))?;
    let mut hosts = chosen_hosts(options, |host| host.program().is_some())?;
    // An older Baton cannot read the store once a newer one has used it.
    let is_chosen = |other: &dyn Host| hosts.iter().any(|host| host.name() == other.name());
    let others: Vec<_> = hosts::ALL.iter().copied().filter(|other| !is_chosen(*other)).collect();
    hosts.extend(inspect::outdated_among(&others));
    let reports = in_each_host(&hosts, options, install_in)?;
    let remarks = match options.dry_run || reports.iter().all(HostReport::has_failed) {
        true => Ok(Vec::new()),
        false => situation::disk(Path::new("."))
            .and_then(|disk| upkeep::run(&disk, &UpkeepPurpose::Install.fields())),
    };
    conclude(options, reports, remarks.map(|remarks| remarks.join("\n")))
}

fn install_in(host: &dyn Host, steps: &Steps, options: &Options) -> Result<String> {
    let package = Package::named(host.package())?;
    let mut job = Job::new(host, program_on_path(host)?, steps, options)?;
    let is_first = !job.receipt.is_saved();
    let mut can_restore = job.receipt.settings_are_untouched()?;
    host.prepare(&job)?;
    host.remove_earlier(&job)?;
    if is_first {
        // Settings that list Baton already are none to go back to.
        can_restore = host.listing(&job)? == Listing::Missing;
        if can_restore {
            job.receipt.note_settings_before()?;
        }
    }
    // From here on, `uninstall` can undo an install that fails or is interrupted.
    job.save_receipt()?;
    steps
        .take(format!("copy the package to {}", job.folder.display()), || package.unpack_over(&job.folder))?;
    let next = host.install(&mut job, &package);
    if can_restore {
        job.receipt.note_settings_after()?;
        job.save_receipt()?;
    }

    let warning =
        host.version(&job.program).and_then(|version| KnownHost::named(host.name())?.warning(&version));
    let warning = warning.map(|warning| format!("\n{warning}")).unwrap_or_default();
    match next.and_then(|next| confirm_enabled(host, &job, next)) {
        Ok(next) => Ok(format!("Baton {} installed for {}. {next}{warning}", verb(options), host.name())),
        Err(error) => bail!("{error:#}{warning}"),
    }
}

/// Returns what to tell the user.
fn confirm_enabled(host: &dyn Host, job: &Job, next: Next) -> Result<String> {
    let next = match next {
        Next::EnableByHand(how) => return Ok(how),
        Next::Other(text) => text,
        Next::Restart => "Start it again, and try /baton.".into(),
    };
    if job.options.dry_run {
        return Ok(next);
    }
    let (command, settings) = (host.command(), job.receipt.settings.display());
    match host.listing(job)? {
        Listing::Enabled => Ok(next),
        Listing::Disabled => {
            let how = host.enable_command().map(|command| format!(" Run `{command}`.")).unwrap_or_default();
            bail!("Baton is installed, but is switched off in {settings}.{how}")
        }
        Listing::Missing => {
            bail!("`{command}` has not added Baton to {settings}. Check that it can write that file")
        }
    }
}

fn uninstall_from(host: &dyn Host, steps: &Steps, options: &Options) -> Result<String> {
    let job = Job::new(host, program_to_uninstall(host)?, steps, options)?;
    let Job { receipt, folder, .. } = &job;
    if !receipt.is_saved() {
        return Ok(format!("`baton install` has added nothing to {}.", host.name()));
    }
    let can_restore = receipt.settings_are_untouched()?;
    host.uninstall(&job)?;
    if can_restore {
        steps.restore(&receipt.settings, receipt.settings_before.as_deref())?;
    }
    // The package and the receipt stay, so that the host finds what it lists and this can be run again.
    ensure!(
        options.dry_run || host.listing(&job)? == Listing::Missing,
        "{} still lists Baton. Take it out there, and run this again",
        receipt.settings.display()
    );
    steps.remove(folder)?;
    steps.remove(&receipt.file)?;
    let next = host.after_uninstall(&job.program).map(|next| format!(" {next}")).unwrap_or_default();
    Ok(format!("Baton {} uninstalled from {}.{next}", verb(options), host.name()))
}

fn program_on_path(host: &dyn Host) -> Result<Program> {
    host.program().with_context(|| format!("`{}` is not on the PATH", host.command()))
}

fn program_to_uninstall(host: &dyn Host) -> Result<Program> {
    if host.uninstalls_by_program() {
        return program_on_path(host);
    }
    // A program that is gone has no version, and nothing else is asked of it.
    Ok(host.program().unwrap_or_else(|| Program::at(host.command().into())))
}

fn verb(options: &Options) -> &'static str {
    if options.dry_run { "would be" } else { "is" }
}

/// Returns whether it succeeded in every host.
pub fn uninstall(options: &Options) -> Result<bool> {
    let hosts = chosen_hosts(options, |host| host.program().is_some() || may_be_left_in(host))?;
    let reports = in_each_host(&hosts, options, uninstall_from)?;
    let remark = match reports.iter().all(HostReport::has_failed) {
        true => Ok(String::new()),
        false => Store::from_environment().map(|store| {
            let root = store.root().display();
            format!("What Baton has recorded stays in {root}. `baton prune --store` erases it.")
        }),
    };
    conclude(options, reports, remark)
}

/// For a host that is gone. A receipt that cannot be read counts, so that the uninstall names it.
fn may_be_left_in(host: &dyn Host) -> bool {
    let Ok(program) = program_to_uninstall(host) else { return false };
    Receipt::of(host, &program).map_or(true, |receipt| receipt.is_saved())
}

fn chosen_hosts(options: &Options, is_default: impl Fn(&dyn Host) -> bool) -> Result<Vec<&'static dyn Host>> {
    let hosts = match options.host {
        Some(host) => vec![host],
        None => hosts::ALL.iter().copied().filter(|host| is_default(*host)).collect(),
    };
    let commands: Vec<_> = hosts::ALL.iter().map(|host| host.command()).collect();
    ensure!(!hosts.is_empty(), "no host is on the PATH. Baton looked for {}", commands.join(", "));
    Ok(hosts)
}

/// A failure in one host does not stop the others. `work` returns its closing message.
fn in_each_host(
    hosts: &[&dyn Host],
    options: &Options,
    work: fn(&dyn Host, &Steps, &Options) -> Result<String>,
) -> Result<Vec<HostReport>> {
    let mut reports = Vec::new();
    for &host in hosts {
        let steps = Steps::new(options);
        let ending = Ending::of(work(host, &steps, options));
        if !options.json {
            ending.show(host.name())?;
        }
        reports.push(HostReport { name: host.name(), steps: steps.into_descriptions(), ending });
    }
    Ok(reports)
}

/// Ends with what is to say of the store. Returns whether all succeeded.
fn conclude(options: &Options, hosts: Vec<HostReport>, of_store: Result<String>) -> Result<bool> {
    let succeeded = of_store.is_ok() && !hosts.iter().any(HostReport::has_failed);
    let store = Ending::of(of_store);
    if options.json {
        print(&json!({ "hosts": hosts, "dry_run": options.dry_run, "store": store }).to_string())?;
    } else {
        store.show("the store")?;
    }
    Ok(succeeded)
}
