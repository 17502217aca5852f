//! Splits a typed line into its verb, its flags and its text.

use super::grammar::{Flag, VERBS, Verb};
use crate::host::problem::{Problem, Result};
use crate::settings::amount::refusal;

const MAX_LINE_BYTES: usize = 64 << 10;

pub struct Line<'a> {
    pub verb: &'static Verb,
    flags: Vec<(&'static str, &'a str)>,
    /// All that follows the flags, as typed.
    pub text: &'a str,
}

impl<'a> Line<'a> {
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
        let verb = VERBS.iter().find(|verb| verb.name.eq_ignore_ascii_case(name));
        let verb = verb.ok_or_else(|| refusal(name, "is not a verb: `/baton help` lists them"))?;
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
                (None, None) => ("on", after),
                (None, Some(_)) => return Err(misplaced(verb, word)),
                (Some(_), Some(value)) => (value, after),
                (Some(_), None) => first_word(after),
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

    pub fn value(&self, flag: &Flag) -> Option<&'a str> {
        self.flags.iter().rfind(|(name, _)| *name == flag.name).map(|(_, value)| *value)
    }
}

fn misplaced(verb: &Verb, argument: &str) -> Problem {
    refusal(argument, &format!("does not belong here: the form is `{}`", verb.synopsis()))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
