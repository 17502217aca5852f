//! Handoffs that wait for a session.

use super::Store;
use super::chain::HandoffId;
use crate::host::json;
use crate::host::problem::Result;
use crate::text::one_line;
use crate::text::time::{self, HOUR_MS};
use serde::{Deserialize, Serialize};

const FRESH_MS: u64 = 18 * HOUR_MS;

#[derive(Clone, Serialize, Deserialize)]
pub struct Parked {
    pub id: HandoffId,
    pub at_ms: u64,
    /// The writer's session id.
    pub session: String,
    pub host: String,
    pub title: Option<String>,
    /// The first release also parked what a gateway's user wrote. Such a handoff waits for nobody.
    pub is_private: bool,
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
}

impl Store {
    fn parked_key(&self, id: &HandoffId) -> String {
        self.home_of(id).in_project(&format!("parked/{id}"))
    }

    /// It takes the place of any that its writer parked before.
    pub async fn park(&self, parked: &Parked) -> Result<()> {
        let earlier = self.waiting().await?;
        self.write(&self.parked_key(&parked.id), json::write(parked)).await?;
        for other in earlier.iter().filter(|other| other.session == parked.session) {
            self.unpark(&other.id).await?;
        }
        Ok(())
    }

    pub async fn unpark(&self, id: &HandoffId) -> Result<()> {
        self.remove(&self.parked_key(id)).await
    }

    pub(super) async fn parked_ids(&self) -> Result<Vec<HandoffId>> {
        Ok(self
            .list(&self.in_project("parked"))
            .await?
            .iter()
            .filter_map(|name| HandoffId::parse(name))
            .collect())
    }

    /// Those that may be fresh, found at a cost that does not grow with the number of old ones.
    pub async fn lately_parked(&self) -> Result<Vec<HandoffId>> {
        let mut ids = self.parked_ids().await?;
        if !ids.is_empty() {
            let chains = self.chains_used_since(self.today().saturating_sub(1)).await?;
            ids.retain(|id| chains.iter().any(|chain| chain == id.chain()));
        }
        Ok(ids)
    }

    /// The oldest stands first.
    pub async fn waiting(&self) -> Result<Vec<Parked>> {
        self.waiting_among(&self.parked_ids().await?).await
    }

    pub async fn waiting_in_repository(&self) -> Result<Vec<Parked>> {
        let mut waiting = Vec::new();
        for home in self.folders().await?.iter().map(|folder| self.in_folder(folder)) {
            for parked in home.waiting().await? {
                let is_ours = home.is_in_same_folder_as(self)
                    || home.manifest_here(&parked.id).await?.is_some_and(|manifest| home.may_see(&manifest));
                waiting.extend(is_ours.then_some(parked));
            }
        }
        Ok(waiting)
    }

    pub async fn waiting_among(&self, ids: &[HandoffId]) -> Result<Vec<Parked>> {
        let mut waiting = Vec::new();
        for id in ids {
            let parked =
                self.read_json::<Parked>(&self.parked_key(id)).await?.filter(|parked| !parked.is_private);
            if parked.is_some() && self.open_claim(id).await?.is_some() {
                waiting.extend(parked);
            }
        }
        tiny_sort::stable::sort_by_key(&mut waiting, |parked| parked.at_ms);
        Ok(waiting)
    }
}
