//! What a query looks for, and where a text holds it.

use crate::text::sieve::{Opening, Sieve};
use crate::text::terms::is_filler;
use crate::text::words::{each_word, initials, stem};
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

const MAX_WORDS: usize = 24;
const FEW_WORDS: usize = 4;
/// In a longer query these only frame the question.
const QUESTION_WORDS: [&str; 8] = ["agent", "user", "who", "whether", "said", "done", "happened", "made"];
/// A shorter word is one slip away from too many others.
const MIN_MISSPELT_BYTES: usize = 4;
/// From this length a word may have two slips.
const LONG_WORD_BYTES: usize = 9;

#[derive(Clone, Copy, PartialEq)]
pub enum TermKind {
    /// The whole query, letter for letter.
    Verbatim,
    Word,
    /// Two neighbours in the query, which a text may join, as in `backoff`.
    Pair,
}

pub struct Term {
    pub kind: TermKind,
    /// As typed, in lower case.
    pub text: String,
    pub stem: String,
    /// No text holds it, so words that are spelt almost like it count.
    pub is_misspelt: bool,
    initials: u16,
}

/// The index of the verbatim term.
pub const WHOLE_QUERY: usize = 0;

/// A term, by its index, at a byte of a text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub at: usize,
    pub term: usize,
}

/// A bit for each term.
pub type Terms = u64;

pub struct Query {
    /// The verbatim one stands first.
    pub terms: Vec<Term>,
    /// Every word of the query, in order and in lower case.
    pub words: Vec<String>,
    verbatim: Finder<'static>,
    /// The same, as a log's JSON spells it.
    escaped: Finder<'static>,
    sieve: Sieve,
    /// The sieve cannot find slips, nor words of other alphabets.
    needs_every_word: bool,
    /// The terms that each word seen so far is a form of, since stemming is slow.
    forms: FxHashMap<String, Terms>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let phrase = text.trim().trim_matches(['"', '`', '\'']);
        let phrase = if phrase.is_empty() { text.trim() } else { phrase };
        let mut words: Vec<String> = Vec::new();
        each_word(phrase, &mut |_, word| words.push(word.to_lowercase()));

        let is_telling = |word: &&String| {
            !is_filler(word) && (word.len() > 2 || word.bytes().any(|byte| byte.is_ascii_digit()))
        };
        let mut telling: Vec<&String> = words.iter().filter(is_telling).take(MAX_WORDS).collect();
        if telling.len() > FEW_WORDS {
            telling.retain(|word| !QUESTION_WORDS.contains(&word.as_str()));
        }
        let singles = if telling.is_empty() { words.iter().take(MAX_WORDS).collect() } else { telling };
        let pairs = words.windows(2).filter(|pair| pair.iter().all(|word| word.is_ascii() && word.len() > 1));
        let pairs = pairs.filter(|pair| pair.iter().all(|word| singles.contains(&word)) || words.len() <= 4);

        let term = |kind, text: String| Term {
            kind,
            stem: stem(&text),
            initials: initials(&text),
            text,
            is_misspelt: false,
        };
        let mut terms = vec![term(TermKind::Verbatim, phrase.to_ascii_lowercase())];
        let singles = singles.iter().map(|word| term(TermKind::Word, (*word).clone()));
        for new in singles.chain(pairs.take(MAX_WORDS).map(|pair| term(TermKind::Pair, pair.concat()))) {
            if terms[1..].iter().all(|known| known.stem != new.stem) {
                terms.push(new);
            }
        }
        let openings: Vec<Opening> = terms[1..].iter().filter_map(Term::opening).collect();
        let escaped = crate::host::json::write(&terms[WHOLE_QUERY].text);
        Self {
            escaped: Finder::new(&escaped[1..escaped.len() - 1]).into_owned(),
            words,
            verbatim: Finder::new(&terms[WHOLE_QUERY].text).into_owned(),
            sieve: Sieve::new(&openings),
            needs_every_word: openings.len() < terms.len() - 1,
            terms,
            forms: FxHashMap::default(),
        }
    }

    /// Whether a piece of a log may hold the whole query. This is far quicker than `find` on each of its lines.
    pub fn may_be_in(&self, piece: &[u8]) -> bool {
        self.escaped.find(&piece.to_ascii_lowercase()).is_some()
    }

    /// Allows for a slip in each word that `is_absent`. Returns whether enough are for that to be the likely cause.
    pub fn allow_slips(&mut self, is_absent: impl Fn(usize) -> bool) -> bool {
        for (index, term) in self.terms.iter_mut().enumerate() {
            term.is_misspelt = term.may_be_misspelt() && is_absent(index);
        }
        self.forms.clear();
        let words = self.terms.iter().filter(|term| term.kind == TermKind::Word).count();
        let misspelt = self.terms.iter().filter(|term| term.is_misspelt).count();
        self.needs_every_word |= misspelt > 0;
        misspelt > 0 && misspelt * 4 >= words
    }

    /// Each term that `text` holds, with its place, in order.
    pub fn find(&mut self, text: &str) -> Vec<Hit> {
        let (starts, lowered) = self.sieve.scan(text);
        let mut found: Vec<Hit> =
            self.verbatim.find_iter(lowered).map(|at| Hit { at, term: WHOLE_QUERY }).collect();
        let mut opener = None;
        if self.needs_every_word {
            each_word(text, &mut |at, word| self.note_word(at, word, &mut opener, &mut found));
        } else {
            let (bytes, mut end) = (text.as_bytes(), 0);
            let is_in_run = |at: usize| {
                bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            };
            for mut start in starts {
                if start < end || !is_in_run(start) {
                    continue;
                }
                while start > end && is_in_run(start - 1) {
                    start -= 1;
                }
                // The next run of letters may hold the second half of a compound.
                loop {
                    end = start;
                    while is_in_run(end) {
                        end += 1;
                    }
                    each_word(&text[start..end], &mut |at, word| {
                        self.note_word(start + at, word, &mut opener, &mut found)
                    });
                    start = end + 1;
                    if opener.is_none() || !is_in_run(start) {
                        break;
                    }
                }
            }
        }
        if !found.is_sorted() {
            found.sort_unstable();
        }
        found
    }

    /// `opener` is the word before, if a term begins with it.
    fn note_word<'a>(
        &mut self,
        at: usize,
        word: &'a str,
        opener: &mut Option<(usize, &'a str)>,
        found: &mut Vec<Hit>,
    ) {
        if let Some((start, first)) = opener.take().filter(|(start, first)| at <= start + first.len() + 1) {
            let is_begun = |term: &Term| term.goes_on_from(first, word);
            if self.terms[1..].iter().any(is_begun) {
                found.extend(
                    indexes(self.terms_of(&[first, word].concat(), false))
                        .map(|term| Hit { at: start, term }),
                );
            }
        }
        let (initials, mut may_be_form) = (initials(word), false);
        for term in &self.terms[1..] {
            let is_alike = term.initials == initials;
            may_be_form |= is_alike || term.may_be_spelt_as(word);
            if is_alike && term.begins_with(word) {
                *opener = Some((at, word));
            }
        }
        if may_be_form {
            found.extend(indexes(self.terms_of(word, true)).map(|term| Hit { at, term }));
        }
    }

    fn terms_of(&mut self, word: &str, allows_slips: bool) -> Terms {
        if let Some(terms) = self.forms.get(word) {
            return *terms;
        }
        let (lower, stem) = (word.to_lowercase(), stem(word));
        let is_form = |term: &Term| {
            let slips = if term.text.len() >= LONG_WORD_BYTES { 2 } else { 1 };
            let is_near = || {
                strsim::osa_distance(&term.text, &lower) <= slips
                    || (stem.len() > MIN_MISSPELT_BYTES && strsim::osa_distance(&term.stem, &stem) <= 1)
            };
            term.kind != TermKind::Verbatim
                && (term.stem == stem || (allows_slips && term.may_be_spelt_as(word) && is_near()))
        };
        let terms = self
            .terms
            .iter()
            .enumerate()
            .filter(|(_, term)| is_form(term))
            .map(|(index, _)| 1 << index)
            .sum();
        self.forms.insert(word.into(), terms);
        terms
    }
}

impl Term {
    fn opening(&self) -> Option<Opening> {
        let (text, stem) = (self.text.as_bytes(), self.stem.as_bytes());
        let initials = *text.first_chunk().filter(|initials: &&[u8; 2]| initials.is_ascii())?;
        // Only a stem's last letter can differ from a form's.
        let third = stem
            .get(2)
            .filter(|third| stem.len() > 3 && third.is_ascii_lowercase() && text.get(2) == Some(third));
        Some(Opening { initials, third: third.copied() })
    }

    fn begins_with(&self, word: &str) -> bool {
        let start = self.text.as_bytes().get(..word.len());
        self.stem.len() > word.len() && start.is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// A quick test, before `first` and `second` are joined and stemmed.
    fn goes_on_from(&self, first: &str, second: &str) -> bool {
        let (next, own) = (second.as_bytes()[0], self.stem.as_bytes().get(first.len()));
        own.is_some_and(|own| {
            !next.is_ascii() || self.stem.len() == first.len() + 1 || own.eq_ignore_ascii_case(&next)
        })
    }

    pub fn may_be_misspelt(&self) -> bool {
        self.kind == TermKind::Word
            && self.text.len() >= MIN_MISSPELT_BYTES
            && self.text.bytes().all(|byte| byte.is_ascii_alphabetic())
    }

    /// A quick test, before the slow one. One slip leaves one of the first two letters among them.
    fn may_be_spelt_as(&self, word: &str) -> bool {
        let shares_a_letter = || {
            word.bytes().take(2).any(|byte| self.text.as_bytes()[..2].contains(&byte.to_ascii_lowercase()))
        };
        self.is_misspelt
            && word.len().abs_diff(self.text.len()) <= 3
            && word.len() >= MIN_MISSPELT_BYTES
            && shares_a_letter()
    }
}

fn indexes(terms: Terms) -> impl Iterator<Item = usize> {
    (0..Terms::BITS - terms.leading_zeros())
        .filter(move |index| terms >> index & 1 == 1)
        .map(|index| index as usize)
}
