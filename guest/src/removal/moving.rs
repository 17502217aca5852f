//! Brings one repository's memory into another. No host can rename a folder, so each file is copied.

use crate::history::head::{Head, remove_logs};
use crate::host::problem::Result;
use crate::index;
use crate::store::marks::{Mark, Tenure};
use crate::store::parking::ParkedFilter;
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, SessionName, SessionState, join_links};
use crate::store::usage::ChangeKind;
use crate::text::time::DAY_MS;

#[derive(Default)]
pub struct Moved {
    pub sessions: usize,
    /// These have gone on in the other repository, and have a log in each.
    pub left_behind: usize,
    pub pins: usize,
    pub has_more: bool,
}

/// Moves the project's pins and up to `limit` sessions, beginning with `first` and those that it continues.
pub async fn move_memory(
    from: &Repository,
    to: &Repository,
    first: Option<&SessionName>,
    limit: usize,
) -> Result<Moved> {
    let (mut names, pins) = (from.session_names().await?, from.pins().read().await?);
    if names.is_empty() && pins.is_empty() {
        return Ok(Moved::default());
    }
    to.register().await?;
    to.pins().copy_in(&pins).await?;
    from.store.remove(&from.key("pins")).await?;
    let mut urgent: Vec<SessionName> = from.awaited_sessions().await?;
    if let Some(first) = first {
        let links = from.session(first).state().await?.links;
        urgent.extend(links.into_iter().map(|link| link.session).chain([first.clone()]));
    }
    names.sort_by_key(|name| !urgent.contains(name));

    let mut moved = Moved { pins: pins.len(), ..Moved::default() };
    index::drop_cards(from).await?;
    for name in &names {
        moved.has_more = moved.sessions >= limit && !urgent.contains(name);
        if moved.has_more {
            return Ok(moved);
        }
        match move_session(&from.session(name), &to.session(name)).await? {
            true => moved.sessions += 1,
            false => moved.left_behind += 1,
        }
    }
    if moved.left_behind == 0 {
        for folder in ["index", "changed", "parked", "journal", "shown"] {
            from.store.remove(&from.key(folder)).await?;
        }
    }
    Ok(moved)
}

/// Makes all of a session `to`'s, where it has expired in `from` or has a log in both. Returns whether it was `from`'s.
///
/// Two logs cannot be joined, so both go. The caller has the transcript, from which the session is recorded anew.
pub async fn take_over(from: &Repository, to: &SessionFolder) -> Result<bool> {
    let tenure = to.tenures().await?.into_iter().find(|tenure| tenure.repository == from.fingerprint());
    if let Some(tenure) = tenure {
        let own = Tenure { repository: to.repository.fingerprint(), ..tenure };
        to.replace_mark(Some(Mark::Expired(tenure)), Mark::Expired(own)).await?;
    }
    let Some((_, day)) = to.uses().await?.into_iter().find(|(name, _)| *name == from.name) else {
        return Ok(tenure.is_some());
    };
    let from = from.session(&to.name);
    to.touch().await?;
    to.pins().copy_in(&from.pins().read().await?).await?;
    let earlier = from.state().await?;
    if !earlier.links.is_empty() {
        let join = |state: &mut SessionState| {
            join_links(&mut state.links, earlier.links);
            state.arrivals.retain(|own| earlier.arrivals.iter().all(|other| other.handoff != own.handoff));
            state.arrivals.splice(..0, earlier.arrivals);
            state.first_session = state.first_session.take().or(earlier.first_session);
        };
        to.change_state(join).await?;
    }
    remove_logs(to).await?;
    index::drop_cards(&from.repository).await?;
    remove(&from, day).await?;
    to.marks_now().await.map(|_| true)
}

/// Returns false, and changes nothing, if `to` has a log of its own.
async fn move_session(from: &SessionFolder, to: &SessionFolder) -> Result<bool> {
    let head = Head::read(from, Access::Shared).await?;
    let present = Head::read(to, Access::Shared).await?.filter(|present| present.card.has_text);
    let day = from.last_used_day().await?.unwrap_or(from.store().today());
    match (&head, present) {
        (Some(head), Some(present)) if head.card.has_text && head.card.born != present.card.born => {
            return Ok(false);
        }
        // A move that was cut short has copied it already.
        (_, Some(_)) => {}
        (_, None) => {
            to.mark_used(day.saturating_mul(DAY_MS)).await?;
            remove_logs(to).await?;
            copy_files(from, to).await?;
            for parked in from.repository.waiting(ParkedFilter::WrittenBy(&from.name)).await? {
                to.repository.park(&parked).await?;
            }
            if let Some(head) = head {
                head.write(to, Access::Shared).await?;
            }
        }
    }
    to.note_change(ChangeKind::Used(day * 24)).await?;
    remove(from, day).await.map(|()| true)
}

/// `day` is that of its last use.
async fn remove(folder: &SessionFolder, day: u64) -> Result<()> {
    folder.repository.unpark_all(ParkedFilter::WrittenBy(&folder.name)).await?;
    folder.note_change(ChangeKind::Gone).await?;
    folder.unmark_used(day).await?;
    folder.store().remove(&folder.root()).await
}

/// All but the shared log's head, which makes the copy count.
async fn copy_files(from: &SessionFolder, to: &SessionFolder) -> Result<()> {
    const FOLDERS: [&str; 7] = ["private", "handoffs", "claims", "pins", "proposed", "quoted", "receipt"];
    let store = from.store();
    let mut paths = store.list(&from.root()).await?;
    paths.retain(|path| path != "log.jsonl");
    while let Some(path) = paths.pop() {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        if FOLDERS.contains(&name) || folder == "quoted" {
            paths.extend(store.list(&from.key(&path)).await?.iter().map(|inside| format!("{path}/{inside}")));
        } else if let Some(text) = store.read_text(&from.key(&path)).await? {
            store.write(&to.key(&path), text).await?;
        }
    }
    Ok(())
}
