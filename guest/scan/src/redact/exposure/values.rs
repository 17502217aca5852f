//! Which of the values that are printed among secrets are plain, and which lines are messages.

use super::names::{is_public_name, is_secret_name, is_setting_name};
use crate::redact::code::is_expression;
use crate::redact::label::{has_word, is_variable};
use crate::redact::look::{digits, is_base64_byte, is_opaque, is_scrambled, is_wordy};
use crate::redact::phrase::is_passphrase;
use crate::redact::placeholder::is_placeholder;
use crate::redact::{MARK, Span, is_word_byte, run_end};

const PLAIN_WORDS: &str = "yes no on off ok set debug info warn warning error trace production development \
    staging localhost bearer";
const MESSAGE_WORDS: &str = "error errors warning fatal failed denied invalid cannot can't unable no not unset \
    unbound missing expired please usage exit exited found is was has you";
/// The shortest phrase that restores a wallet.
const MNEMONIC_WORDS: usize = 12;

/// How much is known of a value before it is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    /// It is a secret unless it is a stand-in or a switch.
    Sure,
    /// The same, and a small number is no secret either.
    Stored,
    /// It is a secret if it looks like one.
    ByLook,
    /// Only what an address may hide is a secret.
    Slight,
}

impl Suspicion {
    /// `is_data` if the field is among the entries of a stored secret.
    pub fn of_field(name: &str, is_data: bool) -> Self {
        if is_secret_name(name) {
            Self::Sure
        } else if is_data && !is_setting_name(name) {
            Self::Stored
        } else if is_public_name(name) && !is_data {
            Self::Slight
        } else {
            Self::ByLook
        }
    }
}

/// Adds what is secret of the value at `span`.
pub fn add(secrets: &mut Vec<Span>, text: &str, span: Span, suspicion: Suspicion) {
    let value = &text[span.clone()];
    if let Some((scheme, _)) = value.split_once("://")
        && scheme
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"+:".contains(&byte))
    {
        return add_in_address(secrets, &text[..span.end], span.start + scheme.len() + 3);
    }
    let is_secret = match suspicion {
        Suspicion::Sure => !is_plain(value),
        Suspicion::Stored => !is_plain(value) && (value.len() > 5 || digits(value) < value.len()),
        Suspicion::ByLook => looks_secret(value),
        Suspicion::Slight => false,
    };
    // Redaction finds a private key by this line.
    if is_secret && !value.contains("-----BEGIN") {
        secrets.push(span);
    }
}

/// The password of the address that ends `text`, and any key in its path or query.
fn add_in_address(secrets: &mut Vec<Span>, text: &str, start: usize) {
    let mut host = start;
    if let Some((login, _)) = text[start..].rsplit_once('@') {
        let user = login.split(':').next().unwrap_or(login);
        if !user.contains('/') {
            host += login.len();
            match login.len() > user.len() {
                true if is_plain(&login[user.len() + 1..]) => {}
                true => secrets.push(start + user.len() + 1..host),
                false => secrets.extend(is_opaque(user).then_some(start..host)),
            }
        }
    }
    let mut at = run_end(text, host, |byte| byte != b'/' && byte != b'?');
    while at < text.len() {
        let end = run_end(text, at, is_word_byte);
        if is_opaque(&text[at..end]) {
            secrets.push(at..end);
        }
        at = run_end(text, end, |byte| !is_word_byte(byte));
    }
}

fn is_plain(value: &str) -> bool {
    let is_small_number = value.len() <= 3 && digits(value) == value.len();
    let is_name = value.contains('_') && is_variable(value) && digits(value) < 2 && is_wordy(value);
    // People put digits in passwords, and seldom in stand-ins.
    let may_stand_in =
        digits(value) == 0 || is_variable(value) || value.contains(['{', '<', '*', '/', '.', '_']);
    let is_stand_in =
        (is_name || (may_stand_in && is_placeholder(value))) && !is_scrambled(value) && !is_opaque(value);
    let is_punctuation = value.len() < 4 && !value.contains(char::is_alphanumeric);
    value == MARK
        || is_small_number
        || is_punctuation
        || is_stand_in
        || has_word(PLAIN_WORDS, value)
        || is_path(value)
}

fn is_path(value: &str) -> bool {
    let has_root = ["/", "./", "~/", "arn:"].iter().any(|root| value.starts_with(root));
    (has_root || value.get(1..3) == Some(":\\"))
        && value
            .split(['/', '\\'])
            .take(2)
            .all(|part| part.len() < 4 || is_wordy(part) || part.starts_with("arn:"))
}

/// Whether it looks like a key, an encoded text or a password, and not like a name, a version or a path.
fn looks_secret(value: &str) -> bool {
    if value.contains(' ') {
        return is_mnemonic(value);
    }
    let has_symbols = value.contains(['!', '#', '$', '%', '^', '&', '*', '?']) && digits(value) > 0;
    let is_mixed =
        value.contains(char::is_uppercase) && value.contains(char::is_lowercase) && digits(value) > 0;
    let is_chosen = value.len() >= 8
        && value.contains(char::is_alphabetic)
        && (has_symbols || (is_mixed && !is_wordy(value)))
        && !value.contains([':', ';', '/', '.']);
    (is_opaque(value) || is_scrambled(value) || is_encoded_text(value) || is_chosen)
        && !(value.starts_with('-') && value.len() < 16)
        && !is_plain(value)
        && !is_expression(value)
}

/// Whether a word on a line of its own, in the output of several commands, may be a password.
pub fn may_be_password(word: &str) -> bool {
    let is_name_with_number = word.len() >= 6
        && word.starts_with(char::is_alphabetic)
        && digits(word) > 0
        && !word.contains(['.', '/', ':', '=', '(']);
    is_name_with_number || looks_secret(word)
}

/// Whether several words may be one password. Where a variable is empty, another command's line takes its place.
pub fn may_be_phrase(line: &str, is_mixed: bool) -> bool {
    let is_row = line.contains("  ") || line.contains('\t');
    let is_count = line.starts_with(|c: char| c.is_ascii_digit());
    !is_row && !is_count && !line.ends_with('.') && (!is_mixed || is_passphrase(line, 3) || is_mnemonic(line))
}

fn is_mnemonic(value: &str) -> bool {
    let mut words = value.split(' ');
    words.clone().count() >= MNEMONIC_WORDS
        && words
            .all(|word| (3..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Whether it is printable ASCII in base 64, as Kubernetes keeps a secret.
fn is_encoded_text(value: &str) -> bool {
    if value.len() < 8 || !value.len().is_multiple_of(4) || !value.bytes().all(is_base64_byte) {
        return false;
    }
    let (mut bits, mut count) = (0_u32, 0);
    value.trim_end_matches('=').bytes().all(|byte| {
        let sextet = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            _ => 63,
        };
        (bits, count) = (bits << 6 | u32::from(sextet), count + 6);
        if count < 8 {
            return true;
        }
        count -= 8;
        matches!((bits >> count) as u8, b' '..=b'~' | b'\n')
    })
}

/// Whether it is an error, or a note of the program's or the host's.
pub fn is_message(line: &str) -> bool {
    let is_tag = line.starts_with('<') && line.ends_with('>');
    let Some((first, _)) = line.split_once(' ') else { return is_tag };
    let is_telling = |word: &str| has_word(MESSAGE_WORDS, word.trim_matches([':', ',', '(', ')']));
    let is_sentence = line.starts_with(char::is_uppercase) && line.ends_with(['.', ':']);
    let has_mark =
        first.ends_with(':') || !first.contains(char::is_alphanumeric) || line.starts_with(['(', '[']);
    is_tag || is_sentence || has_mark || (line.split(' ').any(is_telling) && !is_mnemonic(line))
}
