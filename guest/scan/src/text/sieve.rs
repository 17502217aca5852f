//! Finds where a text may hold one of a few words, 16 bytes at a time. Claude Code interprets
//! WebAssembly, and there it takes a second to split a megabyte into words.

use wide::u8x16;

const BLOCK: usize = 16;

/// How every form of a word begins, in lower-case ASCII.
pub struct Opening {
    pub initials: [u8; 2],
    /// A word of two letters passes without it, since it may be half of a compound.
    pub third: Option<u8>,
}

pub struct Sieve {
    /// The three letters of each opening, and a mask that is full if any third will do.
    openings: Vec<[u8x16; 4]>,
    padded: Vec<u8>,
    lowered: Vec<u8>,
}

impl Sieve {
    pub fn new(openings: &[Opening]) -> Self {
        let lanes = |Opening { initials: [first, second], third }: &Opening| {
            [*first, *second, third.unwrap_or(0), if third.is_some() { 0 } else { 0xff }].map(u8x16::splat)
        };
        Self { openings: openings.iter().map(lanes).collect(), padded: Vec::new(), lowered: Vec::new() }
    }

    /// Returns the places where a word with one of the openings may start, and the text in ASCII lower case.
    pub fn scan(&mut self, text: &str) -> (Vec<usize>, &[u8]) {
        self.padded.clear();
        self.padded.push(0);
        self.padded.extend_from_slice(text.as_bytes());
        self.padded.extend_from_slice(&[0; BLOCK + 2]);
        self.lowered.clear();
        self.lowered.extend_from_slice(&self.padded);

        let (case_bit, last_letter) = (u8x16::splat(0x20), u8x16::splat(25));
        let is_from = |bytes: u8x16, first: u8| {
            let offset = bytes - u8x16::splat(first);
            offset.min(last_letter).simd_eq(offset)
        };
        let (mut starts, mut at) = (Vec::new(), 0);
        while let (Some(window), Some(lowered)) =
            (self.padded[at..].first_chunk::<{ BLOCK + 3 }>(), self.lowered[at..].first_chunk_mut::<BLOCK>())
        {
            let shifted =
                |by: usize| u8x16::from_array(*window[by..].first_chunk().expect("the window is wider"));
            let (before, first, third) = (shifted(0), shifted(1), shifted(3));
            *lowered = (first | is_from(first, b'A') & case_bit).to_array();
            let (folded, second, is_short) = (first | case_bit, shifted(2) | case_bit, !is_from(third, b'a'));
            let mut opens = u8x16::ZERO;
            for [one, two, three, any] in &self.openings {
                opens |=
                    folded.simd_eq(*one) & second.simd_eq(*two) & (third.simd_eq(*three) | is_short | *any);
            }
            let mut places = (opens & !(is_from(before, b'a') & is_from(first, b'a'))).to_bitmask();
            while places != 0 {
                starts.push(at + places.trailing_zeros() as usize);
                places &= places - 1;
            }
            at += BLOCK;
        }
        (starts, &self.lowered[..text.len()])
    }
}
