//! What must be the same on every host. `host-test/cases/rules.yaml` states each rule.

use serde_json::Value;
use std::path::{Path, PathBuf};

/// The command for a call of the recall tool. A model may fill what it does not need with a 0, so a query comes first,
/// and a step or a page of 0 counts as none.
pub fn recall_line(arguments: &Value) -> String {
    let [words, step, turn, page] = ["query", "step", "turn", "page"].map(|name| text_of(&arguments[name]));
    let step = step.strip_prefix('#').unwrap_or(&step);
    let page = if is_positive(&page) { format!(" --page {page}") } else { String::new() };
    if words.is_empty() && is_positive(step) {
        return format!("recall --step {step}{page}");
    }
    if words.is_empty() && is_number(&turn) {
        return format!("recall --turn {turn}{page}");
    }
    let period = ["since", "until"].map(|name| time_flag(name, &text_of(&arguments[name]))).concat();
    format!("recall{period} -- {words}")
}

/// The value is made one word, so that no part of it can pass for another flag.
fn time_flag(name: &str, time: &str) -> String {
    match time {
        "" => String::new(),
        _ => format!(" --{name} {}", time.replace(char::is_whitespace, "_")),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_positive(text: &str) -> bool {
    is_number(text) && !text.starts_with('0')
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
