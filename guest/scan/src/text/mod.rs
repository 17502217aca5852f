//! Measuring, cutting and splitting text in any language.

pub mod names;
pub mod terms;
pub mod time;

use sha2::{Digest, Sha256};
use std::borrow::Cow;
use wide::u8x16;

/// Length in UTF-16 units, which is what hosts count and never less than the characters.
pub fn width(text: &str) -> usize {
    match text.chars().count() {
        chars if chars == text.len() => chars,
        chars => chars + text.bytes().filter(|byte| *byte >= 0xF0).count(),
    }
}

/// A token is about four ASCII characters, two of another alphabet, or one CJK character.
pub fn estimate_tokens(text: &str) -> u32 {
    let quarters = text.len() + (text.len() - text.chars().count()) / 2;
    u32::try_from(quarters.div_ceil(4)).unwrap_or(u32::MAX)
}

/// Whether the word at `start` has an escape's letter glued to it, as `\tretry_count` in printed JSON.
pub(crate) fn starts_in_escape(text: &str, start: usize) -> bool {
    matches!(text.as_bytes().split_at(start), ([.., b'\\'], [b'n' | b'r' | b't', ..]))
}

/// The longest start of `text` that is at most `room` wide.
pub fn head(text: &str, room: usize) -> &str {
    if text.len() <= room {
        return text;
    }
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > room
    });
    end.map_or(text, |(at, _)| &text[..at])
}

/// The longest end of `text` that is at most `room` wide.
pub fn tail(text: &str, room: usize) -> &str {
    let mut used = 0;
    let start = text.char_indices().rfind(|(_, c)| {
        used += c.len_utf16();
        used > room
    });
    start.map_or(text, |(at, c)| &text[at + c.len_utf8()..])
}

const BOUNDARIES: [&str; 6] = ["\n", ". ", "。", ", ", "，", " "];

/// Fits `text` to `room`, ending on a line, a sentence or a word, with a mark if it was cut.
pub fn clip(text: &str, room: usize) -> Cow<'_, str> {
    if head(text, room).len() == text.len() {
        return text.into();
    }
    let Some(room) = room.checked_sub(2) else { return "".into() };
    let kept = head(text, room);
    let boundary = BOUNDARIES
        .iter()
        .find_map(|mark| kept.rfind(mark).filter(|at| *at >= kept.len() * 2 / 3).map(|at| at + mark.len()));
    format!("{} …", kept[..boundary.unwrap_or(kept.len())].trim_end()).into()
}

/// As `clip`, but keeps the end too, where a message says what comes next.
pub fn clip_middle(text: &str, room: usize) -> Cow<'_, str> {
    if room < 200 || head(text, room).len() == text.len() {
        return clip(text, room);
    }
    let end = tail(text, room / 3);
    let boundary = BOUNDARIES
        .iter()
        .find_map(|mark| end.find(mark).filter(|at| *at <= end.len() / 2).map(|at| at + mark.len()));
    let end = end[boundary.unwrap_or(0)..].trim_start();
    format!("{}\n{end}", clip(&text[..text.len() - end.len()], room - width(end) - 1)).into()
}

/// `text` on one line, clipped to `room`.
pub fn one_line(text: &str, room: usize) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
        if line.len() > room && width(&line) > room {
            break;
        }
    }
    clip(&line, room).into_owned()
}

/// Drops terminal escape sequences and control characters, and ends lines with line feeds.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_ascii_control() && c != '\n' && c != '\t';
    let has_control = |block: &[u8; 16]| {
        let (block, byte) = (u8x16::from_array(*block), u8x16::splat);
        let is_low =
            block.min(byte(0x1F)).simd_eq(block) ^ block.simd_eq(byte(b'\n')) ^ block.simd_eq(byte(b'\t'));
        (is_low | block.simd_eq(byte(0x7F))).any()
    };
    let (blocks, rest) = text.as_bytes().as_chunks();
    if !blocks.iter().any(has_control) && !rest.iter().any(|byte| is_control(char::from(*byte))) {
        return text.into();
    }
    let mut clean = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' if chars.next_if_eq(&'[').is_some() => _ = chars.find(|c| ('@'..='~').contains(c)),
            '\r' if chars.peek() != Some(&'\n') => clean.push('\n'),
            c if is_control(c) => {}
            c => clean.push(c),
        }
    }
    clean.into()
}

/// What stands between the first `open` and the `close` after it.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// FNV-1a. Stored ledgers hold these values, so the function must never change.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> u64 {
    bytes
        .as_ref()
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3))
}

/// The first hexadecimal digits of the SHA-256 of `text`.
pub fn digest(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text)).chars().take(digits).collect()
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A token count for the eye: "950", "158k", "1.5m".
pub fn short_number(number: u32) -> String {
    let tenths = |unit: u32, suffix: &str| match (number + unit / 20) / (unit / 10) {
        tenths if tenths % 10 == 0 => format!("{}{suffix}", tenths / 10),
        tenths => format!("{}.{}{suffix}", tenths / 10, tenths % 10),
    };
    match number {
        0..1_000 => number.to_string(),
        1_000..10_000 => tenths(1_000, "k"),
        10_000..999_500 => format!("{}k", (number + 500) / 1_000),
        999_500..100_000_000 => tenths(1_000_000, "m"),
        _ => format!("{}m", number / 1_000_000),
    }
}

/// `whole` times `percent`, without overflow.
pub fn percent_of(whole: u32, percent: u32) -> u32 {
    u32::try_from(u64::from(whole) * u64::from(percent) / 100).unwrap_or(u32::MAX)
}
