//! One passing of the work to a fresh context: whether it would help, and by which route.

pub mod compose;
pub mod delivery;
pub mod note;
pub mod overflow;
mod profile;
pub mod receipt;
mod routes;
mod tail;
mod title;

use crate::problem::{Problem, Result};
use crate::redact::redact;
use crate::scene::Scene;
use crate::session::{Cause, Order, Phase, Topic};
use crate::store::chain::HandoffId;
use crate::store::log::{Event, Kind};
use crate::text::{clip, percent_of, printable};
use crate::wit::{Ability, NoticeKind};
use crate::wording::notices;
use compose::{Carriage, Saved};
use tail::Tail;

const MAX_GOAL_CHARS: usize = 8_000;
/// A successor that starts this close to the line would be handed off again at once.
pub const TOO_FULL_PERCENT: u32 = 90;
/// Keeps the day's first handoff quick after a long absence.
const SWEPT_PER_HANDOFF: usize = 6;

/// Which routes a handoff may take.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// Any that the host has.
    Free,
    /// The host is compacting, and waits for the answer.
    Compacting,
    /// The host has compacted, so the brief can only follow.
    Compacted,
    Parking,
}

/// What came of a handoff, with the words for the user.
pub enum Ending {
    HandedOff(HandoffId, String),
    Parked(HandoffId, String),
    /// The host was asked to compact.
    Requested,
    /// The brief is saved, and follows the host's compaction.
    Owed,
    /// Not now: a later moment may do.
    Deferred,
    /// It would not help.
    HeldBack(String),
}

pub fn goal(typed: &str) -> Option<String> {
    Some(clip(&redact(&printable(typed.trim())), MAX_GOAL_CHARS).into_owned()).filter(|goal| !goal.is_empty())
}

/// For a handoff that no command waits on: the user learns of it by a notice.
pub async fn attempt(scene: &mut Scene, order: Order, occasion: Occasion) -> bool {
    let ending = hand_off(scene, order, occasion).await;
    let is_answered = matches!(ending, Ok(Ending::HandedOff(..) | Ending::Owed));
    match ending {
        Ok(Ending::HandedOff(_, text)) => scene.host.notify(NoticeKind::Finished, text).await,
        Ok(Ending::Parked(_, text)) => scene.host.notify(NoticeKind::Warning, text).await,
        Ok(Ending::Requested | Ending::Owed | Ending::Deferred) => {}
        Ok(Ending::HeldBack(reason)) => hold_back(scene, &reason).await,
        Err(problem) => scene.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(&problem)).await,
    }
    is_answered
}

pub async fn hold_back(scene: &Scene, reason: &str) {
    let is_news = scene.session.borrow_mut().held_back.replace(reason.into()).is_none();
    if is_news {
        journal(scene, Kind::HeldBack, None, reason).await;
        scene.host.notify(NoticeKind::Warning, notices::held_back(reason)).await;
    }
}

pub async fn hand_off(scene: &mut Scene, order: Order, occasion: Occasion) -> Result<Ending> {
    if scene.session.borrow().is_busy(scene.stamp.now_ms) {
        return Ok(Ending::Deferred);
    }
    let writing = Phase::Writing { since_ms: scene.stamp.now_ms };
    let before = std::mem::replace(&mut scene.session.borrow_mut().phase, writing);
    let ending = routes::take(scene, &order, occasion, matches!(before, Phase::Settling { .. })).await;
    {
        let mut session = scene.session.borrow_mut();
        // A route that replaced the context, or a compaction that it started, has moved the phase on.
        if matches!(session.phase, Phase::Writing { .. }) {
            let is_spent = !order.is_users() && matches!(ending, Ok(Ending::Parked(..)) | Err(_));
            session.phase = match before {
                _ if is_spent => Phase::Spent,
                Phase::Writing { .. } => Phase::Watching,
                before => before,
            };
        }
    }
    if let Err(problem) = &ending {
        journal(scene, Kind::Failed, None, &problem.to_string()).await;
    }
    ending
}

/// Why an automatic handoff would not help, as far as the tail shows.
fn futility(scene: &Scene, order: &Order, tail: &Tail) -> Option<String> {
    let session = scene.session.borrow();
    let line = if order.cause == Cause::Overflow { session.gauge.wall()? } else { session.lines()?.handoff };
    (!order.is_users() && tail.tokens() >= percent_of(line, TOO_FULL_PERCENT))
        .then(|| notices::frees_little(tail.tokens()))
}

/// The log explains a handoff, and is no part of it: a failure to write it stops nothing.
pub async fn journal(scene: &Scene, kind: Kind, handoff: Option<&HandoffId>, detail: &str) {
    let event = Event {
        at_ms: scene.stamp.now_ms,
        kind,
        session: scene.session_id().into(),
        handoff: handoff.cloned(),
        detail: detail.into(),
    };
    _ = scene.store.log(&event, &scene.salt(6)).await;
}

/// Logs a handoff that has ended well. Returns as `tidy_up`.
async fn wind_up(scene: &Scene, saved: &Saved, kind: Kind) -> String {
    let reason = saved.manifest.terms.as_ref().map_or("", |terms| &terms.reason);
    journal(scene, kind, Some(&saved.manifest.id), &format!("because {reason}")).await;
    tidy_up(scene, &saved.manifest.id).await
}

/// Removes what has expired. Returns what the store's first handoff adds for the user.
async fn tidy_up(scene: &Scene, id: &HandoffId) -> String {
    _ = scene.store.sweep(SWEPT_PER_HANDOFF).await;
    scene.session.borrow_mut().forget(&Topic::Failure);
    let may_be_first = id.number() == 1 && scene.is_owners();
    match may_be_first && scene.store.create("introduced", String::new()).await == Ok(true) {
        true => notices::where_kept(&scene.situation.host.store_path),
        false => String::new(),
    }
}

fn carriage(scene: &Scene, occasion: Occasion) -> Carriage {
    match occasion {
        Occasion::Compacting if !scene.can(Ability::ReplaceContext) => Carriage::Owed,
        Occasion::Compacted => Carriage::Owed,
        Occasion::Free | Occasion::Compacting => Carriage::Direct,
        Occasion::Parking => Carriage::Parked,
    }
}

fn no_route() -> Problem {
    Problem::new("the host cannot replace its context now")
}
