//! Which entries of a segment hold which words. An entry is one piece of one log.
//!
//! A word's key is three hashes: of its first three letters, of its first four, and of its stem. Lines are sorted by
//! key, so the words that begin alike lie together. That finds the start of a hash, and the words one slip away.

use crate::log::entries;
use crate::text::fingerprint;
use crate::text::words::{each_word, stem};
use rustc_hash::FxHashMap;

/// Six bits to a character, in an alphabet that sorts as the numbers do.
const ZERO: u8 = b'0';
pub const KEY_CHARS: usize = 7;
const KEY_BITS: u32 = 42;
/// What a posting takes below its key: the entry's number, and a bit for what people said.
const ENTRY_BITS: u32 = 22;
const MAX_REMEMBERED_WORDS: usize = 200_000;

/// The start of the keys that are looked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lookup(Vec<u8>);

fn key_of_stem(stem: &str) -> u64 {
    let start = |letters: usize| stem.char_indices().nth(letters).map_or(stem, |(end, _)| &stem[..end]);
    let hash = |text: &str, bits: u32| fingerprint(text).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits);
    hash(start(3), 12) << 30 | hash(start(4), 12) << 18 | hash(stem, 18)
}

fn key_chars(key: u64) -> [u8; KEY_CHARS] {
    std::array::from_fn(|at| ZERO + (key >> (KEY_BITS - 6 * (at as u32 + 1)) & 63) as u8)
}

impl Lookup {
    /// Any form of the word.
    pub fn word(word: &str) -> Self {
        Self(key_chars(key_of_stem(&stem(word))).into())
    }

    /// The words that may begin so, and some others. None if it is too short to tell.
    pub fn start(start: &str) -> Option<Self> {
        let start = start.to_lowercase();
        let chars = match start.chars().count() {
            0..3 => return None,
            3 => 2,
            _ => 4,
        };
        Some(Self(key_chars(key_of_stem(&start))[..chars].into()))
    }

    pub fn shard(&self, shards: usize) -> usize {
        shard_of(&self.0, shards)
    }
}

/// `shards` is at most 4,096.
pub fn shard_of(key: &[u8], shards: usize) -> usize {
    let digit = |at: usize| usize::from(key.get(at).map_or(0, |byte| byte.wrapping_sub(ZERO) & 63));
    ((digit(0) << 6 | digit(1)) * shards) >> 12
}

/// An entry that holds a word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub entry: u32,
    pub is_in_speech: bool,
}

/// Gathers the postings of pieces. It remembers each word's key, since stemming is slow.
#[derive(Default)]
pub struct Collector {
    by_word: FxHashMap<u64, Seen>,
    postings: Vec<u64>,
}

struct Seen {
    key: u64,
    /// The last entry that had the word from a tool, and the last that had it in speech.
    in_entry: [Option<u32>; 2],
}

impl Collector {
    /// Returns whether every line could be read.
    pub fn add(&mut self, entry: u32, piece: &[u8]) -> bool {
        if self.by_word.len() > MAX_REMEMBERED_WORDS {
            self.by_word.clear();
        }
        let mut is_sound = true;
        for line in entries(piece) {
            let Ok(line) = line else {
                is_sound = false;
                continue;
            };
            let is_speech = line.speaker.is_speech();
            each_word(&line.text, &mut |_, word| {
                let new = || Seen { key: key_of_stem(&stem(word)), in_entry: [None; 2] };
                let Seen { key, in_entry } = self.by_word.entry(fingerprint(word)).or_insert_with(new);
                if in_entry[usize::from(is_speech)].replace(entry) != Some(entry) {
                    self.postings.push(*key << ENTRY_BITS | u64::from(entry) << 1 | u64::from(is_speech));
                }
            });
        }
        is_sound
    }

    /// Sorted lines, each of a key and its postings.
    pub fn into_lines(mut self) -> Vec<u8> {
        self.postings.sort_unstable();
        let (mut lines, mut postings) = (Vec::new(), Vec::new());
        for run in self.postings.chunk_by(|one, other| one >> ENTRY_BITS == other >> ENTRY_BITS) {
            let posting = |bits: &u64| Posting {
                entry: (bits % (1 << ENTRY_BITS)) as u32 >> 1,
                is_in_speech: bits & 1 == 1,
            };
            postings.clear();
            postings.extend(run.iter().map(posting));
            write_line(&mut lines, &key_chars(run[0] >> ENTRY_BITS), &postings);
        }
        lines
    }
}

/// `postings` are sorted. Each is written as its distance from the one before, five bits to a character.
pub fn write_line(lines: &mut Vec<u8>, key: &[u8], postings: &[Posting]) {
    lines.extend(key);
    let mut last_entry = 0;
    for same_entry in postings.chunk_by(|one, other| one.entry == other.entry) {
        let Posting { entry, is_in_speech } = same_entry[same_entry.len() - 1];
        let mut rest = (entry - last_entry) << 1 | u32::from(is_in_speech);
        while rest >= 32 {
            lines.push(ZERO + 32 + (rest & 31) as u8);
            rest >>= 5;
        }
        lines.push(ZERO + rest as u8);
        last_entry = entry;
    }
    lines.push(b'\n');
}

pub fn postings_of(line: &[u8]) -> impl Iterator<Item = Posting> {
    let (mut entry, mut number, mut shift) = (0_u32, 0_u32, 0);
    line.iter().skip(KEY_CHARS).filter_map(move |byte| {
        let digit = u32::from(byte.wrapping_sub(ZERO));
        number |= (digit & 31).wrapping_shl(shift);
        shift += 5;
        if digit >= 32 {
            return None;
        }
        entry = entry.wrapping_add(number >> 1);
        let is_in_speech = number & 1 == 1;
        (number, shift) = (0, 0);
        Some(Posting { entry, is_in_speech })
    })
}

/// The postings of every line of a shard whose key begins as `lookup` does.
pub fn find(shard: &[u8], Lookup(start): &Lookup) -> Vec<Posting> {
    let (mut low, mut high) = (0, shard.len());
    while low < high {
        let middle = low.midpoint(high);
        let line_start = memchr::memrchr(b'\n', &shard[low..middle]).map_or(low, |at| low + at + 1);
        let line_end = memchr::memchr(b'\n', &shard[middle..high]).map_or(high, |at| middle + at);
        if shard[line_start..line_end] < start[..] { low = line_end + 1 } else { high = line_start }
    }
    let lines = crate::log::lines(shard.get(low..).unwrap_or_default());
    lines.take_while(|line| line.starts_with(start)).flat_map(postings_of).collect()
}
