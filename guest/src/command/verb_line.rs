//! Splits a typed line into its verb, its flags and its text.

use super::grammar::{Flag, Verb};
use crate::host::problem::{Problem, Result};
use crate::settings::amount::refusal;
use std::borrow::Cow;

const MAX_LINE_BYTES: usize = 64 << 10;

pub struct VerbLine<'a> {
    pub verb: &'static Verb,
    flags: Vec<(&'static str, Cow<'a, str>)>,
    /// All that follows the flags, as typed.
    pub text: &'a str,
}

impl<'a> VerbLine<'a> {
    pub fn parse(typed: &'a str) -> Result<Self> {
        if typed.len() > MAX_LINE_BYTES {
            return Err(Problem::new("the command is longer than 64 KiB"));
        }
        let (name, mut rest) = first_word(typed);
        let name = match name {
            "" => "status",
            "--help" | "-h" | "?" => "help",
            name => name,
        };
        let verb = Verb::named(name)?;
        // Otherwise `now --help` would hand off with that for a goal.
        if matches!(rest, "--help" | "-h") {
            return Ok(Self { verb: Verb::named("help")?, flags: Vec::new(), text: name });
        }
        let mut flags = Vec::new();
        while rest.starts_with("--") {
            let (word, after) = first_word(rest);
            if word == "--" {
                rest = after;
                break;
            }
            if verb.takes_any_text()
                && !(flags.is_empty() && verb.flags.iter().any(|flag| flag.name == &word[2..]))
            {
                break;
            }
            let (name, joined) =
                word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
            let flag = verb
                .flags
                .iter()
                .find(|flag| flag.name == &name[2..])
                .ok_or_else(|| misplaced(verb, word))?;
            let (value, after) = match (flag.value, joined) {
                (None, None) => ("on".into(), after),
                (None, Some(_)) => return Err(misplaced(verb, word)),
                (Some(_), Some(_)) if flag.takes_path() => first_path(&rest[name.len() + 1..])?,
                (Some(_), None) if flag.takes_path() => first_path(after)?,
                (Some(_), Some(value)) => (value.into(), after),
                (Some(_), None) => {
                    let (value, after) = first_word(after);
                    (value.into(), after)
                }
            };
            if value.is_empty() {
                return Err(refusal(name, "needs a value"));
            }
            flags.push((flag.name, value));
            rest = after;
        }
        match rest.is_empty() || verb.words.is_some() {
            true => Ok(Self { verb, flags, text: rest }),
            false => Err(misplaced(verb, rest)),
        }
    }

    pub fn has(&self, flag: &Flag) -> bool {
        self.value(flag).is_some()
    }

    pub fn value(&self, flag: &Flag) -> Option<&str> {
        self.flags.iter().rfind(|(name, _)| *name == flag.name).map(|(_, value)| value.as_ref())
    }
}

fn misplaced(verb: &Verb, argument: &str) -> Problem {
    refusal(argument, &format!("does not belong here: the form is `{}`", verb.synopsis()))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// A path as it is typed, or as a terminal writes a file that is dragged into it. Without quotes, it reaches to the next flag.
/// A host completes a file's name after `@`.
fn first_path(text: &str) -> Result<(Cow<'_, str>, &str)> {
    let text = text.trim();
    let text = text.strip_prefix('@').unwrap_or(text);
    if let Some(quote) = text.chars().next().filter(|first| ['"', '\''].contains(first)) {
        return quoted_path(&text[1..], quote).ok_or_else(|| refusal(text, "lacks its closing quote"));
    }
    let starts_flag = |at: &usize| *at == 0 || text[..*at].ends_with(char::is_whitespace);
    let end = text.match_indices("--").map(|(at, _)| at).find(starts_flag).unwrap_or(text.len());
    Ok((without_escapes(text[..end].trim_end()), &text[end..]))
}

/// `text` follows the opening quote. Between single quotes, `'\''` stands for one, as it does in a shell.
fn quoted_path(mut text: &str, quote: char) -> Option<(Cow<'_, str>, &str)> {
    let mut path = String::new();
    loop {
        let (part, rest) = text.split_once(quote)?;
        path += part;
        text = match rest.strip_prefix(r"\''").filter(|_| quote == '\'') {
            Some(rest) => rest,
            None if rest.is_empty() || rest.starts_with(char::is_whitespace) => {
                return Some((path.into(), rest.trim_start()));
            }
            None => rest,
        };
        path.push(quote);
    }
}

/// A shell's backslash stands before a space or a mark. One before a name is Windows' separator, and so are the rest.
fn without_escapes(path: &str) -> Cow<'_, str> {
    let is_on_windows = path.split('\\').skip(1).any(|after| after.starts_with(char::is_alphanumeric));
    if is_on_windows {
        path.into()
    } else {
        path.split(r"\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join("\\").into()
    }
}
