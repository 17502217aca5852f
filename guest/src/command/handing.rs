//! `now` and `write`: handing work on.

use super::Reply;
use crate::handoff::{self, HandoffResult, Occasion};
use crate::history::head::Head;
use crate::history::opening::TranscriptOpening;
use crate::host::problem::{Problem, Result};
use crate::session::{Cause, Order, Phase, Workspace};
use crate::store::session::Access;
use crate::watch;
use crate::wording::notices;
use serde_json::json;

pub async fn now(workspace: &mut Workspace, goal: &str) -> Result<Reply> {
    // A brief gives the goal as the user's own words.
    if !goal.trim().is_empty() && workspace.situation.is_agents_shell() {
        return Err(Problem::new(notices::only_the_user_may("/baton now GOAL")));
    }
    // A host that is asked to compact an empty session reports only its own error.
    let is_stored = workspace.own.last_used_day().await?.is_some()
        && (workspace.own.state().await?.last_handoff.is_some()
            || Head::read(&workspace.own, Access::Shared).await?.is_some_and(|head| head.card.has_text));
    if !is_stored && TranscriptOpening::read(workspace.source()).await?.ledger.is_empty() {
        return Err(Problem::new(notices::NOTHING_YET));
    }
    let ending = handoff::hand_off(
        workspace,
        Order { cause: Cause::Command, goal: handoff::goal(goal) },
        Occasion::AtRest,
    )
    .await?;
    watch::show_status(workspace).await;
    report(workspace.session.borrow().phase(), ending)
}

pub async fn write(workspace: &mut Workspace) -> Result<Reply> {
    let ending = handoff::hand_off(workspace, Order::because(Cause::Command), Occasion::Writing).await?;
    report(workspace.session.borrow().phase(), ending)
}

fn report(phase: &Phase, ending: HandoffResult) -> Result<Reply> {
    let is_awaited = matches!(phase, Phase::AwaitingCompaction { .. });
    let (state, id, text) = match ending {
        HandoffResult::HandedOff(id, text) => ("handed-off", Some(id), text),
        HandoffResult::Parked(id, text) => ("parked", Some(id), text),
        HandoffResult::Requested | HandoffResult::Due if is_awaited => {
            ("requested", None, "Baton will hand off as soon as the host lets it.".into())
        }
        // The compaction has run, and has told the user how it went.
        HandoffResult::Requested | HandoffResult::Due => ("requested", None, String::new()),
        HandoffResult::Deferred | HandoffResult::Unsaved => {
            return Err(Problem::new("a handoff is under way already"));
        }
        HandoffResult::HeldBack(reason) => return Err(Problem::new(reason)),
    };
    Ok(Reply::new(text, json!({ "state": state, "id": id.map(|id| id.to_string()) })))
}
