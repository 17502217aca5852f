//! Text that stands where a secret would, and is none.

use super::label::{ends_with_any, is_among, is_variable, mentions_a_secret};
use super::look::{digits, is_opaque, is_words, is_wordy, looks_random};

#[rustfmt::skip]
const NON_VALUES: &[&str] = &[
    "true", "false", "null", "none", "nil", "undefined", "string", "str", "text", "bool", "boolean", "number",
    "optional", "required", "await", "self", "this", "value", "empty", "blank", "bytes", "varchar", "missing", "invalid",
    "wrong", "incorrect", "include", "omit", "inherit", "same-origin", "enabled", "disabled", "always", "never",
    "unset", "redacted", "plaintext", "placeholder", "flag", "option", "argument", "here", "todo", "1password",
];
const ALGORITHMS: &[&str] = &[
    "argon2", "bcrypt", "scrypt", "pbkdf2", "scram", "sha1", "sha2", "sha5", "sha-", "md5", "aes", "hmac",
    "hkdf", "base64", "utf",
];

/// A variable, a template, a mask, or the place where the secret is kept.
pub fn is_placeholder(value: &str) -> bool {
    let is_masked = value.chars().all(|c| "*xX.…•-".contains(c))
        || (["...", "…", "***", "xxxx", "XXXX"].iter().any(|mask| value.contains(mask)) && !is_opaque(value));
    let is_instruction = value.get(..4).is_some_and(|start| is_among(start, &["your"]))
        || ends_with_any(value, &["-here", "_here", " here"]);
    is_masked || is_instruction || is_among(value, NON_VALUES) || is_template(value) || is_location(value)
}

fn is_template(value: &str) -> bool {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let value = value.strip_prefix('\\').filter(|rest| rest.starts_with('$')).unwrap_or(value);
    match value.as_bytes() {
        _ if ["${", "{{"].iter().any(|opening| value.starts_with(opening)) => true,
        _ if ["${", "{{", "{}"].iter().any(|opening| value.contains(opening)) && is_wordy(value) => true,
        [b'$' | b'\\', b'(', ..] | [b'#', b'{', ..] | [b'%', b's' | b'(', ..] | [b'%', .., b'%'] => true,
        [b'$', ..] => {
            let (name, rest) =
                value[1..].split_at(value[1..].find(|c| !is_name_char(c)).unwrap_or(value.len() - 1));
            (rest.is_empty() || rest.starts_with(['[', '-', '.', '/', ':', '(', ',', ')']))
                && (is_variable(name) || digits(name) == 0 || is_wordy(name))
        }
        [b'<' | b'{' | b'[', rest @ ..] => {
            value.ends_with(['>', '}', ']']) || rest.iter().take(3).all(u8::is_ascii_alphabetic)
        }
        _ => {
            value.contains('_')
                && is_variable(value)
                && is_wordy(value)
                && digits(value) < 2
                && mentions_a_secret(value)
        }
    }
}

fn is_location(value: &str) -> bool {
    let has_scheme = value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_path = ["/", "./", "../", "~/", "arn:"].iter().any(|start| value.starts_with(start))
        || (value.contains('/')
            && value.bytes().all(|byte| byte.is_ascii_lowercase() || b"/._-".contains(&byte)));
    has_scheme || (is_path && !looks_random(value))
}

/// Whether it says what a secret is like, as `hashed`, `argon2id` and `12-character` do.
pub fn is_description(value: &str) -> bool {
    let is_algorithm = ALGORITHMS
        .iter()
        .any(|name| value.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)));
    let is_measure = value.split_once('-').is_some_and(|(count, unit)| {
        (1..=3).contains(&count.len())
            && digits(count) == count.len()
            && (is_words(unit) || digits(unit) == unit.len())
    });
    let last = value.rsplit('-').next().unwrap_or(value);
    let is_adjective = ends_with_any(last, &["ed", "able", "only"])
        && last.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_duration =
        value.trim_matches(['(', ')']).strip_suffix("ms").is_some_and(|count| digits(count) == count.len());
    (is_algorithm || is_measure || is_adjective || is_duration) && !looks_random(value)
}
