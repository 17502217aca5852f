//! Whether Baton can work in a host, and whether it does.

mod checkup;
mod facts;
mod fitness;
mod hosts;
pub mod internal;
mod launching;
mod sign;

pub use checkup::{check_hosts, obstacle};
pub use facts::Facts;
pub use hosts::{KnownHost, is_older, major};
pub use launching::{is_plain_id, other_host};
pub use sign::leave_sign;

/// Baton's own version, which every package and the command share.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
