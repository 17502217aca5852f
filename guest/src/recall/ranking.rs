//! Splits entries into short passages, and keeps those that answer a query best, by BM25.

use super::context::{is_speech, terms_around};
use super::query::{Hit, Query, TermKind, Terms, WHOLE_QUERY};
use super::{Origin, Passage};
use crate::ledger::cues::Wording;
use crate::ledger::novelty::{Chosen, WordPairs};
use crate::log::{Entry, Speaker};
use std::ops::Range;
use std::rc::Rc;

const PASSAGE_BYTES: usize = 560;
/// How much of a passage comes before its first term.
const LEAD_BYTES: usize = 250;
/// More than an answer shows, since the weights of terms shift while the search runs.
const MAX_CANDIDATES: usize = 96;
/// So many passages that hold the whole query come first, however the others score.
const LEADING_EXACT: usize = 3;
const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.8;
/// What people said explains more than what tools printed, so a word of a tool's counts for this share of one.
const TOOL_WEIGHT: f32 = 0.25;
/// What a term counts for that a passage lacks, but the speech around it holds.
const NEARBY_WEIGHT: f32 = 0.25;
/// A prompt with no term of its own is found if so many stand around it.
const LEAST_TERMS_AROUND: u32 = 2;
/// What a term of a call counts for in its result, of which the call is the title.
const CALL_WEIGHT: f32 = 0.5;
/// The user's words count this much more for a query that asks what the user wanted.
const REQUEST_WEIGHT: f32 = 1.5;
const REQUEST_WORDS: [&str; 6] = ["user", "ask", "asked", "want", "wanted", "told"];
const OWN_WEIGHT: f32 = 1.5;
/// The latest passage counts this much more than a very old one.
const RECENCY_LEAN: f32 = 0.25;
const RECENT_PASSAGES: f32 = 1_000.0;

struct RankedPassage {
    passage: Passage,
    /// How often it holds each term.
    counts: Vec<u8>,
    around: Terms,
    is_speech: bool,
    /// How many passages were read before it, the latest first.
    age: u32,
}

impl RankedPassage {
    fn is_exact(&self) -> bool {
        self.counts[WHOLE_QUERY] > 0
    }
}

pub struct Ranking {
    pub query: Query,
    candidates: Vec<RankedPassage>,
    /// How many passages held each term, and how many were read.
    pub frequencies: Vec<u32>,
    passages: u32,
    /// How many entries held any term.
    pub matches: usize,
}

impl Ranking {
    pub fn new(query: Query) -> Self {
        Self {
            frequencies: vec![0; query.terms.len()],
            query,
            candidates: Vec::new(),
            passages: 0,
            matches: 0,
        }
    }

    /// Forgets what has been read.
    pub fn restart(&mut self) {
        self.candidates.clear();
        self.frequencies.fill(0);
        (self.passages, self.matches) = (0, 0);
    }

    /// How many passages have held the whole query.
    pub fn exact_passages(&self) -> u32 {
        self.frequencies[WHOLE_QUERY]
    }

    /// Takes the entries of one piece. Pieces should come the latest first.
    pub fn read(&mut self, entries: &[Entry], origin: &Rc<Origin>) {
        if entries.is_empty() {
            return;
        }
        let found: Vec<_> = entries.iter().map(|entry| self.query.find(&entry.text)).collect();
        let terms_in = |found: &Vec<Hit>| found.iter().fold(0, |terms: Terms, hit| terms | 1 << hit.term);
        let around = terms_around(entries, &found.iter().map(terms_in).collect::<Vec<_>>());
        for ((entry, found), around) in entries.iter().zip(&found).zip(around).rev() {
            self.matches += usize::from(!found.is_empty());
            self.passages += entry.text.len().div_ceil(PASSAGE_BYTES) as u32;
            // The user's "no, don't" holds no word of the proposal that it answers.
            let is_reply = entry.speaker == Speaker::User
                && found.is_empty()
                && (around >> 1).count_ones() >= LEAST_TERMS_AROUND
                && !Wording::of(&entry.text).is_acknowledgement();
            if is_reply || !found.is_empty() {
                self.add_passages(entry, origin, found, around);
            }
        }
        self.keep_best();
    }

    /// Adds a passage around each cluster of hits or, if there is no hit, the entry's start.
    fn add_passages(&mut self, entry: &Entry, origin: &Rc<Origin>, mut hits: &[Hit], around: Terms) {
        let (mut next, mut end) = (Some(hits.first().map_or(0, |hit| hit.at)), 0);
        while let Some(at) = next {
            let start;
            (start, end) = passage_around(&entry.text, at, end);
            if let Some(exact) =
                hits.iter().take_while(|hit| hit.at < end).find(|hit| hit.term == WHOLE_QUERY)
            {
                let length = self.query.terms[WHOLE_QUERY].text.len();
                end = end.max(entry.text.ceil_char_boundary(exact.at + length));
            }
            let inside;
            (inside, hits) = hits.split_at(hits.partition_point(|hit| hit.at < end.max(at + 1)));
            next = hits.first().map(|hit| hit.at);
            let counts = self.count(inside);
            for (frequency, count) in self.frequencies.iter_mut().zip(&counts) {
                *frequency += u32::from(*count > 0);
            }
            let passage = excerpt(entry, origin, start..end);
            let is_speech = is_speech(entry);
            self.candidates.push(RankedPassage { passage, counts, around, is_speech, age: self.passages });
        }
    }

    fn count(&self, found: &[Hit]) -> Vec<u8> {
        let mut counts = vec![0_u8; self.query.terms.len()];
        for hit in found {
            counts[hit.term] = counts[hit.term].saturating_add(1);
        }
        counts
    }

    fn keep_best(&mut self) {
        let weights = self.weights();
        let mut scored: Vec<_> =
            self.candidates.drain(..).map(|candidate| (score(&candidate, &weights), candidate)).collect();
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(score.to_bits()));
        let mut exact = 0;
        for (_, candidate) in scored {
            let is_repeat = |kept: &RankedPassage| {
                (kept.passage.speaker, &kept.passage.text)
                    == (candidate.passage.speaker, &candidate.passage.text)
            };
            let is_leading = candidate.is_exact() && exact < LEADING_EXACT;
            if (is_leading || self.candidates.len() < MAX_CANDIDATES)
                && !self.candidates.iter().any(is_repeat)
            {
                exact += usize::from(candidate.is_exact());
                self.candidates.push(candidate);
            }
        }
    }

    /// A rare term counts more than a common one.
    fn weights(&self) -> Vec<f32> {
        let has_several = self.query.terms.len() > 2;
        let weights = self.query.terms.iter().zip(&self.frequencies).map(|(term, frequency)| {
            let share = match term.kind {
                TermKind::Verbatim if has_several => 2.0,
                TermKind::Verbatim | TermKind::Pair => 0.4,
                TermKind::Word if term.is_misspelt => 0.6,
                TermKind::Word => 1.0,
            };
            share * rarity(*frequency, self.passages)
        });
        weights.collect()
    }

    /// The pins that answer the query about as well as the best passage, the best first.
    pub fn best_pins<'a>(&mut self, pins: &'a [String]) -> Vec<&'a String> {
        let weights = self.weights();
        let held = |counts: &[u8]| {
            counts
                .iter()
                .zip(&weights)
                .filter(|(count, _)| **count > 0)
                .map(|(_, weight)| weight)
                .sum::<f32>()
        };
        let least = self.candidates.first().map_or(0.0, |best| held(&best.counts) / 2.0);
        let mut scored = Vec::new();
        for pin in pins {
            let found = self.query.find(pin);
            let score = held(&self.count(&found));
            if score > least {
                scored.push((score, pin));
            }
        }
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(score.to_bits()));
        scored.into_iter().map(|(_, pin)| pin).collect()
    }

    /// The best stands first. A passage falls back as far as better ones already say the same.
    pub fn into_passages(self) -> Vec<Passage> {
        let weights = self.weights();
        let asks_of_user = self.query.words.iter().any(|word| REQUEST_WORDS.contains(&word.as_str()));
        let mut waiting = Vec::new();
        for candidate in self.candidates {
            let is_asked_for =
                asks_of_user && candidate.is_speech && candidate.passage.speaker == Speaker::User;
            let score = score(&candidate, &weights) * if is_asked_for { REQUEST_WEIGHT } else { 1.0 };
            waiting.push((score, WordPairs::of(&candidate.passage.text), candidate));
        }
        let (mut passages, mut chosen) = (Vec::new(), Chosen::default());
        while !waiting.is_empty() {
            waiting.sort_by_cached_key(|(score, pairs, candidate)| {
                let is_leading = candidate.is_exact() && passages.len() < LEADING_EXACT;
                std::cmp::Reverse((is_leading, (score * chosen.novelty(pairs)).to_bits()))
            });
            let (_, pairs, best) = waiting.remove(0);
            chosen.add(pairs);
            passages.push(best.passage);
        }
        passages
    }
}

fn excerpt(entry: &Entry, origin: &Rc<Origin>, range: Range<usize>) -> Passage {
    let opening = if range.start > 0 { "… " } else { "" };
    let closing = if range.end < entry.text.len() { " …" } else { "" };
    Passage {
        origin: origin.clone(),
        turn: entry.turn,
        at_ms: entry.at.unwrap_or(origin.at_ms),
        speaker: entry.speaker,
        step: entry.step,
        text: [opening, entry.text[range].trim(), closing].concat(),
    }
}

fn score(candidate: &RankedPassage, weights: &[f32]) -> f32 {
    let RankedPassage { passage, counts, around, is_speech, age } = candidate;
    let length = 1.0 - LENGTH_EFFECT + LENGTH_EFFECT * passage.text.len() as f32 / PASSAGE_BYTES as f32;
    let (own_weight, around_weight) =
        if *is_speech { (1.0, NEARBY_WEIGHT) } else { (TOOL_WEIGHT, CALL_WEIGHT) };
    let of_term = |(term, (count, weight)): (usize, (&u8, &f32))| {
        let least = if around >> term & 1 == 1 { around_weight } else { 0.0 };
        let count = (f32::from(*count) * own_weight).max(least);
        weight * count / (count + SATURATION * length)
    };
    let recency = 1.0 + RECENCY_LEAN * RECENT_PASSAGES / (RECENT_PASSAGES + *age as f32);
    let own = if passage.origin.is_own { OWN_WEIGHT } else { 1.0 };
    counts.iter().zip(weights).enumerate().map(of_term).sum::<f32>() * recency * own
}

/// The logarithm of how rare a thing is. It is drawn in straight lines, which every runtime rounds alike.
pub fn rarity(frequency: u32, total: u32) -> f32 {
    let odds = 1.0 + (total.max(frequency) as f32 + 1.0) / (frequency as f32 + 0.5);
    let whole = (odds as u32).ilog2();
    whole as f32 + odds / (1_u64 << whole) as f32 - 1.0
}

/// The stretch of `text` that starts a little before `at` but not before `earliest`, cut at lines or else at words.
fn passage_around(text: &str, at: usize, earliest: usize) -> (usize, usize) {
    let latest_start = text.len().saturating_sub(PASSAGE_BYTES);
    let start = text.ceil_char_boundary(at.saturating_sub(LEAD_BYTES).min(latest_start).max(earliest));
    let end = text.floor_char_boundary(start + PASSAGE_BYTES + PASSAGE_BYTES / 8);
    let first_break =
        ['\n', ' '].into_iter().find_map(|mark| text[start..at].find(mark)).filter(|_| start > 0);
    let is_far_enough = |length: &usize| *length > PASSAGE_BYTES / 2;
    let last_break = ['\n', ' '].into_iter().find_map(|mark| text[at..end].rfind(mark).filter(is_far_enough));
    (
        first_break.map_or(start, |offset| start + offset + 1),
        last_break.filter(|_| end < text.len()).map_or(end, |length| at + length),
    )
}
