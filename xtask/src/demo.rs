//! Replays a session and prints its brief.

use crate::build;
use crate::tools::repository;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use xshell::Shell;

pub fn sample_session() -> PathBuf {
    repository().join("host-test/sample/session.jsonl")
}

/// The command links the same policy as the component holds, and builds without wasmtime or the wasm target.
pub fn run(shell: &Shell, file: Option<&Path>) -> Result<()> {
    let file = file.map_or_else(sample_session, Path::to_path_buf);
    ensure!(file.is_file(), "{} is not a file", file.display());
    let (baton, store) = (build::unoptimised_cli(shell)?, tempfile::tempdir()?);
    for verb in ["replay", "brief"] {
        println!();
        let status = Command::new(&baton).arg(verb).arg(&file).env("BATON_HOME", store.path()).status()?;
        ensure!(status.success(), "the demo failed");
    }
    Ok(())
}
