//! Every lint and test. What they need beyond the prerequisites is installed in the checkout.

use crate::tools::{self, target};
use crate::{build, dist};
use anyhow::{Result, ensure};
use std::time::Instant;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell, oh_my_pi: bool) -> Result<()> {
    let npm = tools::npm(shell)?;
    tools::require("git", "git, which the tests of installs need")?;
    tools::require("tmux", "tmux, which the tests in a terminal need")?;
    let python = tools::virtual_environment(shell, "venv", &["--requirement", "xtask/requirements.txt"])?;

    eprintln!("\n== Building the packages");
    dist::run(shell)?;
    shell.set_var("BATON_COMPONENT", target().join("baton.wasm"));

    let large_hosts = oh_my_pi.then_some("--oh-my-pi");
    let checks: [(&str, &dyn Fn() -> Result<()>); _] = [
        ("rustfmt", &|| Ok(cmd!(shell, "cargo fmt --all --check").run()?)),
        ("ruff's format", &|| Ok(cmd!(shell, "{python} -m ruff format --check").run()?)),
        ("ruff", &|| Ok(cmd!(shell, "{python} -m ruff check").run()?)),
        ("mypy", &|| Ok(cmd!(shell, "{python} -m mypy").run()?)),
        ("biome", &|| Ok(cmd!(shell, "{npm} run --silent lint").run()?)),
        ("tsc", &|| Ok(cmd!(shell, "{npm} run --silent typecheck").run()?)),
        ("clippy", &|| {
            Ok(cmd!(shell, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?)
        }),
        ("reproducible build", &|| build::check_reproducible(shell)),
        ("Rust tests", &|| Ok(cmd!(shell, "cargo test --locked --workspace --no-fail-fast").run()?)),
        (
            "real hosts",
            &|| Ok(cmd!(shell, "{python} -m pytest host-test/real-hosts {large_hosts...}").run()?),
        ),
    ];

    let mut summary = String::new();
    let mut failures = Vec::new();
    for (index, (name, check)) in checks.iter().enumerate() {
        eprintln!("\n== {} of {}: {name}", index + 1, checks.len());
        let start = Instant::now();
        let result = check().inspect_err(|error| eprintln!("error: {error:#}"));
        let verdict = if result.is_ok() { "passed" } else { "FAILED" };
        summary += &format!("{verdict}  {name} ({} s)\n", start.elapsed().as_secs());
        failures.extend(result.is_err().then_some(*name));
    }
    eprint!("\n{summary}");
    ensure!(failures.is_empty(), "failed: {}", failures.join(", "));
    Ok(())
}
