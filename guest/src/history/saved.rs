//! What a handoff saves beside its record: the ledger, and how far each transcript was read.

use crate::host::json;
use crate::ledger::Ledger;
use crate::ledger::stored::Stored;
use crate::store::chain::HandoffId;
use crate::text::fingerprint;
use crate::transcript::cursor::{Bookmark, Cursor};
use serde::{Deserialize, Serialize};

/// A transcript that was left longer ago is read again, and its turns are known by their words and times.
const MAX_BOOKMARKS: usize = 16;

#[derive(Default)]
pub struct Saved {
    pub ledger: Ledger,
    /// That of the writer's own transcript stands last.
    pub(super) bookmarks: Vec<Bookmark>,
    /// The handoff that the last transcript started from. Only the first release uses it.
    pub(super) base: Option<HandoffId>,
}

/// The last bookmark is spread over the first three fields, since the first release reads `cursor`.
#[derive(Serialize, Deserialize)]
struct File {
    cursor: Cursor,
    session: Option<u64>,
    latest_ms: Option<u64>,
    #[serde(default)]
    bookmarks: Vec<Bookmark>,
    ledger: Stored,
    base: Option<HandoffId>,
}

impl Saved {
    /// Returns None if it is damaged, or of a version that is not known. `writer` is the session that saved it.
    pub(super) fn parse(json: &[u8], writer: &str) -> Option<Self> {
        let File { cursor, session, latest_ms, mut bookmarks, ledger, base } =
            serde_json::from_slice(json).ok()?;
        let ledger = ledger.open()?;
        let latest_ms = if session.is_some() { latest_ms } else { ledger.load.last_active_ms };
        bookmarks.push(Bookmark { session: session.unwrap_or(fingerprint(writer)), latest_ms, cursor });
        Some(Self { ledger, bookmarks, base })
    }

    /// How many lines of the writer's transcript could not be read.
    pub fn skipped_lines(&self) -> usize {
        self.bookmarks.last().map_or(0, |bookmark| bookmark.cursor.skipped_lines)
    }

    pub(super) fn into_json(self) -> String {
        let Self { mut ledger, mut bookmarks, base } = self;
        ledger.settle();
        bookmarks.drain(..bookmarks.len().saturating_sub(MAX_BOOKMARKS));
        let Bookmark { session, latest_ms, cursor } = bookmarks.pop().unwrap_or_default();
        json::write(&File {
            cursor,
            session: Some(session),
            latest_ms,
            bookmarks,
            ledger: ledger.into(),
            base,
        })
    }
}

/// Adds `others` to `bookmarks`. Of two in one transcript, the one that has read more stays.
pub(super) fn join_bookmarks(bookmarks: &mut Vec<Bookmark>, others: Vec<Bookmark>) {
    for other in others {
        match bookmarks.iter_mut().find(|own| own.cursor.shares_transcript_with(&other.cursor)) {
            Some(own) if other.is_past(own) => *own = other,
            Some(_) => {}
            None => bookmarks.push(other),
        }
    }
}
