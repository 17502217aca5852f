//! `install` and `uninstall`: puts Baton into each host through that host's own plugin mechanism, and takes it out again.

mod job;
mod packages;
mod receipt;
mod steps;

pub use job::Job;
pub use packages::Package;
pub use receipt::Receipt;
pub use steps::output_of;

use crate::hosts::{self, Host};
use crate::{inspect, print, session, tell, upkeep};
use anyhow::{Result, bail, ensure};
use baton_cli::Store;
use baton_guest::KnownHost;
use baton_guest::internal::{Listing, UpkeepPurpose};
use clap::ArgMatches;
use serde_json::{Value, json};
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
    for &other in hosts::ALL {
        if hosts.iter().all(|host| host.name() != other.name()) && inspect::is_outdated(other) {
            hosts.push(other);
        }
    }
    let reports = in_each_host(&hosts, options, install_in)?;
    let remarks = match options.dry_run || reports.iter().all(has_failed) {
        true => Ok(Vec::new()),
        false => session::disk(Path::new("."))
            .and_then(|disk| upkeep::run(&disk, &UpkeepPurpose::Install.fields())),
    };
    conclude(options, reports, remarks.map(|remarks| remarks.join("\n")))
}

fn install_in(host: &dyn Host, steps: &Steps, options: &Options) -> Result<String> {
    let package = Package::named(host.package())?;
    let mut job = Job::new(host, steps, options)?;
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
    let job = Job::to_uninstall(host, steps, options)?;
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

fn verb(options: &Options) -> &'static str {
    if options.dry_run { "would be" } else { "is" }
}

/// Returns whether it succeeded in every host.
pub fn uninstall(options: &Options) -> Result<bool> {
    let steps = Steps::new(options.dry_run, options.json);
    let hosts = chosen_hosts(options, |host| {
        host.program().is_some()
            || Job::to_uninstall(host, &steps, options).is_ok_and(|job| job.receipt.is_saved())
    })?;
    let reports = in_each_host(&hosts, options, uninstall_from)?;
    let remark = match reports.iter().all(has_failed) {
        true => Ok(String::new()),
        false => Store::from_environment().map(|store| {
            let root = store.root().display();
            format!("What Baton has recorded stays in {root}. `baton prune --store` erases it.")
        }),
    };
    conclude(options, reports, remark)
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
) -> Result<Vec<Value>> {
    let mut reports = Vec::new();
    for &host in hosts {
        let steps = Steps::new(options.dry_run, options.json);
        let result = work(host, &steps, options).map_err(|error| format!("{error:#}"));
        match &result {
            _ if options.json => {}
            Ok(message) => print(message)?,
            Err(cause) => tell(&format!("baton: {}: {cause}", host.name())),
        }
        let mut report = json!({ "name": host.name(), "steps": steps.into_descriptions() });
        match result {
            Ok(message) => report["message"] = message.into(),
            Err(cause) => report["error"] = cause.into(),
        }
        reports.push(report);
    }
    Ok(reports)
}

fn has_failed(report: &Value) -> bool {
    report.get("error").is_some()
}

/// Ends with what is to say of the store. Returns whether all succeeded.
fn conclude(options: &Options, hosts: Vec<Value>, of_store: Result<String>) -> Result<bool> {
    let succeeded = of_store.is_ok() && !hosts.iter().any(has_failed);
    let of_store = of_store.map_err(|error| format!("{error:#}"));
    match (of_store, options.json) {
        (Ok(message), false) => print(&message)?,
        (Err(cause), false) => tell(&format!("baton: the store: {cause}")),
        (of_store, true) => {
            let store =
                of_store.map_or_else(|cause| json!({ "error": cause }), |text| json!({ "message": text }));
            print(&json!({ "hosts": hosts, "dry_run": options.dry_run, "store": store }).to_string())?
        }
    }
    Ok(succeeded)
}
