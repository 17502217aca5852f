//! The part of a long answer that `baton browse` asks for.

use crate::host::extensions::pair;
use crate::host::situation::value_of;
use crate::wit::{Host, Pair};

const START: &str = "portion-start";
const LENGTH: &str = "portion-length";

/// In `host.extra`.
#[derive(Default, Clone, Copy)]
pub struct Portion {
    /// How many sessions or messages to pass over.
    pub start: usize,
    /// The most sessions to list, or passages to give.
    pub length: Option<usize>,
}

impl Portion {
    pub fn pairs(self) -> Vec<Pair> {
        let mut pairs = vec![pair(START, self.start)];
        if let Some(length) = self.length {
            pairs.push(pair(LENGTH, length));
        }
        pairs
    }

    pub(crate) fn of(host: &Host) -> Self {
        let number = |name| value_of(&host.extra, name)?.parse().ok();
        Self { start: number(START).unwrap_or(0), length: number(LENGTH) }
    }
}
