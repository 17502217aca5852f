//! A session's folder, and what `session.json` says of the sessions that it continues.

use super::handoffs::HandoffId;
use super::marks::Mark;
use super::repository::Repository;
use super::{Store, is_hexadecimal};
use crate::host::problem::Result;
use crate::ledger::branches::RewoundTurns;
use crate::log::Offset;
use crate::text::digest;
use crate::transcript::event::Resumption;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

pub const NAME_DIGITS: usize = 12;
const FILE_ID_START: &str = "file-";
const FILE_ID_DIGITS: usize = 12;

/// The hash of a session's id, which stands for it in keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionName(String);

impl TryFrom<String> for SessionName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_name = text.len() == NAME_DIGITS && is_hexadecimal(&text);
        is_name.then_some(Self(text)).ok_or("not the name of a session")
    }
}

impl fmt::Display for SessionName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl SessionName {
    pub fn of(session_id: &str) -> Self {
        Self(digest(session_id, NAME_DIGITS))
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.to_owned().try_into().ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The id of a session that came in a file. No host's ids have this form, so it also tells where the session is from.
pub fn file_session_id(identity: &str) -> String {
    [FILE_ID_START, &digest(identity, FILE_ID_DIGITS)].concat()
}

pub fn is_from_file(session_id: &str) -> bool {
    session_id
        .strip_prefix(FILE_ID_START)
        .is_some_and(|rest| rest.len() == FILE_ID_DIGITS && is_hexadecimal(rest))
}

/// Which of a session's two logs is meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// What was recorded, which the repository's other sessions may search and take.
    Shared,
    /// All of a session that was not recorded in whole. Only a handoff writes it.
    Private,
}

/// Where a log enters a turn: for the first time or, after a rewind, again.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "(u32, u64, bool, u32, u32)", into = "(u32, u64, bool, u32, u32)")]
pub struct TurnStart {
    /// Its number in its own log.
    pub turn: u32,
    pub at_ms: u64,
    pub has_prompt: bool,
    pub offset: Offset,
}

impl From<(u32, u64, bool, u32, u32)> for TurnStart {
    fn from((turn, at_ms, has_prompt, piece, byte): (u32, u64, bool, u32, u32)) -> Self {
        Self { turn, at_ms, has_prompt, offset: Offset { piece, byte } }
    }
}

impl From<TurnStart> for (u32, u64, bool, u32, u32) {
    fn from(TurnStart { turn, at_ms, has_prompt, offset }: TurnStart) -> Self {
        (turn, at_ms, has_prompt, offset.piece, offset.byte)
    }
}

/// A session's log, up to an offset. It holds no text.
#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub session: SessionName,
    pub access: Access,
    pub end: Offset,
    /// With these, turns keep their numbers also after that session has been erased.
    pub turns: Vec<TurnStart>,
    /// Those that had been rewound when the link was made.
    #[serde(default, skip_serializing_if = "RewoundTurns::is_empty")]
    pub rewound: RewoundTurns,
    /// False for a private log that was taken: its text is in the taker's briefs, and not in its recall.
    pub is_searchable: bool,
}

impl Link {
    pub fn last_turn(&self) -> u32 {
        self.turns.iter().map(|start| start.turn).max().unwrap_or(0)
    }
}

/// One take, or the handoff that opened this session.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub handoff: HandoffId,
    pub at_ms: u64,
    /// It came before the session's first prompt, whatever the rows' times say.
    pub is_first: bool,
    pub resumption: Resumption,
}

/// A brief that is to follow the host's own compaction.
#[derive(Clone, Serialize, Deserialize)]
pub struct Due {
    pub id: HandoffId,
    /// Until this is set, the host has only announced a compaction, which may yet be cancelled.
    pub is_compacted: bool,
}

/// `session.json`.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct SessionState {
    /// Every session that this one continues, directly or not, and each once.
    pub links: Vec<Link>,
    pub arrivals: Vec<Arrival>,
    /// The session in which the work that it took last began.
    #[serde(rename = "chain")]
    pub first_session: Option<SessionName>,
    /// The latest handoff that it made or took.
    pub last_handoff: Option<HandoffId>,
    pub due: Option<Due>,
    /// The pins that its model has in its present context, and any forgotten sentence that it still takes to hold.
    pub given_pins: Vec<String>,
    /// The rules that its present context holds, with the message that withdraws them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawn_rules: Vec<String>,
    /// When the provider refused a request of its latest turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_off_ms: Option<u64>,
    /// The file was once found damaged, so links may be missing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_damaged: bool,
}

impl SessionState {
    pub fn next_handoff_number(&self) -> u32 {
        self.last_handoff.as_ref().map_or(0, HandoffId::number) + 1
    }

    /// Whether the provider has refused a request since the last words, which were spoken at this time.
    pub fn is_cut_off(&self, last_spoken_ms: Option<u64>) -> bool {
        self.cut_off_ms.is_some() && self.cut_off_ms >= last_spoken_ms
    }

    /// Whether the context holds text of Baton's, which a rewind may take away or make untrue.
    pub fn has_told_model(&self) -> bool {
        !self.given_pins.is_empty() || !self.withdrawn_rules.is_empty() || self.last_handoff.is_some()
    }
}

/// Adds `others` to `links`. Of two to one session, the one that reaches further stays.
pub fn join_links(links: &mut Vec<Link>, others: impl IntoIterator<Item = Link>) {
    let reach = |link: &Link| (link.last_turn(), link.access, link.end);
    for other in others {
        match links.iter_mut().find(|link| link.session == other.session) {
            Some(link) if reach(&other) > reach(link) => *link = other,
            Some(link) if reach(&other) == reach(link) => link.rewound.add(&other.rewound),
            Some(_) => {}
            None => links.push(other),
        }
    }
}

#[derive(Clone)]
pub struct SessionFolder {
    pub repository: Repository,
    pub name: SessionName,
    /// As this task last listed them.
    pub(super) marks: Rc<RefCell<Option<Vec<Mark>>>>,
}

impl SessionFolder {
    pub(super) fn new(repository: Repository, name: SessionName) -> Self {
        Self { repository, name, marks: Rc::default() }
    }

    pub fn store(&self) -> &Store {
        &self.repository.store
    }

    pub fn root(&self) -> String {
        self.repository.key(&format!("sessions/{}", self.name))
    }

    pub fn key(&self, inside: &str) -> String {
        format!("{}/{inside}", self.root())
    }

    pub fn in_log(&self, access: Access, name: &str) -> String {
        match access {
            Access::Shared => self.key(name),
            Access::Private => self.key(&format!("private/{name}")),
        }
    }

    /// The folder of all that may quote the sessions that this one continues. It goes when one of them is erased.
    pub fn quoted(&self) -> String {
        self.key("quoted")
    }

    pub async fn state(&self) -> Result<SessionState> {
        let Some(bytes) = self.store().read(&self.key("session.json")).await? else {
            return Ok(SessionState::default());
        };
        Ok(serde_json::from_slice(&bytes)
            .unwrap_or(SessionState { was_damaged: true, ..SessionState::default() }))
    }

    /// As `change_state`, for a session that retention may not know of yet.
    pub async fn touch_and_change_state(&self, change: impl FnOnce(&mut SessionState)) -> Result<()> {
        self.touch().await?;
        self.change_state(change).await.map(drop)
    }

    /// Reads the file just before it writes it, since another process may serve the same session.
    pub async fn change_state(&self, change: impl FnOnce(&mut SessionState)) -> Result<SessionState> {
        let mut state = self.state().await?;
        change(&mut state);
        self.store().write_json(&self.key("session.json"), &state).await?;
        Ok(state)
    }
}
