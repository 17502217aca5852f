//! Where each session stands in its chain.

use super::Store;
use super::chain::{HandoffId, session_name};
use crate::host::json;
use crate::host::problem::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "StoredHead", into = "StoredHead")]
pub struct Head {
    /// The handoff that the session goes on from.
    pub id: HandoffId,
    pub due: Option<Due>,
    pub unmerged: Option<Unmerged>,
}

/// A brief that is to follow the host's own compaction.
#[derive(Clone, Serialize, Deserialize)]
pub struct Due {
    pub id: HandoffId,
    /// Until this is set, the host has only announced a compaction, which may yet be cancelled.
    pub is_compacted: bool,
}

/// The session has taken handoffs, and its next one will merge them with its own history.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unmerged {
    /// Its head before the first of them.
    pub own: Option<HandoffId>,
    /// Each with the time at which it was taken.
    pub taken: Vec<(HandoffId, u64)>,
}

#[derive(Serialize, Deserialize)]
struct StoredHead {
    id: HandoffId,
    /// The first release's way to say that the head's own brief is due.
    is_owed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    due: Option<Due>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unmerged: Option<Unmerged>,
}

impl From<StoredHead> for Head {
    fn from(StoredHead { id, is_owed, due, unmerged }: StoredHead) -> Self {
        let due = due.or(is_owed.then(|| Due { id: id.clone(), is_compacted: false }));
        Self { id, due, unmerged }
    }
}

impl From<Head> for StoredHead {
    fn from(Head { id, due, unmerged }: Head) -> Self {
        Self { is_owed: due.as_ref().is_some_and(|due| due.id == id), id, due, unmerged }
    }
}

impl Head {
    pub fn at(id: HandoffId) -> Self {
        Self { id, due: None, unmerged: None }
    }

    /// Every handoff that the session's history is made of.
    pub fn sources(&self) -> Vec<HandoffId> {
        match &self.unmerged {
            Some(Unmerged { own, taken }) => {
                own.iter().chain(taken.iter().map(|(id, _)| id)).cloned().collect()
            }
            None => vec![self.id.clone()],
        }
    }
}

impl Store {
    pub(super) fn head_key(&self, name: &str) -> String {
        self.in_project(&format!("sessions/{name}"))
    }

    pub async fn head(&self, session: &str) -> Result<Option<Head>> {
        self.read_json(&self.head_key(&session_name(session))).await
    }

    /// The heads of up to `limit` of the project's sessions.
    pub async fn heads(&self, limit: usize) -> Result<Vec<Head>> {
        let mut heads = Vec::new();
        for name in self.list(&self.in_project("sessions")).await?.iter().take(limit) {
            heads.extend(self.read_json::<Head>(&self.head_key(name)).await?);
        }
        Ok(heads)
    }

    pub async fn set_head(&self, session: &str, head: &Head) -> Result<()> {
        self.write(&self.head_key(&session_name(session)), json::write(head)).await
    }

    /// Makes a session part of a chain that it did not start.
    pub async fn join(&self, session: &str, head: &Head) -> Result<()> {
        self.mark_used(head.id.chain()).await?;
        let member = self.in_chain(head.id.chain(), &format!("members/{}", session_name(session)));
        self.write(&member, String::new()).await?;
        self.set_head(session, head).await
    }

    /// Whether the session has a handoff or a pin here.
    pub async fn knows(&self, session: &str) -> Result<bool> {
        Ok(self.head(session).await?.is_some()
            || !self.list(&self.chain_folder(&session_name(session))).await?.is_empty())
    }
}
