//! The words that two texts can have in common.

use super::{fingerprint, head};

/// Words that say nothing about a subject. Sorted.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "about", "actually", "after", "again", "all", "also", "always", "and", "any", "anything", "are", "back",
    "been", "before", "but", "can", "could", "did", "does", "doesn", "don", "each", "else", "even", "every",
    "first", "for", "from", "get", "going", "good", "had", "has", "have", "here", "how", "instead", "into",
    "isn", "its", "just", "know", "let", "like", "look", "make", "maybe", "more", "must", "need", "never",
    "new", "not", "now", "off", "okay", "one", "only", "other", "our", "out", "over", "please", "really",
    "right", "same", "say", "see", "should", "some", "something", "still", "sure", "than", "that", "the",
    "their", "them", "then", "there", "these", "they", "thing", "things", "think", "this", "those", "too",
    "until", "use", "used", "using", "very", "want", "was", "way", "were", "what", "when", "where", "which",
    "while", "why", "will", "with", "would", "yeah", "yes", "you", "your",
];

/// `word` must be in lower case.
pub fn is_filler(word: &str) -> bool {
    FILLERS.binary_search(&word).is_ok()
}

/// Scripts that put no space between words, or join particles to them.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0x0E00..=0x0EFF | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0x20000..=0x2FFFF)
}

fn is_hiragana(c: char) -> bool {
    ('\u{3040}'..='\u{309F}').contains(&c)
}

/// The words of `text` that carry a subject and, in unspaced scripts, each pair of characters.
pub fn terms(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for word in text.split(|c: char| !(c.is_alphanumeric() || c == '_') || is_unspaced(c)) {
        let is_long = word.chars().nth(2).is_some();
        if is_long && !is_filler(word) {
            found.push(word);
        }
    }
    if !text.is_ascii() {
        let pairs = text.char_indices().zip(text.chars().skip(1));
        found.extend(
            pairs
                .filter(|((_, a), b)| {
                    is_unspaced(*a) && is_unspaced(*b) && !(is_hiragana(*a) && is_hiragana(*b))
                })
                .map(|((at, a), b)| &text[at..at + a.len_utf8() + b.len_utf8()]),
        );
    }
    found
}

/// Fingerprints of the terms of `text`, each once, with inflections folded together.
pub fn stems(text: &str) -> Vec<u64> {
    let lower = text.to_lowercase();
    let mut stems: Vec<u64> = terms(&lower).into_iter().map(|term| fingerprint(stem(term))).collect();
    stems.sort_unstable();
    stems.dedup();
    stems
}

fn stem(term: &str) -> &str {
    if !term.is_ascii() {
        return head(term, 4);
    }
    let bare = ["ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|ending| term.strip_suffix(ending).filter(|rest| rest.len() >= 3));
    head(bare.unwrap_or(term), 6)
}
