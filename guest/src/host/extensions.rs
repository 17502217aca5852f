//! Every name by which `wit/baton.wit` extends one of its types. The WIT says what each means.

use super::situation::{is_set, value_of};
use super::wit::{Chunk, Effect, Extension, Host, Pair, Situation};

/// `effect.other`
pub enum OtherEffect {
    ReadRecent { max_bytes: u32 },
    CarryImages { count: usize, label: String, opens_session: bool },
    ClaimCompaction { is_claimed: bool },
    RecordAgain,
    UpkeepAgain,
    Confirm { question: String },
    FindProcess { id: String },
    ReadRepositoryId { folder: String },
    WriteRepositoryId { id: String },
}

impl From<OtherEffect> for Effect {
    fn from(effect: OtherEffect) -> Self {
        use OtherEffect::*;
        let (name, fields) = match effect {
            ReadRecent { max_bytes } => ("read-recent", vec![pair("max-bytes", max_bytes)]),
            CarryImages { count, label, opens_session } => (
                "carry-images",
                vec![pair("count", count), pair("label", label), pair("opens-session", opens_session)],
            ),
            ClaimCompaction { is_claimed } => ("claim-compaction", vec![pair("is-claimed", is_claimed)]),
            RecordAgain => ("record-again", Vec::new()),
            UpkeepAgain => ("upkeep-again", Vec::new()),
            Confirm { question } => ("confirm", vec![pair("question", question)]),
            FindProcess { id } => ("find-process", vec![pair("id", id)]),
            ReadRepositoryId { folder } => ("read-repository-id", vec![pair("folder", folder)]),
            WriteRepositoryId { id } => ("write-repository-id", vec![pair("id", id)]),
        };
        Self::Other(Extension { name: name.into(), fields })
    }
}

/// `moment.other`
pub enum OtherMoment<'a> {
    Record(Recording<'a>),
    /// A `record` of a past session, whose transcript last changed at this time.
    Import {
        changed_ms: u64,
    },
    Upkeep,
}

pub struct Recording<'a> {
    pub is_working: bool,
    pub is_stopped: bool,
    pub process: Option<&'a str>,
}

impl<'a> OtherMoment<'a> {
    /// None for a name that this version does not know.
    pub fn read(Extension { name, fields }: &'a Extension) -> Option<Self> {
        Some(match (name.as_str(), value_of(fields, "imported-at-ms")) {
            ("record", Some(time)) => Self::Import { changed_ms: time.parse().unwrap_or(0) },
            ("record", None) => Self::Record(Recording {
                is_working: is_set(fields, "is-working"),
                is_stopped: is_set(fields, "is-stopped"),
                process: value_of(fields, "process"),
            }),
            ("upkeep", _) => Self::Upkeep,
            _ => return None,
        })
    }
}

/// `turn-event.extra`
#[derive(Clone, Copy)]
pub struct TurnExtra {
    pub is_overflow: bool,
    pub is_idle: bool,
    pub follows_rewind: bool,
    pub is_context_empty: bool,
}

impl TurnExtra {
    pub fn read(pairs: &[Pair]) -> Self {
        Self {
            is_overflow: is_set(pairs, "is-overflow"),
            is_idle: is_set(pairs, "is-idle"),
            follows_rewind: is_set(pairs, "follows-rewind"),
            is_context_empty: is_set(pairs, "is-context-empty"),
        }
    }
}

/// `host.extra`
pub struct HostExtra {
    pub holds_compaction: bool,
    pub fixed_trigger: bool,
    pub empties_context: bool,
    pub restores_instructions: bool,
    pub is_agents_shell: bool,
}

impl HostExtra {
    pub fn read(Host { extra, .. }: &Host) -> Self {
        Self {
            holds_compaction: is_set(extra, "holds-compaction"),
            fixed_trigger: is_set(extra, "fixed-trigger"),
            empties_context: is_set(extra, "empties-context"),
            restores_instructions: is_set(extra, "restores-instructions"),
            is_agents_shell: is_set(extra, "is-agents-shell"),
        }
    }
}

/// `situation.extra`
#[derive(Default)]
pub struct Checkout<'a> {
    pub main_folder: Option<&'a str>,
    pub git_folder: Option<&'a str>,
    pub repository_id: Option<&'a str>,
    pub branch: Option<&'a str>,
    pub enclosing_settings: Vec<&'a str>,
}

impl<'a> Checkout<'a> {
    pub fn read(Situation { extra, .. }: &'a Situation) -> Self {
        let settings = extra.iter().filter(|pair| pair.name == "enclosing-settings");
        Self {
            main_folder: value_of(extra, "repository"),
            git_folder: value_of(extra, "git-folder"),
            repository_id: value_of(extra, "repository-id"),
            branch: value_of(extra, "branch"),
            enclosing_settings: settings.map(|pair| pair.value.as_str()).collect(),
        }
    }
}

/// `chunk.extra`: the id of the row at which the live conversation ends. It is empty if no row is left.
pub fn live_row(chunk: &Chunk) -> Option<&str> {
    chunk.extra.iter().find(|pair| pair.name == "live-row").map(|pair| pair.value.as_str())
}

fn pair(name: &str, value: impl ToString) -> Pair {
    Pair { name: name.into(), value: value.to_string() }
}
