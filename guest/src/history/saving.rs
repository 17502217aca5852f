//! Writes a log to the store: its closed pieces, the cache of its ledger, and last its head.

use super::fork_points::ForkPoint;
use super::gaps::latest_possible;
use super::head::{Head, Place, closed_piece_key};
use super::pruned::undo_if_pruned_since;
use super::reader::{LEAST_CACHED_PIECES, ROLLING_CACHE, write_cache};
use super::{Card, Log, LogUpdate, Source};
use crate::host::extensions::Checkout;
use crate::host::problem::Result;
use crate::ledger::withdrawn::Forgotten;
use crate::store::session::Access;
use crate::store::usage::ChangeKind;
use crate::text::{clean, one_line};
use crate::transcript::event::Event;

/// How far the cache may lag at the end of a reading.
const MAX_UNCACHED_PIECES: u32 = 4;
/// How far it may lag in the middle of a long reading.
const MAX_UNCACHED_PIECES_MIDWAY: u32 = 48;

impl Log {
    /// As `save`, for a log that may be private. That one is noted on the card of the shared log, which lists read.
    pub async fn save_whole(&mut self, update: &LogUpdate<'_>) -> Result<()> {
        self.save(update).await?;
        if self.access != Some(Access::Private) {
            return Ok(());
        }
        let private = &self.card;
        let change = |card: &mut Card| {
            card.private_bytes = private.closed_bytes + u64::from(private.end.byte).max(1);
            (card.opening_fingerprint, card.active_ms) = (private.opening_fingerprint, private.active_ms);
            card.host.clone_from(&private.host);
        };
        super::keep_card(update.source, change).await
    }

    /// Writes all that has been read. If the session has been pruned meanwhile, the log is no longer stored.
    pub async fn save(&mut self, update: &LogUpdate<'_>) -> Result<()> {
        let Some(access) = self.access else { return Ok(()) };
        let (source, own) = (update.source, update.source.own);
        let pruned_before = own.pruned_openings().await?;
        own.touch().await?;
        own.note_change(ChangeKind::Used(own.store().this_hour())).await?;
        let (has_new_rewind, first_prompt) = (self.has_new_rewind(), self.card.first_prompt.clone());
        self.update_card(update, &own.forgotten().await?);
        if has_new_rewind {
            // Stored briefs and exports may quote the rewound turns, and can all be made again.
            own.store().remove(&own.quoted()).await?;
            if self.card.first_prompt != first_prompt {
                own.remove_waiting_titles().await?;
            }
        }
        if own.matters_to_forks().await? {
            let mut starts = self.compactions[self.saved_compactions..].to_vec();
            if self.card.opening_fingerprint
                != self.saved.as_ref().map_or(0, |saved| saved.card.opening_fingerprint)
            {
                starts.push(self.card.opening_fingerprint);
            }
            for start in starts {
                ForkPoint(start).announce(own).await?;
            }
        }
        self.saved_compactions = self.compactions.len();
        self.write(source, access).await?;
        if undo_if_pruned_since(own, &pruned_before).await? {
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

    pub(super) async fn write_closed_pieces(&mut self, source: Source<'_>) -> Result<()> {
        let (own, pieces) = (source.own, self.writer.take_closed_pieces());
        let Some(access) = self.access.filter(|_| !pieces.is_empty()) else { return Ok(()) };
        own.touch().await?;
        for (number, piece) in pieces {
            self.card.closed_bytes = self.card.closed_bytes.saturating_add(piece.len() as u64);
            own.store().write_new(&closed_piece_key(own, access, number), piece).await?;
        }
        Ok(())
    }

    /// A shell knows a session only by its rows.
    fn update_card(&mut self, update: &LogUpdate, forgotten: &[Forgotten]) {
        let (source, ledger) = (update.source, &self.ledger);
        let first_words = ledger.words.first();
        let rows_ms = ledger.intake.latest_ms.map(|at_ms| latest_possible(at_ms, update.changed_ms));
        let active_ms = rows_ms.filter(|_| source.situation.is_shell()).unwrap_or(update.changed_ms);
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
        card.first_session.clone_from(&update.state.first_session);
        card.place_in(source);
    }
}
