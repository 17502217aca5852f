//! The routes, best first: a new session, in place, the host's compaction, and parking.

use super::compose::{self, Draft, Written};
use super::render::Transport;
use super::tail::Tail;
use super::{AllowedRoutes, Ending, TOO_FULL_PERCENT, emptying, profile, receipt, wind_up};
use crate::history::links::Taking;
use crate::history::{Source, pruning};
use crate::host::problem::{Problem, Result};
use crate::host::{Host, unexpected};
use crate::memory::pins;
use crate::session::{Caller, Cause, Change, Order, Phase, Session, Shared, Workspace, reminders};
use crate::store::journal::Kind;
use crate::store::parking::Parked;
use crate::text::percent_of;
use crate::wit::{Ability, Effect, NoticeKind, Opening, Outcome, Plain, Replacement, Situation, Successor};
use crate::wording::{self, notices};

pub async fn take_best(workspace: &mut Workspace, order: &Order, allowed: AllowedRoutes) -> Result<Ending> {
    let can = |ability| workspace.situation.can(ability);
    let is_free = allowed == AllowedRoutes::Any;
    let stays =
        !order.is_users() && matches!(workspace.session.borrow().phase().underlying(), Phase::InPlaceOnly);
    let may_open = is_free && workspace.settings.wants_new_session && can(Ability::OpenSession) && !stays;
    // A pruned session's words are only in its own transcript, so it stays with that where it can.
    let may_open = may_open
        && !((can(Ability::ReplaceContext) || can(Ability::RequestCompaction))
            && pruning::is_pruned(workspace.source()).await?);
    let is_direct = may_open || can(Ability::ReplaceContext);
    // Parking in the middle of a turn would leave a brief that is stale at once.
    let may_park = is_free && order.cause != Cause::Paused;
    if is_free && !is_direct && !may_park && !can(Ability::RequestCompaction) {
        return Ok(Ending::Deferred);
    }
    let transport = match allowed {
        AllowedRoutes::Any | AllowedRoutes::WhileCompacting if is_direct => Transport::Direct,
        AllowedRoutes::WhileCompacting | AllowedRoutes::AfterCompaction => Transport::Injected,
        AllowedRoutes::Any | AllowedRoutes::Parking => Transport::Parked,
    };
    let needs_tail = transport == Transport::Direct || (is_free && can(Ability::RequestCompaction));
    let mut tail = if needs_tail { Tail::new(workspace.host.tail().await?) } else { Tail::default() };
    if tail.awaits_results && order.cause == Cause::Paused {
        return Ok(Ending::Deferred);
    }
    let has_choice = !workspace.situation.empties_context();
    if has_choice && would_free_little(&workspace.session.borrow(), order, &tail) {
        return Ok(Ending::HeldBack(notices::frees_little(tail.unseen_tokens())));
    }
    let mut obstacle = no_route();
    if is_free && !is_direct {
        match request_compaction(workspace, &workspace.situation, order).await {
            Ok(()) => return Ok(Ending::Requested),
            Err(problem) if may_park => obstacle = problem,
            Err(problem) => return Err(problem),
        }
    }

    let draft = Draft::read(workspace).await?;
    let objection = objection(workspace.session.borrow().phase(), &draft, &tail);
    if let Some(reason) =
        objection.filter(|_| has_choice && !order.is_users() && transport != Transport::Injected)
    {
        return Ok(Ending::HeldBack(reason.into()));
    }
    let written = compose::write(workspace, draft, order, &mut tail, transport).await?;
    match transport {
        Transport::Injected => return Ok(Ending::Due),
        Transport::Parked => {
            let excuse = (is_free && !workspace.situation.is_shell()).then(|| notices::no_route(&obstacle));
            return park(workspace, &written, excuse).await;
        }
        Transport::Direct => {}
    }

    let mut detour = String::new();
    if may_open {
        match open_session(&workspace.host, &workspace.situation, order, &written, &tail).await {
            Ok(Some(opening)) => return Ok(move_in(workspace, &written, &tail, opening).await),
            Ok(None) => return park(workspace, &written, Some(notices::PROPOSED.into())).await,
            Err(problem) => (detour, obstacle) = (notices::not_opened(&problem), problem),
        }
        // Trying may have ended the turn, and so changed what the host can do.
        workspace.situation = workspace.host.describe().await?;
    }
    if workspace.situation.can(Ability::ReplaceContext) {
        match replace_context(workspace, &written, &tail).await {
            Ok(text) => return Ok(Ending::HandedOff(written.handoff.id, text + &detour)),
            Err(problem) => obstacle = problem,
        }
    }
    if is_free && request_compaction(workspace, &workspace.situation, order).await.is_ok() {
        return Ok(Ending::Requested);
    }
    match may_park {
        true => park(workspace, &written, Some(notices::no_route(&obstacle))).await,
        // The end of the turn may bring a route that its middle lacks.
        false if may_open => {
            workspace.session.borrow_mut().change(Change::OpeningFailed);
            workspace.host.notify(NoticeKind::Warning, notices::open_put_off(&obstacle)).await;
            Ok(Ending::Deferred)
        }
        false => Err(obstacle),
    }
}

fn no_route() -> Problem {
    Problem::new("the host cannot replace its context now")
}

/// Whether an automatic handoff would carry over nearly a full context.
fn would_free_little(session: &Session, order: &Order, tail: &Tail) -> bool {
    let line = if order.cause == Cause::Overflow {
        session.gauge.wall()
    } else {
        session.lines().map(|lines| lines.handoff)
    };
    !order.is_users() && line.is_some_and(|line| tail.unseen_tokens() >= percent_of(line, TOO_FULL_PERCENT))
}

/// Why giving up the context would do no good, as far as the ledger shows.
fn objection(phase: &Phase, draft: &Draft, tail: &Tail) -> Option<&'static str> {
    if matches!(phase.underlying(), Phase::Fresh { .. }) && !draft.log.ledger.has_agent_replied() {
        return Some(notices::NO_PROGRESS);
    }
    (!draft.has_request() && tail.prompt.is_none()).then_some(notices::NO_REQUEST)
}

async fn request_compaction(caller: &Caller, situation: &Situation, order: &Order) -> Result<()> {
    if !situation.can(Ability::RequestCompaction) {
        return Err(no_route());
    }
    caller.session.borrow_mut().change(Change::CompactionRequested { order: order.clone() });
    let result = caller.host.act(Effect::RequestCompaction).await;
    let mut session = caller.session.borrow_mut();
    // A host may report failure for a compaction that `compacting` has answered already.
    if result.is_err() && matches!(session.phase(), Phase::AwaitingCompaction { .. }) {
        session.change(Change::RequestRefused);
        return result;
    }
    Ok(())
}

async fn replace_context(workspace: &Workspace, written: &Written, tail: &Tail) -> Result<String> {
    let carry_on = written.brief.carries_on.then(|| wording::CARRY_ON.into());
    let brief = written.brief.text.clone();
    let replacement = match workspace.situation.empties_context() {
        true => emptying::replacement(workspace, brief, tail),
        false => Replacement { brief, keep_last: tail.kept.len() as u32, carry_on },
    };
    workspace.host.act(Effect::ReplaceContext(replacement)).await?;
    let text = start_afresh(&mut workspace.session.borrow_mut(), written, tail, None);
    workspace.journal_failure(pins::note_context_replaced(&workspace.own, &written.given_pins).await).await;
    Ok(text + &wind_up(workspace, &written.handoff, Kind::HandedOff).await)
}

/// Returns what to tell the user.
fn start_afresh(session: &mut Session, written: &Written, tail: &Tail, title: Option<&str>) -> String {
    let text =
        notices::handed_off(session.gauge.level.map(|level| level.short()), &written.brief.text, title);
    session.start_afresh(tail.unseen_tokens());
    session.reminders.receipt = written.brief.asks_receipt.then_some(receipt::REMINDERS);
    text
}

fn first_prompt(written: &Written, tail: &Tail) -> Option<String> {
    written.brief.carries_on.then(|| tail.prompt.clone().unwrap_or(wording::CARRY_ON.into()))
}

/// Returns None if the host only proposed it.
async fn open_session(
    host: &Host,
    situation: &Situation,
    order: &Order,
    written: &Written,
    tail: &Tail,
) -> Result<Option<Opening>> {
    let successor = Successor {
        title: written.title.clone(),
        brief: written.brief.text.clone() + &tail.as_text().unwrap_or_default(),
        prompt: first_prompt(written, tail),
        profile: situation.profile.clone(),
        asked_by_user: order.is_users(),
    };
    match host.perform(Effect::OpenSession(successor)).await? {
        Outcome::Opened(opening) => Ok(Some(opening)),
        Outcome::Proposed => Ok(None),
        _ => Err(unexpected()),
    }
}

/// The successor is live, so nothing here can undo the handoff.
async fn move_in(workspace: &Workspace, written: &Written, tail: &Tail, opening: Opening) -> Ending {
    let (situation, id) = (&workspace.situation, written.handoff.id.clone());
    let mut state = workspace.session.borrow().for_successor();
    let mut text = start_afresh(&mut state, written, tail, Some(&written.title));
    workspace.session.borrow_mut().change(Change::Left);
    if let Some(successor) = &opening.session {
        let shared = workspace.sessions.borrow_mut().get(successor);
        shared.replace(state);
        // Should this fail, the successor finds its parent by the id in its brief.
        workspace.journal_failure(link_successor(workspace, written, successor, &shared).await).await;
    }
    text += &wind_up(workspace, &written.handoff, Kind::HandedOff).await;
    let losses = profile::losses(&situation.host.name, &situation.profile, &opening);
    if !losses.is_empty() {
        workspace.host.notify(NoticeKind::Warning, notices::profile_lost(&losses)).await;
    }
    if let Some(prompt) = first_prompt(written, tail).filter(|_| !opening.prompted) {
        text += &submit(&workspace.host, situation, prompt).await;
    }
    Ending::HandedOff(id, text)
}

async fn link_successor(workspace: &Workspace, written: &Written, id: &str, session: &Shared) -> Result<()> {
    let own = workspace.repository().session_with_id(id).await?;
    let (handoff, resumption) = (&written.handoff, written.resumption.clone());
    let taking = Taking { handoff, at_ms: handoff.at_ms, is_first: true, is_successor: true, resumption };
    taking.save(Source { session: id, own: &own, ..workspace.source() }).await?;
    pins::note_context_replaced(&own, &written.given_pins).await?;
    reminders::save_in(&own, session).await
}

/// Starts a turn or, failing that, leaves the prompt with the user. Returns what to tell them.
pub async fn submit(host: &Host, situation: &Situation, prompt: String) -> String {
    if host.act(Effect::Submit(Plain { text: prompt.clone() })).await.is_ok() {
        return String::new();
    }
    draft(host, situation, &prompt).await;
    notices::send_by_hand(&prompt)
}

/// This is only a convenience, since the notice that follows gives the same text.
async fn draft(host: &Host, situation: &Situation, text: &str) {
    if situation.can(Ability::Draft) {
        _ = host.act(Effect::Draft(Plain { text: text.into() })).await;
    }
}

/// `excuse` says why no better route was taken. Nobody may take what a gateway's user wrote, so that is only saved.
async fn park(workspace: &Workspace, written: &Written, excuse: Option<String>) -> Result<Ending> {
    let (handoff, is_private) = (&written.handoff, !workspace.situation.is_owners());
    let id = handoff.id.to_string();
    if !written.is_stored {
        return Err(Problem::new(notices::PRUNED_CANNOT_PARK));
    }
    if !is_private {
        let parked = Parked {
            id: handoff.id.clone(),
            at_ms: handoff.at_ms,
            session: handoff.session.clone(),
            writer: handoff.own.session.clone(),
            sources: handoff.links.iter().map(|link| link.session.clone()).collect(),
            host: handoff.host.clone(),
            folder: handoff.folder.clone(),
            title: written.own_subject.clone(),
        };
        let pruned = workspace.own.pruned_openings().await?;
        workspace.repository().park(&parked).await?;
        pruning::undo_if_pruned_since(&workspace.own, &pruned).await?;
    }
    if excuse.is_some() {
        draft(&workspace.host, &workspace.situation, &notices::take_command(&id)).await;
    }
    let text = excuse.unwrap_or_default() + &notices::parked(&id, is_private);
    Ok(Ending::Parked(handoff.id.clone(), text + &wind_up(workspace, handoff, Kind::Parked).await))
}
