//! Whether a value without quotes is a piece of a program.

use super::label::{Label, mentions_a_secret};
use super::look::{digits, is_technical_number, is_wordy};

/// The identifier that `given` starts with, and the rest.
fn split_identifier(given: &str) -> Option<(&str, &str)> {
    let given = given.trim_start_matches(['&', '\'', '*', '!', '@', ':', '(', '.', '[', ']']);
    let length = given.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let (name, rest) = given.split_at(length);
    let is_terse = digits(name) == 0 && (name.len() < 12 || rest.starts_with(['(', '.']));
    let is_readable = name.len() <= 4 || is_terse || is_wordy(name) || mentions_a_secret(name);
    (name.starts_with(|c: char| !c.is_ascii_digit()) && is_readable).then_some((name, rest))
}

/// People end a password with a year or a count. Programmers' numbers are short, or sizes in bits.
fn has_long_number(text: &str) -> bool {
    numbers(text).any(|number| number.len() > 2 && !is_technical_number(number.as_bytes()))
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

/// A call, an index, a generic type or a member.
pub fn is_expression(given: &str) -> bool {
    let Some((_, rest)) = split_identifier(given) else { return false };
    let is_bracket = |c| matches!(c, '(' | '[' | '<' | '{');
    let (path, arguments) = rest.split_at(rest.find(is_bracket).unwrap_or(rest.len()));
    let member = [".", "::", "->", "?.", "!."].iter().find_map(|sign| path.strip_prefix(sign));
    let is_path = member.map_or(matches!(path, "" | "!") && !arguments.is_empty(), |member| {
        split_identifier(member).is_some() && !has_long_number(member)
    });
    let runs_on = |pair: &[u8]| {
        (b")]}".contains(&pair[0]) && pair[1].is_ascii_alphanumeric())
            || (pair[0] == b'<' && pair[1].is_ascii_digit())
    };
    is_path && !rest.contains(['@', '#', '^', '~']) && !rest.as_bytes().windows(2).any(runs_on)
}

/// A variable or a type, as its spelling or the punctuation `after` it shows.
pub fn is_identifier(given: &str, after: &str, label: Label) -> bool {
    let Some((name, rest)) = split_identifier(given) else { return false };
    let follower = if rest.is_empty() { after } else { rest };
    let is_in_list = follower.starts_with([',', ';', ')', '}']) || follower.starts_with(" }");
    let has_sigil = given.starts_with(['&', '*', '@', '(']);
    let is_whole = rest.trim_start_matches(['?', '!']).is_empty();
    if digits(name) > 0 {
        // `Uint8Array` is a type, but `Gr8ful` may be a password.
        let is_technical = numbers(name).all(|number| is_technical_number(number.as_bytes()));
        return (is_technical && (is_in_list || (is_whole && (has_sigil || label == Label::Token))))
            || (is_in_list && mentions_a_secret(name) && !has_long_number(name));
    }
    let is_compound =
        name.contains('_') || (name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase));
    is_in_list || (is_whole && (has_sigil || is_compound || rest == "?" || mentions_a_secret(name)))
}
