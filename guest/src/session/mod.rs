//! What Baton remembers of each session while the process lives. The rest is in the store.

mod caller;
pub mod gauge;
mod introductions;
mod phase;
mod recording;
pub mod reminders;
mod shell_transcript;
mod workspace;

pub use caller::Caller;
pub use phase::{Cause, Order, Phase, PhaseChange};
pub use reminders::Topic;
pub use workspace::Workspace;

use crate::host::compaction::CompactionProfile;
use crate::settings::Settings;
use crate::store::repository::RepositoryName;
use crate::wit::{Audience, Reading};
use gauge::{Gauge, Thresholds};
use recording::Recorder;
use reminders::Reminders;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Beyond this, the session that has been quiet longest is dropped. Its log stays in the store.
const MAX_SESSIONS: usize = 4096;

/// What the last `describe` and the settings said, so that ordinary events need neither.
#[derive(Clone)]
pub struct Known {
    pub audience: Audience,
    /// The host is too old, or lacks what every handoff needs.
    pub is_unfit: bool,
    pub settings: Settings,
    pub shows_status: bool,
    pub compaction: CompactionProfile,
    /// Its `Reminders` go into the store.
    pub keeps_reminders: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MovedTrigger {
    pub wanted: u32,
    pub actual: u32,
    pub window: Option<u32>,
    /// It was moved for one request, after a pause.
    pub is_for_cold_cache: bool,
}

#[derive(Default, Clone)]
pub struct Session {
    pub known: Option<Known>,
    pub gauge: Gauge,
    phase: Phase,
    pub moved_trigger: Option<MovedTrigger>,
    /// For how many more requests the host keeps its own trigger.
    pub trigger_rests_for: u32,
    /// How many requests this context has had. None until the first one is replaced.
    pub requests_in_context: Option<u32>,
    /// When this process last saw a request that the provider did not refuse.
    pub last_request_ms: Option<u64>,
    pub status_line: String,
    /// The host has been told to put its own compaction off for a handoff.
    pub has_claimed_compaction: bool,
    /// Why this crossing has brought no handoff.
    pub held_back: Option<String>,
    /// The latest turn in which a request was too long. No later handoff of that turn brings its images back.
    pub overflowed_turn: Option<u32>,
    pub reminders: Reminders,
    /// As the store has them. None until they have been read.
    stored_reminders: Option<Reminders>,
    /// The user has been told of a failure since the last handoff that ended well.
    has_told_failure: bool,
    /// The repository in which what older stores and paths held of this session has been gathered.
    settled_in: Option<RepositoryName>,
    pub has_left_sign: bool,
    pub recorder: Rc<Recorder>,
}

impl Session {
    /// The settings, unless Baton leaves this session to its host.
    pub fn active_settings(&self) -> Option<&Settings> {
        let known = self.known.as_ref().filter(|known| known.audience != Audience::Subagent)?;
        (known.settings.is_enabled && !known.is_unfit).then_some(&known.settings)
    }

    /// Whether the host has sent `record` for it to this instance.
    pub fn is_being_recorded(&self) -> bool {
        self.recorder.upkeep_steps().is_some()
    }

    pub fn thresholds(&self) -> Option<Thresholds> {
        self.gauge.thresholds(self.active_settings()?)
    }

    pub fn take_limits(&mut self, reading: &Reading) {
        if reading.window.is_some() || reading.wall.is_some() {
            self.gauge.window = reading.window;
            if self.moved_trigger.is_none() {
                self.gauge.trigger = reading.wall;
            }
        }
    }

    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    /// The one place where the phase changes.
    pub fn change(&mut self, change: PhaseChange) {
        self.phase = std::mem::take(&mut self.phase).after(change);
    }

    /// The work has gone on without the compaction that `now` or a pause asked for, so a later one is not that.
    pub fn drop_overtaken_order(&mut self) {
        let is_users = matches!(&self.phase, Phase::AwaitingCompaction { order, .. } if order.is_users());
        if is_users || self.awaits_cold_compaction() {
            self.change(PhaseChange::RequestEnded);
        }
    }

    pub fn awaits_cold_compaction(&self) -> bool {
        matches!(&self.phase, Phase::AwaitingCompaction { order, .. } if order.cause == Cause::ColdCache)
    }

    pub fn is_due(&self, now_ms: u64) -> bool {
        let is_full = self
            .thresholds()
            .zip(self.gauge.level)
            .is_some_and(|(thresholds, level)| level.tokens >= thresholds.handoff);
        is_full && self.phase.is_armed(now_ms)
    }

    /// The context has been replaced, by Baton or by the host.
    pub fn start_afresh(&mut self, carried_tokens: u32) {
        let tokens_before = self.gauge.level.take().map_or(0, |level| level.tokens);
        self.change(PhaseChange::ContextReplaced { tokens_before, carried_tokens });
        (self.reminders.note_id, self.held_back, self.requests_in_context) = (None, None, Some(0));
        self.allow_again(&Topic::Warning);
        self.allow_again(&Topic::Weight);
    }

    /// What a session that a handoff has opened starts from.
    pub fn for_successor(&self) -> Self {
        Self {
            status_line: String::new(),
            recorder: Rc::default(),
            has_left_sign: false,
            has_claimed_compaction: false,
            stored_reminders: Some(Reminders::default()),
            overflowed_turn: None,
            ..self.clone()
        }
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

    /// Returns the session that now has `id`. It is shared and not copied, since its handoff may still be under way.
    pub fn rename(&mut self, previous: &str, id: &str) -> Shared {
        let is_new = self.get(id).borrow().known.is_none();
        if let Some(entry) = self.by_id.remove(previous).filter(|_| is_new) {
            self.by_id.insert(id.into(), entry);
        }
        self.get(id)
    }

    pub fn remove(&mut self, id: &str) -> Option<Shared> {
        self.by_id.remove(id).map(|(session, _)| session)
    }
}
