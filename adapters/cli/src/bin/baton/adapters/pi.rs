//! Baton in pi, oh-my-pi and Arcane, which load the same package.

use super::{Adapter, json, strings, yaml};
use crate::homes;
use std::path::{Path, PathBuf};

const FILES: [&str; 3] = ["package.json", "index.js", "baton.core.wasm"];
const NAME: &str = "baton-handoff";
/// Where the package lies in a clone of the source, which builds it.
const BUILT: &str = "target/packages/pi";

pub fn in_pi() -> Option<Adapter> {
    // A project's own settings outrank the user's.
    [PathBuf::from(".pi")].into_iter().chain(homes::pi()).find_map(|home| {
        let file = home.join("settings.json");
        let settings = json(&file)?;
        let packages = settings["packages"].as_array().into_iter().flatten();
        let extensions = settings["extensions"].as_array().into_iter().flatten();
        packages.chain(extensions).find_map(|package| {
            let source =
                package.as_str().or(package["source"].as_str()).filter(|source| is_baton(&home, source))?;
            // `pi config` turns an extension off by emptying this filter, or by excluding it there.
            let filter = &package["extensions"];
            let is_enabled = filter.is_null() || strings(filter).any(|path| !path.starts_with(['-', '!']));
            Some(from_source(is_enabled, &file, &home, source))
        })
    })
}

pub fn in_oh_my_pi() -> Option<Adapter> {
    let file = homes::oh_my_pi()?.join("plugins/omp-plugins.lock.json");
    let plugins = &json(&file)?["plugins"];
    // Baton 0.1.0 went by the shorter name.
    [NAME, "baton"].into_iter().find_map(|name| {
        let folder = file.with_file_name("node_modules").join(name);
        Some(Adapter::in_folder(plugins[name]["enabled"].as_bool()?, &file, &folder, &FILES))
    })
}

pub fn in_arcane() -> Option<Adapter> {
    let home = homes::arcane()?.join("agent");
    let file = home.join("config.yml");
    let settings = yaml(&file)?;
    let source = strings(&settings["extensions"]).find(|source| is_baton(&home, source))?;
    Some(from_source(true, &file, &home, source))
}

/// Whether a source in the settings of `home` is Baton. Where its files are gone, its name must tell.
pub fn is_baton(home: &Path, source: &str) -> bool {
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
        || folder.join("baton.core.wasm").exists()
        || json(&folder.join("package.json")).is_some_and(|manifest| manifest["name"] == NAME)
}

fn from_source(is_enabled: bool, settings: &Path, home: &Path, source: &str) -> Adapter {
    let folder = folder_of(home, source);
    // pi fetches a remote package that is missing when it starts.
    if !folder.exists() && !matches!(Source::of(source), Source::Local(_)) {
        return Adapter { is_enabled, ..Adapter::default() };
    }
    Adapter::in_folder(is_enabled, settings, &folder, &FILES)
}

fn folder_of(home: &Path, source: &str) -> PathBuf {
    let root = match Source::of(source) {
        Source::Npm(name) => home.join("npm/node_modules").join(name),
        Source::Git(path) => home.join("git").join(path),
        Source::Local(path) => {
            let path = path.strip_suffix("index.js").unwrap_or(path);
            let in_own_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            in_own_home.unwrap_or_else(|| home.join(path))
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
