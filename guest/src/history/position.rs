//! Which chain a session belongs to, and which handoff it goes on from.

use super::Source;
use crate::host::problem::Result;
use crate::ledger::Ledger;
use crate::store::chain::{HandoffId, session_name};
use crate::store::head::Head;
use crate::text::between;
use crate::transcript::cursor::Cursor;
use crate::wording::BRIEF_OPEN;

const OPENING_CHUNK_BYTES: u32 = 128 << 10;
const MAX_OPENING_CHUNKS: usize = 16;

#[derive(Default)]
pub struct Position {
    pub chain: String,
    pub head: Option<Head>,
    /// The head was found from the brief that the transcript opens with.
    pub(super) is_adopted: bool,
}

impl Position {
    pub async fn find(source: Source<'_>) -> Result<Self> {
        let saved = source.store.head(source.session).await?;
        let is_saved = saved.is_some();
        let head = if is_saved { saved } else { opening_handoff(source).await?.map(Head::at) };
        let chain = head.as_ref().map_or_else(|| session_name(source.session), |head| head.id.chain().into());
        Ok(Self { chain, is_adopted: !is_saved && head.is_some(), head })
    }

    pub fn saved(chain: String, head: Option<Head>) -> Self {
        Self { chain, head, is_adopted: false }
    }

    /// The head, if the store names it.
    pub fn saved_head(&self) -> Option<&Head> {
        self.head.as_ref().filter(|_| !self.is_adopted)
    }

    /// Every handoff that the session's history is made of.
    pub fn sources(&self) -> Vec<HandoffId> {
        self.head.as_ref().map(Head::sources).unwrap_or_default()
    }
}

/// The start of the transcript, as far as the agent's first message.
pub async fn opening(source: Source<'_>) -> Result<Ledger> {
    let mut ledger = Ledger::default();
    let Some(transcript) = &source.situation.transcript else { return Ok(ledger) };
    let mut cursor = Cursor::at_start(transcript);
    for _ in 0..MAX_OPENING_CHUNKS {
        let has_more = cursor
            .advance(source.host, OPENING_CHUNK_BYTES, &mut |events| ledger.add_row(events, None))
            .await?;
        if !has_more || ledger.agent_messages > 0 {
            break;
        }
    }
    Ok(ledger)
}

/// Some hosts open a successor without telling its id. On a gateway anyone could paste a brief.
pub(super) async fn opening_handoff(source: Source<'_>) -> Result<Option<HandoffId>> {
    if !source.situation.is_owners() {
        return Ok(None);
    }
    let summary = opening(source).await.ok().and_then(|ledger| ledger.inherited).unwrap_or_default();
    let id =
        between(&summary, BRIEF_OPEN, ">").and_then(|tag| HandoffId::parse(between(tag, " id=\"", "\"")?));
    let Some(id) = id else { return Ok(None) };
    Ok(source.store.manifest(&id).await?.map(|manifest| manifest.id))
}
