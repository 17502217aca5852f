//! Runs the programs of host-test, which keeps wasmtime out of this crate.

use crate::tools::{self, target};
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

/// `baton-conformance` as it ships: without its symbols, which are half of its size.
pub fn conformance_program(shell: &Shell) -> Result<PathBuf> {
    let built = program(shell, "baton-conformance")?;
    // Windows keeps the symbols in a file of their own.
    if cfg!(windows) {
        return Ok(built);
    }
    let strip = tools::require("strip", "binutils, which come with the linker")?;
    let shipped = target().join("baton-conformance");
    // The copy keeps the file's mode, and the write then replaces its bytes.
    shell.copy_file(&built, &shipped)?;
    shell.write_file(&shipped, without_build_folder(shell.read_binary_file(&built)?))?;
    cmd!(shell, "{strip} {shipped}").run()?;
    Ok(shipped)
}

/// Cranelift's panics name its generated sources by their full paths. A flag that remaps those would need another
/// build of wasmtime, so the folder is overwritten.
fn without_build_folder(mut program: Vec<u8>) -> Vec<u8> {
    let folder = target().join("debug/build").into_os_string().into_encoded_bytes();
    for start in 0..program.len() {
        if program[start] == folder[0] && program[start..].starts_with(&folder) {
            program[start..start + folder.len()].fill(b'.');
        }
    }
    program
}

pub fn conformance(shell: &Shell, arguments: &[OsString]) -> Result<()> {
    let mut runner = Command::new(program(shell, "baton-drivers")?);
    ensure!(runner.args(arguments).status()?.success(), "the conformance run failed");
    Ok(())
}
