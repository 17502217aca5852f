//! What a query looks for, and how well a text answers it.

use crate::text::terms::terms;
use memchr::memmem::Finder;

const MAX_TERMS: usize = 24;

/// One thing to look for, in each way that it may be written. ASCII is matched in lower case.
struct Needle(Vec<Finder<'static>>);

impl Needle {
    fn new(text: &str) -> Self {
        let lower = text.to_lowercase();
        let capitalised =
            lower.chars().take(1).flat_map(char::to_uppercase).chain(lower.chars().skip(1)).collect();
        let mut spellings: Vec<String> = Vec::new();
        for spelling in [text.into(), text.to_uppercase(), capitalised, lower]
            .map(|spelling: String| spelling.to_ascii_lowercase())
        {
            if !spellings.contains(&spelling) {
                spellings.push(spelling);
            }
        }
        Self(spellings.iter().map(|spelling| Finder::new(spelling).into_owned()).collect())
    }

    fn find(&self, lowered: &[u8]) -> Option<usize> {
        self.0.iter().find_map(|finder| finder.find(lowered))
    }
}

/// A bit for each of a query's needles that a text holds.
pub type Hits = u32;

pub struct Query {
    /// The whole query, and then its terms.
    needles: Vec<Needle>,
    /// The whole query, as it stands in a record's JSON.
    escaped: Needle,
    /// How many entries held each needle, and how many were searched.
    frequencies: Vec<u32>,
    entries: u32,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let phrase = text.trim().trim_matches(['"', '`', '\'']);
        let phrase = if phrase.is_empty() { text.trim() } else { phrase };
        let lower = phrase.to_ascii_lowercase();
        let mut words = vec![lower.as_str()];
        for term in terms(&lower).into_iter().chain(lower.split_whitespace().filter(|word| {
            word.len() < 3 && !word.is_empty() && word.bytes().any(|byte| byte.is_ascii_digit())
        })) {
            if !words.contains(&term) && words.len() <= MAX_TERMS {
                words.push(term);
            }
        }
        let quoted = crate::json::write(&phrase);
        let needles: Vec<Needle> = words.into_iter().map(Needle::new).collect();
        Self {
            frequencies: vec![0; needles.len()],
            needles,
            escaped: Needle::new(&quoted[1..quoted.len() - 1]),
            entries: 0,
        }
    }

    /// Searches an entry's text as it stands in JSON, and learns from it how rare each term is.
    pub fn search_entry(&mut self, lowered: &[u8]) -> Hits {
        self.entries += 1;
        let mut hits = 0;
        for (index, needle) in std::iter::once(&self.escaped).chain(&self.needles[1..]).enumerate() {
            if needle.find(lowered).is_some() {
                hits |= 1 << index;
                self.frequencies[index] += 1;
            }
        }
        hits
    }

    pub fn hits(&self, lowered: &[u8]) -> Hits {
        self.needles
            .iter()
            .enumerate()
            .filter(|(_, needle)| needle.find(lowered).is_some())
            .map(|(index, _)| 1 << index)
            .sum()
    }

    /// Where the best of `hits` first stands.
    pub fn find_best(&self, lowered: &[u8], hits: Hits) -> Option<usize> {
        let best = (0..self.needles.len())
            .filter(|index| hits & (1 << index) != 0)
            .max_by_key(|index| self.weight(*index))?;
        self.needles[best].find(lowered)
    }

    pub fn score(&self, hits: Hits) -> u32 {
        (0..self.needles.len()).filter(|index| hits & (1 << index) != 0).map(|index| self.weight(index)).sum()
    }

    /// A rare term counts more than a common one, and the whole query most.
    fn weight(&self, index: usize) -> u32 {
        let rarity = ((self.entries + 1) / (self.frequencies[index] + 1)).max(1).ilog2();
        if index == 0 { 1000 } else { 20 + 20 * rarity }
    }
}
