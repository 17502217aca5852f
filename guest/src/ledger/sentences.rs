//! Sentences, which are what `forget` drops.

use super::withdrawn::DISTINCT_CHARS;
use crate::text::{head, width};

/// A title holds only the start of a long sentence.
const TELLING_CHARS: usize = 40;
const ENDS: [char; 7] = ['.', '!', '?', '؟', '۔', '।', '॥'];
const ABBREVIATIONS: [&str; 4] = ["vs", "cf", "approx", "incl"];
/// These need no space after them.
const WIDE_ENDS: [char; 3] = ['。', '！', '？'];
const CLOSING_MARKS: [char; 7] = ['"', '\'', ')', '”', '’', '*', '`'];

/// The sentences of a line, each with the white space after it.
pub fn sentences(line: &str) -> Vec<&str> {
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for word in line.split_inclusive(|c: char| c.is_whitespace() || WIDE_ENDS.contains(&c)) {
        if !word.trim().is_empty() && ends_sentence(&line[start..end]) {
            found.push(&line[start..end]);
            start = end;
        }
        end += word.len();
    }
    found.extend(Some(&line[start..]).filter(|rest| !rest.is_empty()));
    found
}

pub(super) fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches(CLOSING_MARKS);
    let Some(before) = text.strip_suffix('.') else {
        return text.ends_with(ENDS) || text.ends_with(WIDE_ENDS);
    };
    // A list's number, a folder such as `.` or `..`, and an abbreviation such as `e.g.` end none.
    let word = before.rsplit(char::is_whitespace).next().unwrap_or(before);
    let is_abbreviation =
        ABBREVIATIONS.contains(&word) || word.contains('.') && word.split('.').all(|part| part.len() <= 1);
    before.contains(char::is_alphabetic) && !word.is_empty() && !is_abbreviation
}

/// The form in which sentences are compared: in small letters, with single spaces and no marks at either end.
pub fn plain(text: &str) -> String {
    let words: Vec<&str> = text.trim_matches(|c: char| !c.is_alphanumeric()).split_whitespace().collect();
    words.join(" ").to_lowercase()
}

/// Whether `text` repeats how one of the `sought` sentences starts. A short one must stand there as a sentence.
pub fn quotes_any<'a>(text: &str, sought: impl IntoIterator<Item = &'a str>) -> bool {
    let plain_text = std::cell::LazyCell::new(|| plain(text));
    sought.into_iter().map(plain).filter(|sentence| !sentence.is_empty()).any(|sentence| {
        if width(&sentence) >= DISTINCT_CHARS {
            plain_text.contains(head(&sentence, TELLING_CHARS))
        } else {
            plain_text.contains(&sentence)
                && text.lines().flat_map(sentences).any(|own| plain(own) == sentence)
        }
    })
}
