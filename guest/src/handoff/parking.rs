//! Leaves a handoff for another session to take.

use super::compose::Written;
use super::prompting::draft;
use super::{HandoffResult, wind_up};
use crate::history::pruned;
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;
use crate::store::journal::JournalKind;
use crate::store::parking::Parked;
use crate::wording::notices;

/// `excuse` says why no better route was taken. Nobody may take what a gateway's user wrote, so that is only saved.
pub async fn park(workspace: &Workspace, written: &Written, excuse: Option<String>) -> Result<HandoffResult> {
    let (handoff, is_private) = (&written.handoff, !workspace.situation.runs_for_owner());
    let id = handoff.id.to_string();
    if !written.is_stored {
        return Err(Problem::new(notices::PRUNED_IS_NOT_STORED));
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
        let pruned_before = workspace.own.pruned_openings().await?;
        workspace.repository().park(&parked).await?;
        pruned::undo_if_pruned_since(&workspace.own, &pruned_before).await?;
    }
    if excuse.is_some() {
        draft(&workspace.host, &workspace.situation, &notices::take_command(&id)).await;
    }
    let text = excuse.unwrap_or_default() + &notices::parked(&id, is_private);
    Ok(HandoffResult::Parked(
        handoff.id.clone(),
        text + &wind_up(workspace, handoff, JournalKind::Parked).await,
    ))
}
