//! What the machine's owner is told once, whichever session comes first.

use super::Workspace;
use crate::wit::Audience;

impl Workspace {
    /// Whether `take_introduction` would hold, without using it up.
    pub async fn needs_introduction(&self, name: &str) -> bool {
        let Some(key) = self.introduction_keys(name).pop() else { return false };
        self.store().read_text(&key).await == Ok(None)
    }

    /// True for the store's first session to ask. A script may show no notice, so also for the first interactive one.
    pub async fn take_introduction(&self, name: &str) -> bool {
        let mut keys = self.introduction_keys(name);
        let Some(own_key) = keys.pop() else { return false };
        // Where the store fails, the introduction is left to a later session.
        if self.store().create(&own_key, String::new()).await != Ok(true) {
            return false;
        }
        for key in keys {
            self.journal_failure(self.store().create_empty(&key).await).await;
        }
        true
    }

    /// The last decides for this session.
    fn introduction_keys(&self, name: &str) -> Vec<String> {
        match self.situation.audience {
            _ if !self.situation.runs_for_owner() => Vec::new(),
            Audience::Interactive => vec![name.into(), format!("{name}-on-screen")],
            _ => vec![name.into()],
        }
    }
}
