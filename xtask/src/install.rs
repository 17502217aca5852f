//! Builds the command with the packages inside, and lets it install them.

use crate::build;
use anyhow::{Result, ensure};
use clap::Args;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::Shell;

#[derive(Args)]
pub struct Arguments {
    /// [default: every host on the PATH]
    host: Option<String>,
    /// Show the steps, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Hermes' own interpreter, if Baton cannot find it
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// More options for `baton`
    #[arg(last = true)]
    others: Vec<OsString>,
}

pub fn install(shell: &Shell, arguments: &Arguments, from: Option<&Path>) -> Result<()> {
    let baton = match (from, arguments.host.as_deref()) {
        (Some(dist), _) => dist.join(format!("bin/baton{EXE_SUFFIX}")),
        // Hermes' package alone needs no Node.
        (None, Some("hermes")) => {
            build::hermes_folder(shell, &build::component(shell)?)?;
            build::cli(shell)?
        }
        (None, _) => {
            build::packages(shell)?;
            build::cli(shell)?
        }
    };
    run(&baton, "install", arguments)
}

pub fn uninstall(shell: &Shell, arguments: &Arguments) -> Result<()> {
    run(&build::unoptimised_cli(shell)?, "uninstall", arguments)
}

fn run(baton: &Path, verb: &str, arguments: &Arguments) -> Result<()> {
    let mut command = Command::new(baton);
    command.arg(verb).args(&arguments.host).args(arguments.dry_run.then_some("--dry-run"));
    if let Some(python) = &arguments.python {
        command.arg("--python").arg(python);
    }
    ensure!(command.args(&arguments.others).status()?.success(), "`baton {verb}` failed");
    Ok(())
}
