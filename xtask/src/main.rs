//! Every chore of the repository.

mod bench;
mod build;
mod checks;
mod demo;
mod dist;
mod eval;
mod install;
mod pictures;
mod reference;
mod release;
mod system_packages;
mod test;
mod tools;
mod verify;

use anyhow::Result;
use clap::Parser;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

/// Builds, tests, measures and installs Baton.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the component, target/baton.wasm
    Build,
    /// Run the component in a small agent loop, through a handoff and a recall
    Demo,
    /// Run every lint and test, on the real hosts too. Installs git, tmux and PostgreSQL if they are missing
    Test {
        /// Run only the lints, the policy's tests, and the adapters on fake hosts
        #[arg(long, conflicts_with = "oh_my_pi")]
        quick: bool,
        /// Test on oh-my-pi as well, which takes 1.3 GB
        #[arg(long)]
        oh_my_pi: bool,
    },
    /// Run the conformance cases on every runtime
    #[command(disable_help_flag = true)]
    Conformance {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    /// Build every package into dist/
    Dist,
    /// Print a component's hash, size, interface and imports, and fail on any import
    Verify { file: PathBuf },
    /// Build Baton, and install and enable it in a host
    Install {
        #[command(flatten)]
        arguments: install::Arguments,
        /// Take the command from this copy of dist/ instead of building it
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
    /// Remove what `install` added
    Uninstall(install::Arguments),
    /// Commit the packages in dist/ to the branch `release`, and print the release's notes
    Release(release::Options),
    /// Measure Baton beside its peers
    Bench(bench::Options),
    /// Score briefs on a folder of your own sessions
    Eval(eval::Options),
    /// Make the manual's pictures from real runs, into docs/pictures/
    Pictures,
}

fn run(task: Task) -> Result<()> {
    let shell = tools::shell()?;
    match task {
        Task::Build => build::component(&shell).map(drop),
        Task::Demo => demo::run(&shell),
        Task::Test { quick: true, .. } => test::quick(&shell),
        Task::Test { oh_my_pi, .. } => test::full(&shell, oh_my_pi),
        Task::Conformance { arguments } => reference::conformance(&shell, &arguments),
        Task::Dist => dist::run(&shell),
        Task::Verify { file } => verify::run(&file),
        Task::Install { arguments, from } => install::install(&shell, &arguments, from.as_deref()),
        Task::Uninstall(arguments) => install::uninstall(&shell, &arguments),
        Task::Release(options) => release::run(&shell, &options),
        Task::Bench(options) => bench::run(&shell, &options),
        Task::Eval(options) => eval::run(&shell, &options),
        Task::Pictures => pictures::run(&shell),
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
