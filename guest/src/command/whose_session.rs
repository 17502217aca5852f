//! Which session a verb is about. A host always says. A shell may name one, name a transcript, or name neither.

use super::grammar::{Action, TO};
use super::ids;
use super::verb_line::VerbLine;
use crate::history::head::Head;
use crate::host::problem::{Problem, Result};
use crate::index::table::{Flag, Row};
use crate::memory::sessions;
use crate::session::Workspace;
use crate::setup::internal::{CommandFlag, TranscriptChange};
use crate::store::session::Access;

/// Afterwards the workspace's session is the one that is meant, and its transcript is not known to be another's.
pub async fn settle(workspace: &mut Workspace, line: &VerbLine<'_>) -> Result<()> {
    let (action, has_store) = (line.verb.action, workspace.settings.store_problem.is_none());
    // With a guessed transcript, a short id that passed for a new name would get another session's conversation.
    let means_recorded_session = CommandFlag::IsNewestTranscript.holds_in(&workspace.situation.host)
        || matches!(action, Action::Pin | Action::Unpin | Action::Forget | Action::Recall | Action::Log);
    if has_store && means_recorded_session {
        complete_short_id(workspace).await?;
    }
    if has_store
        && workspace.drop_foreign_transcript().await?
        && matches!(action, Action::Now | Action::Write)
    {
        return Err(Problem::new("this folder's newest transcript is not that session's: name its file"));
    }
    match action {
        Action::Now | Action::Review | Action::Write => workspace.identify_transcript().await,
        Action::Export => {
            workspace.identify_transcript().await?;
            if line.has(&TO) { prefer_record_to_guess(workspace).await } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

/// `--session` may give an id as `sessions` has shortened it. The start of a name that somebody chose is a new name.
async fn complete_short_id(workspace: &mut Workspace) -> Result<()> {
    if !workspace.situation.is_shell()
        || workspace.session_id.is_empty()
        || !workspace.own.marks().await?.is_empty()
    {
        return Ok(());
    }
    let mut found =
        sessions::named(workspace.source(), workspace.repository(), &workspace.session_id).await?;
    found.retain(|session| session.short_id != session.card.session);
    if let Some(session) = ids::only_one(found)? {
        (workspace.session_id, workspace.own) = (session.card.session, session.folder);
    }
    Ok(())
}

/// A file goes to other people, so the folder's newest transcript is used only where it is surely the session's.
async fn prefer_record_to_guess(workspace: &mut Workspace) -> Result<()> {
    if !CommandFlag::IsNewestTranscript.holds_in(&workspace.situation.host) {
        return Ok(());
    }
    if workspace.stamp.session.is_empty() {
        return choose_later_session(workspace).await;
    }
    let place = Head::read(&workspace.own, Access::Shared).await?.and_then(|head| head.place());
    workspace
        .situation
        .transcript
        .take_if(|transcript| !place.is_some_and(|place| place.cursor.is_in(transcript)));
    Ok(())
}

/// Turns to the folder's latest recorded session, if that was active after the newest transcript changed. A shell finds
/// no transcript of Hermes', and a host may have deleted one.
async fn choose_later_session(workspace: &mut Workspace) -> Result<()> {
    let repository = workspace.repository().clone();
    let index = sessions::index(workspace.source(), &repository).await?;
    let is_candidate = |row: &Row| row.is_listed() && row.is_here(&repository) && !row.has(Flag::Gateway);
    let change = TranscriptChange::read(&workspace.situation.host);
    if let Some(latest) = index.sessions().into_iter().find(is_candidate)
        && latest.name() != workspace.own.name
        && change.is_none_or(|change| change.at_ms < latest.active_ms())
    {
        (workspace.session_id, workspace.own) = (latest.id().into(), repository.session(&latest.name()));
        workspace.situation.transcript = None;
    }
    Ok(())
}
