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
    /// How many words of each other session it has taken.
    pub links: BTreeMap<String, usize>,
    /// None if the store holds nothing of it.
    pub last_used: Option<u64>,
    pub is_pruned: bool,
    /// The words from while recording was off that a handoff has stored.
    pub handed_off: BTreeSet<String>,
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
        links.insert(source.into(), self.at(source).words.len());
        for (link, count) in links.into_iter().filter(|(link, _)| link != name) {
            let known = self.at(name).links.entry(link).or_default();
            *known = count.max(*known);
        }
        self.use_today(name);
    }

    pub fn prune(&mut self, name: &str) {
        let session = self.at(name);
        (session.is_pruned, session.last_used) = (true, None);
        session.links.clear();
    }

    pub fn pass_days(&mut self, days: u64) {
        self.today += days;
        for session in self.sessions.values_mut() {
            if session.last_used.is_some_and(|day| self.today - day > RETAINED_DAYS) {
                session.last_used = None;
                session.links.clear();
                session.handed_off.clear();
                let recorded = session.words.iter_mut().filter(|(_, fate)| *fate == Fate::Recorded);
                recorded.for_each(|(_, fate)| *fate = Fate::Pending);
            }
        }
    }

    /// The words that a brief of this session must hold.
    pub fn owed_to(&self, name: &str) -> Vec<&str> {
        let session = &self.sessions[name];
        let mut words: Vec<&str> = session.words.iter().map(|(word, _)| word.as_str()).collect();
        for (link, count) in session.links.iter().filter(|(link, _)| self.sessions[*link].last_used.is_some())
        {
            let taken = self.sessions[link].words[..*count].iter();
            words.extend(taken.filter(|(_, fate)| *fate == Fate::Recorded).map(|(word, _)| word.as_str()));
        }
        words
    }

    /// The words that no brief of this session may hold.
    pub fn denied_to(&self, name: &str) -> Vec<&str> {
        let mut words = Vec::new();
        for (other, session) in self.sessions.iter().filter(|(other, _)| *other != name) {
            let link = self.sessions[name].links.get(other).filter(|_| !session.is_pruned);
            let is_denied =
                |at: usize, fate| link.is_none_or(|count| at >= *count) || fate == Fate::SaidWhileOff;
            let denied = session.words.iter().enumerate().filter(|(at, (_, fate))| is_denied(*at, *fate));
            words.extend(denied.map(|(_, (word, _))| word.as_str()));
        }
        words
    }
}
