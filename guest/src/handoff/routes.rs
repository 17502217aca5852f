//! Tries the routes of a plan in turn, with one brief for all of them.

use super::compose::{self, Draft, Written};
use super::plan::{Circumstances, Occasion, Route, plan};
use super::render::Transport;
use super::tail::Tail;
use super::{HandoffResult, TOO_FULL_PERCENT, emptying, in_place, new_session, parking};
use crate::host::compaction::Remainder;
use crate::host::problem::{Problem, Result};
use crate::session::{Caller, Cause, Order, Phase, PhaseChange, Session, Workspace};
use crate::store::journal::JournalKind;
use crate::text::percent_of;
use crate::wit::{Effect, NoticeKind};
use crate::wording::notices;
use std::collections::VecDeque;

/// Why a route did not end the handoff.
enum Setback {
    /// Giving up the context would do no good, by any route.
    Useless(&'static str),
    /// The brief could not be written, so no route that saves one will do.
    NoBrief(Problem),
    /// The host did not go along, and the next route may do.
    Refused(Problem),
}

struct Attempt<'a> {
    order: &'a Order,
    occasion: Occasion,
    tail: Tail,
    /// The first route that needs the brief writes it.
    written: Option<Written>,
    /// Why the latest route failed.
    obstacle: Problem,
    /// Why no new session opened, if that was tried.
    not_opened: Option<Problem>,
}

pub async fn follow(
    workspace: &mut Workspace,
    order: &Order,
    now: Circumstances,
    routes: Vec<Route>,
) -> Result<HandoffResult> {
    let mut routes = VecDeque::from(routes);
    let tail = match routes.front() {
        Some(Route::AfterSummary | Route::Park) => Tail::default(),
        Some(Route::Refill | Route::UnsavedRefill) => emptying::read_tail(workspace).await,
        _ => Tail::new(workspace.host.tail().await?),
    };
    if tail.awaits_results && now.occasion == Occasion::MidTurn {
        return Ok(HandoffResult::Deferred);
    }
    if may_hold_back(workspace, order) && would_free_little(&workspace.session.borrow(), order, &tail) {
        return Ok(HandoffResult::HeldBack(notices::frees_little(tail.unseen_tokens())));
    }
    let obstacle = Problem::new(notices::NO_REPLACEMENT);
    let mut attempt =
        Attempt { order, occasion: now.occasion, tail, written: None, obstacle, not_opened: None };

    while let Some(route) = routes.pop_front() {
        match attempt.take(workspace, route).await {
            Ok(ending) => return Ok(ending),
            Err(Setback::Useless(reason)) => return Ok(HandoffResult::HeldBack(reason.into())),
            Err(Setback::NoBrief(problem)) => {
                routes.retain(|route| *route == Route::UnsavedRefill);
                attempt.obstacle = problem;
            }
            Err(Setback::Refused(problem)) if route == Route::NewSession => {
                // Trying may have ended the turn, and so changed what the host can do.
                workspace.situation = workspace.host.describe().await?;
                let staying = Circumstances { wants_new_session: false, ..now };
                routes = plan(workspace.situation.compaction(), staying).into();
                (attempt.not_opened, attempt.obstacle) = (Some(problem.clone()), problem);
            }
            Err(Setback::Refused(problem)) => attempt.obstacle = problem,
        }
        if routes.front() == Some(&Route::UnsavedRefill) {
            workspace.journal(JournalKind::Failed, None, &attempt.obstacle.to_string()).await;
            workspace.host.notify(NoticeKind::Warning, notices::not_saved(&attempt.obstacle)).await;
        }
    }
    if attempt.not_opened.is_none() || now.occasion != Occasion::MidTurn {
        return Err(attempt.obstacle);
    }
    // The end of the turn may bring a route that its middle lacks.
    workspace.session.borrow_mut().change(PhaseChange::OpeningFailed);
    workspace.host.notify(NoticeKind::Warning, notices::open_put_off(&attempt.obstacle)).await;
    Ok(HandoffResult::Deferred)
}

impl Attempt<'_> {
    async fn take(&mut self, workspace: &Workspace, route: Route) -> Result<HandoffResult, Setback> {
        let (order, detour) = (self.order, self.not_opened.as_ref().map(notices::not_opened));
        let ending = match route {
            Route::NewSession => {
                let (written, tail) = self.write_once(workspace, Transport::Direct).await?;
                new_session::open(workspace, order, written, tail).await
            }
            Route::InPlace => {
                let (written, tail) = self.write_once(workspace, Transport::Direct).await?;
                let mut replacement = in_place::replacement(written, tail);
                // The prompt that waits starts the turn.
                if order.cause == Cause::ColdCache {
                    replacement.carry_on = None;
                }
                in_place::replace(workspace, replacement, written, tail, detour).await
            }
            Route::Refill => {
                let (written, tail) = self.write_once(workspace, Transport::Direct).await?;
                let replacement = emptying::replacement(workspace, written.brief.text.clone(), tail);
                in_place::replace(workspace, replacement, written, tail, detour).await
            }
            Route::UnsavedRefill => Ok(emptying::refill_unsaved(workspace, &self.tail).await),
            Route::ThroughCompaction => request_compaction(workspace, order).await,
            Route::AfterSummary => {
                self.write_once(workspace, Transport::Injected).await?;
                Ok(HandoffResult::Due)
            }
            Route::Park => {
                let was_asked_for = self.occasion == Occasion::Writing || workspace.situation.is_shell();
                let excuse = (!was_asked_for).then(|| notices::no_route(&self.obstacle));
                let (written, _) = self.write_once(workspace, Transport::Parked).await?;
                parking::park(workspace, written, excuse).await
            }
        };
        ending.map_err(Setback::Refused)
    }

    /// Writes the brief, unless an earlier route has.
    async fn write_once(
        &mut self,
        workspace: &Workspace,
        transport: Transport,
    ) -> Result<(&Written, &Tail), Setback> {
        let written = match self.written.take() {
            Some(written) => written,
            None => {
                let draft = Draft::read(workspace).await.map_err(Setback::NoBrief)?;
                // A brief that follows the host's summary gives up no context.
                if may_hold_back(workspace, self.order)
                    && transport != Transport::Injected
                    && let Some(reason) = objection(workspace.session.borrow().phase(), &draft, &self.tail)
                {
                    return Err(Setback::Useless(reason));
                }
                let written = compose::write(workspace, draft, self.order, &mut self.tail, transport).await;
                written.map_err(Setback::NoBrief)?
            }
        };
        Ok((self.written.insert(written), &self.tail))
    }
}

/// Neither the user's own order nor a context that is emptied in any case leaves Baton a choice.
fn may_hold_back(workspace: &Workspace, order: &Order) -> bool {
    !order.is_users() && workspace.situation.compaction().leaves == Remainder::Summary
}

/// Whether the handoff would carry over nearly a full context.
fn would_free_little(session: &Session, order: &Order, tail: &Tail) -> bool {
    let line = if order.cause == Cause::Overflow {
        session.gauge.wall()
    } else {
        session.thresholds().map(|lines| lines.handoff)
    };
    line.is_some_and(|line| tail.unseen_tokens() >= percent_of(line, TOO_FULL_PERCENT))
}

/// Why giving up the context would do no good, as far as the ledger shows.
fn objection(phase: &Phase, draft: &Draft, tail: &Tail) -> Option<&'static str> {
    if matches!(phase.underlying(), Phase::Fresh { .. }) && !draft.log.ledger.has_agent_replied() {
        return Some(notices::NO_PROGRESS);
    }
    (!draft.has_request() && tail.prompt.is_none()).then_some(notices::NO_REQUEST)
}

async fn request_compaction(caller: &Caller, order: &Order) -> Result<HandoffResult> {
    caller.session.borrow_mut().change(PhaseChange::CompactionRequested { order: order.clone() });
    let result = caller.host.act(Effect::RequestCompaction).await;
    let mut session = caller.session.borrow_mut();
    match result {
        // A host may report failure for a compaction that `compacting` has answered already.
        Err(problem) if matches!(session.phase(), Phase::AwaitingCompaction { .. }) => {
            session.change(PhaseChange::RequestRefused);
            Err(problem)
        }
        _ => Ok(HandoffResult::Requested),
    }
}
