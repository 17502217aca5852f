//! Erases the sessions that have not been used for as long as `retain` says. They can be imported again.

use crate::history::head::Head;
use crate::host::problem::{Problem, Result};
use crate::index::{self, update::Effort};
use crate::store::lease::{Lease, WHOLE_STORE};
use crate::store::marks::{Mark, Tenure};
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{Access, SessionFolder, SessionName};
use crate::store::usage::ChangeKind;
use std::collections::btree_map::{BTreeMap, Entry};

/// What came of a sweep, in which one failure does not stop the rest.
#[derive(Default)]
pub struct Swept {
    pub sessions: usize,
    pub has_more: bool,
    pub problem: Option<Problem>,
}

/// Erases up to `limit` expired sessions unasked, unless another process is at it. Returns whether more are left.
pub async fn sweep_if_due(any: &Repository, limit: usize, salt: &str) -> Result<bool> {
    let Some(day) = confirmed_day(any).await? else { return Ok(false) };
    let Some(lease) = Lease::take(&any.store, WHOLE_STORE, salt).await? else { return Ok(false) };
    let swept = sweep(any, day, limit, Effort::SMALL, salt).await;
    let swept = lease.release(&any.store).await.and(swept)?;
    swept.problem.map_or(Ok(swept.has_more), Err)
}

/// The day that a sweep which nobody asked for goes by: the last one of use before today.
///
/// So one turn under a clock that is far ahead erases nothing early. It also notes today as a day of use.
async fn confirmed_day(any: &Repository) -> Result<Option<u64>> {
    let (days, today) = (any.store.days_of_use().await?, any.store.today());
    if !days.is_empty() && !days.contains(&today) {
        any.store.note_today().await?;
    }
    let has_expired = |day: &u64| days.first().is_some_and(|first| any.has_expired(*first, *day));
    Ok(days.iter().copied().rfind(|day| *day < today).filter(has_expired))
}

/// Deals with up to `limit` sessions, of any repository, that had expired on the day `as_of`. `salt` must be new.
pub async fn sweep(any: &Repository, as_of: u64, limit: usize, effort: Effort, salt: &str) -> Result<Swept> {
    let (mut swept, mut left) = (Swept::default(), limit);
    let mut awaited: BTreeMap<RepositoryName, Vec<SessionName>> = BTreeMap::new();
    for day in any.store.days_of_use().await?.into_iter().filter(|day| any.has_expired(*day, as_of)) {
        let mut is_cleared = true;
        for (repository, name) in any.store.last_used_on(day).await? {
            swept.has_more = left == 0;
            if swept.has_more {
                break;
            }
            let folder = any.other(&repository).session(&name);
            let awaited = match awaited.entry(repository) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(folder.repository.awaited_sessions().await?),
            };
            match expire(&folder, day, awaited.contains(&name)).await {
                Ok(was_erased) => {
                    (swept.sessions, left) = (swept.sessions + usize::from(was_erased), left - 1)
                }
                Err(problem) => (swept.problem, is_cleared) = (Some(problem), false),
            }
        }
        if swept.has_more {
            break;
        }
        if is_cleared {
            any.store.remove_day(day).await?;
        }
    }
    // Nobody may ever open these repositories again.
    for repository in awaited.keys().map(|name| any.other(name)).filter(Repository::has_index) {
        index::drop_cards(&repository).await?;
        index::update::catch_up(&repository, effort, &[], salt).await?;
    }
    Ok(swept)
}

/// Returns whether it erased the session.
async fn expire(folder: &SessionFolder, day: u64, is_awaited: bool) -> Result<bool> {
    let store = folder.store();
    if is_awaited {
        folder.mark_used(store.now_ms).await?;
    }
    let is_due = folder.last_used_day().await? <= Some(day);
    let is_erased = is_due && !store.list(&folder.root()).await?.is_empty();
    if is_erased {
        note_tenure(folder).await?;
        folder.note_change(ChangeKind::Gone).await?;
        store.remove(&folder.root()).await?;
    }
    if is_due {
        remove_passing_marks(folder).await?;
    }
    folder.remove_from_day(day).await?;
    Ok(is_erased)
}

/// So that only this repository imports it again, wherever that has moved to and whatever has taken its path.
async fn note_tenure(folder: &SessionFolder) -> Result<()> {
    let can_be_imported = |head: &Head| head.card.has_text && head.card.history_digest.is_none();
    let Some(head) = Head::read(folder, Access::Shared).await?.filter(can_be_imported) else { return Ok(()) };
    let repository = folder.repository.fingerprint();
    let earlier = folder.tenures().await?.into_iter().find(|tenure| tenure.repository == repository);
    let (from_ms, to_ms) = (head.card.started_ms, head.card.active_ms);
    folder
        .replace_mark(earlier.map(Mark::Expired), Mark::Expired(Tenure { repository, from_ms, to_ms }))
        .await
}

async fn remove_passing_marks(folder: &SessionFolder) -> Result<()> {
    let is_held_elsewhere = folder.uses().await?.iter().any(|(name, _)| *name != folder.repository.name);
    let is_passing = |mark: &Mark| match mark {
        Mark::Used(repository, _) => *repository == folder.repository.name,
        other => !other.is_lasting() && !is_held_elsewhere,
    };
    let marks = folder.marks().await?;
    if marks.iter().all(is_passing) {
        return folder.store().remove(&folder.marks_folder()).await;
    }
    for mark in marks.iter().filter(|mark| is_passing(mark)) {
        folder.remove_mark(mark).await?;
    }
    Ok(())
}
