//! Hermes takes a folder plugin, two settings, and wasmtime in its own environment.
//!
//! Its sessions are not listed here, since `hermes baton` reads them. Plugins may print as they load, so the answer of
//! any of its commands may stand among other lines.

use super::{Host, listing};
use crate::files::{self, strings};
use crate::folders::{in_home, variable};
use crate::install::{Job, Next, Package, Receipt};
use crate::or_tell;
use crate::program::{self, Program, printed_by};
use crate::wording::WORDING;
use anyhow::{Context, Result};
use baton_guest::extensions::pair;
use baton_guest::internal::{Inspection, Listing};
use clap::{Arg, value_parser};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::{Command, Output};

const PYTHON: &str = "python";
/// The one release whose `doctor` does not give its version.
const FIRST_RELEASE: &str = "0.1.0";

pub struct Hermes;

#[derive(Deserialize)]
struct Manifest {
    python_dependencies: Vec<String>,
}

impl Host for Hermes {
    fn name(&self) -> &'static str {
        "hermes"
    }

    fn home(&self) -> Option<PathBuf> {
        let on_windows =
            variable("LOCALAPPDATA").filter(|_| cfg!(windows)).map(|folder| folder.join("hermes"));
        variable("HERMES_HOME").or(on_windows).or_else(|| in_home(".hermes"))
    }

    /// Only Hermes knows which profile is active.
    fn settings(&self, program: &Program) -> Option<PathBuf> {
        let answer = program.run(&["config", "path"]).and_then(|output| printed_by(&output));
        let printed = or_tell(answer.context("`hermes config path` fails, so the default profile is used"));
        let named = printed
            .iter()
            .flat_map(|text| text.lines())
            .map(PathBuf::from)
            .rfind(|line| line.ends_with("config.yaml"));
        named.or_else(|| Some(self.home()?.join("config.yaml")))
    }

    fn folder(&self, receipt: &Receipt) -> PathBuf {
        receipt.settings.with_file_name("plugins").join("baton")
    }

    fn install_options(&self) -> Vec<Arg> {
        let python = Arg::new(PYTHON).long(PYTHON).value_name("FILE").value_parser(value_parser!(PathBuf));
        vec![python.help("Hermes' own interpreter, if Baton cannot find it")]
    }

    fn uninstall_options(&self) -> Vec<Arg> {
        self.install_options()
    }

    fn prepare(&self, job: &Job) -> Result<()> {
        job.refuse_to_replace_strangers(&job.folder, &["baton.wasm"])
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

    fn install(&self, job: &mut Job, package: &Package) -> Result<Next> {
        if !installs_dependencies_itself(job)? {
            let python =
                Python::of_hermes(job).context("Hermes' interpreter was not found: name it with --python")?;
            if !python.has("wasmtime") {
                job.receipt.added_dependencies.push("wasmtime".into());
                job.save_receipt()?;
            }
            let manifest: Manifest = serde_saphyr::from_str(package.text("plugin.yaml")?)?;
            job.steps.run(python.pip("install")?.args(manifest.python_dependencies))?;
        }
        job.steps.run(&mut job.host_command(&["plugins", "enable", "baton", "--no-allow-tool-override"]))?;
        match setting::<String>(job, "context.engine")?.as_deref() {
            None | Some("compressor") => {
                job.steps.run(&mut job.host_command(&["config", "set", "context.engine", "baton"]))?
            }
            Some("baton") => {}
            Some(engine) => {
                return Ok(Next::Other(format!(
                    "The context engine stays {engine}, and Baton's brief will follow its work."
                )));
            }
        }
        Ok(Next::Restart)
    }

    fn uninstall(&self, job: &Job) -> Result<()> {
        let unset = |key: &str| job.steps.run_remover(&mut job.host_command(&["config", "unset", key]));
        if setting::<String>(job, "context.engine")?.as_deref() == Some("baton") {
            unset("context.engine")?;
        }
        job.steps.run_remover(&mut job.host_command(&["plugins", "disable", "baton"]))?;
        // That only moves the name to another list.
        let names: Vec<String> = setting(job, "plugins.disabled")?.unwrap_or_default();
        if let Some(index) = names.iter().position(|name| name == "baton") {
            unset(&format!("plugins.disabled.{index}"))?;
        }
        unset("plugins.entries.baton")?;

        // Baton 0.1.0 installed its wheel, which lay beside the receipt.
        self.remove_earlier(job)?;
        job.steps.remove(&job.receipt.file.with_extension(""))?;
        let added = &job.receipt.added_dependencies;
        if let Some(python) =
            Python::of_hermes(job).filter(|python| added.iter().any(|name| python.has(name)))
        {
            job.steps.run(python.pip("uninstall")?.args(added))?;
        }
        job.steps.remove(&job.receipt.settings.with_file_name("cache").join("baton"))
    }

    fn listing(&self, job: &Job) -> Result<Listing> {
        // Hermes is slow to ask, but its parser takes more than ours, such as a key that is given twice.
        let settings = match files::yaml(&job.receipt.settings) {
            Ok(settings) => settings,
            Err(error) => {
                json!({ "plugins": or_tell(setting::<Value>(job, "plugins")).flatten().ok_or(error)? })
            }
        };
        Ok(listing_in(&settings))
    }

    /// Only the plugin itself can show that it loads, and read the host's database.
    fn inspect(&self, program: Option<&Program>) -> Result<Inspection> {
        let output = match program.map(|program| program.run(&["baton", "doctor", "--json"])) {
            Some(Ok(output)) => output,
            Some(Err(error)) => return as_set(Some(format!("{error:#}"))),
            None => return as_set(None),
        };
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut objects = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        match objects.find(|object| object["problems"].is_array()) {
            Some(report) => Ok(as_reported(&report)),
            None => as_set(Some(complaint(&output))),
        }
    }

    fn enable_command(&self) -> Option<&'static str> {
        Some("hermes plugins enable baton")
    }

    /// Hermes' own terminal takes no first input, so the plugin opens it.
    fn arguments_to_take(&self, id: &str, _has_terminal: bool) -> Vec<String> {
        ["baton", "--in-terminal", "take", "--from", id].map(Into::into).into()
    }
}

fn listing_in(settings: &Value) -> Listing {
    let is_in = |list| strings(&settings["plugins"][list]).any(|name| name == "baton");
    listing((is_in("enabled") || is_in("disabled")).then(|| !is_in("disabled")))
}

fn as_reported(report: &Value) -> Inspection {
    let facts = report["facts"].as_object().into_iter().flatten();
    let pairs: Vec<_> = facts.filter_map(|(name, value)| Some(pair(name, value.as_str()?))).collect();
    Inspection {
        listing: Some(Listing::Enabled),
        baton_version: Some(report["version"].as_str().unwrap_or(FIRST_RELEASE).into()),
        ..Inspection::read(Hermes.name(), &pairs)
    }
}

fn as_set(load_error: Option<String>) -> Result<Inspection> {
    let Some(home) = Hermes.home() else { return Ok(Inspection::default()) };
    let settings = files::yaml(&home.join("config.yaml"))?;
    let listing = listing_in(&settings);
    if listing == Listing::Missing {
        return Ok(Inspection::default());
    }
    let engine = settings["context"]["engine"].as_str().unwrap_or("compressor");
    let context_engine = (engine != "baton").then(|| engine.into());
    Ok(Inspection { listing: Some(listing), load_error, context_engine, ..Inspection::default() })
}

fn all_written(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn complaint(output: &Output) -> String {
    let printed = all_written(output);
    match cause_of_stop(&printed) {
        Some(cause) => cause,
        // Hermes only logs why a plugin failed, and then refuses its command.
        None if printed.contains("'baton'") => "it is enabled, but Hermes has no command `baton`",
        None => printed.lines().last().unwrap_or("`hermes baton doctor` gives no answer"),
    }
    .into()
}

/// From the notice with which the plugin answers when it cannot run the component.
fn cause_of_stop(printed: &str) -> Option<&str> {
    let notice = &WORDING.stopped;
    let (before, after) = notice.split_once("{cause}")?;
    Some(printed.split_once(before)?.1.split_once(after)?.0)
}

/// Newer versions build their environment from what the enabled plugins declare, and pip must stay out of it.
fn installs_dependencies_itself(job: &Job) -> Result<bool> {
    let help = job.program.run(&["plugins", "install", "--help"])?;
    Ok(String::from_utf8_lossy(&help.stdout).contains("--yes-deps"))
}

/// Returns None only if Hermes says that it is not set, since Baton would then overwrite it.
fn setting<T: DeserializeOwned>(job: &Job, key: &str) -> Result<Option<T>> {
    let output = job.program.run(&["config", "get", key, "--json"])?;
    if all_written(&output).contains("Config key not set") {
        return Ok(None);
    }
    let cannot_read = || format!("cannot read Hermes' setting `{key}`");
    let printed = printed_by(&output).with_context(cannot_read)?;
    let value = printed.lines().rev().find_map(|line| serde_json::from_str::<Option<T>>(line).ok());
    value.with_context(|| format!("{}: Hermes answers {printed:?}", cannot_read()))
}

struct Python(PathBuf);

impl Python {
    /// pip puts `hermes` beside its interpreter. Hermes' own installer puts a wrapper on the PATH instead.
    fn of_hermes(job: &Job) -> Option<Self> {
        let name = format!("python{EXE_SUFFIX}");
        let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
        let candidates = match job.options.of_hosts.get_one::<PathBuf>(PYTHON) {
            Some(python) => vec![python.clone()],
            None => vec![
                dunce::canonicalize(&job.program.file).ok()?.with_file_name(&name),
                Hermes.home()?.join("hermes-agent/venv").join(scripts).join(&name),
            ],
        };
        candidates.into_iter().map(Self).find(|python| python.has("hermes_cli"))
    }

    /// `-P` keeps the working folder's files from passing for modules.
    fn has(&self, module: &str) -> bool {
        let check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))";
        program::run(Command::new(&self.0).args(["-P", "-c", check, module]))
            .is_ok_and(|output| output.status.success())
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
