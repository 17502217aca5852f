//! Handoffs: their ids, their manifests, and the files in their folders.

use super::Store;
use crate::host::json;
use crate::host::problem::Result;
use crate::record::Renumbering;
use crate::text::digest;
use serde::{Deserialize, Serialize};
use std::fmt;

const CHAIN_DIGITS: usize = 12;
const LEDGER_PIECE_BYTES: usize = 1_000_000;

/// `CHAIN-NUMBER-SALT`. The salt tells apart two sessions that go on from one handoff.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

/// Whether the user's `name` stands for this id. Where no id `is_whole` in it, a long enough start will do.
pub fn is_named_by(id: &str, name: &str, is_whole: bool) -> bool {
    /// Git's length for a short hash. A shorter start of an id could pick the wrong one by chance.
    const MIN_PREFIX: usize = 7;
    if is_whole { id == name } else { name.len() >= MIN_PREFIX && id.starts_with(name) }
}

/// Names a session in the store, and the chain that it starts.
pub fn session_name(session: &str) -> String {
    digest(session, CHAIN_DIGITS)
}

/// It is written last, so a handoff that a crash cut short has none.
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
    #[serde(rename = "terms")]
    pub details: Option<Details>,
    /// With this, `parent` is the handoff that was taken last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged: Option<Merged>,
    /// The name of the repository that it was made in. The first release did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// A gateway's user made it, so no other chain's search sees it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

impl Manifest {
    pub fn empty(id: HandoffId) -> Self {
        Self {
            id,
            parent: None,
            at_ms: 0,
            session: String::new(),
            host: String::new(),
            record_pieces: 0,
            ledger_pieces: 0,
            details: None,
            merged: None,
            repository: None,
            is_private: false,
        }
    }
}

/// How a session's own history was joined with those that it had taken.
#[derive(Clone, Serialize, Deserialize)]
pub struct Merged {
    pub own: Option<HandoffId>,
    pub steps: Vec<MergeStep>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MergeStep {
    pub taken: HandoffId,
    /// The first piece of the record that has the new numbers.
    pub at_piece: u32,
    pub own_turns: Renumbering,
    pub taken_turns: Renumbering,
}

/// What went into a brief beside the ledger.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Details {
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

impl Store {
    pub(super) fn chain_folder(&self, chain: &str) -> String {
        self.in_project(&format!("chains/{chain}"))
    }

    pub fn in_chain(&self, chain: &str, key: &str) -> String {
        format!("{}/{key}", self.chain_folder(chain))
    }

    pub fn handoff_folder(&self, id: &HandoffId) -> String {
        self.home_of(id).in_chain(id.chain(), &id.0[CHAIN_DIGITS + 1..])
    }

    pub fn in_handoff(&self, id: &HandoffId, name: &str) -> String {
        format!("{}/{name}", self.handoff_folder(id))
    }

    pub fn record_key(&self, id: &HandoffId, piece: u32) -> String {
        self.in_handoff(id, &format!("record-{piece}.jsonl"))
    }

    /// Looks in this folder first, and then in the repository's others.
    pub async fn manifest(&self, id: &HandoffId) -> Result<Option<Manifest>> {
        if let Some(manifest) = self.home_of(id).manifest_here(id).await? {
            return Ok(Some(manifest));
        }
        for folder in self.folders().await?.iter().skip(1) {
            if let Some(manifest) = self.in_folder(folder).manifest_here(id).await? {
                return Ok(Some(manifest).filter(|manifest| self.in_folder(folder).may_see(manifest)));
            }
        }
        Ok(None)
    }

    pub(super) async fn manifest_here(&self, id: &HandoffId) -> Result<Option<Manifest>> {
        let key = self.in_chain(id.chain(), &format!("{}/manifest.json", &id.0[CHAIN_DIGITS + 1..]));
        let manifest = self.read_json::<Manifest>(&key).await?.filter(|manifest| manifest.id == *id);
        manifest.iter().for_each(|manifest| self.remember_home(&manifest.id));
        Ok(manifest)
    }

    /// For a handoff that is known to have been made: its manifest or, if that is damaged, what its files show.
    pub async fn manifest_or_remains(&self, id: &HandoffId) -> Result<Option<Manifest>> {
        if let Some(manifest) = self.manifest(id).await? {
            return Ok(Some(manifest));
        }
        let files = self.list(&self.handoff_folder(id)).await?;
        if files.is_empty() {
            return Ok(None);
        }
        let mut before = self.handoffs_of(id.chain()).await?;
        before.retain(|other| other.number() + 1 == id.number());
        let count = |start: &str| files.iter().filter(|name| name.starts_with(start)).count() as u32;
        Ok(Some(Manifest {
            // Where the chain has branched, another branch's record must not pass for this one's.
            parent: before.pop().filter(|_| before.is_empty()),
            record_pieces: count("record-"),
            ledger_pieces: count("ledger-"),
            ..Manifest::empty(id.clone())
        }))
    }

    async fn handoffs_of(&self, chain: &str) -> Result<Vec<HandoffId>> {
        let names = self.list(&self.chain_folder(chain)).await?;
        Ok(names.iter().filter_map(|name| HandoffId::parse(&format!("{chain}-{name}"))).collect())
    }

    pub async fn chains(&self) -> Result<Vec<String>> {
        Ok(self.list(&self.in_project("chains")).await?.into_iter().filter(|name| is_chain(name)).collect())
    }

    /// The manifests of every chain in the project, the latest first.
    pub async fn manifests(&self) -> Result<Vec<Manifest>> {
        let mut manifests = Vec::new();
        for chain in self.chains().await? {
            for id in self.handoffs_of(&chain).await? {
                manifests.extend(self.manifest_here(&id).await?);
            }
        }
        tiny_sort::stable::sort_by_key(&mut manifests, |manifest| {
            std::cmp::Reverse((manifest.at_ms, manifest.id.number()))
        });
        Ok(manifests)
    }

    /// This is empty if a piece is missing.
    pub async fn ledger_json(&self, manifest: &Manifest) -> Result<Vec<u8>> {
        let mut json = Vec::new();
        for piece in 0..manifest.ledger_pieces {
            let Some(bytes) = self.read(&self.in_handoff(&manifest.id, &format!("ledger-{piece}"))).await?
            else {
                return Ok(Vec::new());
            };
            json.extend(bytes);
        }
        Ok(json)
    }

    /// Writes the ledger and then the manifest, after which the handoff exists.
    pub async fn commit(&self, manifest: &mut Manifest, ledger_json: &str) -> Result<()> {
        let mut rest = ledger_json;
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
