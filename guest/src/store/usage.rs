//! When each session was last used, and which sessions the index has not caught up with.
//!
//! A session has one empty file under `days/DAY/`, so what has expired is found without a look at the rest.

use super::Store;
use super::marks::Mark;
use super::repository::{Repository, RepositoryName};
use super::session::{SessionFolder, SessionName};
use crate::host::problem::Result;
use crate::text::time::{DAY_MS, HOUR_MS};

/// An empty file under a repository's `changed/`.
#[derive(Clone, PartialEq)]
pub struct IndexChange {
    pub session: SessionName,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeKind {
    /// It was used, or its log grew, in this hour since the epoch.
    Used(u64),
    /// The user has erased it, so the index must keep nothing of it.
    Pruned,
    /// It has expired, or has moved to another repository.
    Gone,
}

impl IndexChange {
    fn name(&self) -> String {
        match self.kind {
            ChangeKind::Used(hour) => format!("{}.{hour}", self.session),
            ChangeKind::Pruned => format!("{}.pruned", self.session),
            ChangeKind::Gone => format!("{}.gone", self.session),
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let (session, kind) = name.split_once('.')?;
        let kind = match kind {
            "pruned" => ChangeKind::Pruned,
            "gone" => ChangeKind::Gone,
            hour => ChangeKind::Used(hour.parse().ok()?),
        };
        Some(Self { session: SessionName::parse(session)?, kind })
    }
}

impl Store {
    pub fn today(&self) -> u64 {
        self.now_ms / DAY_MS
    }

    pub fn this_hour(&self) -> u64 {
        self.now_ms / HOUR_MS
    }

    /// The days on which the store was used and that have not been swept, the earliest first.
    pub async fn days_of_use(&self) -> Result<Vec<u64>> {
        let mut days: Vec<u64> = self.list("days").await?.iter().filter_map(|day| day.parse().ok()).collect();
        days.sort_unstable();
        Ok(days)
    }

    /// Makes today a day of use, which it stays when its sessions have been used again.
    pub async fn note_today(&self) -> Result<()> {
        self.create_empty(&format!("days/{}/used", self.today())).await
    }

    pub async fn last_used_on(&self, day: u64) -> Result<Vec<(RepositoryName, SessionName)>> {
        let parse = |name: &String| {
            let (repository, session) = name.split_once('.')?;
            RepositoryName::parse(repository).zip(SessionName::parse(session))
        };
        Ok(self.list(&format!("days/{day}")).await?.iter().filter_map(parse).collect())
    }

    pub async fn remove_day(&self, day: u64) -> Result<()> {
        self.remove(&format!("days/{day}")).await
    }
}

impl Repository {
    /// Whether a session that was last used on `day` is past its time on `today`.
    pub fn has_expired(&self, day: u64, today: u64) -> bool {
        self.retained_days.is_some_and(|days| today.saturating_sub(day) > days)
    }

    pub async fn changes(&self) -> Result<Vec<IndexChange>> {
        let names = self.store.list(&self.key("changed")).await?;
        Ok(names.iter().filter_map(|name| IndexChange::parse(name)).collect())
    }

    pub async fn add_change(&self, change: &IndexChange) -> Result<()> {
        if !self.has_index() {
            return Ok(());
        }
        self.store.create_empty(&self.key(&format!("changed/{}", change.name()))).await
    }

    pub async fn remove_change(&self, change: &IndexChange) -> Result<()> {
        self.store.remove(&self.key(&format!("changed/{}", change.name()))).await
    }
}

impl SessionFolder {
    pub async fn note_change(&self, kind: ChangeKind) -> Result<()> {
        self.repository.add_change(&IndexChange { session: self.name.clone(), kind }).await
    }

    /// None if this repository does not hold it.
    pub async fn last_used_day(&self) -> Result<Option<u64>> {
        let uses = self.uses().await?.into_iter();
        Ok(uses.filter(|(repository, _)| *repository == self.repository.name).map(|(_, day)| day).max())
    }

    /// Marks it, and the sessions that it continues, as used today. This comes before any write, so that
    /// retention finds whatever a killed process leaves.
    pub async fn touch(&self) -> Result<()> {
        self.repository.register().await?;
        let today = self.store().today();
        if self.last_used_day().await? >= Some(today) {
            return Ok(());
        }
        for link in self.state().await?.links {
            self.repository.session(&link.session).touch_if_held().await?;
        }
        self.store().note_today().await?;
        self.mark_used(self.store().now_ms).await
    }

    /// As `touch`, for this session alone, and not if it has left the store.
    pub async fn touch_if_held(&self) -> Result<()> {
        match self.last_used_day().await? {
            Some(_) => self.mark_used(self.store().now_ms).await,
            None => Ok(()),
        }
    }

    /// A later use that is known already stays the last.
    pub async fn mark_used(&self, at_ms: u64) -> Result<()> {
        let (day, earlier) = (at_ms / DAY_MS, self.last_used_day().await?);
        if earlier >= Some(day) {
            return Ok(());
        }
        self.store().create_empty(&self.day_key(day)).await?;
        self.note_change(ChangeKind::Used(at_ms / HOUR_MS)).await?;
        self.add_mark(Mark::Used(self.repository.name.clone(), day)).await?;
        match earlier {
            Some(earlier) => self.unmark_used(earlier).await,
            None => Ok(()),
        }
    }

    pub async fn unmark_used(&self, day: u64) -> Result<()> {
        self.remove_mark(&Mark::Used(self.repository.name.clone(), day)).await?;
        self.remove_from_day(day).await
    }

    pub async fn remove_from_day(&self, day: u64) -> Result<()> {
        self.store().remove(&self.day_key(day)).await
    }

    fn day_key(&self, day: u64) -> String {
        format!("days/{day}/{}.{}", self.repository.name, self.name)
    }
}
