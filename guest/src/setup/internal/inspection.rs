//! What the command finds out about a host, for `doctor` and for `take --in`.

use crate::host::extensions::{fitness, pair};
use crate::host::situation::value_of;
use crate::setup::Facts;
use crate::wit::Pair;

/// How a host's settings list Baton.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Missing,
    Disabled,
    Enabled,
}

impl Listing {
    fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Disabled => "disabled",
            Self::Enabled => "enabled",
        }
    }
}

const LISTING: &str = "adapter";
const ENABLE_COMMAND: &str = "enable-with";
const BATON_VERSION: &str = "baton";
const LOAD_ERROR: &str = "error";
const SETTINGS_ERROR: &str = "settings-error";
const BLOCKING_SETTING: &str = "blocked-by";
const MISSING_PROGRAM: &str = "missing-program";
const UNTRUSTED_HOOKS: &str = "untrusted-hooks";
const SET_UP_MS: &str = "set-up-at-ms";
const SESSION_BEGAN_MS: &str = "session-began-at-ms";
/// The one fact whose pair does not end in the host's name.
const CONTEXT_ENGINE: &str = "context-engine";

/// What `doctor` has found out about one host. `doctor --json` prints the pairs as its `facts`.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    pub listing: Option<Listing>,
    /// The command that enables Baton there, if it is disabled.
    pub enable_command: Option<String>,
    pub host_version: Option<String>,
    pub baton_version: Option<String>,
    /// Why Baton fails to load.
    pub load_error: Option<String>,
    /// Why the host's settings, which would list Baton, cannot be read. It names the file.
    pub settings_error: Option<String>,
    /// A setting of the host's that stops all hooks, and its file.
    pub blocking_setting: Option<String>,
    /// The program that the classic hooks name, if it is gone.
    pub missing_program: Option<String>,
    /// The hooks that the host does not run until the user trusts them.
    pub untrusted_hooks: Option<String>,
    /// When Baton or the settings last changed. A session that began before this may have run without it.
    pub set_up_ms: Option<u64>,
    /// When the latest session that has a reply began.
    pub session_began_ms: Option<u64>,
    /// Another engine that holds Baton's slot.
    pub context_engine: Option<String>,
    /// The pairs in which an adapter that was asked has said what its host lacks.
    pub lacks: Vec<Pair>,
}

impl Inspection {
    pub fn pairs(self, host: &str) -> Vec<Pair> {
        let facts = [
            (LISTING, self.listing.map(|listing| listing.name().into())),
            (ENABLE_COMMAND, self.enable_command),
            (fitness::VERSION, self.host_version),
            (BATON_VERSION, self.baton_version),
            (LOAD_ERROR, self.load_error),
            (SETTINGS_ERROR, self.settings_error),
            (BLOCKING_SETTING, self.blocking_setting),
            (MISSING_PROGRAM, self.missing_program),
            (UNTRUSTED_HOOKS, self.untrusted_hooks),
            (SET_UP_MS, self.set_up_ms.map(|time| time.to_string())),
            (SESSION_BEGAN_MS, self.session_began_ms.map(|time| time.to_string())),
        ];
        let of_host = |(fact, value): (&str, Option<String>)| Some(fitness::pair(fact, host, &value?));
        let engine = self.context_engine.map(|engine| pair(CONTEXT_ENGINE, engine));
        facts.into_iter().filter_map(of_host).chain(engine).chain(self.lacks).collect()
    }

    pub fn read(host: &str, pairs: &[Pair]) -> Self {
        let facts = Facts { name: host, pairs };
        let time_ms = |fact| facts.get(fact)?.parse().ok();
        let listings = [Listing::Missing, Listing::Disabled, Listing::Enabled];
        Self {
            listing: facts
                .get(LISTING)
                .and_then(|name| listings.into_iter().find(|each| each.name() == name)),
            enable_command: facts.get(ENABLE_COMMAND),
            host_version: facts.get(fitness::VERSION),
            baton_version: facts.get(BATON_VERSION),
            load_error: facts.get(LOAD_ERROR),
            settings_error: facts.get(SETTINGS_ERROR),
            blocking_setting: facts.get(BLOCKING_SETTING),
            missing_program: facts.get(MISSING_PROGRAM),
            untrusted_hooks: facts.get(UNTRUSTED_HOOKS),
            set_up_ms: time_ms(SET_UP_MS),
            session_began_ms: time_ms(SESSION_BEGAN_MS),
            context_engine: value_of(pairs, CONTEXT_ENGINE).map(Into::into),
            lacks: pairs.iter().filter(|pair| pair.name.starts_with(fitness::LACKS)).cloned().collect(),
        }
    }
}
