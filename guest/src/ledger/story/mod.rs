//! The session in order: what the agent said and was told, and each call with what it returned.
//!
//! Each item is a list of passages. Every passage has a worth that falls with its item's age, and the worthiest that
//! fit are told. The ledger bounds its story by the same measure that a brief fits it by.

mod fitting;
mod joining;
mod kind;
mod passages;

pub use fitting::{Fitting, Share};
pub use kind::ItemKind;

use crate::text::{clip, clip_middle, head, tail, width};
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
/// The latest items are never shortened, since what comes next is compared with them.
const UNTOUCHED_ITEMS: usize = 4;
const SHORT_LABEL_CHARS: usize = 100;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Story {
    pub items: Vec<Item>,
    /// The steps that were dropped to keep `items` bounded.
    pub shed: Vec<Shed>,
    /// The width of what was added since it was last bounded.
    #[serde(skip)]
    unbounded_width: usize,
}

/// The steps of one turn from `first` to `last`, but for those that the story still holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shed {
    pub turn: u32,
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub turn: u32,
    pub at_ms: Option<u64>,
    pub kind: ItemKind,
    /// The number by which recall opens it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<u32>,
    /// A call in a line, or who a report is from.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub body: String,
    /// The path of a document, as the list of changed files would give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The body lacks some or all of the text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_shortened: bool,
    /// Items just before it were dropped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub follows_gap: bool,
}

impl Item {
    pub fn new(turn: u32, at_ms: Option<u64>, kind: ItemKind, label: String, text: &str) -> Self {
        let (text, longest) = (text.trim(), kind.profile().longest);
        let body = match kind {
            ItemKind::Answer | ItemKind::Remark | ItemKind::Report => clip_middle(text, longest).into(),
            ItemKind::Document => clip(text, longest).into(),
            ItemKind::Call => String::new(),
            _ => passages::excerpt(kind, text).unwrap_or_else(|| text.into()),
        };
        let is_shortened = body != text;
        Self { turn, at_ms, kind, step: None, label, body, path: None, is_shortened, follows_gap: false }
    }

    /// The same step, with its text left out.
    pub fn without_body(&self) -> Self {
        Self { body: String::new(), is_shortened: true, ..self.clone() }
    }

    /// A call's label without how it ended.
    pub fn subject(&self) -> &str {
        self.label.rsplit_once(OUTCOME_MARK).map_or(&self.label, |(subject, _)| subject)
    }

    /// The label with only the start of a long call.
    pub fn short_label(&self) -> Cow<'_, str> {
        if self.label.len() <= SHORT_LABEL_CHARS {
            return self.label.as_str().into();
        }
        let subject = self.subject();
        match clip(subject, SHORT_LABEL_CHARS) {
            Cow::Owned(start) => (start + &self.label[subject.len()..]).into(),
            Cow::Borrowed(_) => self.label.as_str().into(),
        }
    }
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
            .rfind(|item| matches!(item.kind, ItemKind::Answer | ItemKind::Remark))
            .map(|item| &item.body)
    }

    pub fn has_lately_reported(&self, sender: &str, text: &str) -> bool {
        let mut reports = self.items.iter().rev().take(200).filter(|item| item.kind == ItemKind::Report);
        // A quick job can report before its call has returned, and again afterwards.
        let is_bare_or_has_call = |rest: &str| rest.is_empty() || rest.starts_with(CALL_MARK);
        reports.any(|report| {
            report.label.strip_prefix(sender).is_some_and(is_bare_or_has_call)
                && is_same_report(&report.body, text.trim())
        })
    }

    pub fn bound(&mut self) {
        self.unbounded_width = 0;
        if self.items.iter().map(stored_width).sum::<usize>() <= MAX_WIDTH {
            return;
        }
        let items = std::mem::take(&mut self.items);
        let (older, latest) = items.split_at(items.len().saturating_sub(UNTOUCHED_ITEMS));
        let fitting = Fitting::new(&older.iter().collect::<Vec<_>>(), STORED_OVERHEAD, |_| false);
        let room = MAX_WIDTH.saturating_sub(latest.iter().map(stored_width).sum());
        let (mut shares, mut follows_gap) = (fitting.within(room).into_iter(), false);
        for (index, mut item) in items.into_iter().enumerate() {
            match shares.next() {
                Some(None) => {
                    self.note_shed(&item);
                    follows_gap = true;
                    continue;
                }
                Some(Some(share)) if !share.has_whole_body() => {
                    (item.body, item.is_shortened) = (fitting.body(index, &item, &share), true);
                }
                _ => {}
            }
            item.follows_gap |= std::mem::take(&mut follows_gap);
            self.items.push(item);
        }
    }

    fn note_shed(&mut self, item: &Item) {
        let Some(step) = item.step else { return };
        match self.shed.iter_mut().rfind(|shed| shed.turn == item.turn) {
            Some(shed) => (shed.first, shed.last) = (shed.first.min(step), shed.last.max(step)),
            None => self.shed.push(Shed { turn: item.turn, first: step, last: step }),
        }
    }
}

fn stored_width(item: &Item) -> usize {
    width(&item.label) + width(&item.body) + STORED_OVERHEAD
}
