//! The claim by which exactly one session gets a brief, even if an earlier claimant crashed.

use super::Store;
use super::chain::HandoffId;
use crate::host::problem::Result;
use crate::text::time::MINUTE_MS;

/// A delivery takes a moment, so a claim this old that has led to none was left by a crash.
const ABANDONED_AFTER_MS: u64 = MINUTE_MS;

impl Store {
    /// The key that a claimant must create, or None while another session holds the claim.
    pub(super) async fn open_claim(&self, id: &HandoffId) -> Result<Option<String>> {
        let key = self.in_handoff(id, "claim");
        let Some(claimant) = self.read_text(&key).await? else { return Ok(Some(key)) };
        let at_ms = self.read_json::<u64>(&self.in_handoff(id, "claimed-at")).await?.unwrap_or(0);
        if self.now_ms.abs_diff(at_ms) < ABANDONED_AFTER_MS {
            return Ok(None);
        }
        let has_arrived =
            self.head(&claimant).await?.is_some_and(|head| head.id == *id && head.due.is_none());
        Ok((!has_arrived).then(|| format!("{key}-{at_ms}")))
    }

    /// Returns whether `session` got it.
    pub async fn claim(&self, id: &HandoffId, session: &str) -> Result<bool> {
        let Some(key) = self.open_claim(id).await? else { return Ok(false) };
        // The time has a file of its own, written first, since a created file's text may come late.
        self.write(&self.in_handoff(id, "claimed-at"), self.now_ms.to_string()).await?;
        let is_won = self.create(&key, session.into()).await?;
        if is_won && key != self.in_handoff(id, "claim") {
            self.write(&self.in_handoff(id, "claim"), session.into()).await?;
        }
        Ok(is_won)
    }

    pub async fn release(&self, id: &HandoffId) -> Result<()> {
        self.remove(&self.in_handoff(id, "claim")).await
    }
}
