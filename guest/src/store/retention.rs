//! Chains stay for 30 days after they were last used.
//!
//! Each day of use leaves an empty file, `used/PROJECT.CHAIN.DAY`, so that one listing finds
//! all that has expired in the whole store.

use super::Store;
use super::chain::{HandoffId, Head, is_chain};
use crate::problem::Result;
use crate::text::time::DAY_MS;

pub const RETENTION_DAYS: u64 = 30;

impl Store {
    pub fn today(&self) -> u64 {
        self.now_ms / DAY_MS
    }

    pub async fn mark_used(&self, chain: &str) -> Result<()> {
        self.create(&format!("used/{}.{chain}.{}", self.project, self.today()), String::new()).await.map(drop)
    }

    /// Deals with up to `limit` expired marks. Returns how many chains it erased.
    pub async fn sweep(&self, limit: usize) -> Result<usize> {
        let names = self.list("used").await?;
        let marks: Vec<(&str, u64)> = names
            .iter()
            .filter_map(|name| {
                name.rsplit_once('.').and_then(|(owner, day)| Some((owner, day.parse().ok()?)))
            })
            .collect();
        let has_expired = |day: u64| self.today().saturating_sub(day) > RETENTION_DAYS;
        let mut erased = 0;
        for &(owner, day) in marks.iter().filter(|(_, day)| has_expired(*day)).take(limit) {
            let is_last_use = !marks.iter().any(|mark| mark.0 == owner && mark.1 > day);
            if let Some((project, chain)) =
                owner.split_once('.').filter(|(_, chain)| is_last_use && is_chain(chain))
            {
                erased += usize::from(self.of_project(project).expire(chain).await?);
            }
            self.remove(&format!("used/{owner}.{day}")).await?;
        }
        Ok(erased)
    }

    fn of_project(&self, project: &str) -> Self {
        Self {
            host: self.host.clone(),
            project: project.into(),
            now_ms: self.now_ms,
            barred: None,
            has_format: self.has_format.clone(),
        }
    }

    /// Returns whether there was a chain to erase.
    async fn expire(&self, chain: &str) -> Result<bool> {
        if self.waiting().await?.iter().any(|parked| parked.id.chain() == chain) {
            return self.mark_used(chain).await.map(|()| false);
        }
        let chains = self.chains().await?;
        self.erase(chain).await?;
        if chains.iter().all(|other| other == chain) {
            self.remove(&self.in_project("log")).await?;
        }
        Ok(chains.iter().any(|other| other == chain))
    }

    /// What points at the chain goes first, so that nothing is left to point at half of it.
    pub async fn erase(&self, chain: &str) -> Result<()> {
        for id in
            self.list(&self.in_project("parked")).await?.iter().filter_map(|name| HandoffId::parse(name))
        {
            if id.chain() == chain {
                self.unpark(&id).await?;
            }
        }
        let mut members = self.list(&self.in_chain(chain, "members")).await?;
        members.push(chain.into());
        for member in members {
            let key = self.in_project(&format!("sessions/{member}"));
            if self.read_json::<Head>(&key).await?.is_none_or(|head| head.id.chain() == chain) {
                self.remove(&key).await?;
            }
        }
        self.remove(&self.in_project(&format!("chains/{chain}"))).await
    }
}
