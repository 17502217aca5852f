//! What the user is shown of a file: all in it that the model will take for their own words.

use crate::history::{History, Source};
use crate::host::problem::Result;
use crate::ledger::Ledger;
use crate::ledger::words::{FragmentKind, RequestState};
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::store::repository::Repository;
use crate::text::time;
use crate::wording::portable::{self as wording, Brought};
use serde::Serialize;
use std::collections::BTreeSet;

/// Its fields are those of `file` in a reply's JSON.
#[derive(Serialize)]
pub struct Contents {
    /// None if it is not stored.
    session: Option<String>,
    host: String,
    active_ms: u64,
    turns: usize,
    pins: Vec<String>,
    rules: Vec<String>,
    queued: Vec<String>,
    instructions: Vec<String>,
}

impl Contents {
    pub fn new(host: String, active_ms: u64, ledger: &Ledger, pins: Vec<String>) -> Self {
        let queued = ledger.live_words().into_iter().filter(|words| words.state == RequestState::Queued);
        Self {
            session: None,
            host,
            active_ms,
            turns: ledger.turns.count as usize,
            pins,
            rules: standing_rules(ledger),
            queued: queued.map(|words| words.text()).collect(),
            instructions: instructions(ledger),
        }
    }

    /// A file's session as it now stands, since it may have lost a pin or a sentence.
    pub async fn of_stored(
        workspace: &Workspace,
        repository: &Repository,
        handoff: &Handoff,
    ) -> Result<Self> {
        let folder = repository.session(&handoff.own.session);
        let source = Source { own: &folder, session: &handoff.session, ..workspace.source() };
        let ledger = History::of_handoff(source, handoff, true).await?.ledger;
        let pins = folder.pins().read().await?.into_iter().map(|pin| pin.text).collect();
        let contents = Self::new(handoff.host.clone(), handoff.at_ms, &ledger, pins);
        Ok(Self { session: Some(handoff.session.clone()), ..contents })
    }

    pub fn text(&self, workspace: &Workspace, name: Option<&str>) -> String {
        let Self { host, active_ms, turns, pins, rules, queued, instructions, .. } = self;
        let origin = format!("work in {host}, last active {}", time::ago(*active_ms, workspace.stamp.now_ms));
        wording::brings(name, &origin, Brought { turns: *turns, pins, rules, queued, instructions })
    }
}

/// Each once, the oldest first.
fn standing_rules(ledger: &Ledger) -> Vec<String> {
    let pieces = ledger.live_words().into_iter().flat_map(|words| &words.pieces);
    let standing = pieces.filter(|piece| piece.0 == FragmentKind::Standing).map(|piece| piece.1.trim());
    let mut seen = BTreeSet::new();
    standing.filter(|rule| seen.insert(*rule)).map(String::from).collect()
}

/// The names of what a brief gives the standing of the user's words, though nobody typed it.
fn instructions(ledger: &Ledger) -> Vec<String> {
    let plan = ledger.agenda.approved_plan().map(|_| wording::APPROVED_PLAN.to_owned());
    plan.into_iter().chain(ledger.instructions.0.iter().map(|each| each.name.clone())).collect()
}
