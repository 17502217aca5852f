//! Keeps the store in order, in steps whose size does not grow with it: migration, then expiry, then the index.

use super::import;
use crate::host::extensions::OtherEffect;
use crate::host::problem::Result;
use crate::index::upkeep::{self as index, Effort};
use crate::migration::Migration;
use crate::session::Workspace;
use crate::setup::internal::UpkeepPurpose;
use crate::store::lease::Lease;
use crate::upkeep::expiry;
use crate::wit::{NoticeKind, Pair};
use crate::wording::notices;

/// The next prompt may wait for the step that is under way, so steps are small and a turn has several.
const MAX_STEPS_PER_TURN: u32 = 16;
const CHAINS_PER_STEP: usize = 2;
const EXPIRED_PER_STEP: usize = 8;
/// A driver ends a task at 100,000 effects.
const CHAINS_IN_A_SHELL: usize = 1_000;

/// Takes a step at the end of a turn. Returns whether another should follow.
pub async fn after_turn(workspace: &Workspace) -> bool {
    let recorder = workspace.session.borrow().recorder.clone();
    let steps = recorder.borrow().upkeep_steps.unwrap_or(0) + 1;
    let goes_on = step_or_journal(workspace).await && steps < MAX_STEPS_PER_TURN;
    recorder.borrow_mut().upkeep_steps = Some(if goes_on { steps } else { 0 });
    goes_on
}

/// Returns whether more is to do. A failure only goes into the journal, since a later step tries again.
pub async fn step_or_journal(workspace: &Workspace) -> bool {
    let outcome = step(workspace).await;
    let has_more = outcome == Ok(true);
    workspace.journal_failure(outcome.map(drop)).await;
    has_more
}

async fn step(workspace: &Workspace) -> Result<bool> {
    let (repository, store, salt) = (workspace.repository(), workspace.store(), workspace.salt(8));
    let migration = Migration::begin(repository, &workspace.settings).await?;
    let expired_on = expiry::confirmed_day(repository).await?;
    if (migration.is_some() || expired_on.is_some())
        && let Some(lease) = Lease::take(store, "store", &salt).await?
    {
        let outcome = match (migration, expired_on) {
            (Some(migration), _) => migration.step(CHAINS_PER_STEP).await.map(|_| true),
            (None, day) => sweep(workspace, day.unwrap_or(0)).await,
        };
        if lease.release(store).await.and(outcome)? {
            return Ok(true);
        }
    }
    let recorder = workspace.session.borrow().recorder.clone();
    let has_closed_piece = std::mem::take(&mut recorder.borrow_mut().has_closed_piece);
    if !has_closed_piece && !index::is_due(repository).await? {
        return Ok(false);
    }
    let effort = if workspace.situation.is_shell() { Effort::LARGE } else { Effort::SMALL };
    let has_more = index::catch_up(repository, effort, &[], &workspace.salt_for("index", 8)).await?;
    recorder.borrow_mut().has_closed_piece |= has_more;
    Ok(has_more)
}

async fn sweep(workspace: &Workspace, as_of: u64) -> Result<bool> {
    let swept =
        expiry::sweep(workspace.repository(), as_of, EXPIRED_PER_STEP, Effort::SMALL, &workspace.salt(8))
            .await?;
    swept.problem.map_or(Ok(swept.has_more), Err)
}

/// Migrates as much as a command may. Returns whether any of format 1 is left.
pub async fn migrate_for_command(workspace: &Workspace) -> Result<bool> {
    let Some(migration) = Migration::begin(workspace.repository(), &workspace.settings).await? else {
        return Ok(false);
    };
    migration.step(if workspace.situation.is_shell() { CHAINS_IN_A_SHELL } else { 4 * CHAINS_PER_STEP }).await
}

/// Handles the moment `upkeep`.
pub async fn on_upkeep(workspace: &Workspace, fields: &[Pair]) {
    match large_step(workspace, fields).await {
        Ok(true) => workspace.host.suggest(OtherEffect::UpkeepAgain.into()).await,
        Ok(false) => {}
        Err(problem) => workspace.host.notify(NoticeKind::Failed, problem.to_string()).await,
    }
}

/// Works towards a store that is migrated, and indexed in every repository. Returns whether more is to do.
async fn large_step(workspace: &Workspace, fields: &[Pair]) -> Result<bool> {
    let Workspace { settings, situation, .. } = workspace;
    if let Some(problem) = &settings.store_problem {
        return Err(problem.clone());
    }
    if migrate_for_command(workspace).await? {
        return Ok(true);
    }
    match UpkeepPurpose::read(fields) {
        Some(UpkeepPurpose::Import { earlier_clone }) => {
            return import::begin(workspace, earlier_clone).await;
        }
        _ if index_all(workspace).await? => return Ok(true),
        Some(UpkeepPurpose::Install) if settings.records() => {
            let text = notices::recording(&situation.host.store_path, settings.retained_days);
            workspace.host.notify(NoticeKind::Info, text).await;
        }
        _ => {}
    }
    Ok(false)
}

/// Returns whether more is to do.
async fn index_all(workspace: &Workspace) -> Result<bool> {
    for repository in workspace.repository().all().await? {
        let is_due = index::is_due(&repository).await?
            || (repository.name == workspace.repository().name && !repository.changes().await?.is_empty());
        if is_due && index::catch_up(&repository, Effort::LARGE, &[], &workspace.salt(8)).await? {
            return Ok(true);
        }
    }
    Ok(false)
}
