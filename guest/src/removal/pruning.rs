//! Erases what the user names. Marks stay behind, so that nothing records it again.

use crate::history::Card;
use crate::history::fork_points;
use crate::history::head::Head;
use crate::host::problem::Result;
use crate::index;
use crate::store::marks::Mark;
use crate::store::parking::ParkedFilter;
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder};
use crate::store::usage::ChangeKind;

/// Erases one session, also from any other repository that it was resumed in. Returns its card, if that was sound.
///
/// The index keeps the hashes of its words until its next step.
pub async fn prune_session(folder: &SessionFolder) -> Result<Option<Card>> {
    let head = Head::read(folder, Access::Shared).await?;
    // Erasing is how a full disk gets room, so the marks may have to wait until it has.
    let is_marked = leave_marks(folder, head.as_ref()).await.is_ok();
    erase_elsewhere(folder, head.as_ref()).await?;
    erase(folder).await?;
    if !is_marked {
        leave_marks(folder, head.as_ref()).await?;
    }
    Ok(head.map(|head| head.card))
}

async fn leave_marks(folder: &SessionFolder, head: Option<&Head>) -> Result<()> {
    folder.add_mark(Mark::Pruned(head.map_or(0, |head| head.card.opening_fingerprint))).await?;
    match head {
        Some(head) => fork_points::announce_pruned(&folder.repository, head).await,
        None => Ok(()),
    }
}

/// Where the session was resumed, its handoffs hold what it said here.
async fn erase_elsewhere(folder: &SessionFolder, head: Option<&Head>) -> Result<()> {
    let Some(opening) = head.map(|head| head.card.opening_fingerprint).filter(|opening| *opening != 0) else {
        return Ok(());
    };
    for (name, _) in folder.uses().await?.iter().filter(|(name, _)| *name != folder.repository.name) {
        let elsewhere = folder.repository.other(name).session(&folder.name);
        if Head::read(&elsewhere, Access::Shared)
            .await?
            .is_some_and(|head| head.card.opening_fingerprint == opening)
        {
            erase(&elsewhere).await?;
        }
    }
    Ok(())
}

/// The session's own folder goes last, so that a `prune` that was cut short can be given again.
async fn erase(folder: &SessionFolder) -> Result<()> {
    let (repository, store) = (&folder.repository, folder.store());
    let is_noted = folder.note_change(ChangeKind::Pruned).await.is_ok();
    index::drop_cards(repository).await?;
    repository.unpark_all(ParkedFilter::WrittenBy(&folder.name)).await?;
    folder.marks_now().await?;
    for later in folder.continued_by().await? {
        store.remove(&repository.session(&later).quoted()).await?;
    }
    store.remove(&folder.root()).await?;
    unmark_last_use(folder).await?;
    if is_noted { Ok(()) } else { folder.note_change(ChangeKind::Pruned).await }
}

/// The files that note a use are named for the repository.
async fn unmark_last_use(folder: &SessionFolder) -> Result<()> {
    match folder.last_used_day().await? {
        Some(day) => folder.unmark_used(day).await,
        None => Ok(()),
    }
}

/// Erases every session of a repository, with its pins, its index and its journal.
pub async fn prune_repository(repository: &Repository) -> Result<()> {
    let mut unmarked = Vec::new();
    let folders: Vec<_> =
        repository.session_names().await?.iter().map(|name| repository.session(name)).collect();
    for folder in &folders {
        let head = Head::read(folder, Access::Shared).await?;
        let is_marked = leave_marks(folder, head.as_ref()).await.is_ok();
        erase_elsewhere(folder, head.as_ref()).await?;
        if !is_marked {
            unmarked.push((folder, head));
        }
    }
    // Its path stays, since the repository is still known by it.
    let inside = repository.store.list(&repository.root()).await?;
    for name in inside.iter().filter(|name| *name != "path") {
        repository.store.remove(&repository.key(name)).await?;
    }
    for (folder, head) in unmarked {
        leave_marks(folder, head.as_ref()).await?;
    }
    for folder in &folders {
        unmark_last_use(folder).await?;
    }
    Ok(())
}

/// Erases every repository, and where each was. Settings and marks stay.
pub async fn prune_store(any: &Repository) -> Result<()> {
    for repository in any.all().await? {
        prune_repository(&repository).await?;
    }
    for folder in ["repositories", "paths", "ids", "days"] {
        any.store.remove(folder).await?;
    }
    Ok(())
}
