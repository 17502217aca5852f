//! Where each host keeps its files.

use std::path::PathBuf;

pub fn claude_code() -> Option<PathBuf> {
    variable("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude"))
}

pub fn hermes() -> Option<PathBuf> {
    variable("HERMES_HOME").or_else(|| in_home(".hermes"))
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

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}
