//! Where the user said some words, as the whole statements that `forget` would drop.
//!
//! Half of a statement can mean its opposite, so one that runs over several lines goes as a whole.

use super::cues::is_fence;
use super::sentences::{ends_sentence, plain};
use super::withdrawn::{Forgotten, Removed};
use super::words::Utterance;
use crate::text::width;

/// A shorter line was ended by the user, and not by an editor's margin.
const WRAPPED_LINE_CHARS: usize = 60;
const MAX_WRAPPED_LINES: usize = 8;
const JOINING_WORDS: [&str; 20] = [
    "a", "an", "and", "as", "at", "by", "for", "from", "if", "in", "into", "of", "on", "or", "than", "the",
    "to", "unless", "with", "without",
];
/// Nobody retypes emphasis or quotes as they stood.
const MARKUP: [char; 8] = ['`', '*', '"', '\'', '‘', '’', '“', '”'];

/// The form in which words are sought.
pub fn sought(text: &str) -> String {
    plain(&text.replace(MARKUP, ""))
}

impl Utterance {
    /// Each place that holds `words`, which are in the form that is `sought`.
    pub fn places_of(&self, words: &str) -> Vec<Removed> {
        let sentences: Vec<&str> = self.sentences().collect();
        let (mut whole, mut ends) = (String::new(), Vec::new());
        for sentence in &sentences {
            let text = sentence.replace(MARKUP, "");
            whole.extend(text.split_whitespace().flat_map(|word| [word.to_lowercase(), " ".into()]));
            ends.push(whole.len());
        }
        let sentence_at = |offset: usize| ends.partition_point(|end| *end <= offset);
        let place = |(start, _)| {
            self.place(statement(&sentences, sentence_at(start), sentence_at(start + words.len() - 1)))
        };
        whole.match_indices(words).map(place).filter(|place| !place.0.is_empty()).collect()
    }

    /// What the `marks` cover, a statement at a time.
    pub fn forgotten_places(&self, marks: &[Forgotten]) -> Vec<Removed> {
        let is_marked = |sentence: Forgotten| marks.iter().any(|mark| mark.covers(sentence));
        let (sentences, mut places): (Vec<&str>, Vec<Removed>) = (self.sentences().collect(), Vec::new());
        for (at, text) in sentences.iter().enumerate() {
            let is_listed = || places.last().is_some_and(|last| last.texts().any(|each| each == text.trim()));
            if is_marked(Forgotten::new(text, self)) && !is_listed() {
                let mut place = self.place(statement(&sentences, at, at));
                place.0.retain(|(sentence, _)| is_marked(*sentence));
                places.push(place);
            }
        }
        places
    }

    fn place(&self, statement: &[&str]) -> Removed {
        let texts = statement.iter().filter(|text| !is_fence(text) && !plain(text).is_empty());
        Removed(texts.map(|text| (Forgotten::new(text, self), text.trim().into())).collect())
    }
}

/// The sentences from `first` to `last`, with those that cannot stand without them.
fn statement<'a>(sentences: &'a [&'a str], mut first: usize, mut last: usize) -> &'a [&'a str] {
    let is_code = sentences[..first].iter().filter(|text| is_fence(text)).count() % 2 == 1;
    while first > 0 && runs_on(sentences[first - 1], &sentences[first..], is_code) {
        first -= 1;
    }
    while last + 1 < sentences.len() && runs_on(sentences[last], &sentences[last + 1..], is_code) {
        last += 1;
    }
    if sentences[last].trim_end().ends_with([':', '：']) {
        let is_listed =
            |pair: &&[&str]| !pair[0].ends_with('\n') || is_item(pair[1]) || pair[1].starts_with([' ', '\t']);
        last += sentences[last..].windows(2).take_while(is_listed).count();
    }
    &sentences[first..=last]
}

/// Whether the first of the sentences that follow goes on with the one `before`.
fn runs_on(before: &str, following: &[&str], is_code: bool) -> bool {
    let (text, after) = (before.trim_end(), following[0]);
    let line_ends = before[text.len()..].matches('\n').count() + usize::from(after.starts_with('\n'));
    match line_ends {
        0 => !ends_sentence(text),
        1 if is_fence(before) || is_fence(after) => false,
        1 if is_code => !text.ends_with([';', '}']),
        1 if is_item(after) || ends_sentence(text) => false,
        1 => {
            // Some people type a rule to a line, in small letters and with no full stop.
            let is_small = |line: &&&str| line.trim_start().starts_with(char::is_lowercase);
            let reaches_end = || {
                following.iter().take(MAX_WRAPPED_LINES).take_while(is_small).any(|line| ends_sentence(line))
            };
            let is_wrapped = is_small(&&after) && (width(text) >= WRAPPED_LINE_CHARS || reaches_end());
            // The next line may begin with a name, and so with a capital.
            let last_word = text.rsplit(' ').next().unwrap_or_default();
            let is_unfinished = JOINING_WORDS.contains(&last_word) && ends_sentence(after);
            is_wrapped || is_unfinished || text.ends_with([',', '，', '、'])
        }
        _ => false,
    }
}

fn is_item(text: &str) -> bool {
    let marker = text.split_whitespace().next().unwrap_or_default();
    let number = marker.strip_suffix(['.', ')']).filter(|number| number.parse::<u32>().is_ok());
    number.is_some() || matches!(marker, "-" | "*" | "+" | "•")
}
