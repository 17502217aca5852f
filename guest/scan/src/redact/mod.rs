//! Removes secrets from text, in one pass over its words.

mod clues;
mod label;
mod labelled;
mod shapes;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use shapes::looks_random;

const MARK: &str = "[redacted]";

/// `text` with each secret replaced by a mark. Hashes, UUIDs, paths and code stay.
pub fn redact(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut clean = String::new();
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let (end, secret) = if is_word_byte(byte) {
            let end = run_end(text, at, is_word_byte);
            (end, shapes::secret(text, at..end).or_else(|| labelled::secret(text, at..end)))
        } else if byte >= 0xC0 {
            (at + 1, labelled::secret_after_foreign_label(text, at))
        } else {
            (at + 1, None)
        };
        at = end;
        if let Some(secret) = secret {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(MARK);
            (copied, at) = (secret.end, secret.end);
        } else if bytes.get(at).is_some_and(|byte| byte.is_ascii() && !is_word_byte(*byte)) {
            at = clues::next(bytes, at + 1);
        }
    }
    if copied == 0 {
        return text.into();
    }
    clean.push_str(&text[copied..]);
    clean.into()
}

/// Bytes of `text`.
type Span = Range<usize>;

fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Where the run of bytes that starts at `start` ends.
#[inline(always)]
fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = &text.as_bytes()[start..];
    start + rest.iter().position(|byte| !belongs(*byte)).unwrap_or(rest.len())
}

/// Up to `reach` bytes of the line before `at`.
fn line_before(text: &str, at: usize, reach: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(reach))..at];
    near.rsplit('\n').next().unwrap_or(near)
}
