//! How a fork comes by the marks of the session that it copies.
//!
//! A fork has a new id and the same rows: from the first prompt on or, in Claude Code, from the latest compaction on.
//! Each such start names a folder of marks. A session writes there once it has anything that a fork must inherit, and a
//! fork looks there.

use super::head::Head;
use super::opening::Opening;
use super::{Source, forks};
use crate::host::problem::Result;
use crate::store::marks::{Gap, Mark};
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, SessionName};

/// `start` is an opening's fingerprint, or the time of a compaction. The folder has only marks.
fn copies_from(start: u64, repository: &Repository) -> SessionFolder {
    repository.session(&SessionName::of(&format!("\nopening {start:x}")))
}

/// Without a time, too many conversations begin alike.
fn start_of(opening: &Opening) -> Option<u64> {
    opening.compacted_ms.or(opening.at_ms.map(|_| opening.fingerprint))
}

/// Every start from which a fork may copy the session with this head.
fn starts_in(head: &Head) -> Vec<u64> {
    let compactions = head.place().map(|place| place.compactions).unwrap_or_default();
    compactions.into_iter().chain(Some(head.card.opening).filter(|opening| *opening != 0)).collect()
}

async fn add_marks(repository: &Repository, starts: &[u64], mark: Mark) -> Result<()> {
    for start in starts {
        copies_from(*start, repository).add_mark(mark.clone()).await?;
    }
    Ok(())
}

/// Lets a fork find this session, wherever it starts.
pub async fn announce(source: Source<'_>) -> Result<()> {
    let opening = Opening::read(source).await?;
    // This session may be a fork itself, and none adopts anything once it is announced.
    forks::adopt(source, &opening).await?;
    announce_start(source.own, &opening).await?;
    announce_recorded_starts(source.own).await
}

pub(super) async fn announce_start(own: &SessionFolder, opening: &Opening) -> Result<()> {
    announce_at(own, start_of(opening).as_slice()).await
}

/// As `announce`, for a caller that has no access to the transcript.
pub(super) async fn announce_recorded_starts(own: &SessionFolder) -> Result<()> {
    announce_at(own, &Head::read(own, Access::Shared).await?.as_ref().map(starts_in).unwrap_or_default())
        .await
}

pub(super) async fn announce_at(own: &SessionFolder, starts: &[u64]) -> Result<()> {
    add_marks(&own.repository, starts, Mark::SameAs(own.name.clone())).await
}

/// Keeps a fork of the session with this head from being stored.
pub async fn announce_pruned(repository: &Repository, head: &Head) -> Result<()> {
    add_marks(repository, &starts_in(head), Mark::Pruned(head.card.opening)).await
}

/// The sessions that have announced the start which this transcript has.
pub(super) async fn relatives(repository: &Repository, opening: &Opening) -> Result<Vec<SessionName>> {
    let Some(start) = start_of(opening) else { return Ok(Vec::new()) };
    let marks = copies_from(start, repository).marks().await?.into_iter();
    Ok(marks.filter_map(|mark| if let Mark::SameAs(name) = mark { Some(name) } else { None }).collect())
}

/// Gives a fork the gaps of what it copies and, if it `may_be_pruned`, that mark. Returns whether it got that mark.
pub async fn inherit(source: Source<'_>, opening: &Opening, may_be_pruned: bool) -> Result<bool> {
    let (own, repository) = (source.own, &source.own.repository);
    let mut marks = match start_of(opening) {
        Some(start) => copies_from(start, repository).marks().await?,
        None => Vec::new(),
    };
    // A session that is not being recorded announces no compaction, but its brief names it.
    if let Some(id) = opening.handoff().filter(|_| opening.compacted_ms.is_some()) {
        marks
            .extend(repository.session(&id.session()).pruned_openings().await?.into_iter().map(Mark::Pruned));
        marks.push(Mark::SameAs(id.session()));
    }
    let mut is_pruned = false;
    for mark in marks {
        match mark {
            Mark::Pruned(_) if may_be_pruned => {
                own.add_mark(Mark::Pruned(opening.fingerprint)).await?;
                is_pruned = true;
            }
            Mark::SameAs(original) if original != own.name => {
                for gap in repository.session(&original).gaps().await? {
                    own.add_mark(Mark::Gap(Gap { to_ms: gap.to_ms.min(source.now_ms()), ..gap })).await?;
                }
            }
            _ => {}
        }
    }
    Ok(is_pruned)
}
