//! One passing of the work to a fresh context: whether it would help, and by which route.

pub mod compose;
pub mod delivery;
pub mod emptying;
mod images;
pub mod note;
pub mod overflow;
mod profile;
pub mod receipt;
pub mod render;
mod routes;
mod sizes;
pub mod tail;
mod title;

use crate::host::problem::Result;
use crate::memory::upkeep;
use crate::session::{Change, Order, Topic, Workspace};
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::journal::Kind;
use crate::text::{clean, clip};
use crate::wit::NoticeKind;
use crate::wording::notices;

const MAX_GOAL_CHARS: usize = 8_000;
/// A successor that starts this close to the line would be handed off again at once.
pub const TOO_FULL_PERCENT: u32 = 90;

/// Which routes a handoff may take.
#[derive(Clone, Copy, PartialEq)]
pub enum AllowedRoutes {
    Any,
    /// The host is compacting, and waits for the answer.
    WhileCompacting,
    /// The host has compacted, so the brief can only follow.
    AfterCompaction,
    Parking,
}

/// What came of a handoff, with the words for the user.
pub enum Ending {
    HandedOff(HandoffId, String),
    Parked(HandoffId, String),
    /// The host was asked to compact.
    Requested,
    /// The brief is saved, and follows the host's compaction.
    Due,
    /// Not now: a later moment may do.
    Deferred,
    /// It would not help.
    HeldBack(String),
}

pub fn goal(typed: &str) -> Option<String> {
    Some(clip(&clean(typed.trim()), MAX_GOAL_CHARS).into_owned()).filter(|goal| !goal.is_empty())
}

/// Makes a handoff that no command waits on, so the user learns of it by a notice.
pub async fn attempt(workspace: &mut Workspace, order: Order, allowed: AllowedRoutes) {
    match hand_off(workspace, order, allowed).await {
        Ok(Ending::HandedOff(_, text)) => workspace.host.notify(NoticeKind::Finished, text).await,
        Ok(Ending::Parked(_, text)) => workspace.host.notify(NoticeKind::Warning, text).await,
        Ok(Ending::Requested | Ending::Due | Ending::Deferred) => {}
        Ok(Ending::HeldBack(reason)) => hold_back(workspace, &reason).await,
        Err(problem) => {
            workspace.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(&problem)).await
        }
    }
}

pub async fn hold_back(workspace: &Workspace, reason: &str) {
    let is_news = workspace.session.borrow_mut().held_back.replace(reason.into()).is_none();
    if is_news {
        workspace.journal(Kind::HeldBack, None, reason).await;
        workspace.host.notify(NoticeKind::Warning, notices::held_back(reason)).await;
    }
}

pub async fn hand_off(workspace: &mut Workspace, order: Order, allowed: AllowedRoutes) -> Result<Ending> {
    let now_ms = workspace.stamp.now_ms;
    if workspace.session.borrow().phase().is_handing_off(now_ms) {
        return Ok(Ending::Deferred);
    }
    workspace.session.borrow_mut().change(Change::Began { now_ms });
    let ending = Box::pin(routes::take_best(workspace, &order, allowed)).await;
    let gave_up = !order.is_users() && matches!(ending, Ok(Ending::Parked(..)) | Err(_));
    // Neither applies once a route has replaced the context, or has asked for a compaction.
    workspace.session.borrow_mut().change(if gave_up { Change::GaveUp } else { Change::Withdrew });
    if let Err(problem) = &ending {
        workspace.journal(Kind::Failed, None, &problem.to_string()).await;
    }
    ending
}

/// Notes a handoff that has ended well. Returns what the store's first one adds for the user.
async fn wind_up(workspace: &Workspace, handoff: &Handoff, kind: Kind) -> String {
    let reason = handoff.details.as_ref().map_or("", |details| &details.reason);
    workspace.journal(kind, Some(&handoff.id), &format!("because {reason}")).await;
    after_success(workspace).await;
    first_use_notice(workspace).await
}

async fn after_success(workspace: &Workspace) {
    workspace.session.borrow_mut().forget(&Topic::Failure);
    // A host that sends no `record` has no other time for it.
    if !workspace.session.borrow().is_being_recorded() {
        Box::pin(upkeep::step_or_journal(workspace)).await;
    }
}

/// Says where handoffs are kept, if this is the store's first.
async fn first_use_notice(workspace: &Workspace) -> String {
    let is_first = workspace.situation.is_owners()
        && workspace.store().create("introduced", String::new()).await == Ok(true);
    match is_first {
        true => notices::where_kept(&workspace.situation.host.store_path, workspace.settings.retained_days),
        false => String::new(),
    }
}
