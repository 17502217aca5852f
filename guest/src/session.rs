//! What Baton remembers of each session while the process lives. The rest is in the store.

use crate::gauge::{Gauge, Lines};
use crate::settings::Settings;
use crate::text::fingerprint;
use crate::text::time::MINUTE_MS;
use crate::wit::{Audience, Reading};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Beyond this, the session that has been quiet longest is forgotten. Its chain stays in the store.
const MAX_SESSIONS: usize = 4096;
const MAX_TOLD: usize = 32;
/// After this, a handoff or a requested compaction is taken for one that its host dropped.
const PATIENCE_MS: u64 = 5 * MINUTE_MS;

/// Where a session stands between one handoff and the next.
#[derive(Default, Clone)]
pub enum Phase {
    #[default]
    Watching,
    /// A task is handing off.
    Writing { since_ms: u64 },
    /// The host was asked to compact, so that Baton can answer.
    Requested { order: Order, since_ms: u64 },
    /// The context was replaced, and no reading of the new one has come yet.
    Settling { tokens_before: u32, saw_old_reading: bool },
    /// This crossing has had its attempt. The host's own compaction is still answered.
    Spent,
    /// A handoff did not help, so the host is left to itself until the level falls.
    Stopped { tokens: u32 },
}

/// What a handoff was started by.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The threshold, inside a turn.
    Paused,
    /// The threshold, at the end of a turn.
    Finished,
    Overflow,
    /// The host's own trigger.
    HostTrigger,
    /// The host's compact command.
    HostCommand,
    /// `now` or `write`.
    Command,
}

#[derive(Clone)]
pub struct Order {
    pub cause: Cause,
    /// Redacted.
    pub goal: Option<String>,
}

impl Order {
    pub fn is_users(&self) -> bool {
        matches!(self.cause, Cause::Command | Cause::HostCommand)
    }
}

/// What the last `describe` and the settings said, so that ordinary events need neither.
#[derive(Clone)]
pub struct Known {
    pub audience: Audience,
    pub settings: Settings,
    pub shows_status: bool,
    pub can_move_trigger: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MovedTrigger {
    pub wanted: u32,
    pub actual: u32,
    pub window: Option<u32>,
}

#[derive(Default, Clone)]
pub struct Session {
    pub known: Option<Known>,
    pub gauge: Gauge,
    pub phase: Phase,
    pub moved_trigger: Option<MovedTrigger>,
    pub status_line: String,
    /// Why this crossing has brought no handoff.
    pub held_back: Option<String>,
    /// The one-time id with which the agent was asked for its note.
    pub note_id: Option<String>,
    /// How many more prompts will ask for the receipt. None once it is confirmed, or if none is due.
    pub receipt_reminders: Option<u8>,
    /// A new session did not open in this crossing, so the next attempt stays in place.
    pub has_failed_to_open: bool,
    /// Baton passed over the compaction that the host announced last.
    pub left_compaction_to_host: bool,
    /// The day on which its chain was last marked as used.
    pub marked_day: Option<u64>,
    told: Vec<u64>,
}

/// Something that the user is told once, until it has passed.
pub enum Topic<'a> {
    Warning,
    Weight,
    Failure,
    Text(&'a str),
}

impl Topic<'_> {
    fn key(&self) -> u64 {
        match self {
            Self::Warning => 0,
            Self::Weight => 1,
            Self::Failure => 2,
            Self::Text(text) => fingerprint(text),
        }
    }
}

impl Session {
    /// The settings, unless Baton leaves this session to its host.
    pub fn active_settings(&self) -> Option<&Settings> {
        let known = self.known.as_ref().filter(|known| known.audience != Audience::Subagent)?;
        known.settings.is_enabled.then_some(&known.settings)
    }

    pub fn lines(&self) -> Option<Lines> {
        self.gauge.lines(self.active_settings()?)
    }

    pub fn take_limits(&mut self, reading: &Reading) {
        if reading.window.is_some() || reading.wall.is_some() {
            self.gauge.window = reading.window;
            if self.moved_trigger.is_none() {
                self.gauge.trigger = reading.wall;
            }
        }
    }

    pub fn is_busy(&self, now_ms: u64) -> bool {
        matches!(self.phase, Phase::Writing { since_ms } if now_ms.abs_diff(since_ms) < PATIENCE_MS)
    }

    pub fn is_due(&self, now_ms: u64) -> bool {
        let is_armed = match self.phase {
            Phase::Watching => true,
            Phase::Writing { since_ms } | Phase::Requested { since_ms, .. } => {
                now_ms.abs_diff(since_ms) >= PATIENCE_MS
            }
            Phase::Settling { .. } | Phase::Spent | Phase::Stopped { .. } => false,
        };
        is_armed
            && self.lines().zip(self.gauge.level).is_some_and(|(lines, level)| level.tokens >= lines.handoff)
    }

    /// The context has been replaced, by Baton or by the host.
    pub fn start_afresh(&mut self) {
        let tokens_before = self.gauge.level.take().map_or(0, |level| level.tokens);
        self.phase = Phase::Settling { tokens_before, saw_old_reading: false };
        (self.note_id, self.held_back, self.has_failed_to_open) = (None, None, false);
        self.forget(&Topic::Warning);
        self.forget(&Topic::Weight);
    }

    /// True the first time that it is asked of a topic.
    pub fn is_news(&mut self, topic: &Topic) -> bool {
        let is_news = !self.told.contains(&topic.key());
        if is_news {
            self.told.truncate(MAX_TOLD);
            self.told.push(topic.key());
        }
        is_news
    }

    pub fn forget(&mut self, topic: &Topic) {
        self.told.retain(|key| *key != topic.key());
    }
}

pub type Shared = Rc<RefCell<Session>>;

#[derive(Default)]
pub struct Sessions {
    /// Each with the number of the event that last named it.
    by_id: BTreeMap<String, (Shared, u64)>,
    events: u64,
}

impl Sessions {
    pub fn get(&mut self, id: &str) -> Shared {
        if self.by_id.len() >= MAX_SESSIONS && !self.by_id.contains_key(id) {
            let oldest = self.by_id.values().map(|(_, seen)| *seen).min();
            self.by_id.retain(|_, (_, seen)| Some(*seen) != oldest);
        }
        self.events += 1;
        let (session, seen) = self.by_id.entry(id.into()).or_default();
        *seen = self.events;
        session.clone()
    }

    pub fn remove(&mut self, id: &str) -> Option<Shared> {
        self.by_id.remove(id).map(|(session, _)| session)
    }
}
