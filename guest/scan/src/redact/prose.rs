//! Secrets that a sentence or a prompt names.

use super::assignment::label_in_context;
use super::label::{Label, ends_with_any, has_word, is_among};
use super::line::{after_spaces, next_line, word_before};
use super::look::is_opaque;
use super::value::{is_quoted, secret, secret_here_or_below};
use super::verdict::Tie;
use super::{Span, is_word_byte, near, near_before, phrase, run_end, sql};

#[rustfmt::skip]
const FOREIGN_PASSWORDS: &[&str] =
    &["密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "Пароль", "رمز عبور", "گذرواژه", "كلمة المرور", "ña"];
const FOREIGN_TOKENS: &[&str] =
    &["密钥", "秘钥", "密鑰", "金鑰", "令牌", "トークン", "キー", "토큰", "токен"];
/// Besides the words for a password, only these name a secret in a sentence.
const LABELS: &[&str] = &["token", "secret", "key"];
const FIELD_WORDS: &str = "field column property attribute variable parameter prop key called named";
const VERBS: &[&str] = &["is", "was", "to", "ist", "est", "es", "é", "-", "->", "→"];

pub fn after_word(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    if !text[word.end..].starts_with([' ', '\t', '\n']) {
        None
    } else if name.eq_ignore_ascii_case("identified") {
        sql::after_identified(text, word)
    } else if name.eq_ignore_ascii_case("bearer") {
        secret(text, word.end + 1, Label::Token, Tie::Mention)
    } else {
        after_label(text, word).filter(|found| !is_new_name(text, word, found))
    }
}

/// Whether the sentence gives a field another name, as in "Rename the column password to pwHash2".
fn is_new_name(text: &str, word: &Span, found: &Span) -> bool {
    let before = near_before(text, word.start, 80).to_ascii_lowercase();
    let sentence =
        before.rsplit(['\n', ';']).next().and_then(|line| line.rsplit(". ").next()).unwrap_or_default();
    let has = |words| sentence.split(' ').any(|word| has_word(words, word));
    let is_field = has_word(FIELD_WORDS, word_before(text, word.start))
        && !has("set")
        && text[word.end..].starts_with(" to ");
    let is_renamed = (sentence.contains("renam") || has("map maps alias")) && !has("set reset change");
    (is_renamed || is_field)
        && text[found.clone()].bytes().all(is_word_byte)
        && !is_opaque(&text[found.clone()])
}

fn after_label(text: &str, word: &Span) -> Option<Span> {
    let (name, label) = (&text[word.clone()], label_in_context(text, word)?);
    let is_flag_or_path = name.starts_with("--") || text[..word.start].ends_with('/');
    if is_flag_or_path || (label != Label::Password && !ends_with_any(name, LABELS)) {
        return None;
    }
    let next = after_spaces(text, word.end);
    if let Some(start) = after_verb(text, next).or_else(|| after_aside(text, next)) {
        // Only in English can a passphrase be told from the rest of a sentence.
        let is_english = [" is ", " was ", " to "].iter().any(|verb| text[..start].ends_with(verb));
        let phrase = (label == Label::Password && is_english)
            .then(|| phrase::to_line_end(text, word, start, Tie::Statement));
        return phrase.flatten().or_else(|| secret_here_or_below(text, start, label, Tie::Statement));
    }
    if next_line(text, next).is_some() {
        return secret_here_or_below(text, next, Label::Vague, Tie::Mention);
    }
    // As in `#define WIFI_PASSWORD "…"`, `WITH PASSWORD '…'` or Gradle's `storePassword "…"`.
    if name.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && is_quoted(text, next)
        && !text[next..].starts_with('`')
    {
        return secret(text, next, label, Tie::Field);
    }
    // A hash after the plain word `token` or `key` is more often a commit or an id.
    let is_plain = is_among(name, LABELS) && !is_among(word_before(text, word.start), &["api"]);
    secret(text, next, if is_plain { Label::Vague } else { label }, Tie::Mention)
}

/// Where the value starts, if a verb or a colon is at `at`.
fn after_verb(text: &str, at: usize) -> Option<usize> {
    let verb_end = at + near(text, at, 4).find([' ', ':', '\n'])?;
    let end = run_end(text, verb_end, |byte| byte == b':');
    let is_verb = VERBS.contains(&&text[at..verb_end]);
    is_verb.then(|| after_spaces(text, end + if text[end..].starts_with(" now ") { 4 } else { 0 }))
}

/// Where the value starts in `password for staging is …` or `Secret Access Key [None]: …`.
fn after_aside(text: &str, at: usize) -> Option<usize> {
    let aside = near(text, at, 64);
    if !aside.starts_with(['[', '(']) && !aside.starts_with("for ") {
        return None;
    }
    let line = aside.split('\n').next()?;
    let end = [": ", " is "].iter().filter_map(|sign| Some(line.find(sign)? + sign.len())).min()?;
    Some(at + end)
}

pub fn after_foreign_label(text: &str, at: usize) -> Option<Span> {
    let first = text.as_bytes()[at];
    let among = |names: &[&'static str]| {
        names.iter().copied().find(|name| name.as_bytes()[0] == first && text[at..].starts_with(name))
    };
    let password = among(FOREIGN_PASSWORDS).map(|name| (name, Label::Password));
    let (name, label) = password.or_else(|| Some((among(FOREIGN_TOKENS)?, Label::Token)))?;
    // Words are scanned as ASCII, so "contraseña" is met at its first other letter.
    if name == "ña" && !text[..at].ends_with("ontrase") {
        return None;
    }
    let rest = text[at + name.len()..]
        .trim_start_matches([' ', ':', '：', '=', '是', '为', '為', 'は', '는', '은', '「']);
    secret(text, text.len() - rest.strip_prefix("es ").unwrap_or(rest).len(), label, Tie::Mention)
}
