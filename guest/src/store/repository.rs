//! The folders of one repository: its worktrees and subfolders. Outside git, a folder stands alone.

use super::Store;
use super::card::Card;
use super::chain::{HandoffId, Manifest};
use super::retention::marks;
use crate::host::problem::Result;
use std::collections::BTreeMap;

/// The number changes with the index's format, so that an old one is never misread.
const INDEXES: &str = "index-1";

pub struct Chain {
    pub project: String,
    pub chain: String,
    pub last_day: u64,
}

impl Chain {
    pub fn name(&self) -> String {
        format!("{}.{}", self.project, self.chain)
    }
}

/// What a chain holds that the repository's other sessions may see.
#[derive(Default)]
pub struct Contents {
    pub manifests: Vec<Manifest>,
    pub cards: Vec<Card>,
}

impl Contents {
    /// The recordings that have not become handoffs.
    pub fn recordings(&self) -> impl Iterator<Item = &Manifest> {
        let recordings = self.cards.iter().filter_map(|card| Some(&card.recording.as_ref()?.manifest));
        recordings.filter(|recording| self.manifests.iter().all(|manifest| manifest.id != recording.id))
    }
}

impl Store {
    /// The same store, as a session in another folder has it.
    pub fn in_folder(&self, project: &str) -> Self {
        Self { project: project.into(), ..self.clone() }
    }

    /// As `in_folder`, for the folder that holds a handoff whose manifest has been read.
    pub fn home_of(&self, id: &HandoffId) -> Self {
        self.in_folder(self.homes.borrow().get(id).unwrap_or(&self.project))
    }

    pub fn is_in_same_folder_as(&self, other: &Self) -> bool {
        self.project == other.project
    }

    pub(super) fn remember_home(&self, id: &HandoffId) {
        self.homes.borrow_mut().insert(id.clone(), self.project.clone());
    }

    pub(super) fn in_repository(&self, key: &str) -> String {
        format!("repositories/{}/{key}", self.repository)
    }

    pub fn in_index(&self, key: &str) -> String {
        format!("{INDEXES}/{}/{key}", self.repository)
    }

    /// The folder of every repository's index.
    pub async fn indexes(&self) -> Result<Vec<String>> {
        Ok(self.list(INDEXES).await?.iter().map(|name| format!("{INDEXES}/{name}")).collect())
    }

    /// Tells the index that a chain's record has grown.
    pub async fn mark_changed(&self, chain: &str) -> Result<()> {
        self.create(&self.in_index(&format!("pending/{}.{chain}", self.project)), String::new())
            .await
            .map(drop)
    }

    /// Lets the repository's other folders see this one.
    pub async fn link(&self) -> Result<()> {
        if self.project != self.repository {
            self.create(&self.in_repository(&format!("folders/{}", self.project)), String::new()).await?;
        }
        Ok(())
    }

    /// The names of the repository's folders, this one first.
    pub(super) async fn folders(&self) -> Result<Vec<String>> {
        let mut others = self.list(&self.in_repository("folders")).await?;
        others.push(self.repository.clone());
        others.retain(|other| *other != self.project);
        Ok([self.project.clone()].into_iter().chain(others).collect())
    }

    /// Every chain of every folder, the one that was used last first.
    pub async fn repository_chains(&self) -> Result<Vec<Chain>> {
        let (folders, names) = (self.folders().await?, self.list("used").await?);
        let mut last_days = BTreeMap::new();
        for mark in
            marks(&names).into_iter().filter(|mark| folders.iter().any(|folder| folder == mark.project))
        {
            let day: &mut u64 = last_days.entry((mark.project, mark.chain)).or_default();
            *day = mark.day.max(*day);
        }
        let chain = |((project, chain), last_day): ((&str, &str), u64)| Chain {
            project: project.into(),
            chain: chain.into(),
            last_day,
        };
        let mut chains: Vec<Chain> = last_days.into_iter().map(chain).collect();
        tiny_sort::stable::sort_by_key(&mut chains, |chain| std::cmp::Reverse(chain.last_day));
        Ok(chains)
    }

    pub async fn contents(&self, chain: &Chain) -> Result<Contents> {
        let (home, mut contents) = (self.in_folder(&chain.project), Contents::default());
        for name in home.list(&home.chain_folder(&chain.chain)).await? {
            if let Some(id) = HandoffId::parse(&format!("{}-{name}", chain.chain)) {
                contents
                    .manifests
                    .extend(home.manifest_here(&id).await?.filter(|manifest| self.may_see(manifest)));
            }
            contents.cards.extend(home.card_named(&chain.chain, &name).await?);
        }
        Ok(contents)
    }

    /// As `contents`, without the cost of the manifests.
    pub async fn cards(&self, chain: &Chain) -> Result<Vec<Card>> {
        let (home, mut cards) = (self.in_folder(&chain.project), Vec::new());
        for name in home.list(&home.chain_folder(&chain.chain)).await? {
            cards.extend(home.card_named(&chain.chain, &name).await?);
        }
        Ok(cards)
    }

    /// A path can belong to one repository today and to another tomorrow.
    pub(super) fn may_see(&self, manifest: &Manifest) -> bool {
        !manifest.is_private
            && manifest.repository.as_ref().is_none_or(|repository| self.is_own_repository(repository))
    }

    /// What a folder held before it became part of a repository counts as that repository's.
    pub(super) fn is_own_repository(&self, repository: &str) -> bool {
        repository == self.repository || repository == self.project
    }
}
