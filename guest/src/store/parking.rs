//! Handoffs that wait for a session, and the claim by which exactly one session gets each.

use super::handoffs::HandoffId;
use super::repository::Repository;
use super::session::{SessionFolder, SessionName};
use crate::host::problem::Result;
use crate::text::one_line;
use crate::text::time::{self, DAY_MS, HOUR_MS, MINUTE_MS};
use serde::{Deserialize, Serialize};

const FRESH_MS: u64 = 18 * HOUR_MS;
/// A delivery takes a moment, so a claim this old that has led to none was left by a crash.
const ABANDONED_AFTER_MS: u64 = MINUTE_MS;

#[derive(Clone, Serialize, Deserialize)]
pub struct Parked {
    pub id: HandoffId,
    pub at_ms: u64,
    /// The writer's session id.
    pub session: String,
    pub writer: SessionName,
    /// The sessions that the writer continues. They stay for as long as this waits.
    pub sources: Vec<SessionName>,
    pub host: String,
    /// The `folder_name` of the working folder that it waits in.
    pub folder: String,
    /// It is in the writer's own words, so that it goes when they do.
    pub title: Option<String>,
}

impl Parked {
    /// Whether it may still be delivered unasked.
    pub fn is_fresh(&self, now_ms: u64) -> bool {
        now_ms.saturating_sub(self.at_ms) <= FRESH_MS
    }

    /// How a list shows it.
    pub fn entry(&self, now_ms: u64) -> String {
        let title = self.title.as_ref().map_or(String::new(), |title| format!(": {}", one_line(title, 60)));
        let (session, age) = (one_line(&self.session, 120), time::ago(self.at_ms, now_ms));
        format!("{}, from {} session {session}, {age}{title}", self.id, self.host)
    }

    /// The name tells enough that most lookups need read no file.
    fn name(&self) -> String {
        format!("{}.{}.{}", self.folder, self.at_ms / DAY_MS, self.writer)
    }
}

/// Which of a repository's parked handoffs are wanted.
#[derive(Clone, Copy)]
pub enum ParkedFilter<'a> {
    All,
    InThisFolder,
    /// Those of this folder from today or yesterday.
    Recent,
    WrittenBy(&'a SessionName),
}

impl Repository {
    fn parked_key(&self, name: &str) -> String {
        self.key(&format!("parked/{name}"))
    }

    async fn parked_names(&self, selection: ParkedFilter<'_>) -> Result<Vec<String>> {
        let mut names = self.store.list(&self.key("parked")).await?;
        names.retain(|name| {
            let [folder, day, writer] = name.split('.').collect::<Vec<_>>()[..] else { return false };
            let is_recent = || day.parse::<u64>().is_ok_and(|day| day + 1 >= self.store.today());
            match selection {
                ParkedFilter::All => true,
                ParkedFilter::InThisFolder => self.is_here(folder),
                ParkedFilter::Recent => self.is_here(folder) && is_recent(),
                ParkedFilter::WrittenBy(name) => writer == name.as_str(),
            }
        });
        Ok(names)
    }

    /// It takes the place of any that its writer parked before.
    pub async fn park(&self, parked: &Parked) -> Result<()> {
        let earlier = self.parked_names(ParkedFilter::WrittenBy(&parked.writer)).await?;
        self.store.write_json(&self.parked_key(&parked.name()), parked).await?;
        for name in earlier.iter().filter(|name| **name != parked.name()) {
            self.store.remove(&self.parked_key(name)).await?;
        }
        Ok(())
    }

    /// Leaves a later handoff of the same writer's, which has the same file.
    pub async fn unpark(&self, parked: &Parked) -> Result<()> {
        let key = self.parked_key(&parked.name());
        match self.store.read_json::<Parked>(&key).await? {
            Some(later) if later.id != parked.id => Ok(()),
            _ => self.store.remove(&key).await,
        }
    }

    pub async fn unpark_all(&self, selection: ParkedFilter<'_>) -> Result<()> {
        for name in self.parked_names(selection).await? {
            self.store.remove(&self.parked_key(&name)).await?;
        }
        Ok(())
    }

    /// Those that no session has claimed, the oldest first.
    pub async fn waiting(&self, selection: ParkedFilter<'_>) -> Result<Vec<Parked>> {
        let mut waiting = Vec::new();
        for name in self.parked_names(selection).await? {
            let parked = self.store.read_json::<Parked>(&self.parked_key(&name)).await?;
            if let Some(parked) = parked.filter(|parked| parked.name() == name)
                && self.session(&parked.writer).open_claim(&parked.id).await?.is_some()
            {
                waiting.push(parked);
            }
        }
        waiting.sort_by_key(|parked| parked.at_ms);
        Ok(waiting)
    }

    /// The sessions that stay, however old, since a handoff that is made of them waits.
    pub async fn awaited_sessions(&self) -> Result<Vec<SessionName>> {
        let waiting = self.waiting(ParkedFilter::All).await?.into_iter();
        Ok(waiting.flat_map(|parked| parked.sources.into_iter().chain([parked.writer])).collect())
    }
}

impl SessionFolder {
    /// Whether this repository holds it, and it has not expired.
    pub async fn is_retained(&self) -> Result<bool> {
        let Some(day) = self.last_used_day().await? else { return Ok(false) };
        Ok(!self.repository.has_expired(day, self.store().today())
            || self.repository.awaited_sessions().await?.contains(&self.name))
    }

    /// A handoff that waits is called after its session's first prompt, which the user may take back.
    pub async fn remove_waiting_titles(&self) -> Result<()> {
        for parked in self.repository.waiting(ParkedFilter::WrittenBy(&self.name)).await? {
            self.repository.park(&Parked { title: None, ..parked }).await?;
        }
        Ok(())
    }

    fn claim_key(&self, id: &HandoffId) -> String {
        self.key(&format!("claims/{id}"))
    }

    /// The key that a claimant must create, or None while another session holds the claim.
    async fn open_claim(&self, id: &HandoffId) -> Result<Option<String>> {
        let (store, key) = (self.store(), self.claim_key(id));
        let Some(claimant) = store.read_text(&key).await? else { return Ok(Some(key)) };
        let at_ms = store.read_json::<u64>(&format!("{key}.time")).await?.unwrap_or(0);
        if store.now_ms.abs_diff(at_ms) < ABANDONED_AFTER_MS {
            return Ok(None);
        }
        let arrivals = match SessionName::parse(&claimant) {
            Some(claimant) => self.repository.session(&claimant).state().await?.arrivals,
            None => Vec::new(),
        };
        Ok(arrivals.iter().all(|arrival| arrival.handoff != *id).then(|| format!("{key}.after-{at_ms}")))
    }

    /// Returns whether `claimant` got this session's handoff.
    pub async fn claim(&self, id: &HandoffId, claimant: &SessionName) -> Result<bool> {
        let Some(key) = self.open_claim(id).await? else { return Ok(false) };
        let (store, first_key) = (self.store(), self.claim_key(id));
        // The time has a file of its own, written first, since a created file's text may come late.
        store.write(&format!("{first_key}.time"), store.now_ms.to_string()).await?;
        let is_won = store.create(&key, claimant.to_string()).await?;
        if is_won && key != first_key {
            store.write(&first_key, claimant.to_string()).await?;
        }
        Ok(is_won)
    }

    pub async fn release(&self, id: &HandoffId) -> Result<()> {
        self.store().remove(&self.claim_key(id)).await
    }
}
