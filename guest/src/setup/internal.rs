//! What the `baton` command and the guest say to each other, and to nobody else.
//!
//! It travels in the WIT's `extra` pairs and `other` cases, but is no part of the contract: the command links the guest,
//! so both sides change together. Hermes' plugin gives three of `doctor`'s facts itself, since only it can read them.

mod portion;
mod transcript_list;

pub use portion::Portion;
pub use transcript_list::{OpenTranscript, TranscriptList};

use super::Facts;
use crate::host::extensions::{fitness, pair};
use crate::host::situation::{is_set, value_of};
use crate::wit::{Effect, Extension, Host, Outcome, Pair};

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

const FIND_HOST: &str = "find-host";
const LIST_HOSTS: &str = "list-hosts";
const START_HOST: &str = "start-host";
const HOST: &str = "host";
const ID: &str = "id";
const LACKS_TERMINAL: &str = "lacks-terminal";
const IS_JSON_EXPECTED: &str = "is-json-expected";

/// An `other` effect of `take --in`. `host` is as in `host.name`.
#[derive(Clone, Copy)]
pub enum LaunchEffect<'a> {
    /// Answered with a [`FoundHost`], or with `missing` if it is not on the PATH.
    Find { host: &'a str },
    /// Answered with `listed`: the hosts that are on the PATH.
    ListHosts,
    /// Once the task is over, the host is to start and run `take --from` with this id.
    Start { host: &'a str, id: &'a str },
}

impl<'a> LaunchEffect<'a> {
    pub fn read(Extension { name, fields }: &'a Extension) -> Option<Self> {
        match name.as_str() {
            FIND_HOST => Some(Self::Find { host: value_of(fields, HOST)? }),
            LIST_HOSTS => Some(Self::ListHosts),
            START_HOST => Some(Self::Start { host: value_of(fields, HOST)?, id: value_of(fields, ID)? }),
            _ => None,
        }
    }
}

impl From<LaunchEffect<'_>> for Effect {
    fn from(effect: LaunchEffect) -> Self {
        let (name, fields) = match effect {
            LaunchEffect::Find { host } => (FIND_HOST, vec![pair(HOST, host)]),
            LaunchEffect::ListHosts => (LIST_HOSTS, Vec::new()),
            LaunchEffect::Start { host, id } => (START_HOST, vec![pair(HOST, host), pair(ID, id)]),
        };
        Self::Other(Extension { name: name.into(), fields })
    }
}

/// A host that is on the PATH, and how it would be started.
pub struct FoundHost {
    pub inspection: Inspection,
    /// It takes a first command only in a terminal, and there is none.
    pub lacks_terminal: bool,
    /// Whoever ran the command has asked for one JSON object.
    pub is_json_expected: bool,
}

impl FoundHost {
    pub fn outcome(self, host: &str) -> Outcome {
        let mut fields = self.inspection.pairs(host);
        fields.extend([
            pair(LACKS_TERMINAL, self.lacks_terminal),
            pair(IS_JSON_EXPECTED, self.is_json_expected),
        ]);
        Outcome::Other(Extension { name: FIND_HOST.into(), fields })
    }

    pub(crate) fn read(host: &str, fields: &[Pair]) -> Self {
        Self {
            inspection: Inspection::read(host, fields),
            lacks_terminal: is_set(fields, LACKS_TERMINAL),
            is_json_expected: is_set(fields, IS_JSON_EXPECTED),
        }
    }
}

const PURPOSE: &str = "purpose";
const EARLIER_CLONE: &str = "from-repository";
const RAN_ELSEWHERE: &str = "ran-elsewhere";

/// Why the command sends the moment `upkeep`.
#[derive(Clone, Copy)]
pub enum UpkeepPurpose<'a> {
    Install,
    /// An import is about to begin. `earlier_clone` is the id of a repository whose memory it brings here.
    Import {
        earlier_clone: Option<&'a str>,
    },
}

impl<'a> UpkeepPurpose<'a> {
    const INSTALL: &'static str = "install";
    const IMPORT: &'static str = "import";

    pub fn fields(self) -> Vec<Pair> {
        match self {
            Self::Install => vec![pair(PURPOSE, Self::INSTALL)],
            Self::Import { earlier_clone } => {
                vec![pair(PURPOSE, Self::IMPORT), pair(EARLIER_CLONE, earlier_clone.unwrap_or_default())]
            }
        }
    }

    pub(crate) fn read(fields: &'a [Pair]) -> Option<Self> {
        match value_of(fields, PURPOSE)? {
            Self::INSTALL => Some(Self::Install),
            Self::IMPORT => Some(Self::Import { earlier_clone: value_of(fields, EARLIER_CLONE) }),
            _ => None,
        }
    }
}

/// What `baton import` adds to the moment `record` of a session from before Baton.
#[derive(Clone, Copy, Default)]
pub struct PastSession<'a> {
    /// Its folder is not in this repository.
    pub ran_elsewhere: bool,
    /// As in [`UpkeepPurpose::Import`].
    pub earlier_clone: Option<&'a str>,
}

impl<'a> PastSession<'a> {
    pub fn fields(self) -> Vec<Pair> {
        vec![
            pair(RAN_ELSEWHERE, self.ran_elsewhere),
            pair(EARLIER_CLONE, self.earlier_clone.unwrap_or_default()),
        ]
    }

    pub(crate) fn read(fields: &'a [Pair]) -> Self {
        Self { ran_elsewhere: is_set(fields, RAN_ELSEWHERE), earlier_clone: value_of(fields, EARLIER_CLONE) }
    }
}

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
