//! Which turns are on the live branch.
//!
//! Hosts keep the rows that a rewind abandons, and the next row just names an earlier parent.
//! So turns form a tree, and what the ledger holds carries the number of its turn.

use crate::transcript::event::Parent;
use serde::{Deserialize, Serialize};

/// A parent further back than this counts as dangling.
const MAX_ROWS: usize = 20_000;
const SAVED_ROWS: usize = 100;
const SAVED_FORK_POINTS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
struct Row {
    id: u64,
    turn: u32,
    /// A prompt followed it, so a rewind may come back to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ends_turn: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    pub count: u32,
    /// 0 before the first prompt.
    pub current: u32,
    /// Each turn that does not follow the one numbered before it, with its parent. In order.
    forks: Vec<(u32, u32)>,
    /// The turn that a row with no parent follows. After a compaction no rewind reaches it.
    root: Option<u32>,
    rows: Vec<Row>,
    #[serde(skip)]
    parent_row: Option<usize>,
    #[serde(skip)]
    is_in_row: bool,
}

impl Turns {
    pub fn start_transcript(&mut self) {
        self.root = Some(self.current);
        self.rows.clear();
    }

    pub fn compacted(&mut self) {
        self.root = None;
    }

    /// Returns whether the row is new, and not a copy of one that was read.
    pub fn enter_row(&mut self, id: u64, parent: Parent) -> bool {
        if self.rows.len() >= MAX_ROWS {
            self.rows.drain(..MAX_ROWS / 2);
        }
        let find = |id| self.rows.iter().rposition(|row| row.id == id);
        let is_new = !matches!(parent, Parent::CopyOf(original) if find(original).is_some());
        self.parent_row = if let Parent::Row(parent) = parent { find(parent) } else { None };
        let turn = match parent {
            Parent::Root if !self.rows.is_empty() => self.root,
            _ => self.parent_row.map(|at| self.rows[at].turn),
        };
        self.rows.push(Row { id, turn: turn.unwrap_or(self.current), ends_turn: false });
        self.is_in_row = true;
        is_new
    }

    pub fn leave_row(&mut self) {
        self.is_in_row = false;
    }

    /// Makes the branch of the present row the live one.
    pub fn follow_row(&mut self) {
        if let Some(row) = self.rows.last().filter(|_| self.is_in_row) {
            self.current = row.turn;
        }
    }

    pub fn open_turn(&mut self) {
        self.follow_row();
        if self.current != self.count {
            self.forks.push((self.count + 1, self.current));
        }
        self.count += 1;
        self.current = self.count;
        if let Some(row) = self.rows.last_mut() {
            match self.is_in_row {
                true => row.turn = self.current,
                false => row.ends_turn = true,
            }
        }
        if let Some(parent) = self.parent_row.take().and_then(|at| self.rows.get_mut(at)) {
            parent.ends_turn = true;
        }
    }

    /// Counts the present row, and so those that follow it, to the current turn.
    pub fn join_current(&mut self) {
        if let Some(row) = self.rows.last_mut().filter(|_| self.is_in_row) {
            row.turn = self.current;
        }
    }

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

    /// Keeps only the rows that a later one is likely to name.
    pub fn trim(&mut self) {
        let recent = self.rows.split_off(self.rows.len().saturating_sub(SAVED_ROWS));
        self.rows.retain(|row| row.ends_turn);
        self.rows.drain(..self.rows.len().saturating_sub(SAVED_FORK_POINTS));
        self.rows.extend(recent);
        self.parent_row = None;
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
