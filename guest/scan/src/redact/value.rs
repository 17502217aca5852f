//! Where the value after a label starts and ends.

use super::label::Label;
use super::line::{after_spaces, ends_line, next_line};
use super::look::{is_scrambled, is_wordy};
use super::verdict::{Tie, Value, is_secret};
use super::{Span, near, run_end};

/// A value without quotes is judged by so many bytes, since many labels may lead into one long run.
const JUDGED_BYTES: usize = 64;

/// The value at `start`, without its quotes, if it is a secret.
pub fn secret(text: &str, start: usize, label: Label, tie: Tie) -> Option<Span> {
    let (quote, start) = opening_quote(text, start);
    if !quote.is_empty()
        && let Some(end) = closing_quote(text, start, quote)
    {
        let value = Value { given: &text[start..end], quote, after: &text[end + quote.len()..] };
        return is_secret(&value, label, tie).then_some(start..end);
    }
    let end = app_password_end(text, start).unwrap_or_else(|| bare_end(text, start, JUDGED_BYTES, tie));
    // Dots that are taken for a full stop may be an ellipsis, which shows that the value is only a sample.
    let given = &text[start..if text[end..].starts_with("...") { end + 3 } else { end }];
    is_secret(&Value { given, quote: "", after: &text[end..] }, label, tie)
        .then(|| start..end.max(bare_end(text, start, text.len(), tie)))
}

/// The same for a value that may stand on the next line instead.
pub fn secret_here_or_below(text: &str, start: usize, label: Label, tie: Tie) -> Option<Span> {
    let after_opener = run_end(near(text, start, 2), 0, |byte| b"|>-(".contains(&byte));
    let Some(below) = next_line(text, start + after_opener) else { return secret(text, start, label, tie) };
    // A sentence may leave a blank line after its colon. After `=`, a blank line means that there is no value.
    let below = next_line(text, below).filter(|_| text[..start].ends_with(':')).unwrap_or(below);
    if is_quoted(text, below) {
        return secret(text, below, label, Tie::Field).filter(|found| ends_line(text, found.end));
    }
    // The next line may as well be the next setting, or the next thought.
    let line = &text[below..bare_end(text, below, JUDGED_BYTES, tie)];
    let is_alone =
        line.len() > JUDGED_BYTES / 2 || tie == Tie::Statement || ends_line(text, below + line.len());
    (is_alone && !is_field(line)).then(|| secret(text, below, label, Tie::Mention))?
}

/// Whether it is a name with a value of its own. Padding and a jumble's punctuation are no signs.
pub fn is_field(given: &str) -> bool {
    given
        .trim_end_matches('=')
        .split_once(['=', ':'])
        .is_some_and(|(name, _)| is_wordy(name) || !is_scrambled(given))
}

pub fn is_quoted(text: &str, at: usize) -> bool {
    !opening_quote(text, at).0.is_empty()
}

/// The quote at `at`, if any, and where the text after it starts. `b"…"` and the like count as quoted.
fn opening_quote(text: &str, at: usize) -> (&'static str, usize) {
    let rest = text[at..].strip_prefix(['b', 'r', 'f', 'L', '@']).unwrap_or(&text[at..]);
    let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
    quote.map_or(("", at), |quote| (quote, text.len() - rest.len() + quote.len()))
}

/// The search ends at the next quote of its kind, where the next such search would start at the earliest.
pub fn closing_quote(text: &str, start: usize, quote: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = start;
    while !bytes.get(at..)?.starts_with(quote.as_bytes()) {
        match bytes.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    Some(at)
}

/// A mail provider's app password comes as four groups of four letters.
fn app_password_end(text: &str, start: usize) -> Option<usize> {
    let groups = text.get(start..start + 19)?;
    let fits = |(at, byte): (usize, u8)| if at % 5 == 4 { byte == b' ' } else { byte.is_ascii_lowercase() };
    let end = start + groups.len();
    let is_last = || text[after_spaces(text, end)..].chars().next().is_none_or(|c| c == '\n');
    (groups.bytes().enumerate().all(fits) && is_last()).then_some(end)
}

/// A secret may hold any punctuation, so it ends only where something else plainly starts.
pub fn bare_end(text: &str, start: usize, reach: usize, tie: Tie) -> usize {
    let rest = near(text, start, reach);
    let ends = |(at, c): &(usize, char)| {
        let after = || &text.as_bytes()[start + at + 1..];
        match c {
            'a'..='z' | 'A'..='Z' | '0'..='9' => false,
            '&' | '#' if tie == Tie::Query => true,
            '&' | ';' | ',' => (*c == '&' && after().starts_with(b"&")) || starts_field(after()),
            '"' | '`' => true,
            '\'' => !after().first().is_some_and(u8::is_ascii_alphanumeric),
            '\\' => after().first().is_none_or(|byte| b"nrt\"'\\ \n".contains(byte)),
            '<' => after().starts_with(b"/"),
            // Scripts without spaces go on with their sentence straight after a value.
            _ => !c.is_ascii_graphic() && !('À'..='ɏ').contains(c),
        }
    };
    let given = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)];
    let unopened = [('(', ')'), ('[', ']'), ('{', '}')]
        .map(|(open, close)| if given.contains(open) { '.' } else { close });
    start + given.trim_end_matches(|c| matches!(c, '.' | ',' | ';' | ':') || unopened.contains(&c)).len()
}

/// `Name=`, as in a connection string or a form's body.
fn starts_field(text: &[u8]) -> bool {
    let length = text.iter().take_while(|byte| byte.is_ascii_alphabetic() || **byte == b'_').count();
    length >= 3 && text.get(length) == Some(&b'=')
}
