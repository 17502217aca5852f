//! What a name says about its value.

/// How surely a name stands for a secret, and so how little its value needs to look like one.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    /// A person chooses it, so it may be a plain word.
    Password,
    /// A person may choose it, but the word also names a store's entries.
    Secret,
    /// A machine issues it, so it is no plain word.
    Token,
    /// `MAPS_KEY` or `SECRET_PROVIDER`, where only an opaque value is a secret.
    Likely,
    /// `key`, `auth` and the like, which mostly name other things.
    Vague,
}

const PASSWORD_WORDS: &[&str] = &[
    "password",
    "passwd",
    "pwd",
    "passphrase",
    "passwort",
    "kennwort",
    "senha",
    "passe",
    "requirepass",
    "storepass",
    "keypass",
];
const TOKEN_WORDS: &[&str] = &["token", "apikey", "credential", "credentials", "authorization", "cookie"];
/// These mark a name as a secret's wherever in it they stand.
const SECRET_WORDS: &[&str] = &["secret", "password", "passwd", "pwd", "pass", "token", "key", "apikey"];
const VAGUE_WORDS: &[&str] = &["key", "auth", "sig", "signature", "pat", "dsn", "salt", "clave"];
#[rustfmt::skip]
const SECRET_KEY_KINDS: &[&str] = &[
    "api", "access", "private", "signing", "encryption", "master", "license", "account", "app", "auth",
    "subscription", "service", "admin", "client", "role", "shared",
];
const PUBLIC_KINDS: &[&str] =
    &["public", "pub", "publishable", "site", "cache", "sort", "partition", "foreign", "idempotency", "page"];
const ACCOUNT_KINDS: &[&str] =
    &["db", "smtp", "mail", "user", "admin", "root", "auth", "ftp", "redis", "mysql"];
/// These say which one of several secrets a name stands for.
const QUALIFIERS: &[&str] = &[
    "prod",
    "production",
    "staging",
    "dev",
    "test",
    "live",
    "local",
    "old",
    "new",
    "base",
    "value",
    "string",
];
/// A name that ends so tells of a secret, and holds none.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "file", "path", "dir", "name", "url", "uri", "id", "ids", "hash", "digest", "sha", "checksum", "fingerprint", "arn",
    "ref", "version", "address", "wallet", "mint", "contract", "cursor", "pattern", "regex",
];

/// The parts of `API_KEY`, `x-api-key` or `apiKey`, last first.
pub fn parts(name: &str) -> impl Iterator<Item = &str> {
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

/// Whether `word` is in a list that spaces part.
pub fn has_word(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first() else { return false };
    memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), list).any(|at| {
        (at == 0 || list[at - 1] == b' ')
            && list.get(at + word.len()).is_none_or(|next| *next == b' ')
            && list.get(at..at + word.len()).is_some_and(|known| known.eq_ignore_ascii_case(word))
    }) && !word.contains(&b' ')
}

pub fn ends_with_any(part: &str, words: &[&str]) -> bool {
    let end = |length| &part.as_bytes()[part.len().saturating_sub(length)..];
    words.iter().any(|word| end(word.len()).eq_ignore_ascii_case(word.as_bytes()))
}

pub fn label(name: &str) -> Option<Label> {
    let mut parts = parts(name).skip_while(|part| is_among(part, QUALIFIERS));
    let last = parts.next()?;
    if ends_with_any(last, PASSWORD_WORDS) {
        return Some(Label::Password);
    }
    let mut earlier = parts.peekable();
    let kind = earlier.peek().copied().unwrap_or_default();
    if ends_with_any(last, &["secret"]) {
        // Kubernetes refers to a stored secret by such names.
        return Some(if is_among(kind, &["existing", "pull", "tls"]) {
            Label::Likely
        } else {
            Label::Secret
        });
    }
    if ends_with_any(last, TOKEN_WORDS) {
        return (!is_among(kind, PUBLIC_KINDS)).then_some(Label::Token);
    }
    if is_among(last, &["pass", "pw"]) {
        let is_sure = is_among(kind, ACCOUNT_KINDS) || (!kind.is_empty() && is_variable(name));
        // On its own, `pass` is also what tests do, so words after it are no secret.
        let unsure = if kind.is_empty() { Label::Token } else { Label::Likely };
        return Some(if is_sure || name.eq_ignore_ascii_case("pw") { Label::Password } else { unsure });
    }
    if is_among(last, VAGUE_WORDS) {
        let unsure = if !kind.is_empty() && is_variable(name) { Label::Likely } else { Label::Vague };
        return (!is_among(kind, PUBLIC_KINDS)).then(|| key_label(kind).unwrap_or(unsure));
    }
    (earlier.any(is_secret_word) && !is_among(last, DESCRIPTIONS)).then_some(Label::Likely)
}

/// The label of a key of this kind, if such keys are secret.
pub fn key_label(kind: &str) -> Option<Label> {
    if kind.eq_ignore_ascii_case("secret") {
        return Some(Label::Secret);
    }
    is_among(kind, SECRET_KEY_KINDS).then_some(Label::Token)
}

fn is_secret_word(part: &str) -> bool {
    is_among(part, SECRET_WORDS)
}

pub fn mentions_a_secret(name: &str) -> bool {
    parts(name).any(is_secret_word)
}

/// Whether `name` is for an id, an address or the like, which may look as random as a key.
pub fn is_for_an_identifier(name: &str) -> bool {
    parts(name).next().is_some_and(|last| is_among(last, DESCRIPTIONS))
}

/// Spelt as an environment variable is. A diff's sign, grep's `file-4-` or an escape's letter may be glued to it.
pub fn is_variable(name: &str) -> bool {
    let name = name.rsplit('-').next().unwrap_or(name);
    !name.bytes().skip(1).any(|byte| byte.is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::clues;

    #[test]
    fn scan_stops_at_every_label() {
        for word in [PASSWORD_WORDS, TOKEN_WORDS, VAGUE_WORDS, SECRET_WORDS, &["pw"]].concat() {
            let text = format!("go on {word} and go on, and go on, and go on");
            assert_eq!(clues::next(text.as_bytes(), 3), 6, "{word}");
        }
    }
}
