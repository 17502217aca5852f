//! Kilo Code is a fork of OpenCode 1. It loads the same package, and keeps the same tables in a database of its own.

use super::opencode::OpenCode;

pub const KILO: OpenCode = OpenCode {
    name: "kilo",
    database_variable: "KILO_DB",
    server_files: &["opencode.jsonc", "opencode.json", "kilo.jsonc", "kilo.json", "config.json"],
    has_version_2: false,
};
