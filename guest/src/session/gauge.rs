//! How full a context is, and the thresholds at which Baton acts.

use crate::settings::{Layer, Setting, Settings, Threshold};
use crate::text::{percent_of, short_number};
use crate::wit::Reading;

const AUTO_PERCENT: u32 = 95;
const WARNING_PERCENT: u32 = 80;
/// A cloned project must not be able to make every turn a handoff.
const MIN_PROJECT_THRESHOLD: u32 = 50_000;

#[derive(Default, Clone)]
pub struct Gauge {
    pub level: Option<Level>,
    pub window: Option<u32>,
    /// The host's own trigger, wherever Baton has moved it to.
    pub trigger: Option<u32>,
    /// What the provider's count held beyond the host's estimate of the same request.
    overhead: u32,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub tokens: u32,
    pub is_estimate: bool,
}

impl Level {
    pub fn short(self) -> String {
        format!("{}{}", if self.is_estimate { "~" } else { "" }, short_number(self.tokens))
    }
}

/// The token counts at which Baton warns and hands off.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub warning: u32,
    pub handoff: u32,
    /// The threshold lies past `auto`, which counts instead.
    pub is_capped: bool,
    pub is_auto: bool,
}

impl Gauge {
    pub fn wall(&self) -> Option<u32> {
        [self.trigger, self.window].into_iter().flatten().filter(|tokens| *tokens > 0).min()
    }

    /// The level that a reading gives, if it has a figure.
    pub fn read(&mut self, reading: &Reading) -> Option<Level> {
        if let (Some(counted @ 1..), Some(estimated)) = (reading.counted, reading.estimated) {
            self.overhead = counted.saturating_sub(estimated);
        }
        let estimate =
            reading.estimated.filter(|tokens| *tokens > 0).map(|tokens| tokens.saturating_add(self.overhead));
        let level = Level { tokens: reading.counted.or(estimate)?, is_estimate: reading.counted.is_none() };
        (level.tokens > 0).then_some(level)
    }

    /// None if the threshold is bad, or needs a window that is not known.
    pub fn thresholds(&self, settings: &Settings) -> Option<Thresholds> {
        let auto = self.wall().map(|wall| percent_of(wall, AUTO_PERCENT));
        let floor =
            if settings.source(Setting::Threshold) == Layer::Project { MIN_PROJECT_THRESHOLD } else { 0 };
        let wanted = match settings.threshold? {
            Threshold::Auto => auto?,
            Threshold::Percent(percent) => {
                percent_of(self.window.filter(|window| *window > 0).or(self.wall())?, percent).max(floor)
            }
            Threshold::Tokens(tokens) => tokens.max(floor),
        };
        let handoff = wanted.min(auto.unwrap_or(u32::MAX));
        Some(Thresholds {
            warning: percent_of(handoff, WARNING_PERCENT),
            handoff,
            is_capped: handoff < wanted,
            is_auto: Some(handoff) == auto,
        })
    }
}
