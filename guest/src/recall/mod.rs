//! Searches logs for the passages that answer a query, or opens a step or a turn.

mod context;
pub mod export;
mod pages;
mod period;
mod piece_times;
mod plan;
mod query;
mod ranking;
mod search;
mod step;
mod turn;

pub use pages::{Page, PageForm, quote_exactly};
pub use period::Period;
pub use search::{IN_A_HOST, IN_A_SHELL, IN_AN_APPLICATION, Scope, search};
pub use step::open_step;
pub use turn::open_turn;

use crate::history::reader::LogReader;
use crate::log::{Entry, Speaker};
use crate::store::session::SessionName;
use std::rc::Rc;

/// A label gives no more than this of a host's name, or of a session's id.
pub const MAX_NAME_CHARS: usize = 120;

/// The session that a passage is from.
#[derive(Clone)]
pub struct Origin {
    pub name: SessionName,
    /// The host's id for it.
    pub session: String,
    pub host: String,
    /// When it was last active.
    pub at_ms: u64,
    /// The passage belongs to the record that the search is made for.
    pub is_own: bool,
    /// The session continues others, so its turns are shown under other numbers than its log has.
    pub continues_others: bool,
}

impl Origin {
    fn of(reader: &LogReader, is_own: bool) -> Self {
        let card = &reader.head.card;
        Self {
            name: reader.folder.name.clone(),
            session: card.session.clone(),
            host: card.host.clone(),
            at_ms: card.active_ms,
            is_own,
            continues_others: card.continues_others(),
        }
    }
}

pub struct Passage {
    pub origin: Rc<Origin>,
    pub turn: u32,
    pub at_ms: u64,
    pub speaker: Speaker,
    pub step: Option<u32>,
    pub text: String,
}

impl Passage {
    /// `turn` is the number that the entry's turn has in the record.
    fn whole(entry: &Entry, origin: &Rc<Origin>, turn: u32) -> Self {
        let (at_ms, text) = (entry.at.unwrap_or(origin.at_ms), entry.text.to_string());
        Self { origin: origin.clone(), turn, at_ms, speaker: entry.speaker, step: entry.step, text }
    }

    /// How its label begins, as in `[turn 3, tool result] #12,`.
    pub fn heading(&self) -> String {
        let step = self.step.map(|step| format!(" #{step},")).unwrap_or_default();
        format!("[turn {}, {}]{step}", self.turn, self.speaker.name())
    }
}

#[derive(Default)]
pub struct Findings {
    pub pins: Vec<String>,
    /// The best stands first.
    pub passages: Vec<Passage>,
    /// How many entries matched in the pieces that were read.
    pub matches: usize,
    /// How many sessions the search covered, or have the step that was opened.
    pub sessions: usize,
    /// How many pieces were missing, or had a line that cannot be read.
    pub damaged_pieces: usize,
    /// Something that may hold the query word for word was not read.
    pub is_partial: bool,
    /// A session that was read has turns or sentences that the user took back.
    pub has_withdrawn: bool,
    /// The segments of the index that could not be read.
    pub damaged_segments: Vec<String>,
}
