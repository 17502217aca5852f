//! What Baton did in a repository, a file to an event. No event holds the user's words.

use super::handoffs::{Handoff, HandoffId};
use super::repository::Repository;
use crate::host::json;
use crate::host::problem::Result;
use serde::{Deserialize, Serialize};

const MAX_EVENTS: usize = 200;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JournalKind {
    HandedOff,
    Parked,
    Delivered,
    Confirmed,
    HeldBack,
    Failed,
}

impl JournalKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::HandedOff => "handed-off",
            Self::Parked => "parked",
            Self::Delivered => "delivered",
            Self::Confirmed => "confirmed",
            Self::HeldBack => "held-back",
            Self::Failed => "failed",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct JournalEntry {
    pub at_ms: u64,
    pub kind: JournalKind,
    pub session: String,
    pub handoff: Option<HandoffId>,
    pub detail: String,
}

impl Repository {
    /// The journal of the working folder that has this `folder_name`.
    pub fn journal_key(&self, folder_name: &str) -> String {
        self.key(&format!("journal/{folder_name}"))
    }

    pub async fn add_event(&self, event: &JournalEntry, salt: &str) -> Result<()> {
        self.register().await?;
        let (store, folder) = (&self.store, self.journal_key(self.folder_name()));
        let names = store.list(&folder).await?;
        store.write_new(&format!("{folder}/{}", store.next_name(&names, salt)), json::write(event)).await?;
        for name in &names[..(names.len() + 1).saturating_sub(MAX_EVENTS)] {
            store.remove(&format!("{folder}/{name}")).await?;
        }
        Ok(())
    }

    /// The oldest stands first. They are in order even if the clock was put back.
    async fn event_keys(&self) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        for folder in self.folder_names.iter().rev().map(|name| self.journal_key(name)) {
            keys.extend(self.store.list(&folder).await?.iter().map(|name| format!("{folder}/{name}")));
        }
        Ok(keys.split_off(keys.len().saturating_sub(MAX_EVENTS)))
    }

    /// Those of the working folder, the oldest first.
    pub async fn events(&self) -> Result<Vec<JournalEntry>> {
        let mut events = Vec::new();
        for key in self.event_keys().await? {
            events.extend(self.store.read_json::<JournalEntry>(&key).await?);
        }
        Ok(events)
    }

    /// The working folder's latest handoff that has not expired.
    pub async fn latest_handoff(&self) -> Result<Option<Handoff>> {
        for key in self.event_keys().await?.iter().rev() {
            let event = self.store.read_json::<JournalEntry>(key).await?;
            if let Some(JournalEntry {
                kind: JournalKind::HandedOff | JournalKind::Parked,
                handoff: Some(id),
                ..
            }) = event
                && let Some(handoff) = self.handoff(&id).await?
                && self.session(&handoff.own.session).is_retained().await?
            {
                return Ok(Some(handoff));
            }
        }
        Ok(None)
    }
}
