//! Adds pieces to an index, merges its small segments, and rids it of chains that were erased.
//!
//! Two processes may do this at once. A piece is then in two segments until they merge, which does no harm.

use super::segment::{Keys, MAX_PIECES, Postings, Segment};
use super::{Entry, Index, open_segments};
use crate::host::json;
use crate::host::problem::Result;
use crate::store::Store;
use crate::text::digest;
use crate::text::time::HOUR_MS;
use rustc_hash::FxHashSet;

/// Fewer pieces are read as quickly as a segment is, unless they are in many chains.
const MIN_PIECES: usize = 6;
/// With more segments that have room, the smallest are merged.
const MAX_SMALL_SEGMENTS: usize = 4;

impl Index {
    /// Indexes up to `limit` pieces. `salt` must be new.
    pub async fn extend(&mut self, store: &Store, limit: usize, salt: &str) -> Result<()> {
        if self.unindexed.len().max(self.changed.len()) < MIN_PIECES {
            return Ok(());
        }
        let mut names =
            (0..).map(|number| store.in_index(&format!("segments/{:014}-{salt}-{number}", store.now_ms)));
        let mut new_folder = || names.next().unwrap_or_default();
        let later: FxHashSet<String> = self.unindexed.iter().skip(limit).map(Entry::chain_name).collect();
        self.changed.retain(|chain| !later.contains(chain));
        // The marks go first, so that one made while the pieces are read is not lost.
        for chain in &self.changed {
            store.remove(&store.in_index(&format!("pending/{chain}"))).await?;
            self.checked.remove(chain);
        }
        store.write(&store.in_index("checked"), json::write(&self.checked)).await?;

        let (mut keys, batch) =
            (Keys::default(), self.unindexed.drain(..limit.min(self.unindexed.len())).collect::<Vec<_>>());
        for entries in batch.chunks(MAX_PIECES) {
            let mut postings = Postings::new();
            for (entry, number) in entries.iter().zip(0..=u8::MAX) {
                let piece = entry.read(store).await?.unwrap_or_default();
                postings.extend(keys.of_piece(&piece).into_iter().map(|key| (key, number)));
            }
            self.segments.push(Segment::write(store, new_folder(), entries.to_vec(), postings).await?);
        }
        self.checked.extend(self.changed.drain(..).map(|chain| (chain, store.today())));
        let live: FxHashSet<String> = self.chains.iter().map(|chain| chain.name()).collect();
        self.checked.retain(|chain, _| live.contains(chain));
        store.write(&store.in_index("checked"), json::write(&self.checked)).await?;

        for name in &self.unfinished {
            let began_ms = name.split('-').next().and_then(|time| time.parse::<u64>().ok());
            if began_ms.is_none_or(|began_ms| store.now_ms.abs_diff(began_ms) > HOUR_MS) {
                store.remove(&store.in_index(&format!("segments/{name}"))).await?;
            }
        }
        self.merge_smallest(store, new_folder(), &live).await
    }

    async fn merge_smallest(
        &mut self,
        store: &Store,
        folder: String,
        live: &FxHashSet<String>,
    ) -> Result<()> {
        tiny_sort::stable::sort_by_key(&mut self.segments, |segment| segment.entries.len());
        let small = self.segments.partition_point(|segment| segment.entries.len() <= MAX_PIECES / 2);
        if small <= MAX_SMALL_SEGMENTS {
            return Ok(());
        }
        // A much larger one is left for later, so that no piece is rewritten often.
        let (mut count, mut pieces) = (0, 0);
        for size in self.segments[..small].iter().map(|segment| segment.entries.len()) {
            if pieces + size > MAX_PIECES || (count >= 2 && size > 2 * pieces) {
                break;
            }
            (count, pieces) = (count + 1, pieces + size);
        }
        let merged =
            replace(store, &self.segments[..count], folder, &|entry| live.contains(&entry.chain_name()))
                .await?;
        self.segments.splice(..count, merged);
        Ok(())
    }
}

/// For a shell, where no turn's end follows at which the index would catch up.
pub async fn index_all(store: &Store, salt: &str) -> Result<()> {
    Index::open(store).await?.extend(store, usize::MAX, salt).await
}

/// Puts one segment in the place of `old`, with the pieces that are to stay.
async fn replace(
    store: &Store,
    old: &[Segment],
    folder: String,
    stays: &dyn Fn(&Entry) -> bool,
) -> Result<Option<Segment>> {
    let (mut entries, mut postings): (Vec<Entry>, _) = (Vec::new(), Postings::new());
    for segment in old {
        let Some(old_postings) = segment.postings(store).await? else {
            // Its pieces are indexed anew once their chains count as unchecked.
            store.remove(&format!("{}/checked", folder.rsplitn(3, '/').last().unwrap_or_default())).await?;
            continue;
        };
        let mut number_of = |entry: &Entry| {
            let known = entries.iter().position(|known| known.name() == entry.name());
            let at = known.unwrap_or_else(|| (entries.push(entry.clone()), entries.len() - 1).1);
            entries[at].is_open &= entry.is_open;
            at as u8
        };
        let numbers: Vec<Option<u8>> =
            segment.entries.iter().map(|entry| stays(entry).then(|| number_of(entry))).collect();
        postings.extend(
            old_postings
                .into_iter()
                .filter_map(|(key, piece)| Some((key, (*numbers.get(usize::from(piece))?)?))),
        );
    }
    let new =
        if entries.is_empty() { None } else { Some(Segment::write(store, folder, entries, postings).await?) };
    for segment in old {
        segment.remove(store).await?;
    }
    Ok(new)
}

/// Takes the chains that have been erased out of every repository's index. `salt` must be new.
pub async fn purge(store: &Store, salt: &str) -> Result<()> {
    let erased = store.list("erased").await?;
    if erased.is_empty() {
        return Ok(());
    }
    let stays = |entry: &Entry| erased.binary_search(&entry.chain_name()).is_err();
    for index in store.indexes().await? {
        let (segments, unfinished) = open_segments(store, &format!("{index}/segments")).await?;
        for (number, segment) in
            segments.iter().enumerate().filter(|(_, segment)| !segment.entries.iter().all(stays))
        {
            let folder =
                format!("{index}/segments/{:014}-{}", store.now_ms, digest(&format!("{salt} {number}"), 8));
            replace(store, std::slice::from_ref(segment), folder, &stays).await?;
        }
        let (checked_key, pending) =
            (format!("{index}/checked"), store.list(&format!("{index}/pending")).await?);
        let mut checked: std::collections::BTreeMap<String, u64> =
            store.read_json(&checked_key).await?.unwrap_or_default();
        if erased.iter().filter(|chain| checked.remove(*chain).is_some()).count() > 0 {
            store.write(&checked_key, json::write(&checked)).await?;
        }
        let marks = pending
            .iter()
            .filter(|chain| erased.contains(chain))
            .map(|chain| format!("{index}/pending/{chain}"));
        for key in marks.chain(unfinished.iter().map(|name| format!("{index}/segments/{name}"))) {
            store.remove(&key).await?;
        }
    }
    for chain in &erased {
        store.remove(&format!("erased/{chain}")).await?;
    }
    Ok(())
}
