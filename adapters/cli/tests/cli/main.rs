//! The `baton` binary, run as a user would run it.

#[cfg(unix)]
mod codex;
#[cfg(unix)]
mod doctor;
mod fixed;
mod hooks;
mod hostile;
mod import;
mod machine;
mod newest;
mod opencode;
mod prune;
mod rollouts;
mod saved;
mod sharing;
mod terminal;
