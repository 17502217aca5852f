//! What a name says about its value.

/// How surely a name stands for a secret, and so how little its value needs to look like one.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Password,
    Token,
    /// `SORT_KEY` or `token_b`, where only a value that is no name is a secret.
    Likely,
    /// `key`, `auth` and the like, which mostly name other things.
    Vague,
}

pub const PASSWORD_WORDS: &[&str] =
    &["password", "passwd", "pwd", "passphrase", "passwort", "kennwort", "senha", "passe"];
const TOKEN_WORDS: &[&str] =
    &["token", "secret", "apikey", "credential", "credentials", "authorization", "cookie"];
const VAGUE_WORDS: &[&str] = &["key", "auth", "sig", "signature", "pat", "dsn", "salt", "clave"];
#[rustfmt::skip]
pub const KEY_KINDS: &[&str] = &[
    "api", "access", "private", "secret", "signing", "encryption", "master", "license", "account", "app", "auth",
    "subscription", "service", "admin", "client", "role", "shared",
];
const ACCOUNT_KINDS: &[&str] =
    &["db", "smtp", "mail", "user", "admin", "root", "auth", "ftp", "redis", "mysql"];
/// A name that ends so tells of a secret, and holds none.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "file", "path", "dir", "name", "url", "uri", "id", "type", "count", "length", "limit", "usage", "field", "env",
    "header", "endpoint", "ttl", "expiry", "hash", "label", "prefix", "arn", "ref", "stdin", "policy", "error",
    "algorithm", "column", "mode", "format", "version",
];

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

pub fn is_among(part: &str, words: &[&str]) -> bool {
    words.iter().any(|word| part.eq_ignore_ascii_case(word))
}

pub fn ends_with_any(part: &str, words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| part.len() >= word.len() && part[part.len() - word.len()..].eq_ignore_ascii_case(word))
}

pub fn label(name: &str) -> Option<Label> {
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
        let is_sure = kind.is_some_and(|kind| is_variable(name) || is_among(kind, ACCOUNT_KINDS));
        return Some(if is_sure { Label::Password } else { Label::Likely });
    }
    if is_among(last, VAGUE_WORDS) {
        return Some(match kind {
            Some(kind) if is_among(kind, KEY_KINDS) => Label::Token,
            Some(_) if is_variable(name) => Label::Likely,
            _ => Label::Vague,
        });
    }
    let named = earlier.find(|part| is_among(part, &["secret", "password", "token", "key", "apikey"]))?;
    let is_ambiguous = is_among(named, &["token", "key"]);
    (!is_among(last, DESCRIPTIONS)).then_some(if is_ambiguous { Label::Likely } else { Label::Token })
}

/// Spelt as an environment variable is.
pub fn is_variable(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}
