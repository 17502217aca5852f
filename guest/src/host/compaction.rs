//! How a host compacts, and so what room it leaves for a handoff.

use super::extensions::HostFlag;
use super::wit::{Ability, Situation};

/// As things stand at one `describe`. In most hosts, what can be done depends on the hook that is running.
#[derive(Debug, Default, Clone, Copy)]
pub struct CompactionProfile {
    pub can_replace_context: bool,
    /// The host starts a compaction when asked, and may then let Baton replace the context.
    pub can_request_compaction: bool,
    pub can_open_session: bool,
    /// The host interrupts a turn only at its own trigger, which Baton can move.
    pub can_move_trigger: bool,
    /// The host puts off its own compaction while Baton claims it.
    pub can_hold_compaction: bool,
    /// Only the host can start a handoff, so a threshold has no effect.
    pub has_fixed_trigger: bool,
    /// What the host's compaction leaves if Baton does not answer it.
    pub leaves: Remainder,
    /// After a replacement, the host itself puts back the skills, the plan and the rules files.
    pub restores_instructions: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Remainder {
    #[default]
    Summary,
    /// It keeps no message either, even if Baton answers.
    Nothing,
}

impl Situation {
    pub(crate) fn compaction(&self) -> CompactionProfile {
        let holds = |flag: HostFlag| flag.holds_in(&self.host);
        CompactionProfile {
            can_replace_context: self.can(Ability::ReplaceContext),
            can_request_compaction: self.can(Ability::RequestCompaction),
            can_open_session: self.can(Ability::OpenSession),
            can_move_trigger: self.can(Ability::MoveTrigger),
            can_hold_compaction: holds(HostFlag::HoldsCompaction),
            has_fixed_trigger: holds(HostFlag::FixedTrigger),
            leaves: if holds(HostFlag::EmptiesContext) { Remainder::Nothing } else { Remainder::Summary },
            restores_instructions: holds(HostFlag::RestoresInstructions),
        }
    }
}
