//! The routes, best first: a new session, in place, the host's compaction, and parking.

use super::compose::{self, Carriage, Saved};
use super::tail::Tail;
use super::{Ending, Occasion, profile, receipt, wind_up};
use crate::host::unexpected;
use crate::problem::Result;
use crate::scene::Scene;
use crate::session::{Cause, Order, Phase, Session};
use crate::store::chain::Head;
use crate::store::log::Kind;
use crate::store::parking::Parked;
use crate::wit::{Ability, Effect, NoticeKind, Opening, Outcome, Plain, Replacement, Successor};
use crate::wording::{self, notices};

/// `is_settling`: no reading has come since the last handoff.
pub async fn take(scene: &mut Scene, order: &Order, occasion: Occasion, is_settling: bool) -> Result<Ending> {
    let is_free = occasion == Occasion::Free;
    let is_worth_trying = order.is_users() || !scene.session.borrow().has_failed_to_open;
    let may_open =
        is_free && scene.settings.wants_new_session && scene.can(Ability::OpenSession) && is_worth_trying;
    let is_direct = may_open || scene.can(Ability::ReplaceContext);
    // Parking in the middle of a turn would leave a brief that is stale at once.
    let may_park = is_free && order.cause != Cause::Paused;
    if is_free && !is_direct && !may_park && !scene.can(Ability::RequestCompaction) {
        return Ok(Ending::Deferred);
    }
    let carriage = super::carriage(scene, occasion);
    let needs_tail = carriage == Carriage::Direct && (is_direct || scene.can(Ability::RequestCompaction));
    let tail = if needs_tail { Tail::new(scene.host.tail().await?) } else { Tail::default() };
    if tail.awaits_results && order.cause == Cause::Paused {
        return Ok(Ending::Deferred);
    }
    if let Some(reason) = super::futility(scene, order, &tail) {
        return Ok(Ending::HeldBack(reason));
    }
    let mut obstacle = super::no_route();
    if is_free && !is_direct {
        match request_compaction(scene, order).await {
            Ok(()) => return Ok(Ending::Requested),
            Err(problem) if may_park => obstacle = problem,
            Err(problem) => return Err(problem),
        }
    }

    let draft = compose::record(scene).await?;
    if is_settling && !order.is_users() && !draft.history.progress.ledger.has_agent_replied() {
        return Ok(Ending::HeldBack(notices::NO_PROGRESS.into()));
    }
    let carriage = if is_free && !is_direct { Carriage::Parked } else { carriage };
    let saved = compose::save(scene, draft, order, &tail, carriage).await?;
    match carriage {
        Carriage::Owed => return Ok(Ending::Owed),
        Carriage::Parked => {
            return park(scene, &saved, (is_free && !scene.is_shell()).then(|| notices::no_route(&obstacle)))
                .await;
        }
        Carriage::Direct => {}
    }

    let mut detour = String::new();
    if may_open {
        match open_session(scene, order, &saved, &tail).await {
            Ok(Some(opening)) => return Ok(move_in(scene, &saved, &tail, opening).await),
            Ok(None) => return park(scene, &saved, Some(notices::PROPOSED.into())).await,
            Err(problem) => (detour, obstacle) = (notices::not_opened(&problem), problem),
        }
        // Trying may have ended the turn, and so changed what the host can do.
        scene.situation = scene.host.describe().await?;
    }
    if scene.can(Ability::ReplaceContext) {
        match replace_context(scene, &saved, &tail).await {
            Ok(text) => return Ok(Ending::HandedOff(saved.manifest.id, text + &detour)),
            Err(problem) => obstacle = problem,
        }
    }
    if is_free && request_compaction(scene, order).await.is_ok() {
        return Ok(Ending::Requested);
    }
    match may_park {
        true => park(scene, &saved, Some(notices::no_route(&obstacle))).await,
        // The end of the turn may bring a route that its middle lacks.
        false if may_open => {
            scene.session.borrow_mut().has_failed_to_open = true;
            scene.host.notify(NoticeKind::Warning, notices::open_put_off(&obstacle)).await;
            Ok(Ending::Deferred)
        }
        false => Err(obstacle),
    }
}

async fn request_compaction(scene: &Scene, order: &Order) -> Result<()> {
    if !scene.can(Ability::RequestCompaction) {
        return Err(super::no_route());
    }
    let requested = Phase::Requested { order: order.clone(), since_ms: scene.stamp.now_ms };
    let writing = std::mem::replace(&mut scene.session.borrow_mut().phase, requested);
    let result = scene.host.act(Effect::RequestCompaction).await;
    let mut session = scene.session.borrow_mut();
    // A host may report failure for a compaction that `compacting` has answered already.
    if result.is_err() && matches!(session.phase, Phase::Requested { .. }) {
        session.phase = writing;
        return result;
    }
    Ok(())
}

async fn replace_context(scene: &Scene, saved: &Saved, tail: &Tail) -> Result<String> {
    let carry_on = saved.brief.carries_on.then(|| wording::CARRY_ON.into());
    let replacement = Replacement { brief: saved.brief.text.clone(), keep_last: tail.keep_last(), carry_on };
    scene.host.act(Effect::ReplaceContext(replacement)).await?;
    let text = notices::handed_off(scene.session.borrow().gauge.level, &saved.brief.text, None);
    start_afresh(&mut scene.session.borrow_mut(), saved);
    Ok(text + &wind_up(scene, saved, Kind::HandedOff).await)
}

fn start_afresh(session: &mut Session, saved: &Saved) {
    session.start_afresh();
    session.receipt_reminders = saved.brief.asks_receipt.then_some(receipt::REMINDERS);
}

fn first_prompt(saved: &Saved, tail: &Tail) -> Option<String> {
    saved.brief.carries_on.then(|| tail.prompt.clone().unwrap_or(wording::CARRY_ON.into()))
}

/// None if the host only proposed it.
async fn open_session(scene: &Scene, order: &Order, saved: &Saved, tail: &Tail) -> Result<Option<Opening>> {
    let successor = Successor {
        title: saved.title.clone(),
        brief: saved.brief.text.clone() + &tail.results_as_text().unwrap_or_default(),
        prompt: first_prompt(saved, tail),
        profile: scene.situation.profile.clone(),
        asked_by_user: order.is_users(),
    };
    match scene.host.perform(Effect::OpenSession(successor)).await? {
        Outcome::Opened(opening) => Ok(Some(opening)),
        Outcome::Proposed => Ok(None),
        _ => Err(unexpected()),
    }
}

/// The successor is live, so nothing here can undo the handoff.
async fn move_in(scene: &Scene, saved: &Saved, tail: &Tail, opening: Opening) -> Ending {
    let id = saved.manifest.id.clone();
    let mut text =
        notices::handed_off(scene.session.borrow().gauge.level, &saved.brief.text, Some(&saved.title));
    let mut state = scene.session.borrow().clone();
    state.status_line.clear();
    start_afresh(&mut state, saved);
    scene.session.borrow_mut().phase = Phase::Spent;
    if let Some(successor) = &opening.session {
        scene.sessions.borrow_mut().get(successor).replace(state);
        // Should this fail, the successor finds its chain by the id in its brief.
        _ = scene.store.join(successor, &Head { id: id.clone(), is_owed: false }).await;
    }
    text += &wind_up(scene, saved, Kind::HandedOff).await;
    let losses = profile::losses(&scene.situation.host.name, &scene.situation.profile, &opening);
    if !losses.is_empty() {
        scene.host.notify(NoticeKind::Warning, notices::profile_lost(&losses)).await;
    }
    if let Some(prompt) = first_prompt(saved, tail).filter(|_| !opening.prompted) {
        text += &submit(scene, prompt).await;
    }
    Ending::HandedOff(id, text)
}

/// Starts a turn or, failing that, leaves the prompt with the user. Returns what to tell them.
pub async fn submit(scene: &Scene, prompt: String) -> String {
    if scene.host.act(Effect::Submit(Plain { text: prompt.clone() })).await.is_ok() {
        return String::new();
    }
    draft(scene, &prompt).await;
    notices::send_by_hand(&prompt)
}

/// A convenience: the notice that follows gives the same text.
async fn draft(scene: &Scene, text: &str) {
    if scene.can(Ability::Draft) {
        _ = scene.host.act(Effect::Draft(Plain { text: text.into() })).await;
    }
}

/// `excuse` says why no better route was taken.
async fn park(scene: &Scene, saved: &Saved, excuse: Option<String>) -> Result<Ending> {
    let manifest = &saved.manifest;
    let parked = Parked {
        id: manifest.id.clone(),
        at_ms: manifest.at_ms,
        session: manifest.session.clone(),
        host: manifest.host.clone(),
        title: saved.subject.clone(),
        is_private: !scene.is_owners(),
    };
    scene.store.park(&parked).await?;
    if excuse.is_some() {
        draft(scene, &notices::take_command(&parked.id)).await;
    }
    let text = excuse.unwrap_or_default()
        + &notices::parked(&parked.id, parked.is_private)
        + &wind_up(scene, saved, Kind::Parked).await;
    Ok(Ending::Parked(parked.id, text))
}
