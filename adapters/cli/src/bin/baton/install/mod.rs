//! `install` and `uninstall`: puts Baton into each host through that host's own plugin mechanism, and takes it out again.

mod claude_code;
mod codex;
mod hermes;
mod installer;
mod opencode;
mod packages;
mod pi;
mod receipt;
mod steps;

use crate::hosts::Host;
use crate::{adapters, print, session, tell, upkeep};
use anyhow::{Context, Result, ensure};
use baton_cli::Store;
use installer::{Installer, Job};
use packages::Package;
use receipt::Receipt;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use steps::Steps;

pub struct Options {
    /// With none, every host on the PATH.
    pub host: Option<Host>,
    pub dry_run: bool,
    pub json: bool,
    /// Codex's route with no summary request.
    pub fresh_window: bool,
    /// Hermes' interpreter.
    pub python: Option<PathBuf>,
}

fn installer(host: Host) -> &'static dyn Installer {
    match host {
        Host::ClaudeCode => &claude_code::ClaudeCode,
        Host::Codex => &codex::Codex,
        Host::Hermes => &hermes::Hermes,
        Host::OpenCode => &opencode::OpenCode,
        Host::Pi => &pi::Pi,
        Host::OhMyPi => &pi::OhMyPi,
        Host::Arcane => &pi::Arcane,
    }
}

/// Returns whether it succeeded in every host.
pub fn install(options: &Options) -> Result<bool> {
    ensure!(
        !options.fresh_window || options.host == Some(Host::Codex),
        "--fresh-window is for `baton install codex`"
    );
    let mut hosts = chosen_hosts(options)?;
    // An older Baton cannot read the store once a newer one has used it.
    hosts.extend(
        Host::ALL
            .iter()
            .filter(|host| !hosts.contains(host) && adapters::is_outdated(**host))
            .collect::<Vec<_>>(),
    );
    let reports = in_each_host(&hosts, options, |host, steps| {
        let installer = installer(host);
        let package = Package::named(installer.package())?;
        let mut job = job(host, steps, options)?;
        let is_first = !job.receipt.is_saved();
        let is_only_writer = is_first || job.receipt.settings_are_untouched()?;
        installer.prepare(&job)?;
        installer.remove_earlier(&job)?;
        if is_first {
            job.receipt.note_settings_before()?;
        }
        steps.take(format!("copy the package to {}", job.folder.display()), || {
            package.unpack_over(&job.folder)
        })?;
        let remark = installer.enable(&mut job, &package);
        if !options.dry_run {
            // Also after a failure, so that `uninstall` can undo the steps that did run.
            if is_only_writer {
                job.receipt.note_settings_after()?;
            }
            job.receipt.save()?;
        }
        let next = remark?.unwrap_or_else(|| "Start it again, and try /baton.".into());
        let verb = if options.dry_run { "would be" } else { "is" };
        Ok(format!("Baton {verb} installed for {}. {next}", host.name()))
    })?;
    let remarks = match options.dry_run || reports.iter().all(has_failed) {
        true => Ok(Vec::new()),
        false => session::disk(Path::new("."))
            .and_then(|disk| upkeep::run(&disk, &[session::pair("purpose", "install")])),
    };
    conclude(options, reports, remarks.map(|remarks| remarks.join("\n")))
}

/// Returns whether it succeeded in every host.
pub fn uninstall(options: &Options) -> Result<bool> {
    let reports = in_each_host(&chosen_hosts(options)?, options, |host, steps| {
        let job = job(host, steps, options)?;
        let Job { receipt, folder, .. } = &job;
        if !receipt.is_saved() {
            return Ok(format!("`baton install` has added nothing to {}.", host.name()));
        }
        let can_restore = receipt.settings_are_untouched()?;
        installer(host).disable(&job)?;
        if can_restore {
            steps.restore(&receipt.settings, receipt.settings_before.as_deref())?;
        }
        steps.remove(folder)?;
        steps.remove(&receipt.file)?;
        let verb = if options.dry_run { "would be" } else { "is" };
        Ok(format!("Baton {verb} uninstalled from {}.", host.name()))
    })?;
    let remark = match reports.iter().all(has_failed) {
        true => Ok(String::new()),
        false => Store::from_environment().map(|store| {
            let root = store.root().display();
            format!("What Baton has recorded stays in {root}. `baton prune --store` erases it.")
        }),
    };
    conclude(options, reports, remark)
}

fn job<'a>(host: Host, steps: &'a Steps, options: &'a Options) -> Result<Job<'a>> {
    let installer = installer(host);
    let program = host.program().with_context(|| format!("`{}` is not on the PATH", host.command()))?;
    let settings = installer.settings(&program).context("no home folder is known")?;
    let receipt = Receipt::of(host, std::path::absolute(settings)?)?;
    Ok(Job { program, folder: installer.folder(&receipt), receipt, steps, options })
}

fn chosen_hosts(options: &Options) -> Result<Vec<Host>> {
    let hosts = match options.host {
        Some(host) => vec![host],
        None => Host::ALL.iter().copied().filter(|host| host.program().is_some()).collect(),
    };
    let commands: Vec<_> = Host::ALL.iter().map(|host| host.command()).collect();
    ensure!(!hosts.is_empty(), "no host is on the PATH. Baton looked for {}", commands.join(", "));
    Ok(hosts)
}

/// A failure in one host does not stop the others. `work` returns its closing message.
fn in_each_host(
    hosts: &[Host],
    options: &Options,
    work: impl Fn(Host, &Steps) -> Result<String>,
) -> Result<Vec<Value>> {
    let mut reports = Vec::new();
    for &host in hosts {
        let steps = Steps::new(options.dry_run, options.json);
        let result = work(host, &steps).map_err(|error| format!("{error:#}"));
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
