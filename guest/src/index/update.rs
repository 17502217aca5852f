//! Brings an index up to date, a bounded step at a time.
//!
//! A step writes new segments, then the manifest, and only then removes what those replace. So it can be killed anywhere.

use super::merging::merge;
use super::postings::Collector;
use super::segment::Segment;
use super::table::{self, Pieces, Row, Table};
use super::{Index, Manifest, VERSION, drop_cards, key, read_manifest};
use crate::history::Card;
use crate::history::head::{Head, remove_logs};
use crate::history::reader::LogReader;
use crate::host::problem::Result;
use crate::store::lease::Lease;
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, SessionName};
use crate::store::usage::{ChangeKind, IndexChange};
use crate::text::time::DAY_MS;
use crate::wit::Situation;
use std::collections::{BTreeMap, BTreeSet};

/// With fewer changed sessions, reading them costs a search less than one more segment would.
const LEAST_QUIET_SESSIONS: usize = 3;
const LEAST_SESSIONS: usize = 8;
/// A segment is merged with the next unless it is this many times as large.
const GROWTH: usize = 4;
const SMALL_SEGMENT_BYTES: usize = 48 << 10;
/// Keeps a table far below what one effect carries.
const MAX_ROWS: usize = 10_000;
const RECENT_CARDS: usize = 24;

/// The most that one step does.
#[derive(Clone, Copy)]
pub struct Effort {
    sessions: usize,
    log_bytes: usize,
    merged_bytes: usize,
}

impl Effort {
    /// Inside a host, where the next prompt may wait for it.
    pub const SMALL: Self = Self { sessions: 8, log_bytes: 1 << 20, merged_bytes: 3 << 19 };
    pub const LARGE: Self = Self { sessions: 4_000, log_bytes: 128 << 20, merged_bytes: 24 << 20 };

    pub fn of(situation: &Situation) -> Self {
        if situation.is_shell() { Self::LARGE } else { Self::SMALL }
    }
}

/// Whether enough has changed for a step to be worth its effects. It reads no table.
pub async fn is_due(repository: &Repository) -> Result<bool> {
    let (changes, this_hour) = (repository.changes().await?, repository.store.this_hour());
    let mut last_hours = BTreeMap::new();
    for IndexChange { session, kind } in &changes {
        let ChangeKind::Used(hour) = kind else { return Ok(true) };
        let last: &mut u64 = last_hours.entry(session).or_default();
        *last = (*hour).max(*last);
    }
    let quiet_sessions = last_hours.values().filter(|hour| **hour != this_hour).count();
    if quiet_sessions >= LEAST_QUIET_SESSIONS || last_hours.len().max(changes.len() / 4) >= LEAST_SESSIONS {
        return Ok(true);
    }
    Ok(match read_manifest(repository).await? {
        Some(manifest) => !manifest.backlog.is_empty(),
        None => repository.session_names().await?.iter().any(|name| !last_hours.contains_key(name)),
    })
}

/// Takes one step, unless another process is at it. Returns whether more is to do.
///
/// `damaged` names segments that a search could not read. `salt` must be new.
pub async fn catch_up(
    repository: &Repository,
    effort: Effort,
    damaged: &[String],
    salt: &str,
) -> Result<bool> {
    let store = &repository.store;
    let Some(lease) = Lease::take(store, &format!("index-{}", repository.name), salt).await? else {
        return Ok(false);
    };
    let outcome = async {
        let index = Index::open(repository).await?;
        IndexUpdate { index, effort, salt, written_segments: 0 }.run(damaged, &lease).await
    };
    let outcome = outcome.await;
    lease.release(store).await.and(outcome)
}

/// Drops the manifest, so that every session is indexed again, and takes the first step.
pub async fn rebuild(repository: &Repository, effort: Effort, salt: &str) -> Result<()> {
    repository.store.remove(&key(repository, "manifest")).await?;
    catch_up(repository, effort, &[], salt).await.map(drop)
}

struct IndexUpdate<'a> {
    index: Index,
    effort: Effort,
    salt: &'a str,
    written_segments: u32,
}

/// A session that a step has looked at.
struct CheckedSession {
    folder: SessionFolder,
    /// None if it has gone.
    card: Option<Card>,
    is_done: bool,
}

impl IndexUpdate<'_> {
    async fn run(mut self, damaged: &[String], lease: &Lease) -> Result<bool> {
        let repository = self.index.repository.clone();
        let earlier = self.manifest();
        self.drop_segments(|segment| damaged.iter().any(|name| name == segment.name()));
        let unindexed = self.index.unindexed();
        let checked = self.add_segment(&unindexed).await?;
        let done: BTreeSet<&SessionName> =
            checked.iter().filter(|checked| checked.is_done).map(|checked| &checked.folder.name).collect();
        self.index.backlog.retain(|name| !done.contains(name));
        self.purge().await?;
        self.merge_latest().await?;

        let manifest = self.manifest();
        if manifest == earlier && checked.is_empty() && !self.index.is_lost {
            return Ok(false);
        }
        if !lease.is_held(&repository.store).await? {
            return Ok(false);
        }
        repository.store.write_json(&key(&repository, "manifest"), &manifest).await?;
        self.write_recent(&checked).await?;
        for checked in checked.iter().filter(|checked| checked.is_done) {
            self.settle_changes(checked).await?;
        }
        let is_in_use = |name: &str| {
            ["manifest", "recent"].contains(&name)
                || manifest.segments.iter().any(|segment| segment.name == name)
        };
        for name in
            repository.store.list(&repository.key("index")).await?.iter().filter(|name| !is_in_use(name))
        {
            repository.store.remove(&key(&repository, name)).await?;
        }
        Ok(done.len() < unindexed.len() || !manifest.backlog.is_empty())
    }

    fn manifest(&self) -> Manifest {
        let segments = self.index.segments.iter().map(|segment| segment.outline.clone()).collect();
        Manifest { version: VERSION, segments, backlog: self.index.backlog.clone() }
    }

    /// Their sessions are indexed again from the logs.
    fn drop_segments(&mut self, is_dropped: impl Fn(&Segment) -> bool) {
        for segment in self.index.segments.extract_if(.., |segment| is_dropped(segment)) {
            self.index.backlog.extend(segment.live_rows().map(|row| row.name()));
        }
        self.index.backlog.sort();
        self.index.backlog.dedup();
    }

    async fn add_segment(&mut self, unindexed: &[(SessionName, Option<u64>)]) -> Result<Vec<CheckedSession>> {
        let (mut checked, mut pending) = (Vec::new(), Vec::new());
        let mut room = self.effort.log_bytes as u64;
        for (name, _) in unindexed {
            // A session that has gone costs a step little.
            if pending.len() >= self.effort.sessions || checked.len() >= 4 * self.effort.sessions || room == 0
            {
                break;
            }
            let folder = self.index.repository.session(name);
            let head = sound_head(&folder).await?;
            let card = head.as_ref().map(|head| head.card.clone());
            for segment in &mut self.index.segments {
                segment.bury(name, |row| card.as_ref().is_some_and(|card| card.born == row.born()));
            }
            let mut is_done = true;
            if let Some(head) = head {
                let pieces = self.unindexed_pieces(name, &head.card, &mut room);
                is_done = pieces.count == 0 || pieces.has_open;
                pending.push((LogReader { folder: folder.clone(), access: Access::Shared, head }, pieces));
            }
            checked.push(CheckedSession { folder, card, is_done });
        }
        if !pending.is_empty() {
            let (table, lines) = index_pieces(&self.index, pending).await?;
            let segment = self.write_segment(table, &lines).await?;
            self.index.segments.push(segment);
        }
        Ok(checked)
    }

    /// Those of a log that the index lacks, as far as `room` goes.
    fn unindexed_pieces(&self, name: &SessionName, card: &Card, room: &mut u64) -> Pieces {
        let first = self.index.covered_pieces(name, card);
        let holds_open_piece = |row: Row| {
            let pieces = row.pieces();
            row.bytes() == card.bytes() && pieces.has_open && pieces.closed_end() == card.end.piece
        };
        let mut rows = self.index.segments.iter().filter_map(|segment| segment.row_of(name));
        if !card.has_text || (first == card.end.piece && rows.any(holds_open_piece)) {
            return Pieces::default();
        }
        let piece_bytes = crate::log::PIECE_BYTES as u64;
        let closed = u64::from(card.end.piece - first);
        let (count, has_open) = if closed * piece_bytes < *room {
            (closed + 1, true)
        } else {
            (room.div_ceil(piece_bytes), false)
        };
        *room = room.saturating_sub(closed * piece_bytes + u64::from(card.end.byte));
        Pieces { first, count: count as u32, has_open, first_entry: 0 }
    }

    async fn write_segment(&mut self, table: Table, lines: &[u8]) -> Result<Segment> {
        self.written_segments += 1;
        Segment::write(
            &self.index.repository,
            format!("{}-{}", self.salt, self.written_segments),
            table,
            lines,
        )
        .await
    }

    /// Rids the segments of the sessions that the user has erased, and of those that have expired once they are many.
    async fn purge(&mut self) -> Result<()> {
        self.drop_segments(|segment| segment.live_rows().next().is_none());
        let pruned = self.index.changes.iter().filter(|change| change.kind == ChangeKind::Pruned);
        let pruned: Vec<SessionName> = pruned.map(|change| change.session.clone()).collect();
        for at in (0..self.index.segments.len()).rev() {
            let segment = &self.index.segments[at];
            let is_dead =
                |name: &SessionName| segment.table.find(name).is_some_and(|at| !segment.is_live(at));
            let is_mostly_dead = segment.outline.dead_rows.len() * 2 > segment.table.rows().len();
            if pruned.iter().any(is_dead)
                || (is_mostly_dead && segment.outline.bytes <= self.effort.merged_bytes)
            {
                self.replace(at..at + 1).await?;
            } else if is_mostly_dead {
                let name = segment.name().to_owned();
                self.drop_segments(|segment| segment.name() == name);
            }
        }
        Ok(())
    }

    /// Segments grow in steps, so that a search reads few and no posting is rewritten often.
    async fn merge_latest(&mut self) -> Result<()> {
        let (mut first, mut bytes, mut rows) = (self.index.segments.len(), 0, 0);
        for segment in self.index.segments.iter().rev() {
            let (own_bytes, own_rows) = (segment.outline.bytes, segment.table.rows().len());
            let is_alike = own_bytes <= SMALL_SEGMENT_BYTES.max(GROWTH * bytes) || rows == 0;
            if !is_alike || bytes + own_bytes > self.effort.merged_bytes || rows + own_rows > MAX_ROWS {
                break;
            }
            (first, bytes, rows) = (first - 1, bytes + own_bytes, rows + own_rows);
        }
        let latest = first..self.index.segments.len();
        if latest.len() > 1 { self.replace(latest).await } else { Ok(()) }
    }

    async fn replace(&mut self, places: std::ops::Range<usize>) -> Result<()> {
        let mut lines = Vec::new();
        for segment in &self.index.segments[places.clone()] {
            let Some(own_lines) = segment.read_all_shards(&self.index.repository.store).await? else {
                let name = segment.name().to_owned();
                self.drop_segments(|segment| segment.name() == name);
                return Ok(());
            };
            lines.push(own_lines);
        }
        let (table, lines) = merge(&self.index.segments[places.clone()], &lines);
        let segment = self.write_segment(table, &lines).await?;
        self.index.segments.splice(places, [segment]);
        Ok(())
    }

    async fn write_recent(&self, checked: &[CheckedSession]) -> Result<()> {
        let repository = &self.index.repository;
        let checked: BTreeMap<&SessionName, &Option<Card>> =
            checked.iter().map(|checked| (&checked.folder.name, &checked.card)).collect();
        let rows = self.index.latest(RECENT_CARDS, |row| row.is_listed());
        let (known, others): (Vec<Row>, Vec<Row>) =
            rows.into_iter().partition(|row| checked.contains_key(&row.name()));
        let known = known.iter().map(|row| (row.name(), checked[&row.name()].clone()));
        let cards = known.chain(others.iter().map(Row::name).zip(self.index.cards(&others).await?));
        let mut recent: BTreeMap<SessionName, Card> =
            cards.filter_map(|(name, card)| Some((name, card?))).collect();
        let is_erasure = |change: &&IndexChange| !matches!(change.kind, ChangeKind::Used(_));
        for change in self.index.changes.iter().filter(is_erasure) {
            recent.remove(&change.session);
        }
        repository.store.write_json(&key(repository, "recent"), &recent).await?;
        // An erasure notes its change and then drops the cards, so either it drops these or this step does.
        let changes = repository.changes().await?;
        match changes.iter().filter(is_erasure).any(|change| recent.contains_key(&change.session)) {
            true => drop_cards(repository).await,
            false => Ok(()),
        }
    }

    /// Removes a session's notes of change, and puts one back if it has changed again meanwhile.
    async fn settle_changes(&self, CheckedSession { folder, card, .. }: &CheckedSession) -> Result<()> {
        let (repository, this_hour) = (&self.index.repository, folder.store().this_hour());
        for change in self.index.changes.iter().filter(|change| change.session == folder.name) {
            repository.remove_change(change).await?;
        }
        if Head::read(folder, Access::Shared).await?.map(|head| head.card) != *card {
            folder.note_change(ChangeKind::Used(this_hour)).await?;
        }
        Ok(())
    }
}

/// The head of a session's shared log. A writer that was killed just after a `prune` may have left one, which goes now.
async fn sound_head(folder: &SessionFolder) -> Result<Option<Head>> {
    let Some(head) = Head::read(folder, Access::Shared).await? else { return Ok(None) };
    if head.card.has_text && folder.pruned_openings().await?.contains(&head.card.opening_fingerprint) {
        return remove_logs(folder).await.map(|()| None);
    }
    if folder.last_used_day().await?.is_none() {
        folder.mark_used(head.card.saved_ms).await?;
    }
    Ok(Some(head))
}

async fn index_pieces(index: &Index, mut sessions: Vec<(LogReader, Pieces)>) -> Result<(Table, Vec<u8>)> {
    sessions.sort_by_key(|(reader, _)| std::cmp::Reverse(reader.head.card.active_ms));
    let (mut text, mut collector, mut entry) = (String::new(), Collector::default(), 0);
    for (reader, pieces) in sessions {
        let LogReader { folder, head, .. } = &reader;
        let used_day = folder.last_used_day().await?.unwrap_or(head.card.saved_ms / DAY_MS);
        let pieces = Pieces { first_entry: entry, ..pieces };
        let mut is_damaged = index.has_found_damage(&folder.name, &head.card);
        for number in pieces.first..pieces.first + pieces.count {
            is_damaged |= match reader.piece(number).await? {
                Some(piece) => !collector.add(entry, &piece),
                None => true,
            };
            entry += 1;
        }
        text += &table::line(&folder.name, used_day, &head.card, pieces, is_damaged);
    }
    Ok((Table::new(text), collector.into_lines()))
}
