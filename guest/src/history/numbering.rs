//! Numbers the turns of a session and of those that it continues, in order of time.

use crate::store::session::{Link, SessionName};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

#[derive(Default)]
pub struct Numbering {
    /// For each session, its own number of each turn and the one that is shown. Empty if there is only one session.
    numbers: BTreeMap<SessionName, BTreeMap<u32, u32>>,
    /// The session and the turn of each prompt, by the number that is shown, from 1.
    prompts: Vec<(SessionName, u32)>,
}

impl Numbering {
    /// Of two turns at one time, that of the earlier link comes first.
    pub fn new(links: &[Link]) -> Self {
        if links.len() < 2 {
            return Self::default();
        }
        let (mut numbering, mut starts) = (Self::default(), Vec::new());
        for link in links {
            // The clock may have been put back, and one session's turns keep their order all the same.
            let mut latest_ms = 0;
            for start in &link.turns {
                latest_ms = start.at_ms.max(latest_ms);
                starts.push((latest_ms, &link.session, start));
            }
        }
        starts.sort_by_key(|(at_ms, ..)| *at_ms);
        for (_, session, start) in starts {
            let numbers = numbering.numbers.entry(session.clone()).or_default();
            if let Entry::Vacant(number) = numbers.entry(start.turn) {
                // A turn with no prompt joins the one before it.
                if start.has_prompt {
                    numbering.prompts.push((session.clone(), start.turn));
                }
                number.insert(numbering.prompts.len() as u32);
            }
        }
        numbering
    }

    pub fn number(&self, session: &SessionName, turn: u32) -> u32 {
        match self.numbers.get(session) {
            Some(numbers) => numbers.range(..=turn).next_back().map_or(0, |(_, number)| *number),
            None if self.numbers.is_empty() => turn,
            None => self.prompts.len() as u32,
        }
    }

    /// None if there is only one session, which keeps its own numbers.
    pub fn count(&self) -> Option<u32> {
        (!self.numbers.is_empty()).then_some(self.prompts.len() as u32)
    }

    /// The session and the turn in which the prompt with this number was typed.
    pub fn prompt(&self, number: u32) -> Option<&(SessionName, u32)> {
        self.prompts.get(number.checked_sub(1)? as usize)
    }
}
