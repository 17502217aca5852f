//! Hermes takes a wheel in its own environment, and two settings.

use super::receipt::Receipt;
use super::steps::Steps;
use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Cmd, Shell, cmd};

pub struct Hermes<'a> {
    shell: &'a Shell,
    steps: &'a Steps,
    program: PathBuf,
    python: PathBuf,
}

impl<'a> Hermes<'a> {
    pub fn new(shell: &'a Shell, steps: &'a Steps, program: PathBuf, python: Option<&Path>) -> Result<Self> {
        let python = match python {
            Some(python) => std::path::absolute(python)?,
            None => fs::canonicalize(&program)?.with_file_name(format!("python{EXE_SUFFIX}")),
        };
        let hermes = Self { shell, steps, program, python };
        ensure!(
            hermes.has_module("hermes_cli"),
            "{} is not Hermes' interpreter: name that with --python",
            hermes.python.display()
        );
        Ok(hermes)
    }

    pub fn install(&self, package: &Path, receipt: &mut Receipt) -> Result<()> {
        let Self { shell, steps, program, .. } = self;
        if !self.has_module("wasmtime") {
            receipt.added_dependencies.push("wasmtime".into());
        }
        steps.take(&format!("install the wheel for {}", self.python.display()), || {
            let wheel = fs::read_dir(package)?.next().context("the package holds no wheel")??.path();
            // pip would keep an earlier build of the same version.
            if self.has_module("baton_hermes") {
                self.pip("uninstall")?.arg("baton-hermes").run()?;
            }
            Ok(self.pip("install")?.arg(wheel).run()?)
        })?;
        steps.run(cmd!(shell, "{program} plugins enable baton --no-allow-tool-override"))?;
        match self.setting::<String>("context.engine").as_deref() {
            None | Some("compressor") => {
                steps.run(cmd!(shell, "{program} config set context.engine baton"))?
            }
            Some("baton") => {}
            Some(engine) => {
                println!("The context engine stays {engine}. Baton's brief will follow its work.")
            }
        }
        Ok(())
    }

    pub fn uninstall(&self, receipt: &Receipt) -> Result<()> {
        let Self { shell, steps, program, .. } = self;
        let unset = |key: &str| steps.run_remover(cmd!(shell, "{program} config unset {key}"));
        if self.setting::<String>("context.engine").as_deref() == Some("baton") {
            unset("context.engine")?;
        }
        // `plugins disable` would only move the name to another list (0.19.0).
        for list in ["plugins.enabled", "plugins.disabled"] {
            let names: Vec<String> = self.setting(list).unwrap_or_default();
            if let Some(index) = names.iter().position(|name| name == "baton") {
                unset(&format!("{list}.{index}"))?;
            }
        }
        unset("plugins.entries.baton")?;
        steps.run(self.pip("uninstall")?.arg("baton-hermes").args(&receipt.added_dependencies))?;
        steps.remove(&receipt.settings.with_file_name("cache").join("baton"))
    }

    fn setting<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let program = &self.program;
        let json = cmd!(self.shell, "{program} config get {key} --json").ignore_stderr().read().ok()?;
        serde_json::from_str(&json).ok()
    }

    fn has_module(&self, name: &str) -> bool {
        let python = &self.python;
        let check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
        cmd!(self.shell, "{python} -c {check} {name}").quiet().run().is_ok()
    }

    /// An environment that uv made has no pip.
    fn pip(&self, verb: &str) -> Result<Cmd<'a>> {
        let python = &self.python;
        if self.has_module("pip") {
            let yes = (verb == "uninstall").then_some("--yes");
            return Ok(cmd!(self.shell, "{python} -m pip {verb} --quiet {yes...}"));
        }
        let uv = crate::tools::require("uv", "uv, or pip in Hermes' environment")?;
        Ok(cmd!(self.shell, "{uv} pip {verb} --quiet --python {python}"))
    }
}
