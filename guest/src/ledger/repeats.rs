//! Tells the lines that repeat earlier ones, so that an excerpt can fold them and keep the odd one.

use super::cues::tells_of_trouble;
use crate::text::fingerprint;
use rustc_hash::{FxHashMap, FxHashSet};

/// So many lines of one form are needed to show what they are like.
const EXAMPLES: u32 = 3;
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
    /// How many lines have had each form.
    forms: FxHashMap<u64, u32>,
    lines: FxHashSet<u64>,
}

impl Repeats {
    pub fn add(&mut self, line: &str) -> Repeat {
        let line = line.trim();
        let count = self.forms.entry(form(line)).or_default();
        *count += 1;
        let is_new = self.lines.insert(fingerprint(line));
        match () {
            () if *count <= EXAMPLES => Repeat::No,
            () if is_new => Repeat::Alike,
            () => Repeat::Same,
        }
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
        let picked_bytes = match () {
            () if is_repeat => return false,
            () if tells_of_trouble(line) => &mut self.trouble_bytes,
            () if follows_repeat => &mut self.other_bytes,
            () => return false,
        };
        *picked_bytes += line.len();
        *picked_bytes <= ODD_BYTES
    }
}

/// A fingerprint of the words that have no digit. So times, counts, ids and padding make no difference.
fn form(line: &str) -> u64 {
    let words = line.as_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit));
    words.fold(0, |form: u64, word| form.rotate_left(7) ^ fingerprint(word))
}
