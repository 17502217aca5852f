//! Secrets that are given to a name: assignments, fields, defaults and answers to prompts.

use super::label::{Label, ends_with_any, is_among, is_variable, key_label, label};
use super::line::{after_spaces, last_word, next_line, word_before};
use super::value::{is_quoted, secret, secret_here_or_below};
use super::verdict::Tie;
use super::{Span, declaration, header, is_word_byte, near, near_before, pair, phrase, run_end};

/// Each gives the string after it to a name that has no value yet.
const FALLBACKS: [&str; 10] = [") { ", "||", "??", "?:", " or ", " = ", "default=", "_or(", "orElse(", "|_|"];

pub fn after_name(text: &str, word: &Span) -> Option<Span> {
    match text.as_bytes()[word.end..] {
        [b'=' | b':' | b'"' | b'\'' | b'\\' | b'>' | b'*' | b'`' | b'(' | b'|' | 0xEF, ..]
        | [b'{', b'"', ..]
        | [b' ' | b'\t', b'=' | b':' | b'|' | b'?' | b' ', ..] => after_label(text, word),
        [b'[', b']' | b'0'..=b'9', ..] | [b' ', b's' | b'A' | b'N' | b'V' | b'T' | b'C' | b'v', ..] => {
            declaration::after_type(text, word.end, label(&text[word.clone()])?)
        }
        _ => None,
    }
}

/// Of a word that may take its meaning from the words before it.
pub fn label_in_context(text: &str, word: &Span) -> Option<Label> {
    let name = &text[word.clone()];
    if name.eq_ignore_ascii_case("key") && text[..word.start].ends_with(' ') {
        let kind = word_before(text, word.start);
        return if is_among(kind, &["public"]) { None } else { key_label(kind).or(Some(Label::Vague)) };
    }
    label(name)
}

/// `value` and `default` stand for the name beside them, or for the block that they are in.
fn owner<'a>(text: &'a str, word: &Span) -> Option<&'a str> {
    match &text[word.clone()] {
        "value" | "Value" | "VALUE" | "ParameterValue" => {
            Some(pair::name_of(text, word).unwrap_or_else(|| word_before(text, word.start)))
        }
        "default" | "Default" => block_name(near_before(text, word.start, 400)),
        _ => None,
    }
}

/// The name of the block, in braces or in YAML, that is open at the end of `before`.
fn block_name(before: &str) -> Option<&str> {
    let mut depth = 0;
    let opens = |at: &usize| {
        match before.as_bytes()[*at..] {
            [b'}', ..] => depth += 1,
            [b'{', ..] if depth > 0 => depth -= 1,
            [b'{', ..] | [b':', b'\n', ..] => return depth == 0,
            _ => {}
        }
        false
    };
    let opening = memchr::memrchr3_iter(b'{', b'}', b':', before.as_bytes()).find(opens)?;
    Some(last_word(&before[..opening]))
}

fn after_label(text: &str, word: &Span) -> Option<Span> {
    let label = match owner(text, word) {
        Some(owner) => label(owner).filter(|label| *label != Label::Vague)?,
        None => label_in_context(text, word)?,
    };
    let at = after_spaces(text, run_end(text, word.end, |byte| b"\"'\\*`]".contains(&byte)));
    let (name, before) = (&text[word.clone()], &text[..word.start]);
    let literal = |start, tie| {
        let start = after_spaces(text, start);
        is_quoted(text, start).then(|| secret(text, start, label, tie))?
    };
    match text.as_bytes()[at..] {
        [b'=' | b'!', b'=', ..] => literal(run_end(text, at + 1, |byte| byte == b'='), Tie::Mention),
        [b':', b':', ..] => None,
        [b':', ..] if before.ends_with("${") => shell_default(text, at + 1, label),
        // Tools print `path: message`, and test runners `PASS: name`.
        [b':', ..] if before.ends_with('/') || name == "PASS" => None,
        [b':', b'=', ..] | [b'=', b'>', ..] => after_sign(text, word, at + 2, label),
        [b':', ..] => {
            declaration::after_type(text, word.end, label).or_else(|| after_sign(text, word, at + 1, label))
        }
        [b'=', ..] => after_sign(text, word, at + 1, label),
        [0xEF, 0xBC, 0x9A, ..] => after_sign(text, word, at + '：'.len_utf8(), label),
        // In `https://<user>:<token>@host`, the brackets are no element's.
        [b'>', b'@' | b':' | b'/', ..] if !near(text, at, 200).contains("</") => None,
        [b'>', ..] if before.ends_with('<') => secret(text, at + 1, label, Tie::Setting),
        [b'>', ..] if at > word.end => {
            secret(text, at + 1, label, Tie::Mention).filter(|found| text[found.end..].starts_with("</"))
        }
        [b',', ..] if declaration::is_in_define(text, word) => declaration::defined(text, at + 1, label),
        [b'{', b'"', ..] => literal(at + 1, Tie::Field).filter(|found| text[found.end..].starts_with("\"}")),
        [b'(', ..] if name.starts_with("set") || name.starts_with("with") => literal(at + 1, Tie::Field),
        [b',', ..] if before.ends_with("(\"") || before.ends_with("('") => {
            let tie = if is_variable(name) { Tie::Field } else { Tie::Mention };
            literal(at + 1, tie)
                .filter(|found| !is_variable_name(&text[found.clone()]))
                .or_else(|| fallback(text, at + 1, label))
        }
        [b'|', b' ', ..] => {
            let cell = secret(text, after_spaces(text, at + 1), label, Tie::Mention);
            cell.filter(|found| near(text, found.end, 3).contains('|'))
        }
        [b')' | b'|' | b'?', ..] => fallback(text, at, label),
        _ => None,
    }
}

fn is_variable_name(given: &str) -> bool {
    given.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}

/// `sign_end` is just after the `=` or `:` that follows the name.
fn after_sign(text: &str, word: &Span, sign_end: usize, label: Label) -> Option<Span> {
    let (name, before) = (&text[word.clone()], &text[..word.start]);
    let start = after_spaces(text, sign_end + if text[sign_end..].starts_with("** ") { 2 } else { 0 });
    let sign = &text[word.end..sign_end];
    if sign == "=" && start > sign_end && next_line(text, start).is_none() && is_variable(name) {
        return None;
    }
    if ends_with_any(name, &["authorization", "cookie"]) {
        return header::secret_in_header(text, name, start);
    }
    let is_whole_line = || {
        let end = run_end(text, start, is_word_byte);
        end == text.len() || text[end..].starts_with('\n')
    };
    let (label, tie) = match sign {
        "=" if before.ends_with(['?', '&']) => {
            (if label == Label::Vague { Label::Likely } else { label }, Tie::Query)
        }
        "=" if is_variable(name) || before.ends_with(';') || name.starts_with("--") => (label, Tie::Setting),
        ":" if is_variable(name) && name.contains('_') && is_whole_line() => (label, Tie::Setting),
        ":" if is_whole_line() && owner(text, word).is_some_and(is_variable) => (label, Tie::Setting),
        _ => (label, Tie::Field),
    };
    let may_be_phrase = label == Label::Password || (label == Label::Secret && is_variable(name));
    if may_be_phrase && let Some(phrase) = phrase::to_line_end(text, word, start, tie) {
        return Some(phrase);
    }
    // In `ACCESS_TOKEN = "access_token"`, a constant spells its own name.
    secret_here_or_below(text, start, label, tie)
        .or_else(|| {
            text[start..].starts_with(['S', 'C', '[']).then(|| declaration::literal(text, start, label))?
        })
        .filter(|found| !text[found.clone()].eq_ignore_ascii_case(name))
        .or_else(|| fallback(text, start, label))
}

/// The default in `${NAME:-default}` or `${NAME:default}`.
fn shell_default(text: &str, after_colon: usize, label: Label) -> Option<Span> {
    let start = after_colon + usize::from(text[after_colon..].starts_with(['-', '=']));
    let end = start + near(text, start, 200).find('}')?;
    (!text[after_colon..].starts_with(['?', '+']))
        .then(|| secret(&text[..end], start, label, Tie::Setting))?
}

/// The string that the expression or the type at `start` falls back on.
pub fn fallback(text: &str, start: usize, label: Label) -> Option<Span> {
    let reach = near(text, start, 80).as_bytes();
    let mut depth = 0;
    for (at, byte) in reach.iter().enumerate() {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            b',' if depth <= 0 => break,
            b'\n' | b';' | b'{' => break,
            _ => {}
        }
        if let Some(sign) = FALLBACKS
            .iter()
            .find(|sign| sign.as_bytes()[0] == *byte && reach[at..].starts_with(sign.as_bytes()))
        {
            let value = after_spaces(text, start + at + sign.len());
            let value = next_line(text, value).unwrap_or(value);
            if is_quoted(text, value) {
                return secret(text, value, label, Tie::Field);
            }
        }
    }
    None
}
