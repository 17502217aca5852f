//! Where each host keeps its files.

use std::path::PathBuf;

pub fn claude_code() -> Option<PathBuf> {
    variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))
}

pub fn codex() -> Option<PathBuf> {
    variable("CODEX_HOME").or_else(|| in_home(".codex"))
}

pub fn hermes() -> Option<PathBuf> {
    let on_windows = variable("LOCALAPPDATA").filter(|_| cfg!(windows)).map(|folder| folder.join("hermes"));
    variable("HERMES_HOME").or(on_windows).or_else(|| in_home(".hermes"))
}

pub fn opencode() -> Option<PathBuf> {
    Some(variable("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode"))
}

pub fn opencode_database() -> Option<PathBuf> {
    let data = variable("XDG_DATA_HOME").or_else(|| in_home(".local/share"))?;
    Some(data.join("opencode").join(variable("OPENCODE_DB").unwrap_or("opencode.db".into())))
}

pub fn pi() -> Option<PathBuf> {
    variable("PI_CODING_AGENT_DIR").or_else(|| in_home(".pi/agent"))
}

pub fn oh_my_pi() -> Option<PathBuf> {
    in_home(".omp")
}

pub fn arcane() -> Option<PathBuf> {
    in_home(".arcane")
}

/// Where `install` keeps the packages and its receipts.
pub fn packages() -> Option<PathBuf> {
    let data = variable("XDG_DATA_HOME").filter(|folder| folder.is_absolute());
    Some(data.or_else(|| in_home(".local/share"))?.join("baton"))
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}
