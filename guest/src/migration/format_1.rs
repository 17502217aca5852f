//! The files of store format 1, as far as a migration reads them.
//!
//! A session's text lay in the folders of its handoffs, `projects/PROJECT/chains/CHAIN/NUMBER-SALT/`.
//!
//! The format had two variants. In the early one, a line tells only who spoke, and a ledger has version 1.

use crate::ledger::Stance;
use crate::ledger::agenda::Agenda;
use crate::ledger::checks::{Check, Checks, Status};
use crate::ledger::load::Load;
use crate::ledger::restored::Restored;
use crate::ledger::turns::Turns;
use crate::ledger::words::{RequestState, Utterance};
use crate::ledger::work::Work;
use crate::log::Speaker;
use crate::store::handoffs::{Details, HandoffId};
use crate::store::repository::RepositoryName;
use crate::store::session::Due;
use crate::transcript::cursor::Cursor;
use crate::transcript::event::Event;
use serde::Deserialize;

#[derive(Clone, Deserialize)]
pub struct Manifest {
    pub id: HandoffId,
    pub parent: Option<HandoffId>,
    pub at_ms: u64,
    pub session: String,
    pub host: String,
    /// None for a checkpoint or a recording.
    pub terms: Option<Terms>,
    pub merged: Option<Merged>,
    /// The early variant did not say.
    pub repository: Option<RepositoryName>,
    #[serde(default)]
    pub is_private: bool,
}

#[derive(Clone, Deserialize)]
pub struct Terms {
    #[serde(flatten)]
    pub details: Details,
    pub title: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Merged {
    pub own: Option<HandoffId>,
    pub steps: Vec<MergeStep>,
}

#[derive(Clone, Deserialize)]
pub struct MergeStep {
    pub taken: HandoffId,
    pub at_piece: u32,
}

impl Manifest {
    /// The handoffs that it grew from, each with the piece of its record before which that one came in.
    pub fn parents(&self) -> Vec<(HandoffId, u32)> {
        let parents: Vec<(&HandoffId, u32)> = match &self.merged {
            Some(Merged { own, steps }) => own
                .iter()
                .map(|own| (own, 0))
                .chain(steps.iter().map(|step| (&step.taken, step.at_piece)))
                .collect(),
            None => self.parent.iter().map(|parent| (parent, 0)).collect(),
        };
        // A parent has a lower number, so manifests that were edited into a cycle lead nowhere.
        let earlier = parents.into_iter().filter(|(parent, _)| parent.number() < self.id.number());
        earlier.map(|(parent, piece)| (parent.clone(), piece)).collect()
    }
}

#[derive(Deserialize)]
pub struct Card {
    pub session: String,
    pub host: String,
    pub folder: String,
    pub repository: RepositoryName,
    pub branch: Option<String>,
    pub started_ms: u64,
    pub active_ms: u64,
    pub is_interactive: bool,
    pub is_working: bool,
    pub process: Option<String>,
    pub recording: Option<Recording>,
}

#[derive(Deserialize)]
pub struct Recording {
    pub manifest: Manifest,
}

/// Where a session stood in its chain.
#[derive(Deserialize)]
pub struct Head {
    pub id: HandoffId,
    /// The early variant's way to say that this handoff's own brief is due.
    pub is_owed: bool,
    pub due: Option<Due>,
    pub unmerged: Option<Unmerged>,
}

#[derive(Deserialize)]
pub struct Unmerged {
    pub own: Option<HandoffId>,
    /// Each with the time at which it was taken.
    pub taken: Vec<(HandoffId, u64)>,
}

#[derive(Deserialize)]
pub struct Parked {
    pub at_ms: u64,
    pub title: Option<String>,
    pub is_private: bool,
}

#[derive(Deserialize)]
pub struct Line {
    pub turn: u32,
    pub speaker: Option<Speaker>,
    #[serde(default)]
    pub continued: bool,
    #[serde(default)]
    pub text: String,
    pub at: Option<u64>,
    /// None in the early variant.
    pub event: Option<Event>,
    pub bookmark: Option<Bookmark>,
    #[serde(default)]
    pub queued: Vec<String>,
}

#[derive(Deserialize)]
pub struct Bookmark {
    /// The fingerprint of the session's id.
    pub session: u64,
    pub latest_ms: Option<u64>,
    pub cursor: Cursor,
}

#[derive(Deserialize)]
pub struct LedgerFile {
    pub cursor: Cursor,
    pub latest_ms: Option<u64>,
    pub ledger: Ledger,
}

#[derive(Deserialize)]
pub struct Ledger {
    /// None in the early variant, whose record holds only text.
    pub version: Option<u32>,
    pub turns: Turns,
    pub load: Load,
    #[serde(default)]
    queued: Vec<String>,
    title: Option<String>,
    words: Vec<Utterance>,
    agenda: Agenda,
    work: FirstWork,
    stance: Stance,
}

#[derive(Deserialize)]
struct FirstWork {
    #[serde(flatten)]
    work: Work,
    checks: Vec<FirstCheck>,
}

#[derive(Deserialize)]
struct FirstCheck {
    turn: u32,
    command: String,
    gist: String,
    edited_since: bool,
}

impl Ledger {
    /// The prompts that waited in the host's queue.
    pub fn queue(&self) -> Vec<String> {
        let among_words = self.words.iter().filter(|words| words.state == RequestState::Queued);
        self.queued.iter().cloned().chain(among_words.map(Utterance::text)).collect()
    }

    /// What the early variant knew of the turns from `first_turn` on, and of the work.
    pub fn restored(&self, first_turn: u32) -> Restored {
        let is_own = |words: &&Utterance| words.turn >= first_turn && words.state != RequestState::Queued;
        // Version 1 guessed from a check's output whether it had failed.
        let check = |first: &FirstCheck| Check {
            turn: first.turn,
            identity: first.command.clone(),
            command: first.command.clone(),
            status: Status::Unknown,
            ending: first.gist.clone(),
            edited_since: first.edited_since,
        };
        Restored {
            title: self.title.clone(),
            first_turn,
            words: self.words.iter().filter(is_own).cloned().collect(),
            forks: self.turns.forks.clone(),
            agenda: self.agenda.clone(),
            work: self.work.work.clone(),
            checks: Checks(self.work.checks.iter().map(check).collect()),
            stance: self.stance,
        }
    }
}
