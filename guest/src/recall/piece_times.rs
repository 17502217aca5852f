//! Tells from a log's head when each of its pieces may have been said, so that a search by period need not read it.

use super::Period;
use crate::history::reader::LogReader;
use crate::store::session::TurnStart;

/// A turn's time is the end of its second if the transcript gives only seconds.
const ROUNDING_MS: u64 = 1_000;

pub struct PieceTimes {
    turns: Vec<TurnStart>,
    active_ms: u64,
}

impl PieceTimes {
    pub fn of(reader: &LogReader) -> Self {
        let turns = reader.head.link(&reader.folder.name, reader.access).turns;
        Self { turns, active_ms: reader.head.card.active_ms }
    }

    /// A piece lies between the start of the turn that it opens in, and that of the first turn after it.
    pub fn period_of(&self, piece: u32) -> Period {
        let first = self.turns.partition_point(|start| start.offset.piece < piece).saturating_sub(1);
        let next = self.turns.partition_point(|start| start.offset.piece <= piece);
        let end_ms = self.turns.get(next).map_or(self.active_ms, |start| start.at_ms);
        // The clock may have been put back, so the times need not be in order.
        let starts = self.turns[first..next].iter().map(|start| start.at_ms);
        let first_ms = starts.clone().min().unwrap_or(0).min(end_ms).saturating_sub(ROUNDING_MS);
        Period { first_ms, last_ms: starts.fold(end_ms, u64::max) }
    }
}
