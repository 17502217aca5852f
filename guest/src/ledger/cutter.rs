//! Cuts a withdrawn sentence from whatever repeats it, in any case and with any punctuation.

use super::withdrawn::DISTINCT_CHARS;
use crate::text::width;

const GAP: &str = "[…]";

#[derive(Default)]
pub struct SentenceCutter(Vec<String>);

impl SentenceCutter {
    /// A short sentence may stand in other text by chance, and is passed over.
    pub fn add(&mut self, sentence: &str) {
        let is_distinct = width(sentence.trim_matches(|c: char| !c.is_alphanumeric())) >= DISTINCT_CHARS;
        let folded = fold(sentence);
        if is_distinct && !self.0.contains(&folded) {
            self.0.push(folded);
        }
    }

    /// The user has said this in words that stand, so it is no longer a repeat.
    pub fn allow(&mut self, sentence: &str) {
        if !self.0.is_empty() {
            let folded = fold(sentence);
            self.0.retain(|known| *known != folded);
        }
    }

    /// None if `text` repeats none.
    pub fn cut(&self, text: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let folded = fold(text);
        let found = self.0.iter().flat_map(|sentence| folded.match_indices(sentence.as_str()));
        let mut spans: Vec<(usize, usize)> =
            found.map(|(start, words)| (start, start + words.len())).collect();
        if spans.is_empty() {
            return None;
        }
        spans.sort_by_key(|(start, _)| *start);
        let (mut spans, mut rest) = (spans.into_iter().peekable(), String::new());
        // `reached` and `cut_end` are offsets in `folded`, and `copied` is one in `text`.
        let (mut reached, mut cut_end, mut copied) = (0, 0, 0);
        for (at, letter) in letters(text) {
            let next = reached + letter.to_lowercase().map(char::len_utf8).sum::<usize>();
            while let Some((_, end)) = spans.next_if(|(start, _)| *start < next) {
                if reached >= cut_end {
                    rest.extend([&text[copied..at], GAP]);
                }
                cut_end = cut_end.max(end);
            }
            if reached < cut_end {
                copied = at + letter.len_utf8();
            }
            reached = next;
        }
        Some(rest + &text[copied..])
    }
}

fn fold(text: &str) -> String {
    letters(text).flat_map(|(_, letter)| letter.to_lowercase()).collect()
}

/// The letters and digits with their offsets. In a call's arguments, `\n` may stand for a line's end.
fn letters(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices().filter(|(at, c)| c.is_alphanumeric() && !(*c == 'n' && text[..*at].ends_with('\\')))
}
