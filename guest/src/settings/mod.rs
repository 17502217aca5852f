//! The settings, each with where it came from.

pub mod amount;
mod layers;
pub mod off;

use crate::brief::{MAX_BUDGET, MIN_BUDGET, Mode};
use crate::host::problem::{Problem, Result};
use crate::text::percent_of;
pub use amount::{Pause, Threshold};
use amount::{normalise, refusal};

pub const CHARS_PER_TOKEN: usize = 4;
/// The automatic sizes are shares of this where no wall is known.
const ASSUMED_WALL: u32 = 100_000;
const BUDGET_PERCENT: u32 = 6;
const AUTO_BUDGETS: (usize, usize) = (8_000, 60_000);
const KEEP_PERCENT: u32 = 12;
const MAX_AUTO_KEEP: u32 = 20_000;
const MAX_KEEP: u32 = 500_000;
const DEFAULT_RETAINED_DAYS: u64 = 30;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Enabled,
    Threshold,
    Target,
    Mode,
    Budget,
    Keep,
    Note,
    Receipt,
    Remember,
    Retain,
    Idle,
}

impl Setting {
    pub const ALL: [Self; 11] = [
        Self::Enabled,
        Self::Threshold,
        Self::Target,
        Self::Mode,
        Self::Budget,
        Self::Keep,
        Self::Note,
        Self::Receipt,
        Self::Remember,
        Self::Retain,
        Self::Idle,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Enabled => "enabled",
            Self::Threshold => "threshold",
            Self::Target => "target",
            Self::Mode => "mode",
            Self::Budget => "budget",
            Self::Keep => "keep",
            Self::Note => "note",
            Self::Receipt => "receipt",
            Self::Remember => "remember",
            Self::Retain => "retain",
            Self::Idle => "idle",
        }
    }

    pub fn variable(self) -> String {
        format!("BATON_{}", self.name().to_ascii_uppercase())
    }

    pub fn key(self) -> String {
        format!("settings/{}", self.name())
    }
}

/// Each outranks those before it, except that a project that turns `remember` off outranks all.
#[derive(Debug, Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Layer {
    #[default]
    Default,
    Saved,
    Project,
    Environment,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Saved => "saved",
            Self::Project => "project",
            Self::Environment => "environment",
        }
    }

    /// Where a user finds the value.
    pub fn place(self, setting: Setting) -> String {
        match self {
            Self::Default | Self::Saved => self.name().into(),
            Self::Project => ".baton.json".into(),
            Self::Environment => setting.variable(),
        }
    }
}

/// Something wrong with the set-up.
#[derive(Clone)]
pub struct SetupFault {
    pub what: String,
    pub fix: String,
}

impl SetupFault {
    pub fn line(&self) -> String {
        format!("{} {}", self.what, self.fix)
    }
}

#[derive(Clone)]
pub struct Settings {
    pub is_enabled: bool,
    /// None while the value that counts is bad, which suspends automatic handoff.
    pub threshold: Option<Threshold>,
    /// The pause after which a prompt goes out with a brief. None stands for `off`.
    pub idle: Option<Pause>,
    pub wants_new_session: bool,
    pub mode: Mode,
    /// In characters. None stands for `auto`.
    budget: Option<usize>,
    /// In tokens. None stands for `auto`.
    keep: Option<u32>,
    pub wants_note: bool,
    pub wants_receipt: bool,
    /// Sessions are recorded as they go.
    pub remembers: bool,
    /// For how many days after its last use a session is kept. None stands for ever.
    pub retained_days: Option<u64>,
    /// The times during which the saved settings have had recording off.
    pub off_periods: Vec<off::OffPeriod>,
    /// Whether they have it on now, whatever outranks them here.
    is_saved_on: bool,
    pub faults: Vec<SetupFault>,
    /// Why the saved settings could not be read.
    pub store_problem: Option<Problem>,
    sources: [Layer; Setting::ALL.len()],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            is_enabled: true,
            threshold: Some(Threshold::Auto),
            idle: None,
            wants_new_session: false,
            mode: Mode::Seed,
            budget: None,
            keep: None,
            wants_note: false,
            wants_receipt: false,
            remembers: true,
            retained_days: Some(DEFAULT_RETAINED_DAYS),
            off_periods: Vec::new(),
            is_saved_on: true,
            faults: Vec::new(),
            store_problem: None,
            sources: Default::default(),
        }
    }
}

impl Settings {
    pub fn source(&self, setting: Setting) -> Layer {
        self.sources[setting as usize]
    }

    /// Whether what is said now goes on record.
    pub fn records(&self) -> bool {
        self.is_enabled && self.remembers
    }

    /// The most characters that a brief may take.
    pub fn budget(&self, wall: Option<u32>) -> usize {
        let share = percent_of(wall.unwrap_or(ASSUMED_WALL), BUDGET_PERCENT) as usize * CHARS_PER_TOKEN;
        self.budget.unwrap_or(share.clamp(AUTO_BUDGETS.0, AUTO_BUDGETS.1))
    }

    /// The most tokens of recent steps that go along unchanged.
    pub fn keep(&self, wall: Option<u32>) -> u32 {
        self.keep.unwrap_or(percent_of(wall.unwrap_or(ASSUMED_WALL), KEEP_PERCENT).min(MAX_AUTO_KEEP))
    }

    /// Whether a size follows the wall. None for a setting that is no size.
    pub fn is_auto(&self, setting: Setting) -> Option<bool> {
        match setting {
            Setting::Budget => Some(self.budget.is_none()),
            Setting::Keep => Some(self.keep.is_none()),
            _ => None,
        }
    }

    pub fn set(&mut self, setting: Setting, given: &str) -> Result<()> {
        let choice = normalise(given).replace([' ', '_'], "-");
        match setting {
            Setting::Enabled => self.is_enabled = amount::switch(given)?,
            Setting::Threshold => self.threshold = Some(amount::threshold(given)?),
            Setting::Idle => self.idle = amount::pause(given)?,
            Setting::Target if choice == "in-place" => self.wants_new_session = false,
            Setting::Target if choice == "new-session" => self.wants_new_session = true,
            Setting::Target => return Err(refusal(given, "is neither in-place nor new-session")),
            Setting::Mode if choice == "seed" => self.mode = Mode::Seed,
            Setting::Mode if choice == "pointer" => self.mode = Mode::Pointer,
            Setting::Mode => {
                return Err(refusal(given, "is neither seed (the full brief) nor pointer (a minimal one)"));
            }
            Setting::Budget if choice == "auto" => self.budget = None,
            Setting::Budget => {
                let budget = amount::amount(&normalise(given)).map(|budget| budget as usize);
                let budget = budget.filter(|budget| (MIN_BUDGET..=MAX_BUDGET).contains(budget));
                let reason = format!("is no budget: give {MIN_BUDGET} to {MAX_BUDGET} characters, or auto");
                self.budget = Some(budget.ok_or_else(|| refusal(given, &reason))?);
            }
            Setting::Keep if choice == "auto" => self.keep = None,
            Setting::Keep if amount::switch(given) == Ok(false) => self.keep = Some(0),
            Setting::Keep => {
                let keep = amount::tokens(given).filter(|keep| *keep <= MAX_KEEP);
                let reason = "is no size to keep: give auto, off, or up to 500k tokens";
                self.keep = Some(keep.ok_or_else(|| refusal(given, reason))?);
            }
            Setting::Note => self.wants_note = amount::switch(given)?,
            Setting::Remember => self.remembers = amount::switch(given)?,
            Setting::Receipt => self.wants_receipt = amount::switch(given)?,
            Setting::Retain => self.retained_days = amount::days(given)?,
        }
        Ok(())
    }

    /// The value as it is saved. An automatic size is given as what it comes to at this wall.
    pub fn value(&self, setting: Setting, wall: Option<u32>) -> String {
        let switch = |is_on| if is_on { "on" } else { "off" }.into();
        match setting {
            Setting::Enabled => switch(self.is_enabled),
            Setting::Threshold => {
                self.threshold.map_or("suspended".into(), |threshold| threshold.to_string())
            }
            Setting::Idle => self.idle.map_or("off".into(), |pause| pause.to_string()),
            Setting::Target => if self.wants_new_session { "new-session" } else { "in-place" }.into(),
            Setting::Mode => if self.mode == Mode::Pointer { "pointer" } else { "seed" }.into(),
            Setting::Budget => self.budget(wall).to_string(),
            Setting::Keep => self.keep(wall).to_string(),
            Setting::Note => switch(self.wants_note),
            Setting::Remember => switch(self.remembers),
            Setting::Receipt => switch(self.wants_receipt),
            Setting::Retain => self.retained_days.map_or("forever".into(), |days| days.to_string()),
        }
    }
}
