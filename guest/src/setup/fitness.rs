//! What does not work in a host that is too old or too new, or that lacks something which its adapter needs.

use super::Facts;
use super::hosts::{KnownHost, LEFT_TO_HOST};
use crate::host::extensions::fitness::{COMPACTION_OFF, LACKS};
use crate::settings::SetupFault;

impl Facts<'_> {
    /// Baton must leave the host's sessions alone.
    pub fn is_unfit(self) -> bool {
        self.too_old().is_some() || self.lacks_for_handoff().is_some()
    }

    /// The gravest comes first, and stands alone if it stops everything.
    pub fn shortcomings(self) -> Vec<SetupFault> {
        if let Some(fault) = self.too_old() {
            return vec![fault];
        }
        if let Some(missing) = self.lacks_for_handoff() {
            return vec![self.lacking(&missing, LEFT_TO_HOST)];
        }
        let lacking = |(fact, missing): (&str, String)| {
            Some(self.lacking(&missing, consequence(fact.strip_prefix(LACKS)?)))
        };
        self.too_new()
            .into_iter()
            .chain(self.all().filter_map(lacking))
            .chain(self.compaction_off())
            .collect()
    }

    fn lacks_for_handoff(self) -> Option<String> {
        self.get(&format!("{LACKS}handoff"))
    }

    fn compaction_off(self) -> Option<SetupFault> {
        self.get(COMPACTION_OFF).map(|command| SetupFault {
            what: format!(
                "Compaction is switched off in {}, so Baton cannot hand off by itself.",
                self.title()
            ),
            fix: format!("Run `{command}`."),
        })
    }

    pub fn too_old(self) -> Option<SetupFault> {
        self.known()?.too_old(&self.version()?)
    }

    pub(super) fn too_new(self) -> Option<SetupFault> {
        self.known()?.too_new(&self.version()?)
    }

    fn lacking(self, missing: &str, consequence: &str) -> SetupFault {
        let (name, title) = (self.name, self.title());
        let upgrading = format!("get the newest Baton, and run `baton install {name}`");
        let (host, fix) = match self.version() {
            Some(version) => (format!("{title} {version}"), format!("The host has changed: {upgrading}.")),
            None => (
                format!("This version of {title}"),
                format!("{} If that does not help, {upgrading}.", self.upgrading_host()),
            ),
        };
        SetupFault { what: format!("{host} lacks what Baton needs ({missing}), so {consequence}."), fix }
    }

    fn upgrading_host(self) -> String {
        self.known().map_or("Upgrade it.".into(), KnownHost::upgrading)
    }
}

fn consequence(feature: &str) -> &'static str {
    match feature {
        "replacement" => "the host compacts in its usual way, and Baton's brief follows its summary",
        "new-session" => "`target new-session` hands off in place",
        "note" => "Baton cannot ask the model for its note in a request of its own",
        "wall" => "Baton cannot tell where the host compacts, and goes by the context window",
        _ => "a part of Baton does not work",
    }
}
