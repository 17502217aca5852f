//! The files and identifiers that the agent itself has used, ranked by how lately and how often.

use super::branches::LiveTurns;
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
/// How hosts' edit tools name the text that is replaced. `flatten` sorts arguments, so the new text comes before it.
const REPLACED_ARGUMENTS: [&str; 5] = ["old_string: ", "old_str: ", "old_text: ", "oldString: ", "oldText: "];
/// The arguments that may follow the replaced text.
const LATER_ARGUMENTS: [&str; 7] =
    ["new_string: ", "newString: ", "newText: ", "file_path: ", "path: ", "replace_all: ", "replaceAll: "];

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Names {
    /// The best stands first.
    pub ranked: Vec<Name>,
    /// The latest texts that are not ranked yet.
    #[serde(skip)]
    window: VecDeque<Mention>,
    #[serde(skip)]
    window_bytes: usize,
    #[serde(skip)]
    mentions: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    /// In thousandths of a mention.
    pub score: u32,
    /// The turn that first used it. If the user rewinds that turn, the name goes with it.
    pub turn: u32,
}

#[derive(Clone)]
struct Mention {
    turn: u32,
    text: String,
    is_edit: bool,
}

impl Names {
    pub fn mention(&mut self, turn: u32, mut text: String, is_edit: bool) {
        if text.len() > BYTES_PER_MENTION {
            text.truncate(
                text[..text.floor_char_boundary(BYTES_PER_MENTION)].rfind(char::is_whitespace).unwrap_or(0),
            );
            text.shrink_to_fit();
        }
        self.mentions += 1;
        self.window_bytes += text.len() + MENTION_OVERHEAD;
        self.window.push_back(Mention { turn, text, is_edit });
        while self.window_bytes > WINDOW_BYTES
            && let Some(oldest) = self.window.pop_front()
        {
            self.window_bytes -= oldest.text.len() + MENTION_OVERHEAD;
        }
    }

    /// Adds the names of an earlier session, after which this one has had `messages` messages. Both must be ranked.
    pub(super) fn add_earlier(&mut self, earlier: Self, messages: u32) {
        for name in earlier.ranked {
            let score = (name.score as f32 * decay(messages as usize / 2)) as u32;
            match self.ranked.iter_mut().find(|known| known.text == name.text) {
                Some(known) => (known.score, known.turn) = (known.score + score, known.turn.min(name.turn)),
                None => self.ranked.push(Name { score, ..name }),
            }
        }
        self.keep_best();
    }

    /// Folds the text seen since the last call into the ranking.
    pub fn rank(&mut self, live: &LiveTurns) {
        let Self { ranked, window, mentions, .. } = std::mem::take(self);
        let mut scores: BTreeMap<&str, (f32, u32)> = BTreeMap::new();
        for name in ranked.iter().filter(|name| live.contains(name.turn)) {
            scores.insert(&name.text, (name.score as f32 / 1000.0 * decay(mentions / 2), name.turn));
        }
        for (index, mention) in window.iter().enumerate().filter(|(_, mention)| live.contains(mention.turn)) {
            let (used, removed) = mention.names();
            for name in removed {
                scores.remove(name);
            }
            for (name, is_file) in used {
                let (score, _) = scores.entry(name).or_insert((0.0, mention.turn));
                *score += decay(window.len() - 1 - index) * if is_file { 1.5 } else { 1.0 };
            }
        }
        for (text, (score, turn)) in scores {
            self.ranked.push(Name { text: text.into(), score: (score * 1000.0) as u32, turn });
        }
        self.keep_best();
    }

    pub fn drop_those_in(&mut self, text: &str, live: &LiveTurns) {
        self.rank(live);
        let names = names_in(text);
        self.ranked.retain(|known| names.iter().all(|(name, _)| *name != known.text));
    }

    fn keep_best(&mut self) {
        self.ranked.sort_by_key(|name| Reverse(name.score));
        self.ranked.truncate(MAX_NAMES);
    }
}

impl Mention {
    /// The names that it uses, each with whether it is a file, and the identifiers that it takes out of a file.
    fn names(&self) -> (Vec<(&str, bool)>, Vec<&str>) {
        let (mut used, mut removed, mut is_replaced) = (Vec::new(), Vec::new(), false);
        let is_patch = self.is_edit && self.text.contains("\n@@");
        for line in self.text.lines() {
            let starts_with_any = |names: &[&str]| names.iter().any(|name| line.starts_with(name));
            is_replaced = self.is_edit
                && (starts_with_any(&REPLACED_ARGUMENTS)
                    || (is_replaced && !starts_with_any(&LATER_ARGUMENTS)));
            let is_removed_by_patch = is_patch && line.starts_with('-');
            let list = if is_replaced || is_removed_by_patch { &mut removed } else { &mut used };
            list.extend(names_in(line));
        }
        used.sort_unstable();
        used.dedup();
        removed.retain(|name| !name.1 && used.binary_search(name).is_err());
        (used, removed.into_iter().map(|(name, _)| name).collect())
    }
}

fn decay(age: usize) -> f32 {
    HALF_LIFE / (HALF_LIFE + age as f32)
}
