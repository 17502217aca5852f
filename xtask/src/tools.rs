//! The programs that the chores run.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

pub fn target() -> PathBuf {
    repository().join("target")
}

/// Runs commands at the repository's root. This process stays where the user started it.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(repository());
    // The adapters' builds and the tests look for their inputs there.
    shell.set_var("CARGO_TARGET_DIR", target());
    shell.set_var("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    Ok(shell)
}

pub fn require(program: &str, description: &str) -> Result<PathBuf> {
    which::which(program).ok().with_context(|| format!("`{program}` is not on PATH: install {description}"))
}

pub fn npm(shell: &Shell) -> Result<PathBuf> {
    let node = require("node", "Node 20 or later")?;
    let version = cmd!(shell, "{node} --print process.versions.node").read()?;
    let major: u32 = version.split('.').next().unwrap_or_default().parse()?;
    ensure!(major >= 20, "Node {version} is too old: install Node 20 or later");
    require("npm", "npm, which comes with Node")
}

pub fn python(shell: &Shell) -> Result<PathBuf> {
    let is_recent = |python: &PathBuf| {
        let check = "import sys; sys.exit(sys.version_info < (3, 11))";
        cmd!(shell, "{python} -c {check}").quiet().ignore_stderr().run().is_ok()
    };
    ["python3.11", "python3", "python"]
        .into_iter()
        .filter_map(|name| which::which(name).ok())
        .find(is_recent)
        .context("no Python 3.11 or later is on PATH: install Python 3.11")
}

/// Returns the interpreter of target/NAME, a virtual environment that holds `requirements`.
pub fn virtual_environment(shell: &Shell, name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let folder = target().join(name);
    let interpreter = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !interpreter.exists() {
        let python = python(shell)?;
        cmd!(shell, "{python} -m venv {folder}")
            .run()
            .inspect_err(|_| drop(fs::remove_dir_all(&folder)))
            .context("Python's venv module is needed (on Debian, python3-venv)")?;
    }
    cmd!(shell, "{interpreter} -m pip install --quiet {requirements...}").run()?;
    Ok(interpreter)
}
