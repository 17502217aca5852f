//! The verbs, and how a typed line is split into one with its options and its text.

use crate::problem::{Problem, Result};
use crate::settings::amount::refusal;

const MAX_LINE_BYTES: usize = 64 << 10;

/// One of the commands that follow `/baton`.
pub struct Verb {
    pub name: &'static str,
    /// A synopsis, such as `[--from ID] [--peek]`. The parser takes the options from it.
    pub arguments: &'static str,
    pub summary: &'static str,
}

const fn verb(name: &'static str, arguments: &'static str, summary: &'static str) -> Verb {
    Verb { name, arguments, summary }
}

/// Every verb, in the order that `help` lists them.
#[rustfmt::skip]
pub const VERBS: &[Verb] = &[
    verb("status", "", "Show how full the context is, and when Baton will hand off"),
    verb("now", "[GOAL]", "Hand off now, towards a goal if you give one"),
    verb("on", "[THRESHOLD]", "Turn Baton on"),
    verb("off", "", "Leave compaction to the host"),
    verb("threshold", "[VALUE]", "Show or set when to hand off: auto, 80% or 200k"),
    verb("target", "[VALUE]", "Show or set where to: in-place or new-session"),
    verb("mode", "[VALUE]", "Show or set what a brief holds: seed or pointer"),
    verb("budget", "[CHARS]", "Show or set the most that a brief may take"),
    verb("note", "[VALUE]", "Show or set whether the model adds a note: on or off"),
    verb("receipt", "[VALUE]", "Show or set whether the successor must confirm its reading: on or off"),
    verb("review", "", "Show what a handoff would carry and drop, and change nothing"),
    verb("write", "", "Park a handoff for another session"),
    verb("take", "[--from ID] [--peek]", "Continue from a parked handoff"),
    verb("show", "[ID]", "Print a handoff's brief"),
    verb("pin", "[TEXT]", "Keep a rule in every brief of this chain, or list the pins"),
    verb("unpin", "NUMBER|TEXT", "Drop a pin"),
    verb("forget", "TEXT", "Drop a line of yours from later briefs"),
    verb("recall", "[--turn N] [--from ID] QUERY", "Search what earlier handoffs recorded, or open a turn"),
    verb("export", "", "Write the whole conversation as five Markdown files"),
    verb("log", "", "List what happened, and this chain's handoffs"),
    verb("prune", "[--all] [ID]", "Delete expired handoffs, one chain, or all of this project's"),
    verb("doctor", "", "Check the set-up"),
    verb("brief", "[--budget CHARS]", "Print a transcript's brief, and store nothing"),
    verb("replay", "[--window TOKENS]", "Draw the context over time, with where Baton would have acted"),
    verb("help", "", "List the verbs"),
];

pub struct Line<'a> {
    pub verb: &'static str,
    options: Vec<(&'a str, &'a str)>,
    /// All that follows the options, as typed.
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
        let mut options = Vec::new();
        while rest.starts_with("--") {
            let (word, after) = first_word(rest);
            if word == "--" {
                rest = after;
                break;
            }
            // A goal or a rule may well begin with some other program's flag.
            if !verb.arguments.contains("--") && !verb.arguments.is_empty() {
                break;
            }
            let (option, joined) =
                word.split_once('=').map_or((word, None), |(option, value)| (option, Some(value)));
            let (value, after) = match joined {
                None if verb.arguments.contains(&format!("[{option}]")) => ("on", after),
                _ if !verb.arguments.contains(&format!("[{option} ")) => return Err(verb.refuse(word)),
                Some(value) => (value, after),
                None => first_word(after),
            };
            if value.is_empty() {
                return Err(refusal(option, "needs a value"));
            }
            options.push((option, value));
            rest = after;
        }
        let takes_text =
            verb.arguments.split(['[', ']']).any(|group| group.trim().starts_with(char::is_uppercase));
        match rest.is_empty() || takes_text {
            true => Ok(Self { verb: verb.name, options, text: rest }),
            false => Err(verb.refuse(rest)),
        }
    }

    pub fn option(&self, name: &str) -> Option<&'a str> {
        self.options.iter().rfind(|(option, _)| *option == name).map(|(_, value)| *value)
    }
}

impl Verb {
    fn refuse(&self, argument: &str) -> Problem {
        refusal(argument, &format!("does not belong here: the form is `{}`", self.synopsis()))
    }

    pub fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().into()
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
