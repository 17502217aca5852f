//! Finds the secrets in one line of a result. Each function takes the text up to the line's end.

use super::fields::{Fields, unquoted};
use super::names::is_secret_name;
use super::values::{self, Suspicion, is_message, may_be_password, may_be_phrase};
use super::{Printed, SecretForm, logins};
use crate::redact::label::is_variable;
use crate::redact::line::after_spaces;
use crate::redact::look::is_wordy;
use crate::redact::{Span, run_end};

/// These part the cells of a table.
const BORDERS: [char; 2] = ['│', '|'];

pub struct OutputLines<'a> {
    secrets: &'a mut Vec<Span>,
    fields: Fields,
    /// Other programs printed some of the lines.
    is_mixed: bool,
    /// The lines are a key's or a certificate's, which redaction tells apart.
    is_in_armour: bool,
}

impl<'a> OutputLines<'a> {
    pub fn new(secrets: &'a mut Vec<Span>, contents: &[SecretForm], is_mixed: bool) -> Self {
        Self { secrets, fields: Fields::new(contents, is_mixed), is_mixed, is_in_armour: false }
    }

    /// Returns whether an `echo` among `parts` printed the line.
    pub fn add_framed(&mut self, text: &str, start: usize, parts: &[&Printed]) -> bool {
        let mut at = start;
        for part in parts {
            let Printed::Framed { before, after } = part else { continue };
            let Some(found) = text[at..].find(before.as_str()) else { continue };
            // A short frame, such as `: `, is in many a line of other programs.
            if self.is_mixed && at == start && found > 0 && before.trim().len() < 4 {
                continue;
            }
            let value = at + found + before.len();
            let length = text[value..].find(after.as_str()).filter(|_| !after.is_empty());
            at = length.map_or(text.len(), |length| value + length);
            if !is_message(&text[value..at]) {
                values::add(self.secrets, text, value..at, Suspicion::Sure);
            }
        }
        at > start
    }

    /// The line is of one of `contents`. It `is_placed` if it stands where a lone secret would.
    pub fn add(&mut self, text: &str, start: usize, contents: &[SecretForm], is_placed: bool) {
        let first = after_spaces(text, start);
        let line = &text[first..];
        if contents.is_empty() || line.is_empty() || self.is_armour(line) {
            return;
        }
        let passwords = contents.iter().map(|content| logins::passwords(text, first, *content));
        if let Some(passwords) = passwords.into_iter().find(|passwords| !passwords.is_empty()) {
            return self.secrets.extend(passwords);
        }
        let has_values = contents.iter().any(|content| content.has_values());
        if !has_values && !contents.contains(&SecretForm::Settings) {
            return;
        }
        if line.starts_with(BORDERS) && line.ends_with(BORDERS) {
            return self.add_words(text, first, self.suspicion_of_words(is_placed));
        }
        let is_word = !line.contains([' ', '\t']);
        // A lone password may hold a sign, and so pass for a field.
        let is_lone = is_placed && is_word && !is_plainly_field(line);
        if (!is_lone && self.fields.add(self.secrets, text, start)) || is_message(line) {
            return;
        }
        let may_be_lone = first == start && (!self.is_mixed || may_be_password(line));
        if has_values && is_word && (is_placed || may_be_lone) {
            let is_sure = is_placed && contents.contains(&SecretForm::Value);
            values::add(
                self.secrets,
                text,
                unquoted(text, first),
                if is_sure { Suspicion::Sure } else { Suspicion::Stored },
            );
        } else if has_values && is_placed && may_be_phrase(line, self.is_mixed) {
            values::add(self.secrets, text, first..text.len(), Suspicion::Sure);
        } else {
            self.add_words(text, first, self.suspicion_of_words(is_placed));
        }
    }

    fn suspicion_of_words(&self, is_placed: bool) -> Suspicion {
        if self.is_mixed && !is_placed { Suspicion::Slight } else { Suspicion::ByLook }
    }

    fn is_armour(&mut self, line: &str) -> bool {
        let was_in_armour = self.is_in_armour && !line.contains(' ');
        self.is_in_armour = (was_in_armour || line.contains("-----BEGIN")) && !line.contains("-----END");
        was_in_armour || line.starts_with("-----")
    }

    /// For a line of no known form.
    fn add_words(&mut self, text: &str, mut at: usize, suspicion: Suspicion) {
        let is_row = text[at..].starts_with(BORDERS) || (text[at..].contains('\t') && !self.is_mixed);
        let mut follows_secret_name = false;
        while at < text.len() {
            let word_end = run_end(text, at, |byte| byte != b' ' && byte != b'\t');
            let word = text[at..word_end].trim_start_matches('"');
            let start = word_end - word.len();
            let word = word.trim_end_matches([',', '"']);
            let (value, suspicion) = match assigned_variable(word) {
                Some(name) => (start + name.len() + 1, Suspicion::of_field(name, false)),
                None if follows_secret_name => (start, Suspicion::Sure),
                None => (start, suspicion),
            };
            if is_row && !word.starts_with(BORDERS) {
                follows_secret_name = is_secret_name(word) && !word.contains(':');
            }
            values::add(self.secrets, text, value..start + word.len(), suspicion);
            at = after_spaces(text, word_end);
        }
    }
}

fn assigned_variable(word: &str) -> Option<&str> {
    let (name, _) = word.split_once('=')?;
    (name.len() > 2 && is_variable(name) && is_wordy(name)).then_some(name)
}

fn is_plainly_field(word: &str) -> bool {
    word.ends_with(':')
        || word.contains("\":")
        || word.starts_with("map[")
        || assigned_variable(word).is_some()
}
