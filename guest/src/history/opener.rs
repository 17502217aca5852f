//! Opens the log that a task needs: from memory, from the store, or at the start of the transcript.

use super::gaps::Gaps;
use super::head::Head;
use super::log::{Log, LogUpdate};
use super::opening::TranscriptOpening;
use super::pruned::is_pruned;
use super::reader::LogReader;
use super::{Card, History, Source, fork_points, forks, links};
use crate::host::problem::Result;
use crate::ledger::Loss;
use crate::store::marks::{Gap, Mark};
use crate::store::session::Access;
use crate::text::fingerprint;
use crate::transcript::cursor::Cursor;
use crate::transcript::event::Event;

/// What a log is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Recording,
    /// A handoff or a `write`, which also stores what was said while recording was off.
    Handoff,
    /// Nothing is written.
    Look,
}

impl<'a> LogUpdate<'a> {
    pub async fn new(source: Source<'a>, changed_ms: u64) -> Result<Self> {
        let (state, gaps) = (source.own.state().await?, Gaps::of(source).await?);
        let rewinds = source.own.rewinds().await?;
        Ok(Self { source, state, gaps, rewinds, shared_turns: Vec::new(), changed_ms })
    }

    /// The log that others may search. `kept` is the one that this process used last.
    pub async fn shared_log(&mut self, kept: Option<Log>, purpose: Purpose) -> Result<Log> {
        let head = Head::read(self.source.own, Access::Shared).await?;
        Box::pin(self.open(Access::Shared, head, kept, purpose)).await
    }

    /// A log with all of the conversation, read to its end. For a handoff, it is still to be saved.
    pub async fn whole_log(&mut self, mut kept: Option<Log>, purpose: Purpose) -> Result<Log> {
        let source = self.source;
        if purpose == Purpose::Handoff && source.settings.records() && source.situation.runs_for_owner() {
            let mut shared = self.shared_log(kept.take(), purpose).await?;
            shared.read_to_end(self).await?;
            if !shared.has_gaps() {
                return Ok(shared);
            }
            shared.save(self).await?;
        }
        let mut log = self.private_log(kept, purpose).await?;
        log.read_to_end(self).await?;
        Ok(log)
    }

    /// Opens the private log or, if there is none, starts one from as much of the shared log as has no gap.
    pub async fn private_log(&mut self, kept: Option<Log>, purpose: Purpose) -> Result<Log> {
        let own = self.source.own;
        let shared = Head::read(own, Access::Shared).await?;
        let with_gaps = shared.as_ref().filter(|head| head.card.has_gaps);
        self.shared_turns = with_gaps.and_then(Head::place).map(|place| place.turns).unwrap_or_default();
        let shared = shared.filter(|head| !head.card.has_gaps);
        // Only a handoff under `remember off` makes a private log beside a shared one that has no gap yet.
        let may_have_private = shared.as_ref().is_none_or(|shared| shared.card.private_bytes > 0);
        let private = if may_have_private { Head::read(own, Access::Private).await? } else { None };
        let head = private.or(shared.map(|mut head| {
            if purpose != Purpose::Look {
                head.card.closed_bytes = 0;
            }
            head.card.forked_at = Some(head.card.end);
            head
        }));
        Box::pin(self.open(Access::Private, head, kept, purpose)).await
    }

    async fn open(
        &mut self,
        access: Access,
        head: Option<Head>,
        kept: Option<Log>,
        purpose: Purpose,
    ) -> Result<Log> {
        let source = self.source;
        if is_pruned(source).await? {
            return Box::pin(self.begin(None, Card::default(), purpose)).await;
        }
        let stored = (purpose != Purpose::Look).then_some(access);
        let Some(head) = head else { return Box::pin(self.begin(stored, Card::default(), purpose)).await };
        let card = head.card.clone();
        let is_current = |kept: &Log| {
            let saved =
                kept.saved.as_ref().map(|saved| (saved.card.born, saved.card.end, saved.card.saved_ms));
            kept.access == Some(access)
                && !kept.has_grown()
                && saved == Some((card.born, card.end, card.saved_ms))
        };
        let log = match kept.filter(is_current) {
            Some(kept) => Some(Log { card: card.clone(), saved: Some(head), has_more: true, ..kept }),
            None => Box::pin(self.resume(LogReader { folder: source.own.clone(), access, head })).await?,
        };
        let Some(mut log) = log else {
            return Box::pin(self.begin(stored, card.without_log(), purpose)).await;
        };
        log.access = stored;
        log.find_place(source).await?;
        let losses = &log.ledger.losses;
        if losses.contains(&Loss::Log) && !losses.contains(&Loss::Transcript) && log.cursor.position() > 0 {
            // The transcript still holds what the damaged pieces did.
            return Box::pin(self.begin(stored, card.without_log(), purpose)).await;
        }
        Ok(log)
    }

    async fn resume(&self, reader: LogReader) -> Result<Option<Log>> {
        let Some(mut log) = Log::resume(self.source, reader).await? else { return Ok(None) };
        // A log that began before the first prompt, or in store format 1, has none.
        if log.card.opening_fingerprint == 0 {
            log.card.opening_fingerprint = TranscriptOpening::read(self.source).await?.fingerprint;
        }
        Ok(Some(log))
    }

    /// Starts a log. If the conversation is a copy of one that was pruned, it is not stored.
    async fn begin(&mut self, mut access: Option<Access>, mut card: Card, purpose: Purpose) -> Result<Log> {
        let source = self.source;
        // A session that has taken other work has a history before it has a transcript.
        if source.situation.transcript.is_none() && !self.state.links.is_empty() {
            return Ok(Log::empty(access, card, Cursor::default()));
        }
        let transcript = source.transcript()?;
        let opening = TranscriptOpening::read(source).await?;
        let is_named_by_user = purpose == Purpose::Handoff && source.situation.is_shell();
        // One that was on record before is a session in its own right, and may be the original of the pruned one.
        let is_new = card.born == 0 && source.own.tenures().await?.is_empty();
        if access.is_some() {
            Box::pin(forks::adopt(source, &opening)).await?;
            let is_copy_of_pruned =
                fork_points::inherit(source, &opening, is_new && !is_named_by_user).await?;
            if is_copy_of_pruned {
                access = None;
            }
            self.gaps = Gaps::of(source).await?;
        }
        card.opening_fingerprint = opening.fingerprint;
        card.born = fingerprint(format!("{} {}", source.own.store().now_ms, source.session)) as u32;

        let mut first_event = self.account_for_brief(&opening, access).await?;
        // The summary that a fork begins with may tell of what its original withheld.
        if access == Some(Access::Shared) && opening.compacted_ms.is_some() && opening.brief().is_none() {
            let is_earlier = |gap: &Gap| Some(gap.from_ms) < opening.compacted_ms;
            first_event = source.own.gaps().await?.iter().any(is_earlier).then_some(Event::Unrecorded);
        }
        let mut log = Log::empty(access, card, Cursor::at_start(transcript));
        // In some hosts a successor's transcript holds its parent's rows too.
        if self.state.arrivals.iter().any(|each| each.is_first)
            && let Some(parent) = self.state.links.last()
        {
            let head = Head::read(&source.own.repository.session(&parent.session), parent.access).await?;
            if let Some(place) =
                head.and_then(|head| head.place()).filter(|place| place.cursor.is_in(transcript))
            {
                log.cursor = place.cursor;
            }
        }
        if let Some(event) = first_event {
            log.add_aside(event);
        }
        Ok(log)
    }

    /// A brief that opens a transcript becomes a link, since some hosts open a successor without telling its id.
    /// Only if the store knows nothing of its source does the brief itself go into the log.
    async fn account_for_brief(
        &mut self,
        opening: &TranscriptOpening,
        access: Option<Access>,
    ) -> Result<Option<Event>> {
        let (source, repository) = (self.source, &self.source.own.repository);
        let Some(brief) = opening.brief().filter(|_| self.state.links.is_empty()) else { return Ok(None) };
        // On a gateway anyone could paste the id of another's handoff.
        if let Some(id) = opening
            .handoff()
            .filter(|id| source.situation.runs_for_owner() && id.session() != source.own.name)
        {
            if let Some(handoff) = links::find(repository, &id).await? {
                let resumption = History::of_handoff(source, &handoff, false).await?.resumption();
                let at_ms = opening.ledger.load.last_active_ms.unwrap_or(self.changed_ms).max(handoff.at_ms);
                let arrival = links::Taking {
                    handoff: &handoff,
                    at_ms,
                    is_first: true,
                    is_successor: false,
                    resumption,
                };
                match access {
                    Some(_) => self.state = arrival.save(source).await?,
                    None => arrival.apply(&mut self.state, &source.own.name),
                }
                return Ok(None);
            }
            // What has only expired here may come back through the brief.
            let has_expired_here = |mark: &Mark| matches!(mark, Mark::Expired(tenure) if tenure.repository == repository.fingerprint());
            if !repository.session(&id.session()).marks().await?.iter().all(has_expired_here) {
                return Ok(Some(Event::SourceErased));
            }
        }
        let is_withheld = access == Some(Access::Shared)
            && (self.gaps.hide(0, opening.ledger.load.last_active_ms, self.changed_ms)
                || !source.own.gaps().await?.is_empty());
        Ok(Some(if is_withheld { Event::Unrecorded } else { Event::Inherited { text: brief.into() } }))
    }
}
