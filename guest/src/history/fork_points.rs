//! How a fork comes by the marks of the session that it copies.
//!
//! A fork has a new id and the same rows: from the first prompt on or, in Claude Code, from the latest compaction on.
//! Each such start names a folder of marks. A session writes there once it has anything that a fork must inherit, and a
//! fork looks there.

use super::head::Head;
use super::opening::TranscriptOpening;
use super::{Source, forks};
use crate::host::problem::Result;
use crate::store::marks::{Gap, Mark};
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, SessionName};

/// A place from which a fork may copy a session: an opening's fingerprint, or the time of a compaction.
#[derive(Clone, Copy)]
pub(super) struct ForkPoint(pub u64);

impl ForkPoint {
    /// None without a time, since too many conversations begin alike.
    fn of(opening: &TranscriptOpening) -> Option<Self> {
        opening.compacted_ms.or(opening.at_ms.map(|_| opening.fingerprint)).map(Self)
    }

    /// Every one of the session with this head.
    fn all_in(head: &Head) -> Vec<Self> {
        let mut points = head.place().map(|place| place.compactions).unwrap_or_default();
        if head.card.opening_fingerprint != 0 {
            points.push(head.card.opening_fingerprint);
        }
        points.into_iter().map(Self).collect()
    }

    /// Its marks are kept as a session's are, under a name that no host's id has.
    fn folder(self, repository: &Repository) -> SessionFolder {
        repository.session(&SessionName::of(&format!("\nopening {:x}", self.0)))
    }

    /// Says that a fork which starts here may be a copy of `own`.
    pub(super) async fn announce(self, own: &SessionFolder) -> Result<()> {
        self.folder(&own.repository).add_mark(Mark::SameAs(own.name.clone())).await
    }

    /// Those that have announced it.
    async fn sessions(self, repository: &Repository) -> Result<Vec<SessionName>> {
        let marks = self.folder(repository).marks().await?.into_iter();
        Ok(marks.filter_map(|mark| if let Mark::SameAs(name) = mark { Some(name) } else { None }).collect())
    }
}

/// Lets a fork find this session, wherever it starts.
pub async fn announce(source: Source<'_>) -> Result<()> {
    let opening = TranscriptOpening::read(source).await?;
    // This session may be a fork itself, and none adopts anything once it is announced.
    forks::adopt(source, &opening).await?;
    announce_start(source.own, &opening).await?;
    announce_recorded_starts(source.own).await
}

pub(super) async fn announce_start(own: &SessionFolder, opening: &TranscriptOpening) -> Result<()> {
    match ForkPoint::of(opening) {
        Some(point) => point.announce(own).await,
        None => Ok(()),
    }
}

/// As `announce`, for a caller that has no access to the transcript.
pub(super) async fn announce_recorded_starts(own: &SessionFolder) -> Result<()> {
    let Some(head) = Head::read(own, Access::Shared).await? else { return Ok(()) };
    for point in ForkPoint::all_in(&head) {
        point.announce(own).await?;
    }
    Ok(())
}

/// Keeps a fork of the session with this head from being stored.
pub async fn announce_pruned(repository: &Repository, head: &Head) -> Result<()> {
    for point in ForkPoint::all_in(head) {
        point.folder(repository).add_mark(Mark::Pruned(head.card.opening_fingerprint)).await?;
    }
    Ok(())
}

/// The sessions that have announced the start which this transcript has.
pub(super) async fn relatives(
    repository: &Repository,
    opening: &TranscriptOpening,
) -> Result<Vec<SessionName>> {
    match ForkPoint::of(opening) {
        Some(point) => point.sessions(repository).await,
        None => Ok(Vec::new()),
    }
}

/// Gives a fork the gaps of what it copies and, if it `may_be_pruned`, that mark. Returns whether it got that mark.
pub async fn inherit(source: Source<'_>, opening: &TranscriptOpening, may_be_pruned: bool) -> Result<bool> {
    let (own, repository) = (source.own, &source.own.repository);
    let mut marks = match ForkPoint::of(opening) {
        Some(point) => point.folder(repository).marks().await?,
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
