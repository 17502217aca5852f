//! Passes over plain words, 16 bytes at a time. Whatever the other modules look for must leave a
//! clue here.

use super::is_word_byte;
use wide::u8x16;

const BLOCK: usize = 16;
/// Three letters of each word that leads to a secret, as rare as can be in other words: `ecr` is in "secret".
const STEMS: [&[u8; 3]; 18] = [
    b"pas", b"ecr", b"tok", b"key", b"uth", b"ede", b"oki", b"sig", b"pat", b"dsn", b"alt", b"enh", b"nnw",
    b"lav", b"alu", b"efa", b"rer", b"tif",
];
/// The first two letters share a byte, which saves a third of the comparisons for a few needless stops.
const FOLDED_STEMS: [[u8x16; 2]; STEMS.len()] = {
    let mut folded = [[u8x16::ZERO; 2]; STEMS.len()];
    let mut at = 0;
    while at < STEMS.len() {
        let [first, second, third] = *STEMS[at];
        folded[at] = [
            u8x16::from_array([(first << 3).wrapping_add(second); BLOCK]),
            u8x16::from_array([third; BLOCK]),
        ];
        at += 1;
    }
    folded
};

/// The first place from `from` on where a secret or its label may start. It is inside no word.
pub fn next(bytes: &[u8], from: usize) -> usize {
    let (mut at, mut word_length) = (from, 0);
    while let Some(window) = bytes.get(at.wrapping_sub(2)..).and_then(<[u8]>::first_chunk) {
        let (clues, words) = look_at(window);
        if word_length + words.trailing_ones() >= BLOCK as u32 {
            break;
        }
        if clues != 0 {
            at += clues.trailing_zeros() as usize;
            break;
        }
        (at, word_length) = (at + BLOCK, words.leading_ones());
    }
    at - bytes[from..at].iter().rev().take_while(|byte| is_word_byte(**byte)).count()
}

/// Which bytes of a block are clues, and which are in words. It has two bytes before it and one after.
fn look_at(window: &[u8; BLOCK + 3]) -> (u16, u16) {
    let shifted = |by: usize| u8x16::from_array(*window[by..].first_chunk().expect("the window is wider"));
    let (second_last, last, block, following) = (shifted(0), shifted(1), shifted(2), shifted(3));
    let is = |bytes: u8x16, byte: u8| bytes.simd_eq(u8x16::splat(byte));
    let within =
        |bytes: u8x16, low: u8, high: u8| bytes.max(u8x16::splat(low)).min(u8x16::splat(high)).simd_eq(bytes);
    let lower = |bytes: u8x16| bytes | u8x16::splat(0x20);
    let is_word = |bytes| {
        within(lower(bytes), b'a', b'z') | within(bytes, b'0', b'9') | is(bytes, b'_') | is(bytes, b'-')
    };

    let (first, second, third) = (lower(second_last), lower(last), lower(block));
    let folded = (0..3).fold(first, |sum, _| sum + sum) + second;
    let stem = FOLDED_STEMS.iter().fold(is(second, b'p') & is(third, b'w'), |found, stem| {
        found | (folded.simd_eq(stem[0]) & third.simd_eq(stem[1]))
    });
    let address = (is(block, b':') & is(following, b'/')) | is(last, b'@');
    let flag = is(block, b'-') & (is(is_word(last), 0) | is(last, b'-'));
    // Arrows, boxes and typographic quotes start with 0xE2, and no label does.
    let foreign = within(block, 0xC0, 0xFF) & !is(block, 0xE2);
    ((stem | address | flag | foreign).to_bitmask() as u16, is_word(block).to_bitmask() as u16)
}
