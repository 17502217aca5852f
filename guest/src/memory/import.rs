//! Records the sessions from before Baton, and brings along the memory of an earlier clone.

use crate::history::head::Head;
use crate::history::{Log, LogUpdate, Purpose, pruned};
use crate::host::problem::{Problem, Result};
use crate::removal::moving::{move_memory, take_over};
use crate::session::Workspace;
use crate::settings::{Layer, Setting};
use crate::setup::internal::{CommandEffect, PastSession};
use crate::store::marks::Mark;
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder};
use crate::transcript::cursor::CHUNK_BYTES;
use crate::wit::NoticeKind;
use crate::wording::notices;

/// A driver ends a task at 100,000 effects.
const MOVED_AT_ONCE: usize = 1_000;

/// Fails if nothing may be imported here. With the id of a repository, moves its memory here, and returns whether more is left.
pub async fn begin(workspace: &Workspace, from: Option<&str>) -> Result<bool> {
    let (host, here) = (&workspace.host, workspace.repository());
    if !workspace.settings.records() {
        return Err(Problem::new(notices::IMPORT_WHILE_OFF));
    }
    let Some(from) = from else { return Ok(false) };
    let from = here.with_id(from).await?;
    if from.name == here.name {
        return Err(Problem::new("that is this repository's own id"));
    }
    let moved = move_memory(&from, here, None, MOVED_AT_ONCE).await?;
    host.notify(NoticeKind::Info, notices::moved(moved.sessions, moved.pins, moved.left_behind)).await;
    Ok(moved.has_more)
}

/// Records a past session to its end.
pub async fn on_import(workspace: &Workspace, changed_ms: u64, past: PastSession<'_>) {
    let (settings, host) = (&workspace.settings, &workspace.host);
    if let Some(problem) = &settings.store_problem {
        return host.notify(NoticeKind::Failed, notices::not_recorded(problem)).await;
    }
    // The file of one subfolder or worktree keeps only that one's sessions out.
    if settings.source(Setting::Remember) == Layer::Project {
        return;
    }
    if !settings.records() {
        return host.notify(NoticeKind::Failed, notices::IMPORT_WHILE_OFF.into()).await;
    }
    match import(workspace, changed_ms, past).await {
        Ok(true) => host.suggest(CommandEffect::Imported.into()).await,
        Ok(false) => {}
        // Only a failure stops the import of the other sessions.
        Err(problem) if problem.is_in_transcript() => {
            let name =
                workspace.situation.transcript.as_ref().map_or(&workspace.session_id, |each| &each.name);
            host.notify(NoticeKind::Warning, notices::not_imported(name, &problem)).await
        }
        Err(problem) => host.notify(NoticeKind::Failed, notices::not_recorded(&problem)).await,
    }
}

/// Returns whether it added any text.
async fn import(workspace: &Workspace, changed_ms: u64, past: PastSession<'_>) -> Result<bool> {
    let (source, own) = (workspace.source(), &workspace.own);
    if !belongs_here(workspace, past).await? || !has_news(workspace, changed_ms).await? {
        return Ok(false);
    }
    let has_expired = !own.is_retained().await?;
    let mut update = LogUpdate::new(source, changed_ms).await?;

    let mut log = update.shared_log(None, Purpose::Recording).await?;
    while log.access.is_some() && log.has_more {
        log.advance(&update, CHUNK_BYTES).await?;
    }
    let adds_text =
        |log: &Log| log.access.is_some() && !log.ledger.is_empty() && (log.has_grown() || has_expired);
    if !adds_text(&log) {
        return Ok(false);
    }
    log.save(&update).await.map(|()| true)
}

/// A session is its folder's, unless it was pruned or a repository has had it on record. It tells why one is left out.
async fn belongs_here(workspace: &Workspace, past: PastSession<'_>) -> Result<bool> {
    let (here, own, ran_here) = (workspace.repository(), &workspace.own, !past.ran_elsewhere);
    if own.marks().await?.is_empty() {
        return Ok(ran_here);
    }
    let mut is_taken_over = false;
    if let Some(id) = past.earlier_clone {
        is_taken_over = take_over(&here.with_id(id).await?, own).await?;
    }
    if ran_here && let Some(bare) = here.of_bare_folder(&workspace.situation).await? {
        take_over(&bare, own).await?;
    }
    let has_expired_here = own.tenures().await?.iter().any(|tenure| tenure.repository == here.fingerprint());
    if !(ran_here || has_expired_here || is_taken_over) {
        return Ok(false);
    }
    let cause = match pruned::is_pruned(workspace.source()).await? {
        true => Some(notices::SKIPPED_PRUNED.into()),
        false if has_expired_here || own.last_used_day().await?.is_some() => None,
        false => other_holder(own).await?.map(|holder| notices::skipped_held(&holder.name.to_string())),
    };
    let Some(cause) = cause else { return Ok(true) };
    workspace.host.notify(NoticeKind::Info, cause).await;
    Ok(false)
}

/// Another repository that has the session on record, or had until it expired.
async fn other_holder(own: &SessionFolder) -> Result<Option<Repository>> {
    for (name, _) in own.uses().await? {
        let other = own.repository.other(&name);
        if Head::read(&other.session(&own.name), Access::Shared).await?.is_some() {
            return Ok(Some(other));
        }
    }
    for tenure in own.tenures().await? {
        let mut all = own.repository.all().await?.into_iter();
        match all.find(|other| other.fingerprint() == tenure.repository) {
            Some(other) => return Ok(Some(other)),
            // After `prune --store`, nobody could name that repository to get the session back.
            None => own.remove_mark(&Mark::Expired(tenure)).await?,
        }
    }
    Ok(None)
}

/// Whether the transcript may hold more than is on record.
async fn has_news(workspace: &Workspace, changed_ms: u64) -> Result<bool> {
    let (source, own) = (workspace.source(), &workspace.own);
    let Some(head) = Head::read(own, Access::Shared).await? else { return Ok(true) };
    let (Some(place), true) = (head.place(), own.is_retained().await?) else { return Ok(true) };
    match place.cursor.is_in(source.transcript()?) {
        true => Ok(!place.cursor.is_at_end(source.host).await?),
        // Its host gives the same rows under another name.
        false => Ok(changed_ms > head.card.saved_ms || head.card.is_working),
    }
}
