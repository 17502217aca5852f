//! Builds the component, the CLI and each host's package, all under target/.

use crate::dist;
use crate::tools::{self, repository, target};
use anyhow::{Context, Result};
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

pub fn component(shell: &Shell) -> Result<PathBuf> {
    let bytes = compile_component(shell, repository())?;
    let component = target().join("baton.wasm");
    // Tests build it while others read it, so it is replaced in one step.
    let draft = component.with_extension(std::process::id().to_string());
    fs::write(&draft, bytes)?;
    fs::rename(draft, &component)?;
    Ok(component)
}

/// Builds the component from a copy of the sources in another folder.
pub fn component_elsewhere(shell: &Shell) -> Result<Vec<u8>> {
    let elsewhere = tempfile::tempdir()?;
    let files = cmd!(shell, "git ls-files -z --cached --others --exclude-standard").read()?;
    for file in files.split_terminator('\0').filter(|file| shell.path_exists(file)) {
        dist::copy(&repository().join(file), &elsewhere.path().join(file))?;
    }
    compile_component(shell, elsewhere.path())
}

fn compile_component(shell: &Shell, sources: &Path) -> Result<Vec<u8>> {
    let _inside = shell.push_dir(sources);
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").read()?;
    if !shell.path_exists(libraries) {
        let rustup = tools::require("rustup", &format!("it, or Rust's target {WASM_TARGET}"))?;
        cmd!(shell, "{rustup} target add {WASM_TARGET}").run()?;
    }

    let flags =
        format!("target.{WASM_TARGET}.rustflags={}", serde_json::to_string(&path_remappings(sources)?)?);
    cmd!(shell, "cargo rustc --locked --package baton-guest --lib --crate-type cdylib --profile component")
        .args(["--target", WASM_TARGET, "--target-dir", "target", "--config", &flags])
        // Either would replace the flags in .cargo/config.toml.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .quiet()
        .run()?;

    Ok(shell.read_binary_file(format!("target/{WASM_TARGET}/component/baton_guest.wasm"))?)
}

/// Keeps this machine's folders out of the component, so that builds are byte-identical.
fn path_remappings(sources: &Path) -> Result<[String; 2]> {
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
        .context("cargo's home is unknown: set CARGO_HOME")?;
    Ok([(sources, "/baton"), (&cargo_home, "/cargo")]
        .map(|(folder, name)| format!("--remap-path-prefix={}={name}", folder.display())))
}

/// It carries whatever target/packages/ holds.
pub fn cli(shell: &Shell) -> Result<PathBuf> {
    let packages = shell.create_dir(target().join("packages"))?;
    cmd!(shell, "cargo build --locked --release --package baton-cli")
        .env("BATON_PACKAGES", packages)
        .run()?;
    Ok(target().join(format!("release/baton{EXE_SUFFIX}")))
}

pub fn unoptimised_cli(shell: &Shell) -> Result<PathBuf> {
    cmd!(shell, "cargo build --locked --package baton-cli").quiet().run()?;
    Ok(target().join(format!("debug/baton{EXE_SUFFIX}")))
}

/// Builds the component, and returns the folder that holds a package for each host.
pub fn packages(shell: &Shell) -> Result<PathBuf> {
    let (npm, folder) = (tools::npm(shell)?, target().join("packages"));
    let component = component(shell)?;
    shell.remove_path(&folder)?;
    cmd!(shell, "{npm} ci --ignore-scripts --no-audit --no-fund").run()?;
    cmd!(shell, "{npm} run --silent build").run()?;
    hermes_folder(shell, &component)?;
    Ok(folder)
}

/// What the wheel holds, with the two files that make it a folder plugin.
pub fn hermes_folder(shell: &Shell, component: &Path) -> Result<()> {
    let (adapter, folder) = (repository().join("adapters/hermes"), target().join("packages/hermes"));
    shell.remove_path(&folder)?;
    dist::copy(&adapter.join("src/baton_hermes"), &folder)?;
    shell.remove_path(folder.join("_driver.pyi"))?;
    dist::copy(&repository().join("library/python/src/baton_context/driver"), &folder.join("_driver"))?;
    dist::copy(&adapter.join("folder"), &folder)?;
    dist::copy(component, &folder.join("baton.wasm"))?;
    dist::copy(&repository().join("guest/src/wording/adapters.json"), &folder.join("wording.json"))?;
    dist::copy(&repository().join("LICENSE"), &folder.join("LICENSE"))?;
    let manifest = folder.join("plugin.yaml");
    let stamped = format!("{}version: {}\n", shell.read_file(&manifest)?, env!("CARGO_PKG_VERSION"));
    Ok(shell.write_file(manifest, stamped)?)
}

/// Builds the wheel of the Hermes adapter, and returns the folder that holds it.
pub fn wheel(shell: &Shell, component: &Path) -> Result<PathBuf> {
    pip_wheel(shell, component, "./adapters/hermes", target().join("wheel"))
}

/// Builds the wheel of `baton-context`, and returns the folder that holds it.
pub fn library_wheel(shell: &Shell, component: &Path) -> Result<PathBuf> {
    pip_wheel(shell, component, "./library/python", target().join("library-wheel"))
}

fn pip_wheel(shell: &Shell, component: &Path, project: &str, folder: PathBuf) -> Result<PathBuf> {
    let python = tools::virtual_environment(shell, "venv", &["pip"])?;
    shell.remove_path(&folder)?;
    cmd!(shell, "{python} -m pip wheel --quiet --no-deps --wheel-dir {folder} {project}")
        .env("BATON_COMPONENT", component)
        .run()?;
    Ok(folder)
}
