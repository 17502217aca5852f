//! Where the user said some words, as the whole statements that `forget` would drop.
//!
//! Half of a statement can mean its opposite, so one that runs over several lines goes as a whole.

use super::sentences::{ends_sentence, plain};
use super::withdrawn::{Forgotten, Removed};
use super::words::Utterance;
use crate::text::width;

/// A shorter line was ended by the user, and not by an editor's margin.
const WRAPPED_LINE_CHARS: usize = 60;
const FENCE: &str = "```";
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
    while first > 0 && runs_on(sentences[first - 1], sentences[first], is_code) {
        first -= 1;
    }
    let follows = |last: usize, belongs: &dyn Fn(&str, &str) -> bool| {
        last + sentences[last..].windows(2).take_while(|pair| belongs(pair[0], pair[1])).count()
    };
    last = follows(last, &|before, after| runs_on(before, after, is_code));
    if sentences[last].trim_end().ends_with([':', '：']) {
        last = follows(last, &|before, after| {
            !before.ends_with('\n') || is_item(after) || after.starts_with([' ', '\t'])
        });
    }
    &sentences[first..=last]
}

fn runs_on(before: &str, after: &str, is_code: bool) -> bool {
    let text = before.trim_end();
    let line_ends = before[text.len()..].matches('\n').count() + usize::from(after.starts_with('\n'));
    match line_ends {
        0 => !ends_sentence(text),
        1 if is_fence(before) || is_fence(after) => false,
        1 if is_code => !text.ends_with([';', '}']),
        1 if is_item(after) || ends_sentence(text) => false,
        1 => {
            let is_wrapped = width(text) >= WRAPPED_LINE_CHARS;
            text.ends_with([',', '，', '、'])
                || (is_wrapped && after.trim_start().starts_with(char::is_lowercase))
        }
        _ => false,
    }
}

fn is_fence(text: &str) -> bool {
    text.trim_start().starts_with(FENCE)
}

fn is_item(text: &str) -> bool {
    let marker = text.split_whitespace().next().unwrap_or_default();
    let number = marker.strip_suffix(['.', ')']).filter(|number| number.parse::<u32>().is_ok());
    number.is_some() || matches!(marker, "-" | "*" | "+" | "•")
}
