//! What Baton concludes from a host's description of itself.

use super::extensions::HostFlag;
use super::wit::{Ability, Audience, Pair, Situation};

impl Situation {
    pub(crate) fn can(&self, ability: Ability) -> bool {
        self.host.abilities.contains(&ability)
    }

    /// The session runs for the owner of its repository's memory, who may search it and take its handoffs. That is
    /// the machine's owner, or whoever an application's scope stands for.
    pub(crate) fn runs_for_owner(&self) -> bool {
        self.is_owner_present() || self.audience == Audience::Script
    }

    /// The owner is there, and may see every session of the repository.
    pub(crate) fn is_owner_present(&self) -> bool {
        matches!(self.audience, Audience::Interactive | Audience::Shell)
    }

    pub(crate) fn is_shell(&self) -> bool {
        self.audience == Audience::Shell
    }

    /// What the user types before a verb.
    pub(crate) fn command_name(&self) -> &'static str {
        if self.is_shell() { "baton" } else { "/baton" }
    }

    /// Whether this is a shell that an agent's host has started, so that the user may not be the one who types.
    pub(crate) fn is_agents_shell(&self) -> bool {
        HostFlag::IsAgentsShell.holds_in(&self.host)
    }

    /// An application has started the session, perhaps for a stranger.
    pub(crate) fn is_application(&self) -> bool {
        self.scope().is_some() || value_of(&self.environment, "BATON_AUDIENCE") == Some("application")
    }

    /// An application's session is as private as a gateway's chat. In a scope it shares as the owner's scripts do.
    pub(super) fn with_applications_audience(mut self) -> Self {
        if self.is_application() && matches!(self.audience, Audience::Interactive | Audience::Script) {
            self.audience = if self.scope().is_some() { Audience::Script } else { Audience::Gateway };
        }
        self
    }

    /// What counts in place of the working folder, if anything does. An application's sessions get a
    /// name that is no full path, which keeps them apart from every folder of the owner's.
    pub(crate) fn chosen_folder(&self) -> Option<String> {
        if !self.is_application() {
            return value_of(&self.environment, "BATON_PROJECT").map(String::from);
        }
        Some(match self.scope() {
            // Without the quotes, a separator at the end of a scope would be dropped as a path's is.
            Some(scope) => format!("scope \"{scope}\""),
            None => "private sessions".into(),
        })
    }

    fn scope(&self) -> Option<&str> {
        value_of(&self.environment, "BATON_SCOPE")
    }

    /// How many characters one `inject` may carry.
    pub(crate) fn inject_room(&self) -> usize {
        self.host.inject_limit.map_or(usize::MAX, |limit| limit as usize)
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
