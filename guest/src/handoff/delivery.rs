//! Gives a saved brief to a session, exactly once. The wrong conversation is worse than none.

use super::render::{HandoffFacts, Rendering, Transport};
use super::{journal, receipt, routes};
use crate::brief::Brief;
use crate::history::{self, History, Position, Saved};
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::{Topic, Workspace};
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest, session_name};
use crate::store::head::{Head, Unmerged};
use crate::store::log::Kind;
use crate::store::parking::Parked;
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

/// What is being taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Offer {
    /// It goes to one session only.
    Parked,
    /// The record of a session, which any number of others may go on from.
    Session,
}

/// At a prompt in a session that has no chain. Returns whether a brief was injected.
pub async fn offer_unasked(workspace: &Workspace) -> Result<bool> {
    let (Workspace { situation, store, .. }, now_ms) = (workspace, workspace.stamp.now_ms);
    if situation.audience != Audience::Interactive {
        return Ok(false);
    }
    let ids = store.lately_parked().await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let opening = history::opening(workspace.source()).await?;
    if opening.agent_messages > 0 || opening.turns.count > 1 || opening.inherited.is_some() {
        return Ok(false);
    }
    let mut waiting = store.waiting_among(&ids).await?;
    waiting.retain(|parked| parked.is_fresh(now_ms) && parked.session != workspace.session_id);
    match &waiting[..] {
        [] => {}
        [parked] if parked.host == situation.host.name && situation.can(Ability::Inject) => {
            if take(workspace, &parked.id, Offer::Parked, Arrival::Unasked).await?.is_some() {
                workspace
                    .host
                    .notify(
                        NoticeKind::Finished,
                        notices::arrived(&format!("handoff {}", parked.entry(now_ms))),
                    )
                    .await;
                return Ok(true);
            }
        }
        _ => workspace.tell_once(Topic::Text("waiting"), NoticeKind::Info, &listing(&waiting, now_ms)).await,
    }
    Ok(false)
}

pub fn listing(waiting: &[Parked], now_ms: u64) -> String {
    notices::waiting(&waiting.iter().map(|parked| parked.entry(now_ms)).collect::<Vec<_>>())
}

/// The brief of a saved handoff, fitted to this host, with its age.
pub async fn brief_of(workspace: &Workspace, id: &HandoffId, prompt_follows: bool) -> Result<Brief> {
    let loaded =
        history::load(&workspace.store, Some(id)).await?.filter(|(_, saved)| !saved.ledger.is_empty());
    let damaged =
        || Problem::new(format!("handoff {id} is damaged: `/baton show {id}` may still give its brief"));
    brief_of_saved(workspace, loaded.ok_or_else(damaged)?, prompt_follows).await
}

pub async fn brief_of_saved(
    workspace: &Workspace,
    (manifest, mut saved): (Manifest, Saved),
    prompt_follows: bool,
) -> Result<Brief> {
    let id = &manifest.id;
    let facts = HandoffFacts {
        id: Some(id),
        origin: &manifest.host,
        details: &manifest.details.unwrap_or_default(),
        prompt_follows,
        skipped_lines: saved.skipped_lines(),
        recent: &[],
    };
    Ok(Rendering::prepare(
        workspace,
        &workspace.store.home_of(id),
        id.chain(),
        &mut saved.ledger,
        Transport::Injected,
    )
    .await?
    .write(workspace, &facts))
}

/// Injects a brief, unless the reply is to hold it. Returns None if another session has claimed it first.
async fn deliver(
    workspace: &Workspace,
    id: &HandoffId,
    offer: Offer,
    arrival: Arrival,
) -> Result<Option<Brief>> {
    let brief = brief_of(workspace, id, arrival == Arrival::Unasked).await?;
    if offer == Offer::Parked && !workspace.store.claim(id, &workspace.session_id).await? {
        return Ok(None);
    }
    if arrival != Arrival::InReply
        && let Err(problem) = workspace.host.inject(brief.text.clone()).await
    {
        if offer == Offer::Parked {
            workspace.store.release(id).await?;
        }
        return Err(problem);
    }
    workspace.session.borrow_mut().receipt_reminders = brief.asks_receipt.then_some(receipt::REMINDERS);
    Ok(Some(brief))
}

/// Delivers a handoff, and makes this session the next of its chain.
pub async fn take(
    workspace: &Workspace,
    id: &HandoffId,
    offer: Offer,
    arrival: Arrival,
) -> Result<Option<Brief>> {
    let mut own = Position::find(workspace.source()).await?;
    let Some(brief) = deliver(workspace, id, offer, arrival).await? else { return Ok(None) };
    // The brief has arrived. What fails from here on is made good by the claim, and by the id in the brief.
    let (store, session) = (&workspace.store, &workspace.session_id);
    _ = store.unpark(id).await;
    if !session.is_empty() {
        own.head = history::seal(store, &own.chain, session).await.ok().flatten().or(own.head);
        let has_rows = arrival != Arrival::Unasked && workspace.situation.transcript.is_some();
        _ = store
            .join(session, &head_after_taking(own.head.as_ref(), id, has_rows, workspace.stamp.now_ms))
            .await;
        let home = store.home_of(id);
        if !home.is_in_same_folder_as(store) {
            _ = store.copy_pins(&home, id.chain(), id.chain()).await;
            _ = store.draw_on(id.chain(), &home, id.chain()).await;
        }
        _ = store.copy_pins(store, &own.chain, id.chain()).await;
        if own.head.is_some() && own.chain != id.chain() {
            _ = store.draw_on(id.chain(), store, &own.chain).await;
            _ = store.remove_card(&own.chain, session).await;
        }
        _ = pins::note_given(workspace.source(), id.chain()).await;
    }
    journal(workspace, Kind::Delivered, Some(id), "").await;
    Ok(Some(brief))
}

/// A session that has a history of its own, in handoffs or only in rows, keeps it.
fn head_after_taking(own: Option<&Head>, taken: &HandoffId, has_rows: bool, now_ms: u64) -> Head {
    let unmerged = (own.is_some() || has_rows).then(|| {
        let earlier = own.and_then(|head| head.unmerged.clone());
        let mut unmerged =
            earlier.unwrap_or(Unmerged { own: own.map(|head| head.id.clone()), taken: Vec::new() });
        unmerged.taken.push((taken.clone(), now_ms));
        unmerged
    });
    Head { id: taken.clone(), due: own.and_then(|head| head.due.clone()), unmerged }
}

/// Starts the turn that a taken brief calls for. Returns what to tell the user.
pub async fn carry_on(workspace: &Workspace, brief: &Brief) -> String {
    match brief.carries_on && !workspace.situation.is_shell() {
        true => routes::submit(&workspace.host, &workspace.situation, wording::CARRY_ON.into()).await,
        false => String::new(),
    }
}

/// Injects the brief that is due after the host's own compaction. Returns whether it did.
pub async fn deliver_due(workspace: &Workspace, head: Head, arrival: Arrival) -> Result<bool> {
    let Some(due) = head.due.clone().filter(|_| workspace.situation.can(Ability::Inject)) else {
        return Ok(false);
    };
    // The host may have announced a compaction and then dropped it. Only a transcript that can be read tells so.
    let is_cancelled = !due.is_compacted
        && workspace.situation.transcript.is_some()
        && matches!(History::glance(workspace.source()).await, Ok(Some(history)) if !history.ledger.intake.has_seen_compaction);
    let is_delivered = !is_cancelled && deliver(workspace, &due.id, Offer::Parked, arrival).await?.is_some();
    if is_cancelled || is_delivered {
        _ = workspace.store.set_head(&workspace.session_id, &Head { due: None, ..head }).await;
    }
    if is_delivered {
        _ = pins::note_given(workspace.source(), due.id.chain()).await;
        journal(workspace, Kind::HandedOff, Some(&due.id), "after the host's own compaction").await;
        let text = notices::FOLLOWED_COMPACTION.to_owned() + &super::tidy_up(workspace).await;
        workspace.host.notify(NoticeKind::Finished, text).await;
    }
    Ok(is_delivered)
}

/// Lets the store follow a conversation to its new id.
pub async fn follow_renaming(store: &Store, previous: &str, session: &str) -> Result<()> {
    if store.head(session).await?.is_some() {
        return Ok(());
    }
    let chain =
        store.head(previous).await?.map_or_else(|| session_name(previous), |head| head.id.chain().into());
    match history::seal(store, &chain, previous).await? {
        Some(head) => {
            store.join(session, &head).await?;
            store.remove_card(&chain, previous).await
        }
        None => store.copy_pins(store, &chain, &session_name(session)).await,
    }
}
