//! What the name of a variable, a field or a file says where secrets are expected.

use crate::redact::is_word_byte;
use crate::redact::label::{Label, ends_with_any, has_word, is_for_an_identifier, label, parts};

const SECRET_ENDINGS: &[&str] = &["password", "passwd", "passphrase", "secret", "token", "apikey"];
const SECRET_WORDS: &str = "pass pw pwd key mnemonic passcode privkey requirepass";
/// These name a secret only at the end of a name: `REDIS_AUTH`, but not `AUTH_REALM`.
const LAST_WORDS: &str = "auth credential credentials creds phrase pin salt pepper pat jwt bearer otp totp psk cookie \
    keys passwords";
/// Before a secret's word, these make it something else's.
const OTHER_KINDS: &str = "public pub publishable site cache sort partition primary foreign idempotency page \
    next max object s3 existing use enable require";
/// A name that ends so is a plain setting's, whatever else it holds.
const SETTING_WORDS: &str = "host hostname port user username login email database db dbname engine schema region \
    level env environment mode type kind format provider backend strategy method algorithm alg issuer audience \
    scope scopes ttl duration expiry expires expiration lifetime timeout length size count limit days hours \
    minutes seconds ms rounds cost enabled required renewable policy policies header prefix domain sock store \
    manager endpoint bucket namespace time at on in commit tenant subscription uid hasher rotation \
    status location source role group state rate interval window age field column reset scan";

pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').filter(|name| !name.is_empty())
}

pub fn is_secret_name(name: &str) -> bool {
    let is_secret = |part| ends_with_any(part, SECRET_ENDINGS) || has_word(SECRET_WORDS, part);
    (parts(name).any(is_secret) || parts(name).next().is_some_and(|last| has_word(LAST_WORDS, last)))
        && !is_setting_name(name)
        && !parts(name).skip(1).any(|part| has_word(OTHER_KINDS, part))
        // The shell's folder, and a loop's variable.
        && !matches!(name, "PWD" | "key")
}

/// Whether `path`, such as `.data.access_token`, plainly ends in a secret, whatever program it is given to.
pub fn is_path_of_secret(path: &str) -> bool {
    let is_path = path.bytes().all(|byte| is_word_byte(byte) || b".[]:'\"".contains(&byte));
    let last = names_in(path).last().and_then(label);
    is_path && matches!(last, Some(Label::Password | Label::Secret | Label::Token))
}

/// Whether it is for a port, a path, an id or the like.
pub fn is_setting_name(name: &str) -> bool {
    is_for_an_identifier(name) || parts(name).next().is_some_and(|last| has_word(SETTING_WORDS, last))
}

/// Whether even a random value under this name is no secret.
pub fn is_public_name(name: &str) -> bool {
    let has = |words| parts(name).any(|part| has_word(words, part));
    has("public publishable sha commit hostname address arn uid image digest")
        || (is_setting_name(name) && !has("secret token key password session"))
}
