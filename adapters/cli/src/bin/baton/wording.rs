//! The guest's texts that the command needs outside a task.

use serde::Deserialize;
use std::sync::LazyLock;

pub static WORDING: LazyLock<Wording> = LazyLock::new(|| {
    serde_json::from_str(baton_guest::ADAPTER_WORDING)
        .expect("adapters.json is built in, and has each of these")
});

#[derive(Deserialize)]
pub struct Wording {
    pub agents_shell_variables: String,
    pub history_kept: String,
    pub recall_description: String,
    /// The recall tool's arguments, as JSON Schema.
    pub recall_properties: serde_json::Value,
    pub stopped: String,
    pub take_prompt: String,
    pub window_guidance: String,
}
