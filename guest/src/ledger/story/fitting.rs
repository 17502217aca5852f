//! Ranks every part of a story by its worth, so that any room is filled with the worthiest.

use super::Item;
use super::kind::{Kind, fading, tune};
use super::passages::{Passage, join, passages};
use crate::text::words::each_word;
use crate::text::{fingerprint, width};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What a passage's line break and quoting take.
const PASSAGE_OVERHEAD: usize = 3;
/// Once so many parts have not fitted, the last of the room would go to scraps that tell nothing.
const MAX_MISSES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// The start of its label. Any other part brings this one along.
    Name,
    RestOfLabel,
    Passage(usize),
}

/// The greatest is told first. The bits of a positive float are in the order of its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    worth_bits: u32,
    item: usize,
    part: Reverse<Part>,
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
    choices: Vec<Choice>,
}

impl Fitting {
    /// `overhead` is what each item takes beyond its text. One that `is_favoured` counts double.
    pub fn new(items: &[&Item], overhead: usize, is_favoured: impl Fn(&Item) -> bool) -> Self {
        let passages: Vec<_> = items.iter().map(|item| passages(item.kind, &item.body)).collect();
        let (mut choices, mut entry_costs) = (Vec::new(), Vec::new());
        let call = Kind::Call.profile();
        let mut records = 0;
        for (index, item) in items.iter().enumerate() {
            let (profile, age) = (item.kind.profile(), items.len() - 1 - index);
            let mut freshness = fading(age, profile.half_life);
            if matches!(item.kind, Kind::Record | Kind::Document) {
                // What was looked up first is often what the work is about.
                freshness = freshness.max(tune("first", 1.5) * fading(records, tune("firsth", 1.0)));
                records += 1;
            }
            let worth = profile.worth * freshness * if is_favoured(item) { 2.0 } else { 1.0 };
            let mut offer = |part, worth: f32, cost| {
                choices.push(Choice { worth_bits: worth.to_bits(), item: index, part: Reverse(part), cost })
            };
            let name_width = width(&item.short_label());
            entry_costs.push(overhead + name_width);
            if !item.label.is_empty() {
                let worth = call.worth * fading(age, call.half_life);
                offer(Part::Name, worth, 0);
                offer(
                    Part::RestOfLabel,
                    worth * tune("rest", 0.4),
                    width(&item.label).saturating_sub(name_width),
                );
            }
            for (at, passage) in passages[index].iter().enumerate() {
                let cost = width(&item.body[passage.range.clone()]) + PASSAGE_OVERHEAD;
                offer(Part::Passage(at), worth * passage.weight, cost);
            }
        }
        choices.sort_unstable_by_key(|choice| Reverse(*choice));
        Self { passages, entry_costs, choices }
    }

    /// Puts back each passage as far as worthier ones already say the same. It holds for rooms up to `room`.
    pub fn avoid_repetition(&mut self, items: &[&Item], room: usize) {
        let mut waiting = BinaryHeap::from(std::mem::take(&mut self.choices));
        let (mut told, mut used) = (FxHashSet::default(), 0);
        let floor = tune("floor", 0.1);
        while let Some(mut choice) = waiting.pop().filter(|_| used <= room) {
            if let Part::Passage(at) = choice.part.0 {
                let pairs =
                    word_pairs(&items[choice.item].body[self.passages[choice.item][at].range.clone()]);
                let novelty = pairs.iter().filter(|pair| !told.contains(*pair)).count() as f32
                    / pairs.len().max(1) as f32;
                let novelty = floor + (1.0 - floor) * novelty;
                let passage = &mut self.passages[choice.item][at];
                choice.worth_bits = (f32::from_bits(choice.worth_bits) * novelty / passage.novelty).to_bits();
                let has_fallen = novelty < std::mem::replace(&mut passage.novelty, novelty);
                if has_fallen && waiting.peek().is_some_and(|next| *next > choice) {
                    waiting.push(choice);
                    continue;
                }
                told.extend(pairs);
            }
            used += choice.cost;
            self.choices.push(choice);
        }
    }

    /// For each item, what to tell of it, or None if it is left out.
    pub fn within(&self, mut room: usize) -> Vec<Option<Share>> {
        let (mut shares, mut misses) = (vec![None; self.passages.len()], 0);
        for &Choice { item, part, cost, .. } in &self.choices {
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
                Part::Name => {}
                Part::RestOfLabel => share.has_whole_label = true,
                Part::Passage(at) => share.passages[at] = true,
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
        join(&item.body, told.map(|(passage, _)| passage.range.clone()))
    }
}

/// A fingerprint of each word with the one before it.
fn word_pairs(text: &str) -> Vec<u64> {
    let (mut pairs, mut previous) = (Vec::new(), 0_u64);
    each_word(text, &mut |_, word| {
        let word = fingerprint(word);
        pairs.push(std::mem::replace(&mut previous, word).rotate_left(17) ^ word);
    });
    pairs
}
