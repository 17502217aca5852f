//! The files and identifiers in play, ranked by how lately and how often they were used.

use crate::order::sorted;
use crate::redact::redact;
use crate::text::names::names_in;
use crate::text::{fingerprint, printable};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, Hasher};

/// Only the latest text is indexed, so a handoff costs the same at any size.
const AUTHORED_BYTES: usize = 160 << 10;
const OUTPUT_BYTES: usize = 48 << 10;
const BYTES_PER_OUTPUT: usize = 12 << 10;
const BYTES_PER_AUTHORED: usize = 48 << 10;
const MAX_NAMES: usize = 600;
/// A mention counts half after this many messages.
const HALF_LIFE: f32 = 12.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    User,
    Agent,
    Arguments,
    Output,
}

struct Mention {
    text: String,
    source: Source,
    message: u32,
}

#[derive(Default)]
struct Window {
    mentions: VecDeque<Mention>,
    bytes: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Names {
    /// The best first, with scores in thousandths.
    pub ranked: Vec<(String, u32)>,
    #[serde(skip)]
    authored: Window,
    #[serde(skip)]
    output: Window,
    #[serde(skip)]
    messages: u32,
}

impl Names {
    pub fn mention(&mut self, mut text: String, source: Source) {
        let (window, limit, each) = match source {
            Source::Output => (&mut self.output, OUTPUT_BYTES, BYTES_PER_OUTPUT),
            _ => (&mut self.authored, AUTHORED_BYTES, BYTES_PER_AUTHORED),
        };
        if text.len() > each {
            // Cut at white space, so that no part of a secret is left without what marks it.
            let end = text[..text.floor_char_boundary(each)].rfind(char::is_whitespace).unwrap_or(0);
            text = text[..end].into();
        }
        self.messages += u32::from(source != Source::Output);
        window.bytes += text.len() + size_of::<Mention>();
        window.mentions.push_back(Mention { text, source, message: self.messages });
        while window.bytes > limit
            && let Some(oldest) = window.mentions.pop_front()
        {
            window.bytes -= oldest.text.len() + size_of::<Mention>();
        }
    }

    /// Folds the text seen since the last call into the ranking.
    pub fn rank(&mut self) {
        let now = std::mem::take(&mut self.messages);
        let decay = |age: u32| HALF_LIFE / (HALF_LIFE + age as f32);
        let mut mentions = std::mem::take(&mut self.authored).mentions;
        mentions.append(&mut std::mem::take(&mut self.output).mentions);
        let printed: Vec<_> = mentions.iter().map(|mention| printable(&mention.text)).collect();
        let texts: Vec<_> = printed.iter().map(|text| redact(text)).collect();
        let earlier = std::mem::take(&mut self.ranked);

        // Each name's score, and the last text that added to it.
        let mut scores: HashMap<&str, (f32, usize), BuildHasherDefault<NameHasher>> = HashMap::default();
        scores.extend(
            earlier
                .iter()
                .map(|(name, score)| (name.as_str(), (*score as f32 / 1000.0 * decay(now / 2), usize::MAX))),
        );
        for (index, (mention, text)) in mentions.iter().zip(&texts).enumerate() {
            let weight = match mention.source {
                Source::User | Source::Arguments => 1.0,
                Source::Agent => 0.8,
                Source::Output => 0.3,
            } * decay(now - mention.message);
            for (name, is_file) in names_in(text) {
                let (score, last_text) = scores.entry(name).or_insert((0.0, usize::MAX));
                if std::mem::replace(last_text, index) != index {
                    *score += if is_file { 1.5 * weight } else { weight };
                }
            }
        }
        let ranked = scores.into_iter().map(|(name, (score, _))| (Reverse((score * 1000.0) as u32), name));
        let best = sorted(ranked.collect()).into_iter().take(MAX_NAMES);
        self.ranked = best.map(|(score, name)| (name.into(), score.0)).collect();
    }
}

#[derive(Default)]
struct NameHasher(u64);

impl Hasher for NameHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = self.0.rotate_left(5) ^ fingerprint(bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
