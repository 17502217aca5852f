//! What must be the same on every host. `host-test/cases/rules.yaml` states each rule.

use serde_json::Value;
use std::path::{Path, PathBuf};

/// The command for a call of the recall tool. A query comes first, since a model may fill `turn` with a 0.
pub fn recall_line(arguments: &Value) -> String {
    let (words, turn) = (text_of(&arguments["query"]), text_of(&arguments["turn"]));
    if words.is_empty() && !turn.is_empty() && turn.bytes().all(|byte| byte.is_ascii_digit()) {
        return format!("recall --turn {turn}");
    }
    format!("recall -- {words}")
}

fn text_of(value: &Value) -> String {
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 => number.to_string(),
        _ => value.as_str().unwrap_or_default().trim().into(),
    }
}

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
