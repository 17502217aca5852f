//! What is known of each session that is recorded as it goes. A card lies in its chain's folder, and goes with it.

use super::Store;
use super::chain::{HandoffId, Manifest, session_name};
use crate::host::json;
use crate::host::problem::Result;
use serde::{Deserialize, Serialize};

const PREFIX: &str = "session-";

#[derive(Clone, Serialize, Deserialize)]
pub struct Card {
    pub session: String,
    pub host: String,
    /// The path of its working folder.
    pub folder: String,
    pub repository: String,
    pub branch: Option<String>,
    pub first_prompt: Option<String>,
    pub started_ms: u64,
    pub active_ms: u64,
    pub is_interactive: bool,
    /// It was in the middle of a turn.
    pub is_working: bool,
    /// The host's id for the process that ran it.
    pub process: Option<String>,
    pub recording: Option<Recording>,
}

/// The record of what came after a session's last handoff. It lies in the folder that the next one will have.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recording {
    /// As it would be if the handoff were made now.
    pub manifest: Manifest,
    /// The session's head when it began. Once that has moved, the recording is out of date.
    pub head: Option<HandoffId>,
}

/// Why a session's record is gone.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Erasure {
    Expired,
    Asked,
}

impl Store {
    fn card_key(&self, chain: &str, session: &str) -> String {
        self.in_chain(chain, &format!("{PREFIX}{}", session_name(session)))
    }

    pub async fn card(&self, chain: &str, session: &str) -> Result<Option<Card>> {
        self.read_json(&self.card_key(chain, session)).await
    }

    /// The card in a chain's folder with this name, if it is one and is of this repository.
    pub(super) async fn card_named(&self, chain: &str, name: &str) -> Result<Option<Card>> {
        let card = if name.starts_with(PREFIX) {
            self.read_json::<Card>(&self.in_chain(chain, name)).await?
        } else {
            None
        };
        Ok(card.filter(|card| self.is_own_repository(&card.repository)))
    }

    /// Deletes the pieces of a recording that `card` no longer has, since its rows are on record elsewhere.
    pub async fn save_card(&self, chain: &str, card: &Card, replaced: Option<&Recording>) -> Result<()> {
        self.write(&self.card_key(chain, &card.session), json::write(card)).await?;
        let is_kept = |id: &HandoffId| card.recording.as_ref().is_some_and(|kept| kept.manifest.id == *id);
        if let Some(id) = replaced.map(|recording| &recording.manifest.id).filter(|id| !is_kept(id))
            && self.read(&self.in_handoff(id, "manifest.json")).await?.is_none()
        {
            self.remove(&self.handoff_folder(id)).await?;
        }
        Ok(())
    }

    /// A handoff now holds all that the session's recording did.
    pub async fn close_recording(&self, chain: &str, session: &str) -> Result<()> {
        let Some(mut card) = self.card(chain, session).await? else { return Ok(()) };
        let Some(recording) = card.recording.take() else { return Ok(()) };
        self.save_card(chain, &card, Some(&recording)).await
    }

    pub async fn remove_card(&self, chain: &str, session: &str) -> Result<()> {
        self.remove(&self.card_key(chain, session)).await
    }

    /// The mark holds nothing but the hash of the session's id, and keeps its record from being made again.
    pub(super) async fn mark_erased(&self, name: &str, erasure: Erasure) -> Result<()> {
        self.write(&self.in_project(&format!("pruned/{name}")), json::write(&erasure)).await
    }

    pub async fn erasure(&self, session: &str) -> Result<Option<Erasure>> {
        self.read_json(&self.in_project(&format!("pruned/{}", session_name(session)))).await
    }
}
