//! Removes secrets from text.
//!
//! Time is linear. A finder judges what lies within a fixed reach of its word. It reads further only through a
//! run that no other word leads to, or through a secret, which the scan then skips.

mod assignment;
mod clues;
mod code;
mod declaration;
mod exposure;
mod flag;
mod header;
mod label;
mod line;
mod look;
mod pair;
mod pem;
mod phrase;
mod placeholder;
mod prose;
mod shapes;
mod sql;
mod table;
mod url;
mod value;
mod verdict;

use std::borrow::Cow;
use std::ops::Range;

pub use exposure::Exposure;
pub(crate) use look::looks_random;

const MARK: &str = "[redacted]";
/// Without a bound, a text that uncovered one more secret on each pass would take quadratic time.
const MAX_PASSES: usize = 6;

/// `text` with each secret replaced by a mark. Hashes, UUIDs, paths and code stay.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::from(text);
    // A pass skips what lies between a label and its value, and a mark can bring a label within reach of
    // another value. So only a pass that finds nothing shows that the text is clean.
    for _ in 0..MAX_PASSES {
        let secrets = secrets(&text);
        if secrets.is_empty() {
            break;
        }
        text = marked(&text, &secrets).into();
    }
    text
}

/// In order, and apart from one another.
fn secrets(text: &str) -> Vec<Span> {
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if is_word_byte(byte) {
            let word = at..run_end(text, at, is_word_byte);
            match by_shape(text, &word).or_else(|| by_label(text, &word)) {
                Some(secret) => add_with_sequels(&mut secrets, text, secret),
                None => secrets.extend(table::column(text, &word)),
            }
            at = word.end;
        } else {
            if byte >= 0xC0
                && let Some(secret) = prose::after_foreign_label(text, at)
            {
                add_with_sequels(&mut secrets, text, secret);
            }
            at += 1;
        }
        at = secrets.last().map_or(at, |last| last.end.max(at));
        if bytes.get(at).is_some_and(|byte| byte.is_ascii() && !is_word_byte(*byte)) {
            at = clues::next(bytes, at + 1);
        }
    }
    secrets
}

fn add_with_sequels(secrets: &mut Vec<Span>, text: &str, first: Span) {
    for mut secret in std::iter::successors(Some(first), |secret| shapes::sequel(text, secret)) {
        // A secret that is known by what follows it reaches back over what was found in it.
        while let Some(earlier) = secrets.pop_if(|earlier| earlier.end > secret.start) {
            secret = earlier.start.min(secret.start)..earlier.end.max(secret.end);
        }
        secrets.push(secret);
    }
}

fn by_shape(text: &str, word: &Span) -> Option<Span> {
    let found = match text.as_bytes()[word.end..] {
        [b':', b'/', b'/', ..] => url::in_url(text, word.end + 3),
        [b'(', ..] => url::in_go_dsn(text, word),
        _ => None,
    };
    found
        .or_else(|| pem::private_key(text, word))
        .or_else(|| (word.len() >= 16).then(|| shapes::key(text, word))?)
}

fn by_label(text: &str, word: &Span) -> Option<Span> {
    if text.as_bytes()[word.start] == b'-'
        && let Some(secret) = flag::after_flag(text, word)
    {
        return Some(secret);
    }
    sql::after_password(text, word)
        .or_else(|| assignment::after_name(text, word))
        .or_else(|| prose::after_word(text, word))
}

fn marked(text: &str, secrets: &[Span]) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        clean.extend([&text[copied..secret.start], MARK]);
        copied = secret.end;
    }
    clean + &text[copied..]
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

/// Up to `reach` bytes from `at` on.
fn near(text: &str, at: usize, reach: usize) -> &str {
    &text[at..text.floor_char_boundary(at + reach)]
}

/// Up to `reach` bytes before `at`.
fn near_before(text: &str, at: usize, reach: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(reach))..at]
}
