//! What several transcripts add up to, as they were and under each policy.

use super::policies::Scenario;
use crate::session::gauge::Gauge;
use crate::settings::Settings;
use crate::transcript::tally::Tokens;
use crate::watch::simulation::prices::{self, FreshPrice};
use crate::watch::simulation::simulate;
use crate::watch::simulation::timeline::{Request, Timeline};
use crate::wording::stats::Shortfalls;
use std::collections::BTreeMap;

pub struct Totals {
    pub sessions: usize,
    pub requests: usize,
    pub tokens: Tokens,
    pub trials: Vec<Trial>,
    pub gaps: Shortfalls,
    /// Whether each handoff that was really made avoided a summary, by its identity.
    handoffs: BTreeMap<u64, bool>,
    /// The output that has been counted for each request, by its identity. Resumes and forks copy requests.
    counted: BTreeMap<u64, u64>,
}

/// A policy, and what it would have changed.
pub struct Trial {
    pub policy: Scenario,
    pub handoffs: usize,
    /// In the unit of `prices`.
    saved: f64,
    /// Its threshold, if it has one, lies below `auto` in some session's window.
    pub fits_a_window: bool,
}

impl Totals {
    pub fn new() -> Self {
        let trial = |policy: Scenario| Trial {
            policy,
            handoffs: 0,
            saved: 0.0,
            fits_a_window: policy.threshold.is_none(),
        };
        Self {
            sessions: 0,
            requests: 0,
            tokens: Tokens::default(),
            trials: Scenario::all().map(trial).collect(),
            gaps: Shortfalls::default(),
            handoffs: BTreeMap::new(),
            counted: BTreeMap::new(),
        }
    }

    pub fn handoffs_made(&self) -> usize {
        self.handoffs.len()
    }

    pub fn summaries_avoided(&self) -> usize {
        self.handoffs.values().filter(|avoided_summary| **avoided_summary).count()
    }

    /// To a tenth.
    pub fn saved_percent(&self, trial: &Trial) -> f64 {
        let tenths = 1_000.0 * trial.saved / prices::cost(self.tokens).max(1) as f64;
        // A whole number has no negative zero.
        tenths.round() as i64 as f64 / 10.0
    }

    pub fn add(&mut self, timeline: &Timeline, gauge: &Gauge, settings: &Settings) {
        let is_subagents = |request: &Request| request.bill.is_subagents;
        if timeline.requests.last().is_some_and(is_subagents) {
            self.gaps.of_subagents += 1;
            return;
        }
        self.sessions += 1;
        for handoff in &timeline.handoffs {
            *self.handoffs.entry(handoff.identity).or_default() |= handoff.avoided_summary;
        }
        let requests = timeline.requests.iter().filter(|request| !is_subagents(request));
        // Without an id, two requests of one file can have the same identity, so all are looked up before any is counted.
        let requests: Vec<(Request, bool)> =
            requests.map(|request| (*request, self.is_copy(request))).collect();
        for (request, is_copy) in &requests {
            self.count(request, *is_copy);
        }
        let (steps, fork_points): (Vec<Request>, Vec<bool>) =
            requests.into_iter().filter(|(request, _)| request.is_step()).unzip();
        self.note_gaps(timeline, &steps);
        for trial in &mut self.trials {
            trial.run(timeline, &steps, &fork_points, gauge, settings);
        }
    }

    fn is_copy(&self, request: &Request) -> bool {
        request.identity().is_some_and(|identity| self.counted.contains_key(&identity))
    }

    fn count(&mut self, request: &Request, is_copy: bool) {
        let tokens = request.bill.tokens;
        let mut counted_output = 0;
        if let Some(identity) = request.identity() {
            let output = self.counted.entry(identity).or_default();
            counted_output = std::mem::replace(output, tokens.output.max(*output));
        }
        if is_copy {
            // The file that came first may have had only the first rows of the reply.
            self.tokens.output += tokens.output.saturating_sub(counted_output);
        } else {
            self.requests = self.requests.saturating_add(request.bill.summed_requests.unwrap_or(1) as usize);
            self.tokens += tokens;
        }
    }

    fn note_gaps(&mut self, timeline: &Timeline, steps: &[Request]) {
        let gaps = &mut self.gaps;
        if timeline.requests.is_empty() {
            gaps.without_counts += 1;
        } else if steps.is_empty() {
            gaps.with_totals_only += 1;
        } else if timeline.has_fixed_trigger() {
            gaps.with_fixed_trigger += 1;
        } else {
            let is_uncached = |request: &Request| request.bill.tokens.sent() == request.bill.tokens.input;
            gaps.without_caching += usize::from(steps.iter().all(is_uncached));
            gaps.without_times += usize::from(steps.iter().all(|request| request.at_ms.is_none()));
        }
    }
}

impl Trial {
    /// The requests that are `fork_points` shape the context, but another file has had their handoffs and their cost.
    fn run(
        &mut self,
        timeline: &Timeline,
        requests: &[Request],
        fork_points: &[bool],
        gauge: &Gauge,
        users: &Settings,
    ) {
        self.fits_a_window |= self.policy.fits(gauge, users);
        let steps = simulate(timeline, requests, gauge, &self.policy.settings(gauge, users));
        let fresh_price = FreshPrice::of(requests);
        for ((request, step), _) in
            requests.iter().zip(&steps).zip(fork_points).filter(|(_, is_copy)| !**is_copy)
        {
            self.handoffs += usize::from(step.follows_idle_handoff) + usize::from(step.reaches_threshold);
            let would_cost = prices::simulated_cost(request, step, fresh_price);
            self.saved += prices::cost(request.bill.tokens) as f64 - would_cost as f64;
        }
    }
}
