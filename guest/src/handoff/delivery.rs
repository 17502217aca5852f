//! Gives a brief to a session, exactly once. The wrong conversation is worse than none.

use super::compose::Draft;
use super::render::{HandoffFacts, Rendering, Standing, Transport};
use super::{prompting, receipt};
use crate::brief::Brief;
use crate::history::head::Head;
use crate::history::links::{self, Taking};
use crate::history::opening::Opening;
use crate::history::{self, History, pruning};
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::{Topic, Workspace};
use crate::store::handoffs::{Details, Handoff, HandoffId};
use crate::store::journal::Kind;
use crate::store::parking::{Parked, Selection};
use crate::store::session::{Access, Due, SessionFolder};
use crate::text::width;
use crate::transcript::event::Resumption;
use crate::wit::{Ability, Audience, NoticeKind};
use crate::wording::{self, notices};

/// How a taken brief reaches its reader.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    /// It is injected unasked, before a prompt that has no answer yet.
    Unasked,
    Injected,
    /// The command's reply holds it.
    InReply,
}

/// A brief that is fitted to this host, with what its reader must note.
struct Delivery {
    brief: Brief,
    given_pins: Vec<String>,
    resumption: Resumption,
}

/// At a prompt in a session that has had no handoff. Returns whether a brief was injected.
pub async fn offer_unasked(workspace: &Workspace) -> Result<bool> {
    let (Workspace { situation, .. }, now_ms) = (workspace, workspace.stamp.now_ms);
    if situation.audience != Audience::Interactive {
        return Ok(false);
    }
    let mut waiting = workspace.repository().waiting(Selection::Recent).await?;
    waiting.retain(|parked| parked.is_fresh(now_ms) && parked.writer != workspace.own.name);
    if waiting.is_empty() {
        return Ok(false);
    }
    let opening = Opening::read(workspace.source()).await?.ledger;
    if opening.agent_messages > 0 || opening.turns.count > 1 || opening.inherited.is_some() {
        return Ok(false);
    }
    match &waiting[..] {
        [parked] if parked.host == situation.host.name && situation.can(Ability::Inject) => {
            let handoff = parked_handoff(workspace, parked).await?;
            let is_taken = take(workspace, &handoff, Some(parked), Arrival::Unasked).await?.is_some();
            if is_taken {
                let text = notices::arrived(&format!("handoff {}", parked.entry(now_ms)));
                workspace.host.notify(NoticeKind::Finished, text).await;
            }
            Ok(is_taken)
        }
        _ => {
            workspace.tell_once(Topic::Text("waiting"), NoticeKind::Info, &listing(&waiting, now_ms)).await;
            Ok(false)
        }
    }
}

pub fn listing(waiting: &[Parked], now_ms: u64) -> String {
    notices::waiting(&waiting.iter().map(|parked| parked.entry(now_ms)).collect::<Vec<_>>())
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
    Ok(prepare(workspace, handoff, &history, Standing::Stored, Arrival::InReply).await?.brief)
}

async fn prepare(
    workspace: &Workspace,
    handoff: &Handoff,
    history: &History,
    standing: Standing,
    arrival: Arrival,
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
        prompt_follows: arrival == Arrival::Unasked,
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
async fn deliver(
    workspace: &Workspace,
    handoff: &Handoff,
    brief: &Brief,
    is_claimed: bool,
    arrival: Arrival,
) -> Result<bool> {
    let writer = writer(workspace, handoff);
    if is_claimed && !writer.claim(&handoff.id, &workspace.own.name).await? {
        return Ok(false);
    }
    if arrival != Arrival::InReply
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
    arrival: Arrival,
) -> Result<Option<Brief>> {
    // This comes first, so that a store which cannot note the take refuses it.
    writer(workspace, handoff).touch().await?;
    let history = History::of_handoff(workspace.source(), handoff, true).await?;
    let Delivery { brief, given_pins, resumption } =
        prepare(workspace, handoff, &history, Standing::Stored, arrival).await?;
    if !deliver(workspace, handoff, &brief, parked.is_some(), arrival).await? {
        return Ok(None);
    }
    if !workspace.session_id.is_empty() {
        let (at_ms, is_first) = (workspace.stamp.now_ms, arrival == Arrival::Unasked);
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
    workspace.journal(Kind::Delivered, Some(&handoff.id), "").await;
    Ok(Some(brief))
}

/// Starts the turn that a taken brief calls for. Returns what to tell the user.
pub async fn carry_on(workspace: &Workspace, brief: &Brief) -> String {
    match brief.carries_on && !workspace.situation.is_shell() {
        true => prompting::submit(&workspace.host, &workspace.situation, wording::CARRY_ON.into()).await,
        false => String::new(),
    }
}

/// Injects the brief that is due after the host's own compaction. Returns whether it did.
pub async fn deliver_due(workspace: &Workspace, due: &Due, arrival: Arrival) -> Result<bool> {
    let (source, own) = (workspace.source(), &workspace.own);
    if !workspace.situation.can(Ability::Inject) {
        return Ok(false);
    }
    // The host may have announced a compaction and then dropped it. Only a transcript that can be read tells so.
    let is_cancelled = !due.is_compacted
        && workspace.situation.transcript.is_some()
        && matches!(history::glance(source).await, Ok(Some(ledger)) if !ledger.has_compacted_since_due);
    if is_cancelled {
        return own.change_state(|state| state.due = None).await.map(|_| false);
    }
    let (handoff, history, standing) = read_due(workspace, due).await?;
    let delivery = prepare(workspace, &handoff, &history, standing, arrival).await?;
    if !deliver(workspace, &handoff, &delivery.brief, true, arrival).await? {
        return Ok(false);
    }
    let limit = workspace.situation.inject_room();
    let room = limit.saturating_sub(width(&delivery.brief.text) + 2);
    let withdrawal = pins::withdrawal_after_summary(&history, &delivery.given_pins, room);
    if !withdrawal.is_empty() {
        workspace.journal_failure(workspace.host.inject(withdrawal).await).await;
    }
    let noted = own.change_state(|state| (state.due, state.given_pins) = (None, delivery.given_pins));
    workspace.journal_failure(noted.await.map(drop)).await;
    workspace.journal(Kind::HandedOff, Some(&due.id), "after the host's own compaction").await;
    super::after_success(workspace).await;
    let text = notices::FOLLOWED_COMPACTION.to_owned() + &super::first_use_notice(workspace).await;
    workspace.host.notify(NoticeKind::Finished, text).await;
    Ok(true)
}

/// Injects a brief of the work that still stands, since the user has rewound that of this handoff. Returns whether it did.
pub async fn deliver_again(workspace: &Workspace, id: &HandoffId) -> Result<bool> {
    let (handoff, history) = read_present(workspace, id).await?;
    if history.ledger.live_words().is_empty() || !workspace.situation.can(Ability::Inject) {
        return Ok(false);
    }
    let is_pruned = pruning::is_pruned(workspace.source()).await?;
    let standing = if is_pruned { Standing::Unstored } else { Standing::Passing };
    let delivery = prepare(workspace, &handoff, &history, standing, Arrival::Unasked).await?;
    deliver(workspace, &handoff, &delivery.brief, false, Arrival::Unasked).await?;
    workspace.journal_failure(pins::note_given(&workspace.own, &delivery.given_pins).await).await;
    workspace.host.notify(NoticeKind::Finished, notices::BRIEFED_AGAIN.into()).await;
    Ok(true)
}

/// Where the handoff is not stored, as in a session that was pruned, the brief comes from the transcript.
async fn read_due(workspace: &Workspace, due: &Due) -> Result<(Handoff, History, Standing)> {
    let source = workspace.source();
    if let Some(handoff) = workspace.own.handoff(&due.id).await? {
        let handoff = links::without_rewound(handoff, workspace.repository()).await?;
        let history = History::of_handoff(source, &handoff, false).await?;
        if !history.has_lost_last {
            return Ok((handoff, history, Standing::Stored));
        }
    }
    let (handoff, history) = read_present(workspace, &due.id).await?;
    Ok((handoff, history, Standing::Unstored))
}

/// The session as it now stands, under the id of an earlier handoff. Nothing is written.
async fn read_present(workspace: &Workspace, id: &HandoffId) -> Result<(Handoff, History)> {
    let (draft, history) = Draft::look(workspace).await?;
    Ok((draft.handoff(id, &Details::default()), history))
}
