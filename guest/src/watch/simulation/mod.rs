//! Runs the real policy over a past session, for `replay` and `stats`.
//!
//! A `Session` gets the readings that it would have had. After a handoff that was not really made, each request is
//! taken to be smaller by what that handoff dropped, until the real context is replaced too.

pub mod prices;
pub mod timeline;

use super::compaction::answers_trigger;
use super::readings::{Judgement, judge};
use crate::handoff::idle;
use crate::host::compaction::CompactionProfile;
use crate::session::gauge::{Gauge, Level};
use crate::session::{Known, Session, Topic};
use crate::settings::{Pause, Settings};
use crate::wit::Audience;
use timeline::{Replacer, Request, Timeline};

/// What the policy would have made of one request.
#[derive(Default, Clone, Copy)]
pub struct SimulatedRequest {
    /// How much smaller its context would have been.
    pub dropped_tokens: u32,
    /// It would have been the first in a context that did not really exist.
    pub opens_context: bool,
    /// Baton would have handed off at the prompt before it.
    pub follows_idle_handoff: bool,
    pub warns: bool,
    /// Baton would have handed off after it.
    pub reaches_threshold: bool,
    /// The host compacted after it, and Baton would have answered with a brief.
    pub answers_compaction: bool,
}

/// Gives a step for each of `requests`, which are those of `timeline` that sent its conversation.
pub fn simulate(
    timeline: &Timeline,
    requests: &[Request],
    gauge: &Gauge,
    settings: &Settings,
) -> Vec<SimulatedRequest> {
    let has_fixed_trigger = timeline.has_fixed_trigger();
    let mut session = Session::default();
    session.gauge = gauge.clone();
    session.gauge.level = None;
    let mut settings = settings.clone();
    // The question is what Baton would do, also while it is off.
    settings.is_enabled = true;
    session.known = Some(Known {
        audience: Audience::Interactive,
        is_unfit: false,
        settings: settings.clone(),
        shows_status: false,
        compaction: CompactionProfile { has_fixed_trigger, ..CompactionProfile::default() },
        keeps_reminders: false,
    });
    let mut simulation = Simulation {
        session,
        successor_tokens: idle::successor_tokens(&settings, gauge, &timeline.ledger),
        idle: settings.idle,
        can_start_handoff: !has_fixed_trigger,
        dropped_tokens: 0,
        is_context_new: false,
    };
    requests.iter().map(|request| simulation.step(request)).collect()
}

struct Simulation {
    session: Session,
    successor_tokens: u32,
    idle: Option<Pause>,
    can_start_handoff: bool,
    /// What the real context holds beyond the simulated one.
    dropped_tokens: u32,
    /// No request has gone out since a simulated handoff.
    is_context_new: bool,
}

impl Simulation {
    fn step(&mut self, request: &Request) -> SimulatedRequest {
        let mut step = SimulatedRequest::default();
        if self.would_hand_off_at_prompt(request) {
            step.follows_idle_handoff = true;
            self.hand_off();
        }
        // A real context may shrink, as on a rewind. What it loses is then taken to be gone from the successor already.
        let real_tokens = request.bill.context_tokens;
        self.dropped_tokens = self.dropped_tokens.min(real_tokens.saturating_sub(self.successor_tokens));
        step.dropped_tokens = self.dropped_tokens;
        step.opens_context = std::mem::take(&mut self.is_context_new);

        let reply_tokens = request.bill.tokens.output.try_into().unwrap_or(u32::MAX);
        let tokens = (real_tokens - self.dropped_tokens).saturating_add(reply_tokens);
        let judgement = judge(&mut self.session, Level { tokens, is_estimate: false });
        step.warns = matches!(judgement, Judgement::Near(_)) && self.session.is_news(&Topic::Warning);

        let is_due = self.can_start_handoff && self.session.is_due(request.at_ms.unwrap_or(0));
        match request.replaced_by {
            Some(replacer) => {
                // A smaller context would not have reached the host's trigger.
                let is_answered = is_due || (self.dropped_tokens == 0 && answers_trigger(&self.session));
                step.answers_compaction = replacer == Replacer::Host && is_answered;
                self.dropped_tokens = 0;
                self.session.start_afresh(0);
            }
            None if is_due => {
                step.reaches_threshold = true;
                self.hand_off();
            }
            None => {}
        }
        step
    }

    fn would_hand_off_at_prompt(&self, request: &Request) -> bool {
        let has_paused =
            request.pause_ms.zip(self.idle).is_some_and(|(pause_ms, idle)| idle.has_passed(0, pause_ms));
        let pays = |level: Level| idle::pays(level.tokens, self.successor_tokens);
        self.can_start_handoff && has_paused && self.session.gauge.level.is_some_and(pays)
    }

    fn hand_off(&mut self) {
        let tokens = self.session.gauge.level.map_or(0, |level| level.tokens);
        self.dropped_tokens =
            self.dropped_tokens.saturating_add(tokens.saturating_sub(self.successor_tokens));
        self.is_context_new = true;
        self.session.start_afresh(0);
    }
}
