//! A part of the index, for up to 256 pieces. It is written once, and replaced as a whole.
//!
//! It maps the hash of each stem to the pieces that hold it. Words with the same initials share a shard, so a
//! query reads one shard for each of its words, and finds there the words that are spelt almost like it.

use super::Entry;
use crate::host::json;
use crate::host::problem::Result;
use crate::record::entries;
use crate::store::Store;
use crate::text::fingerprint;
use crate::text::words::{each_word, initials, stem};
use rustc_hash::FxHashMap;
use std::fmt::Write;

pub const MAX_PIECES: usize = 256;
const KEY_DIGITS: usize = 10;

/// A byte that picks the shard, 31 bits of the stem's hash, and a bit that is set for what people said.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    pub fn of(word: &str) -> Self {
        let shard = fingerprint(initials(word).to_be_bytes()) >> 8 & 0xff;
        Self(shard << 32 | (fingerprint(stem(word)) >> 16 & 0xffff_fffe))
    }

    pub fn in_speech(self) -> Self {
        Self(self.0 | 1)
    }
}

/// Each key with the number of a piece that holds it.
pub type Postings = Vec<(Key, u8)>;

/// Finds the keys of pieces. It remembers each word's, since stemming is slow.
#[derive(Default)]
pub struct Keys {
    by_word: FxHashMap<u64, Seen>,
    pieces: u32,
}

struct Seen {
    key: Key,
    /// The last piece that had the word from a tool, and the last that had it in speech.
    in_piece: [u32; 2],
}

impl Keys {
    /// A key may come several times, once for each form of its word.
    pub fn of_piece(&mut self, piece: &[u8]) -> Vec<Key> {
        const MAX_REMEMBERED: usize = 200_000;
        if self.by_word.len() > MAX_REMEMBERED {
            self.by_word.clear();
        }
        self.pieces += 1;
        let mut keys = Vec::new();
        for entry in entries(piece, |_, _| true) {
            let is_speech = entry.speaker.is_speech();
            each_word(&entry.text, &mut |_, word| {
                let new = || Seen { key: Key::of(word), in_piece: [0; 2] };
                let Seen { key, in_piece } = self.by_word.entry(fingerprint(word)).or_insert_with(new);
                if std::mem::replace(&mut in_piece[usize::from(is_speech)], self.pieces) != self.pieces {
                    keys.push(if is_speech { key.in_speech() } else { *key });
                }
            });
        }
        keys
    }
}

pub struct Segment {
    folder: String,
    pub entries: Vec<Entry>,
}

impl Segment {
    /// Returns None if it is damaged, or still being written.
    pub async fn open(store: &Store, folder: String) -> Result<Option<Self>> {
        let entries = store.read_json::<Vec<Entry>>(&format!("{folder}/pieces")).await?;
        Ok(entries.filter(|entries| entries.len() <= MAX_PIECES).map(|entries| Self { folder, entries }))
    }

    /// The list of pieces is written last, so a segment that a crash cut short does not count.
    pub async fn write(
        store: &Store,
        folder: String,
        entries: Vec<Entry>,
        mut postings: Postings,
    ) -> Result<Self> {
        let segment = Self { folder, entries };
        postings.sort_unstable();
        postings.dedup();
        let mut shards = vec![String::new(); segment.shards()];
        for run in postings.chunk_by(|a, b| a.0 == b.0) {
            let shard = &mut shards[segment.shard_of(run[0].0)];
            _ = write!(shard, "{:0KEY_DIGITS$x}", run[0].0.0);
            shard.extend(
                run.iter()
                    .flat_map(|(_, piece)| [piece >> 4, piece & 0xf])
                    .filter_map(|digit| char::from_digit(digit.into(), 16)),
            );
            shard.push('\n');
        }
        for (number, shard) in shards.into_iter().enumerate() {
            store.write(&format!("{}/{number}", segment.folder), shard).await?;
        }
        store.write(&format!("{}/pieces", segment.folder), json::write(&segment.entries)).await?;
        Ok(segment)
    }

    pub async fn remove(&self, store: &Store) -> Result<()> {
        store.remove(&format!("{}/pieces", self.folder)).await?;
        store.remove(&self.folder).await
    }

    fn shards(&self) -> usize {
        self.entries.len().div_ceil(4).next_power_of_two()
    }

    pub fn shard_of(&self, key: Key) -> usize {
        (key.0 >> 32) as usize % self.shards()
    }

    /// Returns None if it is gone.
    pub async fn read_shard(&self, store: &Store, number: usize) -> Result<Option<Shard>> {
        Ok(store.read(&format!("{}/{number}", self.folder)).await?.map(Shard))
    }

    /// Returns None if a shard is gone.
    pub async fn postings(&self, store: &Store) -> Result<Option<Postings>> {
        let mut postings = Vec::new();
        for number in 0..self.shards() {
            let Some(shard) = self.read_shard(store, number).await? else { return Ok(None) };
            for (key, pieces) in shard.0.split(|byte| *byte == b'\n').filter_map(parse_line) {
                postings.extend(pieces.map(|piece| (key, piece)));
            }
        }
        Ok(Some(postings))
    }
}

/// Sorted lines, each of a key and its pieces, in hexadecimal.
pub struct Shard(Vec<u8>);

impl Shard {
    pub fn pieces_with(&self, key: Key) -> Vec<u8> {
        let (mut start, mut end) = (0, self.0.len());
        while start < end {
            let middle = start.midpoint(end);
            let line_start =
                memchr::memrchr(b'\n', &self.0[start..middle]).map_or(start, |at| start + at + 1);
            let line_end = memchr::memchr(b'\n', &self.0[middle..end]).map_or(end, |at| middle + at);
            match parse_line(&self.0[line_start..line_end]) {
                Some((found, pieces)) if found == key => return pieces.collect(),
                Some((found, _)) if found > key => end = line_start,
                _ => start = line_end + 1,
            }
        }
        Vec::new()
    }
}

fn parse_line(line: &[u8]) -> Option<(Key, impl Iterator<Item = u8>)> {
    let number = |digits: &[u8]| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    let (key, pieces) = line.split_at_checked(KEY_DIGITS)?;
    Some((Key(number(key)?), pieces.chunks(2).filter_map(move |digits| Some(number(digits)? as u8))))
}
