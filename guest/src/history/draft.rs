//! A handoff that is being written, and does not exist until it is committed.

use super::saved::Saved;
use super::{History, Position, Source, recording};
use crate::host::problem::{Problem, Result};
use crate::record::Writer;
use crate::store::Store;
use crate::store::chain::{Details, HandoffId, Manifest};
use crate::store::head::{Due, Head};
use crate::transcript::event::Event;

pub struct Draft {
    pub history: History,
    pub manifest: Manifest,
    /// The brief that will be due once it is committed. At first, that is the one that was due before.
    pub due: Option<Due>,
    pub(super) record: Writer,
    is_marked: bool,
    /// A card points at its pieces, so they stay whatever fails.
    pub(super) is_recording: bool,
}

impl Draft {
    /// Stands before the first row that is in no handoff. `salt` must be new.
    pub async fn begin(source: Source<'_>, salt: &str) -> Result<Self> {
        let Source { store, session, situation, .. } = source;
        let mut position = Position::find(source).await?;
        if let Some(left) = recording::current(store, &position.chain, session, position.saved_head()).await?
            && !recording::is_in_transcript(source, &left).await?
        {
            recording::seal(store, &position.chain, session).await?;
            position = Position::find(source).await?;
        }
        let history = History::resume_from(source, position).await?;
        let number = history.position.sources().iter().map(HandoffId::number).max().unwrap_or(0) + 1;
        let id = HandoffId::new(&history.position.chain, number, salt);
        let manifest = Manifest {
            session: session.into(),
            repository: Some(store.repository.clone()),
            is_private: !situation.is_owners(),
            ..Manifest::empty(id)
        };
        Ok(Self {
            history,
            manifest,
            due: None,
            record: Writer::default(),
            is_marked: false,
            is_recording: false,
        })
    }

    /// Goes on with a draft that an earlier task left. Returns None if its session or its transcript has moved on.
    pub async fn go_on(mut self, source: Source<'_>) -> Result<Option<Self>> {
        let (head, cursor) = (source.store.head(source.session).await?, &self.history.cursor);
        let is_current = self.manifest.session == source.session
            && self.saved_head().as_ref() == head.as_ref().map(|head| &head.id)
            // `prune` removes the card with all that was written.
            && source.store.card(self.manifest.id.chain(), source.session).await?.is_some()
            && source.situation.transcript.as_ref().is_some_and(|transcript| cursor.is_in(transcript))
            && cursor.holds(source.host).await?;
        self.history.position.head = head.or(self.history.position.head);
        Ok(is_current.then_some(self))
    }

    pub fn saved_head(&self) -> Option<HandoffId> {
        self.history.position.saved_head().map(|head| head.id.clone())
    }

    /// Reads one chunk, and writes the pieces that it fills. Returns whether more follows.
    pub async fn advance(&mut self, source: Source<'_>, max_bytes: u32) -> Result<bool, Fault> {
        let has_more = self
            .history
            .advance(source, max_bytes, Some(&mut self.record))
            .await
            .map_err(Fault::Transcript)?;
        if has_more && let Err(problem) = self.write_full_pieces(source.store).await {
            return Err(Fault::Store(discard(source.store, self, problem).await));
        }
        Ok(has_more)
    }

    /// Reads the transcript to its end, and writes the record of what it read.
    pub async fn read_to_end(mut self, source: Source<'_>) -> Result<Self> {
        loop {
            match self.advance(source, crate::transcript::cursor::CHUNK_BYTES).await {
                Ok(true) => {}
                Ok(false) => return Ok(self.read_no_more(source)),
                // A host that runs out of time in a huge transcript gets further at each attempt.
                Err(Fault::Transcript(problem)) if self.manifest.record_pieces > 0 => {
                    return self.read_no_more(source).commit(source.store, None).await.and(Err(problem));
                }
                Err(Fault::Transcript(problem) | Fault::Store(problem)) => return Err(problem),
            }
        }
    }

    pub fn read_no_more(mut self, source: Source) -> Self {
        self.history.finish_merging(Some(&mut self.record));
        self.describe(source);
        let due = self.history.position.head.as_ref().and_then(|head| head.due.clone());
        let has_seen_compaction = self.history.ledger.intake.has_seen_compaction;
        self.due = due.map(|due| Due { is_compacted: due.is_compacted || has_seen_compaction, ..due });
        self
    }

    /// Brings the manifest up to date.
    pub(super) fn describe(&mut self, source: Source) {
        let history = &self.history;
        self.manifest.at_ms = source.store.now_ms;
        self.manifest.parent = history.parent.as_ref().map(|parent| parent.id.clone());
        self.manifest.merged.clone_from(&history.merging.merged);
        self.manifest.host = history.origin(source.situation).into();
    }

    /// Adds an event that the transcript does not hold.
    pub fn add(&mut self, event: Event) {
        self.history.ledger.add(event, Some(&mut self.record));
    }

    /// Returns how many pieces there are.
    pub(super) async fn write_full_pieces(&mut self, store: &Store) -> Result<u32> {
        // This comes first, so that retention finds whatever a killed process leaves.
        if !std::mem::replace(&mut self.is_marked, true) {
            store.mark_used(self.manifest.id.chain()).await?;
            if !self.manifest.is_private {
                store.link().await?;
            }
        }
        for piece in self.record.take_full_pieces() {
            store.write(&store.record_key(&self.manifest.id, self.manifest.record_pieces), piece).await?;
            self.manifest.record_pieces += 1;
        }
        Ok(self.manifest.record_pieces)
    }

    /// Writes all of the record that there is so far.
    pub async fn flush(&mut self, store: &Store) -> Result<()> {
        self.record.close_piece();
        self.write_full_pieces(store).await.map(drop)
    }

    /// Without a brief it is a checkpoint. Either way the session goes on from it.
    pub async fn commit(mut self, store: &Store, brief: Option<(Details, &str)>) -> Result<Manifest> {
        if let Err(problem) = self.write_all(store, brief).await {
            return Err(discard(store, &self, problem).await);
        }
        let (head, chain) =
            (Head { due: self.due, ..Head::at(self.manifest.id.clone()) }, self.manifest.id.chain());
        match self.history.position.is_adopted {
            true => store.join(&self.manifest.session, &head).await?,
            false => store.set_head(&self.manifest.session, &head).await?,
        }
        // The handoff exists. A later one makes good what fails from here on.
        if !self.manifest.is_private {
            _ = store.close_recording(chain, &self.manifest.session).await;
            _ = store.mark_changed(chain).await;
        }
        Ok(self.manifest)
    }

    async fn write_all(&mut self, store: &Store, brief: Option<(Details, &str)>) -> Result<()> {
        let bookmark = self.history.bookmark(&self.manifest.session);
        let History { ledger, bookmarks, base, .. } = &mut self.history;
        let mut saved =
            Saved { ledger: std::mem::take(ledger), bookmarks: std::mem::take(bookmarks), base: base.take() };
        if bookmark.cursor.has_transcript() {
            self.record.add_bookmark(saved.ledger.turns.current, &bookmark, &saved.ledger.queue.texts());
            saved.bookmarks.push(bookmark);
        }
        self.is_marked &= !self.is_recording;
        self.flush(store).await?;
        if let Some((details, text)) = brief {
            store.write(&store.in_handoff(&self.manifest.id, "brief.md"), text.into()).await?;
            self.manifest.details = Some(details);
            saved.ledger.handed_off();
        }
        store.commit(&mut self.manifest, &saved.into_json()).await
    }
}

/// Which side a reading failed on.
pub enum Fault {
    Transcript(Problem),
    Store(Problem),
}

/// Gives a full disk its room back. What cannot be removed now goes with its chain.
pub(super) async fn discard(store: &Store, draft: &Draft, problem: Problem) -> Problem {
    if !draft.is_recording {
        _ = store.remove(&store.handoff_folder(&draft.manifest.id)).await;
    }
    problem
}
