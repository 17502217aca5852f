//! Finds the passwords in `.pgpass`, `.htpasswd`, `.netrc` and the like, which have no names.

use super::SecretForm;
use super::fields::unquoted;
use crate::redact::label::has_word;
use crate::redact::line::after_spaces;
use crate::redact::{Span, run_end};

/// Of the line from `start` to the end of `text`.
pub fn passwords(text: &str, start: usize, content: SecretForm) -> Vec<Span> {
    match content {
        SecretForm::Colons(count) => after_colons(text, start, count).into_iter().collect(),
        SecretForm::Netrc => in_netrc(text, start),
        _ => Vec::new(),
    }
}

/// The rest of a line that has `count` fields before it. An error has a space after its colons.
fn after_colons(text: &str, start: usize, count: usize) -> Option<Span> {
    let password = text[start..].splitn(count + 1, ':').nth(count)?;
    let fields = &text[start..text.len() - password.len()];
    let is_entry = !fields.trim_start_matches(['#', ' ']).contains(' ') && !password.starts_with(' ');
    let is_legend = password == "password" && fields.starts_with('#');
    (is_entry && !is_legend && !password.is_empty()).then_some(start + fields.len()..text.len())
}

fn in_netrc(text: &str, mut at: usize) -> Vec<Span> {
    let (mut passwords, mut keyword) = (Vec::new(), None);
    while at < text.len() {
        let is_quoted = text[at..].starts_with('"');
        let word = match is_quoted {
            true => unquoted(text, at),
            false => at..run_end(text, at, |byte| byte != b' ' && byte != b'\t'),
        };
        at = after_spaces(text, (word.end + usize::from(is_quoted)).min(text.len()));
        match (keyword.take(), &text[word.clone()]) {
            (Some("password" | "account"), _) => passwords.push(word),
            (Some(_), _) | (None, "default" | "#") => {}
            (None, given) if has_word("machine login user port password account", given) => {
                keyword = Some(given)
            }
            (None, _) => break,
        }
    }
    passwords
}
