//! A session's history: its own log, and the logs of the sessions that it continues.

mod card;
pub mod fork_points;
pub mod forks;
pub mod gaps;
pub mod head;
pub mod links;
mod log;
mod numbering;
mod opener;
pub mod opening;
pub mod pruned;
pub mod reader;
pub mod record;
mod rewinds;
mod saving;

pub use card::{Card, keep_card};
pub use log::{Log, LogUpdate};
pub use numbering::Numbering;
pub use opener::Purpose;

use crate::host::HostLink;
use crate::host::problem::{Problem, Result};
use crate::ledger::merge::SessionLedger;
use crate::ledger::withdrawn::Removed;
use crate::ledger::{Ledger, Loss, Stance};
use crate::settings::Settings;
use crate::store::handoffs::{Details, Handoff};
use crate::store::session::{Access, Link, SessionFolder, SessionName};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::Resumption;
use crate::wit::{Situation, Transcript};
use reader::LogReader;

/// More than a full context adds. A glance runs inside hooks that the host gives little time.
const MAX_GLANCE_BYTES: u32 = 3 * CHUNK_BYTES;

/// Where a session's history is read from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub host: &'a HostLink,
    pub situation: &'a Situation,
    pub settings: &'a Settings,
    /// The host's id for the session.
    pub session: &'a str,
    pub own: &'a SessionFolder,
}

impl Source<'_> {
    pub fn transcript(&self) -> Result<&Transcript> {
        let cause = match self.situation.is_shell() {
            true => "no transcript of this project was found: name its file",
            false => "this session has no transcript yet",
        };
        self.situation.transcript.as_ref().ok_or_else(|| Problem::new(cause))
    }

    /// The host that the work comes from.
    pub fn origin(&self, cursor: &Cursor) -> &str {
        match cursor.format() {
            Some(format) if self.situation.is_shell() => format.host(),
            _ => &self.situation.host.name,
        }
    }

    pub fn now_ms(&self) -> u64 {
        self.own.store().now_ms
    }
}

/// Reads a transcript to its end, with nothing from the store.
pub async fn read_transcript_alone(source: Source<'_>) -> Result<(Ledger, Cursor)> {
    let (mut ledger, mut cursor) = (Ledger::default(), Cursor::at_start(source.transcript()?));
    ledger.turns.start_transcript();
    let mut add_row = |_, events: &mut Vec<_>| {
        ledger.add_row(events, None);
        Fate::Kept
    };
    while cursor.advance(source.host, CHUNK_BYTES, &mut add_row).await? {}
    Ok((ledger, cursor))
}

/// The session's own ledger, to the end of its transcript. Nothing is written.
pub async fn own_ledger(source: Source<'_>) -> Result<Ledger> {
    let mut update = LogUpdate::new(source, source.now_ms()).await?;
    Ok(update.whole_log(None, Purpose::Look).await?.ledger)
}

/// The session's own ledger as of now, or None if reading that would take long. Nothing is written.
pub async fn glance(source: Source<'_>) -> Result<Option<Ledger>> {
    let mut update = LogUpdate::new(source, source.now_ms()).await?;
    let mut log = update.private_log(None, Purpose::Look).await?;
    while log.has_more {
        if log.cursor.bytes_read >= MAX_GLANCE_BYTES.into() {
            return Ok(None);
        }
        log.advance(&update, CHUNK_BYTES).await?;
    }
    Ok(Some(log.ledger))
}

/// One ledger of all the sessions, without what the user has withdrawn, and ready to be told.
pub struct History {
    pub ledger: Ledger,
    /// The sentences that were taken out of it.
    pub forgotten: Removed,
    /// The session that goes on stands last.
    links: Vec<Link>,
    numbering: Numbering,
    /// The sessions that it holds text of.
    pub quoted: Vec<SessionName>,
    /// The log of the session that goes on is gone or damaged, so it may lack the work itself.
    pub has_lost_last: bool,
}

impl History {
    /// This session's, to the end of its transcript. Nothing is written.
    pub async fn look(source: Source<'_>) -> Result<(Self, Log)> {
        let mut update = LogUpdate::new(source, source.now_ms()).await?;
        let log = update.whole_log(None, Purpose::Look).await?;
        Ok((Self::of_log(&update, &log).await?, log))
    }

    pub async fn of_log(update: &LogUpdate<'_>, log: &Log) -> Result<Self> {
        let source = update.source;
        let links = update.state.links.iter().cloned().chain([log.link(source)]).collect();
        let mut history = Self::load(source, links, Some(log.ledger.clone()), log.access.is_some()).await?;
        if update.state.was_damaged && update.state.arrivals.len() < log.ledger.continuations.len() {
            history.ledger.losses.insert(Loss::Log);
        }
        Ok(history)
    }

    /// With `saves`, what took long to load is cached.
    pub async fn of_handoff(source: Source<'_>, handoff: &Handoff, saves: bool) -> Result<Self> {
        let mut history = Self::load(source, handoff.all_links(), None, saves).await?;
        let ledger = &mut history.ledger;
        // Nobody handed this work on, so it goes on by itself only if the provider is known to have ended it.
        if handoff.details.is_none() && ledger.stance == Stance::Working {
            let state = source.own.repository.session(&handoff.own.session).state().await?;
            if !state.is_cut_off(ledger.last_spoken_ms()) {
                ledger.stance = Stance::BrokenOff;
            }
        }
        if let Some(details) = &handoff.details {
            history.wait_if_idle(details);
        }
        Ok(history)
    }

    /// An error or a hook may have ended the last turn in mid-work, and nobody would be there to see it go on.
    pub fn wait_if_idle(&mut self, details: &Details) {
        if details.was_idle && self.ledger.stance == Stance::Working {
            self.ledger.stance = Stance::BrokenOff;
        }
    }

    /// `last` is the ledger of the last link, if it is at hand.
    async fn load(
        source: Source<'_>,
        links: Vec<Link>,
        mut last: Option<Ledger>,
        saves: bool,
    ) -> Result<Self> {
        let (mut ledgers, mut forgotten) = (Vec::new(), source.own.forgotten().await?);
        for link in links.iter().rev() {
            let folder = source.own.repository.session(&link.session);
            if link.session != source.own.name {
                forgotten.extend(folder.forgotten().await?);
            }
            ledgers.push(match last.take() {
                Some(ledger) => ledger,
                None => linked_ledger(&folder, link, saves).await?,
            });
        }
        ledgers.reverse();
        // A brief gives a step's number only if its reader can open it, and a private log is open to few.
        let is_own = links.last().is_some_and(|last| last.session == source.own.name);
        for (link, ledger) in links.iter().zip(&mut ledgers) {
            if link.access == Access::Private && !(is_own && link.is_searchable) {
                ledger.story.items.iter_mut().for_each(|item| item.step = None);
            }
        }
        let has_lost_last = ledgers
            .last()
            .is_some_and(|last| last.is_empty() && !last.losses.is_empty() && last.continuations.is_empty());
        let is_quoted = |(_, ledger): &(&Link, &Ledger)| !ledger.is_empty();
        let quoted =
            links.iter().zip(&ledgers).filter(is_quoted).map(|(link, _)| link.session.clone()).collect();

        let numbering = Numbering::new(&links);
        let mut ledger = match numbering.count() {
            Some(count) => {
                let numbers: Vec<_> =
                    links.iter().map(|link| |turn| numbering.number(&link.session, turn)).collect();
                let parts = links.iter().zip(ledgers).zip(&numbers);
                let parts = parts.map(|((link, ledger), number)| SessionLedger {
                    name: link.session.as_str(),
                    ledger,
                    number,
                });
                Ledger::merge(parts.collect(), count)
            }
            None => ledgers.pop().unwrap_or_default(),
        };
        let forgotten = ledger.forget(&forgotten);
        ledger.settle();
        Ok(Self { ledger, forgotten, links, numbering, quoted, has_lost_last })
    }

    /// What a session that takes up this work notes of it.
    pub fn resumption(&self) -> Resumption {
        let turn = self.ledger.turns.open_request();
        let request = match self.numbering.count() {
            Some(_) => self.numbering.prompt(turn).cloned(),
            None => self.links.last().filter(|_| turn > 0).map(|link| (link.session.clone(), turn)),
        };
        Resumption {
            request: request.map(|(session, turn)| (session.to_string(), turn)),
            stance: self.ledger.stance,
            is_in_plan_mode: self.ledger.agenda.is_in_plan_mode,
            last_step: self.ledger.steps.last,
        }
    }
}

/// Where the log is gone, the ledger is empty but for the reason.
async fn linked_ledger(folder: &SessionFolder, link: &Link, saves: bool) -> Result<Ledger> {
    match LogReader::open(folder, link.access).await? {
        Some(reader) if reader.head.card.end >= link.end || reader.head.card.has_text => {
            let mut ledger = reader.linked_ledger(link.end, saves).await?;
            ledger.leave(&link.rewound);
            if link.access == Access::Shared && reader.head.card.private_bytes > 0 {
                ledger.losses.insert(Loss::Unrecorded);
            }
            Ok(ledger)
        }
        _ => {
            let is_erased =
                folder.last_used_day().await?.is_none() || !folder.pruned_openings().await?.is_empty();
            let mut ledger = Ledger::default();
            ledger.losses.insert(if is_erased { Loss::Erased } else { Loss::Log });
            Ok(ledger)
        }
    }
}
