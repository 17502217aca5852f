//! Secrets that a program declares: with a type between the name and the value, or through PHP's `define`.

use super::assignment::fallback;
use super::label::{Label, has_word, mentions_a_secret};
use super::line::{after_spaces, next_line};
use super::value::{closing_quote, is_quoted, secret};
use super::verdict::Tie;
use super::{Span, is_word_byte, near, near_before, run_end};

const MAX_TYPE_BYTES: usize = 48;
/// Where no colon marks a type, as in Go, SQL and Visual Basic, it starts with one of these.
const BARE_TYPES: &str = "string as text varchar nvarchar varchar2 char constant";

/// `at` is just after the name.
pub fn after_type(text: &str, at: usize, label: Label) -> Option<Span> {
    let at = after_spaces(text, at);
    let (kind, _) = near(text, at, MAX_TYPE_BYTES).split_once('=')?;
    let is_marked = kind.starts_with('[') || (kind.starts_with(':') && !kind.starts_with("::"));
    let is_type = match is_marked {
        true => is_one_type(kind),
        false => {
            has_word(BARE_TYPES, &kind[..run_end(kind, 0, is_word_byte)]) && kind.split(' ').count() <= 4
        }
    };
    let is_closed = kind.matches(['[', '<', '(']).count() == kind.matches([']', '>', ')']).count();
    if !is_type || !is_closed || kind.contains(['\n', '"']) {
        return None;
    }
    literal(text, at + kind.len() + 1, label)
}

/// As opposed to a sentence, or to a type and the next parameter.
fn is_one_type(kind: &str) -> bool {
    let outside_brackets = kind.split(['[', '<']).next().unwrap_or(kind);
    let words = outside_brackets.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).count();
    outside_brackets.chars().all(|c| c.is_ascii_alphanumeric() || " _&'()?|.:*".contains(c))
        && outside_brackets.matches(':').count() != 2
        && (words <= 1 || outside_brackets.contains(['|', '&']))
}

/// The string at `at` or on the next line, which may be wrapped, as in `String::from("…")`.
pub fn literal(text: &str, at: usize, label: Label) -> Option<Span> {
    let start = next_line(text, at).unwrap_or_else(|| after_spaces(text, at));
    let reach = near(text, start, MAX_TYPE_BYTES);
    let wrapper = reach.split_once(['(', ' ']).map(|(name, _)| name).filter(|name| is_wrapper(name));
    let start = start + wrapper.map_or(0, |name| name.len() + 1);
    is_quoted(text, start).then(|| secret(text, start, label, Tie::Field))?
}

fn is_wrapper(name: &str) -> bool {
    let wrappers = "String::from SecretStr SecretString SecretString::from SecretString::new Secret::new Some []byte \
        ConvertTo-SecureString";
    wrappers.split(' ').any(|wrapper| wrapper == name)
}

pub fn is_in_define(text: &str, name: &Span) -> bool {
    let call = near_before(text, name.start, 24).trim_end_matches(['\'', '"', ' ', '\t', '\n']);
    call.strip_suffix('(').is_some_and(|function| function.trim_end().ends_with("define"))
}

/// `at` is just after the comma of `define('NAME', …)`.
pub fn defined(text: &str, at: usize, label: Label) -> Option<Span> {
    let start = next_line(text, at).unwrap_or_else(|| after_spaces(text, at));
    let Some(quote) = ["'", "\""].into_iter().find(|quote| text[start..].starts_with(quote)) else {
        return fallback(text, start, label);
    };
    let value = start + 1..closing_quote(text, start + 1, quote)?;
    // WordPress makes its keys and salts of every printable character, with spaces too.
    let symbols = text[value.clone()].matches(|c| "!#$%^&*~|<>{}[]+;`".contains(c)).count();
    let may_be_name = label != Label::Password && mentions_a_secret(&text[value.clone()]);
    match value.len() >= 32 && symbols >= 5 {
        true => Some(value),
        false => secret(text, start, label, if may_be_name { Tie::Field } else { Tie::Setting }),
    }
}
