//! Moves a store of format 1 into format 2, a chain at a time.
//!
//! Every step can be repeated, and a chain's old folder goes last. So a migration can be killed anywhere, and what an
//! older Baton writes late is migrated like the rest.

mod appending;
mod chain;
mod format_1;
mod members;
mod record;

use crate::host::problem::Result;
use crate::settings::Settings;
use crate::store::marks::Mark;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{SessionFolder, SessionName};
use crate::text::time::DAY_MS;
use std::collections::BTreeMap;

/// A session's first event migrates no more of its folder's waiting handoffs than this.
const MAX_PARKED_AT_ONCE: usize = 6;

/// A file among the projects, which stays until the rest of format 1 has gone too.
const UNFINISHED: &str = "being-migrated";

const RIVAL_MIGRATION: &str = "another process is upgrading the store: try again";

pub struct Migration {
    /// The repository of the session that migrates.
    here: Repository,
    projects: Vec<String>,
    /// Each repository's worktrees and subfolders.
    folders: BTreeMap<RepositoryName, Vec<String>>,
    /// The names under `used/`, each `PROJECT.CHAIN.DAY`.
    used: Vec<String>,
}

impl Migration {
    /// None if nothing of format 1 is left.
    pub async fn begin(here: &Repository, settings: &Settings) -> Result<Option<Self>> {
        let store = &here.store;
        let mut projects = store.list("projects").await?;
        if projects.is_empty() {
            return Ok(None);
        }
        if projects.extract_if(.., |name| name == UNFINISHED).count() == 0 {
            store.write_format().await?;
            store.create(&format!("projects/{UNFINISHED}"), String::new()).await?;
        }
        let mut folders = BTreeMap::new();
        for repository in here.all().await? {
            folders.insert(repository.name.clone(), store.list(&repository.key("folders")).await?);
        }
        let migration = Self { here: here.clone(), projects, folders, used: store.list("used").await? };
        // Format 1 did not note when recording was turned off. It was still on, or Baton was, on the last day of use.
        let last_day =
            migration.used.iter().filter_map(|name| name.rsplit('.').next()?.parse::<u64>().ok()).max();
        settings
            .note_switch(
                store,
                last_day.map_or(store.now_ms, |day| store.now_ms.min(day.saturating_mul(DAY_MS))),
            )
            .await?;
        Ok(Some(migration))
    }

    /// Migrates what one session needs: its own history, and the handoffs that wait in its folder.
    pub async fn migrate_session(&self, own: &SessionFolder) -> Result<()> {
        for project in self.projects_near(self.here.folder_name(), Some(&self.here.name)) {
            self.migrate_pruned_mark(&project, own).await?;
            if let Some(head) = self.read_head(&project, &own.name).await? {
                Box::pin(self.migrate_chain(&project, &head.id.session())).await?;
            }
            Box::pin(self.migrate_chain(&project, &own.name)).await?;
        }
        let project = self.here.folder_name();
        let mut migrated = 0;
        for id in self.parked_ids(project).await? {
            if migrated < MAX_PARKED_AT_ONCE && Box::pin(self.migrate_chain(project, &id.session())).await? {
                migrated += 1;
            }
        }
        own.marks_now().await.map(drop)
    }

    /// Migrates up to `limit` chains, this repository's first. Returns whether more is left.
    pub async fn step(&self, mut limit: usize) -> Result<bool> {
        let store = &self.here.store;
        let near = self.projects_near(self.here.folder_name(), Some(&self.here.name));
        let others = self.projects.iter().filter(|project| !near.contains(project));
        let projects: Vec<&String> = near.iter().chain(others).collect();
        for project in &projects {
            for name in store.list(&in_project(project, "chains")).await? {
                if limit == 0 {
                    return Ok(true);
                }
                limit -= 1;
                match SessionName::parse(&name) {
                    Some(chain) => _ = Box::pin(self.migrate_chain(project, &chain)).await?,
                    None => store.remove(&in_project(project, &format!("chains/{name}"))).await?,
                }
            }
        }
        for project in projects {
            if self.finish_project(project, &mut limit).await? {
                return Ok(true);
            }
        }
        for repository in self.folders.keys() {
            store.remove(&self.here.other(repository).key("folders")).await?;
        }
        for folder in ["used", "erased", "index-1"] {
            store.remove(folder).await?;
        }
        // An older Baton may have written meanwhile.
        let has_more = store.list("projects").await?.iter().any(|name| name != UNFINISHED);
        if !has_more {
            store.remove("projects").await?;
        }
        Ok(has_more)
    }

    /// Moves what is left of a project that has no chain. Returns whether more is left.
    async fn finish_project(&self, project: &str, limit: &mut usize) -> Result<bool> {
        /// So many small files take about as long as a chain.
        const FILES_PER_CHAIN: usize = 10;
        let (store, repository) = (&self.here.store, self.repository_of(project, None));
        let (pruned, events) = (in_project(project, "pruned"), in_project(project, "log"));
        for names in store.list(&pruned).await?.chunks(FILES_PER_CHAIN) {
            if *limit == 0 {
                return Ok(true);
            }
            *limit -= 1;
            for session in names.iter().filter_map(|name| SessionName::parse(name)) {
                self.migrate_pruned_mark(project, &repository.session(&session)).await?;
            }
        }
        for names in store.list(&events).await?.chunks(FILES_PER_CHAIN) {
            if *limit == 0 {
                return Ok(true);
            }
            *limit -= 1;
            for name in names {
                if let Some(event) = store.read_text(&format!("{events}/{name}")).await? {
                    store.write(&format!("{}/{name}", repository.journal_key(project)), event).await?;
                }
                store.remove(&format!("{events}/{name}")).await?;
            }
        }
        let has_more = !store.list(&in_project(project, "chains")).await?.is_empty();
        if !has_more {
            store.remove(&format!("projects/{project}")).await?;
        }
        Ok(has_more)
    }

    /// In format 1 a pruned session was stored again if it handed off, and what that stored stays.
    async fn migrate_pruned_mark(&self, project: &str, folder: &SessionFolder) -> Result<()> {
        let (store, key) = (&self.here.store, in_project(project, &format!("pruned/{}", folder.name)));
        let Some(cause) = store.read_json::<String>(&key).await? else { return Ok(()) };
        if cause == "asked" && self.read_head(project, &folder.name).await?.is_none() {
            folder.add_mark(Mark::Pruned(0)).await?;
        }
        store.remove(&key).await
    }

    async fn read_head(&self, project: &str, session: &SessionName) -> Result<Option<format_1::Head>> {
        self.here.store.read_json(&in_project(project, &format!("sessions/{session}"))).await
    }

    /// The repository that a project's records belong to. What a folder held before it joined one is that one's.
    fn repository_of(&self, project: &str, stated: Option<&RepositoryName>) -> Repository {
        let joined = self.folders.iter().find(|(_, folders)| folders.iter().any(|folder| folder == project));
        let own = RepositoryName::parse(project).unwrap_or_else(|| RepositoryName::of_path(project));
        let name = stated.filter(|stated| **stated != own).or(joined.map(|(name, _)| name)).unwrap_or(&own);
        self.here.other(name)
    }

    /// A project and the others of its repository, as far as they still have files.
    fn projects_near(&self, project: &str, repository: Option<&RepositoryName>) -> Vec<String> {
        let repository = repository.cloned().unwrap_or_else(|| self.repository_of(project, None).name);
        let mut near = vec![repository.to_string()];
        near.extend(self.folders.get(&repository).into_iter().flatten().cloned());
        near.retain(|other| other != project);
        near.insert(0, project.into());
        near.retain(|project| self.projects.contains(project));
        near
    }

    /// When a chain was last used, to the day.
    fn last_used_ms(&self, project: &str, chain: &SessionName) -> Option<u64> {
        let start = format!("{project}.{chain}.");
        let names = &self.used[self.used.partition_point(|name| *name < start)..];
        let days = names
            .iter()
            .map_while(|name| name.strip_prefix(&start))
            .filter_map(|day| day.parse::<u64>().ok());
        days.max().map(|day| day.saturating_mul(DAY_MS))
    }
}

fn in_project(project: &str, key: &str) -> String {
    format!("projects/{project}/{key}")
}

fn chain_folder(project: &str, chain: &SessionName) -> String {
    in_project(project, &format!("chains/{chain}"))
}
