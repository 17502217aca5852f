//! The package that pi, oh-my-pi and Arcane share, and the sources by which their settings name it.

use crate::folders::in_home;
use crate::{files, inspect};
use baton_guest::internal::{Inspection, Listing};
use std::path::{Path, PathBuf};

pub const PACKAGE: &str = "pi";
pub const NAME: &str = "baton-handoff";
pub const COMPONENT: &str = "baton.core.wasm";
pub const FILES: [&str; 3] = ["package.json", "index.js", COMPONENT];
/// Where the package lies in a clone of the source, which builds it.
const BUILT: &str = "target/packages/pi";

/// Whether the files of a source in the settings of `home` show it to be Baton. Only such a source may be removed.
pub fn is_baton(home: &Path, source: &str) -> bool {
    folder_of(home, source).join(COMPONENT).exists()
}

/// Where files are gone, the source's name must tell `doctor`.
pub fn seems_to_be_baton(home: &Path, source: &str) -> bool {
    let folder = folder_of(home, source);
    let has_name = match Source::of(source) {
        Source::Npm(name) => name.rsplit('/').next() == Some(NAME),
        Source::Git(path) => path.ends_with("/baton"),
        Source::Local(_) => {
            let mut last_names = folder.iter().rev().take(2).map(|name| name.to_string_lossy());
            !folder.exists()
                && (folder.ends_with("dist/pi") || last_names.any(|name| name.starts_with("baton")))
        }
    };
    has_name
        || is_baton(home, source)
        || files::json(&folder.join("package.json")).is_ok_and(|manifest| manifest["name"] == NAME)
}

pub fn inspect_source(listing: Listing, settings: &Path, home: &Path, source: &str) -> Inspection {
    let folder = folder_of(home, source);
    // pi fetches a remote package that is missing when it starts.
    if !folder.exists() && !matches!(Source::of(source), Source::Local(_)) {
        return Inspection { listing: Some(listing), ..Inspection::default() };
    }
    inspect::package(listing, settings, &folder, &FILES)
}

pub fn folder_of(home: &Path, source: &str) -> PathBuf {
    let root = match Source::of(source) {
        Source::Npm(name) => home.join("npm/node_modules").join(name),
        Source::Git(path) => home.join("git").join(path),
        Source::Local(path) => {
            let path = path.strip_suffix("index.js").unwrap_or(path);
            path.strip_prefix("~/").and_then(in_home).unwrap_or_else(|| home.join(path))
        }
    };
    if root.join("Cargo.toml").exists() { root.join(BUILT) } else { root }
}

/// A source as pi writes it, without its version or ref.
enum Source<'a> {
    Npm(&'a str),
    /// As `HOST/OWNER/NAME`.
    Git(String),
    Local(&'a str),
}

impl<'a> Source<'a> {
    fn of(source: &'a str) -> Self {
        if let Some(package) = source.strip_prefix("npm:") {
            let version_start = package.rfind('@').filter(|at| *at > 0);
            return Self::Npm(&package[..version_start.unwrap_or(package.len())]);
        }
        let after_scheme = source.split_once("://").map(|(_, rest)| rest);
        let Some(address) = after_scheme.or(source.strip_prefix("git:")) else { return Self::Local(source) };
        let (server, path) = address.split_once('/').unwrap_or((address, ""));
        let server = server.rsplit('@').next().unwrap_or(server);
        // After a colon stands a URL's port, or the owner in `git@HOST:OWNER/NAME`.
        let server = match server.split_once(':') {
            Some((name, _)) if after_scheme.is_some() => name.into(),
            _ => server.replace(':', "/"),
        };
        let path = path.split(['@', '#']).next().unwrap_or(path);
        Self::Git(format!("{server}/{}", path.trim_end_matches('/').trim_end_matches(".git")))
    }
}
