//! Whether Baton can work in a host, and whether it does.

mod checkup;
mod facts;
mod fitness;
mod hosts;
pub mod internal;
mod sign;

pub use checkup::check_hosts;
pub use facts::Facts;
pub use hosts::{KnownHost, is_older, major};
pub use sign::leave_sign;

/// Baton's own version, which every package and the command share.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
