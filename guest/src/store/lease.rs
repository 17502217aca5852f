//! The right to do a piece of upkeep. Nobody waits for it: whoever does not get it leaves the work to a later turn.

use super::Store;
use crate::host::problem::Result;
use crate::text::time::MINUTE_MS;

/// A lease this old was left by a process that was killed.
const ABANDONED_AFTER_MS: u64 = MINUTE_MS;

/// Migration and expiry share this lease, since both reach every repository.
pub const WHOLE_STORE: &str = "store";

pub struct Lease {
    folder: String,
    name: String,
}

impl Lease {
    /// Each rival adds its own file and then looks for others, so at most one goes on. `salt` must be new.
    pub async fn take(store: &Store, work: &str, salt: &str) -> Result<Option<Self>> {
        let lease = Self { folder: format!("upkeep/{work}"), name: format!("{}-{salt}", store.now_ms) };
        store.create_empty(&lease.key(&lease.name)).await?;
        for other in store.list(&lease.folder).await?.iter().filter(|name| **name != lease.name) {
            let since_ms = other.split('-').next().and_then(|time| time.parse::<u64>().ok());
            if since_ms.is_some_and(|since_ms| store.now_ms.abs_diff(since_ms) < ABANDONED_AFTER_MS) {
                lease.release(store).await?;
                return Ok(None);
            }
            store.remove(&lease.key(other)).await?;
        }
        Ok(Some(lease))
    }

    /// False if the work took so long that another process has taken it over.
    pub async fn is_held(&self, store: &Store) -> Result<bool> {
        Ok(store.list(&self.folder).await?.contains(&self.name))
    }

    pub async fn release(self, store: &Store) -> Result<()> {
        store.remove(&self.key(&self.name)).await
    }

    fn key(&self, name: &str) -> String {
        format!("{}/{name}", self.folder)
    }
}
