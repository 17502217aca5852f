//! Finds the values in lines of an env file, of JSON, YAML or INI, or of a table.

use super::SecretForm;
use super::names::is_secret_name;
use super::values::{self, Suspicion};
use crate::redact::code::is_expression;
use crate::redact::label::{has_word, is_variable};
use crate::redact::line::{after_spaces, word_before};
use crate::redact::look::is_wordy;
use crate::redact::value::closing_quote;
use crate::redact::{Span, is_word_byte, run_end};

/// The fields in which stores keep a secret, or a secret's entries.
const HOLDERS: &str =
    "data stringData value SecretString SecretBinary SecretValue Plaintext payload computed raw";

/// What the lines so far say about the next.
#[derive(Default)]
pub struct Fields {
    /// A store of secrets printed the lines.
    is_record: bool,
    /// Every field is among a secret's entries.
    is_all_data: bool,
    /// Other programs printed some of the lines.
    is_mixed: bool,
    /// The indent of the YAML field whose block holds secrets.
    block_indent: Option<usize>,
    is_in_json_data: bool,
    is_in_table: bool,
    is_in_table_metadata: bool,
}

impl Fields {
    pub fn new(contents: &[SecretForm], is_mixed: bool) -> Self {
        let is_record = contents.iter().any(|content| content.has_values());
        let is_all_data = contents.contains(&SecretForm::Entries) && !is_mixed;
        Self { is_record, is_all_data, is_mixed, ..Self::default() }
    }

    /// Adds the secrets of the line from `start` to the end of `text`. Returns whether it has fields.
    pub fn add(&mut self, secrets: &mut Vec<Span>, text: &str, start: usize) -> bool {
        let first = after_spaces(text, start);
        let (line, indent) = (&text[first..], first - start);
        self.block_indent.take_if(|outer| indent <= *outer);
        if let Some(entries) = line.strip_prefix("map[").and_then(|rest| rest.strip_suffix(']')) {
            add_go_map(secrets, text, text.len() - entries.len() - 1);
        } else if let Some((name, value)) = self.name_and_value(text, first) {
            self.add_field(secrets, text, name, value, indent);
        } else if line.starts_with(['{', '[', '"', '}', '\'']) && (line.contains("\":") || line.len() <= 2) {
            self.add_json(secrets, text, first);
        } else if self.block_indent.is_some() {
            let item = if line.starts_with("- ") { first + 2 } else { first };
            values::add(secrets, text, unquoted(text, item), Suspicion::Sure);
        } else {
            return self.add_row(secrets, text, first);
        }
        true
    }

    /// Of `NAME=value`, `name = value` or `name: value`, also in a list or a comment.
    fn name_and_value<'a>(&self, text: &'a str, first: usize) -> Option<(&'a str, usize)> {
        let mut line = text[first..].trim_start_matches(['#', '-', ' ']);
        for keyword in ["export ", "declare -x ", "set ", "$env:"] {
            line = line.strip_prefix(keyword).unwrap_or(line);
        }
        // npm puts a registry's address before the name.
        if line.starts_with("//") {
            line = line.split_once("/:").map_or(line, |(_, setting)| setting);
        }
        let start = text.len() - line.len();
        let end = run_end(text, start, |byte| is_word_byte(byte) || b"./".contains(&byte));
        let (name, sign) = (&text[start..end], after_spaces(text, end));
        let is_field = match text.as_bytes()[sign..] {
            // Padding ends a text in base 64.
            [b'=', b'=', ..] => false,
            [b'='] => is_variable(name),
            [b'=', ..] => is_variable(name) || is_wordy(name) || is_secret_name(name),
            [b':'] | [b':', b' ' | b'\t', ..] => true,
            _ => false,
        };
        (is_field && name.contains(char::is_alphabetic)).then(|| (name, after_spaces(text, sign + 1)))
    }

    fn add_field(&mut self, secrets: &mut Vec<Span>, text: &str, name: &str, start: usize, indent: usize) {
        let value = unquoted(text, start);
        let given = &text[value.clone()];
        let is_holder = has_word(HOLDERS, name) && (self.is_record || name.ends_with("ata"));
        let is_data = is_holder || self.is_all_data || self.block_indent.is_some();
        if matches!(given, "" | "|" | "|-" | ">" | ">-") {
            if is_holder || (is_secret_name(name) && !given.is_empty()) {
                self.block_indent.get_or_insert(indent);
            }
        } else if given.starts_with('{') && given.contains("\":") {
            self.is_in_json_data = is_data;
            self.add_json(secrets, text, start);
            self.is_in_json_data = false;
        } else {
            let is_assigned = text[..start].ends_with('=') && is_variable(name);
            let is_bare = value.start == start;
            // A path before a colon, as in `cat: .env: No such file`, starts an error.
            let is_message = given.contains(": ")
                || ((self.is_mixed || name.contains(['.', '/'])) && values::is_message(given));
            let is_code = self.is_mixed && (is_expression(given) || text.ends_with([',', ';', '(', '{']));
            if is_assigned || !is_bare || !(is_message || is_code) {
                values::add(secrets, text, value, Suspicion::of_field(name, is_data));
            }
        }
    }

    /// A string that holds JSON is read in turn, with its escaped quotes.
    fn add_json(&mut self, secrets: &mut Vec<Span>, text: &str, mut at: usize) {
        while let Some(length) = text[at..].find("\":") {
            let name = word_before(text, at + length);
            self.is_in_json_data &= !text[at..at + length].contains('}') && name != "metadata";
            let is_holder = has_word(HOLDERS, name) && self.is_record;
            at = after_spaces(text, at + length + 2);
            let Some(quote) = ["\\\"", "\""].into_iter().find(|quote| text[at..].starts_with(quote)) else {
                self.is_in_json_data |= is_holder && text[at..].starts_with('{');
                continue;
            };
            at += quote.len();
            if text[at..].starts_with("{\\") {
                self.is_in_json_data |= is_holder;
                continue;
            }
            let end = closing_quote(text, at, quote).unwrap_or(text.len());
            values::add(
                secrets,
                text,
                at..end,
                Suspicion::of_field(name, is_holder || self.is_all_data || self.is_in_json_data),
            );
            at = end;
        }
        self.is_in_json_data &= !text[at..].contains('}');
    }

    /// Vault and PowerShell print names and values in two columns, under a heading.
    fn add_row(&mut self, secrets: &mut Vec<Span>, text: &str, first: usize) -> bool {
        let line = &text[first..];
        if line.starts_with("==") && line.ends_with("==") {
            (self.is_in_table, self.is_in_table_metadata) = (false, !line.contains(" Data "));
            return true;
        }
        let Some((name, _)) = line.split_once("  ") else {
            self.is_in_table = false;
            return self.is_in_table_metadata && line.contains('/');
        };
        let value = after_spaces(text, first + name.len())..text.len();
        if &text[value.clone()] == "Value" {
            self.is_in_table = true;
        } else if self.is_in_table && !self.is_in_table_metadata {
            values::add(secrets, text, value, Suspicion::of_field(name, self.is_record));
        }
        self.is_in_table
    }
}

/// `map[name:value name:value]`, from after its bracket.
fn add_go_map(secrets: &mut Vec<Span>, text: &str, mut at: usize) {
    for entry in text[at..text.len() - 1].split(' ') {
        if let Some((name, _)) = entry.split_once(':') {
            values::add(
                secrets,
                text,
                at + name.len() + 1..at + entry.len(),
                Suspicion::of_field(name, true),
            );
        }
        at += entry.len() + 1;
    }
}

/// The value from `start` to the end of `text`, without its quotes or a comment after it.
pub fn unquoted(text: &str, start: usize) -> Span {
    let rest = &text[start..];
    match ["\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
        Some(quote) => {
            let is_last = |end: &usize| matches!(text.as_bytes()[end + 1..], [] | [b' ' | b',' | b';', ..]);
            start + 1..closing_quote(text, start + 1, quote).filter(is_last).unwrap_or(text.len())
        }
        None => start..start + rest.split(" #").next().unwrap_or(rest).trim_end().len(),
    }
}
