//! What happened in a project, a file to an event. No event holds the user's words.

use super::Store;
use super::chain::{HandoffId, Manifest};
use crate::host::json;
use crate::host::problem::Result;
use serde::{Deserialize, Serialize};

const MAX_EVENTS: usize = 200;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    HandedOff,
    Parked,
    Delivered,
    Confirmed,
    HeldBack,
    Failed,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["handed-off", "parked", "delivered", "confirmed", "held-back", "failed"][self as usize]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Event {
    pub at_ms: u64,
    pub kind: Kind,
    pub session: String,
    pub handoff: Option<HandoffId>,
    pub detail: String,
}

impl Store {
    pub async fn log(&self, event: &Event, salt: &str) -> Result<()> {
        let folder = self.in_project("log");
        let names = self.list(&folder).await?;
        self.write(&format!("{folder}/{}", self.next_name(&names, salt)), json::write(event)).await?;
        for name in &names[..(names.len() + 1).saturating_sub(MAX_EVENTS)] {
            self.remove(&format!("{folder}/{name}")).await?;
        }
        Ok(())
    }

    /// The project's latest handoff with a brief. The log is in order even if the clock was put back.
    pub async fn latest_handoff(&self) -> Result<Option<Manifest>> {
        let folder = self.in_project("log");
        for name in self.list(&folder).await?.iter().rev() {
            let event = self.read_json::<Event>(&format!("{folder}/{name}")).await?;
            if let Some(Event { kind: Kind::HandedOff | Kind::Parked, handoff: Some(id), .. }) = event
                && let Some(manifest) = self.manifest(&id).await?
            {
                return Ok(Some(manifest));
            }
        }
        Ok(self.manifests().await?.into_iter().find(|manifest| manifest.details.is_some()))
    }

    /// The oldest stands first.
    pub async fn events(&self) -> Result<Vec<Event>> {
        let folder = self.in_project("log");
        let mut events = Vec::new();
        for name in self.list(&folder).await? {
            events.extend(self.read_json::<Event>(&format!("{folder}/{name}")).await?);
        }
        Ok(events)
    }
}
