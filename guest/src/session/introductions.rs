//! What the machine's owner is told once, whichever session comes first.

use super::Workspace;
use crate::wit::Audience;

impl Workspace {
    /// Whether `claim_introduction` would hold, without using it up.
    pub async fn needs_introduction(&self, name: &str) -> bool {
        let Some(key) = self.introduction_keys(name).pop() else { return false };
        self.store().read_text(&key).await == Ok(None)
    }

    /// True for the store's first session to ask. A script may show no notice, so also for the first interactive one.
    pub async fn claim_introduction(&self, name: &str) -> bool {
        let mut is_first = false;
        for key in self.introduction_keys(name) {
            is_first |= self.store().create(&key, String::new()).await == Ok(true);
        }
        is_first
    }

    fn introduction_keys(&self, name: &str) -> Vec<String> {
        match self.situation.audience {
            _ if !self.situation.is_owners() => Vec::new(),
            Audience::Interactive => vec![name.into(), format!("{name}-on-screen")],
            _ => vec![name.into()],
        }
    }
}
