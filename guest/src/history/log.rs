//! A session's log as it is being written. Recording and handing off both bring it up to date.

use super::gaps::{Gaps, latest_possible};
use super::head::Head;
use super::reader::LogReader;
use super::{Card, Source};
use crate::host::problem::Result;
use crate::ledger::intake::{Intake, time_of};
use crate::ledger::{Ledger, Loss};
use crate::log::{Offset, Writer};
use crate::store::marks::Rewind;
use crate::store::session::{Access, Arrival, Link, SessionState, TurnStart};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::Event;

/// A host cannot be kept waiting for more, and few rewinds go back so far.
const MAX_UNLISTED_BYTES: u64 = 16 << 20;
pub struct Log {
    /// None if it is read for one brief, and not stored.
    pub access: Option<Access>,
    pub card: Card,
    pub ledger: Ledger,
    pub cursor: Cursor,
    pub(super) writer: Writer,
    pub(super) turns: Vec<TurnStart>,
    /// The times of the transcript's compactions.
    pub(super) compactions: Vec<u64>,
    pub(super) saved_compactions: usize,
    /// The head as the store has it.
    pub(super) saved: Option<Head>,
    /// The host's queue, as the log last gave it.
    pub(super) logged_queue: Vec<String>,
    /// The transcript has more than has been read.
    pub has_more: bool,
}

/// What one task's reading goes by.
pub struct LogUpdate<'a> {
    pub source: Source<'a>,
    pub state: SessionState,
    pub gaps: Gaps,
    pub rewinds: Vec<Rewind>,
    /// While a private log is read, the turns of the shared one.
    pub shared_turns: Vec<TurnStart>,
    /// When the transcript last changed.
    pub changed_ms: u64,
}

impl<'a> LogUpdate<'a> {
    /// For a session that continues no other, and of which nothing is withheld or rewound.
    pub fn plain(source: Source<'a>) -> Self {
        Self {
            source,
            state: SessionState::default(),
            gaps: Gaps::default(),
            rewinds: Vec::new(),
            shared_turns: Vec::new(),
            changed_ms: source.now_ms(),
        }
    }
}

impl Log {
    /// `born` must differ from that of any earlier log of the session.
    pub fn begin_shared(born: u32, cursor: Cursor) -> Self {
        Self::empty(Some(Access::Shared), Card { born, ..Card::default() }, cursor)
    }

    /// One that is given its events by `add_event`, and reads no transcript.
    pub fn for_events(access: Option<Access>) -> Self {
        Self { has_more: false, ..Self::empty(access, Card::default(), Cursor::default()) }
    }

    /// Adds an event as a row of its own, and writes the pieces that it fills. `latest_ms` serves if no time is known.
    pub async fn add_event(
        &mut self,
        source: Source<'_>,
        event: Event,
        at_ms: Option<u64>,
        latest_ms: u64,
    ) -> Result<()> {
        let (offset, count) = (self.writer.end(), self.ledger.turns.count);
        for event in at_ms.map(Event::Time).into_iter().chain([event]) {
            self.ledger.add(event, self.access.map(|_| &mut self.writer));
        }
        self.note_turn(
            offset,
            self.ledger.intake.now_ms.unwrap_or(latest_ms),
            self.ledger.turns.count > count,
        );
        self.write_closed_pieces(source).await
    }

    pub(super) fn empty(access: Option<Access>, card: Card, cursor: Cursor) -> Self {
        let mut ledger = Ledger::default();
        ledger.turns.start_transcript();

        Self {
            access,
            card,
            ledger,
            cursor,
            writer: Writer::default(),
            turns: Vec::new(),
            compactions: Vec::new(),
            saved_compactions: 0,
            saved: None,
            logged_queue: Vec::new(),
            has_more: true,
        }
    }

    /// Goes on with a stored log. Returns None if it has not begun.
    pub async fn resume(source: Source<'_>, reader: LogReader) -> Result<Option<Self>> {
        let Some(place) = reader.head.place() else { return Ok(None) };
        let mut ledger = reader.ledger_at(reader.head.card.end).await?;
        let writer = place.writer(reader.head.card.end.piece, reader.head.open_piece.clone());
        ledger.turns.restore(place.rows);
        (ledger.intake, ledger.load, ledger.steps) = (place.intake, place.load, place.steps);
        let is_here =
            |cursor: &Cursor| source.situation.transcript.as_ref().is_some_and(|each| cursor.is_in(each));
        let end = place.cursor.position();
        if let Some(from) =
            place.unlisted_from.filter(|from| is_here(from) && end < from.position() + MAX_UNLISTED_BYTES)
        {
            list_known_rows(source, &mut ledger, from, end).await?;
        }
        Ok(Some(Self {
            access: Some(reader.access),
            card: reader.head.card.clone(),
            writer,
            cursor: place.cursor,
            turns: place.turns,
            saved_compactions: place.compactions.len(),
            compactions: place.compactions,
            logged_queue: ledger.queue.texts(),
            ledger,
            saved: Some(reader.head),
            has_more: true,
        }))
    }

    /// Reads the transcript from its start if it has another name than before, or was rewritten.
    pub(super) async fn find_place(&mut self, source: Source<'_>) -> Result<()> {
        let Some(transcript) = &source.situation.transcript else { return Ok(()) };
        let is_same = self.cursor.is_in(transcript);
        if is_same && self.cursor.holds(source.host).await? {
            return Ok(());
        }
        if is_same {
            self.add_aside(Event::RowsLost);
        }
        self.cursor = Cursor::at_start(transcript);
        self.ledger.intake = Intake::rereading(self.ledger.intake.latest_ms);
        Ok(())
    }

    /// Reads one chunk, and writes the pieces that it fills.
    pub async fn advance(&mut self, update: &LogUpdate<'_>, max_bytes: u32) -> Result<()> {
        let source = update.source;
        let mut cursor = std::mem::take(&mut self.cursor);
        let has_more = match source.situation.transcript {
            Some(_) => {
                let mut add_row = |position, events: &mut Vec<_>| self.add_row(update, position, events);
                cursor.advance(source.host, max_bytes, &mut add_row).await
            }
            None => Ok(false),
        };
        self.cursor = cursor;
        self.has_more = has_more?;
        if self.has_more {
            return self.write_closed_pieces(source).await;
        }
        self.follow_live_tip(update).await?;
        self.add_arrivals(&update.state.arrivals, None);
        Ok(())
    }

    pub async fn read_to_end(&mut self, update: &LogUpdate<'_>) -> Result<()> {
        let first_piece = self.writer.end().piece;
        loop {
            match self.advance(update, CHUNK_BYTES).await {
                Ok(()) if self.has_more => {}
                Ok(()) => return Ok(()),
                // A host that runs out of time in a huge transcript gets further at each attempt.
                Err(problem) if problem.is_in_transcript() && self.writer.end().piece > first_piece => {
                    return self.save(update).await.and(Err(problem));
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    fn add_row(&mut self, update: &LogUpdate, position: u64, events: &mut Vec<Event>) -> Fate {
        let at_ms = time_of(events).or(self.ledger.intake.now_ms);
        let latest_ms = at_ms.map(|at_ms| latest_possible(at_ms, update.changed_ms));
        if time_of(events) > self.ledger.intake.latest_ms {
            self.follow_marked_rewind(update);
        }
        if self.ledger.continuations.len() < update.state.arrivals.len()
            && events.iter().any(Event::is_conversation)
        {
            self.add_arrivals(&update.state.arrivals, latest_ms);
        }
        if events.iter().any(|event| matches!(event, Event::Compacted)) {
            self.compactions.extend(at_ms.filter(|at_ms| !self.compactions.contains(at_ms)));
        }
        if events.iter().any(Event::is_prompt) {
            self.pass_over_deleted_turns(update, latest_ms);
        }
        let (offset, count) = (self.writer.end(), self.ledger.turns.count);
        let is_withheld =
            self.access == Some(Access::Shared) && update.gaps.hide(position, at_ms, update.changed_ms);
        if is_withheld {
            self.ledger.withhold_row(events, &mut self.writer);
        } else if self.access.is_some() {
            self.ledger.add_row(events, Some(&mut self.writer));
        } else {
            self.ledger.add_row_as_if_logged(events);
        }
        self.note_turn(offset, latest_ms.unwrap_or(update.changed_ms), self.ledger.turns.count > count);
        if is_withheld { Fate::Withheld } else { Fate::Kept }
    }

    /// A private log is read only at a handoff, and by then a host may have deleted the rows of a rewound turn. The
    /// prompt of this time gets the number that the shared log gave it, by which recall finds it.
    fn pass_over_deleted_turns(&mut self, update: &LogUpdate, at_ms: Option<u64>) {
        let turns = &mut self.ledger.turns;
        let is_ahead = |start: &&TurnStart| start.has_prompt && start.turn > turns.count;
        let mut ahead = update.shared_turns.iter().filter(is_ahead);
        if let Some(start) = ahead.find(|start| Some(start.at_ms) == at_ms) {
            turns.count = start.turn - 1;
        }
    }

    /// Logs each take that came before a row of this time or, with no time, all that are left.
    pub fn add_arrivals(&mut self, arrivals: &[Arrival], before_ms: Option<u64>) {
        while let Some(arrival) = arrivals.get(self.ledger.continuations.len())
            && (arrival.is_first || before_ms.is_none_or(|before_ms| arrival.at_ms <= before_ms))
        {
            let offset = self.writer.end();
            self.add_aside(Event::Continued(arrival.resumption.clone()));
            self.note_turn(offset, arrival.at_ms, false);
        }
    }

    pub(super) fn note_turn(&mut self, offset: Offset, at_ms: u64, has_prompt: bool) {
        let turn = self.ledger.turns.current;
        let has_entered = match self.turns.last() {
            Some(last) => last.turn != turn,
            None => turn > 0 || !self.ledger.is_empty(),
        };
        if has_entered {
            let offset = if self.turns.is_empty() { Offset::default() } else { offset };
            self.turns.push(TurnStart { turn, at_ms, has_prompt, offset });
        }
    }

    /// Adds an event that the transcript does not hold.
    pub fn add_aside(&mut self, event: Event) {
        self.writer.is_aside = true;
        self.ledger.add(event, self.access.map(|_| &mut self.writer));
        self.writer.is_aside = false;
    }

    /// A link to its end.
    pub fn link(&self, source: Source) -> Link {
        Link {
            session: source.own.name.clone(),
            access: self.access.unwrap_or(Access::Private),
            end: self.writer.end(),
            turns: self.turns.clone(),
            rewound: self.ledger.turns.rewound(),
            is_searchable: true,
        }
    }

    /// Whether anything has been added since it was saved.
    pub fn has_grown(&self) -> bool {
        self.saved.as_ref().is_none_or(|saved| saved.card.end != self.writer.end())
            || self.ledger.queue.texts() != self.logged_queue
    }

    /// Whether the user has rewound since it was saved, or has gone back to a turn that was rewound.
    pub fn has_new_rewind(&self) -> bool {
        self.ledger.turns.rewound() != self.card.rewound
    }

    /// Whether the store has it, or any earlier state of it.
    pub fn was_saved(&self) -> bool {
        self.saved.is_some()
    }

    pub fn has_gaps(&self) -> bool {
        self.ledger.losses.contains(&Loss::Unrecorded)
    }
}

async fn list_known_rows(
    source: Source<'_>,
    ledger: &mut Ledger,
    mut cursor: Cursor,
    end: u64,
) -> Result<()> {
    let mut turn = ledger.turns.last_rows_turn();
    let mut list_row = |position, events: &mut Vec<_>| {
        if position < end {
            ledger.list_known_row(events, &mut turn);
        }
        Fate::Kept
    };
    // A chunk of a transcript that comes by row may reach past the end, so there none is listed.
    while !cursor.is_by_row()
        && cursor.position() < end
        && cursor.advance(source.host, CHUNK_BYTES, &mut list_row).await?
    {}
    Ok(())
}
