//! Asks the index which pieces are worth reading for a query, and which could hold it word for word.

use super::query::{Query, TermKind};
use super::ranking::rarity;
use crate::host::problem::Result;
use crate::index::postings::Lookup;
use crate::index::{Index, Shards};

/// Each costs a read in every segment.
const MAX_LOOKED_UP_TERMS: usize = 16;
/// While more entries than this could hold the phrase, a further word of it is worth looking up.
const FEW_ENTRIES: usize = 6;
const MAX_FURTHER_WORDS: usize = 8;
const MIN_HALF_BYTES: usize = 2;
const SPEECH_WEIGHT: f32 = 1.5;

/// How far the query's first and last word may be parts of longer ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Fit {
    WholeWords,
    LastIsStart,
    BothAreParts,
}

/// Every entry of every segment has a place in these, the oldest segment's first.
pub struct SearchPlan<'a> {
    index: &'a Index,
    shards: Shards,
    /// The place of each segment's first entry.
    starts: Vec<usize>,
    /// How well each entry's words answer the query.
    pub scores: Vec<f32>,
    /// Whether it holds all the words between the query's first and its last that have been looked up.
    has_inner_words: Vec<bool>,
    pub damaged_segments: Vec<String>,
}

impl<'a> SearchPlan<'a> {
    pub async fn new(index: &'a Index, query: &Query) -> Result<Self> {
        let (mut starts, mut count) = (Vec::new(), 0);
        for segment in &index.segments {
            starts.push(count);
            count += segment.entry_count() as usize;
        }
        let (scores, has_inner_words) = (vec![0.0; count], vec![true; count]);
        let mut plan = Self {
            index,
            shards: Shards::new(),
            starts,
            scores,
            has_inner_words,
            damaged_segments: Vec::new(),
        };
        plan.score(query).await?;
        Ok(plan)
    }

    /// The place of an entry's segment, and its number there.
    pub fn entry(&self, place: usize) -> (usize, u32) {
        let segment = self.starts.partition_point(|start| *start <= place) - 1;
        (segment, (place - self.starts[segment]) as u32)
    }

    pub fn place(&self, segment: usize, entry: u32) -> usize {
        self.starts[segment] + entry as usize
    }

    async fn score(&mut self, query: &Query) -> Result<()> {
        let mut words: Vec<_> = query.terms.iter().filter(|term| term.kind == TermKind::Word).collect();
        words.sort_by_key(|term| std::cmp::Reverse(term.text.len()));
        words.truncate(MAX_LOOKED_UP_TERMS);
        let pairs = query.terms.iter().filter(|term| term.kind == TermKind::Pair);
        let pairs = pairs.filter(|pair| {
            query.words.len() <= 4 || words.iter().any(|word| pair.text.starts_with(&word.text))
        });
        for term in words.iter().copied().chain(pairs) {
            let mut holders = self.holders(&[Lookup::word(&term.text)]).await?;
            if term.kind == TermKind::Word && inner_words(query).contains(&term.text) {
                self.require(&holders);
            }
            if holders.is_empty() && term.may_be_misspelt() {
                let lookups: Vec<Lookup> =
                    respellings(&term.text).iter().map(|word| Lookup::word(word)).collect();
                holders = self.holders(&lookups).await?;
                holders.extend(self.holders_of_halves(&term.text).await?);
            }
            let weight = rarity(holders.len() as u32, self.scores.len() as u32);
            for (place, is_in_speech) in holders {
                self.scores[place] += if is_in_speech { SPEECH_WEIGHT * weight } else { weight };
            }
        }
        Ok(())
    }

    /// The entries that could hold the query word for word.
    pub async fn exact(&mut self, query: &Query, fit: Fit) -> Result<Vec<usize>> {
        let (first, last) = (query.words.first(), query.words.last());
        let is_alone = query.words.len() == 1;
        let lookups = match fit {
            Fit::WholeWords => [first.map(|word| Lookup::word(word)), last.map(|word| Lookup::word(word))],
            Fit::LastIsStart => [
                first.filter(|_| !is_alone).map(|word| Lookup::word(word)),
                last.and_then(|word| Lookup::start(word)),
            ],
            Fit::BothAreParts => [None, last.filter(|_| !is_alone).and_then(|word| Lookup::start(word))],
        };
        let mut places: Vec<usize> =
            (0..self.scores.len()).filter(|place| self.has_inner_words[*place]).collect();
        let further =
            inner_words(query).iter().filter(|word| query.terms.iter().all(|term| term.text != **word));
        let further = further.take(MAX_FURTHER_WORDS).map(|word| Lookup::word(word));
        for (lookup, is_needed) in
            lookups.into_iter().flatten().map(|edge| (edge, true)).chain(further.map(|word| (word, false)))
        {
            if places.is_empty() || (!is_needed && places.len() <= FEW_ENTRIES) {
                break;
            }
            let holders = self.holders(&[lookup]).await?;
            places.retain(|place| holders.binary_search_by_key(place, |(holder, _)| *holder).is_ok());
        }
        Ok(places)
    }

    /// The entries that may have this ASCII word as two, as `roll back` for `rollback`.
    async fn holders_of_halves(&mut self, word: &str) -> Result<Vec<(usize, bool)>> {
        let mut holders = Vec::new();
        for at in MIN_HALF_BYTES..=word.len() - MIN_HALF_BYTES {
            let (first, second) = word.split_at(at);
            let of_first = self.holders(&[Lookup::word(first)]).await?;
            if !of_first.is_empty() {
                let of_second = self.holders(&[Lookup::word(second)]).await?;
                let has_first = |place: &usize| of_first.binary_search_by_key(place, |(own, _)| *own).is_ok();
                holders.extend(of_second.into_iter().filter(|(place, _)| has_first(place)));
            }
        }
        Ok(holders)
    }

    fn require(&mut self, holders: &[(usize, bool)]) {
        let mut kept = vec![false; self.has_inner_words.len()];
        for (place, _) in holders {
            kept[*place] = self.has_inner_words[*place];
        }
        self.has_inner_words = kept;
    }

    /// The entries that hold any of the words, in order, each with whether somebody said one there.
    async fn holders(&mut self, lookups: &[Lookup]) -> Result<Vec<(usize, bool)>> {
        let mut holders = Vec::new();
        for (segment, start) in self.index.segments.iter().zip(&self.starts) {
            let count = segment.entry_count();
            for lookup in lookups {
                let Some(postings) =
                    segment.find(&self.index.repository.store, &mut self.shards, lookup).await?
                else {
                    // Without its shard, any of the segment's entries may hold the word.
                    holders.extend((0..count as usize).map(|entry| (start + entry, false)));
                    self.damaged_segments.push(segment.name().into());
                    break;
                };
                let postings = postings.into_iter().filter(|posting| posting.entry < count);
                holders
                    .extend(postings.map(|posting| (start + posting.entry as usize, posting.is_in_speech)));
            }
        }
        holders.sort_by_key(|(place, is_in_speech)| (*place, !is_in_speech));
        holders.dedup_by_key(|(place, _)| *place);
        Ok(holders)
    }
}

fn inner_words(query: &Query) -> &[String] {
    query.words.get(1..query.words.len().saturating_sub(1)).unwrap_or_default()
}

/// The words that are one slip from this ASCII one, and keep its first three letters or only swap letters.
fn respellings(word: &str) -> Vec<String> {
    let mut words = Vec::new();
    for at in 0..=word.len() {
        let (start, rest) = word.split_at(at);
        words.extend(rest.get(..2).map(|pair| format!("{start}{}{}{}", &pair[1..], &pair[..1], &rest[2..])));
        let after = rest.get(1..).unwrap_or_default();
        if at >= 2 {
            words.push(format!("{start}{after}"));
        }
        if at >= 3 {
            let with = |letter: char| [format!("{start}{letter}{rest}"), format!("{start}{letter}{after}")];
            words.extend(('a'..='z').flat_map(with));
        }
    }
    words
}
