//! A merge of two histories numbers their turns anew, while their records keep the old numbers.

use serde::{Deserialize, Serialize};

/// Pairs of an old number and its new one, in order. The turns after a pair move as far as it does.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Renumbering(Vec<(u32, u32)>);

impl Renumbering {
    pub fn apply(&self, turn: u32) -> u32 {
        let pairs_before = self.0.partition_point(|(old, _)| *old <= turn);
        self.0[..pairs_before].last().map_or(turn, |(old, new)| new.saturating_add(turn.saturating_sub(*old)))
    }

    /// `old` must be higher than in every earlier call.
    pub fn set(&mut self, old: u32, new: u32) {
        if self.apply(old) != new {
            self.0.push((old, new));
        }
    }
}
