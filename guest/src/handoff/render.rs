//! Gathers what a brief needs from the store, the host and the settings.

use super::receipt;
use super::sizes::Sizes;
use crate::brief::{self, Beside, Brief, MIN_BUDGET, Request};
use crate::history::Source;
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::memory::pins;
use crate::session::Workspace;
use crate::store::Store;
use crate::store::chain::{Details, HandoffId};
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

/// What a brief says of the handoff itself.
pub struct HandoffFacts<'a> {
    pub id: Option<&'a HandoffId>,
    pub origin: &'a str,
    pub details: &'a Details,
    pub prompt_follows: bool,
    pub skipped_lines: usize,
    /// The messages that go along unchanged.
    pub recent: &'a [Message],
}

/// A ledger that is ready to be told, with its chain's pins and the sizes that fit this host.
pub struct Rendering<'a> {
    ledger: &'a Ledger,
    pins: Vec<String>,
    transport: Transport,
    is_from_other_folder: bool,
    pub sizes: Sizes,
}

impl<'a> Rendering<'a> {
    /// `home` is the store as the chain's folder has it.
    pub async fn prepare(
        workspace: &Workspace,
        home: &Store,
        chain: &str,
        ledger: &'a mut Ledger,
        transport: Transport,
    ) -> Result<Self> {
        let pins: Vec<String> = pins::in_force(Source { store: home, ..workspace.source() }, chain)
            .await?
            .into_iter()
            .map(|pin| pin.text)
            .collect();
        ledger.forget(&home.forgotten(chain).await?);
        ledger.settle();
        let gauge = &workspace.session.borrow().gauge;
        let mut sizes = Sizes::new(&workspace.settings, gauge, ledger, &pins, transport == Transport::Direct);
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
        Ok(Self {
            ledger,
            pins,
            transport,
            sizes,
            is_from_other_folder: !home.is_in_same_folder_as(&workspace.store),
        })
    }

    pub fn write(&self, workspace: &Workspace, facts: &HandoffFacts) -> Brief {
        let Workspace { situation, store, settings, .. } = workspace;
        let (details, id) = (facts.details, facts.id.map(HandoffId::to_string));
        let beside =
            Beside { room: self.sizes.instructions, is_restored_by_host: situation.restores_instructions() };
        let request = Request {
            budget: self.sizes.budget,
            limit: self.sizes.limit,
            beside: (self.transport == Transport::Direct).then_some(beside),
            recent: facts.recent,
            mode: settings.mode,
            new_folder: self.is_from_other_folder.then_some(&situation.project),
            origin: facts.origin,
            handoff: id.as_deref().zip(facts.id.map(HandoffId::number)),
            now_ms: Some(workspace.stamp.now_ms),
            goal: details.goal.as_deref(),
            pursues_goal: details.pursues_goal,
            prompt_follows: facts.prompt_follows,
            pins: &self.pins,
            note: details.note.as_deref(),
            receipt: &details
                .receipt
                .and(facts.id)
                .map(|id| receipt::request(situation, store, id))
                .unwrap_or_default(),
            skipped_lines: facts.skipped_lines,
            retrieval: &wording::retrieval(situation.host.recall_tool.as_deref(), id.as_deref()),
        };
        brief::write(self.ledger, &request)
    }
}
