//! Installs the programs that the tests need and that cannot live in the checkout.

use crate::tools;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::process::Command;
use xshell::{Shell, cmd};

/// Installs git, tmux and PostgreSQL, if any is missing.
pub fn install_for_the_full_tests(shell: &Shell) -> Result<()> {
    let missing = missing_packages();
    if missing.is_empty() {
        return Ok(());
    }
    install(shell, &missing)?;
    let left = missing_packages();
    ensure!(left.is_empty(), "{} is installed but not on PATH: add its `bin` folder", left.join(", "));
    Ok(())
}

/// apt and Homebrew have the same names for these.
fn missing_packages() -> Vec<&'static str> {
    let packages = [("git", has("git")), ("tmux", has("tmux")), ("postgresql", has_postgresql())];
    packages.into_iter().filter(|(_, is_installed)| !is_installed).map(|(name, _)| name).collect()
}

fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

/// Debian keeps the server's programs off PATH, in a folder for each version.
fn has_postgresql() -> bool {
    let mut versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    has("initdb") || versions.any(|version| version.path().join("bin/initdb").exists())
}

/// Debian and Ubuntu leave out of Python the module that puts pip into a virtual environment.
pub fn install_for_virtual_environments(shell: &Shell) -> Result<()> {
    let python = tools::python(shell)?;
    if cmd!(shell, "{python} -c 'import ensurepip'").quiet().ignore_stderr().run().is_ok() {
        return Ok(());
    }
    let script = "import sys; print('python%d.%d-venv' % sys.version_info[:2])";
    install(shell, &[&cmd!(shell, "{python} -c {script}").read()?])
}

fn install(shell: &Shell, packages: &[&str]) -> Result<()> {
    let names = packages.join(", ");
    let commands = if has("apt-get") {
        let sudo: &[&str] = if cmd!(shell, "id -u").read()? == "0" { &[] } else { &["sudo"] };
        let install = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-qy"];
        vec![[sudo, &["apt-get", "update", "-q"]].concat(), [sudo, &install, packages].concat()]
    } else if has("brew") {
        vec![[&["brew", "install"], packages].concat()]
    } else {
        bail!("install {names} with your system's package manager, and run this again");
    };
    eprintln!("This needs {names}, which will now be installed on this machine.");
    for words in commands {
        eprintln!("$ {}", words.join(" "));
        let advice = || format!("`{}` failed: install {names} yourself, and run this again", words.join(" "));
        let status = Command::new(words[0]).args(&words[1..]).status().with_context(advice)?;
        ensure!(status.success(), advice());
    }
    Ok(())
}
