//! What a user believes the store to hold, in plain collections.

use std::collections::{BTreeMap, BTreeSet};

const RETAINED_DAYS: u64 = 30;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Fate {
    Recorded,
    /// Its recording was killed, or has expired. The session's next one catches up.
    Pending,
    /// It was pending when a turn was taken with recording off, so it may count as part of that turn.
    Unsure,
    SaidWhileOff,
}

#[derive(Default)]
pub struct Conversation {
    pub repository: usize,
    pub words: Vec<(String, Fate)>,
    pub rewound: BTreeSet<String>,
    pub forgotten: BTreeSet<String>,
    pub pins: BTreeSet<String>,
    pub unpinned: BTreeSet<String>,
    /// What it has taken of each other session.
    pub links: BTreeMap<String, Taken>,
    /// The sessions that have taken any of it.
    pub takers: BTreeSet<String>,
    /// None if the store holds nothing of it.
    pub last_used: Option<u64>,
    pub is_pruned: bool,
    /// The words from while recording was off that a handoff has stored.
    pub handed_off: BTreeSet<String>,
}

/// A session as it stood.
#[derive(Default, Clone)]
pub struct Taken {
    words: usize,
    rewound: BTreeSet<String>,
}

impl Conversation {
    pub fn live_words(&self) -> Vec<String> {
        self.words.iter().map(|(word, _)| word.clone()).filter(|word| !self.rewound.contains(word)).collect()
    }

    fn erase(&mut self) {
        self.last_used = None;
        self.links.clear();
        self.takers.clear();
        self.pins.clear();
        self.unpinned.clear();
    }
}

#[derive(Default)]
pub struct Model {
    pub sessions: BTreeMap<String, Conversation>,
    pub is_off: bool,
    pub today: u64,
}

impl Model {
    pub fn at(&mut self, name: &str) -> &mut Conversation {
        self.sessions.get_mut(name).unwrap()
    }

    pub fn say(&mut self, name: &str, word: &str) {
        let fate = if self.is_off { Fate::SaidWhileOff } else { Fate::Pending };
        self.at(name).words.push((word.into(), fate));
    }

    pub fn record(&mut self, name: &str) {
        self.settle(name, if self.is_off { Fate::Unsure } else { Fate::Recorded });
        if !self.is_off {
            self.use_today(name);
        }
    }

    pub fn settle(&mut self, name: &str, fate: Fate) {
        let pending = self.at(name).words.iter_mut().filter(|(_, known)| *known == Fate::Pending);
        pending.for_each(|(_, known)| *known = fate);
    }

    pub fn use_today(&mut self, name: &str) {
        let today = Some(self.today);
        if !self.at(name).is_pruned {
            self.at(name).last_used = today;
            for link in self.at(name).links.clone().keys() {
                self.at(link).last_used = self.at(link).last_used.and(today);
            }
        }
    }

    pub fn take(&mut self, name: &str, source: &str) {
        let mut links = self.at(source).links.clone();
        let Conversation { words, rewound, pins, .. } = self.at(source);
        links.insert(source.into(), Taken { words: words.len(), rewound: rewound.clone() });
        let pins = pins.clone();
        for link in links.keys().filter(|link| *link != name) {
            let taken = self.at(link);
            taken.takers.extend(taken.last_used.map(|_| name.to_owned()));
        }
        let taker = self.at(name);
        for (link, taken) in links.into_iter().filter(|(link, _)| link != name) {
            let known = taker.links.entry(link).or_default();
            known.words = taken.words.max(known.words);
            known.rewound.extend(taken.rewound);
        }
        taker.pins.extend(pins.difference(&taker.unpinned).cloned());
        self.use_today(name);
    }

    pub fn fork(&mut self, name: &str, original: &str) {
        let original = self.at(original);
        let fork = Conversation {
            repository: original.repository,
            words: original.live_words().into_iter().map(|word| (word, Fate::Pending)).collect(),
            forgotten: original.forgotten.clone(),
            pins: original.pins.clone(),
            ..Conversation::default()
        };
        self.sessions.insert(name.into(), fork);
    }

    pub fn prune(&mut self, name: &str) {
        let session = self.at(name);
        session.is_pruned = true;
        session.erase();
    }

    pub fn pass_days(&mut self, days: u64) {
        self.today += days;
        for session in self.sessions.values_mut() {
            if session.last_used.is_some_and(|day| self.today - day > RETAINED_DAYS) {
                session.erase();
                session.handed_off.clear();
                let recorded = session.words.iter_mut().filter(|(_, fate)| *fate == Fate::Recorded);
                recorded.for_each(|(_, fate)| *fate = Fate::Pending);
            }
        }
    }

    /// Each word, with the sessions that have it: the one in which it was said, and forks.
    pub fn holders(&self) -> BTreeMap<&str, Vec<(&Conversation, Fate)>> {
        let mut holders: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for session in self.sessions.values() {
            for (word, fate) in &session.words {
                holders.entry(word).or_default().push((session, *fate));
            }
        }
        holders
    }

    /// The words that a brief of this session must hold.
    pub fn owed_to(&self, name: &str) -> Vec<&str> {
        self.reaching(name, |session, fate| session.last_used.is_some() && fate == Fate::Recorded)
    }

    /// The words that no brief of this session may hold.
    pub fn denied_to(&self, name: &str) -> Vec<&str> {
        let allowed = self.reaching(name, |session, fate| !session.is_pruned && fate != Fate::SaidWhileOff);
        self.holders().into_keys().filter(|word| !allowed.contains(word)).collect()
    }

    /// What the brief of `source` may not bring to the session that takes it.
    pub fn withdrawn_in(&self, taker: &str, source: &str) -> Vec<&str> {
        let Conversation { forgotten, unpinned, .. } = &self.sessions[taker];
        forgotten.iter().chain(unpinned).map(String::as_str).chain(self.denied_to(source)).collect()
    }

    /// The session's own words that stand, and those of the taken ones that stand and that `counts` accepts.
    fn reaching(&self, name: &str, counts: impl Fn(&Conversation, Fate) -> bool) -> Vec<&str> {
        let session = &self.sessions[name];
        let own = session.words.iter().filter(|(word, _)| !session.rewound.contains(word));
        let mut words: Vec<&str> = own.map(|(word, _)| word.as_str()).collect();
        let mut forgotten = session.forgotten.clone();
        for (link, taken) in &session.links {
            let source = &self.sessions[link];
            let stands =
                |(word, fate): &&(String, Fate)| counts(source, *fate) && !taken.rewound.contains(word);
            words.extend(source.words[..taken.words].iter().filter(stands).map(|(word, _)| word.as_str()));
            forgotten.extend(source.forgotten.clone());
        }
        words.retain(|word| !forgotten.contains(*word));
        words
    }
}
