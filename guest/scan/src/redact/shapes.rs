//! Keys that their own shape gives away.

use super::label::is_for_an_identifier;
use super::line::{ends_line, next_line, word_before};
use super::look::{
    is_base64_byte, is_hash_or_uuid, is_opaque, is_public_address, looks_random, starts_with_word,
};
use super::{Span, is_word_byte, near, run_end};
use crate::text::needles::Needles;
use crate::text::starts_in_escape;

#[rustfmt::skip]
static VENDOR_PREFIXES: Needles = Needles::new(&[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glptt-", "glsa_", "glc_",
    "sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxe-",
    "xoxc-", "xapp-", "AIza", "GOCSPX-", "npm_", "pypi-", "hf_", "dop_v1_", "doo_v1_", "dor_v1_", "shpat_",
    "shpss_", "shpca_", "sq0atp-", "sq0csp-", "lin_api_", "ntn_", "secret_", "gsk_", "xai-", "pplx-", "r8_",
    "nvapi-", "tvly-", "sbp_", "sb_secret_", "dckr_pat_", "tskey-", "sntrys_", "sntryu_", "figd_", "PMAK-",
    "ATATT", "AGE-SECRET-KEY-", "xkeysib-", "pscale_", "lsv2_", "rubygems_", "nfp_", "dapi", "key-", "NRAK-",
]);
const DOTTED_VENDOR_PREFIXES: [&str; 6] = ["SG.", "ya29.", "hvs.", "hvb.", "dp.st.", "dp.pt."];
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "sha", "md5", "toolu_", "srvtoolu_", "call_", "msg_", "req_", "resp_", "chatcmpl-", "pk_", "AAAAB3Nza", "AAAAC3Nza",
];
const AWS_SECRET_BYTES: usize = 40;

pub fn key(text: &str, word: &Span) -> Option<Span> {
    let before = &text[..word.start];
    if before.ends_with('.')
        && let Some(prefix) = DOTTED_VENDOR_PREFIXES.iter().find(|prefix| before.ends_with(**prefix))
        && is_key_body(&text[word.clone()])
    {
        return Some(dotted_run(text, word.start - prefix.len()));
    }
    let word = undecorated(text, word);
    let token = &text[word.clone()];
    if token.starts_with("eyJ") && matches!(text.as_bytes()[word.end..], [b'.', b'0'..=b'z', ..]) {
        return Some(dotted_run(text, word.start));
    }
    let is_vendors = VENDOR_PREFIXES
        .at_start_of(token.as_bytes())
        .any(|prefix| token.strip_prefix(prefix).is_some_and(is_key_body));
    (is_vendors || is_aws_id(token) || is_unknown_key(text, &word)).then_some(word)
}

/// What belongs to the secret `found` and has no label of its own: an AWS key after its id, or the rest of a
/// key that was wrapped.
pub fn sequel(text: &str, found: &Span) -> Option<Span> {
    let secret = &text[found.clone()];
    let run = |start| start..run_end(text, start, |byte| is_base64_byte(byte) || is_word_byte(byte));
    let wrapped = next_line(text, found.end);
    if is_aws_id(secret) {
        let key =
            run(wrapped.unwrap_or_else(|| run_end(text, found.end, |byte| b" \t,:;|\"'".contains(&byte))));
        return (key.len() == AWS_SECRET_BYTES && is_mixed_and_random(&text[key.clone()])).then_some(key);
    }
    let rest = run(wrapped?);
    let given = &text[rest.clone()];
    let is_alike = is_opaque(given) && is_hash_or_uuid(given) == is_hash_or_uuid(secret);
    (is_alike
        && looks_random(secret)
        && ends_line(text, rest.end)
        && !given.trim_end_matches('=').contains('='))
    .then_some(rest)
}

/// Whether what follows a vendor's prefix is a key, and not a name such as `sk-learn-tutorial-notes`.
pub fn is_key_body(body: &str) -> bool {
    body.len() >= 16 && is_opaque(body)
}

/// The word without a diff's sign or an escape's letter before it.
fn undecorated(text: &str, word: &Span) -> Span {
    let start = word.start + usize::from(starts_in_escape(text, word.start));
    run_end(text, start, |byte| byte == b'-')..word.end
}

/// The run from `start`, less a full stop that ends the sentence.
fn dotted_run(text: &str, start: usize) -> Span {
    let end = run_end(text, start, |byte| is_word_byte(byte) || byte == b'.');
    start..start + text[start..end].trim_end_matches('.').len()
}

fn is_aws_id(token: &str) -> bool {
    (token.starts_with("AKIA") || token.starts_with("ASIA"))
        && token.len() >= 20
        && token.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

fn is_mixed_and_random(part: &str) -> bool {
    part.bytes().any(|byte| byte.is_ascii_uppercase())
        && part.bytes().any(|byte| byte.is_ascii_lowercase())
        && looks_random(part)
}

/// A long random word of mixed case that nothing shows to be a name, an id or a part of something else.
fn is_unknown_key(text: &str, word: &Span) -> bool {
    let token = &text[word.clone()];
    (32..=200).contains(&token.len())
        && token.split(['-', '_']).any(|part| part.len() >= 24 && is_mixed_and_random(part))
        && !is_hash_or_uuid(token)
        && !starts_with_word(token)
        && !is_public_address(token)
        && !PUBLIC_PREFIXES.iter().any(|prefix| token.starts_with(prefix))
        && !is_for_an_identifier(word_before(text, word.start))
        && !is_part_of_path_or_data(text, word)
}

fn is_part_of_path_or_data(text: &str, word: &Span) -> bool {
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let is_after_plus =
        before.strip_suffix('+').is_some_and(|rest| rest.bytes().last().is_some_and(is_base64_byte));
    let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_data = |line: &[u8]| line.len() >= 60 && line.iter().all(|byte| is_base64_byte(*byte));
    let is_below_data = before
        .strip_suffix('\n')
        .is_some_and(|above| is_data(&above.as_bytes()[above.len().saturating_sub(60)..]));
    let is_above_data =
        next_line(text, word.end).is_some_and(|below| is_data(near(text, below, 60).as_bytes()));
    ["/", "\\", "h1:", "SHA256:", "base64,"].iter().any(|mark| before.ends_with(mark))
        || after.starts_with(['/', '+', '=', '('])
        || is_after_plus
        || has_extension
        || is_below_data
        || is_above_data
}
