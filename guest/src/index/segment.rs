//! A part of the index: a table of sessions, and the postings of some of their pieces. It is written once.

use super::postings::{self, Lookup, Posting, shard_of};
use super::table::{Row, Table};
use super::{checked, key};
use crate::host::problem::Result;
use crate::store::repository::Repository;
use crate::store::session::SessionName;
use crate::store::{Store, is_segment};
use crate::text::from_bytes;
use serde::{Deserialize, Serialize};
use std::collections::btree_map::{BTreeMap, Entry};

/// A query reads one shard for each of its words.
const SHARD_BYTES: usize = 24 << 10;
const MAX_SHARDS: usize = 512;

/// What the manifest says of a segment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Outline {
    pub name: String,
    pub shards: usize,
    /// The size of its postings.
    pub bytes: usize,
    /// The earliest day on which one of its sessions was last used, in a row's digits.
    pub least_used_day: String,
    /// The places of the rows whose sessions have gone, in order.
    pub dead_rows: Vec<usize>,
}

pub struct Segment {
    pub(super) outline: Outline,
    folder: String,
    pub(super) table: Table,
}

/// The shards that a search has read, by their keys. A damaged one is None.
pub type Shards = BTreeMap<String, Option<Vec<u8>>>;

impl Segment {
    /// None if its table is missing or damaged.
    pub(super) async fn open(repository: &Repository, outline: Outline) -> Result<Option<Self>> {
        if !is_segment(&outline.name) || !(1..=MAX_SHARDS).contains(&outline.shards) {
            return Ok(None);
        }
        let folder = key(repository, &outline.name);
        let text = checked::read(&repository.store, &format!("{folder}/sessions")).await?;
        Ok(text.map(from_bytes).map(Table::new).map(|table| Self { outline, folder, table }))
    }

    /// `lines` are the sorted postings. It counts only once the manifest names it.
    pub(super) async fn write(
        repository: &Repository,
        name: String,
        table: Table,
        lines: &[u8],
    ) -> Result<Self> {
        let (store, folder) = (&repository.store, key(repository, &name));
        let mut shards = vec![Vec::new(); lines.len().div_ceil(SHARD_BYTES).clamp(1, MAX_SHARDS)];
        let outline = Outline {
            name,
            shards: shards.len(),
            bytes: lines.len(),
            least_used_day: table.least_used_day(),
            dead_rows: Vec::new(),
        };
        for line in crate::log::lines(lines) {
            let shard = &mut shards[shard_of(line, outline.shards)];
            shard.extend(line);
            shard.push(b'\n');
        }
        for (number, shard) in shards.into_iter().enumerate() {
            checked::write(store, &format!("{folder}/{number}"), &from_bytes(shard)).await?;
        }
        checked::write(store, &format!("{folder}/sessions"), table.text()).await?;
        Ok(Self { outline, folder, table })
    }

    pub fn name(&self) -> &str {
        &self.outline.name
    }

    pub(super) fn is_live(&self, at: usize) -> bool {
        self.outline.dead_rows.binary_search(&at).is_err()
    }

    pub fn live_rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.table.rows().enumerate().filter(|(at, _)| self.is_live(*at)).map(|(_, row)| row)
    }

    pub fn row_of(&self, name: &SessionName) -> Option<Row<'_>> {
        self.table.find(name).filter(|at| self.is_live(*at)).map(|at| self.table.row(at))
    }

    /// Marks the session's row as dead, unless it `stays`.
    pub(super) fn bury(&mut self, name: &SessionName, stays: impl Fn(&Row) -> bool) {
        let dead = self.table.find(name).filter(|at| !stays(&self.table.row(*at)));
        if let Some(at) = dead
            && let Err(place) = self.outline.dead_rows.binary_search(&at)
        {
            self.outline.dead_rows.insert(place, at);
        }
    }

    pub fn entry_count(&self) -> u32 {
        let last = self.table.rows().len().checked_sub(1).map(|at| self.table.row(at).pieces());
        last.map_or(0, |pieces| pieces.first_entry + pieces.count)
    }

    /// An entry's session, the number of its piece, and whether that was the open one. None if the session has gone.
    pub fn entry(&self, entry: u32) -> Option<(Row<'_>, u32, bool)> {
        let row = self.table.row(self.table.find_entry(entry).filter(|at| self.is_live(*at))?);
        let pieces = row.pieces();
        let place = entry.checked_sub(pieces.first_entry).filter(|place| *place < pieces.count)?;
        Some((row, pieces.first + place, pieces.has_open && place + 1 == pieces.count))
    }

    /// The entries that hold what is looked for, or None if the shard is damaged.
    pub async fn find(
        &self,
        store: &Store,
        shards: &mut Shards,
        lookup: &Lookup,
    ) -> Result<Option<Vec<Posting>>> {
        let shard = match shards.entry(format!("{}/{}", self.folder, lookup.shard(self.outline.shards))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let shard = checked::read(store, new.key()).await?;
                new.insert(shard)
            }
        };
        Ok(shard.as_ref().map(|shard| postings::find(shard, lookup)))
    }

    /// All of its lines, or None if a shard is damaged.
    pub(super) async fn read_all_shards(&self, store: &Store) -> Result<Option<Vec<u8>>> {
        let mut lines = Vec::new();
        for number in 0..self.outline.shards {
            match checked::read(store, &format!("{}/{number}", self.folder)).await? {
                Some(shard) => lines.extend(shard),
                None => return Ok(None),
            }
        }
        Ok(Some(lines))
    }
}
