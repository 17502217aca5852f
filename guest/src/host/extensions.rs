//! Every name by which `wit/baton.wit` extends one of its types. The WIT says what each means.
//!
//! A host that links the guest, such as the `baton` command, uses the same types from the other side.

use super::situation::{is_set, value_of};
use super::wit::{Chunk, Effect, Extension, Host, Moment, Pair, Situation};

/// `effect.other`
#[derive(Debug, Clone, PartialEq)]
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
    ReadFile { path: String, position: u64, max_bytes: u32 },
    WriteFile { path: String, text: String, has_more: bool },
}

impl OtherEffect {
    /// None for a name that this version does not know.
    pub fn read(Extension { name, fields }: &Extension) -> Option<Self> {
        let text = |field: &str| value_of(fields, field).unwrap_or_default().to_owned();
        Some(match name.as_str() {
            "read-recent" => Self::ReadRecent { max_bytes: text("max-bytes").parse().ok()? },
            "carry-images" => Self::CarryImages {
                count: text("count").parse().ok()?,
                label: text("label"),
                opens_session: is_set(fields, "opens-session"),
            },
            "claim-compaction" => Self::ClaimCompaction { is_claimed: is_set(fields, "is-claimed") },
            "record-again" => Self::RecordAgain,
            "upkeep-again" => Self::UpkeepAgain,
            "confirm" => Self::Confirm { question: text("question") },
            "find-process" => Self::FindProcess { id: text("id") },
            "read-repository-id" => Self::ReadRepositoryId { folder: text("folder") },
            "write-repository-id" => Self::WriteRepositoryId { id: text("id") },
            "read-file" => Self::ReadFile {
                path: text("path"),
                position: text("position").parse().ok()?,
                max_bytes: text("max-bytes").parse().ok()?,
            },
            "write-file" => Self::WriteFile {
                path: text("path"),
                text: text("text"),
                has_more: is_set(fields, "has-more"),
            },
            _ => return None,
        })
    }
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
            ReadFile { path, position, max_bytes } => (
                "read-file",
                vec![pair("path", path), pair("position", position), pair("max-bytes", max_bytes)],
            ),
            WriteFile { path, text, has_more } => {
                ("write-file", vec![pair("path", path), pair("text", text), pair("has-more", has_more)])
            }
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

#[derive(Default)]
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

    /// The moment, with `more` after its own fields.
    pub fn with_fields(self, more: Vec<Pair>) -> Moment {
        let (name, mut fields) = match self {
            Self::Record(Recording { is_working, is_stopped, process }) => {
                let process = pair("process", process.unwrap_or_default());
                ("record", vec![pair("is-working", is_working), pair("is-stopped", is_stopped), process])
            }
            Self::Import { changed_ms } => ("record", vec![pair("imported-at-ms", changed_ms)]),
            Self::Upkeep => ("upkeep", Vec::new()),
        };
        fields.extend(more);
        Moment::Other(Extension { name: name.into(), fields })
    }
}

impl From<Recording<'_>> for Moment {
    fn from(recording: Recording) -> Self {
        OtherMoment::Record(recording).with_fields(Vec::new())
    }
}

/// `moment.other`, from an application that hands over its history. The library reads their fields.
#[derive(Clone, Copy)]
pub enum LibraryMoment {
    Prepare,
    Answered,
    Recall,
    Erase,
    Expire,
}

impl LibraryMoment {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "prepare" => Self::Prepare,
            "answered" => Self::Answered,
            "recall" => Self::Recall,
            "erase" => Self::Erase,
            "expire" => Self::Expire,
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

/// `command-event.extra`: the arguments of a call of the recall tool, as JSON.
pub const TOOL_ARGUMENTS: &str = "tool-arguments";

/// `host.extra`
#[derive(Clone, Copy)]
pub enum HostFlag {
    HoldsCompaction,
    FixedTrigger,
    EmptiesContext,
    RestoresInstructions,
    IsAgentsShell,
}

impl HostFlag {
    pub fn holds_in(self, host: &Host) -> bool {
        is_set(&host.extra, self.name())
    }

    pub fn pair(self) -> Pair {
        pair(self.name(), true)
    }

    fn name(self) -> &'static str {
        match self {
            Self::HoldsCompaction => "holds-compaction",
            Self::FixedTrigger => "fixed-trigger",
            Self::EmptiesContext => "empties-context",
            Self::RestoresInstructions => "restores-instructions",
            Self::IsAgentsShell => "is-agents-shell",
        }
    }
}

/// `host.extra`: what may keep Baton from working. In a pair's name, a colon and the host's name follow each.
pub mod fitness {
    pub const VERSION: &str = "version";
    /// A feature's name follows it.
    pub const LACKS: &str = "lacks-";
    pub const COMPACTION_OFF: &str = "compaction-off";

    pub fn pair(fact: &str, host: &str, value: &str) -> super::Pair {
        super::pair(&format!("{fact}:{host}"), value)
    }
}

/// `situation.extra`
#[derive(Default)]
pub struct Checkout<Text> {
    pub main_folder: Option<Text>,
    pub git_folder: Option<Text>,
    pub repository_id: Option<Text>,
    pub branch: Option<Text>,
    pub enclosing_settings: Vec<Text>,
}

impl<'a> Checkout<&'a str> {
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

impl Checkout<String> {
    pub fn pairs(self) -> Vec<Pair> {
        let values = [
            ("repository", self.main_folder),
            ("branch", self.branch),
            ("git-folder", self.git_folder),
            ("repository-id", self.repository_id),
        ];
        let settings = self.enclosing_settings.into_iter().map(|text| pair("enclosing-settings", text));
        values.into_iter().filter_map(|(name, value)| Some(pair(name, value?))).chain(settings).collect()
    }
}

/// `chunk.extra`: the id of the row at which the live conversation ends. It is empty if no row is left.
pub fn live_row(chunk: &Chunk) -> Option<&str> {
    chunk.extra.iter().find(|pair| pair.name == "live-row").map(|pair| pair.value.as_str())
}

pub fn pair(name: &str, value: impl ToString) -> Pair {
    Pair { name: name.into(), value: value.to_string() }
}
