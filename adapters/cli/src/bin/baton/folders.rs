//! The folders that the environment names.

use std::path::PathBuf;

/// An empty one counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn in_home(path: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(path))
}

/// Where `install` keeps the packages and its receipts.
pub fn packages() -> Option<PathBuf> {
    let data = variable("XDG_DATA_HOME").filter(|folder| folder.is_absolute());
    Some(data.or_else(|| in_home(".local/share"))?.join("baton"))
}
