//! The lints and the tests, with all the set-up that they need.

use crate::checks::{self, Check};
use crate::tools::{self, target};
use crate::{build, dist, system_packages};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::thread;
use xshell::{Cmd, Shell, cmd};

/// Leaves out wasmtime, which takes longer to build than all the rest.
const WITHOUT_WASMTIME: &[&str] = &["--no-default-features"];
/// A Rust test with this in its name repeats its work many times over, and `--quick` leaves it out.
const EXHAUSTIVE: &str = "exhaustive_";
/// On two cores, a third at a time is no faster.
const REAL_HOSTS_AT_ONCE: &str = "2";

pub fn quick(shell: &Shell) -> Result<()> {
    let npm = tools::npm(shell)?;
    system_packages::install_for_virtual_environments(shell)?;
    let (component, python) = side_by_side(shell, build::component, |shell| {
        cmd!(shell, "{npm} install --ignore-scripts --no-audit --no-fund --no-save --silent").run()?;
        let python = python(shell)?;
        cargo_test(shell, WITHOUT_WASMTIME).args(["--no-run", "--quiet"]).run()?;
        Ok(python)
    })?;
    shell.set_var("BATON_COMPONENT", component);

    let rust_tests = cargo_test(shell, WITHOUT_WASMTIME).args(["--", "--skip", EXHAUSTIVE]);
    let mut others = lints(shell, &npm, &python, WITHOUT_WASMTIME);
    others.extend(on_fake_hosts(shell, &npm, &python));
    checks::summarise(&checks::run_side_by_side(others, vec![Check::new("Rust tests", rust_tests)]))
}

pub fn full(shell: &Shell, oh_my_pi: bool) -> Result<()> {
    let npm = tools::npm(shell)?;
    system_packages::install_for_virtual_environments(shell)?;
    system_packages::install_for_the_full_tests(shell)?;
    let python = build_everything(shell)?;
    shell.set_var("BATON_COMPONENT", target().join("baton.wasm"));

    let mut others = lints(shell, &npm, &python, &[]);
    others.push(lint_of_the_fuzz_targets(shell));
    others.extend(on_fake_hosts(shell, &npm, &python));
    others.extend(of_the_library(shell, &python));
    let mut verdicts =
        checks::run_side_by_side(others, vec![Check::new("Rust tests", cargo_test(shell, &[]))]);

    let real_hosts = cmd!(shell, "{python} -m pytest host-test/real-hosts --dist worksteal")
        .args(["--numprocesses", REAL_HOSTS_AT_ONCE])
        .args(oh_my_pi.then_some("--oh-my-pi"));
    verdicts.push(Check::new("real hosts", real_hosts).run_alone());
    checks::summarise(&verdicts)
}

/// Returns the interpreter that has the tests' Python packages.
fn build_everything(shell: &Shell) -> Result<PathBuf> {
    eprintln!("\n== Building the packages, the tests, and the component again in another folder");
    // Both sides use the environment, so neither may be the one that creates it.
    tools::virtual_environment(shell, "venv", &["pip"])?;
    let ((), (python, second_component)) = side_by_side(shell, dist::run, |shell| {
        let (python, component) = (python(shell)?, build::component_elsewhere(shell)?);
        cargo_test(shell, &[]).args(["--no-run", "--quiet"]).run()?;
        Ok((python, component))
    })?;
    let is_same = shell.read_binary_file(target().join("baton.wasm"))? == second_component;
    ensure!(is_same, "a build in another folder gave a different component");
    Ok(python)
}

/// An optimised build ends in minutes of work on one core, and a download needs none.
fn side_by_side<First, Second: Send>(
    shell: &Shell,
    first: impl FnOnce(&Shell) -> Result<First>,
    second: impl FnOnce(&Shell) -> Result<Second> + Send,
) -> Result<(First, Second)> {
    let own_shell = shell.clone();
    thread::scope(|scope| {
        let second = scope.spawn(move || second(&own_shell));
        Ok((first(shell)?, second.join().expect("a build does not panic")?))
    })
}

fn python(shell: &Shell) -> Result<PathBuf> {
    tools::virtual_environment(shell, "venv", &["--requirement", "xtask/requirements.txt"])
}

fn lints(shell: &Shell, npm: &Path, python: &Path, features: &[&str]) -> Vec<Check> {
    let clippy = cmd!(shell, "cargo clippy --locked --workspace --all-targets {features...} -- -D warnings");
    vec![
        Check::new("rustfmt", cmd!(shell, "cargo fmt --all --check")),
        Check::new("ruff's format", cmd!(shell, "{python} -m ruff format --check")),
        Check::new("ruff", cmd!(shell, "{python} -m ruff check")),
        Check::new("mypy", cmd!(shell, "{python} -m mypy")),
        Check::new("biome", cmd!(shell, "{npm} run --silent lint")),
        Check::new("tsc", cmd!(shell, "{npm} run --silent typecheck")),
        Check::new("clippy", clippy),
    ]
}

/// Without its default features it needs no C++ compiler.
fn lint_of_the_fuzz_targets(shell: &Shell) -> Check {
    let clippy =
        cmd!(shell, "cargo clippy --manifest-path fuzz/Cargo.toml --all-targets --no-default-features");
    Check::new("clippy on the fuzz targets", clippy.args(["--", "-D", "warnings"]))
}

fn on_fake_hosts(shell: &Shell, npm: &Path, python: &Path) -> [Check; 2] {
    [
        Check::new("TypeScript adapters", cmd!(shell, "{npm} test --silent")),
        Check::new("Python adapter", cmd!(shell, "{python} -m pytest --quiet adapters/hermes/tests")),
    ]
}

/// Each folder has fixtures of its own, and so a run of its own.
fn of_the_library(shell: &Shell, python: &Path) -> [Check; 3] {
    let pytest = || cmd!(shell, "{python} -m pytest --quiet --numprocesses 2");
    let (frameworks, typescript) = ("host-test/library/frameworks", "host-test/library/typescript");
    let package = pytest().args(["host-test/library", "--ignore", frameworks, "--ignore", typescript]);
    [
        Check::new("Python package", package),
        Check::new("Python frameworks", pytest().arg(frameworks)),
        Check::new("TypeScript package", pytest().arg(typescript)),
    ]
}

fn cargo_test<'a>(shell: &'a Shell, features: &[&str]) -> Cmd<'a> {
    // Cargo would link xtask anew for its test, and Windows cannot replace a program that is running.
    let excluded: &[&str] = if cfg!(windows) { &["--exclude", "xtask"] } else { &[] };
    cmd!(shell, "cargo test --locked --workspace --no-fail-fast {excluded...} {features...}")
}
