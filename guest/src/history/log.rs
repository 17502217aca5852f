//! A session's log as it is being written. Recording and handing off both bring it up to date.

use super::gaps::{Gaps, latest_possible};
use super::head::{Card, Head, Place, closed_piece_key};
use super::pruning::undo_if_pruned_since;
use super::reader::{LEAST_CACHED_PIECES, ROLLING_CACHE, Reader, write_cache};
use super::{Source, copies};
use crate::host::extensions::Checkout;
use crate::host::problem::Result;
use crate::ledger::intake::{Intake, time_of};
use crate::ledger::withdrawn::Forgotten;
use crate::ledger::{Ledger, Loss};
use crate::log::{Offset, Writer};
use crate::store::marks::Rewind;
use crate::store::session::{Access, Arrival, Link, State, TurnStart};
use crate::store::usage::ChangeKind;
use crate::text::{clean, one_line};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::{Event, Manner};

/// A host cannot be kept waiting for more, and few rewinds go back so far.
const MAX_UNLISTED_BYTES: u64 = 16 << 20;
/// How far the cache may lag at the end of a reading.
const MAX_UNCACHED_PIECES: u32 = 4;
/// How far it may lag in the middle of a long reading.
const MAX_UNCACHED_PIECES_MIDWAY: u32 = 48;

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
pub struct Reading<'a> {
    pub source: Source<'a>,
    pub state: State,
    pub gaps: Gaps,
    pub rewinds: Vec<Rewind>,
    /// While a private log is read, the turns of the shared one.
    pub shared_turns: Vec<TurnStart>,
    /// When the transcript last changed.
    pub changed_ms: u64,
}

impl<'a> Reading<'a> {
    /// For a session that continues no other, and of which nothing is withheld or rewound.
    pub fn plain(source: Source<'a>) -> Self {
        let (state, gaps, rewinds, shared_turns) = Default::default();
        Self { source, state, gaps, rewinds, shared_turns, changed_ms: source.now_ms() }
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
        let (writer, turns, compactions, saved_compactions, logged_queue) = Default::default();
        Self {
            access,
            card,
            ledger,
            cursor,
            writer,
            turns,
            compactions,
            saved_compactions,
            saved: None,
            logged_queue,
            has_more: true,
        }
    }

    /// Goes on with a stored log. Returns None if it has not begun.
    pub async fn resume(source: Source<'_>, reader: Reader) -> Result<Option<Self>> {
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
    pub async fn advance(&mut self, reading: &Reading<'_>, max_bytes: u32) -> Result<()> {
        let source = reading.source;
        let mut cursor = std::mem::take(&mut self.cursor);
        let has_more = match source.situation.transcript {
            Some(_) => {
                let mut add_row = |position, events: &mut Vec<_>| self.add_row(reading, position, events);
                cursor.advance(source.host, max_bytes, &mut add_row).await
            }
            None => Ok(false),
        };
        self.cursor = cursor;
        self.has_more = has_more?;
        if self.has_more {
            return self.write_closed_pieces(source).await;
        }
        self.follow_live_tip(reading).await?;
        self.add_arrivals(&reading.state.arrivals, None);
        Ok(())
    }

    pub async fn read_to_end(&mut self, reading: &Reading<'_>) -> Result<()> {
        let first_piece = self.writer.end().piece;
        loop {
            match self.advance(reading, CHUNK_BYTES).await {
                Ok(()) if self.has_more => {}
                Ok(()) => return Ok(()),
                // A host that runs out of time in a huge transcript gets further at each attempt.
                Err(problem) if problem.is_in_transcript() && self.writer.end().piece > first_piece => {
                    return self.save(reading).await.and(Err(problem));
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    fn add_row(&mut self, reading: &Reading, position: u64, events: &mut Vec<Event>) -> Fate {
        let at_ms = time_of(events).or(self.ledger.intake.now_ms);
        let latest_ms = at_ms.map(|at_ms| latest_possible(at_ms, reading.changed_ms));
        if time_of(events) > self.ledger.intake.latest_ms {
            self.follow_marked_rewind(reading);
        }
        if self.ledger.continuations.len() < reading.state.arrivals.len()
            && events.iter().any(Event::is_conversation)
        {
            self.add_arrivals(&reading.state.arrivals, latest_ms);
        }
        if events.iter().any(|event| matches!(event, Event::Compacted)) {
            self.compactions.extend(at_ms.filter(|at_ms| !self.compactions.contains(at_ms)));
        }
        if events.iter().any(|event| matches!(event, Event::Typed { manner: Manner::Prompt, .. })) {
            self.pass_over_deleted_turns(reading, latest_ms);
        }
        let (offset, count) = (self.writer.end(), self.ledger.turns.count);
        let is_withheld =
            self.access == Some(Access::Shared) && reading.gaps.hide(position, at_ms, reading.changed_ms);
        if is_withheld {
            self.ledger.withhold_row(events, &mut self.writer);
        } else if self.access.is_some() {
            self.ledger.add_row(events, Some(&mut self.writer));
        } else {
            self.ledger.add_row_as_if_logged(events);
        }
        self.note_turn(offset, latest_ms.unwrap_or(reading.changed_ms), self.ledger.turns.count > count);
        if is_withheld { Fate::Withheld } else { Fate::Kept }
    }

    /// A private log is read only at a handoff, and by then a host may have deleted the rows of a rewound turn. The
    /// prompt of this time gets the number that the shared log gave it, by which recall finds it.
    fn pass_over_deleted_turns(&mut self, reading: &Reading, at_ms: Option<u64>) {
        let turns = &mut self.ledger.turns;
        let is_ahead = |start: &&TurnStart| start.has_prompt && start.turn > turns.count;
        let mut ahead = reading.shared_turns.iter().filter(is_ahead);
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

    /// As `save`, for a log that may be private. That one is noted on the card of the shared log, which lists read.
    pub async fn save_whole(&mut self, reading: &Reading<'_>) -> Result<()> {
        self.save(reading).await?;
        if self.access != Some(Access::Private) {
            return Ok(());
        }
        let private = &self.card;
        let change = |card: &mut Card| {
            card.private_bytes = private.closed_bytes + u64::from(private.end.byte).max(1);
            (card.opening, card.active_ms) = (private.opening, private.active_ms);
            card.host.clone_from(&private.host);
        };
        super::keep_card(reading.source, change).await
    }

    pub fn has_gaps(&self) -> bool {
        self.ledger.losses.contains(&Loss::Unrecorded)
    }

    /// Writes all that has been read. If the session has been pruned meanwhile, the log is no longer stored.
    pub async fn save(&mut self, reading: &Reading<'_>) -> Result<()> {
        let Some(access) = self.access else { return Ok(()) };
        let (source, own) = (reading.source, reading.source.own);
        let pruned = own.pruned_openings().await?;
        own.touch().await?;
        own.note_change(ChangeKind::Used(own.store().this_hour())).await?;
        let (has_new_rewind, first_prompt) = (self.has_new_rewind(), self.card.first_prompt.clone());
        self.describe(reading, &own.forgotten().await?);
        if has_new_rewind {
            // Stored briefs and exports may quote the rewound turns, and can all be made again.
            own.store().remove(&own.quoted()).await?;
            if self.card.first_prompt != first_prompt {
                own.remove_waiting_titles().await?;
            }
        }
        if own.matters_to_forks().await? {
            let mut starts = self.compactions[self.saved_compactions..].to_vec();
            if self.card.opening != self.saved.as_ref().map_or(0, |saved| saved.card.opening) {
                starts.push(self.card.opening);
            }
            copies::announce_at(own, &starts).await?;
        }
        self.saved_compactions = self.compactions.len();
        self.write(source, access).await?;
        if undo_if_pruned_since(own, &pruned).await? {
            self.access = None;
        } else if !self.card.is_working {
            // The index may have taken the first note away before the head was written, and no step follows this one.
            own.note_change(ChangeKind::Used(own.store().this_hour())).await?;
        }
        Ok(())
    }

    async fn write(&mut self, source: Source<'_>, access: Access) -> Result<()> {
        let own = source.own;
        if self.ledger.queue.texts() != self.logged_queue {
            self.logged_queue = self.ledger.queue.texts();
            self.add_aside(Event::Waiting(self.logged_queue.clone()));
        }
        self.write_closed_pieces(source).await?;
        // The private log starts from here, so that it needs only the transcript's rows from the gap on.
        if let Some(mut earlier) = self.saved.take_if(|saved| saved.card.has_text && !saved.card.has_gaps)
            && self.has_gaps()
            && Head::read(own, Access::Private).await?.is_none()
        {
            (earlier.card.forked_at, earlier.card.closed_bytes) = (Some(earlier.card.end), 0);
            earlier.write(own, Access::Private).await?;
        }
        let end = self.writer.end();
        let lag = end.piece - self.card.cached.map_or(0, |cached| cached.piece.min(end.piece));
        if end.piece >= LEAST_CACHED_PIECES
            && lag >= if self.has_more { MAX_UNCACHED_PIECES_MIDWAY } else { MAX_UNCACHED_PIECES }
        {
            write_cache(own, &own.in_log(access, ROLLING_CACHE), self.card.born, end, &self.ledger).await?;
            self.card.cached = Some(end);
        }
        (self.card.end, self.card.has_gaps) = (end, self.has_gaps());
        let head = Head::new(self.card.clone(), Some(&self.place()), self.writer.open_piece().into());
        head.write(own, access).await?;
        self.saved = Some(head);
        Ok(())
    }

    fn place(&self) -> Place {
        Place {
            cursor: self.cursor.clone(),
            intake: self.ledger.intake.clone(),
            rows: self.ledger.turns.saved(),
            load: self.ledger.load.clone(),
            unlisted_from: None,
            aside_bytes: self.writer.aside_bytes,
            turns: self.turns.clone(),
            steps: self.ledger.steps.clone(),
            last_steps: self.writer.last_steps().into(),
            compactions: self.compactions.clone(),
        }
    }

    async fn write_closed_pieces(&mut self, source: Source<'_>) -> Result<()> {
        let (own, pieces) = (source.own, self.writer.take_closed_pieces());
        let Some(access) = self.access.filter(|_| !pieces.is_empty()) else { return Ok(()) };
        own.touch().await?;
        for (number, piece) in pieces {
            self.card.closed_bytes += piece.len() as u64;
            own.store().write_new(&closed_piece_key(own, access, number), piece).await?;
        }
        Ok(())
    }

    /// Brings the card up to date. A shell knows a session only by its rows.
    fn describe(&mut self, reading: &Reading, forgotten: &[Forgotten]) {
        let (source, ledger) = (reading.source, &self.ledger);
        let first_words = ledger.words.first();
        let rows_ms = ledger.intake.latest_ms.map(|at_ms| latest_possible(at_ms, reading.changed_ms));
        let active_ms = rows_ms.filter(|_| source.situation.is_shell()).unwrap_or(reading.changed_ms);
        let host = source.origin(&self.cursor).into();
        let card = &mut self.card;
        if !card.has_text {
            card.started_ms = first_words.and_then(|words| words.at_ms).unwrap_or(active_ms).min(active_ms);
        }
        let (rewound, has_forgotten) = (ledger.turns.rewound(), !forgotten.is_empty());
        // A long session's ledger may have shed its first prompt, so the card keeps that until it may be withdrawn.
        if card.first_prompt.is_none() || card.rewound != rewound || has_forgotten {
            card.first_prompt = ledger.first_words(forgotten);
        }
        (card.rewound, card.has_forgotten) = (rewound, has_forgotten);
        if card.own_since_ms == 0 && !self.has_more {
            card.own_since_ms =
                self.turns.iter().rfind(|start| start.has_prompt).map_or(0, |start| start.at_ms);
        }
        let branch = Checkout::read(source.situation).branch.filter(|_| !source.situation.is_shell());
        card.branch = branch.map(|name| one_line(&clean(name), 120)).or(ledger.work.branch.clone());
        (card.has_text, card.host, card.active_ms) = (!ledger.is_empty(), host, active_ms);
        card.skipped_lines = self.cursor.skipped_lines;
        card.chain.clone_from(&reading.state.chain);
        card.place_in(source);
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
