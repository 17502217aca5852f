//! Runs the component in a small agent loop, through the Python package.

use crate::tools::{self, target};
use crate::{build, system_packages};
use anyhow::Result;
use xshell::{Shell, cmd};

/// The package takes wasmtime ready-built from PyPI, so the component is all that has to be compiled.
pub fn run(shell: &Shell) -> Result<()> {
    system_packages::install_for_virtual_environments(shell)?;
    shell.set_var("BATON_COMPONENT", build::component(shell)?);
    let python = tools::virtual_environment(shell, "demo-venv", &["./library/python"])?;
    eprintln!();
    let demo = cmd!(shell, "{python} -B host-test/examples/demo/main.py");
    Ok(demo.env("XDG_CACHE_HOME", target().join("demo-cache")).quiet().run()?)
}
