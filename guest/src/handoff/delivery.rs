//! Gives a saved brief to a session, exactly once. The wrong conversation is worse than none.

use super::compose::{Passage, render};
use super::{journal, receipt, routes};
use crate::brief::Brief;
use crate::history::{self, Thread};
use crate::problem::{Problem, Result};
use crate::scene::Scene;
use crate::session::Topic;
use crate::store::chain::{HandoffId, Head, session_name};
use crate::store::log::Kind;
use crate::store::parking::Parked;
use crate::wit::{Ability, Audience, NoticeKind};
use crate::wording::{self, notices};

/// The waiting handoffs that this session could take.
pub async fn on_offer(scene: &Scene) -> Result<Vec<Parked>> {
    let mut waiting = scene.store.waiting().await?;
    waiting.retain(|parked| scene.is_owners() && !parked.is_private && parked.session != scene.session_id());
    Ok(waiting)
}

/// At a prompt in a session that has no chain. Returns whether a brief was injected.
pub async fn offer_unasked(scene: &Scene) -> Result<bool> {
    if scene.situation.audience != Audience::Interactive {
        return Ok(false);
    }
    let mut waiting = on_offer(scene).await?;
    waiting.retain(|parked| parked.is_fresh(scene.stamp.now_ms));
    if waiting.is_empty() {
        return Ok(false);
    }
    let opening = history::opening(scene).await?;
    if opening.agent_messages > 0 || opening.turns.count > 1 || opening.inherited.is_some() {
        return Ok(false);
    }
    match &waiting[..] {
        [parked] if parked.host == scene.situation.host.name && scene.can(Ability::Inject) => {
            let is_taken = take(scene, &parked.id, true, true).await?.is_some();
            if is_taken {
                scene.host.notify(NoticeKind::Finished, notices::arrived(parked, scene.stamp.now_ms)).await;
            }
            Ok(is_taken)
        }
        _ => {
            scene
                .tell_once(
                    Topic::Text("waiting"),
                    NoticeKind::Info,
                    &notices::waiting(&waiting, scene.stamp.now_ms),
                )
                .await;
            Ok(false)
        }
    }
}

/// The brief of a saved handoff, fitted to this host, with its age.
pub async fn brief_of(scene: &Scene, id: &HandoffId, prompt_follows: bool) -> Result<Brief> {
    let damaged =
        || Problem::new(format!("handoff {id} is damaged: `/baton show {id}` may still give its brief"));
    let manifest = scene.store.manifest(id).await?.ok_or_else(damaged)?;
    let mut progress = scene.store.progress(&manifest).await?.ok_or_else(damaged)?;
    let terms = manifest.terms.ok_or_else(damaged)?;
    let passage = Passage { id: Some(id), origin: &manifest.host, terms: &terms, prompt_follows };
    render(scene, id.chain(), &mut progress, &passage, true).await
}

/// Claims a brief and injects it, or gives the claim back. None if another session was first.
async fn deliver(
    scene: &Scene,
    id: &HandoffId,
    prompt_follows: bool,
    injects: bool,
) -> Result<Option<Brief>> {
    let brief = brief_of(scene, id, prompt_follows).await?;
    if !scene.store.claim(id, scene.session_id()).await? {
        return Ok(None);
    }
    if injects && let Err(problem) = scene.host.inject(brief.text.clone()).await {
        scene.store.release(id).await?;
        return Err(problem);
    }
    scene.session.borrow_mut().receipt_reminders = brief.asks_receipt.then_some(receipt::REMINDERS);
    Ok(Some(brief))
}

/// Delivers a parked handoff, and makes this session the next of its chain.
pub async fn take(
    scene: &Scene,
    id: &HandoffId,
    prompt_follows: bool,
    injects: bool,
) -> Result<Option<Brief>> {
    let own_chain = Thread::find(scene).await?.chain;
    let Some(brief) = deliver(scene, id, prompt_follows, injects).await? else { return Ok(None) };
    // The brief has arrived. What fails from here on is made good by the claim, and by the id in the brief.
    if !scene.session_id().is_empty() {
        _ = scene.store.join(scene.session_id(), &Head { id: id.clone(), is_owed: false }).await;
        _ = scene.store.copy_pins(&own_chain, id.chain()).await;
    }
    _ = scene.store.unpark(id).await;
    journal(scene, Kind::Delivered, Some(id), "").await;
    Ok(Some(brief))
}

/// Starts the turn that a taken brief calls for. Returns what to tell the user.
pub async fn carry_on(scene: &Scene, brief: &Brief) -> String {
    match brief.carries_on && !scene.is_shell() {
        true => routes::submit(scene, wording::CARRY_ON.into()).await,
        false => String::new(),
    }
}

/// Injects the brief that was saved before the host's own compaction. Returns whether it did.
pub async fn pay_owed(scene: &Scene, id: &HandoffId, prompt_follows: bool) -> Result<bool> {
    let brief = deliver(scene, id, prompt_follows, true).await?;
    // The claim keeps it from coming twice, so this only saves the next prompt a look.
    _ = scene.store.set_head(scene.session_id(), &Head { id: id.clone(), is_owed: false }).await;
    if brief.is_some() {
        journal(scene, Kind::HandedOff, Some(id), "after the host's own compaction").await;
        scene
            .host
            .notify(
                NoticeKind::Finished,
                notices::FOLLOWED_COMPACTION.to_owned() + &super::tidy_up(scene, id).await,
            )
            .await;
    }
    Ok(brief.is_some())
}

/// Lets the store follow a conversation to its new id.
pub async fn follow_renaming(scene: &Scene, previous: &str) -> Result<()> {
    let (store, session) = (&scene.store, scene.session_id());
    match store.head(previous).await? {
        _ if store.head(session).await?.is_some() => Ok(()),
        Some(head) => store.join(session, &head).await,
        None => store.copy_pins(&session_name(previous), &session_name(session)).await,
    }
}
