//! Keeps the store in order, in steps whose size does not grow with it: migration, then expiry, then the index.

use super::import;
use crate::host::extensions::OtherEffect;
use crate::host::problem::Result;
use crate::index::{self, update::Effort};
use crate::migration::Migration;
use crate::removal::expiry;
use crate::session::Workspace;
use crate::setup::internal::UpkeepPurpose;
use crate::store::lease::{Lease, WHOLE_STORE};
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
    let recorder = workspace.recorder();
    let steps = recorder.upkeep_steps().unwrap_or(0) + 1;
    let goes_on = step_or_journal(workspace).await && steps < MAX_STEPS_PER_TURN;
    recorder.set_upkeep_steps(if goes_on { steps } else { 0 });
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
    let (repository, salt) = (workspace.repository(), workspace.salt(8));
    let has_more = match Migration::begin(repository, &workspace.settings).await? {
        Some(migration) => migrate_a_little(workspace, migration).await?,
        None => expiry::sweep_if_due(repository, EXPIRED_PER_STEP, &salt).await?,
    };
    if has_more {
        return Ok(true);
    }
    let recorder = workspace.recorder();
    if !recorder.take_closed_piece() && !index::update::is_due(repository).await? {
        return Ok(false);
    }
    let effort = Effort::of(&workspace.situation);
    let has_more = index::update::catch_up(repository, effort, &[], &workspace.salt_for("index", 8)).await?;
    if has_more {
        recorder.note_closed_piece();
    }
    Ok(has_more)
}

/// Returns false if another process is at it.
async fn migrate_a_little(workspace: &Workspace, migration: Migration) -> Result<bool> {
    let store = workspace.store();
    let Some(lease) = Lease::take(store, WHOLE_STORE, &workspace.salt(8)).await? else { return Ok(false) };
    let outcome = migration.step(CHAINS_PER_STEP).await;
    lease.release(store).await.and(outcome).map(|_| true)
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
        let is_due = index::update::is_due(&repository).await?
            || (repository.name == workspace.repository().name && !repository.changes().await?.is_empty());
        if is_due && index::update::catch_up(&repository, Effort::LARGE, &[], &workspace.salt(8)).await? {
            return Ok(true);
        }
    }
    Ok(false)
}
