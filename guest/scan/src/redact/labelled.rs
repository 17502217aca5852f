//! Secrets that a name before them gives away: assignments, fields, flags, headers and prose.

use super::label::{KEY_KINDS, Label, PASSWORD_WORDS, ends_with_any, is_among, is_variable, label};
use super::value::{Tie, bare_value, is_placeholder, value};
use super::{Span, is_word_byte, line_before, run_end};

#[rustfmt::skip]
const FOREIGN_PASSWORDS: &[&str] =
    &["密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "Пароль", "رمز عبور", "گذرواژه", "كلمة المرور", "ña"];
const FOREIGN_TOKENS: &[&str] =
    &["密钥", "秘钥", "密鑰", "金鑰", "令牌", "トークン", "キー", "토큰", "токен"];
const VERBS: [&str; 7] = ["is: ", "is ", "to ", "ist ", "est ", "es ", "é "];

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
    value(text, text.len() - rest.strip_prefix("es ").unwrap_or(rest).len(), label, Tie::Prose)
}

/// The word that ends shortly before `at`, on any line.
fn word_before(text: &str, at: usize) -> &str {
    let is_word = |c: char| u8::try_from(c).is_ok_and(is_word_byte);
    let near = text[text.ceil_char_boundary(at.saturating_sub(80))..at].trim_end_matches(|c| !is_word(c));
    near.rsplit(|c| !is_word(c)).next().unwrap_or_default()
}

/// Of a word that a sign follows, which may take its meaning from the word before.
fn label_in_context(text: &str, word: &Span) -> Option<Label> {
    match &text[word.clone()] {
        // As in `name: DB_PASSWORD, value: …`.
        "value" | "Value" => label(word_before(text, word.start)).filter(|label| *label != Label::Vague),
        "key" | "Key" | "KEY"
            if text[..word.start].ends_with(' ') && is_among(word_before(text, word.start), KEY_KINDS) =>
        {
            Some(Label::Token)
        }
        name => label(name),
    }
}

/// Passes over the type in `password: str = …`.
fn without_type(rest: &str) -> &str {
    let after_type = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '&');
    after_type.strip_prefix(" = ").unwrap_or(rest)
}

fn after_assignment(text: &str, word: Span) -> Option<Span> {
    let name = &text[word.clone()];
    let rest =
        text[word.end..].trim_start_matches(['"', '\'', '\\', '*', '`', ']']).trim_start_matches([' ', '\t']);
    let is_element = text[..word.start].ends_with('<');
    // As in `define('DB_PASSWORD', '…')`.
    if rest.starts_with(", ")
        && is_variable(name)
        && ["('", "(\""].iter().any(|open| text[..word.start].ends_with(open))
    {
        let found = value(text, text.len() - rest.len() + 2, label(name)?, Tie::Field)?;
        return (!is_variable(&text[found.clone()])).then_some(found);
    }
    let sign = [":=", "=>", "=", ":", "：", ">"].iter().find(|sign| rest.starts_with(**sign))?;
    let rest = &rest[sign.len()..];
    if (*sign == ">" && !is_element) || rest.starts_with(['=', ':']) {
        return None;
    }
    let label = label_in_context(text, &word)?;
    let start =
        text.len() - without_type(rest.trim_start_matches("** ").trim_start_matches([' ', '\t'])).len();
    if *sign == ":" && text[start..].starts_with('\n') {
        let is_whole_line = |found: &Span| text[found.end..].chars().next().is_none_or(|c| c == '\n');
        return value(text, start + 1, label, Tie::Prose).filter(is_whole_line);
    }
    let is_tight = *sign == "=" && start == word.end + 1;
    if is_tight && rest.starts_with([' ', '\t']) {
        return None;
    }
    if ends_with_any(name, &["authorization", "cookie"]) {
        return header_value(text, name, start);
    }
    let is_query = text[..word.start].ends_with(['?', '&']);
    let is_setting = is_variable(name) || is_query || text[..word.start].ends_with(';');
    let label = if is_query && matches!(label, Label::Vague | Label::Likely) { Label::Token } else { label };
    value(text, start, label, if is_element || (is_tight && is_setting) { Tie::Shell } else { Tie::Field })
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
    let follows = |program: &str| {
        let near = &text[text.ceil_char_boundary(word.start.saturating_sub(200))..word.start];
        let line = line_before(text, word.start, 200);
        line.contains(program)
            || (near[..near.len() - line.len()].ends_with("\\\n") && near.contains(program))
    };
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
    if flag == "-a" && follows("redis-cli") {
        return value(text, start, Label::Password, Tie::Shell);
    }
    let tie = if text[word.end..].starts_with('=') { Tie::Shell } else { Tie::Field };
    value(text, start, label(flag)?, tie).filter(|found| !text[found.clone()].starts_with('-'))
}

fn in_prose(text: &str, word: Span) -> Option<Span> {
    let name = &text[word.clone()];
    let label = match name.as_bytes()[name.len() - 1].to_ascii_lowercase() {
        b'd' if name.eq_ignore_ascii_case("identified") => {
            let start = word.end + " by ".len();
            let is_sql = text.get(word.end..=start).is_some_and(|next| next.eq_ignore_ascii_case(" by '"));
            return is_sql.then(|| value(text, start, Label::Password, Tie::Shell)).flatten();
        }
        b'd' | b'e' | b't' | b'a'
            if ends_with_any(name, PASSWORD_WORDS) && !is_among(name, &["pwd", "passwd"]) =>
        {
            Label::Password
        }
        b'n' | b't' | b'r' | b'y' if ends_with_any(name, &["token", "secret", "bearer", "key"]) => {
            Label::Vague
        }
        _ => return None,
    };
    let mut rest = &text[word.end + 1..];
    // As in `the password for staging is …`.
    if rest.starts_with("for ") {
        rest = &rest[rest[..rest.floor_char_boundary(48)].find(" is ")? + 1..];
    }
    let verb = VERBS.iter().find_map(|verb| rest.strip_prefix(verb));
    let is_credential = (verb.is_some() && !name.eq_ignore_ascii_case("key"))
        || name.eq_ignore_ascii_case("bearer")
        || (is_variable(name) && name.contains('_'))
        || ends_with_any(line_before(text, word.start, 4).trim_matches(|c: char| !c.is_ascii()), &["api "]);
    let label = if label == Label::Vague && is_credential { Label::Token } else { label };
    value(text, text.len() - verb.unwrap_or(rest).len(), label, Tie::Prose)
}
