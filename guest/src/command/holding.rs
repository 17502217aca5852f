//! What the store holds of each repository, as `sessions --all` lists it and `prune` erases it.

use crate::history::Source;
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::table::Row;
use crate::memory::sessions;
use crate::store::repository::Repository;
use crate::text::{count, one_line, printable, size};
use serde_json::{Value, json};

/// All that the store holds of one repository.
pub struct Holding {
    pub repository: Repository,
    path: Option<String>,
    pub index: Index,
    pins: usize,
    /// Those that are on the disk and not shown, since they have expired or hold only notes of Baton's.
    unlisted: usize,
}

impl Holding {
    /// None if it holds nothing.
    pub async fn of(source: Source<'_>, repository: Repository) -> Result<Option<Self>> {
        let (folders, pins) =
            (repository.session_names().await?.len(), repository.pins().read().await?.len());
        if folders + pins == 0 {
            return Ok(None);
        }
        let index = sessions::index(source, &repository).await?;
        let unlisted = folders.saturating_sub(index.sessions().len());
        Ok(Some(Self { path: repository.path().await?, repository, index, pins, unlisted }))
    }

    pub async fn of_all(source: Source<'_>) -> Result<Vec<Self>> {
        let mut holdings = Vec::new();
        for repository in source.own.repository.all().await? {
            holdings.extend(Self::of(source, repository).await?);
        }
        Ok(holdings)
    }

    /// How many sessions have a folder.
    pub fn sessions(&self) -> usize {
        self.index.sessions().len() + self.unlisted
    }

    fn bytes(&self) -> u64 {
        self.index.sessions().iter().map(Row::bytes).sum()
    }

    pub fn heading(&self) -> String {
        let path = place_of(self.path.as_deref());
        let pins =
            if self.pins > 0 { format!(", {}", count(self.pins, "project pin")) } else { String::new() };
        let sessions = count(self.index.sessions().len(), "session");
        let expired = match self.index.expired_sessions() {
            0 => String::new(),
            number => format!("; also {}, which `baton prune` erases", count(number, "expired session")),
        };
        format!(
            "{path} (repository {}): {sessions}{pins}, {}{expired}",
            self.repository.name,
            size(self.bytes())
        )
    }

    pub fn fields(&self) -> Value {
        json!({ "repository": self.repository.name, "path": self.path, "bytes": self.bytes(), "project_pins": self.pins })
    }
}

/// How a reply gives a repository's path.
pub fn place_of(path: Option<&str>) -> String {
    path.map_or("A folder that is not known".into(), |path| one_line(&printable(path), 200))
}
