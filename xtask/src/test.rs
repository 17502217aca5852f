//! The lints and the tests. What they need beyond the prerequisites is installed in the checkout.

use crate::tools::{self, target};
use crate::{build, dist};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Instant;
use xshell::{Cmd, Shell, cmd};

type Check<'a> = (&'static str, Cmd<'a>);

/// Leaves out wasmtime, which takes longer to build than all the rest.
const WITHOUT_WASMTIME: &[&str] = &["--no-default-features"];

pub fn quick(shell: &Shell) -> Result<()> {
    let (npm, python) = (tools::npm(shell)?, python(shell)?);
    cmd!(shell, "{npm} install --ignore-scripts --no-audit --no-fund --no-save --silent").run()?;
    shell.set_var("BATON_COMPONENT", build::component(shell)?);

    let mut checks = lints(shell, &npm, &python, WITHOUT_WASMTIME);
    checks.extend(on_fake_hosts(shell, &npm, &python));
    checks.push(rust_tests(shell, WITHOUT_WASMTIME));
    run_all(&checks)
}

pub fn full(shell: &Shell, oh_my_pi: bool) -> Result<()> {
    let npm = tools::npm(shell)?;
    tools::require("git", "git, which the tests of installs need")?;
    tools::require("tmux", "tmux, which the tests in a terminal need")?;
    let python = python(shell)?;

    eprintln!("\n== Building the packages, and the component again in another folder");
    build_twice(shell)?;
    shell.set_var("BATON_COMPONENT", target().join("baton.wasm"));

    let large_hosts = oh_my_pi.then_some("--oh-my-pi");
    let mut checks = lints(shell, &npm, &python, &[]);
    checks.extend(on_fake_hosts(shell, &npm, &python));
    checks.push(rust_tests(shell, &[]));
    checks.extend(of_the_library(shell, &python));
    let real_hosts = cmd!(shell, "{python} -m pytest host-test/real-hosts --numprocesses 2 {large_hosts...}");
    checks.push(("real hosts", real_hosts));
    run_all(&checks)
}

/// Each build ends in minutes of work on one core, so the two run side by side.
fn build_twice(shell: &Shell) -> Result<()> {
    let component = shell.read_binary_file(build::component(shell)?)?;
    let own_shell = shell.clone();
    thread::scope(|scope| {
        let second = scope.spawn(move || build::component_elsewhere(&own_shell));
        dist::run(shell)?;
        let is_same = second.join().expect("the second build panicked")? == component;
        ensure!(is_same, "a build in another folder gave a different component");
        Ok(())
    })
}

fn python(shell: &Shell) -> Result<PathBuf> {
    tools::virtual_environment(shell, "venv", &["--requirement", "xtask/requirements.txt"])
}

fn lints<'a>(shell: &'a Shell, npm: &Path, python: &Path, features: &[&str]) -> Vec<Check<'a>> {
    vec![
        ("rustfmt", cmd!(shell, "cargo fmt --all --check")),
        ("ruff's format", cmd!(shell, "{python} -m ruff format --check")),
        ("ruff", cmd!(shell, "{python} -m ruff check")),
        ("mypy", cmd!(shell, "{python} -m mypy")),
        ("biome", cmd!(shell, "{npm} run --silent lint")),
        ("tsc", cmd!(shell, "{npm} run --silent typecheck")),
        (
            "clippy",
            cmd!(shell, "cargo clippy --locked --workspace --all-targets {features...} -- -D warnings"),
        ),
    ]
}

fn on_fake_hosts<'a>(shell: &'a Shell, npm: &Path, python: &Path) -> [Check<'a>; 2] {
    [
        ("TypeScript adapters", cmd!(shell, "{npm} test --silent")),
        ("Python adapter", cmd!(shell, "{python} -m pytest --quiet adapters/hermes/tests")),
    ]
}

/// Each folder has fixtures of its own, and so a run of its own.
fn of_the_library<'a>(shell: &'a Shell, python: &Path) -> [Check<'a>; 3] {
    let pytest = || cmd!(shell, "{python} -m pytest --quiet --numprocesses 2");
    let (frameworks, typescript) = ("host-test/library/frameworks", "host-test/library/typescript");
    [
        (
            "Python package",
            pytest().args(["host-test/library", "--ignore", frameworks, "--ignore", typescript]),
        ),
        ("Python frameworks", pytest().arg(frameworks)),
        ("TypeScript package", pytest().arg(typescript)),
    ]
}

fn rust_tests<'a>(shell: &'a Shell, features: &[&str]) -> Check<'a> {
    // Cargo would link xtask anew for its test, and Windows cannot replace a program that is running.
    let excluded: &[&str] = if cfg!(windows) { &["--exclude", "xtask"] } else { &[] };
    ("Rust tests", cmd!(shell, "cargo test --locked --workspace --no-fail-fast {excluded...} {features...}"))
}

/// Goes on after a failure, so that one run shows them all.
fn run_all(checks: &[Check]) -> Result<()> {
    let mut summary = String::new();
    let mut failures = Vec::new();
    for (index, (name, check)) in checks.iter().enumerate() {
        eprintln!("\n== {} of {}: {name}", index + 1, checks.len());
        let start = Instant::now();
        let result = check.run().inspect_err(|error| eprintln!("error: {error:#}"));
        let verdict = if result.is_ok() { "passed" } else { "FAILED" };
        summary += &format!("{verdict}  {name} ({} s)\n", start.elapsed().as_secs());
        failures.extend(result.is_err().then_some(*name));
    }
    eprint!("\n{summary}");
    ensure!(failures.is_empty(), "failed: {}", failures.join(", "));
    Ok(())
}
