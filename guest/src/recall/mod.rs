//! Searches records for the passages that answer a query, or opens a turn.

pub mod export;
pub mod index;
mod query;
mod ranking;
mod turn;

pub use turn::open_turn;

use crate::host::problem::Result;
use crate::record::Speaker;
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest};
use crate::store::lineage::{Ancestor, Piece, pieces};
use index::{Entry, Index};
use query::Query;
use ranking::{Depth, Ranking};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

const MAX_PINS: usize = 3;
/// How much is read of the pieces that the index ranks best.
const INDEXED_BYTES: usize = 6 << 20;
/// Past this much of them, only what people said is searched in other chains. Tools' text takes nine tenths of the time.
const WHOLE_BYTES: usize = 3 << 19;
const LEAST_PIECES: usize = 2;
/// A piece is worth reading if the index gives it this share of the best one's score.
const PROMISING_SHARE: f32 = 0.5;
/// How much is read of the other sessions' pieces that are not in the index yet.
const UNINDEXED_BYTES: usize = 32 << 20;
/// No more is held for a second reading, which allows for slips in the query.
const HELD_BYTES: usize = 48 << 20;

/// The handoff or the recording that a passage is from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub handoff: HandoffId,
    pub session: String,
    pub host: String,
    pub at_ms: u64,
    /// It is of the chain that the search is made for.
    #[serde(skip)]
    pub is_own: bool,
}

impl Origin {
    fn of(manifest: &Manifest, is_own: bool) -> Self {
        let Manifest { id, session, host, at_ms, .. } = manifest;
        Self { handoff: id.clone(), session: session.clone(), host: host.clone(), at_ms: *at_ms, is_own }
    }
}

pub struct Passage {
    pub origin: Rc<Origin>,
    pub turn: u32,
    pub at_ms: u64,
    pub speaker: Speaker,
    pub text: String,
}

#[derive(Default)]
pub struct Findings {
    pub pins: Vec<String>,
    /// The best stands first.
    pub passages: Vec<Passage>,
    /// How many entries matched in the pieces that were read.
    pub matches: usize,
    /// How many sessions' records the search covered.
    pub sessions: usize,
    pub missing_pieces: usize,
    /// These were neither indexed nor read.
    pub unsearched_pieces: usize,
}

/// A piece that could be read: one of the own chain's, or another of the repository's.
enum Place<'a> {
    Own(&'a Piece<'a>),
    Other(&'a Entry),
}

/// Searches `lineage`, which has the latest first, and the rest of the repository if its `index` is given.
pub async fn search(
    store: &Store,
    lineage: &[Ancestor],
    index: Option<&Index>,
    pins: &[String],
    text: &str,
) -> Result<Findings> {
    let query = Query::new(text);
    let mut own = pieces(lineage);
    own.reverse();
    let (scored, unindexed) = match index {
        Some(index) => (index.score(store, &query).await?, index.unindexed.iter().collect()),
        None => Default::default(),
    };
    let Plan { unindexed, ranked, passed_over } = plan(&own, scored, unindexed);
    let mut sessions: Vec<&String> =
        unindexed.iter().chain(&ranked).chain(&passed_over).map(Place::session).collect();
    tiny_sort::stable::sort(&mut sessions);
    sessions.dedup();
    let mut findings = Findings { sessions: sessions.len(), ..Findings::default() };

    let (mut ranking, mut held, mut held_bytes) = (Ranking::new(query), Vec::new(), 0);
    for (places, limit, is_indexed) in [(&unindexed, UNINDEXED_BYTES, false), (&ranked, INDEXED_BYTES, true)]
    {
        let mut read_bytes = 0;
        for place in places {
            if read_bytes >= limit && (is_indexed || matches!(place, Place::Other(_))) {
                findings.unsearched_pieces += usize::from(!is_indexed);
                continue;
            }
            let Some(bytes) = place.read(store).await? else {
                // The index may still name a recording that a later one has replaced.
                findings.missing_pieces += usize::from(matches!(place, Place::Own(_)));
                continue;
            };
            let is_skimmed = is_indexed && read_bytes >= WHOLE_BYTES && matches!(place, Place::Other(_));
            let depth = if is_skimmed { Depth::Speech } else { Depth::Whole };
            place.rank(&bytes, depth, &mut ranking);
            (read_bytes, held_bytes) = (read_bytes + bytes.len(), held_bytes + bytes.len());
            held.extend((held_bytes <= HELD_BYTES).then_some((place, depth, bytes)));
        }
    }
    let frequencies = ranking.frequencies.clone();
    if ranking.query.allow_slips(|term| frequencies[term] == 0 && frequencies[0] == 0)
        && held_bytes <= HELD_BYTES
    {
        ranking = Ranking::new(ranking.query);
        held.iter().for_each(|(place, depth, bytes)| place.rank(bytes, *depth, &mut ranking));
    }

    let pins = ranking.best_pins(pins);
    findings.matches = ranking.matches + pins.len();
    findings.pins = pins.into_iter().take(MAX_PINS).cloned().collect();
    Ok(Findings { passages: ranking.into_passages(), ..findings })
}

struct Plan<'a> {
    /// The pieces that the index does not cover, the own ones first.
    unindexed: Vec<Place<'a>>,
    /// The others, by their promise.
    ranked: Vec<Place<'a>>,
    passed_over: Vec<Place<'a>>,
}

fn plan<'a>(own: &'a [Piece], mut scored: Vec<(&'a Entry, f32)>, unindexed: Vec<&'a Entry>) -> Plan<'a> {
    let own_by_name: FxHashMap<_, &Piece> =
        own.iter().map(|piece| ((&piece.manifest.id, piece.number), piece)).collect();
    let stale: FxHashSet<_> = unindexed.iter().map(|entry| entry.name()).collect();
    scored.retain(|(entry, _)| !stale.contains(&entry.name()));
    let covered: FxHashSet<_> = scored.iter().map(|(entry, _)| entry.name()).collect();

    let own_unindexed =
        own.iter().filter(|piece| !covered.contains(&(&piece.manifest.id, piece.number))).map(Place::Own);
    let others =
        unindexed.into_iter().filter(|entry| !own_by_name.contains_key(&entry.name())).map(Place::Other);
    scored
        .iter_mut()
        .filter(|(entry, _)| own_by_name.contains_key(&entry.name()))
        .for_each(|(_, score)| *score *= 1.5);
    tiny_sort::stable::sort_by_key(&mut scored, |(entry, score)| {
        std::cmp::Reverse((score.to_bits(), entry.origin.at_ms, entry.number))
    });
    // A piece that lacks the query's rarer words is read only while there are few better ones.
    let least = scored.first().map_or(0.0, |(_, best)| best * PROMISING_SHARE);
    let promising = scored.iter().rposition(|(_, score)| *score >= least).map_or(0, |last| last + 1);
    let mut ranked: Vec<_> = scored
        .into_iter()
        .map(|(entry, _)| {
            own_by_name.get(&entry.name()).map_or(Place::Other(entry), |piece| Place::Own(piece))
        })
        .collect();
    let passed_over = ranked.split_off(promising.max(LEAST_PIECES).min(ranked.len()));
    Plan { unindexed: own_unindexed.chain(others).collect(), ranked, passed_over }
}

impl Place<'_> {
    fn session(&self) -> &String {
        match self {
            Self::Own(piece) => &piece.manifest.session,
            Self::Other(entry) => &entry.origin.session,
        }
    }

    async fn read(&self, store: &Store) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Own(piece) => store.read_piece(piece).await,
            Self::Other(entry) => entry.read(store).await,
        }
    }

    fn rank(&self, bytes: &[u8], depth: Depth, ranking: &mut Ranking) {
        match self {
            Self::Own(piece) => {
                ranking.read_piece(bytes, depth, &Rc::new(Origin::of(piece.manifest, true)), &|turn| {
                    piece.turn(turn)
                })
            }
            Self::Other(entry) => {
                ranking.read_piece(bytes, depth, &Rc::new(entry.origin.clone()), &|turn| turn)
            }
        }
    }
}
