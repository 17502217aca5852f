//! Secrets in the HTTP headers `Authorization` and `Cookie`.

use super::label::{Label, ends_with_any, is_among};
use super::line::{after_spaces, next_line};
use super::value::{bare_end, secret};
use super::verdict::Tie;
use super::{Span, is_word_byte, run_end};

const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "key", "digest"];
const MAX_COOKIES: usize = 16;

pub fn secret_in_header(text: &str, name: &str, start: usize) -> Option<Span> {
    let inner = run_end(text, start, |byte| b"\"'\\`".contains(&byte));
    let word_end = run_end(text, inner, |byte| is_word_byte(byte) || byte == b'.');
    if is_among(&text[inner..word_end], SCHEMES) {
        let credential = next_line(text, word_end).unwrap_or_else(|| after_spaces(text, word_end));
        return (credential > word_end).then(|| secret(text, credential, Label::Token, Tie::Field))?;
    }
    if ends_with_any(name, &["cookie"]) && text[word_end..].starts_with('=') {
        return cookies(text, inner);
    }
    secret(text, start, Label::Token, Tie::Field)
}

/// From the first opaque value to the last.
fn cookies(text: &str, mut at: usize) -> Option<Span> {
    let mut found: Option<Span> = None;
    for _ in 0..MAX_COOKIES {
        let name_end = run_end(text, at, |byte| is_word_byte(byte) || byte == b'.');
        if !text[name_end..].starts_with('=') {
            break;
        }
        let value = secret(text, name_end + 1, Label::Token, Tie::Mention);
        at = value.as_ref().map_or_else(|| bare_end(text, name_end + 1, 64, Tie::Mention), |value| value.end);
        if let Some(value) = value {
            found = Some(found.map_or(value.start, |first| first.start)..value.end);
        }
        if !text[at..].starts_with("; ") {
            break;
        }
        at += 2;
    }
    found
}
