//! The session in order: what the agent said and was told, and each call with the end of its output.
//!
//! Each item can be told at a few lengths. Every length has a worth that falls with the item's age, and the
//! worthiest that fit are told. The ledger bounds its story by the same measure that a brief fits it by.

use crate::text::{clip_middle, clip_start, head, tail, width};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// Parts a call from how it ended, in an item's label.
pub const OUTCOME_MARK: &str = " → ";
/// Parts a job from the call that started it, in a report's label.
pub const CALL_MARK: &str = " (";
/// More than twice the largest automatic budget.
const MAX_WIDTH: usize = 150_000;
/// What an item takes in the store beyond its text.
const STORED_OVERHEAD: usize = 60;
/// An item this many items old is worth half of a new one.
const HALF_LIFE: usize = 12;
/// A shorter remark only announces the next call, and a longer one holds a finding.
const PASSING_REMARK_CHARS: usize = 140;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Story {
    pub items: Vec<Item>,
    /// The width of what was added since it was last bounded.
    #[serde(skip)]
    unbounded_width: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub turn: u32,
    pub at_ms: Option<u64>,
    pub kind: Kind,
    /// A call in a line, or who a report is from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub body: String,
    /// Items just before it were dropped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_gap: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// What the agent ended a turn with.
    Answer,
    /// What it said along the way.
    Remark,
    /// What a subagent, another agent, a job or the user's own command told it.
    Report,
    Call,
    FailedCall,
}

/// The most characters of an item's body, and the worth of telling that many.
type Length = (usize, usize);

impl Kind {
    /// The shortest stands first.
    fn lengths(self, body_width: usize) -> &'static [Length] {
        match self {
            Self::Answer => &[(500, 600), (1_500, 300), (4_000, 200), (12_000, 150)],
            Self::Remark if body_width < PASSING_REMARK_CHARS => &[(PASSING_REMARK_CHARS, 62)],
            Self::Remark => &[(500, 250), (1_500, 200), (4_000, 150), (12_000, 100)],
            Self::Report => &[(500, 300), (1_500, 150), (4_000, 100), (12_000, 60)],
            Self::Call => &[(0, 60), (240, 40), (1_200, 15)],
            Self::FailedCall => &[(0, 70), (240, 55), (1_200, 20)],
        }
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::FailedCall)
    }
}

impl Item {
    pub fn new(turn: u32, at_ms: Option<u64>, kind: Kind, label: String, body: &str) -> Self {
        let longest = kind.lengths(usize::MAX).last().map_or(0, |(chars, _)| *chars);
        let body = shortened(kind, body.trim(), longest).into();
        Self { turn, at_ms, kind, label, body, follows_gap: false }
    }

    /// A call's label without how it ended.
    pub fn subject(&self) -> &str {
        self.label.rsplit_once(OUTCOME_MARK).map_or(&self.label, |(subject, _)| subject)
    }

    pub fn body_within(&self, room: usize) -> Cow<'_, str> {
        shortened(self.kind, &self.body, room)
    }
}

/// A program says how it went at the end, while a writer says most at both ends.
fn shortened(kind: Kind, body: &str, room: usize) -> Cow<'_, str> {
    if kind.is_call() { clip_start(body, room) } else { clip_middle(body, room) }
}

/// A host that announces a report puts a line of its own above it, which the same report lacks when it is fetched.
fn is_same_report(earlier: &str, later: &str) -> bool {
    // The story holds only the ends of a long report.
    let is_same = |a: &str, b: &str| head(a, 5_000) == head(b, 5_000) && tail(a, 1_500) == tail(b, 1_500);
    let is_announced = |announced: &str, fetched: &str| {
        announced.split_once('\n').is_some_and(|(_, report)| is_same(report.trim_start(), fetched))
    };
    is_same(earlier, later) || is_announced(earlier, later) || is_announced(later, earlier)
}

impl Story {
    pub fn add(&mut self, item: Item) {
        self.unbounded_width += item.label.len() + item.body.len() + STORED_OVERHEAD;
        self.items.push(item);
        if self.unbounded_width > 4 * MAX_WIDTH {
            self.bound();
        }
    }

    pub fn last_said(&self) -> Option<&String> {
        self.items
            .iter()
            .rfind(|item| matches!(item.kind, Kind::Answer | Kind::Remark))
            .map(|item| &item.body)
    }

    pub fn has_lately_reported(&self, sender: &str, text: &str) -> bool {
        let mut reports = self.items.iter().rev().take(200).filter(|item| item.kind == Kind::Report);
        // A quick job can report before its call has returned, and again afterwards.
        let is_bare_or_has_call = |rest: &str| rest.is_empty() || rest.starts_with(CALL_MARK);
        reports.any(|report| {
            report.label.strip_prefix(sender).is_some_and(is_bare_or_has_call)
                && is_same_report(&report.body, text.trim())
        })
    }

    pub fn bound(&mut self) {
        self.unbounded_width = 0;
        let items: Vec<&Item> = self.items.iter().collect();
        let mut lengths = Fitting::new(&items, STORED_OVERHEAD, |_| false).within(MAX_WIDTH).into_iter();
        let mut follows_gap = false;
        self.items.retain_mut(|item| {
            let length = lengths.next().flatten();
            if let Some(length) = length {
                item.body = item.body_within(length).into_owned();
                item.follows_gap |= follows_gap;
            }
            follows_gap = length.is_none();
            length.is_some()
        });
    }
}

/// Every step from one length of an item to the next, the worthiest first.
pub struct Fitting {
    steps: Vec<Step>,
    items: usize,
}

struct Step {
    worth: usize,
    item: usize,
    from: Option<usize>,
    to: usize,
    cost: usize,
}

impl Fitting {
    /// `overhead` is what each item takes beyond its text. One that `is_favoured` counts double.
    pub fn new(items: &[&Item], overhead: usize, is_favoured: impl Fn(&Item) -> bool) -> Self {
        let mut steps = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let (body_width, age) = (width(&item.body), items.len() - 1 - index);
            let favour = if is_favoured(item) { 2 } else { 1 };
            let mut from = None;
            for &(to, worth) in item.kind.lengths(body_width) {
                let cost = match from {
                    None => overhead + width(&item.label) + body_width.min(to),
                    Some(from) if body_width > from => body_width.min(to) - from,
                    Some(_) => break,
                };
                steps.push(Step {
                    worth: favour * worth * 10_000 / (HALF_LIFE + age),
                    item: index,
                    from,
                    to,
                    cost,
                });
                from = Some(to);
            }
        }
        tiny_sort::stable::sort_by_key(&mut steps, |step| std::cmp::Reverse((step.worth, step.item)));
        Self { steps, items: items.len() }
    }

    /// For each item, the most characters of its body to tell, or None if it is left out.
    pub fn within(&self, mut room: usize) -> Vec<Option<usize>> {
        let mut lengths = vec![None; self.items];
        // Scraps of old calls in the last of the room would tell nothing.
        let mut misses = 0;
        for step in &self.steps {
            if lengths[step.item] != step.from {
                continue;
            }
            match room.checked_sub(step.cost) {
                Some(rest) => (room, lengths[step.item]) = (rest, Some(step.to)),
                None if misses >= 8 => break,
                None => misses += 1,
            }
        }
        lengths
    }
}
