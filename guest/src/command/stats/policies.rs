//! The settings that `stats` tries.

use crate::session::gauge::Gauge;
use crate::settings::{Pause, Setting, Settings, Threshold};

const THRESHOLDS: [u32; 4] = [100_000, 150_000, 200_000, 400_000];

#[derive(Clone, Copy)]
pub struct Scenario {
    idle: Option<Pause>,
    pub threshold: Option<Threshold>,
}

impl Scenario {
    /// `idle on`, each threshold, and then each threshold with `idle on`.
    pub fn all() -> impl Iterator<Item = Self> {
        let with_thresholds =
            |idle| THRESHOLDS.map(|tokens| Self { idle, threshold: Some(Threshold::Tokens(tokens)) });
        let idle = Some(Pause::ON);
        [Self { idle, threshold: None }].into_iter().chain(with_thresholds(None)).chain(with_thresholds(idle))
    }

    pub fn is_combination(self) -> bool {
        self.idle.is_some() && self.threshold.is_some()
    }

    /// Each as it follows `baton`.
    pub fn lines(self) -> Vec<String> {
        let idle = self.idle.map(|pause| format!("{} {pause}", Setting::Idle.name()));
        let threshold = self.threshold.map(|threshold| format!("{} {threshold}", Setting::Threshold.name()));
        idle.into_iter().chain(threshold).collect()
    }

    /// False if its threshold lies past `auto`, which then counts instead.
    pub fn fits(self, gauge: &Gauge, users: &Settings) -> bool {
        let mut settings = users.clone();
        settings.threshold = self.threshold;
        gauge.thresholds(&settings).is_none_or(|lines| !lines.is_auto)
    }

    /// The user's sizes with this policy alone, so that it gets no credit for what `threshold auto` would do.
    pub fn settings(self, gauge: &Gauge, users: &Settings) -> Settings {
        let mut settings = users.clone();
        settings.idle = self.idle;
        settings.threshold = self.threshold.filter(|_| self.fits(gauge, users));
        settings
    }
}
