//! Whether a labelled value is a secret. The surer the label and the tie, the less it needs to look like one.

use super::MARK;
use super::code::{is_expression, is_identifier};
use super::label::{Label, mentions_a_secret};
use super::look::{
    digits, is_ethereum_address, is_hash_or_uuid, is_opaque, is_scrambled, is_words, looks_random,
};
use super::phrase::{is_caption, is_passphrase};
use super::placeholder::{is_description, is_placeholder};

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// `NAME=value` or `--name=value`, where a bare word is text.
    Setting,
    /// `?name=value&…`.
    Query,
    /// `name: value` or `name = value`, where a bare word may be code.
    Field,
    /// `the password is value`.
    Statement,
    /// `password value`, or a value that merely stands near its name.
    Mention,
}

pub struct Value<'a> {
    pub given: &'a str,
    /// Empty for a bare value.
    pub quote: &'a str,
    pub after: &'a str,
}

pub fn is_secret(value: &Value, label: Label, tie: Tie) -> bool {
    let given = value.given;
    if given.len() < 4 || !given.bytes().any(|byte| byte.is_ascii_alphanumeric()) {
        return label == Label::Password && is_chosen_punctuation(value, tie);
    }
    if given.contains(MARK) || is_ethereum_address(given) || is_concatenated(given) {
        return false;
    }
    // In `password: str="[redacted]"`, what is left is a type.
    if given.ends_with('=') && value.after.get(1..).is_some_and(|rest| rest.starts_with(MARK)) {
        return false;
    }
    let is_long_enough = label == Label::Password || (label != Label::Vague && given.len() >= 12);
    if is_long_enough && is_scrambled(given) && !mentions_a_secret(given) {
        return true;
    }
    let is_in_sentence = matches!(tie, Tie::Statement | Tie::Mention);
    let is_unbroken = !given.contains(' ');
    let may_be_chosen = is_unbroken || tie == Tie::Setting || !is_caption(given);
    let fits = match label {
        Label::Vague => is_key_shaped(given) && looks_random(given) && !is_hash_or_uuid(given),
        Label::Likely => is_key_shaped(given) && is_opaque(given),
        Label::Secret | Label::Token if is_in_sentence => is_unbroken && is_opaque(given),
        _ if is_words(given) => are_words_secret(value, label, tie),
        Label::Password if tie == Tie::Mention => {
            is_unbroken && given.len() >= 6 && (digits(given) > 0 || is_opaque(given))
        }
        Label::Password => may_be_chosen,
        Label::Secret => given.len() >= 6 && digits(given) < given.len() && may_be_chosen,
        Label::Token => is_unbroken && given.len() >= if digits(given) < given.len() { 6 } else { 12 },
    };
    fits && !is_placeholder(given)
        && (tie == Tie::Setting
            || !is_description(given)
            || (label == Label::Password && is_passphrase(given, 3)))
        && !is_code(value, label, tie)
}

/// A mask repeats one sign, and code without quotes may be all brackets.
fn is_chosen_punctuation(value: &Value, tie: Tie) -> bool {
    let given = value.given;
    let kinds = (b'!'..=b'~').filter(|sign| given.as_bytes().contains(sign)).count();
    let is_tied = tie == Tie::Setting || (tie != Tie::Mention && !value.quote.is_empty());
    is_tied && given.len() >= 6 && kinds >= 5 && !given.contains(' ') && !given.starts_with([',', ')', ';'])
}

/// In `"?key="+encode(name)+"&page=1"`, the quotes after the label enclose code.
fn is_concatenated(given: &str) -> bool {
    let inner = given.strip_prefix(['+', '.']).and_then(|rest| rest.strip_suffix(['+', '.']));
    inner.is_some_and(|inner| is_expression(inner.trim().trim_start_matches('$')))
}

/// Base 64 or hex, which a path or a name with a hash in it is not.
fn is_key_shaped(given: &str) -> bool {
    let has_capitals = given.contains(|c: char| c.is_ascii_uppercase());
    given.bytes().all(|byte| byte.is_ascii_alphanumeric() || (has_capitals && b"+/=_-".contains(&byte)))
        || is_hash_or_uuid(given)
}

fn are_words_secret(value: &Value, label: Label, tie: Tie) -> bool {
    let given = value.given;
    let is_long_enough = label == Label::Password || given.len() >= if tie == Tie::Field { 10 } else { 6 };
    is_long_enough
        && match tie {
            Tie::Setting | Tie::Query => true,
            Tie::Field if label == Label::Token => {
                !value.quote.is_empty() && !given.contains([' ', '_', '.']) && is_passphrase(given, 4)
            }
            Tie::Field if value.quote.is_empty() => !goes_on(value.after),
            Tie::Field => !is_caption(given),
            Tie::Statement if value.quote.is_empty() => is_passphrase(given, 3),
            Tie::Statement => (given.len() >= 6 && !given.contains([' ', '_'])) || is_passphrase(given, 2),
            Tie::Mention => !value.quote.is_empty() && given.contains(' ') && is_passphrase(given, 3),
        }
}

/// Whether a plain word is only the start of a sentence or an expression.
fn goes_on(after: &str) -> bool {
    let Some(rest) = after.strip_prefix(' ') else { return after.starts_with(',') };
    let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    let is_next_field = length > 0 && rest[length..].starts_with(['=', ':']);
    !(is_next_field || &rest[..length] == "and" || rest.is_empty() || rest.starts_with([' ', '#', '\n']))
}

fn is_code(value: &Value, label: Label, tie: Tie) -> bool {
    let given = value.given;
    // In `"password: " + given + "\n"`, the first quote after the label ends a string.
    let is_between_strings = given.starts_with([' ', ',', ')', ';'])
        || (given.starts_with(['+', '.']) && given.ends_with(['+', '.']));
    match value.quote {
        _ if is_between_strings && !value.quote.is_empty() => true,
        "`" if given.contains(' ') && tie != Tie::Setting => true,
        "" | "`" if matches!(tie, Tie::Setting | Tie::Query) => {
            is_expression(given) && (given.contains(['(', '[']) || mentions_a_secret(given))
        }
        "" | "`" => is_expression(given) || is_identifier(given, value.after, label),
        _ => false,
    }
}
