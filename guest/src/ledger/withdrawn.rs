//! What the user has taken back: turns that they rewound, and sentences that they had Baton forget.
//!
//! The log keeps both, since the user may change their mind again. Whatever reads a log leaves them out.

use super::branches::RewoundTurns;
use super::cutter::SentenceCutter;
use super::sentences::{self, sentences};
use super::words::{Fragment, FragmentKind, Utterance};
use super::{Ledger, Stance};
use crate::log::{Entry, Speaker};
use crate::text::fingerprint;
use crate::transcript::event::{InstructionKind, Manner};
use std::collections::BTreeSet;

/// A shorter sentence, such as "Yes.", may stand in other text by chance.
pub const DISTINCT_CHARS: usize = 12;

/// A sentence that no longer counts. It holds no text.
#[derive(Clone, Copy, PartialEq)]
pub struct Forgotten {
    /// The fingerprint of its words.
    pub sentence: u64,
    /// When it was last said. The same words count again if the user types them later.
    pub until: u64,
}

impl Forgotten {
    pub fn new(sentence: &str, utterance: &Utterance) -> Self {
        Self { sentence: fingerprint(sentences::plain(sentence)), until: utterance.said_at() }
    }

    pub fn covers(self, other: Self) -> bool {
        self.sentence == other.sentence && other.until <= self.until
    }
}

/// The sentences that were taken out of a ledger.
#[derive(Default)]
pub struct Removed(pub Vec<(Forgotten, String)>);

impl Removed {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, text)| text.as_str())
    }

    /// Whether `text`, which may be a message in the live context or a title, repeats one of them.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        sentences::quotes_any(text, self.texts())
    }
}

/// All that is withdrawn from one log.
#[derive(Default, Clone)]
pub struct Withdrawn {
    pub turns: RewoundTurns,
    pub sentences: Vec<Forgotten>,
}

impl Withdrawn {
    pub fn is_empty(&self) -> bool {
        self.turns.is_empty() && self.sentences.is_empty()
    }

    /// What still stands of an entry.
    pub fn rest_of<'a>(&self, entry: Entry<'a>) -> Option<Entry<'a>> {
        if self.turns.contains(entry.turn) {
            return None;
        }
        if self.sentences.is_empty() {
            return Some(entry);
        }
        if entry.speaker == Speaker::Summary {
            // A host's model retells the user's words in its own, so no sentence can be cut from its summary.
            if entry.turn > 0 {
                return None;
            }
            let mut text = entry.text.to_string();
            forget_in_brief(&mut text, &self.sentences);
            return Some(Entry { text: text.into(), ..entry });
        }
        let Some(mut words) = Utterance::of_entry(&entry) else { return Some(entry) };
        if words.forget(&self.sentences).is_empty() {
            return Some(entry);
        }
        (!words.is_gone()).then(|| Entry { text: words.text().into(), ..entry })
    }
}

impl Utterance {
    /// None if the entry is not the user's.
    pub fn of_entry(entry: &Entry) -> Option<Self> {
        let is_users = entry.speaker == Speaker::User;
        is_users.then(|| Self::whole(entry.turn, entry.at, &entry.text))
    }

    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| sentences(&piece.1))
    }

    /// Leaves a gap for each sentence that is `forgotten`, and returns those.
    pub fn forget(&mut self, forgotten: &[Forgotten]) -> Vec<(Forgotten, String)> {
        if forgotten.iter().all(|each| each.until < self.said_at()) {
            return Vec::new();
        }
        let (mut pieces, mut removed) = (Vec::new(), Vec::new());
        for Fragment(kind, text) in &self.pieces {
            let mut kept = Fragment(*kind, String::new());
            for sentence in sentences(text) {
                let own = Forgotten::new(sentence, self);
                if !forgotten.iter().any(|each| each.covers(own)) {
                    kept.1 += sentence;
                    continue;
                }
                removed.push((own, sentence.trim().to_owned()));
                pieces.push(std::mem::replace(&mut kept, Fragment(*kind, String::new())));
                pieces.push(Fragment(FragmentKind::Gap, String::new()));
            }
            pieces.push(kept);
        }
        self.pieces = pieces;
        self.retain(|piece| !piece.1.is_empty());
        removed
    }
}

/// Takes the `forgotten` sentences out of an earlier brief, which quotes them after a turn's label. Returns those.
fn forget_in_brief(brief: &mut String, forgotten: &[Forgotten]) -> Vec<(Forgotten, String)> {
    let (mut kept, mut removed) = (String::new(), Vec::new());
    for line in brief.split_inclusive('\n') {
        let after_label = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let words = after_label.map_or(line, |(_, words)| words).trim_end();
        let mut utterance = Utterance::whole(0, None, words);
        let sentences = utterance.forget(forgotten);
        if sentences.is_empty() {
            kept += line;
        } else {
            kept += &line.replacen(words, utterance.text().trim_end(), 1);
            removed.extend(sentences);
        }
    }
    *brief = kept;
    removed
}

impl Ledger {
    /// Takes the `forgotten` sentences out of the user's words.
    pub fn forget(&mut self, forgotten: &[Forgotten]) -> Removed {
        let (mut removed, open_request) = (Removed::default(), self.turns.open_request());
        let mut has_touched_request = false;
        for utterance in &mut self.words {
            let sentences = utterance.forget(forgotten);
            has_touched_request |= !sentences.is_empty() && utterance.turn == open_request;
            removed.0.extend(sentences);
        }
        if let Some(brief) = &mut self.inherited
            && !forgotten.is_empty()
        {
            removed.0.extend(forget_in_brief(brief, forgotten));
        }
        let mut request = self.words.iter().filter(|words| words.turn == open_request);
        if has_touched_request && request.all(Utterance::is_gone) {
            self.stand_down();
        }
        self.forgotten_sentences += removed.0.len();
        self.cut_repeats(&removed);
        removed
    }

    /// A command's body holds its arguments, and a plan or a todo may repeat the request. All three are instructions.
    fn cut_repeats(&mut self, removed: &Removed) {
        for sentence in self.no_longer_said(removed.texts()) {
            let mut cutter = SentenceCutter::default();
            cutter.add(&sentence);
            let skills = self.instructions.0.iter_mut().filter(|each| each.kind == InstructionKind::Skill);
            let mut was_repeated = false;
            for text in skills.map(|skill| &mut skill.text).chain(self.agenda.texts_mut()) {
                if let Some(rest) = cutter.cut(text) {
                    (*text, was_repeated) = (rest, true);
                }
            }
            // The agent may have said it back, or read the plan from its file.
            for text in self.story.items.iter_mut().flat_map(|item| [&mut item.label, &mut item.body]) {
                if let Some(rest) = cutter.cut(text) {
                    *text = rest;
                }
            }
            self.names.drop_those_in(&sentence, &self.turns.live());
            self.agenda.drop_todos(|text| was_repeated && sentences::plain(text).is_empty());
            if was_repeated {
                self.repeated_sentences.push(sentence);
            }
        }
    }

    /// Those of the withdrawn `sentences` that the user has not typed again, each once.
    pub fn no_longer_said<'a>(&self, sentences: impl Iterator<Item = &'a str>) -> Vec<String> {
        let said = std::cell::LazyCell::new(|| {
            let words = self.live_words().into_iter();
            words.flat_map(Utterance::sentences).map(sentences::plain).collect::<BTreeSet<_>>()
        });
        let is_said =
            |text: &str| sentences::sentences(text).iter().all(|each| said.contains(&sentences::plain(each)));
        let mut seen = BTreeSet::new();
        sentences.filter(|text| seen.insert(*text) && !is_said(text)).map(String::from).collect()
    }

    /// Goes back past the turns that were `rewound` after the point that this ledger reaches.
    pub fn leave(&mut self, rewound: &RewoundTurns) {
        if self.turns.leave(rewound) {
            self.stand_down();
        }
    }

    /// The sentences that the user typed in the current turn after this row, at which the conversation now ends.
    pub fn take_steers_after(&mut self, row: u64) -> Vec<Forgotten> {
        let (count, turn) = (self.turns.take_steers_after(row), self.turns.current);
        let steers =
            self.words.iter().rev().filter(|words| words.turn == turn && words.manner == Manner::MidTurn);
        steers
            .take(count)
            .flat_map(|words| words.sentences().map(|text| Forgotten::new(text, words)))
            .collect()
    }

    /// The request that the agent worked on is gone.
    pub(super) fn stand_down(&mut self) {
        self.unanswered.clear();
        self.stance = Stance::Finished;
    }

    /// The first of the user's messages that still stands, which names the session in a list.
    pub fn first_words(&self, forgotten: &[Forgotten]) -> Option<String> {
        let live = self.turns.live();
        self.words.iter().filter(|words| live.contains(words.turn)).find_map(|words| {
            let mut words = words.clone();
            words.forget(forgotten);
            (!words.is_gone()).then(|| crate::text::one_line(&words.text(), 200))
        })
    }
}
