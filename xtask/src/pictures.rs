//! Makes the manual's pictures from real runs of Claude Code and of `baton browse`.

use crate::{build, tools};
use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell) -> Result<()> {
    tools::require("tmux", "tmux, in which the pictures are taken")?;
    let python = tools::virtual_environment(shell, "pictures-venv", &["rich==15.0.0"])?;
    build::packages(shell)?;
    build::cli(shell)?;
    Ok(cmd!(shell, "{python} -B host-test/real-hosts/pictures.py").run()?)
}
