//! The start of a transcript, which tells which conversation it is and whether a brief began it.

use super::Source;
use crate::host::problem::Result;
use crate::ledger::Ledger;
use crate::ledger::intake::time_of;
use crate::store::handoffs::HandoffId;
use crate::text::{between, fingerprint};
use crate::transcript::cursor::{Cursor, Fate};
use crate::transcript::event::{Event, Manner};
use crate::wording::BRIEF_OPEN;

const FIRST_CHUNK_BYTES: u32 = 16 << 10;
const MAX_BYTES: u64 = 2 << 20;

#[derive(Default)]
pub struct TranscriptOpening {
    /// It reaches as far as the agent's first message.
    pub ledger: Ledger,
    /// Stands for the first prompt and its time, which a fork keeps. It is 0 if there is none yet.
    pub fingerprint: u64,
    /// When that prompt was sent.
    pub at_ms: Option<u64>,
    /// The time of the compaction that it begins with.
    pub compacted_ms: Option<u64>,
}

impl TranscriptOpening {
    pub async fn read(source: Source<'_>) -> Result<Self> {
        let mut opening = Self::default();
        let Some(transcript) = &source.situation.transcript else { return Ok(opening) };
        let (mut cursor, mut chunk_bytes) = (Cursor::at_start(transcript), FIRST_CHUNK_BYTES);
        while cursor.advance(source.host, chunk_bytes, &mut |_, events| opening.add_row(events)).await?
            && opening.ledger.agent_messages == 0
            && cursor.bytes_read < MAX_BYTES
        {
            chunk_bytes = chunk_bytes.saturating_mul(2).min(MAX_BYTES as u32);
        }
        Ok(opening)
    }

    fn add_row(&mut self, events: &mut Vec<Event>) -> Fate {
        if self.ledger.agent_messages > 0 {
            return Fate::Kept;
        }
        if self.fingerprint == 0 {
            self.look_for_prompt(events);
        }
        self.ledger.add_row(events, None);
        Fate::Kept
    }

    fn look_for_prompt(&mut self, events: &[Event]) {
        if events.iter().any(|event| matches!(event, Event::Compacted)) {
            self.compacted_ms = self.compacted_ms.or(time_of(events));
        }
        let (mut row, mut at_ms) = (None, None);
        for event in events {
            match event {
                Event::Row { id, .. } => row = Some(*id),
                Event::Time(time) => at_ms = Some(*time),
                Event::Typed { text, manner: Manner::Prompt, .. } => {
                    // Some forks renumber their rows, so the id counts only where the time tells too little.
                    let row = row.filter(|_| at_ms.is_none_or(|at_ms| at_ms % 1_000 == 0));
                    (self.fingerprint, self.at_ms) =
                        (fingerprint(format!("{at_ms:?} {row:?} {text}")), at_ms);
                }
                _ => {}
            }
        }
    }

    /// The brief of Baton's that it begins with.
    pub fn brief(&self) -> Option<&str> {
        self.ledger.inherited.as_deref().filter(|text| crate::ledger::is_own_brief(text))
    }

    pub fn handoff(&self) -> Option<HandoffId> {
        HandoffId::parse(between(between(self.brief()?, BRIEF_OPEN, ">")?, " id=\"", "\"")?)
    }
}
