//! One passing of the work to a fresh context: whether it would help, and by which route.

pub mod compose;
pub mod delivery;
pub mod due;
mod emptying;
pub mod idle;
mod images;
mod in_place;
mod new_session;
pub mod note;
pub mod overflow;
mod parking;
mod plan;
mod profile;
mod prompting;
pub mod receipt;
pub mod render;
mod routes;
mod sizes;
pub mod tail;
mod title;

pub use plan::Occasion;

use crate::history::pruned;
use crate::host::problem::Result;
use crate::memory::upkeep;
use crate::session::{Cause, Order, Phase, PhaseChange, Topic, Workspace};
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::journal::JournalKind;
use crate::text::{clean, clip};
use crate::wit::NoticeKind;
use crate::wording::notices;
use plan::{Circumstances, Route, plan};

const MAX_GOAL_CHARS: usize = 8_000;
/// A successor that starts this close to the line would be handed off again at once.
pub const TOO_FULL_PERCENT: u32 = 90;

/// What came of a handoff, with the words for the user.
pub enum HandoffResult {
    HandedOff(HandoffId, String),
    Parked(HandoffId, String),
    /// The host was asked to compact.
    Requested,
    /// The brief is saved, and follows the host's compaction.
    Due,
    /// Nothing was saved. A context that the host empties has its brief, or the user knows why not.
    Unsaved,
    /// Not now: a later moment may do.
    Deferred,
    /// It would not help.
    HeldBack(String),
}

pub fn goal(typed: &str) -> Option<String> {
    Some(clip(&clean(typed.trim()), MAX_GOAL_CHARS).into_owned()).filter(|goal| !goal.is_empty())
}

/// Makes a handoff that no command waits on, so the user learns of it by a notice.
pub async fn attempt(workspace: &mut Workspace, order: Order, occasion: Occasion) {
    let opening = if order.cause == Cause::ColdCache { notices::BACK_AFTER_PAUSE } else { "" };
    match hand_off(workspace, order, occasion).await {
        Ok(HandoffResult::HandedOff(_, text)) => {
            workspace.host.notify(NoticeKind::Finished, format!("{opening}{text}")).await
        }
        Ok(HandoffResult::Parked(_, text)) => workspace.host.notify(NoticeKind::Warning, text).await,
        Ok(
            HandoffResult::Requested | HandoffResult::Due | HandoffResult::Unsaved | HandoffResult::Deferred,
        ) => {}
        Ok(HandoffResult::HeldBack(reason)) => hold_back(workspace, &reason).await,
        Err(problem) => {
            workspace.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(&problem)).await
        }
    }
}

pub async fn hold_back(workspace: &Workspace, reason: &str) {
    let is_news = workspace.session.borrow_mut().held_back.replace(reason.into()).is_none();
    if is_news {
        workspace.journal(JournalKind::HeldBack, None, reason).await;
        workspace.host.notify(NoticeKind::Warning, notices::held_back(reason)).await;
    }
}

pub async fn hand_off(workspace: &mut Workspace, order: Order, occasion: Occasion) -> Result<HandoffResult> {
    let now = circumstances(workspace, &order, occasion).await;
    let routes = plan(workspace.situation.compaction(), now);
    if routes.is_empty() {
        return Ok(HandoffResult::Deferred);
    }
    // Such a plan must leave the store, and the phase of a handoff under way, as they are.
    if routes == [Route::UnsavedRefill] {
        return Box::pin(routes::follow(workspace, &order, now, routes)).await;
    }
    workspace.session.borrow_mut().change(PhaseChange::Began { now_ms: workspace.stamp.now_ms });
    let ending = Box::pin(routes::follow(workspace, &order, now, routes)).await;
    let gave_up = !order.is_users() && matches!(ending, Ok(HandoffResult::Parked(..)) | Err(_));
    // Neither applies once a route has replaced the context, or has asked for a compaction.
    workspace.session.borrow_mut().change(if gave_up { PhaseChange::GaveUp } else { PhaseChange::Withdrew });
    if let Err(problem) = &ending {
        workspace.journal(JournalKind::Failed, None, &problem.to_string()).await;
    }
    ending
}

async fn circumstances(workspace: &Workspace, order: &Order, occasion: Occasion) -> Circumstances {
    let may_leave = workspace.settings.wants_new_session && workspace.situation.compaction().can_open_session;
    // A store that cannot be read fails the handoff when its brief is written.
    let is_pruned = may_leave && pruned::is_pruned(workspace.source()).await.unwrap_or(false);
    let session = workspace.session.borrow();
    let has_just_failed = !order.is_users() && matches!(session.phase().underlying(), Phase::InPlaceOnly);
    Circumstances {
        occasion,
        is_active: workspace.is_active(),
        is_under_way: session.phase().is_handing_off(workspace.stamp.now_ms),
        wants_new_session: workspace.settings.wants_new_session && !has_just_failed,
        is_pruned,
    }
}

/// Notes a handoff that has ended well. Returns what the store's first one adds for the user.
async fn wind_up(workspace: &Workspace, handoff: &Handoff, kind: JournalKind) -> String {
    let reason = handoff.details.as_ref().map_or("", |details| &details.reason);
    workspace.journal(kind, Some(&handoff.id), &format!("because {reason}")).await;
    after_success(workspace).await;
    first_use_notice(workspace).await
}

async fn after_success(workspace: &Workspace) {
    workspace.session.borrow_mut().allow_again(&Topic::Failure);
    // A host that sends no `record` has no other time for it.
    if !workspace.session.borrow().is_being_recorded() {
        Box::pin(upkeep::step_or_journal(workspace)).await;
    }
}

/// Says where handoffs are kept, once for the store.
async fn first_use_notice(workspace: &Workspace) -> String {
    let is_first = !workspace.situation.is_application() && workspace.take_introduction("introduced").await;
    match is_first {
        true => notices::where_kept(&workspace.situation.host.store_path, workspace.settings.retained_days),
        false => String::new(),
    }
}
