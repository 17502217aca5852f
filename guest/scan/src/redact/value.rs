//! Where the value after a label ends, and whether it is a secret or code.

use super::Span;
use super::label::{Label, is_among};
use super::shapes::{is_hash_or_uuid, looks_random};

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// `NAME=value` or `--name value`, where a bare word is text.
    Shell,
    /// `name: value` or `name = value`, where a bare word may be code.
    Field,
    /// `the password is value`.
    Prose,
}

#[rustfmt::skip]
const NON_VALUES: &[&str] = &[
    "true", "false", "null", "none", "nil", "undefined", "string", "str", "text", "bool", "boolean", "number",
    "optional", "required", "await", "self", "this", "value", "empty", "bytes", "varchar", "missing", "invalid",
    "incorrect", "include", "omit", "inherit", "same-origin", "argon2", "argon2id", "bcrypt", "scrypt", "pbkdf2",
    "sha256", "sha512", "base64",
];

/// Text that stands for a secret: a variable, a template or a mark.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    is_variable
        || (value.starts_with(['<', '{', '[']) && (digits(value) == 0 || value.contains(['>', '}', ']'])))
        || ["%s", "your-", "your_", "YOUR_"].iter().any(|start| value.starts_with(start))
        || value.chars().all(|c| "*x.…-".contains(c))
        || NON_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

pub fn bare_value(text: &str, start: usize, label: Label) -> Span {
    let ends = if label == Label::Password { "\"'`\\" } else { "\"'`<>\\,;&()[]{}" };
    let rest = &text[start..text.floor_char_boundary(start + 8192)];
    // Scripts without spaces go on with their sentence straight after a value.
    let belongs = |c: char| (c.is_ascii_graphic() && !ends.contains(c)) || ('À'..='ɏ').contains(&c);
    let mut given = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
    let starts_next_field = |at: &usize| given[*at..].starts_with("</") || is_field_of_a_list(&given[*at..]);
    given = &given
        [..given.match_indices(['<', ';']).map(|(at, _)| at).find(starts_next_field).unwrap_or(given.len())];
    let is_group = |group: &str| group.len() == 4 && group.bytes().all(|byte| byte.is_ascii_lowercase());
    // A mail provider's app password comes as four groups of four letters.
    if let Some(groups) = rest.get(..19).filter(|groups| is_group(given) && groups.split(' ').all(is_group)) {
        given = groups;
    }
    start..start + given.trim_end_matches(['.', ',', ';', ')', '}', ':']).len()
}

/// `;Name=`, as in a connection string.
fn is_field_of_a_list(text: &str) -> bool {
    text.strip_prefix(';').is_some_and(|rest| rest.trim_start_matches(char::is_alphabetic).starts_with('='))
}

pub fn value(text: &str, start: usize, label: Label, tie: Tie) -> Option<Span> {
    let rest = &text[start..text.floor_char_boundary(start + 8192)];
    let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
    let quoted = quote.and_then(|quote| {
        let length = rest[quote.len()..].split('\n').next()?.find(quote)?;
        Some(start + quote.len()..start + quote.len() + length)
    });
    let span = quoted.clone().unwrap_or_else(|| bare_value(text, start + quote.map_or(0, str::len), label));
    let given = &text[span.clone()];
    let is_path = ["/", "./", "../", "~/", "http:", "https:"].iter().any(|start| given.starts_with(start))
        || (given.contains('/')
            && given.bytes().all(|byte| byte.is_ascii_lowercase() || b"/._-".contains(&byte)));
    let is_caption = given.contains(' ') && given.contains("assword");
    if given.len() < 4 || is_placeholder(given) || is_caption || (is_path && !looks_random(given)) {
        return None;
    }
    let is_literal = quoted.is_some() || tie == Tie::Shell;
    if !is_literal && is_code(given, &text[span.end..]) {
        return None;
    }
    let has_digit = digits(given) > 0;
    let has_letter = given.bytes().any(|byte| byte.is_ascii_alphabetic());
    let is_opaque = (has_digit && has_letter && !given.contains(' ')) || looks_random(given);
    let is_secret = match (label, tie) {
        (Label::Password, Tie::Prose) => {
            given.len() >= 6 && (has_digit || is_opaque || quoted.is_some() && !given.contains(' '))
        }
        (Label::Password, _) => is_literal || has_digit || is_opaque || !is_sentence(&text[span.end..]),
        (Label::Token, Tie::Prose) => is_opaque && given.len() >= 12,
        (Label::Token, Tie::Shell) => has_letter && given.len() >= 6,
        (Label::Token, _) if is_literal => {
            has_letter && !given.contains(' ') && given.len() >= if is_opaque { 6 } else { 12 }
        }
        (Label::Token, _) => is_opaque && given.len() >= 8,
        (Label::Likely, _) => {
            is_opaque && given.len() >= 12 && (digits(given) >= 3 || !given.contains(['_', '-', '.']))
        }
        (Label::Vague, _) => looks_random(given) && !is_hash_or_uuid(given),
    };
    is_secret.then_some(span)
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// Whether a bare value is an expression, a type or a variable.
fn is_code(given: &str, after: &str) -> bool {
    let name_length =
        given.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.:&?*".contains(byte)).count();
    let (name, rest) = given.split_at(name_length);
    let follower = if rest.is_empty() { after } else { rest };
    let is_wordy = digits(name) == 0;
    const NAMES: &[&str] = &["pass", "passwd", "password", "pwd", "secret"];
    let is_compound = name.bytes().skip(1).any(|byte| byte == b'_' || byte.is_ascii_uppercase());
    let repeats_name = is_among(name, NAMES)
        || (is_compound && NAMES.iter().any(|word| name.to_ascii_lowercase().contains(word)));
    let is_member =
        name.split_once(['.', ':']).is_some_and(|(owner, _)| digits(owner) == 0 && digits(name) < 4);
    !looks_random(given)
        && !name.is_empty()
        && (is_member
            || (follower.starts_with(['(', '[']) && (is_wordy || name.ends_with("64")))
            || (is_wordy
                && (repeats_name
                    || follower.starts_with([',', ';', ')', '<'])
                    || follower.starts_with(" }"))))
}

/// Whether a plain word after `password:` goes on as a sentence.
fn is_sentence(after: &str) -> bool {
    let next_word = after.strip_prefix(' ').and_then(|rest| rest.split_whitespace().next());
    next_word.is_some_and(|word| word.starts_with(char::is_lowercase) && word != "and" && !word.contains('='))
}
