//! The `baton` binary, run as a user would run it.

mod fixed;
mod hooks;
mod hostile;
mod machine;
mod newest;
mod sharing;
mod terminal;
