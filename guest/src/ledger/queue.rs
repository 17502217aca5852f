//! The user's prompts that wait in the host's queue.
//!
//! A host does not always say which entry left, or that one did. So an entry goes only when its words have
//! been seen elsewhere or were taken back, and one that is passed over counts as said.

use super::keep_last;
use super::words::{RequestState, Utterance};
use crate::transcript::event::{Departure, Event, Manner};
use serde::{Deserialize, Serialize};

const MAX_QUEUED: usize = 100;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Queue {
    /// The oldest first.
    pub(super) prompts: Vec<QueuedPrompt>,
    /// The host has taken something from the queue since the last prompt.
    has_submitted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct QueuedPrompt {
    pub text: String,
    /// As a brief shows it while it waits.
    pub utterance: Utterance,
}

impl Queue {
    pub(super) fn replace(&mut self, texts: Vec<String>) {
        self.prompts.clear();
        texts.into_iter().for_each(|text| self.add(text));
    }

    pub fn texts(&self) -> Vec<String> {
        self.prompts.iter().map(|prompt| prompt.text.clone()).collect()
    }

    fn add(&mut self, text: String) {
        let utterance = Utterance::new(0, None, Manner::MidTurn, &text, RequestState::Queued);
        self.prompts.push(QueuedPrompt { text, utterance });
        keep_last(&mut self.prompts, MAX_QUEUED);
    }

    /// Returns the prompts that count as said before `event`.
    pub(super) fn pass(&mut self, event: &Event) -> Vec<String> {
        match event {
            Event::Queued(text) => self.add(text.clone()),
            Event::Unqueued(Departure::Submitted) => self.has_submitted = true,
            Event::Unqueued(Departure::Absorbed(None)) => return self.release(0..self.prompts.len().min(1)),
            Event::Unqueued(Departure::Absorbed(Some(text))) => {
                if let Some(at) = self.position(text) {
                    return self.release(at..at + 1);
                }
            }
            Event::Unqueued(Departure::Withdrawn(None)) => self.prompts.clear(),
            Event::Unqueued(Departure::Withdrawn(Some(text)))
            | Event::Typed { text, manner: Manner::MidTurn, .. } => {
                if let Some(at) = self.position(text) {
                    self.prompts.remove(at);
                }
            }
            Event::Typed { text, manner: Manner::Prompt, .. } => {
                let passed_over = self.prompted(text);
                return self.release(0..passed_over);
            }
            _ => {}
        }
        Vec::new()
    }

    fn release(&mut self, places: std::ops::Range<usize>) -> Vec<String> {
        self.prompts.drain(places).map(|prompt| prompt.text).collect()
    }

    fn position(&self, text: &str) -> Option<usize> {
        self.prompts.iter().position(|prompt| prompt.text == text)
    }

    /// Drops the entries that the prompt is made of. Returns how many it has passed over.
    fn prompted(&mut self, text: &str) -> usize {
        let has_submitted = std::mem::take(&mut self.has_submitted);
        if let Some(at) = self.position(text) {
            self.prompts.remove(at);
            return at;
        }
        let before = self.prompts.len();
        self.prompts.retain(|prompt| !has_submitted || !text.contains(&prompt.text));
        let is_made_of_queued = self.prompts.len() < before;
        let is_unclear_which_left = before > 1;
        if has_submitted && (is_made_of_queued || is_unclear_which_left) { 0 } else { self.prompts.len() }
    }
}
