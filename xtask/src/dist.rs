//! Gathers everything that ships into dist/.

use crate::tools::{repository, target};
use crate::{build, reference, verify};
use anyhow::Result;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::Path;
use walkdir::WalkDir;
use xshell::Shell;

pub fn run(shell: &Shell) -> Result<()> {
    let (packages, component) = (build::packages(shell)?, target().join("baton.wasm"));
    verify::run(&component)?;
    let program = build::cli(shell)?;
    let contents = [
        ("hermes", build::wheel(shell, &component)?),
        ("hermes/baton", packages.join("hermes")),
        ("python", build::library_wheel(shell, &component)?),
        ("typescript", target().join("typescript")),
        ("baton.wasm", component),
        ("baton.core.wasm", target().join("bindings/baton.core.wasm")),
        ("baton.wit", repository().join("wit/baton.wit")),
        ("LICENSE", repository().join("LICENSE")),
        ("claude-code", packages.join("claude-code")),
        ("opencode", packages.join("opencode")),
        ("pi", packages.join("pi")),
        ("codex", packages.join("codex")),
        (&format!("codex/plugin/bin/baton{EXE_SUFFIX}"), program.clone()),
        (&format!("bin/baton{EXE_SUFFIX}"), program),
        (&format!("bin/baton-conformance{EXE_SUFFIX}"), reference::conformance_program(shell)?),
    ];
    let dist = repository().join("dist");
    shell.remove_path(&dist)?;
    for (name, source) in contents {
        copy(&source, &dist.join(name))?;
    }
    fs::write(dist.join("SHA256SUMS"), checksums(&dist)?)?;
    eprintln!("The packages are in {}", dist.display());
    Ok(())
}

/// Copies a file, or a folder with all in it but the bytecode that Python leaves.
pub fn copy(source: &Path, destination: &Path) -> Result<()> {
    if source.is_dir() {
        for entry in fs::read_dir(source)? {
            let name = entry?.file_name();
            if name != "__pycache__" {
                copy(&source.join(&name), &destination.join(&name))?;
            }
        }
    } else {
        fs::create_dir_all(destination.parent().unwrap_or(destination))?;
        fs::copy(source, destination)?;
    }
    Ok(())
}

/// In the form that `sha256sum --check` reads.
fn checksums(folder: &Path) -> Result<String> {
    let mut lines = String::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
            lines += &format!("{}  {name}\n", verify::sha256(&fs::read(&path)?));
        }
    }
    Ok(lines)
}
