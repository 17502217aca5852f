//! Folds what the user and the agent say into the ledger.

use super::agenda::PlanState;
use super::names::Source;
use super::selection::Selection;
use super::words::{State, Utterance};
use super::{Ledger, Stance, keep_last};
use crate::record::Speaker;
use crate::redact::redact;
use crate::text::{clip, clip_middle, fingerprint, one_line, printable};
use crate::transcript::event::{Departure, Manner};
use crate::wording::{NOTE_ID_START, RECEIPT};
use serde::{Deserialize, Serialize};

/// Three times the most that a user was seen to type in one session.
const MAX_WORDS_WIDTH: usize = 120_000;
const MAX_REMARK_CHARS: usize = 6_000;
const MAX_CONCLUSIONS: usize = 12;
const MAX_PASSING_REMARKS: usize = 8;
/// These stay however short they are.
const LATEST_PASSING_REMARKS: usize = 3;
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
const MAX_QUEUE: usize = 100;
/// A reply this short means little without the question before it.
const SHORT_REPLY_BYTES: usize = 40;

/// Something that the agent wrote.
#[derive(Serialize, Deserialize)]
pub struct Remark {
    pub turn: u32,
    pub text: String,
    /// No tool call followed it in its turn.
    pub concludes: bool,
}

impl Ledger {
    pub(super) fn typed(&mut self, text: &str, manner: Manner, responds_to: Option<String>) {
        let text = redact(&printable(text)).into_owned();
        let print = fingerprint(&text);
        self.words.retain(|earlier| !(earlier.fingerprint == print && earlier.state == State::Queued));
        // The same prompt can arrive from the queue and from a row of its own.
        let mut this_turn = self.words.iter().rev().take_while(|earlier| earlier.turn == self.turns.current);
        let is_echo = this_turn.any(|earlier| earlier.fingerprint == print && earlier.state == State::Open)
            && (manner == Manner::MidTurn || (manner == Manner::Prompt && self.awaits_first_reply()));
        if is_echo {
            self.turns.join_current();
            self.stance = Stance::Working;
            return;
        }
        if manner == Manner::Prompt {
            self.start_turn();
        }
        let responds_to =
            responds_to.or_else(|| self.question_before(&text).filter(|_| manner == Manner::Prompt));
        if manner != Manner::Aside {
            self.stance = Stance::Working;
        }
        self.note_down(Speaker::User, &text);
        self.hold(Utterance {
            responds_to,
            ..Utterance::new(self.turns.current, manner, &text, State::Open)
        });
        self.names.mention(text, Source::User);
    }

    pub fn awaits_first_reply(&self) -> bool {
        let turn = self.turns.current;
        !self.remarks.iter().any(|remark| remark.turn == turn)
            && !self.work.steps.iter().any(|step| step.turn == turn)
    }

    fn start_turn(&mut self) {
        self.turns.open_turn();
        self.unanswered.clear();
        if self.agenda.plan.as_ref().is_some_and(|plan| plan.state == PlanState::Proposed) {
            self.agenda.decide_plan(PlanState::Rejected);
        }
    }

    fn question_before(&self, reply: &str) -> Option<String> {
        let remark =
            self.remarks.last().filter(|remark| reply.len() <= SHORT_REPLY_BYTES && remark.concludes)?;
        // Options, or a polite close, may follow the question.
        let mut last_lines =
            remark.text.lines().rev().take(8).filter(|_| remark.turn + 1 == self.turns.current);
        let question = last_lines.find_map(|line| {
            let (at, mark) = line.rmatch_indices(QUESTION_MARKS).next()?;
            let (question, after) = line.split_at(at + mark.len());
            (!after.starts_with(|c: char| c.is_ascii_alphanumeric() || ".;)".contains(c))).then_some(question)
        })?;
        Some(one_line(question.rsplit(". ").next()?, 110))
    }

    fn hold(&mut self, utterance: Utterance) {
        self.unbounded_width += utterance.width() + 40;
        self.words.push(utterance);
        if self.unbounded_width > 4 * MAX_WORDS_WIDTH {
            self.bound_words();
        }
    }

    /// The utterances on the live branch. Of repeats, only the last: it may undo a reversal.
    pub fn live_words(&self) -> Vec<&Utterance> {
        let live = self.turns.live();
        let mut seen = std::collections::BTreeSet::new();
        let words =
            self.words.iter().rev().filter(|utterance| live.contains(utterance.turn) && !utterance.is_gone());
        let mut words: Vec<_> =
            words.filter(|utterance| seen.insert((utterance.fingerprint, &utterance.responds_to))).collect();
        words.reverse();
        words
    }

    pub(super) fn bound_words(&mut self) {
        self.unbounded_width = 0;
        if self.words.iter().map(|utterance| utterance.width() + 12).sum::<usize>() <= MAX_WORDS_WIDTH {
            return;
        }
        let mut kept = Selection::new(self.live_words(), "").fit(MAX_WORDS_WIDTH * 3 / 4, i32::MIN);
        let before = kept.len();
        kept.retain(|utterance| !utterance.is_gone());
        self.shed_words += before - kept.len();
        self.words = kept;
    }

    pub(super) fn queued(&mut self, text: Option<String>) {
        let text = text.map(|text| redact(&printable(&text)).into_owned());
        self.queue.push(text.as_ref().map(fingerprint));
        keep_last(&mut self.queue, MAX_QUEUE);
        if let Some(text) = text {
            self.hold(Utterance::new(self.turns.current, Manner::MidTurn, &text, State::Queued));
        }
    }

    pub(super) fn unqueued(&mut self, departure: Departure) {
        let named = match &departure {
            Departure::Absorbed(text) | Departure::Withdrawn(text) => text.as_deref(),
            Departure::Submitted => None,
        };
        let named = named.map(|text| fingerprint(redact(&printable(text)).as_bytes()));
        let at = self.queue.iter().position(|queued| named.is_none() || *queued == named);
        let departed: Vec<Option<u64>> = match (&departure, at) {
            (Departure::Withdrawn(None), _) => std::mem::take(&mut self.queue),
            (_, at) => at.map(|at| self.queue.remove(at)).into_iter().collect(),
        };
        let has_departed = |utterance: &mut Utterance| {
            utterance.state == State::Queued && departed.contains(&Some(utterance.fingerprint))
        };
        let mut utterances: Vec<Utterance> = self.words.extract_if(.., has_departed).collect();
        if let (Departure::Absorbed(_), Some(utterance)) = (departure, utterances.pop()) {
            let text = utterance.text();
            self.note_down(Speaker::User, &text);
            self.names.mention(text, Source::User);
            self.words.push(Utterance { turn: self.turns.current, state: State::Open, ..utterance });
        }
    }

    pub(super) fn said(&mut self, text: String, goes_on: Option<bool>) {
        self.turns.follow_row();
        if text.trim().is_empty() || self.is_last_remark(&text) {
            return;
        }
        self.agent_messages += 1;
        self.note_down(Speaker::Agent, &text);
        let clean = redact(text.trim());
        if clean.contains(NOTE_ID_START) {
            self.found_note(&clean);
        }
        self.receipt = reported_counts(&clean).or(self.receipt);
        let concludes = !goes_on.unwrap_or(clean.ends_with([':', '：']));
        self.set_concluded(concludes);
        if concludes && closing_question(&clean).is_some() {
            self.stance = Stance::Asked;
        }
        let text_held =
            if clean.len() > MAX_REMARK_CHARS { clip_middle(&clean, MAX_REMARK_CHARS) } else { clean };
        self.remarks.push(Remark { turn: self.turns.current, text: text_held.into(), concludes });
        self.bound_remarks();
        self.names.mention(text, Source::Agent);
    }

    /// Of remarks made along the way, long ones hold findings, and short ones announce a call.
    fn bound_remarks(&mut self) {
        let of_kind = |concludes: bool| -> Vec<usize> {
            (0..self.remarks.len()).filter(|at| self.remarks[*at].concludes == concludes).collect()
        };
        let (conclusions, passing) = (of_kind(true), of_kind(false));
        let worth = |at: &&usize| (self.remarks[**at].turn, self.remarks[**at].text.len());
        let dropped = match passing.len() > MAX_PASSING_REMARKS {
            true => passing[..passing.len() - LATEST_PASSING_REMARKS].iter().min_by_key(worth),
            false => conclusions.first().filter(|_| conclusions.len() > MAX_CONCLUSIONS),
        };
        if let Some(&at) = dropped {
            self.remarks.remove(at);
        }
    }

    /// Whether `text` is the reply that was taken from the live context before its row was written.
    fn is_last_remark(&self, text: &str) -> bool {
        self.remarks
            .last()
            .is_some_and(|last| last.turn == self.turns.current && last.concludes && last.text == text.trim())
    }

    pub(super) fn found_note(&mut self, redacted: &str) {
        let id_start = redacted.rfind(NOTE_ID_START);
        if id_start.is_some() || !self.note.as_ref().is_some_and(|note| note.starts_with(NOTE_ID_START)) {
            self.note = Some(clip(&redacted[id_start.unwrap_or(0)..], MAX_REMARK_CHARS).into());
        }
    }

    /// Marks the present turn as over, or as going on after all.
    pub fn set_concluded(&mut self, concluded: bool) {
        let turn = self.turns.current;
        self.stance = if concluded { Stance::Finished } else { Stance::Working };
        let (from, to) =
            if concluded { (State::Open, State::Answered) } else { (State::Answered, State::Open) };
        let this_turn = self.words.iter_mut().rev().take_while(|utterance| utterance.turn == turn);
        this_turn.filter(|utterance| utterance.state == from).for_each(|utterance| utterance.state = to);
        if let Some(remark) = self.remarks.last_mut().filter(|remark| remark.turn == turn && !concluded) {
            remark.concludes = false;
        }
    }
}

fn reported_counts(text: &str) -> Option<(u32, u32)> {
    let line = text.rsplit_once(RECEIPT)?.1.lines().next()?;
    let after =
        |label: &str| line.split_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    after("user=").zip(after("agent="))
}

fn closing_question(text: &str) -> Option<&str> {
    text.lines()
        .next_back()
        .filter(|line| line.trim_end_matches(['*', '_', ' ', ')']).ends_with(QUESTION_MARKS))
}
