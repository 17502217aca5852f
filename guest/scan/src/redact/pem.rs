//! Private keys, which are known by their first line, their last line or their first bytes.

use super::line::next_line;
use super::look::is_base64_byte;
use super::{Span, near, run_end};
use crate::text::starts_in_escape;

/// How OpenSSH's, Ed25519's and the NIST curves' private keys start in base 64.
const OPENINGS: [&str; 6] =
    ["b3BlbnNzaC1rZXktdjE", "MC4CAQAw", "MHcCAQEE", "MIGHAgEA", "MIGTAgEA", "MIGkAgEB"];
/// Headers may stand before the data, and a line's number, a path or quotes between its lines.
const MAX_GAP_BYTES: usize = 128;

#[inline]
pub fn private_key(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    if name.ends_with("--BEGIN") {
        let start = word.end + private_label(text, word.end)?;
        data_from(text, start)
    } else if name.ends_with("--END") {
        private_label(text, word.end)?;
        let end = word.end - name.trim_start_matches(|c| c != '-').len();
        let back = data(text[..end].bytes().rev())?;
        Some(whole(text, end - back.end..end - back.start))
    } else {
        (name.len() >= 16 && is_opening(name)).then(|| data_from(text, word.start))?
    }
}

/// The length of ` RSA PRIVATE KEY-----` or the like.
fn private_label(text: &str, at: usize) -> Option<usize> {
    let (label, _) = near(text, at, 60).split_once("-----")?;
    label.contains("PRIVATE KEY").then_some(label.len() + 5)
}

/// An RSA key has version 0 after its length, where a certificate or a public key has a sequence.
fn is_opening(word: &str) -> bool {
    (word.starts_with("MII") && &word[6..9] == "IBA")
        || OPENINGS.iter().any(|opening| word.starts_with(opening))
}

fn data_from(text: &str, start: usize) -> Option<Span> {
    let ahead = data(text[start..].bytes())?;
    Some(whole(text, start + ahead.start..start + ahead.end))
}

/// The full lines, less the letter of a `\n` before them, and with the short last line if the key ends there.
fn whole(text: &str, lines: Span) -> Span {
    let start = lines.start + usize::from(starts_in_escape(text, lines.start));
    let short = next_line(text, lines.end).map(|short| run_end(text, short, is_base64_byte));
    let is_last = |end: &usize| next_line(text, *end).is_some_and(|below| text[below..].starts_with("----"));
    start..short.filter(is_last).unwrap_or(lines.end)
}

/// How far along `bytes` the full lines of a key start and end. They may run either way.
fn data(bytes: impl Iterator<Item = u8>) -> Option<Span> {
    let mut found: Option<Span> = None;
    let (mut length, mut capitals, mut dashes) = (0, 0, 0);
    for (at, byte) in bytes.chain([b'\n']).enumerate() {
        if is_base64_byte(byte) {
            (length, capitals, dashes) = (length + 1, capitals + usize::from(byte.is_ascii_uppercase()), 0);
            continue;
        }
        let is_line =
            if length < 60 { length >= 16 && capitals * 4 >= length } else { capitals * 8 >= length };
        if is_line {
            found = Some(found.map_or(at - length, |found| found.start)..at);
        }
        (length, capitals, dashes) = (0, 0, if byte == b'-' { dashes + 1 } else { 0 });
        if dashes == 5 || at - found.as_ref().map_or(0, |found| found.end) > MAX_GAP_BYTES {
            break;
        }
    }
    found
}
