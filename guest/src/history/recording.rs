//! Keeps a draft's record on disk while the session goes on, and makes a checkpoint of one that its writer left.

use super::draft::discard;
use super::rebuild::{load, rebuild};
use super::saved::Saved;
use super::{Draft, Source};
use crate::host::problem::Result;
use crate::record::{Line, Writer};
use crate::store::Store;
use crate::store::card::Recording;
use crate::store::chain::Manifest;
use crate::store::head::Head;

/// The last piece is written again at each step, so it is closed sooner than a handoff's.
const STEP_PIECE_BYTES: usize = 192 << 10;

impl Draft {
    /// Writes all that has been read, and returns what a card must say for it to be found.
    pub async fn save_recording(&mut self, source: Source<'_>) -> Result<Recording> {
        self.describe(source);
        match self.write_with_bookmark(source.store).await {
            Ok(record_pieces) => {
                self.is_recording = true;
                Ok(Recording {
                    manifest: Manifest { record_pieces, ..self.manifest.clone() },
                    head: self.saved_head(),
                })
            }
            Err(problem) => Err(discard(source.store, self, problem).await),
        }
    }

    /// Returns how many pieces there are. The last one ends with the bookmark, so that the two never disagree.
    async fn write_with_bookmark(&mut self, store: &Store) -> Result<u32> {
        if self.record.open_piece().len() >= STEP_PIECE_BYTES {
            self.record.close_piece();
        }
        let full_pieces = self.write_full_pieces(store).await?;
        let bookmark = self.history.bookmark(&self.manifest.session);
        let ledger = &self.history.ledger;
        let text = self.record.open_piece().to_owned()
            + &Writer::bookmark_line(ledger.turns.current, &bookmark, &ledger.queue.texts());
        store.write(&store.record_key(&self.manifest.id, full_pieces), text).await?;
        Ok(full_pieces + 1)
    }
}

/// Makes a checkpoint of a session's recording, if it has one that is up to date. Returns its head after that.
pub async fn seal(store: &Store, chain: &str, session: &str) -> Result<Option<Head>> {
    let head = store.head(session).await?;
    let Some((mut manifest, saved)) = replay(store, chain, session, head.as_ref()).await? else {
        return Ok(head);
    };
    store.commit(&mut manifest, &saved.into_json()).await?;
    let sealed = Head { due: head.and_then(|head| head.due), ..Head::at(manifest.id) };
    store.join(session, &sealed).await?;
    store.close_recording(chain, session).await?;
    Ok(Some(sealed))
}

/// What `seal` would leave as the session's head. Nothing is written.
pub async fn peek(store: &Store, chain: &str, session: &str) -> Result<Option<(Manifest, Saved)>> {
    let head = store.head(session).await?;
    match replay(store, chain, session, head.as_ref()).await? {
        None => load(store, head.as_ref().map(|head| &head.id)).await,
        replayed => Ok(replayed),
    }
}

async fn replay(
    store: &Store,
    chain: &str,
    session: &str,
    head: Option<&Head>,
) -> Result<Option<(Manifest, Saved)>> {
    let Some(Recording { mut manifest, .. }) = current(store, chain, session, head).await? else {
        return Ok(None);
    };
    let to_merge =
        head.iter().flat_map(|head| &head.unmerged).map(|unmerged| unmerged.taken.len()).sum::<usize>();
    if manifest.merged.as_ref().is_some_and(|merged| merged.steps.len() < to_merge) {
        return Ok(None);
    }
    // A process that was killed may have written a piece that its card does not count yet.
    while store.read(&store.record_key(&manifest.id, manifest.record_pieces)).await?.is_some() {
        manifest.record_pieces += 1;
    }
    let saved = rebuild(store, &manifest).await?;
    Ok(Some((manifest, saved)))
}

/// The session's recording, unless its head has moved since that began.
pub async fn current(
    store: &Store,
    chain: &str,
    session: &str,
    head: Option<&Head>,
) -> Result<Option<Recording>> {
    let recording = store.card(chain, session).await?.and_then(|card| card.recording);
    Ok(recording.filter(|recording| recording.head.as_ref() == head.map(|head| &head.id)))
}

/// Whether the transcript still holds the recorded rows, so that reading it again loses nothing.
pub(super) async fn is_in_transcript(source: Source<'_>, recording: &Recording) -> Result<bool> {
    let Some(transcript) = &source.situation.transcript else { return Ok(false) };
    let (store, manifest) = (source.store, &recording.manifest);
    let piece = store
        .read(&store.record_key(&manifest.id, manifest.record_pieces.saturating_sub(1)))
        .await?
        .unwrap_or_default();
    let last_line = piece.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    match serde_json::from_slice::<Line>(last_line).ok().and_then(|line| line.bookmark) {
        Some(bookmark) => Ok(bookmark.cursor.is_in(transcript) && bookmark.cursor.holds(source.host).await?),
        // A recording that is gone has nothing to lose, and one that was cut short may have.
        None => Ok(piece.is_empty()),
    }
}
