//! Passes over plain words, 16 bytes at a time. Whatever `shapes` or `labelled` looks for must
//! leave a clue here.

use super::is_word_byte;
use wide::u8x16;

const BLOCK: usize = 16;
/// The last two letters of each label that may stand in a sentence, as "password" does.
const PROSE_ENDINGS: [&[u8; 2]; 9] = [b"rd", b"se", b"rt", b"ha", b"ed", b"en", b"et", b"er", b"ey"];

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

    let sign = b"=:\"'\\>*`.\t".iter().fold(u8x16::ZERO, |found, sign| found | is(block, *sign));
    let spaced_sign = is(following, b'=') | is(following, b':') | is(following, b' ');
    let prose = PROSE_ENDINGS.iter().fold(u8x16::ZERO, |found, ending| {
        found | (is(lower(second_last), ending[0]) & is(lower(last), ending[1]))
    });
    let after_word = is_word(last) & (sign | (is(block, b' ') & (spaced_sign | prose)));
    let flag = is(block, b'-') & is(is_word(last), 0);
    ((after_word | flag | within(block, 0xC0, 0xFF)).to_bitmask() as u16, is_word(block).to_bitmask() as u16)
}
