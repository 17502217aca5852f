//! Tells the lines that repeat earlier ones, so that an excerpt can fold them and keep the odd one.

use super::cues::tells_of_trouble;
use crate::text::numbers::fingerprints;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use xxhash_rust::xxh64::xxh64;

/// So many lines of one form are needed to show what they are like.
pub const EXAMPLES: u32 = 3;
/// A number that has had so many values is a count or a time, and a new value of it is no news.
const FEW_VALUES: usize = 4;
const MAX_NUMBERS: usize = 16;
/// How much `OddLines` picks of lines that tell of trouble, and again of others.
const ODD_BYTES: usize = 4_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    No,
    /// It differs from earlier lines only in its numbers.
    Alike,
    Same,
}

#[derive(Default)]
pub struct Repeats {
    forms: FxHashMap<u64, LineForm>,
    lines: FxHashSet<u64>,
    /// Fingerprints of the latest line's numbers. It is a field so that its memory is used again.
    numbers: Vec<u64>,
}

/// The lines that differ only in their numbers.
#[derive(Default)]
struct LineForm {
    lines: u32,
    /// For each number in such a line, fingerprints of its first few values.
    values: Vec<Vec<u64>>,
}

impl Repeats {
    pub fn for_lines(count: usize) -> Self {
        Self { forms: FxHashMap::with_capacity_and_hasher(count, FxBuildHasher), ..Self::default() }
    }

    pub fn add(&mut self, line: &str) -> Repeat {
        let line = line.trim();
        self.numbers.clear();
        let form = self.forms.entry(fingerprints(line, &mut self.numbers)).or_default();
        form.lines += 1;
        // Most forms never repeat, so their first line is not worth holding.
        if form.lines == 1 {
            return Repeat::No;
        }
        let is_new = self.lines.insert(xxh64(line.as_bytes(), 0));
        let has_rare_value = is_new && form.add_values(&self.numbers);
        if form.lines <= EXAMPLES || has_rare_value {
            Repeat::No
        } else if is_new {
            Repeat::Alike
        } else {
            Repeat::Same
        }
    }
}

impl LineForm {
    /// Returns whether a number that seldom changes has a new value, as a status of 503 does among 200s.
    fn add_values(&mut self, numbers: &[u64]) -> bool {
        let mut has_rare_value = false;
        for (place, &value) in numbers.iter().take(MAX_NUMBERS).enumerate() {
            if place == self.values.len() {
                self.values.push(Vec::new());
            }
            let values = &mut self.values[place];
            if values.len() < FEW_VALUES && !values.contains(&value) {
                has_rare_value |= !values.is_empty() && self.lines > EXAMPLES * values.len() as u32;
                values.push(value);
            }
        }
        has_rare_value
    }
}

/// Picks the few lines of a very long paste that stand out.
#[derive(Default)]
pub struct OddLines {
    repeats: Repeats,
    follows_repeat: bool,
    trouble_bytes: usize,
    other_bytes: usize,
}

impl OddLines {
    /// It must see every line, in order.
    pub fn picks(&mut self, line: &str) -> bool {
        let is_repeat = self.repeats.add(line) != Repeat::No;
        let follows_repeat = std::mem::replace(&mut self.follows_repeat, is_repeat);
        if is_repeat {
            return false;
        }
        let picked_bytes = if tells_of_trouble(line) {
            &mut self.trouble_bytes
        } else if follows_repeat {
            &mut self.other_bytes
        } else {
            return false;
        };
        *picked_bytes += line.len();
        *picked_bytes <= ODD_BYTES
    }
}
