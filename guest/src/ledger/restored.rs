//! What store format 1 kept outside its records, and so must be restored beside a migrated log.

use super::agenda::Agenda;
use super::checks::Checks;
use super::words::Utterance;
use super::work::Work;
use super::{Ledger, Loss, Stance};
use crate::transcript::event::{Event, Manner};
use serde::{Deserialize, Serialize};

/// What a ledger of version 1 knew beyond the text of its record.
#[derive(Serialize, Deserialize)]
pub struct Restored {
    pub title: Option<String>,
    /// Those from this turn on take the place of the ones that were read from the text.
    pub first_turn: u32,
    pub words: Vec<Utterance>,
    pub forks: Vec<(u32, u32)>,
    pub agenda: Agenda,
    pub work: Work,
    pub checks: Checks,
    pub stance: Stance,
}

impl Restored {
    /// Drops what stems from the turns before `turn`, which are another session's.
    pub fn keep_from(&mut self, turn: u32) {
        self.agenda.renumber(&|own: &mut u32| *own >= turn);
        self.agenda.jobs.retain(|job| job.turn >= turn);
        self.checks.0.retain(|check| check.turn >= turn);
    }
}

impl Ledger {
    /// Notes the id of a row whose events the ledger holds already, so that a later rewind can come back to it.
    ///
    /// `turn` follows the rows. It is None in a turn that cannot be told, whose rows are passed over.
    pub fn list_known_row(&mut self, events: &[Event], turn: &mut Option<u32>) {
        if events.iter().any(Event::is_prompt) {
            let at_ms = super::intake::time_of(events);
            let is_same = |words: &&Utterance| {
                words.manner == Manner::Prompt && Some(words.turn) > *turn && words.at_ms == at_ms
            };
            *turn = self.words.iter().find(is_same).filter(|_| at_ms.is_some()).map(|words| words.turn);
        }
        let Some(turn) = *turn else { return };
        // The rows of the last prompt's turn lead on to any turn without a prompt that follows it.
        let is_last = self.words.iter().all(|words| words.manner != Manner::Prompt || words.turn <= turn);
        for event in events {
            if let Event::Row { id, .. } = event {
                self.turns.enter_known_row(*id, if is_last { self.turns.current } else { turn });
            }
        }
    }

    pub(super) fn restore(&mut self, json: &str) {
        let Ok(restored) = serde_json::from_str::<Restored>(json) else {
            self.losses.insert(Loss::State);
            return;
        };
        self.words.retain(|words| words.turn < restored.first_turn);
        self.words.extend(restored.words);
        self.turns.forks = restored.forks;
        (self.agenda, self.work, self.checks) = (restored.agenda, restored.work, restored.checks);
        (self.title, self.stance) = (restored.title, restored.stance);
        self.losses.remove(&Loss::State);
    }
}
