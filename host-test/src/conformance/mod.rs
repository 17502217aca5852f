//! Runs cases against drivers. `docs/conformance.md` gives the case format and the protocol.
//!
//! A [`Case`] is a list of steps. A [`World`] plays them: it is the host of every session, and
//! reaches the component only through a [`Driver`], which keeps the store in a scratch folder.

mod case;
mod driver;
mod expect;
mod host;
mod matrix;
mod native;
mod options;
mod pattern;
mod protocol;
mod random;
mod session;
pub mod shipped;
mod template;
mod trace;
mod world;

pub use case::{BUILT_IN_FILES, Case, Step, Suite};
pub use driver::Driver;
pub use matrix::Matrix;
pub use options::{RunOptions, Selection};
pub use random::random_case;
pub use trace::Exchange;
pub use world::World;
