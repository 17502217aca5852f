//! How a recorded session ended. It is read from the end of the log, so every version's sessions have one.

use super::sessions::Recorded;
use crate::history::reader::LogReader;
use crate::host::problem::Result;
use crate::ledger::{Ledger, Stance};
use crate::log::Line;
use crate::store::parking::Parked;
use crate::store::session::{Access, Arrival, Link};
use crate::transcript::event::Event;

/// So many of the last messages and calls are replayed. One would not do, since the last may be an aside.
const REPLAYED: usize = 3;

#[derive(Clone, Copy)]
pub enum Ending {
    Running,
    /// Its handoff waits.
    Parked,
    /// Another session continues it from its end.
    HandedOn,
    Finished,
    /// The agent put a question or a plan to the user.
    Asked,
    /// By the user.
    Stopped,
    /// By the provider.
    CutOff,
    /// In the middle of a turn, and nothing says why: it was killed, or the transcript tells no more.
    BrokenOff,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Parked => "parked",
            Self::HandedOn => "handed on",
            Self::Finished => "finished",
            Self::Asked => "asked you",
            Self::Stopped => "stopped",
            Self::CutOff => "cut off",
            Self::BrokenOff => "broken off",
        }
    }

    /// `waiting` has the repository's parked handoffs. None if nothing that was said is on record.
    pub async fn of(session: &Recorded, reader: &LogReader, waiting: &[Parked]) -> Result<Option<Self>> {
        if session.is_running {
            return Ok(Some(Self::Running));
        }
        let ledger = last_steps(reader).await?;
        let spoken_ms = ledger.last_spoken_ms();
        if waiting
            .iter()
            .any(|parked| parked.writer == session.folder.name && Some(parked.at_ms) >= spoken_ms)
        {
            return Ok(Some(Self::Parked));
        }
        if is_handed_on(session, spoken_ms).await? {
            return Ok(Some(Self::HandedOn));
        }
        Ok(session.card.has_text.then_some(match ledger.stance {
            Stance::Finished => Self::Finished,
            Stance::Asked => Self::Asked,
            Stance::Stopped => Self::Stopped,
            Stance::Working if session.folder.state().await?.is_cut_off(spoken_ms) => Self::CutOff,
            Stance::Working | Stance::BrokenOff => Self::BrokenOff,
        }))
    }
}

/// Whether another session continues it from its end, or from after `spoken_ms`.
pub async fn is_handed_on(Recorded { folder, card, .. }: &Recorded, spoken_ms: Option<u64>) -> Result<bool> {
    let reaches_end =
        |link: &Link| link.session == folder.name && link.access == Access::Shared && link.end >= card.end;
    // A host may add rows of its own to a session that it leaves.
    let came_later = |arrival: &Arrival| {
        arrival.handoff.session() == folder.name
            && spoken_ms.is_none_or(|spoken_ms| arrival.at_ms >= spoken_ms)
    };
    for successor in folder.continued_by().await? {
        let state = folder.repository.session(&successor).state().await?;
        if state.links.iter().any(reaches_end) || state.arrivals.iter().any(came_later) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A ledger of the log's end alone. A list of thousands cannot wait for whole ones.
///
/// It passes over what is damaged, which is for the readers of the text, and for `doctor`, to report.
async fn last_steps(reader: &LogReader) -> Result<Ledger> {
    let (mut lines, mut found) = (Vec::new(), 0);
    'pieces: for number in (0..=reader.head.card.end.piece).rev() {
        let piece = reader.piece(number).await?.unwrap_or_default();
        for text in piece.rsplit(|byte| *byte == b'\n') {
            let Some(mut line) = Line::parse(text) else { continue };
            match line.event {
                Some(Event::Typed { .. } | Event::Said { .. } | Event::Called(_)) => found += 1,
                // What a tool printed says nothing of how the turn stands, and takes longest to replay.
                _ => line.text.clear(),
            }
            lines.push(line);
            if found == REPLAYED {
                break 'pieces;
            }
        }
    }
    let mut ledger = Ledger::default();
    for line in lines.into_iter().rev() {
        ledger.replay(line);
    }
    Ok(ledger)
}
