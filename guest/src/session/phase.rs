//! A session's life from one handoff to the next. `docs/architecture.md` draws it.

use crate::text::time::MINUTE_MS;

/// After this, a handoff or a requested compaction is taken for one that its host dropped.
const PATIENCE_MS: u64 = 5 * MINUTE_MS;

#[derive(Default, Clone)]
pub enum Phase {
    #[default]
    Watching,
    /// A new session did not open, so the next attempt stays in this one.
    InPlaceOnly,
    /// A task is writing a handoff. If nothing comes of it, the session is as it was `before`.
    HandingOff { since_ms: u64, before: Box<Phase> },
    /// The host was asked to compact, so that Baton can answer.
    AwaitingCompaction { order: Order, since_ms: u64, before: Box<Phase> },
    /// The context was replaced, and no reading of the new one has come yet.
    Fresh { tokens_before: u32, carried_tokens: u32, saw_old_reading: bool },
    /// This crossing of the threshold has had its attempt. The host's own compaction is still answered.
    Attempted,
    /// A fresh context was nearly full, so the host is left to itself until the level falls.
    StoodDown { tokens: u32 },
}

/// Everything that can move a session from one phase to another.
pub enum PhaseChange {
    Began {
        now_ms: u64,
    },
    /// The handoff ended, and the context is as it was.
    Withdrew,
    /// An automatic handoff failed, or could only be parked.
    GaveUp,
    OpeningFailed,
    CompactionRequested {
        order: Order,
    },
    RequestRefused,
    /// The compaction that was asked for has begun, or will not come.
    RequestEnded,
    /// `carried_tokens` went into the new context because the model had not seen them.
    ContextReplaced {
        tokens_before: u32,
        carried_tokens: u32,
    },
    /// The work has moved to another session.
    Left,
    /// A reading came that may still be of the old context.
    OldReading,
    FoundRoom,
    FoundFull {
        tokens: u32,
    },
    FellBelowWarning,
}

impl Phase {
    /// A change that does not apply to a phase leaves it as it is.
    pub(super) fn after(self, change: PhaseChange) -> Self {
        use Phase::*;
        use PhaseChange::*;
        match (self, change) {
            (HandingOff { before, .. } | AwaitingCompaction { before, .. }, Began { now_ms }) => {
                HandingOff { since_ms: now_ms, before }
            }
            (before, Began { now_ms }) => HandingOff { since_ms: now_ms, before: Box::new(before) },
            (HandingOff { before, .. }, Withdrew) | (AwaitingCompaction { before, .. }, RequestEnded) => {
                *before
            }
            (HandingOff { .. }, GaveUp) | (_, Left) => Attempted,
            (HandingOff { .. }, OpeningFailed) => InPlaceOnly,
            (HandingOff { since_ms, before }, CompactionRequested { order }) => {
                AwaitingCompaction { order, since_ms, before }
            }
            (AwaitingCompaction { since_ms, before, .. }, RequestRefused) => HandingOff { since_ms, before },
            (_, ContextReplaced { tokens_before, carried_tokens }) => {
                Fresh { tokens_before, carried_tokens, saw_old_reading: false }
            }
            (Fresh { tokens_before, carried_tokens, .. }, OldReading) => {
                Fresh { tokens_before, carried_tokens, saw_old_reading: true }
            }
            (Fresh { .. }, FoundFull { tokens }) => StoodDown { tokens },
            (Fresh { .. }, FoundRoom) | (InPlaceOnly | Attempted | StoodDown { .. }, FellBelowWarning) => {
                Watching
            }
            (phase, _) => phase,
        }
    }

    pub fn is_handing_off(&self, now_ms: u64) -> bool {
        matches!(self, Self::HandingOff { since_ms, .. } if is_recent(*since_ms, now_ms))
    }

    /// The order for which a compaction is still expected.
    pub fn awaited_order(&self, now_ms: u64) -> Option<&Order> {
        match self {
            Self::AwaitingCompaction { order, since_ms, .. } if is_recent(*since_ms, now_ms) => Some(order),
            _ => None,
        }
    }

    /// Whether reaching the threshold starts a handoff.
    pub fn is_armed(&self, now_ms: u64) -> bool {
        match self {
            Self::Watching | Self::InPlaceOnly => true,
            Self::HandingOff { since_ms, .. } | Self::AwaitingCompaction { since_ms, .. } => {
                !is_recent(*since_ms, now_ms)
            }
            Self::Fresh { .. } | Self::Attempted | Self::StoodDown { .. } => false,
        }
    }

    /// The phase that a handoff under way has interrupted, or else this one.
    pub fn underlying(&self) -> &Self {
        match self {
            Self::HandingOff { before, .. } | Self::AwaitingCompaction { before, .. } => before,
            phase => phase,
        }
    }
}

pub(super) fn is_recent(since_ms: u64, now_ms: u64) -> bool {
    now_ms.abs_diff(since_ms) < PATIENCE_MS
}

/// What a handoff was started by.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    /// The threshold was reached inside a turn.
    Paused,
    /// The threshold was reached at the end of a turn.
    Finished,
    Overflow,
    /// A prompt has come after a pause, and waits to be sent.
    ColdCache,
    HostTrigger,
    /// The host compacts a session that has lain idle, so the user may be away.
    HostIdle,
    /// The user typed the host's compact command.
    HostCommand,
    /// The user typed `now` or `write`.
    Command,
}

#[derive(Clone)]
pub struct Order {
    pub cause: Cause,
    /// This has been cleaned.
    pub goal: Option<String>,
}

impl Order {
    pub fn because(cause: Cause) -> Self {
        Self { cause, goal: None }
    }

    pub fn is_users(&self) -> bool {
        matches!(self.cause, Cause::Command | Cause::HostCommand)
    }
}
