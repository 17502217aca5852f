//! What the `baton` command and the guest say to each other, and to nobody else.
//!
//! It travels in the WIT's `extra` pairs and `other` cases, but is no part of the contract: the command links the guest,
//! so both sides change together. Hermes' plugin gives three of `doctor`'s facts itself, since only it can read them.

mod importing;
mod inspection;
mod launch;
mod portion;
mod transcript_list;

pub use importing::{PastSession, UpkeepPurpose};
pub use inspection::{Inspection, Listing};
pub use launch::{FoundHost, LaunchEffect};
pub use portion::Portion;
pub use transcript_list::{OpenTranscript, TranscriptList};

use crate::host::extensions::pair;
use crate::host::situation::{is_set, value_of};
use crate::wit::{Effect, Extension, Host, Pair};

/// A fact in `host.extra` that holds or does not.
#[derive(Clone, Copy)]
pub enum CommandFlag {
    /// `baton install` has switched off a host's summaries.
    SummariesOff,
    /// The transcript is merely the folder's newest, and may be another session's.
    IsNewestTranscript,
    /// After an overflow only the user can start a compaction, which Baton then answers.
    LeavesOverflowToUser,
}

impl CommandFlag {
    pub fn pair(self) -> Pair {
        pair(self.name(), true)
    }

    pub(crate) fn holds_in(self, host: &Host) -> bool {
        is_set(&host.extra, self.name())
    }

    fn name(self) -> &'static str {
        match self {
            Self::SummariesOff => "summaries-off",
            Self::IsNewestTranscript => "is-newest-transcript",
            Self::LeavesOverflowToUser => "leaves-overflow-to-user",
        }
    }
}

/// In `host.extra`, with `IsNewestTranscript`: when that transcript last changed.
pub struct TranscriptChange {
    pub at_ms: u64,
}

impl TranscriptChange {
    const NAME: &str = "transcript-changed-ms";

    pub fn pair(&self) -> Pair {
        pair(Self::NAME, self.at_ms)
    }

    pub(crate) fn read(host: &Host) -> Option<Self> {
        Some(Self { at_ms: value_of(&host.extra, Self::NAME)?.parse().ok()? })
    }
}

/// An `other` effect, which has no fields and is answered with `done`.
#[derive(Clone, Copy)]
pub enum CommandEffect {
    /// An import has recorded this session.
    Imported,
    /// Baton is off, so the host is to write its summaries again.
    RestoreSummaries,
}

impl CommandEffect {
    pub fn is(self, extension: &Extension) -> bool {
        extension.name == self.name()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Imported => "imported",
            Self::RestoreSummaries => "restore-summaries",
        }
    }
}

impl From<CommandEffect> for Effect {
    fn from(effect: CommandEffect) -> Self {
        Self::Other(Extension { name: effect.name().into(), fields: Vec::new() })
    }
}
