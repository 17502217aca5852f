//! Ranks every part of a story by its worth, so that any room is filled with the worthiest.

use super::Item;
use super::joining::join;
use super::kind::{ItemKind, fading};
use super::passages::{Passage, passages};
use crate::ledger::novelty::{Chosen, WordPairs};
use crate::text::width;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a passage's line break and quoting take.
const PASSAGE_OVERHEAD: usize = 3;
/// Once so many parts have not fitted, the last of the room would go to scraps that tell nothing.
const MAX_MISSES: usize = 8;
/// What was looked up first is often what the work is about, so it counts this much at any age. The second counts half.
const FIRST_RECORD_WEIGHT: f32 = 1.5;
/// The last runs tell where the work stands, so they count this much at any age.
const LAST_RUNS: usize = 4;
const LAST_RUN_WEIGHT: f32 = 2.5;
const ANNOUNCEMENT_WEIGHT: f32 = 0.2;
/// So many latest items show what the agent was doing, so their calls and announcements go last.
const LATEST_ITEMS: usize = 8;
const LATEST_CALL_WEIGHT: f32 = 5.0;
/// A call that is made again within so many items, such as an edit of one file, is named by the later one.
const REPEAT_DISTANCE: usize = 8;
const REPEATED_CALL_WEIGHT: f32 = 0.2;
const REST_OF_LABEL_WEIGHT: f32 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ItemPart {
    /// The start of its label. Any other part brings this one along.
    Name,
    RestOfLabel,
    Passage(usize),
}

/// The greatest is told first. The bits of a positive float are in the order of its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    worth_bits: u32,
    item: usize,
    part: Reverse<ItemPart>,
    cost: usize,
}

/// How much of an item is told.
#[derive(Clone, PartialEq)]
pub struct Share {
    pub has_whole_label: bool,
    /// For each passage, whether it is told.
    passages: Vec<bool>,
}

impl Share {
    pub fn has_whole_body(&self) -> bool {
        !self.passages.contains(&false)
    }
}

pub struct Fitting {
    passages: Vec<Vec<Passage>>,
    /// What each item takes as soon as any of it is told.
    entry_costs: Vec<usize>,
    /// The worthiest stands first.
    choices: Vec<Offer>,
}

impl Fitting {
    /// `overhead` is what each item takes beyond its text. One that `is_favoured` counts double.
    pub fn new(items: &[&Item], overhead: usize, is_favoured: impl Fn(&Item) -> bool) -> Self {
        let passages: Vec<_> = items.iter().map(|item| passages(item.kind, &item.body)).collect();
        let (mut choices, mut entry_costs) = (Vec::new(), Vec::new());
        let call = ItemKind::Call.profile();
        let is_run =
            |item: &Item| matches!(item.kind, ItemKind::Output | ItemKind::Failure) && !item.body.is_empty();
        let (mut records, mut later_runs) = (0, items.iter().filter(|item| is_run(item)).count());
        for (index, item) in items.iter().enumerate() {
            let (profile, age) = (item.kind.profile(), items.len() - 1 - index);
            let mut freshness = fading(age, profile.half_life);
            if matches!(item.kind, ItemKind::Record | ItemKind::Document) {
                freshness = freshness.max(FIRST_RECORD_WEIGHT * fading(records, 1.0));
                records += 1;
            } else if is_run(item) {
                later_runs -= 1;
                if later_runs < LAST_RUNS {
                    freshness = LAST_RUN_WEIGHT;
                }
            }
            let worth = profile.worth * freshness * if is_favoured(item) { 2.0 } else { 1.0 };
            let mut offer = |part, worth: f32, cost| {
                choices.push(Offer { worth_bits: worth.to_bits(), item: index, part: Reverse(part), cost })
            };
            let name_width = width(&item.short_label());
            entry_costs.push(overhead + name_width);
            if !item.label.is_empty() {
                let is_repeated =
                    items[index + 1..].iter().take(REPEAT_DISTANCE).any(|later| later.label == item.label);
                let weight = if age < LATEST_ITEMS {
                    LATEST_CALL_WEIGHT
                } else if is_repeated {
                    REPEATED_CALL_WEIGHT
                } else {
                    1.0
                };
                let worth = call.worth * fading(age, call.half_life) * weight;
                offer(ItemPart::Name, worth, 0);
                offer(
                    ItemPart::RestOfLabel,
                    worth * REST_OF_LABEL_WEIGHT,
                    width(&item.label).saturating_sub(name_width),
                );
            }
            for (at, passage) in passages[index].iter().enumerate() {
                let is_outdated = passage.is_announcement && age >= LATEST_ITEMS;
                let weight = passage.weight * if is_outdated { ANNOUNCEMENT_WEIGHT } else { 1.0 };
                offer(
                    ItemPart::Passage(at),
                    worth * weight,
                    width(&item.body[passage.range.clone()]) + PASSAGE_OVERHEAD,
                );
            }
        }
        choices.sort_unstable_by(|a, b| b.cmp(a));
        Self { passages, entry_costs, choices }
    }

    /// Puts back each passage as far as worthier ones already say the same. It holds for rooms up to `room`.
    pub fn avoid_repetition(&mut self, items: &[&Item], room: usize) {
        // Each waits under the most that it can still be worth, with the choice as it was offered.
        let offered = std::mem::take(&mut self.choices).into_iter();
        let mut waiting: BinaryHeap<_> = offered.map(|choice| (choice.worth_bits, choice)).collect();
        let (mut chosen, mut used) = (Chosen::default(), 0);
        while let Some((most_bits, choice)) = waiting.pop().filter(|_| used <= room) {
            if let ItemPart::Passage(at) = choice.part.0 {
                let pairs =
                    WordPairs::of(&items[choice.item].body[self.passages[choice.item][at].range.clone()]);
                let worth_bits = (f32::from_bits(choice.worth_bits) * chosen.novelty(&pairs)).to_bits();
                if worth_bits < most_bits
                    && waiting.peek().is_some_and(|(next_bits, _)| *next_bits > worth_bits)
                {
                    waiting.push((worth_bits, choice));
                    continue;
                }
                chosen.add(pairs);
            }
            used += choice.cost;
            self.choices.push(choice);
        }
    }

    /// For each item, what to tell of it, or None if it is left out.
    pub fn within(&self, mut room: usize) -> Vec<Option<Share>> {
        let (mut shares, mut misses) = (vec![None; self.passages.len()], 0);
        for &Offer { item, part, cost, .. } in &self.choices {
            let entry_cost = if shares[item].is_none() { self.entry_costs[item] } else { 0 };
            match room.checked_sub(entry_cost + cost) {
                Some(rest) => room = rest,
                None if misses >= MAX_MISSES => break,
                None => {
                    misses += 1;
                    continue;
                }
            }
            let share = shares[item].get_or_insert_with(|| Share {
                has_whole_label: false,
                passages: vec![false; self.passages[item].len()],
            });
            match part.0 {
                ItemPart::Name => {}
                ItemPart::RestOfLabel => share.has_whole_label = true,
                ItemPart::Passage(at) => share.passages[at] = true,
            }
        }
        shares
    }

    /// What is told of the body of the item at `index`.
    pub fn body(&self, index: usize, item: &Item, share: &Share) -> String {
        if share.has_whole_body() {
            return item.body.clone();
        }
        let told = self.passages[index].iter().zip(&share.passages).filter(|(_, is_told)| **is_told);
        join(item.kind, &item.body, told.map(|(passage, _)| passage.range.clone()))
    }
}
