//! Gives a brief to a session, exactly once. The wrong conversation is worse than none.

use super::render::{HandoffFacts, Rendering, Standing, Transport};
use super::{prompting, receipt};
use crate::brief::Brief;
use crate::history::head::Head;
use crate::history::links::{self, Taking};
use crate::history::opening::TranscriptOpening;
use crate::history::{History, Source};
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::{Topic, Workspace};
use crate::store::handoffs::Handoff;
use crate::store::journal::JournalKind;
use crate::store::parking::{Parked, ParkedFilter};
use crate::store::session::{Access, SessionFolder};
use crate::transcript::event::Resumption;
use crate::wit::{Ability, Audience, NoticeKind};
use crate::wording::{self, notices};

/// How a taken brief reaches its reader.
#[derive(Clone, Copy, PartialEq)]
pub enum DeliveryWay {
    /// It is injected unasked, before a prompt that has no answer yet.
    Unasked,
    Injected,
    /// The command's reply holds it.
    InReply,
}

/// A brief that is fitted to this host, with what its reader must note.
pub(super) struct Delivery {
    pub brief: Brief,
    pub given_pins: Vec<String>,
    resumption: Resumption,
}

/// At a prompt in a session that has had no handoff. Returns whether a brief was injected.
pub async fn offer_unasked(workspace: &Workspace) -> Result<bool> {
    let (Workspace { situation, .. }, now_ms) = (workspace, workspace.stamp.now_ms);
    if situation.audience != Audience::Interactive {
        return Ok(false);
    }
    let mut waiting = workspace.repository().waiting(ParkedFilter::Recent).await?;
    waiting.retain(|parked| parked.is_fresh(now_ms) && parked.writer != workspace.own.name);
    if waiting.is_empty() {
        return Ok(false);
    }
    let opening = TranscriptOpening::read(workspace.source()).await?.ledger;
    if opening.agent_messages > 0 || opening.turns.count > 1 || opening.inherited.is_some() {
        return Ok(false);
    }
    match &waiting[..] {
        [parked] if parked.host == situation.host.name && situation.can(Ability::Inject) => {
            let handoff = parked_handoff(workspace, parked).await?;
            let is_taken = take(workspace, &handoff, Some(parked), DeliveryWay::Unasked).await?.is_some();
            if is_taken {
                let text = notices::arrived(&format!("handoff {}", parked.entry(now_ms)));
                workspace.host.notify(NoticeKind::Finished, text).await;
            }
            Ok(is_taken)
        }
        _ => {
            workspace
                .tell_once(Topic::Text("waiting"), NoticeKind::Info, &listing(workspace.source(), &waiting))
                .await;
            Ok(false)
        }
    }
}

pub fn listing(source: Source, waiting: &[Parked]) -> String {
    let entries: Vec<String> = waiting.iter().map(|parked| parked.entry(source.now_ms())).collect();
    notices::waiting(source.situation.command_name(), &entries)
}

pub async fn parked_handoff(workspace: &Workspace, parked: &Parked) -> Result<Handoff> {
    let (repository, id) = (workspace.repository(), &parked.id);
    let Some(handoff) = repository.session(&parked.writer).handoff(id).await? else {
        return Err(Problem::new(format!(
            "handoff {id} is damaged: `/baton take --last` may still continue its session"
        )));
    };
    links::without_rewound(handoff, repository).await
}

/// The brief of a handoff, fitted to this host, with its age. Nothing is written.
pub async fn peek(workspace: &Workspace, handoff: &Handoff) -> Result<Brief> {
    let history = History::of_handoff(workspace.source(), handoff, false).await?;
    Ok(prepare(workspace, handoff, &history, Standing::Stored, DeliveryWay::InReply).await?.brief)
}

pub(super) async fn prepare(
    workspace: &Workspace,
    handoff: &Handoff,
    history: &History,
    standing: Standing,
    way: DeliveryWay,
) -> Result<Delivery> {
    let id = &handoff.id;
    if history.ledger.is_empty() || history.has_lost_last {
        return Err(Problem::new(format!(
            "the log of handoff {id} is damaged: `/baton show {id}` may still give its brief"
        )));
    }
    let rendering = Rendering::prepare(workspace, Some(handoff), history, Transport::Injected).await?;
    let facts = HandoffFacts {
        handoff,
        standing,
        is_new: false,
        prompt_follows: way == DeliveryWay::Unasked,
        recent: &[],
        carried_images: 0,
        later_prompts: later_prompts(workspace, handoff).await?,
    };
    let brief = rendering.write(workspace, &facts);
    let given_pins = rendering.given_pins(&brief);
    Ok(Delivery { given_pins, brief, resumption: history.resumption() })
}

/// How many prompts another session has had since it wrote this handoff.
async fn later_prompts(workspace: &Workspace, handoff: &Handoff) -> Result<usize> {
    let own = &handoff.own;
    if handoff.details.is_none() || own.session == workspace.own.name || own.access == Access::Private {
        return Ok(0);
    }
    let Some(head) = Head::read(&writer(workspace, handoff), Access::Shared).await? else { return Ok(0) };
    let now = head.link(&own.session, Access::Shared);
    let later = now.turns.iter().filter(|start| start.has_prompt && start.turn > own.last_turn());
    Ok(later.filter(|start| !now.rewound.contains(start.turn)).count())
}

fn writer(workspace: &Workspace, handoff: &Handoff) -> SessionFolder {
    workspace.repository().session(&handoff.own.session)
}

/// Injects a brief, unless the reply is to hold it. Returns false if it `is_claimed` and another session has it.
pub(super) async fn deliver(
    workspace: &Workspace,
    handoff: &Handoff,
    brief: &Brief,
    is_claimed: bool,
    way: DeliveryWay,
) -> Result<bool> {
    let writer = writer(workspace, handoff);
    if is_claimed && !writer.claim(&handoff.id, &workspace.own.name).await? {
        return Ok(false);
    }
    if way != DeliveryWay::InReply
        && let Err(problem) = workspace.host.inject(brief.text.clone()).await
    {
        if is_claimed {
            writer.release(&handoff.id).await?;
        }
        return Err(problem);
    }
    workspace.session.borrow_mut().reminders.receipt = brief.asks_receipt.then_some(receipt::REMINDERS);
    Ok(true)
}

/// Delivers a handoff, and makes this session continue it. One that is `parked` goes to one session only, and
/// None means that another has it.
pub async fn take(
    workspace: &Workspace,
    handoff: &Handoff,
    parked: Option<&Parked>,
    way: DeliveryWay,
) -> Result<Option<Brief>> {
    // This comes first, so that a store which cannot note the take refuses it.
    writer(workspace, handoff).touch().await?;
    let history = History::of_handoff(workspace.source(), handoff, true).await?;
    let Delivery { brief, given_pins, resumption } =
        prepare(workspace, handoff, &history, Standing::Stored, way).await?;
    if !deliver(workspace, handoff, &brief, parked.is_some(), way).await? {
        return Ok(None);
    }
    if !workspace.session_id.is_empty() {
        let (at_ms, is_first) = (workspace.stamp.now_ms, way == DeliveryWay::Unasked);
        match (Taking { handoff, at_ms, is_first, is_successor: false, resumption })
            .save(workspace.source())
            .await
        {
            Ok(_) => workspace.journal_failure(pins::note_given(&workspace.own, &given_pins).await).await,
            Err(problem) => workspace.host.notify(NoticeKind::Warning, notices::not_linked(&problem)).await,
        }
    }
    if let Some(parked) = parked {
        // Should this fail, the claim still keeps it from a second session.
        workspace.journal_failure(workspace.repository().unpark(parked).await).await;
    }
    workspace.journal(JournalKind::Delivered, Some(&handoff.id), "").await;
    Ok(Some(brief))
}

/// Starts the turn that a taken brief calls for. Returns what to tell the user.
pub async fn carry_on(workspace: &Workspace, brief: &Brief) -> String {
    match brief.carries_on && !workspace.situation.is_shell() {
        true => prompting::submit(&workspace.host, &workspace.situation, wording::CARRY_ON.into()).await,
        false => String::new(),
    }
}
