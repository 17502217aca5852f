//! The words of a text as a search sees them.

use super::terms::is_unspaced;
use rust_stemmers::{Algorithm, Stemmer};

/// A longer run of letters is a hash or a key, and is known by its start.
const MAX_STEM_BYTES: usize = 24;
/// Other alphabets have no stemmer here, so their words are compared by this many characters.
const OTHER_STEM_CHARS: usize = 5;

/// Calls `each` with the place and the text of every word, part of an identifier, and pair of unspaced characters.
pub fn each_word<'a>(text: &'a str, each: &mut dyn FnMut(usize, &'a str)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(skipped) =
        bytes[at..].iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    {
        let start = at + skipped;
        at = if bytes[start].is_ascii() { ascii_part_end(bytes, start) } else { start };
        if bytes.get(at).is_none_or(u8::is_ascii) {
            each(start, &text[start..at]);
            continue;
        }
        let letters =
            text[at..].chars().take_while(|c| !is_drawing(*c) && !is_unspaced(*c) && c.is_alphanumeric());
        at += letters.map(char::len_utf8).sum::<usize>();
        if at > start {
            each(start, &text[start..at]);
            continue;
        }
        let mut chars = text[at..].chars();
        let (first, second) = (chars.next().unwrap_or_default(), chars.next());
        at += first.len_utf8();
        if let Some(second) = second.filter(|second| is_unspaced(first) && is_unspaced(*second)) {
            each(start, &text[start..at + second.len_utf8()]);
        }
    }
}

/// Tools print arrows and boxes on every line, and Unicode's table of letters is slow to search.
fn is_drawing(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}')
}

/// `parseHTTPHeader` has three parts.
fn ascii_part_end(bytes: &[u8], start: usize) -> usize {
    let run_end = |from: usize, belongs: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| belongs(byte)).count()
    };
    let capitals_end = run_end(start, u8::is_ascii_uppercase);
    if capitals_end > start + 1
        && bytes
            .get(capitals_end..capitals_end + 2)
            .is_some_and(|next| next.iter().all(u8::is_ascii_lowercase))
    {
        return capitals_end - 1;
    }
    run_end(capitals_end, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// What the forms of a word have in common. Indexes hold these, so a change here needs a new version of the index.
pub fn stem(word: &str) -> String {
    let lower = word.to_lowercase();
    match lower.is_ascii() {
        true => Stemmer::create(Algorithm::English).stem(&lower[..lower.len().min(MAX_STEM_BYTES)]).into(),
        false => lower.chars().take(OTHER_STEM_CHARS).collect(),
    }
}

/// The first two letters in lower case, which a word shares with its other forms. It is quick to compare.
pub fn initials(word: &str) -> u16 {
    match word.as_bytes() {
        [first, second, ..] if first.is_ascii() && second.is_ascii() => {
            u16::from_be_bytes([first.to_ascii_lowercase(), second.to_ascii_lowercase()])
        }
        _ => word
            .chars()
            .take(2)
            .flat_map(char::to_lowercase)
            .fold(0, |all: u16, c| all.wrapping_mul(251).wrapping_add(c as u16)),
    }
}
