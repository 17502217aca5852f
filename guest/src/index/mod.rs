//! A repository's index: the list of its sessions, and which pieces of their logs hold which words.
//!
//! It is derived, holds no text but the cards in `recent`, and may be deleted at any time. What it has not caught up
//! with is named under `changed/`, and is read from the logs.

mod checked;
mod merging;
pub mod postings;
mod segment;
pub mod table;
pub mod update;

pub use segment::{Segment, Shards};

use crate::history::Card;
use crate::history::reader::LogReader;
use crate::host::problem::Result;
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionName};
use crate::store::usage::{ChangeKind, IndexChange};
use rustc_hash::FxHashSet;
use segment::Outline;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use table::{Flag, IdStarts, Pieces, Row, Table};

/// It changes with the format of any of the index's files. An index of another version is built anew.
const VERSION: u32 = 1;
const HOURS_PER_DAY: u64 = 24;

/// Names the segments that count. Only the holder of the index's lease writes it.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
struct Manifest {
    version: u32,
    /// The oldest stands first.
    segments: Vec<Outline>,
    /// Sessions that must be indexed again, since a segment has gone.
    backlog: Vec<SessionName>,
}

pub struct Index {
    pub repository: Repository,
    /// The oldest stands first.
    pub segments: Vec<Segment>,
    backlog: Vec<SessionName>,
    changes: Vec<IndexChange>,
    /// Its files were missing or damaged, so every session is in the backlog.
    pub is_lost: bool,
    /// The sessions that it has not caught up with, and whose heads have been read.
    pub fresh: Vec<LogReader>,
    fresh_rows: Table,
    /// Those, and the ones that turned out to be gone.
    looked_at: FxHashSet<String>,
    /// How many more there are.
    pub unread_sessions: usize,
    awaited: Vec<SessionName>,
}

impl Index {
    /// Reads what the index's own files say.
    async fn open(repository: &Repository) -> Result<Self> {
        // The changes come first: one that is taken away meanwhile is then in the manifest.
        let changes = repository.changes().await?;
        let mut opened = open_segments(repository).await?;
        if matches!(opened, Opened::SegmentUnreadable) {
            // A merge may have just replaced a segment.
            opened = open_segments(repository).await?;
        }
        let (segments, backlog, is_lost) = match opened {
            Opened::Sound { segments, backlog } => (segments, backlog, false),
            Opened::NoManifest | Opened::SegmentUnreadable => {
                (Vec::new(), repository.session_names().await?, true)
            }
        };
        Ok(Self {
            repository: repository.clone(),
            segments,
            backlog,
            changes,
            is_lost,
            fresh: Vec::new(),
            fresh_rows: Table::default(),
            looked_at: FxHashSet::default(),
            unread_sessions: 0,
            awaited: Vec::new(),
        })
    }

    /// Also reads the heads of up to `limit` sessions that it has not caught up with, the latest first.
    pub async fn read(repository: &Repository, limit: usize) -> Result<Self> {
        let mut index = Self::open(repository).await?;
        let (unindexed, mut rows) = (index.unindexed(), String::new());
        index.unread_sessions = unindexed.len().saturating_sub(limit);
        for (name, hour) in unindexed.into_iter().take(limit) {
            let folder = repository.session(&name);
            index.looked_at.insert(name.to_string());
            let Some(reader) = LogReader::open(&folder, Access::Shared).await? else { continue };
            let day = match hour {
                Some(hour) if !repository.has_expired(hour / HOURS_PER_DAY, repository.store.today()) => {
                    hour / HOURS_PER_DAY
                }
                _ => folder.last_used_day().await?.unwrap_or(0),
            };
            let card = &reader.head.card;
            rows += &table::line(&name, day, card, Pieces::default(), index.has_found_damage(&name, card));
            index.fresh.push(reader);
        }
        index.fresh_rows = Table::new(rows);
        let least = index.least_day();
        if index.segments.iter().any(|segment| segment.outline.least_used_day < least)
            || index.fresh_rows.least_used_day() < least
        {
            index.awaited = repository.awaited_sessions().await?;
        }
        Ok(index)
    }

    /// Each with the hour of its last change, if that is known. The erased ones stand first, and then the latest.
    fn unindexed(&self) -> Vec<(SessionName, Option<u64>)> {
        let mut sessions: BTreeMap<&SessionName, (bool, Option<u64>)> =
            self.backlog.iter().map(|name| (name, (false, None))).collect();
        for IndexChange { session, kind } in &self.changes {
            let (is_erased, last_hour) = sessions.entry(session).or_default();
            match kind {
                ChangeKind::Used(hour) => *last_hour = Some(*hour).max(*last_hour),
                ChangeKind::Pruned | ChangeKind::Gone => *is_erased = true,
            }
        }
        let mut sessions: Vec<_> = sessions.into_iter().collect();
        sessions.sort_by_key(|(_, urgency)| std::cmp::Reverse(*urgency));
        sessions.into_iter().map(|(name, (_, hour))| (name.clone(), hour)).collect()
    }

    fn least_day(&self) -> String {
        let today = self.repository.store.today();
        table::day_digits(self.repository.retained_days.map_or(0, |days| today.saturating_sub(days)))
    }

    /// Each session's latest row, if it `is_wanted`. Of each segment, only the first `limit` are taken.
    fn rows(&self, limit: usize, is_wanted: &dyn Fn(&Row) -> bool) -> Vec<Row<'_>> {
        let mut seen: FxHashSet<&str> = self.looked_at.iter().map(String::as_str).collect();
        let mut rows: Vec<Row> = self.fresh_rows.rows().filter(is_wanted).collect();
        for (age, segment) in self.segments.iter().enumerate().rev() {
            let latest = segment.live_rows().filter(|row| !seen.contains(row.name_digits()));
            rows.extend(latest.filter(is_wanted).take(limit));
            if age > 0 {
                seen.reserve(segment.table.rows().len());
                seen.extend(segment.live_rows().map(|row| row.name_digits()));
            }
        }
        rows
    }

    /// Up to `limit` sessions that are wanted and have not expired, the one that was active last first.
    pub fn latest(&self, limit: usize, is_wanted: fn(&Row) -> bool) -> Vec<Row<'_>> {
        let least = self.least_day();
        let is_retained = |row: &Row| {
            row.used_day_digits() >= least.as_str()
                || self.awaited.iter().any(|name| name.as_str() == row.name_digits())
        };
        let mut rows = self.rows(limit, &|row| is_retained(row) && is_wanted(row));
        rows.sort_by(|one, other| other.active_digits().cmp(one.active_digits()));
        rows.truncate(limit);
        rows
    }

    /// All that have not expired, the one that was active last first.
    pub fn sessions(&self) -> Vec<Row<'_>> {
        self.latest(usize::MAX, |_| true)
    }

    /// How many have expired and are still on the disk.
    pub fn expired_sessions(&self) -> usize {
        self.rows(usize::MAX, &|_| true).len() - self.sessions().len()
    }

    /// The ids that start as one of `ids` does, in no order, and some more than once.
    pub fn ids_like(&self, ids: &[&str]) -> Vec<&str> {
        let starts = IdStarts::of(ids);
        let mut rows: Vec<Row> = self.fresh_rows.rows().collect();
        for segment in &self.segments {
            let places = segment.table.find_ids(&starts).into_iter().filter(|at| segment.is_live(*at));
            rows.extend(places.map(|at| segment.table.row(at)));
        }
        rows.iter().map(Row::id).collect()
    }

    /// The cards of these sessions, each in its place. One that has just been erased has none.
    pub async fn cards(&self, rows: &[Row<'_>]) -> Result<Vec<Option<Card>>> {
        let (mut cards, mut recent) = (Vec::new(), None);
        for row in rows {
            let name = row.name();
            if let Some(reader) = self.fresh.iter().find(|reader| reader.folder.name == name) {
                cards.push(Some(reader.head.card.clone()));
                continue;
            }
            if recent.is_none() {
                recent = Some(read_recent(&self.repository).await?);
            }
            let cached =
                recent.as_mut().and_then(|recent| recent.remove(&name)).filter(|card| row.is_of(card));
            cards.push(match cached {
                Some(card) => Some(card),
                None => LogReader::open(&self.repository.session(&name), Access::Shared)
                    .await?
                    .map(|reader| reader.head.card),
            });
        }
        Ok(cards)
    }

    /// How many of a session's closed pieces, from the first on, are indexed.
    pub fn covered_pieces(&self, name: &SessionName, card: &Card) -> u32 {
        let rows = self.segments.iter().filter_map(|segment| segment.row_of(name));
        let pieces = rows.filter(|row| row.born() == card.born).map(|row| row.pieces());
        let covered =
            pieces.fold(
                0,
                |covered, pieces| {
                    if pieces.first <= covered { covered.max(pieces.closed_end()) } else { covered }
                },
            );
        covered.min(card.end.piece)
    }

    /// Whether a piece of this log was damaged when it was indexed. A log that is written anew has another `born`.
    fn has_found_damage(&self, name: &SessionName, card: &Card) -> bool {
        let mut rows = self.segments.iter().filter_map(|segment| segment.row_of(name));
        rows.any(|row| row.born() == card.born && row.has(Flag::Damaged))
    }

    /// Whether every file of the index is as it was written, and it knows of every log. This reads all of it.
    pub async fn is_sound(repository: &Repository) -> Result<bool> {
        // These come first, so that a session which begins meanwhile is not missed.
        let names = repository.session_names().await?;
        let index = Self::open(repository).await?;
        for segment in &index.segments {
            if segment.read_all_shards(&repository.store).await?.is_none() {
                return Ok(false);
            }
        }
        let mut known: FxHashSet<&str> =
            index.rows(usize::MAX, &|_| true).iter().map(Row::name_digits).collect();
        known.extend(index.changes.iter().map(|change| change.session.as_str()));
        if !index.is_lost {
            known.extend(index.backlog.iter().map(SessionName::as_str));
        }
        for name in names.iter().filter(|name| !known.contains(name.as_str())) {
            if LogReader::open(&repository.session(name), Access::Shared).await?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn key(repository: &Repository, inside: &str) -> String {
    repository.key(&format!("index/{inside}"))
}

async fn read_manifest(repository: &Repository) -> Result<Option<Manifest>> {
    let manifest: Option<Manifest> = repository.store.read_json(&key(repository, "manifest")).await?;
    Ok(manifest.filter(|manifest| manifest.version == VERSION))
}

enum Opened {
    Sound { segments: Vec<Segment>, backlog: Vec<SessionName> },
    NoManifest,
    SegmentUnreadable,
}

async fn open_segments(repository: &Repository) -> Result<Opened> {
    let Some(manifest) = read_manifest(repository).await? else { return Ok(Opened::NoManifest) };
    let mut segments = Vec::new();
    for outline in manifest.segments {
        match Segment::open(repository, outline).await? {
            Some(segment) => segments.push(segment),
            None => return Ok(Opened::SegmentUnreadable),
        }
    }
    Ok(Opened::Sound { segments, backlog: manifest.backlog })
}

/// The cards of the sessions that a list shows first.
async fn read_recent(repository: &Repository) -> Result<BTreeMap<SessionName, Card>> {
    Ok(repository.store.read_json(&key(repository, "recent")).await?.unwrap_or_default())
}

/// Takes the only text out of the index. This needs no lease, so an erasure never waits.
pub async fn drop_cards(repository: &Repository) -> Result<()> {
    repository.store.remove(&key(repository, "recent")).await
}
