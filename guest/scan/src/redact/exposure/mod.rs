//! Withholds the secrets that only a call gives away, such as what `echo $DB_PASSWORD` prints.
//!
//! A call is read as a list of the things that it prints, and its result is then read line by line. The list is
//! bounded, so time is linear.

mod arguments;
mod command;
mod echo;
mod fields;
mod files;
mod filters;
mod lines;
mod listing;
mod logins;
mod names;
mod output;
mod programs;
mod values;

use super::marked;
use crate::text::printable;

/// A longer list is folded into its kinds of content, which loses their order.
const MAX_PARTS: usize = 48;

/// The forms in which secrets are printed.
#[derive(Clone, Copy, PartialEq)]
enum SecretForm {
    /// A secret on a line of its own.
    Value,
    /// What a store of secrets answers: a record, or one of its values.
    Record,
    /// The same without what the store says about the secret, so that each field is part of it.
    Entries,
    /// Names with values, of which some are secrets.
    Settings,
    /// Lines with a password after so many colons.
    Colons(usize),
    /// `machine … login … password …`.
    Netrc,
}

impl SecretForm {
    /// Whether a secret may stand without a name.
    fn has_values(self) -> bool {
        matches!(self, Self::Value | Self::Record | Self::Entries)
    }
}

/// What one command of several prints.
#[derive(Clone, PartialEq)]
enum Printed {
    Secrets(SecretForm),
    /// A secret between words that the command spells out.
    Framed {
        before: String,
        after: String,
    },
    /// A line that the command spells out. It shows where the output of the commands around it ends.
    Literal(String),
    /// A search or a diff, which names the file of each line.
    Listing,
    Unknown,
}

impl Printed {
    fn may_be_secret(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Literal(_))
    }

    fn content(&self) -> Option<SecretForm> {
        if let Self::Secrets(content) = self { Some(*content) } else { None }
    }
}

/// What a call says about the secrets in its result.
#[derive(Default, Clone)]
pub struct Exposure {
    parts: Vec<Printed>,
}

impl Exposure {
    pub fn of_command(line: &str) -> Self {
        Self { parts: command::parts(line) }
    }

    pub fn of_file(path: &str) -> Self {
        Self { parts: vec![files::content(path).map_or(Printed::Unknown, Printed::Secrets)] }
    }

    /// For a call that is at hand only as text: its tool's name, and then its arguments as JSON or as `name: value`.
    pub fn of_call(text: &str) -> Self {
        Self { parts: arguments::parts(text) }
    }

    /// For a text that holds the results of several calls, in this order.
    pub fn of_all(exposures: impl IntoIterator<Item = Self>) -> Self {
        Self { parts: exposures.into_iter().flat_map(|exposure| exposure.parts).collect() }
    }

    /// For a text in which the result may stand anywhere, or nowhere.
    pub fn among_other_text(self) -> Self {
        Self { parts: unordered(self.parts) }
    }

    pub fn has_secrets(&self) -> bool {
        self.parts.iter().any(Printed::may_be_secret)
    }

    /// Whether it knows of every kind of secret that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        other.parts.iter().filter(|part| part.may_be_secret()).all(|part| self.parts.contains(part))
    }

    /// `result` with a mark for each secret, if it has any. It still needs `redact`, which also finds private keys.
    pub fn withhold(&self, result: &str) -> Option<String> {
        if !self.has_secrets() {
            return None;
        }
        let text = printable(result);
        let secrets = match self.parts.len() {
            ..=MAX_PARTS => output::secrets(&text, &self.parts),
            _ => output::secrets(&text, &unordered(self.parts.clone())),
        };
        (!secrets.is_empty()).then(|| marked(&text, &secrets))
    }
}

fn unordered(parts: Vec<Printed>) -> Vec<Printed> {
    let mut kinds = vec![Printed::Unknown];
    for part in parts {
        if !matches!(part, Printed::Literal(_)) && !kinds.contains(&part) && kinds.len() < MAX_PARTS {
            kinds.push(part);
        }
    }
    kinds.push(Printed::Unknown);
    kinds
}
