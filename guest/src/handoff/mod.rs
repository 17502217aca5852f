//! One passing of the work to a fresh context: whether it would help, and by which route.

pub mod compose;
pub mod delivery;
pub mod emptying;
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
use crate::session::{Change, Order, Topic, Workspace};
use crate::store::chain::{HandoffId, Manifest};
use crate::store::log::{Event, Kind};
use crate::store::retention::RETENTION_DAYS;
use crate::text::{clean, clip};
use crate::wit::NoticeKind;
use crate::wording::notices;

const MAX_GOAL_CHARS: usize = 8_000;
/// A successor that starts this close to the line would be handed off again at once.
pub const TOO_FULL_PERCENT: u32 = 90;
/// Keeps the day's first handoff quick after a long absence.
const SWEPT_PER_HANDOFF: usize = 6;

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
        journal(workspace, Kind::HeldBack, None, reason).await;
        workspace.host.notify(NoticeKind::Warning, notices::held_back(reason)).await;
    }
}

pub async fn hand_off(workspace: &mut Workspace, order: Order, allowed: AllowedRoutes) -> Result<Ending> {
    let now_ms = workspace.stamp.now_ms;
    if workspace.session.borrow().phase().is_handing_off(now_ms) {
        return Ok(Ending::Deferred);
    }
    workspace.session.borrow_mut().change(Change::Began { now_ms });
    let ending = routes::take_best(workspace, &order, allowed).await;
    let gave_up = !order.is_users() && matches!(ending, Ok(Ending::Parked(..)) | Err(_));
    // Neither applies once a route has replaced the context, or has asked for a compaction.
    workspace.session.borrow_mut().change(if gave_up { Change::GaveUp } else { Change::Withdrew });
    if let Err(problem) = &ending {
        journal(workspace, Kind::Failed, None, &problem.to_string()).await;
    }
    ending
}

/// The log explains a handoff, and is no part of it: a failure to write it stops nothing.
pub async fn journal(workspace: &Workspace, kind: Kind, handoff: Option<&HandoffId>, detail: &str) {
    let event = Event {
        at_ms: workspace.stamp.now_ms,
        kind,
        session: workspace.session_id.clone(),
        handoff: handoff.cloned(),
        detail: detail.into(),
    };
    _ = workspace.store.log(&event, &workspace.salt(6)).await;
}

/// Logs a handoff that has ended well. Returns as `tidy_up`.
async fn wind_up(workspace: &Workspace, manifest: &Manifest, kind: Kind) -> String {
    let reason = manifest.details.as_ref().map_or("", |details| &details.reason);
    journal(workspace, kind, Some(&manifest.id), &format!("because {reason}")).await;
    tidy_up(workspace).await
}

/// Removes what has expired. Returns what the store's first handoff adds for the user.
async fn tidy_up(workspace: &Workspace) -> String {
    _ = workspace.store.sweep(SWEPT_PER_HANDOFF).await;
    workspace.session.borrow_mut().forget(&Topic::Failure);
    match workspace.situation.is_owners()
        && workspace.store.create("introduced", String::new()).await == Ok(true)
    {
        true => notices::where_kept(&workspace.situation.host.store_path, RETENTION_DAYS),
        false => String::new(),
    }
}
