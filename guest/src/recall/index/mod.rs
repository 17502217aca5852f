//! A repository's index, which tells which pieces of its records are worth reading for a query.
//!
//! It is derived from the records, and holds only hashes of their words. It may be deleted at any time.

mod segment;
mod upkeep;

pub use upkeep::{index_all, purge};

use super::Origin;
use super::query::{Kind, Query};
use super::ranking::rarity;
use crate::host::problem::Result;
use crate::store::Store;
use crate::store::chain::HandoffId;
use crate::store::repository::Chain;
use rustc_hash::{FxHashMap, FxHashSet};
use segment::{Key, Segment, Shard};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

/// A piece of a record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    project: String,
    pub origin: Origin,
    pub number: u32,
    /// It is the last of a recording, and may have grown since.
    is_open: bool,
}

impl Entry {
    pub fn name(&self) -> (&HandoffId, u32) {
        (&self.origin.handoff, self.number)
    }

    fn chain_name(&self) -> String {
        format!("{}.{}", self.project, self.origin.handoff.chain())
    }

    pub async fn read(&self, store: &Store) -> Result<Option<Vec<u8>>> {
        let store = store.in_folder(&self.project);
        store.read(&store.record_key(&self.origin.handoff, self.number)).await
    }
}

pub struct Index {
    segments: Vec<Segment>,
    /// Folders of segments that cannot be opened.
    unfinished: Vec<String>,
    /// The latest stands first.
    pub unindexed: Vec<Entry>,
    /// Every chain of the repository.
    pub chains: Vec<Chain>,
    /// The chains that may have changed, and so were looked into.
    changed: Vec<String>,
    /// The day on which each chain was last found to be indexed whole.
    checked: BTreeMap<String, u64>,
}

impl Index {
    pub async fn open(store: &Store) -> Result<Self> {
        let (segments, unfinished) = open_segments(store, &store.in_index("segments")).await?;
        let (chains, pending) =
            (store.repository_chains().await?, store.list(&store.in_index("pending")).await?);
        let mut checked: BTreeMap<String, u64> =
            store.read_json(&store.in_index("checked")).await?.unwrap_or_default();
        if segments.is_empty() || !unfinished.is_empty() {
            checked.clear();
        }
        let closed = segments.iter().flat_map(|segment| &segment.entries).filter(|entry| !entry.is_open);
        let closed: FxHashSet<_> = closed.map(Entry::name).collect();

        let (mut unindexed, mut changed) = (Vec::new(), Vec::new());
        for chain in &chains {
            // The first release leaves no mark under `pending`, so a chain is also looked into after each day of use.
            let is_checked =
                checked.get(&chain.name()).is_some_and(|day| *day > chain.last_day || *day == store.today());
            if is_checked && !pending.contains(&chain.name()) {
                continue;
            }
            changed.push(chain.name());
            let contents = store.contents(chain).await?;
            let recordings = contents.recordings().map(|manifest| (manifest, true));
            for (manifest, is_recording) in
                contents.manifests.iter().map(|manifest| (manifest, false)).chain(recordings)
            {
                let pieces =
                    (0..manifest.record_pieces).filter(|number| !closed.contains(&(&manifest.id, *number)));
                unindexed.extend(pieces.map(|number| Entry {
                    project: chain.project.clone(),
                    origin: Origin::of(manifest, false),
                    number,
                    is_open: is_recording && number + 1 == manifest.record_pieces,
                }));
            }
        }
        tiny_sort::stable::sort_by_key(&mut unindexed, |entry| {
            std::cmp::Reverse((entry.origin.at_ms, entry.number))
        });
        Ok(Self { segments, unfinished, unindexed, chains, changed, checked })
    }

    /// Every indexed piece, with how well its words answer the query.
    pub(super) async fn score(&self, store: &Store, query: &Query) -> Result<Vec<(&Entry, f32)>> {
        let live: FxHashSet<String> = self.chains.iter().map(Chain::name).collect();
        let entries = self
            .segments
            .iter()
            .flat_map(|segment| &segment.entries)
            .filter(|entry| live.contains(&entry.chain_name()));
        let mut scores = BTreeMap::new();
        scores.extend(entries.map(|entry| (entry.name(), (entry, 0.0))));
        let mut shards = Shards::default();
        for term in query.terms.iter().filter(|term| term.kind != Kind::Verbatim) {
            let mut holders = self.holders(store, &mut shards, &[Key::of(&term.text)]).await?;
            if holders.is_empty() && term.may_be_misspelt() {
                let keys: Vec<Key> = respellings(&term.text).iter().map(|word| Key::of(word)).collect();
                holders = self.holders(store, &mut shards, &keys).await?;
            }
            let weight = rarity(holders.len() as u32, scores.len() as u32);
            for (name, is_in_speech) in holders {
                scores
                    .entry(name)
                    .and_modify(|(_, score)| *score += if is_in_speech { 1.5 * weight } else { weight });
            }
        }
        Ok(scores.into_values().collect())
    }

    /// The pieces that hold any of the keys, each with whether somebody said it there.
    async fn holders(
        &self,
        store: &Store,
        shards: &mut Shards,
        keys: &[Key],
    ) -> Result<BTreeMap<(&HandoffId, u32), bool>> {
        let mut holders = BTreeMap::new();
        for (at, segment) in self.segments.iter().enumerate() {
            for key in keys {
                let number = segment.shard_of(*key);
                let shard = match shards.entry((at, number)) {
                    Occupied(known) => known.into_mut(),
                    Vacant(new) => new.insert(segment.read_shard(store, number).await?),
                };
                for (key, is_in_speech) in [(*key, false), (key.in_speech(), true)] {
                    // Without its shard, any of a segment's pieces may hold the word.
                    let pieces = shard
                        .as_ref()
                        .map_or_else(|| (0..=u8::MAX).collect(), |shard| shard.pieces_with(key));
                    for entry in
                        pieces.into_iter().filter_map(|piece| segment.entries.get(usize::from(piece)))
                    {
                        *holders.entry(entry.name()).or_default() |= is_in_speech;
                    }
                }
            }
        }
        Ok(holders)
    }
}

/// Those that have been read, by the numbers of their segment and their own.
type Shards = FxHashMap<(usize, usize), Option<Shard>>;

async fn open_segments(store: &Store, folder: &str) -> Result<(Vec<Segment>, Vec<String>)> {
    let (mut segments, mut unfinished) = (Vec::new(), Vec::new());
    for name in store.list(folder).await? {
        match Segment::open(store, format!("{folder}/{name}")).await? {
            Some(segment) => segments.push(segment),
            None => unfinished.push(name),
        }
    }
    Ok((segments, unfinished))
}

/// The words that are one slip from this ASCII one, and keep its first two letters or only swap letters.
fn respellings(word: &str) -> Vec<String> {
    let mut words = Vec::new();
    for at in 0..=word.len() {
        let (start, rest) = word.split_at(at);
        words.extend(rest.get(..2).map(|pair| format!("{start}{}{}{}", &pair[1..], &pair[..1], &rest[2..])));
        let after = rest.get(1..).unwrap_or_default();
        if at >= 2 {
            words.push(format!("{start}{after}"));
            words
                .extend(('a'..='z').flat_map(|letter| {
                    [format!("{start}{letter}{rest}"), format!("{start}{letter}{after}")]
                }));
        }
    }
    words
}
