//! Which turn each row of a transcript belongs to.
//!
//! Hosts keep the rows that a rewind abandons, and the next row just names an earlier parent.
//! So turns form a tree, and what the ledger holds carries the number of its turn.

use super::branches::RewoundTurns;
use crate::transcript::event::{Parent, Tip};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize, Serializer};

/// A parent further back than this counts as dangling.
const MAX_ROWS: usize = 20_000;
/// Enough to know the copies that a host makes of the recent steps.
const SAVED_ROWS: usize = 600;
const SAVED_FORK_POINTS: usize = 400;
const MAX_REPEATS: usize = 32;
const RECENT_TURNS: u32 = 3;

#[derive(Clone, Deserialize)]
struct TreeRow {
    id: u64,
    turn: u32,
    /// A prompt followed it, or it holds its turn's last reply. So a rewind may come back to it.
    #[serde(default)]
    ends_turn: bool,
    /// The user typed it in the middle of its turn.
    #[serde(default)]
    is_steer: bool,
    /// For a recent step that a compaction has written again, the turn of the original.
    #[serde(default)]
    copied_turn: Option<u32>,
    /// For a brief that the host takes for a prompt, the row to which undoing it goes back.
    #[serde(default)]
    brief_after: Option<u64>,
}

impl TreeRow {
    fn new(id: u64, turn: u32) -> Self {
        Self { id, turn, ends_turn: false, is_steer: false, copied_turn: None, brief_after: None }
    }
}

/// Hundreds are saved at each step, so they go without their fields' names.
impl Serialize for TreeRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self { id, turn, ends_turn: false, is_steer: false, copied_turn: None, brief_after: None } => {
                (id, turn).serialize(serializer)
            }
            Self { id, turn, ends_turn, is_steer, copied_turn, brief_after } => {
                (id, turn, ends_turn, is_steer, copied_turn, brief_after).serialize(serializer)
            }
        }
    }
}

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Turns {
    pub count: u32,
    /// This is 0 before the first prompt.
    pub current: u32,
    /// After a merge, the turn that the work goes on with, if that is not the latest.
    #[serde(default)]
    resumed: Option<u32>,
    /// The last turn that comes from another transcript, so that the present host knows nothing of it.
    #[serde(default)]
    pub inherited: Option<u32>,
    /// Each turn that does not follow the one numbered before it, with its parent, in order.
    pub forks: Vec<(u32, u32)>,
    /// The turn that a row with no parent follows. After a compaction no rewind reaches it.
    root: Option<u32>,
    rows: Vec<TreeRow>,
    /// The row of the agent's latest message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply_row: Option<u64>,
    /// A turn for each time that its prompt was sent again, which opened no new one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repeats: Vec<u32>,
    /// The ids of `rows`.
    #[serde(skip)]
    ids: FxHashSet<u64>,
    #[serde(skip)]
    parent_row: Option<usize>,
    #[serde(skip)]
    is_in_row: bool,
}

impl Turns {
    pub fn start_transcript(&mut self) {
        self.root = Some(self.current);
    }

    /// The turn whose request the agent is working on, or last worked on.
    pub fn open_request(&self) -> u32 {
        self.resumed.unwrap_or(self.current)
    }

    /// Whether a plan, a skill or a todo list of that turn is likely to be still in use.
    pub fn is_recent(&self, turn: u32) -> bool {
        turn + RECENT_TURNS >= self.open_request()
    }

    /// Those of a merged history, which is one branch.
    pub(super) fn merged(count: u32, open_request: u32, inherited: Option<u32>) -> Self {
        let resumed = Some(open_request).filter(|turn| *turn != count);
        Self { count, current: count, resumed, inherited, ..Self::default() }
    }

    /// Opens a turn that has no prompt. The rows that follow those of the turn before belong to it.
    pub(super) fn open_continuation(&mut self) -> Option<u32> {
        let (before, rewound_to) = (self.current, Some(self.current).filter(|turn| *turn != self.count));
        self.replay(self.count.saturating_add(1), rewound_to);
        self.rows.iter_mut().filter(|row| row.turn == before).for_each(|row| row.turn = self.current);
        self.root = self.root.map(|root| if root == before { self.current } else { root });
        self.inherited = Some(self.count);
        rewound_to
    }

    /// A copy with what only the transcript's rows tell, and a log does not.
    pub fn saved(&self) -> Self {
        let mut saved = Self { ids: FxHashSet::default(), ..self.clone() };
        saved.trim();
        saved
    }

    /// Takes from `saved` what a replay of the log cannot give.
    pub fn restore(&mut self, saved: Self) {
        (self.root, self.repeats, self.inherited) = (saved.root, saved.repeats, saved.inherited);
        (self.rows, self.reply_row) = (saved.rows, saved.reply_row);
        self.rows.iter_mut().for_each(|row| row.turn = row.turn.min(self.count));
        self.ids.clear();
    }

    /// Notes a row whose events the ledger holds already, so that a later rewind can come back to it.
    pub(super) fn enter_known_row(&mut self, id: u64, turn: u32) {
        if self.ids.is_empty() {
            self.ids.extend(self.rows.iter().map(|row| row.id));
        }
        if self.rows.len() < MAX_ROWS && self.ids.insert(id) {
            if let Some(last) = self.rows.last_mut() {
                last.ends_turn |= last.turn != turn;
            }
            self.rows.push(TreeRow::new(id, turn));
        }
    }

    /// Goes to the turn that the log gives for an event. `parent` is there if that turn began with a rewind.
    pub fn replay(&mut self, turn: u32, parent: Option<u32>) {
        self.forks.extend(parent.map(|parent| (turn, parent)));
        if turn > self.count {
            self.count = turn;
        }
        self.current = turn;
    }

    pub fn last_rows_turn(&self) -> Option<u32> {
        self.rows.last().map(|row| row.turn)
    }

    pub fn compacted(&mut self) {
        self.root = None;
    }

    /// Returns whether the row is new, and not a copy of one that was read.
    pub fn enter_row(&mut self, id: u64, parent: Parent) -> bool {
        if self.rows.len() >= MAX_ROWS {
            self.rows.drain(..MAX_ROWS / 2);
            self.ids.clear();
        }
        if self.ids.is_empty() {
            self.ids.extend(self.rows.iter().map(|row| row.id));
        }
        let is_new = self.ids.insert(id)
            && !matches!(parent, Parent::CopyOf(original) if self.ids.contains(&original));
        let copied_turn = match parent {
            Parent::CopyOf(original) if !is_new => self.rows.iter().rfind(|row| row.id == original),
            _ => None,
        };
        let copied_turn = copied_turn.map(|original| original.copied_turn.unwrap_or(original.turn));
        let brief_after = if let Parent::BriefAfter(row) = parent { Some(row) } else { None };
        // A row that is written again says nothing of which branch is live.
        let parent = if is_new { parent } else { Parent::Previous };
        self.parent_row = match parent {
            Parent::Row(parent) if self.ids.contains(&parent) => {
                self.rows.iter().rposition(|row| row.id == parent)
            }
            _ => None,
        };
        let turn = match parent {
            Parent::Root if !self.rows.is_empty() => self.root,
            _ => self.parent_row.map(|at| self.turn_ending_at(at)),
        };
        self.rows.push(TreeRow {
            copied_turn,
            brief_after,
            ..TreeRow::new(id, turn.unwrap_or(self.current))
        });
        self.is_in_row = true;
        is_new
    }

    /// The last turn of a conversation that ends at this row. Ending among a compaction's copies leaves out later ones.
    fn turn_ending_at(&self, at: usize) -> u32 {
        let row = &self.rows[at];
        if let Some(turn) = self.turn_undone_after(at) {
            return self.parent_of(turn);
        }
        let is_left_out = |later: &TreeRow| later.turn == row.turn && later.copied_turn > row.copied_turn;
        row.copied_turn.filter(|_| self.rows[at..].iter().any(is_left_out)).unwrap_or(row.turn)
    }

    /// The turn that the user took back, if they rewound to this row from the start of a compacted context.
    fn turn_undone_after(&self, at: usize) -> Option<u32> {
        let (row, later) = self.rows[at..].split_first()?;
        let copied_turn = |at: usize| later.get(at).and_then(|copy| copy.copied_turn);
        let turn = match later.iter().position(|brief| brief.brief_after == Some(row.id)) {
            // The brief stood in for the prompt of the first steps that were kept, or else for the latest prompt.
            Some(brief) => copied_turn(brief + 1).unwrap_or(later[brief].turn),
            // A rewind stops just before a prompt, so the first copy is one.
            None if row.copied_turn.is_none() => copied_turn(0)?,
            None => return None,
        };
        // Work that was taken over has no prompt here to take back.
        Some(turn).filter(|turn| Some(*turn) != self.inherited)
    }

    /// How many turns the compaction before this row told of, that a conversation which ends at it has lost.
    pub fn summarised_after(&self, id: u64) -> u32 {
        let at = self.rows.iter().rposition(|row| row.id == id);
        at.map_or(0, |at| self.rows[at].turn.saturating_sub(self.turn_ending_at(at)))
    }

    /// The present row holds words that the user typed in the middle of the turn.
    pub fn steered(&mut self) {
        if let Some(row) = self.rows.last_mut().filter(|_| self.is_in_row) {
            row.is_steer = true;
        }
    }

    /// How many times the user typed in the current turn after this row. Each is counted only once.
    pub fn take_steers_after(&mut self, id: u64) -> usize {
        let Some(at) = self.rows.iter().rposition(|row| row.id == id) else { return 0 };
        let later = self.rows[at + 1..].iter_mut().filter(|row| row.turn == self.current);
        later.map(|row| usize::from(std::mem::take(&mut row.is_steer))).sum()
    }

    pub fn leave_row(&mut self) {
        self.is_in_row = false;
    }

    /// Makes the branch of the present row the live one.
    fn follow_row(&mut self) {
        if let Some(row) = self.rows.last().filter(|_| self.is_in_row) {
            self.current = row.turn;
        }
    }

    /// The present row holds a message of the agent's.
    pub fn replied(&mut self) {
        self.follow_row();
        self.reply_row = self.rows.last().map(|row| row.id);
    }

    /// Makes the branch that ends there the live one. Returns whether that is another turn's, and is known.
    pub fn go_to(&mut self, tip: Tip) -> bool {
        let turn = match tip {
            Some(id) => self.rows.iter().rposition(|row| row.id == id).map(|at| self.turn_ending_at(at)),
            None => self.root.filter(|_| !self.rows.is_empty()),
        };
        turn.is_some_and(|turn| std::mem::replace(&mut self.current, turn) != turn)
    }

    /// Goes back on the live branch until it holds none of these. Returns whether it had to.
    pub fn leave(&mut self, rewound: &RewoundTurns) -> bool {
        let before = self.current;
        while self.current > 0 && rewound.contains(self.current) {
            self.current = self.parent_of(self.current);
        }
        self.current != before
    }

    /// The turn that this one follows.
    fn parent_of(&self, child: u32) -> u32 {
        let fork = self.forks.iter().find(|(turn, parent)| *turn == child && parent < turn);
        fork.map_or(child.saturating_sub(1), |(_, parent)| *parent)
    }

    /// Returns the turn that the new one follows, if that is not the one numbered before it.
    pub fn open_turn(&mut self) -> Option<u32> {
        self.follow_row();
        let rewound_to = Some(self.current).filter(|turn| *turn != self.count);
        self.replay(self.count.saturating_add(1), rewound_to);
        if let Some(row) = self.rows.last_mut() {
            match self.is_in_row {
                true => row.turn = self.current,
                false => row.ends_turn = true,
            }
        }
        if let Some(parent) = self.parent_row.take().and_then(|at| self.rows.get_mut(at)) {
            parent.ends_turn = true;
        }
        if let Some(reply) =
            self.reply_row.take().and_then(|id| self.rows.iter_mut().rfind(|row| row.id == id))
        {
            reply.ends_turn = true;
        }
        rewound_to
    }

    /// Counts the present row, and so those that follow it, to the current turn.
    pub fn join_current(&mut self) {
        if let Some(row) = self.rows.last_mut().filter(|_| self.is_in_row) {
            row.turn = self.current;
        }
    }

    pub fn prompt_repeated(&mut self) {
        self.repeats.push(self.current);
        super::keep_last(&mut self.repeats, MAX_REPEATS);
    }

    /// Goes back on the live branch, for a host that names no rows. It cannot take back what it never had.
    pub fn undo(&mut self, prompts: u32) {
        for _ in 0..prompts {
            if let Some(at) = self.repeats.iter().position(|turn| *turn == self.current) {
                self.repeats.remove(at);
            } else if self.current > self.inherited.unwrap_or(0) {
                self.current = self.parent_of(self.current);
            } else {
                break;
            }
        }
    }

    /// Keeps only the rows that a later one is likely to name.
    pub fn trim(&mut self) {
        let recent = self.rows.split_off(self.rows.len().saturating_sub(SAVED_ROWS));
        self.rows.retain(|row| row.ends_turn);
        self.rows.drain(..self.rows.len().saturating_sub(SAVED_FORK_POINTS));
        self.rows.extend(recent);
        self.ids.clear();
        self.parent_row = None;
    }
}
