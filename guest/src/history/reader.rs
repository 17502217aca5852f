//! Reads a stored log: its pieces, and its ledger at any offset.

use super::Card;
use super::head::{Head, closed_piece_key};
use crate::host::json;
use crate::host::problem::Result;
use crate::ledger::{Ledger, Loss};
use crate::log::{self, Joiner, Offset, PIECE_BYTES};
use crate::store::session::{Access, SessionFolder};
use serde::{Deserialize, Serialize};

/// It changes whenever a ledger's fields, or what they mean, do. A cache of another version is passed over.
const CACHE_VERSION: u32 = 5;
/// A larger one would come too near what one effect carries.
const MAX_CACHE_BYTES: usize = 3 << 20;
/// A shorter stretch is replayed about as quickly as a ledger is parsed.
const LEAST_SNAPSHOT_PIECES: u32 = 3;
/// A shorter log is replayed whole by a new process. A ledger beside it would add much to its size.
pub const LEAST_CACHED_PIECES: u32 = 12;
/// The cache that follows the log's end.
pub const ROLLING_CACHE: &str = "ledger";

#[derive(Serialize, Deserialize)]
struct Cache {
    version: u32,
    born: u32,
    end: Offset,
    ledger: Ledger,
}

pub struct LogReader {
    pub folder: SessionFolder,
    pub access: Access,
    pub head: Head,
}

impl LogReader {
    /// None if the log is gone, or its head is damaged.
    pub async fn open(folder: &SessionFolder, access: Access) -> Result<Option<Self>> {
        Ok(Head::read(folder, access).await?.map(|head| Self { folder: folder.clone(), access, head }))
    }

    /// None if it is missing or has been cut short.
    pub async fn piece(&self, number: u32) -> Result<Option<Vec<u8>>> {
        let Card { end, forked_at, .. } = self.head.card;
        if number >= end.piece {
            return Ok((number == end.piece).then(|| self.head.open_piece.clone().into_bytes()));
        }
        let is_shared = forked_at.is_some_and(|fork| number < fork.piece);
        read_closed_piece(&self.folder, if is_shared { Access::Shared } else { self.access }, number).await
    }

    /// Where part of the log is damaged, the ledger has `Loss::Log`.
    pub async fn ledger_at(&self, end: Offset) -> Result<Ledger> {
        let (mut ledger, from) = self.rolling_cache(end).await?.unwrap_or_default();
        self.replay(&mut ledger, from, end).await?;
        Ok(ledger)
    }

    /// As `ledger_at`, for an offset that a link holds. With `saves`, it stays as quick however far the log goes on.
    pub async fn linked_ledger(&self, end: Offset, saves: bool) -> Result<Ledger> {
        if end.piece < LEAST_SNAPSHOT_PIECES {
            return self.ledger_at(end).await;
        }
        let key = self.folder.in_log(self.access, &format!("ledger-{}-{}", end.piece, end.byte));
        if let Some((ledger, _)) = self.read_cache(&key, end).await?.filter(|(_, reach)| *reach == end) {
            return Ok(ledger);
        }
        let ledger = self.ledger_at(end).await?;
        if saves && !ledger.losses.contains(&Loss::Log) {
            let pruned_before = self.folder.pruned_openings().await?;
            write_cache(&self.folder, &key, self.head.card.born, end, &ledger).await?;
            super::pruned::undo_if_pruned_since(&self.folder, &pruned_before).await?;
        }
        Ok(ledger)
    }

    async fn rolling_cache(&self, end: Offset) -> Result<Option<(Ledger, Offset)>> {
        let Card { cached, forked_at, .. } = self.head.card;
        let Some(cached) = cached.filter(|cached| *cached <= end) else { return Ok(None) };
        match forked_at.filter(|fork| cached <= *fork) {
            Some(fork) => {
                self.read_cache(&self.folder.in_log(Access::Shared, ROLLING_CACHE), fork.min(end)).await
            }
            None => self.read_cache(&self.folder.in_log(self.access, ROLLING_CACHE), end).await,
        }
    }

    async fn read_cache(&self, key: &str, limit: Offset) -> Result<Option<(Ledger, Offset)>> {
        let fits = |cache: &Cache| {
            (cache.version, cache.born) == (CACHE_VERSION, self.head.card.born) && cache.end <= limit
        };
        Ok(self
            .folder
            .store()
            .read_json(key)
            .await?
            .filter(fits)
            .map(|cache: Cache| (cache.ledger, cache.end)))
    }

    async fn replay(&self, ledger: &mut Ledger, from: Offset, to: Offset) -> Result<()> {
        let mut joiner = Joiner::default();
        for number in from.piece..=to.piece.min(self.head.card.end.piece) {
            let Some(piece) = self.piece(number).await? else {
                joiner.note_loss();
                continue;
            };
            for line in log::lines(part_of(&piece, number, from, to)) {
                if let Some(whole) = joiner.add(line) {
                    ledger.replay(whole);
                }
            }
        }
        if let Some(whole) = joiner.finish() {
            ledger.replay(whole);
        }
        if joiner.is_damaged {
            ledger.losses.insert(Loss::Log);
        }
        Ok(())
    }
}

/// None if it is missing or has been cut short.
pub async fn read_closed_piece(
    folder: &SessionFolder,
    access: Access,
    number: u32,
) -> Result<Option<Vec<u8>>> {
    let piece = folder.store().read(&closed_piece_key(folder, access, number)).await?;
    Ok(piece.filter(|piece| piece.len() >= PIECE_BYTES && piece.ends_with(b"\n")))
}

/// The lines of a piece that lie between two offsets.
pub fn part_of(piece: &[u8], number: u32, from: Offset, to: Offset) -> &[u8] {
    // A log that was written anew from its transcript may have its lines a few bytes further on.
    let line_start = |offset: Offset| {
        let before = &piece[..piece.len().min(offset.byte as usize)];
        memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)
    };
    let cut = |offset: Offset| match offset.piece.cmp(&number) {
        std::cmp::Ordering::Less => 0,
        std::cmp::Ordering::Equal => line_start(offset),
        std::cmp::Ordering::Greater => piece.len(),
    };
    piece.get(cut(from)..cut(to)).unwrap_or_default()
}

pub async fn write_cache(
    folder: &SessionFolder,
    key: &str,
    born: u32,
    end: Offset,
    ledger: &Ledger,
) -> Result<()> {
    let mut ledger = ledger.clone();
    ledger.settle();
    let text = json::write(&Cache { version: CACHE_VERSION, born, end, ledger });
    if text.len() <= MAX_CACHE_BYTES { folder.store().write(key, text).await } else { Ok(()) }
}
