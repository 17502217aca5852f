//! How much a text adds to those that were chosen before it.

use crate::text::fingerprint;
use crate::text::words::each_word;
use rustc_hash::FxHashSet;

/// Two texts that are nearly the same may differ in the one value that matters.
const LEAST_NOVELTY: f32 = 0.1;

/// A fingerprint of each word of a text with the one before it.
pub struct WordPairs(Vec<u64>);

impl WordPairs {
    pub fn of(text: &str) -> Self {
        let (mut pairs, mut previous) = (Vec::new(), 0_u64);
        each_word(text, &mut |_, word| {
            let word = fingerprint(word);
            pairs.push(previous.rotate_left(17) ^ word);
            previous = word;
        });
        Self(pairs)
    }
}

#[derive(Default)]
pub struct Chosen(FxHashSet<u64>);

impl Chosen {
    /// This is 1 for a text that is all new, and never 0.
    pub fn novelty(&self, WordPairs(pairs): &WordPairs) -> f32 {
        let new = pairs.iter().filter(|pair| !self.0.contains(*pair)).count();
        LEAST_NOVELTY + (1.0 - LEAST_NOVELTY) * new as f32 / pairs.len().max(1) as f32
    }

    pub fn add(&mut self, WordPairs(pairs): WordPairs) {
        self.0.extend(pairs);
    }
}
