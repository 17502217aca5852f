//! The `baton` binary, run as a user would run it.

mod browse;
#[cfg(unix)]
mod codex;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod elsewhere;
mod fixed;
mod hooks;
mod hostile;
mod import;
#[cfg(unix)]
mod install;
mod machine;
mod newest;
mod opencode;
mod portable;
mod prune;
mod rollouts;
mod saved;
mod sharing;
mod stats;
mod terminal;
