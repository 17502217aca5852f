//! Which turns are on the live branch, and which the user has rewound.

use super::turns::Turns;
use serde::{Deserialize, Serialize};

impl Turns {
    pub fn live(&self) -> LiveTurns {
        let mut ranges = Vec::new();
        let mut last = self.current;
        for &(first, parent) in self.forks.iter().rev() {
            if first <= last && parent < first {
                ranges.push(first..=last);
                last = parent;
            }
        }
        ranges.push(0..=last);
        LiveTurns(ranges)
    }

    /// All that are not on the live branch.
    pub fn rewound(&self) -> RewoundTurns {
        let (mut rewound, mut end) = (Vec::new(), self.count.saturating_add(1));
        for live in self.live().0 {
            if live.end().saturating_add(1) < end {
                rewound.push((live.end() + 1, end - 1));
            }
            end = *live.start();
        }
        RewoundTurns(rewound)
    }
}

/// Ranges of turn numbers, the latest first.
pub struct LiveTurns(Vec<std::ops::RangeInclusive<u32>>);

impl LiveTurns {
    pub fn contains(&self, turn: u32) -> bool {
        let at = self.0.partition_point(|range| *range.start() > turn);
        self.0.get(at).is_some_and(|range| range.contains(&turn))
    }
}

/// The first and the last turn of each run that the user has rewound.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct RewoundTurns(Vec<(u32, u32)>);

impl RewoundTurns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, turn: u32) -> bool {
        self.0.iter().any(|(first, last)| (*first..=*last).contains(&turn))
    }

    pub fn add(&mut self, others: &Self) {
        self.0.retain(|run| !others.0.contains(run));
        self.0.extend(&others.0);
    }
}
