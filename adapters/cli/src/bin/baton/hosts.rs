//! The hosts that the command knows, and their programs.

use clap::ValueEnum;
use clap::builder::PossibleValue;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    ClaudeCode,
    Codex,
    Hermes,
    OpenCode,
    Pi,
    OhMyPi,
    Arcane,
}

impl Host {
    pub const ALL: &[Host] =
        &[Host::ClaudeCode, Host::Codex, Host::Hermes, Host::OpenCode, Host::Pi, Host::OhMyPi, Host::Arcane];

    pub fn name(self) -> &'static str {
        match self {
            Host::ClaudeCode => "claude-code",
            Host::Codex => "codex",
            Host::Hermes => "hermes",
            Host::OpenCode => "opencode",
            Host::Pi => "pi",
            Host::OhMyPi => "oh-my-pi",
            Host::Arcane => "arcane",
        }
    }

    /// What the user types to start it.
    pub fn command(self) -> &'static str {
        match self {
            Host::ClaudeCode => "claude",
            Host::OhMyPi => "omp",
            other => other.name(),
        }
    }

    /// Returns None if it is not on the PATH.
    pub fn program(self) -> Option<PathBuf> {
        which::which(self.command()).ok()
    }
}

impl ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        Host::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).alias(self.command()))
    }
}
