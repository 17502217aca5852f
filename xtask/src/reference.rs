//! Runs the programs of host-test, which keeps wasmtime out of this crate.

use crate::build;
use crate::tools::{repository, target};
use anyhow::{Result, ensure};
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::{Shell, cmd};

pub fn sample_session() -> PathBuf {
    repository().join("host-test/sample/session.jsonl")
}

/// Always in the dev profile: another would compile wasmtime a second time.
pub fn program(shell: &Shell, name: &str) -> Result<PathBuf> {
    eprintln!("Building {name}. The first time, wasmtime takes a few minutes.");
    cmd!(shell, "cargo build --locked --package baton-host-test --bin {name}").quiet().run()?;
    Ok(target().join(format!("debug/{name}{EXE_SUFFIX}")))
}

pub fn demo(shell: &Shell, file: Option<&Path>) -> Result<()> {
    let file = file.map_or_else(sample_session, Path::to_path_buf);
    ensure!(file.is_file(), "{} is not a file", file.display());
    let component = build::component(shell)?;
    let mut host = Command::new(program(shell, "baton-reference")?);
    ensure!(host.arg(component).arg(file).args(["replay", "brief"]).status()?.success(), "the demo failed");
    Ok(())
}

pub fn conformance(shell: &Shell, arguments: &[OsString]) -> Result<()> {
    let mut runner = Command::new(program(shell, "baton-conformance")?);
    ensure!(runner.args(arguments).status()?.success(), "the conformance run failed");
    Ok(())
}
