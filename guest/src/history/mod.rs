//! A session's history: what its chain saved last, any handoffs that it has taken, and the rows that came since.

mod draft;
mod merging;
mod position;
mod rebuild;
mod recording;
mod saved;

pub use draft::{Draft, Fault};
pub use position::{Position, opening};
pub use rebuild::{is_intact, load};
pub use recording::{current as current_recording, peek, seal};
pub use saved::Saved;

use crate::host::Host;
use crate::host::problem::{Problem, Result};
use crate::ledger::intake::Intake;
use crate::ledger::{Ledger, Loss};
use crate::record::Writer;
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest};
use crate::text::fingerprint;
use crate::transcript::cursor::{Bookmark, CHUNK_BYTES, Cursor};
use crate::wit::{Situation, Transcript};
use merging::Merging;

/// More than a full context adds. A glance runs inside hooks that the host gives little time.
const MAX_GLANCE_BYTES: u32 = 3 * CHUNK_BYTES;
/// How far back a chain is searched for a session that it has no bookmark for.
const MAX_SEARCHED_HANDOFFS: usize = 16;

/// Where a session's history is read from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub host: &'a Host,
    pub store: &'a Store,
    pub situation: &'a Situation,
    pub session: &'a str,
}

impl Source<'_> {
    pub fn transcript(&self) -> Result<&Transcript> {
        let cause = match self.situation.is_shell() {
            true => "no transcript of this project was found: name its file",
            false => "this session has no transcript yet",
        };
        self.situation.transcript.as_ref().ok_or_else(|| Problem::new(cause))
    }
}

#[derive(Default)]
pub struct History {
    pub position: Position,
    /// The handoff that the ledger goes on from.
    pub parent: Option<Manifest>,
    pub ledger: Ledger,
    /// Where the reading of this session's transcript stands.
    pub cursor: Cursor,
    /// How far the chain has read other transcripts, the latest last.
    bookmarks: Vec<Bookmark>,
    base: Option<HandoffId>,
    merging: Merging,
}

impl History {
    /// Stands before the transcript's first row, and knows nothing of the store.
    pub fn of_transcript(transcript: &Transcript) -> Self {
        let mut history = Self { cursor: Cursor::at_start(transcript), ..Self::default() };
        history.ledger.turns.start_transcript();
        history
    }

    /// Stands before the first row that the chain has not read.
    async fn resume(source: Source<'_>) -> Result<Self> {
        Self::resume_from(source, Position::find(source).await?).await
    }

    async fn resume_from(source: Source<'_>, position: Position) -> Result<Self> {
        let unmerged = position.head.as_ref().and_then(|head| head.unmerged.as_ref());
        let own =
            unmerged.map_or(position.head.as_ref().map(|head| &head.id), |unmerged| unmerged.own.as_ref());
        let mut loaded = load(source.store, own).await?;
        let is_lost = loaded.is_none() && own.is_some();
        if is_lost {
            loaded = load(source.store, position::opening_handoff(source).await?.as_ref()).await?;
        }
        let (parent, Saved { ledger, mut bookmarks, base }) =
            loaded.map_or((None, Saved::default()), |(parent, saved)| (Some(parent), saved));
        let merging = Merging::load(source.store, parent.as_ref(), unmerged, &mut bookmarks).await?;
        let mut history =
            Self { position, parent, ledger, bookmarks, base, merging, cursor: Cursor::default() };
        if history.parent.is_some() || !history.merging.is_done() {
            // A chain goes on from its ledger when the transcript is gone.
            if let Some(transcript) = &source.situation.transcript {
                history.find_place(source, transcript).await?;
            }
        } else {
            history = Self { position: history.position, ..Self::of_transcript(source.transcript()?) };
        }
        if is_lost
            && history.parent.is_none()
            && opening(source).await.is_ok_and(|opening| opening.inherited.is_some())
        {
            history.ledger.losses.insert(Loss::Record);
        }
        Ok(history)
    }

    /// Sets the cursor to where the chain stopped in this transcript, or else to its start.
    async fn find_place(&mut self, source: Source<'_>, transcript: &Transcript) -> Result<()> {
        self.cursor = Cursor::at_start(transcript);
        if let Some(at) = self.bookmarks.iter().position(|bookmark| bookmark.cursor.is_in(transcript)) {
            let Bookmark { cursor, latest_ms, .. } = self.bookmarks.remove(at);
            if cursor.holds(source.host).await? {
                (self.cursor, self.ledger.intake) = (cursor, Intake::resuming(latest_ms));
            } else {
                self.ledger.intake = Intake::rereading(latest_ms);
                self.ledger.losses.insert(Loss::Transcript);
            }
            return Ok(());
        }
        // A session's rows can come under another name, and the first release kept only one cursor.
        let same_session =
            self.bookmarks.iter().rfind(|bookmark| bookmark.session == fingerprint(source.session));
        let parents: Vec<Manifest> = self.parent.iter().cloned().collect();
        if let Some(bookmark) = same_session {
            self.ledger.intake = Intake::rereading(bookmark.latest_ms);
        } else if (source.store.lineage_of(parents, MAX_SEARCHED_HANDOFFS).await?.iter())
            .any(|each| each.manifest.session == source.session)
        {
            self.ledger.intake = Intake::rereading(None);
        } else {
            self.base = self.parent.as_ref().map(|parent| parent.id.clone());
            self.ledger.turns.start_transcript();
        }
        Ok(())
    }

    /// Reads to the end, and saves nothing.
    pub async fn read(source: Source<'_>) -> Result<Self> {
        let mut history = Self::resume(source).await?;
        while history.advance(source, CHUNK_BYTES, None).await? {}
        Ok(history)
    }

    /// As `read`, with nothing from the store.
    pub async fn read_transcript_alone(source: Source<'_>) -> Result<Self> {
        let mut history = Self::of_transcript(source.transcript()?);
        while history.advance(source, CHUNK_BYTES, None).await? {}
        Ok(history)
    }

    /// As `read`, or None if that would take long.
    pub async fn glance(source: Source<'_>) -> Result<Option<Self>> {
        let mut history = Self::resume(source).await?;
        while history.advance(source, CHUNK_BYTES, None).await? {
            if history.cursor.bytes_read >= MAX_GLANCE_BYTES.into() {
                return Ok(None);
            }
        }
        Ok(Some(history))
    }

    /// Reads one chunk. Returns whether more follows.
    pub async fn advance(
        &mut self,
        source: Source<'_>,
        max_bytes: u32,
        mut record: Option<&mut Writer>,
    ) -> Result<bool> {
        let Self { cursor, ledger, merging, .. } = self;
        let mut add_row = |events: &mut Vec<_>| {
            merging.before_row(events, ledger, record.as_deref_mut());
            ledger.add_row(events, record.as_deref_mut());
        };
        let has_more = source.situation.transcript.is_some()
            && cursor.advance(source.host, max_bytes, &mut add_row).await?;
        if !has_more {
            self.finish_merging(record);
        }
        Ok(has_more)
    }

    fn bookmark(&self, session: &str) -> Bookmark {
        Bookmark {
            session: fingerprint(session),
            latest_ms: self.ledger.intake.latest_ms,
            cursor: self.cursor.clone(),
        }
    }

    fn finish_merging(&mut self, record: Option<&mut Writer>) {
        self.parent = self.merging.finish(&mut self.ledger, record).or(self.parent.take());
    }

    /// The host that the work comes from.
    pub fn origin<'a>(&'a self, situation: &'a Situation) -> &'a str {
        match self.cursor.format() {
            Some(format) if situation.is_shell() => format.host(),
            _ => &situation.host.name,
        }
    }
}
