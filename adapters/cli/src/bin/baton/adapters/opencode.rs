//! Baton in OpenCode, where a plugin that is listed is enabled.

use super::Adapter;
use crate::opencode::PluginList;

const FILES: [&str; 4] = ["package.json", "server.js", "tui.js", "baton.core.wasm"];

pub fn adapter() -> Option<Adapter> {
    let list = PluginList::of_server()?;
    Some(Adapter::in_folder(true, &list.file, &list.baton()?, &FILES))
}
