//! What Baton concludes from a host's description of itself.

use super::extensions::HostFlag;
use super::wit::{Ability, Audience, Pair, Situation};

impl Situation {
    pub(crate) fn can(&self, ability: Ability) -> bool {
        self.host.abilities.contains(&ability)
    }

    /// The session runs for the machine's owner, who may change settings and take handoffs.
    pub(crate) fn is_owners(&self) -> bool {
        self.sees_project() || self.audience == Audience::Script
    }

    /// The owner is there, and may see every chain of the project.
    pub(crate) fn sees_project(&self) -> bool {
        matches!(self.audience, Audience::Interactive | Audience::Shell)
    }

    pub(crate) fn is_shell(&self) -> bool {
        self.audience == Audience::Shell
    }

    /// Whether this is a shell that an agent's host has started, so that the user may not be the one who types.
    pub(crate) fn is_agents_shell(&self) -> bool {
        HostFlag::IsAgentsShell.holds_in(&self.host)
    }

    /// The path at which the user or the agent can open a key of the store.
    pub(crate) fn path_of(&self, key: &str) -> String {
        format!("{}/{key}", self.host.store_path.trim_end_matches(['/', '\\']))
    }
}

/// Whether `extra` has a pair of this name with the value `true`.
pub fn is_set(extra: &[Pair], name: &str) -> bool {
    value_of(extra, name) == Some("true")
}

/// An empty value counts as none.
pub fn value_of<'a>(pairs: &'a [Pair], name: &str) -> Option<&'a str> {
    pairs.iter().find(|pair| pair.name == name && !pair.value.is_empty()).map(|pair| pair.value.as_str())
}
