//! Commits the packages in dist/ to the branch `release`, from which the hosts' own commands install them.

use crate::dist::copy;
use crate::tools::repository;
use anyhow::{Result, ensure};
use clap::Args;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use xshell::{Shell, cmd};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Args)]
pub struct Options {
    /// The repository's public address, for the commands in the notes
    #[arg(long)]
    url: String,
    /// Refuse unless this tag names the version in Cargo.toml
    #[arg(long)]
    tag: Option<String>,
    /// The clone that gets the branch [default: this one]
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
}

/// Prints the release's notes.
pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    if let Some(tag) = &options.tag {
        ensure!(*tag == format!("v{VERSION}"), "the tag is {tag}, but Cargo.toml has the version {VERSION}");
    }
    let dist = repository().join("dist");
    ensure!(dist.is_dir(), "there is no dist/: run `cargo xtask dist`");
    let tree = tempfile::tempdir()?;
    lay_out(&dist, tree.path())?;

    let _inside = shell.push_dir(std::path::absolute(options.into.as_deref().unwrap_or(repository()))?);
    let commit = commit(shell, tree.path())?;
    let url = options.url.trim_end_matches('/').trim_end_matches(".git");
    let notes = include_str!("release-notes.md")
        .replace("{url}", url)
        .replace("{version}", VERSION)
        .replace("{commit}", &commit);
    print!("{notes}");
    Ok(())
}

fn lay_out(dist: &Path, tree: &Path) -> Result<()> {
    // pi has no way to name a subfolder.
    for (source, destination) in
        [("pi", ""), ("claude-code", "claude-code"), ("hermes/baton", "hermes"), ("opencode", "opencode")]
    {
        copy(&dist.join(source), &tree.join(destination))?;
    }
    let listing = ".claude-plugin/marketplace.json";
    let mut marketplace: Value = serde_json::from_slice(&fs::read(dist.join("claude-code").join(listing))?)?;
    marketplace["plugins"][0]["source"] = "./claude-code".into();
    fs::create_dir(tree.join(".claude-plugin"))?;
    Ok(fs::write(tree.join(listing), serde_json::to_string_pretty(&marketplace)?)?)
}

/// Leaves the checkout and its index alone. Each release follows the last, so that hosts can pull it.
fn commit(shell: &Shell, tree: &Path) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let _index = shell.push_env("GIT_INDEX_FILE", scratch.path().join("index"));
    cmd!(shell, "git --work-tree {tree} -c core.autocrlf=false add --all --force").quiet().run()?;
    let tree = cmd!(shell, "git write-tree").read()?;
    let previous = ["refs/heads/release", "refs/remotes/origin/release"]
        .into_iter()
        .find_map(|name| cmd!(shell, "git rev-parse --verify --quiet {name}").read().ok());
    let parent = previous.iter().flat_map(|commit| ["-p", commit]);
    let subject = format!("Release {VERSION}");
    let commit = cmd!(shell, "git commit-tree {tree} {parent...} -m {subject}").read()?;
    cmd!(shell, "git update-ref refs/heads/release {commit}").quiet().run()?;
    Ok(commit)
}
