//! The drivers that ship, with the runtimes that they need installed under `target/conformance/`.

use super::driver::Driver;
use anyhow::{Context, Result, ensure};
use baton_guest::Policy;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

const PYTHON_PACKAGES: [&str; 2] = ["wasmtime==51.*", "msgspec==0.22.0"];
const BUN: &str = "bun@1.5.0";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Runtime {
    /// The guest linked into this program, whichever component is given.
    Native,
    #[cfg(feature = "wasmtime")]
    Wasmtime,
    Python,
    Node,
    Bun,
}

impl Runtime {
    pub fn driver(self, component: &Path) -> Result<Driver> {
        let component = std::path::absolute(component)?;
        match self {
            Self::Native => Ok(native()),
            #[cfg(feature = "wasmtime")]
            Self::Wasmtime => wasmtime(&component),
            Self::Python => python("python", repository().join("host-test/drivers/python.py"), component),
            Self::Node => typescript("node", "node".into(), &component),
            Self::Bun => typescript("bun", bun()?, &component),
        }
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("host-test is in the repository")
}

/// `$BATON_COMPONENT`, else `target/baton.wasm`, brought up to date.
pub fn built_component() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("BATON_COMPONENT") {
        return Ok(path.into());
    }
    let _turn = take_turn()?;
    run(Command::new(env!("CARGO")).args(["xtask", "build"]).current_dir(repository()))?;
    Ok(repository().join("target/baton.wasm"))
}

pub fn native() -> Driver {
    Driver::from_guest("native", Arc::new(|| Ok(Box::new(Policy::default()))))
}

#[cfg(feature = "wasmtime")]
pub fn wasmtime(component: &Path) -> Result<Driver> {
    let compiled = crate::component::Component::load(component)?;
    Ok(Driver::from_guest("wasmtime", Arc::new(move || Ok(Box::new(compiled.instantiate()?)))))
}

/// Runs `script` where it can import the Python driver and its shim.
pub fn python(name: &str, script: PathBuf, component: PathBuf) -> Result<Driver> {
    let interpreter = if cfg!(windows) { "Scripts/python" } else { "bin/python" };
    let environment = install(&PYTHON_PACKAGES.join("-"), |folder| {
        run(Command::new(recent_python()?).args(["-m", "venv"]).arg(folder))?;
        run(Command::new(folder.join(interpreter))
            .args(["-m", "pip", "install", "--quiet"])
            .args(PYTHON_PACKAGES))
    })?;
    let imports = ["library/python/src", "host-test/drivers"].map(|folder| repository().join(folder));
    let (imports, scratch) = (std::env::join_paths(imports)?, tempfile::tempdir()?);
    Ok(Driver::from_command(name, move || {
        let mut command = Command::new(environment.join(interpreter));
        command.arg(&script).arg(scratch.path().join("cache")).arg(&component).env("PYTHONPATH", &imports);
        command
    }))
}

/// `python3` may be an older one.
fn recent_python() -> Result<&'static str> {
    let check = "import sys; sys.exit(sys.version_info < (3, 11))";
    let is_recent =
        |name: &&str| Command::new(name).args(["-c", check]).output().is_ok_and(|ran| ran.status.success());
    ["python3.11", "python3", "python"].into_iter().find(is_recent).context("Python 3.11 or later is needed")
}

/// npm picks the package that holds this platform's binary, so no install script need run.
fn bun() -> Result<PathBuf> {
    let arguments = ["install", "--ignore-scripts", BUN, "--prefix"];
    let folder = install(BUN, |folder| run(Command::new(NPM).args(arguments).arg(folder)))?;
    let packages = fs::read_dir(folder.join("node_modules/@oven"))?.flatten().map(|entry| entry.path());
    Ok(packages.min().context("Bun has no build for this platform")?.join("bin/bun"))
}

fn typescript(name: &str, program: PathBuf, component: &Path) -> Result<Driver> {
    let turn = take_turn()?;
    if !repository().join("node_modules").exists() {
        run(Command::new(NPM).args(["ci", "--ignore-scripts"]).current_dir(repository()))?;
    }
    drop(turn);
    let scratch = tempfile::tempdir()?;
    fs::create_dir(scratch.path().join("target"))?;
    fs::copy(component, scratch.path().join("target/baton.wasm"))?;
    run(Command::new("node").arg(repository().join("host-test/drivers/bundle.mjs")).current_dir(&scratch))?;
    Ok(Driver::from_command(name, move || {
        let mut command = Command::new(&program);
        command.arg(scratch.path().join("target/bindings/shim.mjs"));
        command
    }))
}

/// Returns the folder that holds `package`, filling it first if that was never finished.
fn install(package: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let _turn = take_turn()?;
    let folder = tools().join(package.replace(|letter: char| !letter.is_alphanumeric(), "-"));
    let receipt = folder.join("installed");
    if !receipt.exists() {
        eprintln!("Installing {package} in {}", folder.display());
        fs::create_dir_all(&folder)?;
        fill(&folder)?;
        File::create(receipt)?;
    }
    Ok(folder)
}

fn tools() -> PathBuf {
    repository().join("target/conformance")
}

/// Tests run side by side, and must not build or install at once.
fn take_turn() -> Result<File> {
    fs::create_dir_all(tools())?;
    let file = File::create(tools().join("lock"))?;
    file.lock()?;
    Ok(file)
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.stdout(Stdio::null()).status().with_context(|| format!("`{program}` is needed"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// A third party's driver, which `words` start.
pub fn own_driver(words: Vec<String>, component: &Path) -> Result<Driver> {
    ensure!(component.is_file(), "{} is not a file", component.display());
    let component = std::path::absolute(component)?;
    let mut driver = Driver::from_command("yours", move || {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).arg(&component);
        command
    });
    driver.start()?;
    Ok(driver)
}
