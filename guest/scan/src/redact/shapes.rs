//! Secrets that their own shape gives away.

use super::value::is_placeholder;
use super::{Span, is_word_byte, line_before, run_end};
use crate::text::starts_in_escape;

#[rustfmt::skip]
const VENDOR_PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glptt-", "glsa_", "glc_",
    "sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-",
    "xoxc-", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-", "hf_", "dop_v1_", "doo_v1_", "dor_v1_", "shpat_",
    "shpss_", "shpca_", "sq0atp-", "sq0csp-", "lin_api_", "ntn_", "secret_", "gsk_", "xai-", "pplx-", "r8_",
    "nvapi-", "tvly-", "sbp_", "sb_secret_", "dckr_pat_", "tskey-", "sntrys_", "sntryu_", "figd_", "PMAK-",
    "ATATT", "AGE-SECRET-KEY-", "xkeysib-", "pscale_", "lsv2_", "rubygems_", "nfp_", "dapi", "key-", "NRAK-",
];
const DOTTED_VENDOR_PREFIXES: [&str; 6] = ["SG.", "ya29.", "hvs.", "hvb.", "dp.st.", "dp.pt."];
/// Whoever knows the rest of such an address can post to it.
const WEBHOOKS: [&str; 3] =
    ["hooks.slack.com/services/", "discord.com/api/webhooks/", "api.telegram.org/bot"];
const PUBLIC_ID_PREFIXES: [&str; 9] =
    ["sha", "md5", "toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "chatcmpl-"];

#[inline]
pub fn secret(text: &str, word: Span) -> Option<Span> {
    match text.as_bytes().get(word.end) {
        Some(b':') if text[word.end..].starts_with("://") => in_url(text, word.end + 3),
        Some(b':') if let Some(password) = in_go_dsn(text, word.end + 1) => Some(password),
        Some(b'.') if word.len() <= 4 => dotted_key(text, word.start),
        _ if text.as_bytes()[word.start] == b'-' && text[word.clone()].ends_with("--BEGIN") => {
            private_key(text, word.end)
        }
        _ if word.len() >= 16 => jwt(text, &word).or_else(|| key(text, word)),
        _ => None,
    }
}

/// Whether `word` changes between upper case, lower case and digits as no name does.
pub fn looks_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    let breaks = bytes.windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphanumeric()
                && b.is_ascii_alphanumeric()
                && a.is_ascii_digit() != b.is_ascii_digit())
    });
    let capitals = bytes.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_evenly_cased = (bytes.len() * 3 / 10..=bytes.len() * 7 / 10).contains(&capitals);
    bytes.len() >= 16 && breaks.count() * if is_evenly_cased { 7 } else { 3 } >= bytes.len()
}

pub fn is_hash_or_uuid(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

fn is_dotted_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'.'
}

/// The run from `start`, less a full stop that ends the sentence.
fn dotted_run(text: &str, start: usize) -> Span {
    start..start + text[start..run_end(text, start, is_dotted_byte)].trim_end_matches('.').len()
}

fn dotted_key(text: &str, start: usize) -> Option<Span> {
    let prefix = DOTTED_VENDOR_PREFIXES.iter().find(|prefix| text[start..].starts_with(**prefix))?;
    let body = start + prefix.len();
    is_key_body(&text[body..run_end(text, body, is_word_byte)]).then(|| dotted_run(text, start))
}

fn jwt(text: &str, word: &Span) -> Option<Span> {
    (text[word.start..].starts_with("eyJ") && text[word.end..].starts_with('.'))
        .then(|| dotted_run(text, word.start))
}

/// Whether what follows a vendor's prefix is a key, and not a name such as `sk-learn-tutorial-notes`.
fn is_key_body(body: &str) -> bool {
    let has_digit = |part: &str| part.bytes().any(|byte| byte.is_ascii_digit());
    let is_opaque = |part: &str| part.len() >= 24 || (part.len() >= 12 && has_digit(part));
    body.len() >= 16 && (looks_random(body) || body.split(['-', '_']).any(is_opaque))
}

fn key(text: &str, word: Span) -> Option<Span> {
    let word = word.start + usize::from(starts_in_escape(text, word.start))..word.end;
    let token = &text[word.clone()];
    let first = token.as_bytes()[0];
    let is_vendors = VENDOR_PREFIXES
        .iter()
        .any(|prefix| prefix.as_bytes()[0] == first && token.strip_prefix(prefix).is_some_and(is_key_body));
    let is_aws = (token.starts_with("AKIA") || token.starts_with("ASIA"))
        && token.len() >= 20
        && !token.bytes().any(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_vendors || is_aws || is_unknown_key(text, &word)).then_some(word)
}

/// A long random word of mixed case that is no part of a path, a digest or a block of base64.
fn is_unknown_key(text: &str, word: &Span) -> bool {
    let token = &text[word.clone()];
    if !(32..=200).contains(&token.len()) || is_hash_or_uuid(token) {
        return false;
    }
    let is_mixed = |part: &str| {
        part.bytes().any(|byte| byte.is_ascii_uppercase())
            && part.bytes().any(|byte| byte.is_ascii_lowercase())
    };
    // Acronyms can make a name in camel case change case as often as a key.
    let is_wordy = |part: &str| {
        !part.bytes().any(|byte| byte.is_ascii_digit())
            && part.split(char::is_uppercase).any(|run| run.len() >= 6)
    };
    let (before, after) = (line_before(text, word.start, 8), &text[word.end..]);
    let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    token
        .split(['-', '_'])
        .any(|part| part.len() >= 24 && is_mixed(part) && looks_random(part) && !is_wordy(part))
        && !PUBLIC_ID_PREFIXES.iter().any(|prefix| token.starts_with(prefix))
        && !["/", "\\", "+", "h1:", "SHA256:", "base64,"].iter().any(|mark| before.ends_with(mark))
        && !after.starts_with(['/', '+', '=', '('])
        && !has_extension
}

/// The body of a PEM block, to its end line or, where that was cut off, as far as it looks like one.
fn private_key(text: &str, after_begin: usize) -> Option<Span> {
    let near = |from: usize, reach: usize| &text[from..text.floor_char_boundary(from + reach)];
    let (label, _) = near(after_begin, 60).split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let start = after_begin + label.len() + 5;
    let body = near(start, 16_384);
    let is_body_line = |line: &&str| {
        let data = line.split_whitespace().last().unwrap_or("");
        line.trim().is_empty() || line.contains(": ") || data.len() >= 16
    };
    let length = body
        .find("-----END")
        .unwrap_or_else(|| body.split_inclusive('\n').take_while(is_body_line).map(str::len).sum());
    let length = body[..length].trim_end().len();
    (length >= 16).then_some(start..start + length)
}

/// As much from `start` on as could be part of a URL, up to `reach` bytes.
fn url_run(text: &str, start: usize, reach: usize) -> &str {
    let near = &text[..text.floor_char_boundary(start + reach)];
    &near[start..run_end(near, start, |byte| byte > b' ' && !b"\"'`<>".contains(&byte))]
}

/// The password of `user:password@tcp(host)`, a database address with no scheme.
fn in_go_dsn(text: &str, start: usize) -> Option<Span> {
    let rest = url_run(text, start, 128);
    let address = rest.as_bytes().iter().rposition(|byte| *byte == b'@')?;
    let is_dsn = rest[address..].starts_with("@tcp(") || rest[address..].starts_with("@unix(");
    (is_dsn && !is_placeholder(&rest[..address])).then_some(start..start + address)
}

fn in_url(text: &str, start: usize) -> Option<Span> {
    let url = url_run(text, start, 512);
    if let Some(hook) = WEBHOOKS.iter().find(|hook| url.starts_with(**hook)) {
        return (url.len() >= hook.len() + 16).then_some(start + hook.len()..start + url.len());
    }
    // A password may hold `@` and `/` unescaped, so the host is what follows the last `@` before a path.
    let first_at = url.find('@')?;
    let authority_end = url[first_at..].find('/').map_or(url.len(), |slash| first_at + slash);
    let credentials = &url[..url[..authority_end].rfind('@')?];
    let Some((user, password)) = credentials.split_once(':') else {
        return (!credentials.contains('/') && is_key_body(credentials))
            .then_some(start..start + credentials.len());
    };
    let is_port =
        password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
    if is_key_body(user) && !user.contains(['/', '.']) {
        return Some(start..start + credentials.len());
    }
    (!user.contains('/') && !is_port && !is_placeholder(password))
        .then_some(start + user.len() + 1..start + credentials.len())
}
