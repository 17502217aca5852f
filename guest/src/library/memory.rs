//! What an instance remembers between an application's calls. It serves where the store has nothing, or fails.

use super::call::LibraryCall;
use super::count::Count;
use super::cut::Cut;
use super::history::{ChatHistory, Outline};
use super::idle::Activity;
use crate::history::{Card, Log};
use crate::host::problem::Result;
use crate::store::repository::RepositoryName;
use crate::store::session::SessionName;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Beyond these, the outlines are all dropped, and the sessions that have been quiet longest.
const MAX_OUTLINES: usize = 400_000;
const MAX_SESSIONS: usize = 4_096;
const MAX_BRIEF_BYTES: usize = 32 << 20;
const MAX_LOGS: usize = 16;
/// Many conversations begin with the same prompt, and few with the same reply and what follows it.
const OPENING_MESSAGES: usize = 3;

/// Tells one conversation from all others.
#[derive(Clone, PartialEq)]
pub struct Key {
    /// Where the store has it, if it has an id.
    pub session: Option<(RepositoryName, SessionName)>,
    /// The digest of how it begins. Agents that work side by side may share an id, and not a history.
    pub opening: u64,
}

impl Key {
    pub fn of(call: &LibraryCall, history: &ChatHistory) -> Self {
        let opening = history.digest(history.end().min(history.start + OPENING_MESSAGES));
        Self { session: call.names(), opening: opening.unwrap_or_default() }
    }
}

#[derive(Default)]
pub struct Remembered {
    pub cut: Option<Cut>,
    pub count: Option<Count>,
    /// The store has been asked for a count. From then on, this process has its own.
    pub has_read_count: bool,
    /// What its last request had for the conversation. Recall's answers must fit in that.
    pub free_tokens: Option<u32>,
    /// The last day on which the store was told that the session is in use.
    pub used_day: Option<u64>,
    pub activity: Activity,
}

#[derive(Default)]
pub struct Memory {
    /// By the hash of a message's line.
    outlines: FxHashMap<u64, Outline>,
    /// The one that was used last stands first.
    sessions: VecDeque<(Key, Remembered)>,
    /// Those that were saved last, which spare the next request a replay of the stored log.
    logs: VecDeque<Log>,
    pub(super) has_offered_idle: bool,
}

impl Memory {
    pub(super) fn outline(&mut self, hash: u64, make: impl FnOnce() -> Result<Outline>) -> Result<Outline> {
        if let Some(outline) = self.outlines.get(&hash) {
            return Ok(*outline);
        }
        if self.outlines.len() >= MAX_OUTLINES {
            self.outlines.clear();
        }
        let outline = make()?;
        self.outlines.insert(hash, outline);
        Ok(outline)
    }

    pub(super) fn session(&mut self, key: &Key) -> &mut Remembered {
        let known = self.sessions.iter().position(|(known, _)| known == key);
        let session = known.and_then(|at| self.sessions.remove(at));
        self.sessions.push_front(session.unwrap_or_else(|| (key.clone(), Remembered::default())));
        self.sessions.truncate(MAX_SESSIONS);
        &mut self.sessions[0].1
    }

    pub(super) fn keep_cut(&mut self, key: &Key, cut: Option<Cut>) {
        self.session(key).cut = cut;
        let mut bytes = 0;
        self.sessions.retain(|(_, session)| {
            bytes += session.cut.as_ref().map_or(0, |cut| cut.brief.len());
            bytes <= MAX_BRIEF_BYTES
        });
    }

    /// The log that this process saved with this card. If another has written since, there is none.
    pub(super) fn take_log(&mut self, card: &Card) -> Option<Log> {
        self.logs.remove(self.logs.iter().position(|log| log.card == *card)?)
    }

    pub(super) fn keep_log(&mut self, log: Log) {
        self.logs.push_front(log);
        self.logs.truncate(MAX_LOGS);
    }

    pub(super) fn drop_session(&mut self, name: &SessionName) {
        self.logs.retain(|log| SessionName::of(&log.card.session) != *name);
        self.sessions.retain(|(key, _)| key.session.as_ref().is_none_or(|(_, known)| known != name));
    }
}
