//! Folds what the user and the agent say into the ledger.

use super::question;
use super::selection::WordSelection;
use super::story::ItemKind;
use super::words::{RequestState, Utterance};
use super::{Ledger, Stance};
use crate::text::{clip, one_line};
use crate::transcript::event::Manner;
use crate::wording::{NOTE_ID_START, RECEIPT};

/// Three times the most that a user was seen to type in one session.
pub(super) const MAX_WORDS_WIDTH: usize = 120_000;
const MAX_NOTE_CHARS: usize = 6_000;
const MAX_PATH_CHARS: usize = 400;

impl Ledger {
    pub(super) fn typed(&mut self, text: &str, manner: Manner, question: Option<String>) {
        let turn = self.turns.current;
        // A report may come between a question and its answer.
        let last_item = self.story.items.iter().rfind(|item| item.kind != ItemKind::Report);
        let responds_to = match manner {
            Manner::Answer => question.map(|question| one_line(&question, question::MAX_CHARS)),
            Manner::Refusal => last_item.map(|call| one_line(call.subject(), 80)),
            Manner::Prompt => last_item
                .filter(|item| item.kind == ItemKind::Answer && turn.checked_sub(1) == Some(item.turn))
                .and_then(|answer| question::answered_by(text, &answer.body)),
            Manner::MidTurn | Manner::Aside => None,
        };
        if manner == Manner::Prompt {
            self.unanswered.clear();
        }
        if manner != Manner::Aside {
            self.stance = Stance::Working;
        }
        let utterance = Utterance::new(turn, self.intake.now_ms, manner, text, RequestState::Open);
        self.unbounded_width += utterance.width() + 40;
        self.words.push(Utterance { responds_to, ..utterance });
        if self.unbounded_width > 4 * MAX_WORDS_WIDTH {
            self.bound_words();
        }
    }

    pub(super) fn attached(&mut self, path: &str, is_image: bool) {
        if let Some(utterance) = self.words.last_mut().filter(|last| last.turn == self.turns.current) {
            utterance.attach(&one_line(path, MAX_PATH_CHARS), is_image);
        }
    }

    /// The time of the latest message, the user's or the agent's.
    pub fn last_spoken_ms(&self) -> Option<u64> {
        let said = self.story.items.iter().rfind(|item| item.kind != ItemKind::Report);
        self.words.last().and_then(|words| words.at_ms).max(said.and_then(|item| item.at_ms))
    }

    pub fn awaits_first_reply(&self) -> bool {
        let turn = self.turns.open_request();
        let mut since = self.story.items.iter().rev().take_while(|item| item.turn >= turn);
        self.unanswered.is_empty() && !since.any(|item| item.turn == turn && item.kind != ItemKind::Report)
    }

    /// The utterances on the live branch. Of repeats, only the last is given, since it may undo a reversal.
    fn said_words(&self) -> Vec<&Utterance> {
        let live = self.turns.live();
        let mut seen = std::collections::BTreeSet::new();
        let words =
            self.words.iter().rev().filter(|utterance| live.contains(utterance.turn) && !utterance.is_gone());
        let mut words: Vec<_> = words
            .filter(|utterance| {
                utterance.attachments().next().is_some()
                    || seen.insert((utterance.fingerprint, &utterance.responds_to))
            })
            .collect();
        words.reverse();
        words
    }

    /// As `said_words`, and then the prompts that wait in the host's queue.
    pub fn live_words(&self) -> Vec<&Utterance> {
        let mut words = self.said_words();
        let queued = self.queue.prompts.iter().map(|prompt| &prompt.utterance);
        words.extend(queued.filter(|utterance| !utterance.is_gone()));
        words
    }

    pub(super) fn bound_words(&mut self) {
        self.unbounded_width = 0;
        self.queue.prompts.iter_mut().for_each(|prompt| prompt.utterance.turn = self.turns.current);
        if self.words.iter().map(|utterance| utterance.width() + 12).sum::<usize>() <= MAX_WORDS_WIDTH {
            return;
        }
        let mut kept = WordSelection::new(self.said_words(), "").fit(MAX_WORDS_WIDTH * 3 / 4, i32::MIN);
        let before = kept.len();
        kept.retain(|utterance| !utterance.is_gone());
        self.shed_words = self.shed_words.saturating_add(before - kept.len());
        self.words = kept;
    }

    pub(super) fn said(&mut self, text: String, goes_on: Option<bool>) {
        self.agent_messages = self.agent_messages.saturating_add(1);
        if text.contains(NOTE_ID_START) {
            self.found_note(&text);
        }
        self.receipt = reported_counts(&text).or(self.receipt);
        let concludes = !goes_on.unwrap_or(text.trim_end().ends_with([':', '：']));
        self.set_concluded(concludes);
        if concludes && question::ends_with_question(&text) {
            self.stance = Stance::Asked;
        }
        self.tell(if concludes { ItemKind::Answer } else { ItemKind::Remark }, String::new(), &text, None);
        self.names.mention(self.turns.current, text, false);
    }

    /// Whether `text` is the reply that was taken from the live context before its row was written.
    pub fn is_last_answer(&self, text: &str) -> bool {
        let last = self.story.items.last();
        last.is_some_and(|last| {
            last.turn == self.turns.current && last.kind == ItemKind::Answer && last.body == text.trim()
        })
    }

    pub(super) fn found_note(&mut self, text: &str) {
        let id_start = text.rfind(NOTE_ID_START);
        if id_start.is_some() || !self.note.as_ref().is_some_and(|note| note.starts_with(NOTE_ID_START)) {
            self.note = Some(clip(text[id_start.unwrap_or(0)..].trim(), MAX_NOTE_CHARS).into());
        }
    }

    /// Marks the open request as answered, or as going on after all.
    pub fn set_concluded(&mut self, concluded: bool) {
        let turn = self.turns.open_request();
        self.stance = if concluded { Stance::Finished } else { Stance::Working };
        let (from, to) = if concluded {
            (RequestState::Open, RequestState::Answered)
        } else {
            (RequestState::Answered, RequestState::Open)
        };
        let latest = self.words.iter_mut().rev().take_while(|utterance| utterance.turn >= turn);
        let requests = latest.filter(|utterance| utterance.turn == turn && utterance.state == from);
        requests.for_each(|utterance| utterance.state = to);
        if let Some(continuation) = self.continuations.last_mut().filter(|last| last.turn == turn) {
            continuation.is_concluded = concluded;
        }
        let last = self.story.items.last_mut().filter(|item| item.turn == self.turns.current);
        if let Some(answer) = last.filter(|item| item.kind == ItemKind::Answer && !concluded) {
            answer.kind = ItemKind::Remark;
        }
    }
}

fn reported_counts(text: &str) -> Option<(u32, u32)> {
    let line = text.rsplit_once(RECEIPT)?.1.lines().next()?;
    let after =
        |label: &str| line.split_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    after("user=").zip(after("agent="))
}
