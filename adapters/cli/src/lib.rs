//! The driver for hosts written in Rust.
//!
//! [`drive`] runs one event through any [`Guest`]. [`Disk`] performs the effects that concern
//! files, and the embedder performs the rest:
//!
//! ```
//! use baton_cli::{Disk, Event, Store, drive, stamp};
//! use baton_guest::wit::{CommandEvent, Outcome, ReplyStyle};
//!
//! let folder = tempfile::tempdir()?;
//! let disk = Disk { store: Store::at(folder.path()), project: folder.path().into(), transcript: None };
//! let event = CommandEvent { stamp: stamp("s1")?, line: "help".into(), style: ReplyStyle::Text, extra: vec![] };
//! drive(&mut baton_guest::Policy::default(), Event::Command(event), |effect| {
//!     disk.perform(&effect).unwrap_or(Outcome::Unsupported)
//! })?;
//! # anyhow::Ok(())
//! ```

mod driver;

pub use driver::atomic::write_atomically;
pub use driver::disk::Disk;
pub use driver::repository::Repositories;
pub use driver::rollout::Rollout;
pub use driver::rules::{Usage, store_folder};
pub use driver::store::Store;
pub use driver::stored_session::StoredSession;
pub use driver::transcript::TranscriptFile;
pub use driver::user_files::{FileParts, UserFiles};
pub use driver::{Event, Guest, MAX_EFFECT_BYTES, MAX_EFFECTS, drive, environment, stamp};
