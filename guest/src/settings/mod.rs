//! The settings, each with where it came from.

pub mod amount;
mod layers;

use crate::brief::{DEFAULT_BUDGET, MAX_BUDGET, MIN_BUDGET, Mode};
use crate::problem::{Problem, Result};
pub use amount::Threshold;
use amount::{normalise, refusal};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Enabled,
    Threshold,
    Target,
    Mode,
    Budget,
    Note,
    Receipt,
}

impl Setting {
    pub const ALL: [Self; 7] =
        [Self::Enabled, Self::Threshold, Self::Target, Self::Mode, Self::Budget, Self::Note, Self::Receipt];

    pub fn name(self) -> &'static str {
        ["enabled", "threshold", "target", "mode", "budget", "note", "receipt"][self as usize]
    }

    pub fn variable(self) -> String {
        format!("BATON_{}", self.name().to_ascii_uppercase())
    }

    pub fn key(self) -> String {
        format!("settings/{}", self.name())
    }
}

/// Each outranks those before it.
#[derive(Debug, Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Source {
    #[default]
    Default,
    Saved,
    Project,
    Environment,
}

impl Source {
    pub fn name(self) -> &'static str {
        ["default", "saved", "project", "environment"][self as usize]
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
pub struct Fault {
    pub what: String,
    pub fix: String,
}

#[derive(Clone)]
pub struct Settings {
    pub is_enabled: bool,
    /// None while the value that counts is bad, which suspends automatic handoff.
    pub threshold: Option<Threshold>,
    pub wants_new_session: bool,
    pub mode: Mode,
    pub budget: usize,
    pub wants_note: bool,
    pub wants_receipt: bool,
    pub faults: Vec<Fault>,
    /// Why the saved settings could not be read.
    pub store_problem: Option<Problem>,
    sources: [Source; Setting::ALL.len()],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            is_enabled: true,
            threshold: Some(Threshold::Auto),
            wants_new_session: false,
            mode: Mode::Seed,
            budget: DEFAULT_BUDGET,
            wants_note: false,
            wants_receipt: false,
            faults: Vec::new(),
            store_problem: None,
            sources: Default::default(),
        }
    }
}

impl Settings {
    pub fn source(&self, setting: Setting) -> Source {
        self.sources[setting as usize]
    }

    pub fn set(&mut self, setting: Setting, given: &str) -> Result<()> {
        let either = |first: &str, second: &str| match normalise(given).replace([' ', '_'], "-") {
            choice if choice == first || choice == second => Ok(choice == second),
            _ => Err(refusal(given, &format!("is neither {first} nor {second}"))),
        };
        match setting {
            Setting::Enabled => self.is_enabled = amount::switch(given)?,
            Setting::Threshold => self.threshold = Some(amount::threshold(given)?),
            Setting::Target => self.wants_new_session = either("in-place", "new-session")?,
            Setting::Mode => self.mode = if either("seed", "pointer")? { Mode::Pointer } else { Mode::Seed },
            Setting::Budget => {
                let budget = amount::amount(&normalise(given)).map(|budget| budget as usize);
                let budget = budget.filter(|budget| (MIN_BUDGET..=MAX_BUDGET).contains(budget));
                self.budget = budget.ok_or_else(|| {
                    refusal(given, &format!("is no budget: give {MIN_BUDGET} to {MAX_BUDGET} characters"))
                })?;
            }
            Setting::Note => self.wants_note = amount::switch(given)?,
            Setting::Receipt => self.wants_receipt = amount::switch(given)?,
        }
        Ok(())
    }

    /// The value as it is shown and saved.
    pub fn value(&self, setting: Setting) -> String {
        let switch = |is_on| if is_on { "on" } else { "off" }.into();
        match setting {
            Setting::Enabled => switch(self.is_enabled),
            Setting::Threshold => {
                self.threshold.map_or("suspended".into(), |threshold| threshold.to_string())
            }
            Setting::Target => if self.wants_new_session { "new-session" } else { "in-place" }.into(),
            Setting::Mode => if self.mode == Mode::Pointer { "pointer" } else { "seed" }.into(),
            Setting::Budget => self.budget.to_string(),
            Setting::Note => switch(self.wants_note),
            Setting::Receipt => switch(self.wants_receipt),
        }
    }
}
