//! Gathers what a brief needs from the store, the host and the settings.

use super::receipt;
use super::sizes::Sizes;
use crate::brief::{self, Beside, Brief, MIN_BUDGET, Request};
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::memory::pins;
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::store::pins::Pin;
use crate::store::session::{Access, SessionFolder};
use crate::wit::Message;
use crate::wording;

/// How a brief will travel.
#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    /// It replaces the context or opens a session, with instructions and recent steps beside it.
    Direct,
    /// It goes alone into a context that exists: after the host's own compaction, or when it is taken.
    Injected,
    Parked,
}

/// What the store holds of a handoff.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Its logs, where recall finds them.
    Stored,
    /// Nothing, since its session was pruned.
    Unstored,
    /// Nothing, since it is only being reviewed.
    Foreseen,
}

/// What a brief says of the handoff itself.
pub struct HandoffFacts<'a> {
    pub handoff: &'a Handoff,
    pub standing: Standing,
    pub prompt_follows: bool,
    /// The messages that go along unchanged.
    pub recent: &'a [Message],
}

/// A ledger that is ready to be told, with its session's pins and the sizes that fit this host.
pub struct Rendering<'a> {
    ledger: &'a Ledger,
    pins: Vec<Pin>,
    transport: Transport,
    pub sizes: Sizes,
}

impl<'a> Rendering<'a> {
    /// `writer` is the session whose work the ledger holds.
    pub async fn prepare(
        workspace: &Workspace,
        writer: &SessionFolder,
        ledger: &'a Ledger,
        transport: Transport,
    ) -> Result<Self> {
        let pins = pins::in_force(&workspace.situation, writer).await?;
        let gauge = &workspace.session.borrow().gauge;
        let mut sizes =
            Sizes::new(&workspace.settings, gauge, ledger, &texts(&pins), transport == Transport::Direct);
        if let Some(limit) =
            workspace.situation.host.inject_limit.filter(|_| transport == Transport::Injected)
        {
            if (limit as usize) < MIN_BUDGET {
                return Err(Problem::new(format!(
                    "the host carries {limit} characters, and a brief needs {MIN_BUDGET}"
                )));
            }
            (sizes.budget, sizes.limit) = (sizes.budget.min(limit as usize), sizes.limit.min(limit as usize));
        }
        Ok(Self { ledger, pins, transport, sizes })
    }

    pub fn write(&self, workspace: &Workspace, facts: &HandoffFacts) -> Brief {
        let (Workspace { situation, settings, .. }, handoff) = (workspace, facts.handoff);
        let (details, id) = (handoff.details.clone().unwrap_or_default(), handoff.id.to_string());
        let beside =
            Beside { room: self.sizes.instructions, is_restored_by_host: situation.restores_instructions() };
        let request = Request {
            budget: self.sizes.budget,
            limit: self.sizes.limit,
            beside: (self.transport == Transport::Direct).then_some(beside),
            recent: facts.recent,
            mode: settings.mode,
            new_folder: (!workspace.repository().is_here(&handoff.folder)).then_some(&situation.project),
            origin: &handoff.host,
            handoff: (facts.standing != Standing::Foreseen).then_some((&id, handoff.id.number())),
            now_ms: Some(workspace.stamp.now_ms),
            goal: details.goal.as_deref(),
            pursues_goal: details.pursues_goal,
            prompt_follows: facts.prompt_follows,
            pins: &texts(&self.pins),
            note: details.note.as_deref(),
            receipt: &details.receipt.map(|_| receipt::request(workspace, handoff)).unwrap_or_default(),
            skipped_lines: handoff.skipped_lines,
            retrieval: &retrieval(workspace, facts),
        };
        brief::write(self.ledger, &request)
    }

    /// The names of the pins that a brief of this rendering holds whole.
    pub fn given_pins(&self, brief: &Brief) -> Vec<String> {
        let given = self.pins.iter().enumerate().filter(|(at, _)| !brief.unfitted_pins.contains(at));
        given.map(|(_, pin)| pin.name.clone()).collect()
    }
}

fn texts(pins: &[Pin]) -> Vec<String> {
    pins.iter().map(|pin| pin.text.clone()).collect()
}

/// How the reader gets what the brief leaves out. A private log is open only to its own session.
fn retrieval(workspace: &Workspace, HandoffFacts { handoff, standing, .. }: &HandoffFacts) -> String {
    let (tool, from) = (workspace.situation.host.recall_tool.as_deref(), format!(" --from {}", handoff.id));
    let is_own = handoff.own.session == workspace.own.name;
    match handoff.own.access {
        _ if *standing == Standing::Unstored => wording::IN_THE_TRANSCRIPT.into(),
        _ if *standing == Standing::Foreseen => wording::retrieval(tool, ("", "")),
        Access::Shared => wording::retrieval(tool, ("", &from)),
        Access::Private if is_own => {
            let session = format!(" --session {}", crate::text::one_line(&handoff.session, 120));
            wording::retrieval(tool, (&session, &session))
        }
        Access::Private => wording::NOT_SEARCHABLE.into(),
    }
}
