//! Handoffs that wait for a session, and the claim by which exactly one gets each.

use super::Store;
use super::chain::HandoffId;
use crate::json;
use crate::problem::Result;
use crate::text::time::HOUR_MS;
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
    /// Its writer was not the machine's owner, so it is offered to nobody.
    pub is_private: bool,
}

impl Parked {
    /// Whether it may still be delivered unasked.
    pub fn is_fresh(&self, now_ms: u64) -> bool {
        now_ms.saturating_sub(self.at_ms) <= FRESH_MS
    }
}

impl Store {
    fn parked_key(&self, id: &HandoffId) -> String {
        self.in_project(&format!("parked/{id}"))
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

    pub async fn waiting(&self) -> Result<Vec<Parked>> {
        let mut waiting = Vec::new();
        for id in
            self.list(&self.in_project("parked")).await?.iter().filter_map(|name| HandoffId::parse(name))
        {
            if self.read(&self.in_handoff(&id, "claim")).await?.is_none() {
                waiting.extend(self.read_json::<Parked>(&self.parked_key(&id)).await?);
            }
        }
        Ok(waiting)
    }

    /// Returns whether `session` got it.
    pub async fn claim(&self, id: &HandoffId, session: &str) -> Result<bool> {
        self.create(&self.in_handoff(id, "claim"), session.into()).await
    }

    pub async fn release(&self, id: &HandoffId) -> Result<()> {
        self.remove(&self.in_handoff(id, "claim")).await
    }
}
