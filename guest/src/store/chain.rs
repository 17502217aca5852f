//! Handoffs, and the place of each session in their chains.

use super::Store;
use crate::json;
use crate::ledger::Ledger;
use crate::problem::Result;
use crate::text::digest;
use crate::transcript::cursor::Cursor;
use serde::{Deserialize, Serialize};
use std::fmt;

const CHAIN_DIGITS: usize = 12;
const LEDGER_PIECE_BYTES: usize = 1_000_000;
/// Also ends a walk through manifests that were edited into a cycle.
const MAX_LINEAGE: usize = 10_000;

/// `CHAIN-NUMBER-SALT`. The salt tells apart two sessions that go on from one handoff.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct HandoffId(String);

impl TryFrom<String> for HandoffId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parts: Vec<&str> = text.split('-').collect();
        let is_id = matches!(parts[..], [chain, number, salt] if is_chain(chain) && number.len() <= 9 && is_hexadecimal(number) && salt.len() <= 16 && is_hexadecimal(salt));
        is_id.then_some(Self(text)).ok_or("not the id of a handoff")
    }
}

impl fmt::Display for HandoffId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl HandoffId {
    pub fn new(chain: &str, number: u32, salt: &str) -> Self {
        Self(format!("{chain}-{number}-{salt}"))
    }

    pub fn parse(text: &str) -> Option<Self> {
        text.to_owned().try_into().ok()
    }

    pub fn chain(&self) -> &str {
        &self.0[..CHAIN_DIGITS]
    }

    pub fn number(&self) -> u32 {
        self.0.split('-').nth(1).and_then(|number| number.parse().ok()).unwrap_or(0)
    }
}

fn is_hexadecimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn is_chain(text: &str) -> bool {
    text.len() == CHAIN_DIGITS && is_hexadecimal(text)
}

/// Names a session in the store, and the chain that it starts.
pub fn session_name(session: &str) -> String {
    digest(session, CHAIN_DIGITS)
}

/// The handoff that a session goes on from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub id: HandoffId,
    /// Its brief is to follow the host's own compaction.
    pub is_owed: bool,
}

/// Written last: a handoff without one does not exist.
#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub id: HandoffId,
    pub parent: Option<HandoffId>,
    pub at_ms: u64,
    /// The writer's session id.
    pub session: String,
    pub host: String,
    pub record_pieces: u32,
    pub ledger_pieces: u32,
    /// None for a checkpoint, which saves what was read and has no brief.
    pub terms: Option<Terms>,
}

/// What went into a brief beside the ledger.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Terms {
    /// Why it was made, worded to follow "because".
    pub reason: String,
    pub goal: Option<String>,
    /// The successor starts on the goal without a further prompt.
    pub pursues_goal: bool,
    pub note: Option<String>,
    /// The title that a fresh session was given.
    pub title: Option<String>,
    /// How many messages of the user's and of the agent's the successor should report.
    pub receipt: Option<(u32, u32)>,
}

/// How far a chain has been read, and what that came to.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    pub cursor: Cursor,
    pub ledger: Ledger,
    /// The handoff that the cursor's transcript started from.
    pub base: Option<HandoffId>,
}

impl Store {
    pub fn in_chain(&self, chain: &str, key: &str) -> String {
        self.in_project(&format!("chains/{chain}/{key}"))
    }

    pub fn handoff_folder(&self, id: &HandoffId) -> String {
        self.in_chain(id.chain(), &id.0[CHAIN_DIGITS + 1..])
    }

    pub fn in_handoff(&self, id: &HandoffId, name: &str) -> String {
        format!("{}/{name}", self.handoff_folder(id))
    }

    pub fn record_key(&self, id: &HandoffId, piece: u32) -> String {
        self.in_handoff(id, &format!("record-{piece}.jsonl"))
    }

    pub async fn head(&self, session: &str) -> Result<Option<Head>> {
        self.read_json(&self.in_project(&format!("sessions/{}", session_name(session)))).await
    }

    pub async fn set_head(&self, session: &str, head: &Head) -> Result<()> {
        self.write(&self.in_project(&format!("sessions/{}", session_name(session))), json::write(head)).await
    }

    /// Makes a session part of a chain that it did not start.
    pub async fn join(&self, session: &str, head: &Head) -> Result<()> {
        self.mark_used(head.id.chain()).await?;
        self.write(
            &self.in_chain(head.id.chain(), &format!("members/{}", session_name(session))),
            String::new(),
        )
        .await?;
        self.set_head(session, head).await
    }

    pub async fn manifest(&self, id: &HandoffId) -> Result<Option<Manifest>> {
        let manifest = self.read_json::<Manifest>(&self.in_handoff(id, "manifest.json")).await?;
        Ok(manifest.filter(|manifest| manifest.id == *id))
    }

    /// `id` and those that it grew from, the latest first.
    pub async fn lineage(&self, id: Option<HandoffId>) -> Result<Vec<Manifest>> {
        let (mut lineage, mut next) = (Vec::new(), id);
        while let Some(id) = next.filter(|_| lineage.len() < MAX_LINEAGE) {
            let Some(manifest) = self.manifest(&id).await? else { break };
            next = manifest.parent.clone();
            lineage.push(manifest);
        }
        Ok(lineage)
    }

    pub async fn chains(&self) -> Result<Vec<String>> {
        Ok(self.list(&self.in_project("chains")).await?.into_iter().filter(|name| is_chain(name)).collect())
    }

    /// Of every chain in the project, the latest first.
    pub async fn manifests(&self) -> Result<Vec<Manifest>> {
        let mut manifests: Vec<Manifest> = Vec::new();
        for chain in self.chains().await? {
            for name in self.list(&self.in_project(&format!("chains/{chain}"))).await? {
                let Some(id) = HandoffId::parse(&format!("{chain}-{name}")) else { continue };
                let Some(manifest) = self.manifest(&id).await? else { continue };
                manifests.insert(manifests.partition_point(|other| other.at_ms > manifest.at_ms), manifest);
            }
        }
        Ok(manifests)
    }

    /// None if it is damaged.
    pub async fn progress(&self, manifest: &Manifest) -> Result<Option<Progress>> {
        let mut json = Vec::new();
        for piece in 0..manifest.ledger_pieces {
            let Some(bytes) = self.read(&self.in_handoff(&manifest.id, &format!("ledger-{piece}"))).await?
            else {
                return Ok(None);
            };
            json.extend(bytes);
        }
        Ok(crate::json::read(&json))
    }

    /// Writes the ledger and then the manifest, after which the handoff exists.
    pub async fn commit(&self, manifest: &mut Manifest, progress: &Progress) -> Result<()> {
        let json = json::write(progress);
        let mut rest = json.as_str();
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rest.floor_char_boundary(LEDGER_PIECE_BYTES));
            self.write(
                &self.in_handoff(&manifest.id, &format!("ledger-{}", manifest.ledger_pieces)),
                piece.into(),
            )
            .await?;
            manifest.ledger_pieces += 1;
        }
        self.write(&self.in_handoff(&manifest.id, "manifest.json"), json::write(manifest)).await
    }
}
