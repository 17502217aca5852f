//! Installs Baton through each host's own plugin mechanism, and takes it out again.

mod hermes;
mod receipt;
mod steps;

use crate::{build, tools};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use receipt::Receipt;
use std::path::{Path, PathBuf};
use steps::Steps;
use xshell::{Shell, cmd};

#[derive(Args)]
pub struct Destination {
    host: Host,
    /// Show the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Hermes' own interpreter [default: the one beside `hermes`]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Host {
    ClaudeCode,
    Hermes,
    Pi,
    OhMyPi,
}

impl Host {
    fn name(self) -> String {
        self.to_possible_value().expect("no host is hidden").get_name().into()
    }

    fn program(self) -> Result<PathBuf> {
        let program = match self {
            Host::ClaudeCode => "claude",
            Host::Hermes => "hermes",
            Host::Pi => "pi",
            Host::OhMyPi => "omp",
        };
        tools::require(program, &self.name())
    }

    /// Its folder in dist/.
    fn package(self) -> &'static str {
        match self {
            Host::ClaudeCode => "claude-code",
            Host::Hermes => "hermes",
            Host::Pi | Host::OhMyPi => "pi",
        }
    }

    fn build(self, shell: &Shell) -> Result<PathBuf> {
        match self {
            Host::Hermes => build::hermes_package(shell),
            _ => Ok(build::typescript_packages(shell)?.join(self.package())),
        }
    }

    /// The file that the host rewrites when it installs a plugin.
    fn settings(self, shell: &Shell) -> Result<PathBuf> {
        let program = self.program()?;
        Ok(match self {
            Host::ClaudeCode => folder("CLAUDE_CONFIG_DIR", ".claude")?.join("settings.json"),
            Host::Hermes => cmd!(shell, "{program} config path").read()?.into(),
            Host::Pi => folder("PI_CODING_AGENT_DIR", ".pi/agent")?.join("settings.json"),
            Host::OhMyPi => home()?.join(".omp/plugins/omp-plugins.lock.json"),
        })
    }

    /// Hosts load a package from where it lies, so it gets a place outside the checkout.
    fn installation(self) -> Result<PathBuf> {
        Ok(folder("XDG_DATA_HOME", ".local/share")?.join("baton").join(self.name()))
    }
}

pub fn install(shell: &Shell, destination: &Destination, from: Option<&Path>) -> Result<()> {
    let Destination { host, dry_run, python } = destination;
    let (program, package) = (host.program()?, host.installation()?);
    let steps = Steps { dry_run: *dry_run };
    let source = match from {
        Some(dist) => {
            let source = std::path::absolute(dist.join(host.package()))?;
            ensure!(source.is_dir(), "{} is not a folder", source.display());
            source
        }
        None if *dry_run => tools::target().join("packages").join(host.package()),
        None => host.build(shell)?,
    };
    let mut receipt = match Receipt::load(&package)? {
        Some(receipt) => receipt,
        None => Receipt::new(&package, host.settings(shell)?)?,
    };
    let is_only_writer = receipt.settings_are_untouched()?;

    steps.replace_folder(&source, &package)?;
    let result = match host {
        Host::ClaudeCode => steps.run(cmd!(shell, "{program} plugin install baton --marketplace {package}")),
        Host::Hermes => hermes::Hermes::new(shell, &steps, program, python.as_deref())
            .and_then(|hermes| hermes.install(&package, &mut receipt)),
        Host::Pi => steps.run(cmd!(shell, "{program} install {package}")),
        Host::OhMyPi => steps.run(cmd!(shell, "{program} plugin install {package}")),
    };
    if !dry_run {
        // Also after a failure, so that `uninstall` can undo the steps that did run.
        if is_only_writer {
            receipt.note_settings()?;
        }
        receipt.save()?;
    }
    result?;
    steps.finish(&format!("Baton is installed. Start {} again, and try /baton.", host.name()));
    Ok(())
}

pub fn uninstall(shell: &Shell, destination: &Destination) -> Result<()> {
    let Destination { host, dry_run, python } = destination;
    let package = host.installation()?;
    let steps = Steps { dry_run: *dry_run };
    let Some(receipt) = Receipt::load(&package)? else {
        println!("`cargo xtask install` has added nothing to {}.", host.name());
        return Ok(());
    };
    let program = host.program()?;
    let can_restore = receipt.settings_are_untouched()?;

    match host {
        Host::ClaudeCode => {
            steps.run_remover(cmd!(shell, "{program} plugin uninstall baton@baton"))?;
            steps.run_remover(cmd!(shell, "{program} plugin marketplace remove baton"))?;
            steps.remove(&receipt.settings.with_file_name("plugins").join("cache/baton"))?;
        }
        Host::Hermes => {
            hermes::Hermes::new(shell, &steps, program, python.as_deref())?.uninstall(&receipt)?
        }
        Host::Pi => steps.run_remover(cmd!(shell, "{program} remove {package}"))?,
        Host::OhMyPi => steps.run_remover(cmd!(shell, "{program} plugin uninstall baton"))?,
    }
    if can_restore {
        steps.restore(&receipt.settings, receipt.settings_before.as_deref())?;
    }
    steps.remove(&package)?;
    steps.remove(&receipt.file)?;
    steps.finish("Baton is uninstalled. Its store of handoffs was kept.");
    Ok(())
}

fn folder(variable: &str, in_home: &str) -> Result<PathBuf> {
    match std::env::var_os(variable).filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(home()?.join(in_home)),
    }
}

fn home() -> Result<PathBuf> {
    std::env::home_dir().context("no home folder is known")
}
