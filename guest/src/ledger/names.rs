//! The files and identifiers that the agent itself has used, ranked by how lately and how often.

use crate::text::names::names_in;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

/// Only the latest text is indexed, so a handoff costs the same at any size.
const WINDOW_BYTES: usize = 160 << 10;
/// No more than a reading without a record keeps of a call, so that both give the same brief.
const BYTES_PER_MENTION: usize = 2_500;
/// What a mention counts beyond its text. It is no `size_of`, which differs between the native build and the component.
const MENTION_OVERHEAD: usize = 24;
const MAX_NAMES: usize = 400;
/// A mention counts half after this many messages.
const HALF_LIFE: f32 = 12.0;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Names {
    /// The best stands first, with its score in thousandths.
    pub ranked: Vec<(String, u32)>,
    /// The latest texts that are not ranked yet.
    #[serde(skip)]
    window: VecDeque<String>,
    #[serde(skip)]
    window_bytes: usize,
    #[serde(skip)]
    mentions: usize,
}

impl Names {
    pub fn mention(&mut self, mut text: String) {
        if text.len() > BYTES_PER_MENTION {
            text.truncate(
                text[..text.floor_char_boundary(BYTES_PER_MENTION)].rfind(char::is_whitespace).unwrap_or(0),
            );
            text.shrink_to_fit();
        }
        self.mentions += 1;
        self.window_bytes += text.len() + MENTION_OVERHEAD;
        self.window.push_back(text);
        while self.window_bytes > WINDOW_BYTES
            && let Some(oldest) = self.window.pop_front()
        {
            self.window_bytes -= oldest.len() + MENTION_OVERHEAD;
        }
    }

    /// Adds the names of an earlier session, after which this one has had `messages` messages. Both must be ranked.
    pub(super) fn add_earlier(&mut self, earlier: Self, messages: u32) {
        let mut scores: BTreeMap<String, u32> = std::mem::take(&mut self.ranked).into_iter().collect();
        for (name, score) in earlier.ranked {
            *scores.entry(name).or_default() += (score as f32 * decay(messages as usize / 2)) as u32;
        }
        self.keep_best(scores.into_iter().collect());
    }

    /// Folds the text seen since the last call into the ranking.
    pub fn rank(&mut self) {
        let Self { ranked, window, mentions, .. } = std::mem::take(self);
        let earlier =
            ranked.iter().map(|(name, score)| (name.as_str(), *score as f32 / 1000.0 * decay(mentions / 2)));
        let mut scores = BTreeMap::new();
        scores.extend(earlier);
        for (age, text) in window.iter().rev().enumerate() {
            let mut names = names_in(text);
            tiny_sort::stable::sort(&mut names);
            names.dedup();
            for (name, is_file) in names {
                *scores.entry(name).or_default() += decay(age) * if is_file { 1.5 } else { 1.0 };
            }
        }
        self.keep_best(
            scores.into_iter().map(|(name, score)| (name.into(), (score * 1000.0) as u32)).collect(),
        );
    }

    fn keep_best(&mut self, mut scored: Vec<(String, u32)>) {
        scored.sort_by_key(|(_, score)| Reverse(*score));
        scored.truncate(MAX_NAMES);
        self.ranked = scored;
    }
}

fn decay(age: usize) -> f32 {
    HALF_LIFE / (HALF_LIFE + age as f32)
}
