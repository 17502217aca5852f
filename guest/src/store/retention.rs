//! Chains stay for 30 days after they were last used.
//!
//! Each day of use leaves an empty file, `used/PROJECT.CHAIN.DAY`, so that one listing finds
//! all that has expired in the whole store.

use super::Store;
use super::card::Erasure;
use super::chain::is_chain;
use super::head::Head;
use crate::host::problem::{Problem, Result};
use crate::text::time::DAY_MS;

pub const RETENTION_DAYS: u64 = 30;

/// What came of erasing several chains, where one failure does not stop the rest.
#[derive(Default)]
pub struct Erased {
    pub chains: usize,
    pub problem: Option<Problem>,
}

pub(super) struct Mark<'a> {
    pub project: &'a str,
    pub chain: &'a str,
    pub day: u64,
}

pub(super) fn marks(names: &[String]) -> Vec<Mark<'_>> {
    let marks = names.iter().filter_map(|name| {
        let (owner, day) = name.rsplit_once('.')?;
        let (project, chain) = owner.split_once('.').filter(|(_, chain)| is_chain(chain))?;
        Some(Mark { project, chain, day: day.parse().ok()? })
    });
    marks.collect()
}

impl Store {
    pub fn today(&self) -> u64 {
        self.now_ms / DAY_MS
    }

    pub async fn mark_used(&self, chain: &str) -> Result<()> {
        self.create(&format!("used/{}.{chain}.{}", self.project, self.today()), String::new()).await.map(drop)
    }

    /// Marks a chain that holds anything, and the chains whose records it draws on.
    pub async fn keep_alive(&self, chain: &str) -> Result<()> {
        if !self.list(&self.chain_folder(chain)).await?.is_empty() {
            self.mark_used(chain).await?;
            for (project, source) in self.sources_of(chain).await? {
                self.in_folder(&project).mark_used(&source).await?;
            }
        }
        Ok(())
    }

    /// Notes that `chain` has a session whose earlier record is in the chain `source`, of the folder `home`.
    pub async fn draw_on(&self, chain: &str, home: &Self, source: &str) -> Result<()> {
        let sources =
            home.sources_of(source).await?.into_iter().chain([(home.project.clone(), source.into())]);
        for (project, source) in
            sources.filter(|(project, source)| (project, source.as_str()) != (&self.project, chain))
        {
            self.in_folder(&project).mark_used(&source).await?;
            self.write(&self.in_chain(chain, &format!("draws-on/{project}.{source}")), String::new()).await?;
        }
        Ok(())
    }

    /// Each with its folder first.
    async fn sources_of(&self, chain: &str) -> Result<Vec<(String, String)>> {
        let names = self.list(&self.in_chain(chain, "draws-on")).await?;
        let sources =
            names.iter().filter_map(|name| name.split_once('.')).filter(|(_, source)| is_chain(source));
        Ok(sources.map(|(project, source)| (project.into(), source.into())).collect())
    }

    pub(super) async fn chains_used_since(&self, day: u64) -> Result<Vec<String>> {
        let names = self.list("used").await?;
        let recent = marks(&names).into_iter().filter(|mark| mark.project == self.project && mark.day >= day);
        Ok(recent.map(|mark| mark.chain.into()).collect())
    }

    /// Deals with up to `limit` expired marks. One that fails stays for the next sweep, and does not count.
    pub async fn sweep(&self, mut limit: usize) -> Result<Erased> {
        let names = self.list("used").await?;
        let marks = marks(&names);
        let mut erased = Erased::default();
        for mark in marks.iter().filter(|mark| self.today().saturating_sub(mark.day) > RETENTION_DAYS) {
            if limit == 0 {
                break;
            }
            let is_later = |other: &Mark| {
                (other.project, other.chain) == (mark.project, mark.chain) && other.day > mark.day
            };
            match self.clear(mark, !marks.iter().any(is_later)).await {
                Ok(was_erased) => {
                    (erased.chains, limit) = (erased.chains + usize::from(was_erased), limit - 1)
                }
                Err(problem) => erased.problem = Some(problem),
            }
        }
        Ok(erased)
    }

    /// Returns whether it erased a chain.
    async fn clear(&self, mark: &Mark<'_>, is_last_use: bool) -> Result<bool> {
        let was_erased = is_last_use && self.in_folder(mark.project).expire(mark.chain).await?;
        self.remove(&format!("used/{}.{}.{}", mark.project, mark.chain, mark.day)).await?;
        Ok(was_erased)
    }

    /// Returns whether there was a chain to erase.
    async fn expire(&self, chain: &str) -> Result<bool> {
        let mut holders = Vec::new();
        for id in self.parked_ids().await? {
            if id.chain() == chain
                || self.sources_of(id.chain()).await?.iter().any(|(_, source)| source == chain)
            {
                holders.push(id);
            }
        }
        if !self.waiting_among(&holders).await?.is_empty() {
            return self.mark_used(chain).await.map(|()| false);
        }
        let chains = self.chains().await?;
        self.erase(chain, Erasure::Expired).await?;
        if chains.iter().all(|other| other == chain) {
            self.remove(&self.in_project("log")).await?;
        }
        Ok(chains.iter().any(|other| other == chain))
    }

    /// What points at the chain goes first, so that nothing is left to point at half of it.
    pub async fn erase(&self, chain: &str, erasure: Erasure) -> Result<()> {
        for id in self.parked_ids().await?.iter().filter(|id| id.chain() == chain) {
            self.unpark(id).await?;
        }
        let mut members = self.list(&self.in_chain(chain, "members")).await?;
        members.push(chain.into());
        let mut erased = Vec::new();
        for member in members {
            let key = self.head_key(&member);
            if self.read_json::<Head>(&key).await?.is_none_or(|head| head.id.chain() == chain) {
                self.remove(&key).await?;
                erased.push(member);
            }
        }
        self.remove(&self.chain_folder(chain)).await?;
        // These come last and may fail, since erasing is how a full disk gets room.
        for member in &erased {
            _ = self.mark_erased(member, erasure).await;
        }
        if !self.indexes().await?.is_empty() {
            _ = self.create(&format!("erased/{}.{chain}", self.project), String::new()).await;
        }
        Ok(())
    }
}
