//! Gathers what a brief needs from the store, the host and the settings.

use super::receipt;
use super::sizes::Sizes;
use crate::brief::{self, Beside, Brief, MIN_BUDGET, Request};
use crate::history::History;
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::Workspace;
use crate::store::handoffs::Handoff;
use crate::store::pins::Pin;
use crate::store::session::{Access, is_from_file};
use crate::wit::Message;
use crate::wording::{self, Whose};

/// A brief gives the id twice, and the smallest brief must still have room for the work.
const MAX_ID_BYTES: usize = 300;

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
    /// Only its session's own logs, since it is made for a review or for one prompt.
    Passing,
}

/// What a brief says of the handoff itself.
pub struct HandoffFacts<'a> {
    pub handoff: &'a Handoff,
    pub standing: Standing,
    /// It is being made now, so its goal is later than anything that was forgotten.
    pub is_new: bool,
    pub prompt_follows: bool,
    /// The messages that go along unchanged.
    pub recent: &'a [Message],
    /// How many of the images that the user attached go along.
    pub carried_images: usize,
    /// How many prompts its session has had since.
    pub later_prompts: usize,
}

/// A history that is ready to be told, with its session's pins and the sizes that fit this host.
pub struct Rendering<'a> {
    history: &'a History,
    pins: Vec<String>,
    transport: Transport,
    pub sizes: Sizes,
}

impl<'a> Rendering<'a> {
    /// `delivered` is the handoff that the history comes from, unless that is only now being made.
    pub async fn prepare(
        workspace: &Workspace,
        delivered: Option<&Handoff>,
        history: &'a History,
        transport: Transport,
    ) -> Result<Self> {
        let pins = match delivered.filter(|handoff| handoff.own.session != workspace.own.name) {
            Some(handoff) => pins_of_another_session(workspace, handoff).await?,
            None => pins::in_force(&workspace.situation, &workspace.own).await?,
        };
        let pins: Vec<String> = pins.into_iter().map(|pin| pin.text).collect();
        let gauge = &workspace.session.borrow().gauge;
        let mut sizes =
            Sizes::new(&workspace.settings, gauge, &history.ledger, &pins, transport == Transport::Direct);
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
        Ok(Self { history, pins, transport, sizes })
    }

    pub fn write(&self, workspace: &Workspace, facts: &HandoffFacts) -> Brief {
        let (Workspace { situation, settings, .. }, handoff) = (workspace, facts.handoff);
        let (details, id) = (handoff.details.clone().unwrap_or_default(), handoff.id.to_string());
        let beside = Beside {
            room: self.sizes.instructions,
            is_restored_by_host: situation.compaction().restores_instructions,
        };
        let stands = |text: &&str| !self.history.forgotten.is_quoted_in(text);
        let goal = details.goal.as_deref().filter(|goal| facts.is_new || stands(goal));
        let is_same_checkout = workspace.repository().is_here(&handoff.folder);
        let has_moved = is_same_checkout && workspace.repository().folder_name() != handoff.folder;
        let request = Request {
            budget: self.sizes.budget,
            limit: self.sizes.limit,
            beside: (self.transport == Transport::Direct).then_some(beside),
            recent: facts.recent,
            mode: settings.mode,
            new_folder: (!is_same_checkout).then_some(&situation.project),
            moved_folder: has_moved.then_some(&situation.project),
            sequel: &wording::went_on(facts.later_prompts, &handoff.session),
            is_from_file: is_from_file(&handoff.session),
            origin: &handoff.host,
            handoff: (facts.standing != Standing::Passing).then_some((&id, handoff.id.number())),
            now_ms: Some(workspace.stamp.now_ms),
            goal,
            pursues_goal: details.pursues_goal && goal.is_some(),
            carried_images: facts.carried_images,
            prompt_follows: facts.prompt_follows,
            pins: &self.pins,
            note: details.note.as_deref().filter(stands),
            receipt: &details.receipt.map(|_| receipt::request(workspace, handoff)).unwrap_or_default(),
            skipped_lines: handoff.skipped_lines,
            retrieval: &retrieval(workspace, facts),
        };
        brief::write(&self.history.ledger, &request)
    }

    /// The pins that a brief of this rendering holds whole.
    pub fn given_pins(&self, brief: &Brief) -> Vec<String> {
        let given = self.pins.iter().enumerate().filter(|(at, _)| !brief.unfitted_pins.contains(at));
        given.map(|(_, pin)| pin.clone()).collect()
    }
}

async fn pins_of_another_session(workspace: &Workspace, handoff: &Handoff) -> Result<Vec<Pin>> {
    let writer = workspace.repository().session(&handoff.own.session);
    let mut pins = pins::in_force(&workspace.situation, &writer).await?;
    if !pins.is_empty() {
        let withdrawn = workspace.own.pins().withdrawn().await?;
        pins.retain(|pin| handoff.carries(pin) && !withdrawn.contains(&pin.name));
    }
    Ok(pins)
}

/// How the reader gets what the brief leaves out. A private log is open only to its own session.
fn retrieval(workspace: &Workspace, HandoffFacts { handoff, standing, .. }: &HandoffFacts) -> String {
    let tool = workspace.situation.host.recall_tool.as_deref();
    let is_own = handoff.own.session == workspace.own.name;
    match handoff.own.access {
        _ if *standing == Standing::Unstored => wording::IN_THE_TRANSCRIPT.into(),
        _ if *standing == Standing::Passing => wording::retrieval(tool, Whose::Own),
        Access::Shared => wording::retrieval(tool, Whose::Handoff(&handoff.id.to_string())),
        Access::Private if is_own && tool.is_none() && !fits_in_command(&handoff.session) => {
            wording::IN_THE_TRANSCRIPT.into()
        }
        Access::Private if is_own => wording::retrieval(tool, Whose::Session(&handoff.session)),
        Access::Private => wording::NOT_SEARCHABLE.into(),
    }
}

/// In a shell, a session's id may be the path of its transcript.
fn fits_in_command(id: &str) -> bool {
    id.len() <= MAX_ID_BYTES && !id.contains(char::is_control)
}
