//! Hermes takes a folder plugin, two settings, and wasmtime in its own environment.

use super::installer::{Installer, Job};
use super::packages::Package;
use super::receipt::Receipt;
use super::steps::output_of;
use crate::homes;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Hermes;

#[derive(Deserialize)]
struct Manifest {
    python_dependencies: Vec<String>,
}

impl Installer for Hermes {
    fn package(&self) -> &'static str {
        "hermes"
    }

    /// Only Hermes knows which profile is active.
    fn settings(&self, program: &Path) -> Option<PathBuf> {
        let named = output_of(Command::new(program).args(["config", "path"]));
        named.map(PathBuf::from).ok().or_else(|| Some(homes::hermes()?.join("config.yaml")))
    }

    fn folder(&self, receipt: &Receipt) -> PathBuf {
        receipt.settings.with_file_name("plugins").join("baton")
    }

    /// Hermes prefers a wheel to a folder of the same name.
    fn remove_earlier(&self, job: &Job) -> Result<()> {
        match Python::of_hermes(job) {
            Some(python) if python.has("baton_hermes") => {
                job.steps.run(python.pip("uninstall")?.arg("baton-hermes"))
            }
            _ => Ok(()),
        }
    }

    fn enable(&self, job: &mut Job, package: &Package) -> Result<Option<String>> {
        if !installs_dependencies_itself(job) {
            let python =
                Python::of_hermes(job).context("Hermes' interpreter was not found: name it with --python")?;
            if !python.has("wasmtime") {
                job.receipt.added_dependencies.push("wasmtime".into());
            }
            let manifest: Manifest = serde_saphyr::from_str(package.text("plugin.yaml")?)?;
            job.steps.run(python.pip("install")?.args(manifest.python_dependencies))?;
        }
        job.steps.run(&mut job.host(&["plugins", "enable", "baton", "--no-allow-tool-override"]))?;
        match setting::<String>(job, "context.engine").as_deref() {
            None | Some("compressor") => {
                job.steps.run(&mut job.host(&["config", "set", "context.engine", "baton"]))?
            }
            Some("baton") => {}
            Some(engine) => {
                return Ok(Some(format!(
                    "The context engine stays {engine}, and Baton's brief will follow its work."
                )));
            }
        }
        Ok(None)
    }

    fn disable(&self, job: &Job) -> Result<()> {
        let unset = |key: &str| job.steps.run_remover(&mut job.host(&["config", "unset", key]));
        if setting::<String>(job, "context.engine").as_deref() == Some("baton") {
            unset("context.engine")?;
        }
        job.steps.run_remover(&mut job.host(&["plugins", "disable", "baton"]))?;
        // That only moves the name to another list.
        let names: Vec<String> = setting(job, "plugins.disabled").unwrap_or_default();
        if let Some(index) = names.iter().position(|name| name == "baton") {
            unset(&format!("plugins.disabled.{index}"))?;
        }
        unset("plugins.entries.baton")?;

        // Baton 0.1.0 installed its wheel, which lay beside the receipt.
        self.remove_earlier(job)?;
        job.steps.remove(&job.receipt.file.with_extension(""))?;
        let added = &job.receipt.added_dependencies;
        if let Some(python) = Python::of_hermes(job).filter(|_| !added.is_empty()) {
            job.steps.run(python.pip("uninstall")?.args(added))?;
        }
        job.steps.remove(&job.receipt.settings.with_file_name("cache").join("baton"))
    }
}

/// Newer versions build their environment from what the enabled plugins declare, and pip must stay out of it.
fn installs_dependencies_itself(job: &Job) -> bool {
    output_of(&mut job.host(&["plugins", "install", "--help"])).is_ok_and(|help| help.contains("--yes-deps"))
}

fn setting<T: DeserializeOwned>(job: &Job, key: &str) -> Option<T> {
    serde_json::from_str(&output_of(&mut job.host(&["config", "get", key, "--json"])).ok()?).ok()
}

struct Python(PathBuf);

impl Python {
    /// pip puts `hermes` beside its interpreter. Hermes' own installer puts a wrapper on the PATH instead.
    fn of_hermes(job: &Job) -> Option<Self> {
        let name = format!("python{EXE_SUFFIX}");
        let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
        let candidates = match &job.options.python {
            Some(python) => vec![python.clone()],
            None => vec![
                dunce::canonicalize(&job.program).ok()?.with_file_name(&name),
                homes::hermes()?.join("hermes-agent/venv").join(scripts).join(&name),
            ],
        };
        candidates.into_iter().map(Self).find(|python| python.has("hermes_cli"))
    }

    /// `-P` keeps the working folder's files from passing for modules.
    fn has(&self, module: &str) -> bool {
        let check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
        output_of(Command::new(&self.0).args(["-P", "-c", check, module])).is_ok()
    }

    /// An environment that uv made has no pip.
    fn pip(&self, verb: &str) -> Result<Command> {
        let mut command;
        if self.has("pip") {
            command = Command::new(&self.0);
            command.args(["-P", "-m", "pip", verb]).args((verb == "uninstall").then_some("--yes"));
        } else {
            command = Command::new(
                which::which("uv").ok().context("Hermes has no pip, and `uv` is not on the PATH")?,
            );
            command.args(["pip", verb, "--python"]).arg(&self.0);
        }
        Ok(command)
    }
}
