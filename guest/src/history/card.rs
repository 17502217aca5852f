//! The first line of a log's head, which lists read.

use super::Source;
use super::head::Head;
use crate::host::problem::Result;
use crate::ledger::branches::RewoundTurns;
use crate::log::Offset;
use crate::store::session::{Access, SessionName};
use crate::store::usage::ChangeKind;
use serde::{Deserialize, Serialize};

/// What a list says of a session, and how far its log reaches.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The host's id for the session.
    pub session: String,
    pub host: String,
    /// The path of its working folder.
    pub folder: String,
    /// The `folder_name` of that folder, or of the one that `BATON_PROJECT` named.
    pub folder_name: String,
    pub branch: Option<String>,
    pub first_prompt: Option<String>,
    /// The session in which the work that it took began.
    #[serde(rename = "chain")]
    pub first_session: Option<SessionName>,
    pub started_ms: u64,
    pub active_ms: u64,
    pub is_interactive: bool,
    /// It is a gateway's, so only the machine's owner sees it in a list, and only with `--all`.
    pub is_gateway: bool,
    /// It was in the middle of a turn.
    pub is_working: bool,
    /// The host's id for the process that ran it.
    pub process: Option<String>,

    /// Somebody has said something in this log.
    pub has_text: bool,
    /// Rows of its transcript were withheld from this log.
    pub has_gaps: bool,
    #[serde(default, skip_serializing_if = "RewoundTurns::is_empty")]
    pub rewound: RewoundTurns,
    /// It has marks of forgotten sentences.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_forgotten: bool,
    /// Prompts from this time on were typed in this session, while earlier ones may be a fork's copies.
    #[serde(default)]
    pub own_since_ms: u64,
    /// How many lines of its transcript could not be read.
    pub skipped_lines: usize,
    /// The fingerprint of its first prompt, or 0.
    #[serde(rename = "opening")]
    pub opening_fingerprint: u64,
    /// Tells this log from an earlier one of the same session, which has expired.
    pub born: u32,
    pub saved_ms: u64,
    pub end: Offset,
    /// The size of the closed pieces.
    pub closed_bytes: u64,
    /// The size of the session's private log.
    pub private_bytes: u64,
    /// How far the file `ledger` reaches.
    pub cached: Option<Offset>,
    /// A private log is the shared one up to here.
    pub forked_at: Option<Offset>,
    /// In an application's log, the digest of the messages that it holds, by which an edit is noticed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history_digest: Option<u64>,
}

impl Card {
    /// The size of the session's logs.
    pub fn bytes(&self) -> u64 {
        self.closed_bytes + u64::from(self.end.byte) + self.private_bytes
    }

    pub fn continues_others(&self) -> bool {
        self.first_session.is_some()
    }

    /// Notes where the session runs, and for whom. A shell that acts as a session does not change the latter.
    pub fn place_in(&mut self, source: Source) {
        let situation = source.situation;
        if !situation.is_shell() || self.session.is_empty() {
            (self.is_interactive, self.is_gateway) =
                (situation.is_owner_present(), !situation.runs_for_owner());
        }
        if self.host.is_empty() {
            self.host.clone_from(&situation.host.name);
        }
        self.session = source.session.into();
        self.folder.clone_from(&situation.project);
        self.folder_name = source.own.repository.folder_name().into();
        self.saved_ms = source.own.store().now_ms;
    }

    /// The card with which a log is written anew.
    pub(super) fn without_log(self) -> Self {
        Self {
            end: Offset::default(),
            closed_bytes: 0,
            cached: None,
            forked_at: None,
            has_text: false,
            has_gaps: false,
            ..self
        }
    }
}

/// Makes sure that the session has a card, by which lists and `prune` find what it stores, and applies `change` to it.
pub async fn keep_card(source: Source<'_>, change: impl FnOnce(&mut Card)) -> Result<()> {
    let (own, now_ms) = (source.own, source.own.store().now_ms);
    own.touch().await?;
    let pruned_before = own.pruned_openings().await?;
    let stored = Head::read(own, Access::Shared).await?;
    let earlier = stored.as_ref().map(|head| head.card.clone());
    let mut head = stored.unwrap_or_else(|| {
        let mut card =
            Card { started_ms: now_ms, active_ms: now_ms, own_since_ms: now_ms, ..Card::default() };
        card.place_in(source);
        Head::new(card, None, String::new())
    });
    change(&mut head.card);
    if earlier.as_ref() == Some(&head.card) {
        return Ok(());
    }
    own.note_change(ChangeKind::Used(own.store().this_hour())).await?;
    match earlier {
        Some(_) => head.write(own, Access::Shared).await?,
        None => head.create(own, Access::Shared).await?,
    }
    super::pruned::undo_if_pruned_since(own, &pruned_before).await.map(drop)
}
