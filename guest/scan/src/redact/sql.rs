//! Passwords that SQL sets.

use super::label::{Label, has_word};
use super::line::{after_spaces, next_line, word_before};
use super::value::secret;
use super::verdict::{Tie, Value, is_secret};
use super::{Span, near, near_before, run_end};

const REACH_BYTES: usize = 80;
const MAX_STRING_BYTES: usize = 256;

/// `IDENTIFIED BY …`, perhaps with a plugin's name between the two words.
pub fn after_identified(text: &str, word: &Span) -> Option<Span> {
    let clause = near(text, word.end, REACH_BYTES).to_ascii_lowercase();
    let by = clause.find(" by ").filter(|at| *at == 0 || clause.starts_with(" with "))?;
    let start = after_spaces(text, word.end + by + " by ".len());
    // Oracle also takes a bare word.
    let first_word = clause[by + " by ".len()..].split(' ').next()?;
    let may_be_bare = is_in_statement(text, word) && !has_word("random password values", first_word);
    string(text, start).or_else(|| may_be_bare.then(|| secret(text, start, Label::Password, Tie::Setting))?)
}

/// `WITH PASSWORD '…'`, `SET PASSWORD FOR … = '…'`, `PASSWORD('…')` and `password = crypt('…', …)`.
#[inline]
pub fn after_password(text: &str, word: &Span) -> Option<Span> {
    text[word.clone()].eq_ignore_ascii_case("password").then(|| after_keyword(text, word))?
}

fn after_keyword(text: &str, word: &Span) -> Option<Span> {
    let mut at = next_line(text, word.end).unwrap_or_else(|| after_spaces(text, word.end));
    if near(text, at, 4).eq_ignore_ascii_case("for ") && has_word("set", word_before(text, word.start)) {
        at += near(text, at, REACH_BYTES).find('=')?;
    }
    at = after_spaces(text, at + usize::from(text[at..].starts_with('=')));
    let function_end = at + run_end(near(text, at, 9), 0, |byte| byte.is_ascii_alphanumeric());
    let function = if function_end == at { &text[word.clone()] } else { &text[at..function_end] };
    let is_call = text[function_end..].starts_with('(') && has_word("password crypt md5 sha1 sha2", function);
    string(text, if is_call { function_end + 1 } else { at }).filter(|_| is_in_statement(text, word))
}

fn is_in_statement(text: &str, word: &Span) -> bool {
    let mut earlier = near_before(text, word.start, REACH_BYTES).split([' ', '"', '\n']);
    earlier.any(|word| has_word("create alter update grant", word) || word == "SET")
}

/// The content of the string at `at`, if it is a secret. A shell's command may have escaped its quotes.
fn string(text: &str, at: usize) -> Option<Span> {
    let at = at + usize::from(text[at..].starts_with("N'") || text[at..].starts_with("E'"));
    let quote = ["'", "\\'", "$$"].into_iter().find(|quote| text[at..].starts_with(quote))?;
    let start = at + quote.len();
    let reach = near(text, start, MAX_STRING_BYTES).split('\n').next()?;
    let mut length = reach.find(quote)?;
    // Two quotes stand for one.
    while length > 0 && reach[length..].starts_with("''") {
        length += 2 + reach[length + 2..].find('\'')?;
    }
    let value = Value { given: &reach[..length], quote, after: "" };
    is_secret(&value, Label::Password, Tie::Setting).then_some(start..start + length)
}
