//! Secrets that a name before them gives away: assignments, fields, flags, headers and prose.

use super::shapes::{is_hash_or_uuid, looks_random};
use super::{Span, is_word_byte, line_before, run_end};

/// How surely a name stands for a secret, and so how little its value needs to look like one.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Password,
    Token,
    /// `key`, `auth` and the like, which mostly name other things.
    Vague,
}

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// `NAME=value` or `--name value`, where a bare word is text.
    Shell,
    /// `name: value` or `name = value`, where a bare word may be code.
    Field,
    /// `the password is value`.
    Prose,
}

const PASSWORD_WORDS: &[&str] =
    &["password", "passwd", "pwd", "passphrase", "passwort", "kennwort", "senha", "passe"];
const TOKEN_WORDS: &[&str] =
    &["token", "secret", "apikey", "credential", "credentials", "authorization", "cookie"];
const VAGUE_WORDS: &[&str] = &["key", "auth", "sig", "signature", "pat", "dsn", "salt", "clave"];
#[rustfmt::skip]
const KEY_KINDS: &[&str] = &[
    "api", "access", "private", "secret", "signing", "encryption", "master", "license", "account", "app", "auth",
    "subscription", "service", "admin", "client", "role", "shared",
];
/// A name that ends so tells of a secret, and holds none.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "file", "path", "dir", "name", "url", "uri", "id", "type", "count", "length", "limit", "usage", "field", "env",
    "header", "endpoint", "ttl", "expiry", "hash", "label", "prefix", "arn", "ref", "stdin", "policy", "error",
];
#[rustfmt::skip]
const NON_VALUES: &[&str] = &[
    "true", "false", "null", "none", "nil", "undefined", "string", "str", "text", "bool", "boolean", "number",
    "optional", "required", "await", "self", "this", "value", "empty", "bytes", "varchar", "missing", "invalid",
    "incorrect", "include", "omit", "inherit", "same-origin",
];
#[rustfmt::skip]
const FOREIGN_LABELS: &[&str] = &[
    "密码", "密碼", "口令", "密钥", "密鑰", "金鑰", "令牌", "パスワード", "トークン", "비밀번호", "토큰", "пароль",
    "Пароль", "токен", "رمز عبور", "گذرواژه", "كلمة المرور", "ña",
];

#[inline]
pub fn secret(text: &str, word: Span) -> Option<Span> {
    let (name, after) = (&text.as_bytes()[word.clone()], &text.as_bytes()[word.end..]);
    // This runs on every word, so rule most out by two bytes.
    match (name[0], after) {
        (b'-', _) => after_flag(text, word),
        (
            _,
            [b'=' | b':' | b'"' | b'\'' | b'\\' | b'>' | b'*' | b'`' | 0xEF, ..]
            | [b' ' | b'\t', b'=' | b':' | b' ', ..],
        ) => after_assignment(text, word),
        (first, [b' ', ..]) if b"abkpst".contains(&first.to_ascii_lowercase()) || name.len() > 8 => {
            in_prose(text, word)
        }
        _ => None,
    }
}

pub fn secret_after_foreign_label(text: &str, at: usize) -> Option<Span> {
    let first = text.as_bytes()[at];
    let label = FOREIGN_LABELS
        .iter()
        .find(|label| label.as_bytes()[0] == first && text[at..].starts_with(**label))?;
    // Words are scanned as ASCII, so "contraseña" is met at its first other letter.
    if *label == "ña" && !text[..at].ends_with("ontrase") {
        return None;
    }
    let rest = text[at + label.len()..]
        .trim_start_matches([' ', ':', '：', '=', '是', '为', '為', 'は', '는', '은']);
    value(text, text.len() - rest.len(), Label::Password, Tie::Prose)
}

/// Text that stands for a secret: a variable, a template or a mark.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    is_variable
        || value.starts_with(['<', '{', '['])
        || value.starts_with("%s")
        || value.chars().all(|c| "*x.…-".contains(c))
        || NON_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// The parts of `API_KEY`, `x-api-key` or `apiKey`, last first.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let starts_part = |pair: &[u8]| {
            !pair[0].is_ascii_alphabetic() || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        };
        let start = rest.as_bytes().windows(2).rposition(starts_part).map_or(0, |at| at + 1);
        let part;
        (rest, part) = rest.split_at(start);
        (!part.is_empty()).then_some(part)
    })
}

fn is_among(part: &str, words: &[&str]) -> bool {
    words.iter().any(|word| part.eq_ignore_ascii_case(word))
}

fn ends_with_any(part: &str, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| part.len() >= word.len() && part[part.len() - word.len()..].eq_ignore_ascii_case(word))
}

fn label(name: &str) -> Option<Label> {
    let mut parts = parts(name);
    let last = parts.next()?;
    if ends_with_any(last, PASSWORD_WORDS) {
        return Some(Label::Password);
    }
    if ends_with_any(last, TOKEN_WORDS) {
        return Some(Label::Token);
    }
    let mut earlier = parts.peekable();
    let kind = earlier.peek().copied();
    if is_among(last, &["pass", "pw"]) {
        return Some(if kind.is_some() { Label::Password } else { Label::Vague });
    }
    if is_among(last, VAGUE_WORDS) {
        let is_variable = kind.is_some() && !name.bytes().any(|byte| byte.is_ascii_lowercase());
        let is_sure = kind.is_some_and(|kind| is_among(kind, KEY_KINDS)) || is_variable;
        return Some(if is_sure { Label::Token } else { Label::Vague });
    }
    let names_secret = |part: &str| is_among(part, &["secret", "password", "token", "key", "apikey"]);
    (earlier.any(names_secret) && !is_among(last, DESCRIPTIONS)).then_some(Label::Token)
}

fn after_assignment(text: &str, word: Span) -> Option<Span> {
    let name = &text[word.clone()];
    let rest =
        text[word.end..].trim_start_matches(['"', '\'', '\\', '*', '`', ']']).trim_start_matches([' ', '\t']);
    let is_element = text[..word.start].ends_with('<');
    let sign = [":=", "=>", "=", ":", "：", ">"].iter().find(|sign| rest.starts_with(**sign))?;
    let rest = &rest[sign.len()..];
    if (*sign == ">" && !is_element) || rest.starts_with(['=', ':']) {
        return None;
    }
    let label = label(name)?;
    let start = text.len() - rest.trim_start_matches("** ").trim_start_matches([' ', '\t']).len();
    let is_tight = *sign == "=" && start == word.end + 1;
    if is_tight && rest.starts_with([' ', '\t']) {
        return None;
    }
    if ends_with_any(name, &["authorization", "cookie"]) {
        return header_value(text, name, start);
    }
    let is_query = text[..word.start].ends_with(['?', '&']);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let label = if is_query && label == Label::Vague { Label::Token } else { label };
    value(
        text,
        start,
        label,
        if is_element || (is_tight && (is_variable || is_query)) { Tie::Shell } else { Tie::Field },
    )
}

fn header_value(text: &str, name: &str, start: usize) -> Option<Span> {
    let start = run_end(text, start, |byte| b"\"'\\`".contains(&byte));
    let scheme_end = run_end(text, start, |byte| byte.is_ascii_alphabetic());
    if is_among(&text[start..scheme_end], &["bearer", "basic", "token", "bot", "apikey", "key", "digest"]) {
        let start = run_end(text, scheme_end, |byte| byte == b' ');
        let credential = bare_value(text, start, Label::Token);
        let given = &text[credential.clone()];
        return (start > scheme_end && given.len() >= 6 && !is_placeholder(given)).then_some(credential);
    }
    let mut end = bare_value(text, start, Label::Token).end;
    if ends_with_any(name, &["cookie"]) && text[start..end].contains('=') {
        while text[end..].starts_with("; ") {
            end = bare_value(text, end + 2, Label::Token).end;
        }
        return (end - start >= 12).then_some(start..end);
    }
    value(text, start, Label::Token, Tie::Field)
}

fn after_flag(text: &str, word: Span) -> Option<Span> {
    let flag = &text[word.clone()];
    let follows = |program: &str| line_before(text, word.start, 200).contains(program);
    if flag.starts_with("-p") && (follows("mysql") || follows("sshpass") || follows("docker login")) {
        let start = word.start + 2 + usize::from(flag == "-p" && !follows("mysql"));
        return text.get(start..).and_then(|_| value(text, start, Label::Password, Tie::Shell));
    }
    if !text[word.end..].starts_with([' ', '=']) {
        return None;
    }
    let start = word.end + 1;
    if matches!(flag, "-u" | "--user") && follows("curl") {
        let user_end = run_end(text, start, |byte| is_word_byte(byte) || b".@\"'".contains(&byte));
        let password =
            text[user_end..].starts_with(':').then(|| bare_value(text, user_end + 1, Label::Password))?;
        return (!is_placeholder(&text[password.clone()])).then_some(password);
    }
    let tie = if text[word.end..].starts_with('=') { Tie::Shell } else { Tie::Field };
    value(text, start, label(flag)?, tie).filter(|found| !text[found.clone()].starts_with('-'))
}

fn in_prose(text: &str, word: Span) -> Option<Span> {
    let name = &text[word.clone()];
    let label = match name.as_bytes()[name.len() - 1].to_ascii_lowercase() {
        b'd' | b'e' if ends_with_any(name, &["password", "passphrase"]) => Label::Password,
        b'n' | b't' | b'r' | b'y' if ends_with_any(name, &["token", "secret", "bearer", "key"]) => {
            Label::Vague
        }
        _ => return None,
    };
    let rest = &text[word.end + 1..];
    let verb = ["is: ", "is ", "to "].iter().find_map(|verb| rest.strip_prefix(verb));
    let is_credential = (verb.is_some() && !name.eq_ignore_ascii_case("key"))
        || name.eq_ignore_ascii_case("bearer")
        || ends_with_any(line_before(text, word.start, 4).trim_matches(|c: char| !c.is_ascii()), &["api "]);
    let label = if label == Label::Vague && is_credential { Label::Token } else { label };
    value(text, text.len() - verb.unwrap_or(rest).len(), label, Tie::Prose)
}

fn bare_value(text: &str, start: usize, label: Label) -> Span {
    let ends: &[u8] = if label == Label::Password { b"\"'`<\\" } else { b"\"'`<>\\,;&()[]{}" };
    let reach = &text[..text.floor_char_boundary(start + 8192)];
    let end = run_end(reach, start, |byte| byte.is_ascii_graphic() && !ends.contains(&byte));
    start..start + text[start..end].trim_end_matches(['.', ',', ';', ')', '}', ':']).len()
}

fn value(text: &str, start: usize, label: Label, tie: Tie) -> Option<Span> {
    let rest = &text[start..text.floor_char_boundary(start + 8192)];
    let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote));
    let quoted = quote.and_then(|quote| {
        let length = rest[quote.len()..].split('\n').next()?.find(quote)?;
        Some(start + quote.len()..start + quote.len() + length)
    });
    let span = quoted.clone().unwrap_or_else(|| bare_value(text, start + quote.map_or(0, str::len), label));
    let given = &text[span.clone()];
    let is_path = ["/", "./", "../", "~/", "http:", "https:"].iter().any(|start| given.starts_with(start));
    if given.len() < 4 || is_placeholder(given) || (is_path && !looks_random(given)) {
        return None;
    }
    let is_literal = quoted.is_some() || tie == Tie::Shell;
    if !is_literal && is_code(given, &text[span.end..]) {
        return None;
    }
    let has_digit = given.bytes().any(|byte| byte.is_ascii_digit());
    let has_letter = given.bytes().any(|byte| byte.is_ascii_alphabetic());
    let is_opaque = (has_digit && has_letter && !given.contains(' ')) || looks_random(given);
    let is_secret = match (label, tie) {
        (Label::Password, Tie::Prose) => {
            given.len() >= 6 && (has_digit || is_opaque || quoted.is_some() && !given.contains(' '))
        }
        (Label::Password, _) => is_literal || has_digit || is_opaque || !is_sentence(&text[span.end..]),
        (Label::Token, Tie::Prose) => is_opaque && given.len() >= 12,
        (Label::Token, _) if is_literal => {
            has_letter && !given.contains(' ') && given.len() >= if is_opaque { 6 } else { 12 }
        }
        (Label::Token, _) => is_opaque && given.len() >= 8,
        (Label::Vague, _) => looks_random(given) && !is_hash_or_uuid(given),
    };
    is_secret.then_some(span)
}

/// Whether a bare value is an expression, a type or a variable.
fn is_code(given: &str, after: &str) -> bool {
    let name_length =
        given.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.:&?*".contains(byte)).count();
    let (name, rest) = given.split_at(name_length);
    let follower = if rest.is_empty() { after } else { rest };
    let is_wordy = !name.bytes().any(|byte| byte.is_ascii_digit());
    let repeats_name = ["pass", "pwd", "secret"].iter().any(|word| name.to_ascii_lowercase().contains(word));
    let is_member = name
        .split_once(['.', ':'])
        .is_some_and(|(owner, _)| !owner.bytes().any(|byte| byte.is_ascii_digit()));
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
    after
        .strip_prefix(' ')
        .is_some_and(|rest| rest.starts_with(char::is_lowercase) && !rest.starts_with("and "))
}
