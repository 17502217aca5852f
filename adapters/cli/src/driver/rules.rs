//! What must be the same on every host. `host-test/cases/rules.yaml` states each rule.

use std::path::{Path, PathBuf};

/// A provider's figures for one request. No token is in two of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub input: u32,
    pub cache_read: u32,
    pub cache_write: u32,
    pub output: u32,
}

impl Usage {
    /// A reading's `counted`. The reply is part of the context from now on, so it counts.
    pub fn counted(self) -> Option<u32> {
        let request = self.input.saturating_add(self.cache_read).saturating_add(self.cache_write);
        (request > 0).then(|| request.saturating_add(self.output))
    }
}

/// The store's folder, given `BATON_HOME`. None if that takes a home folder, and there is none.
pub fn store_folder(chosen: Option<&Path>, home: Option<&Path>) -> Option<PathBuf> {
    let path = chosen.filter(|path| !path.as_os_str().is_empty()).unwrap_or(Path::new("~/.baton"));
    // No shell has expanded a `~` that comes from a settings file.
    match path.strip_prefix("~") {
        Ok(rest) => Some(home?.iter().chain(rest).collect()),
        Err(_) => Some(path.into()),
    }
}
