//! One file that carries a session to another store. `docs/sharing.md` gives its format.
//!
//! The file holds one line of turns: the session and those that it continues, without what the user took back.
//! Whoever takes it trusts none of it, and reads its events as those of a transcript.

mod file;
mod format;
mod packing;
mod paths;
mod record_reader;
mod spelling;
mod unpacking;

pub use file::UserFile;
pub use packing::{Packed, pack};
pub use unpacking::CheckedFile;

use crate::brief::{self, Brief, Request};
use crate::ledger::{Ledger, Stance};
use crate::settings::Settings;
use crate::wording;

/// Work in a file never goes on by itself.
fn write_brief(ledger: &mut Ledger, host: &str, pins: &[String]) -> Brief {
    if ledger.stance == Stance::Working {
        ledger.stance = Stance::BrokenOff;
    }
    ledger.settle();
    let budget = Settings::default().budget(None);
    let request = Request {
        budget,
        limit: 2 * budget,
        origin: host,
        is_from_file: true,
        pins,
        retrieval: wording::portable::IN_THE_FILE,
        ..Request::default()
    };
    brief::write(ledger, &request)
}
