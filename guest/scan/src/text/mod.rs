//! Measuring, cutting and splitting text in any language.

pub mod names;
pub mod needles;
pub mod numbers;
pub mod sieve;
pub mod terms;
pub mod time;
pub mod words;

use crate::redact::redact;
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::iter::Peekable;
use std::str::Chars;
use wide::u8x16;

/// Bytes that are not UTF-8 become U+FFFD.
pub fn from_bytes(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// Length in UTF-16 units, which is what hosts count and never less than the characters.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // A character that takes two units starts with this byte, or a higher one.
    const WIDE_START: u8 = 0xF0;
    let has_wide = |block: &&[u8; 16]| {
        let block = u8x16::from_array(**block);
        block.max(u8x16::splat(WIDE_START)).simd_eq(block).any()
    };
    let count_wide = |bytes: &[u8]| bytes.iter().filter(|byte| **byte >= WIDE_START).count();
    let (blocks, rest) = text.as_bytes().as_chunks();
    let wide_in_blocks: usize = blocks.iter().filter(has_wide).map(|block| count_wide(block)).sum();
    text.chars().count() + wide_in_blocks + count_wide(rest)
}

/// As `split_inclusive('\n')`, with a quicker search.
pub fn lines_with_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |at| at + 1));
        (!line.is_empty()).then_some(line)
    })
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
    if text.as_bytes()[..room].is_ascii() {
        return &text[..room];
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
    let (start, last_third) = kept.as_bytes().split_at(kept.len() * 2 / 3);
    let boundary = BOUNDARIES.iter().map(|mark| mark.as_bytes()).find_map(|mark| {
        let at = memchr::memrchr_iter(mark[0], last_third).find(|at| last_third[*at..].starts_with(mark))?;
        Some(start.len() + at + mark.len())
    });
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

/// Fits `text` to `room` by dropping its start, at a line if one is near, with a mark if it was cut.
pub fn clip_start(text: &str, room: usize) -> Cow<'_, str> {
    if head(text, room).len() == text.len() {
        return text.into();
    }
    let Some(room) = room.checked_sub(2) else { return "".into() };
    let end = tail(text, room);
    let boundary = ['\n', ' '].into_iter().find_map(|mark| end.find(mark).filter(|at| *at <= end.len() / 2));
    format!("… {}", end[boundary.unwrap_or(0)..].trim_start()).into()
}

/// `text` on one line, clipped to `room`.
pub fn one_line(text: &str, room: usize) -> String {
    if text.len() <= room && text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    let mut line = String::with_capacity(text.len().min(room));
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > room && width(&line) > room {
            break;
        }
    }
    clip(&line, room).into_owned()
}

/// Drops terminal escape sequences and control characters, and ends lines with line feeds.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() && c != '\n' && c != '\t';
    // Each control character beyond ASCII begins with this byte, as a few printable ones do.
    const HIGH_CONTROL: u8 = 0xC2;
    let is_suspect = |byte: &u8| *byte == HIGH_CONTROL || (byte.is_ascii() && is_control(char::from(*byte)));
    let has_control = |block: &[u8; 16]| {
        let (block, byte) = (u8x16::from_array(*block), u8x16::splat);
        let is_low =
            block.min(byte(0x1F)).simd_eq(block) ^ block.simd_eq(byte(b'\n')) ^ block.simd_eq(byte(b'\t'));
        (is_low | block.simd_eq(byte(0x7F)) | block.simd_eq(byte(HIGH_CONTROL))).any()
    };
    let (blocks, rest) = text.as_bytes().as_chunks();
    if !blocks.iter().any(has_control) && !rest.iter().any(is_suspect) {
        return text.into();
    }
    let mut clean = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => skip_escape(&mut chars),
            '\r' if chars.peek() != Some(&'\n') => clean.push('\n'),
            c if is_control(c) => {}
            c => clean.push(c),
        }
    }
    clean.into()
}

/// Unicode's bidirectional controls, with which a text can show in another order than it has.
pub fn is_directional(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Passes over what follows an escape character. No sequence runs past its line, so a broken one costs little.
fn skip_escape(chars: &mut Peekable<Chars>) {
    match chars.next_if(|c| "[]PX^_()".contains(*c)) {
        Some('[') => {
            while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
            chars.next_if(|c| ('@'..='~').contains(c));
        }
        Some('(' | ')') => _ = chars.next_if(char::is_ascii_alphanumeric),
        // A string for the terminal, such as a title, a link or a write to the clipboard.
        Some(_) => while chars.next_if(|c| !c.is_control()).is_some() {},
        None => _ = chars.next_if(|c| "\\78=>c".contains(*c)),
    }
}

/// Makes text fit to keep and to show. Escape codes go first, since one could hide a secret from redaction.
pub fn clean(text: &str) -> Cow<'_, str> {
    match printable(text) {
        Cow::Borrowed(text) => redact(text),
        Cow::Owned(text) => redact(&text).into_owned().into(),
    }
}

/// What follows the last slash of either kind.
pub fn file_name(path: &str) -> &str {
    path.bytes().rposition(|byte| byte == b'/' || byte == b'\\').map_or(path, |at| &path[at + 1..])
}

/// What stands between the first `open` and the `close` after it.
pub fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}

/// FNV-1a. Stored ledgers hold these values, so the function must never change.
pub fn fingerprint(bytes: impl AsRef<[u8]>) -> u64 {
    bytes.as_ref().iter().copied().fold(EMPTY_FINGERPRINT, fingerprint_with)
}

const EMPTY_FINGERPRINT: u64 = 0xcbf2_9ce4_8422_2325;

#[inline(always)]
fn fingerprint_with(earlier: u64, byte: u8) -> u64 {
    (earlier ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
}

/// The first hexadecimal digits of the SHA-256 of `text`.
pub fn digest(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text)).chars().take(digits).collect()
}

/// The SHA-256 of a text that comes a line at a time.
#[derive(Default)]
pub struct Checksum(Sha256);

impl Checksum {
    /// Adds a line feed too.
    pub fn add_line(&mut self, line: &[u8]) {
        self.0.update(line);
        self.0.update(b"\n");
    }

    pub fn digits(&self) -> String {
        format!("{:x}", self.0.clone().finalize())
    }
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

/// A size for the eye: "812 bytes", "40 KB", "1.5 GB".
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} bytes"),
        1_000..999_500 => format!("{} KB", (bytes + 500) / 1_000),
        999_500..999_950_000 => {
            format!("{}.{} MB", (bytes + 50_000) / 1_000_000, (bytes + 50_000) / 100_000 % 10)
        }
        _ => {
            format!("{}.{} GB", (bytes + 50_000_000) / 1_000_000_000, (bytes + 50_000_000) / 100_000_000 % 10)
        }
    }
}

/// `whole` times `percent`, without overflow.
pub fn percent_of(whole: u32, percent: u32) -> u32 {
    u32::try_from(u64::from(whole) * u64::from(percent) / 100).unwrap_or(u32::MAX)
}
