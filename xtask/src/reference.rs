//! Runs the programs of host-test, which keeps wasmtime out of this crate.

use crate::tools::target;
use anyhow::{Result, ensure};
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use xshell::{Shell, cmd};

/// Always in the dev profile: another would compile wasmtime a second time.
pub fn program(shell: &Shell, name: &str) -> Result<PathBuf> {
    eprintln!("Building {name}. The first time, wasmtime takes a few minutes.");
    cmd!(shell, "cargo build --locked --package baton-host-test --bin {name}").quiet().run()?;
    Ok(target().join(format!("debug/{name}{EXE_SUFFIX}")))
}

pub fn conformance(shell: &Shell, arguments: &[OsString]) -> Result<()> {
    let mut runner = Command::new(program(shell, "baton-conformance")?);
    ensure!(runner.args(arguments).status()?.success(), "the conformance run failed");
    Ok(())
}
