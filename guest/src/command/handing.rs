//! `now` and `write`: handing work on.

use super::Reply;
use crate::handoff::{self, AllowedRoutes, Ending};
use crate::history::{self, Position};
use crate::host::problem::{Problem, Result};
use crate::recall::index::index_all;
use crate::session::{Cause, Order, Phase, Workspace};
use crate::watch;
use crate::wording::notices;
use serde_json::json;

pub async fn now(workspace: &mut Workspace, goal: &str) -> Result<Reply> {
    // A host that is asked to compact an empty session reports only its own error.
    if Position::find(workspace.source()).await?.head.is_none()
        && history::opening(workspace.source()).await?.is_empty()
    {
        return Err(Problem::new(notices::NOTHING_YET));
    }
    let ending = handoff::hand_off(
        workspace,
        Order { cause: Cause::Command, goal: handoff::goal(goal) },
        AllowedRoutes::Any,
    )
    .await?;
    watch::show_status(workspace).await;
    report(workspace.session.borrow().phase(), ending)
}

pub async fn write(workspace: &mut Workspace) -> Result<Reply> {
    let ending = handoff::hand_off(workspace, Order::because(Cause::Command), AllowedRoutes::Parking).await?;
    if workspace.situation.is_shell() {
        _ = index_all(&workspace.store, &workspace.salt(8)).await;
    }
    report(workspace.session.borrow().phase(), ending)
}

fn report(phase: &Phase, ending: Ending) -> Result<Reply> {
    let is_awaited = matches!(phase, Phase::AwaitingCompaction { .. });
    let (state, id, text) = match ending {
        Ending::HandedOff(id, text) => ("handed-off", Some(id), text),
        Ending::Parked(id, text) => ("parked", Some(id), text),
        Ending::Requested | Ending::Due if is_awaited => {
            ("requested", None, "Baton will hand off as soon as the host lets it.".into())
        }
        // The compaction has run, and has told the user how it went.
        Ending::Requested | Ending::Due => ("requested", None, String::new()),
        Ending::Deferred => return Err(Problem::new("a handoff is under way already")),
        Ending::HeldBack(reason) => return Err(Problem::new(reason)),
    };
    Ok(Reply::new(text, json!({ "state": state, "id": id.map(|id| id.to_string()) })))
}
