//! All that is on record of one session's work, for a search or an export: stretches of logs, with their turns numbered.

use super::Numbering;
use super::head::Head;
use super::reader::{LogReader, part_of};
use crate::host::problem::Result;
use crate::ledger::withdrawn::{Forgotten, Withdrawn};
use crate::ledger::words::Utterance;
use crate::log::{Entry, Offset, entries};
use crate::store::handoffs::Handoff;
use crate::store::repository::Repository;
use crate::store::session::{Access, Link, SessionFolder, SessionName};
use std::cell::RefCell;
use std::collections::BTreeSet;

/// The part of one log that belongs to a record.
pub struct Stretch {
    pub reader: LogReader,
    pub link: Link,
    pub withdrawn: Withdrawn,
    /// A private log holds the session up to this turn and this time, so the shared one adds only what follows.
    after: Option<(u32, Option<u64>)>,
    /// The pieces that have turned out to be missing, or to have a line that cannot be read.
    damaged: RefCell<BTreeSet<u32>>,
}

impl Stretch {
    /// A missing piece is noted as damaged, and reads as empty.
    pub async fn piece(&self, number: u32) -> Result<Vec<u8>> {
        let piece = self.reader.piece(number).await?;
        if piece.is_none() {
            self.damaged.borrow_mut().insert(number);
        }
        Ok(piece.unwrap_or_default())
    }

    pub fn is_damaged_at(&self, piece: u32) -> bool {
        self.damaged.borrow().contains(&piece)
    }

    /// The entries between two offsets in one piece, without what the user has withdrawn.
    ///
    /// An entry that follows damage is never `continued`, since the one before it may be another speaker's.
    pub fn entries<'a>(
        &'a self,
        piece: &'a [u8],
        number: u32,
        (from, to): (Offset, Offset),
    ) -> impl Iterator<Item = Entry<'a>> {
        let follows = |entry: &Entry| {
            self.after
                .is_none_or(|(turn, at_ms)| entry.turn > turn || (entry.turn == turn && entry.at > at_ms))
        };
        let mut follows_damage = number > 0 && self.is_damaged_at(number - 1);
        let readable =
            entries(part_of(piece, number, from, to.min(self.link.end))).filter_map(move |entry| {
                let Ok(mut entry) = entry else {
                    self.damaged.borrow_mut().insert(number);
                    follows_damage = true;
                    return None;
                };
                entry.continued &= !follows_damage;
                follows_damage = false;
                Some(entry)
            });
        readable.filter(follows).filter_map(|entry| self.withdrawn.rest_of(entry))
    }
}

/// The lines of one stretch from where a turn starts to where the next does.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub stretch: &'a Stretch,
    /// The turn's number in the record.
    pub number: u32,
    pub from: Offset,
    pub to: Offset,
}

#[derive(Default)]
pub struct Record {
    pub stretches: Vec<Stretch>,
    numbering: Numbering,
    /// How many of its sessions are no longer in the store.
    pub erased_sessions: usize,
    /// Something that was said while recording was off is not in it.
    pub has_gaps: bool,
    /// The sentences that were forgotten in any of its sessions.
    pub forgotten: Vec<Forgotten>,
}

impl Record {
    /// `viewer` is the session that asks. Only its own private log, and those of its parents, are open to it.
    pub async fn of_session(folder: &SessionFolder, viewer: &SessionFolder) -> Result<Self> {
        let is_own = folder.name == viewer.name;
        let mut links = folder.state().await?.links;
        let mut record =
            Self::of_links(&folder.repository, &links, |link| is_own && link.is_searchable).await?;

        let shared = LogReader::open(folder, Access::Shared).await?;
        let may_have_private = shared.as_ref().is_none_or(|shared| shared.head.card.private_bytes > 0);
        let private =
            if is_own && may_have_private { LogReader::open(folder, Access::Private).await? } else { None };
        let mut after = None;
        let mut furthest: Option<Link> = None;
        let cards = private.iter().chain(&shared).map(|reader| &reader.head.card);
        let rewound =
            cards.max_by_key(|card| card.saved_ms).map(|card| card.rewound.clone()).unwrap_or_default();
        for reader in private.into_iter().chain(shared) {
            let link = reader.head.link(&folder.name, reader.access);
            if furthest.as_ref().is_none_or(|furthest| link.last_turn() > furthest.last_turn()) {
                let card = &reader.head.card;
                record.has_gaps |= card.has_gaps
                    || (furthest.is_none() && reader.access == Access::Shared && card.private_bytes > 0);
                furthest = Some(link.clone());
            }
            let reach = (reader.access == Access::Private)
                .then(|| (link.last_turn(), reader.head.place().and_then(|place| place.intake.latest_ms)));
            let withdrawn = Withdrawn { turns: rewound.clone(), sentences: Vec::new() };
            record.stretches.push(Stretch { reader, link, withdrawn, after, damaged: RefCell::default() });
            after = reach;
        }
        links.extend(furthest);
        record.numbering = Numbering::new(&links);
        record.forget([folder.forgotten().await?, viewer.forgotten().await?].concat());
        Ok(record)
    }

    pub async fn of_handoff(
        repository: &Repository,
        handoff: &Handoff,
        viewer: &SessionFolder,
    ) -> Result<Self> {
        let (links, is_own) = (handoff.all_links(), handoff.own.session == viewer.name);
        let mut record = Self::of_links(repository, &links, |link| is_own && link.is_searchable).await?;
        record.forget(viewer.forgotten().await?);
        Ok(Self { numbering: Numbering::new(&links), ..record })
    }

    async fn of_links(
        repository: &Repository,
        links: &[Link],
        sees_private: impl Fn(&Link) -> bool,
    ) -> Result<Self> {
        let mut record = Self::default();
        for link in links {
            let folder = repository.session(&link.session);
            record.forgotten.extend(folder.forgotten().await?);
            let access = if sees_private(link) { link.access } else { Access::Shared };
            let Some(reader) = LogReader::open(&folder, access).await? else {
                record.erased_sessions += 1;
                continue;
            };
            let withdrawn = Withdrawn { turns: link.rewound.clone(), sentences: Vec::new() };
            let link = if access == link.access { link.clone() } else { reader.head.link_as_far_as(link) };
            record.has_gaps |=
                reader.head.card.has_gaps || (access == Access::Shared && reader.head.card.private_bytes > 0);
            record.stretches.push(Stretch {
                reader,
                link,
                withdrawn,
                after: None,
                damaged: RefCell::default(),
            });
        }
        Ok(record)
    }

    /// Gives each message of the user's on the live branch, the oldest first, with any sentence that was forgotten.
    pub async fn read_words(mut self, mut each: impl FnMut(Utterance)) -> Result<()> {
        for stretch in &mut self.stretches {
            stretch.withdrawn.sentences.clear();
            for number in 0..=stretch.link.end.piece {
                let piece = stretch.piece(number).await?;
                let entries = stretch.entries(&piece, number, (Offset::default(), stretch.link.end));
                entries.filter_map(|entry| Utterance::of_entry(&entry)).for_each(&mut each);
            }
        }
        Ok(())
    }

    /// What one of its sessions has forgotten, or the one that asks, is withdrawn from them all.
    pub fn forget(&mut self, sentences: Vec<Forgotten>) {
        self.forgotten.extend(sentences);
        self.stretches.iter_mut().for_each(|stretch| stretch.withdrawn.sentences.clone_from(&self.forgotten));
    }

    /// How many of the pieces that have been read so far were missing, or had a line that cannot be read.
    pub fn damaged_pieces(&self) -> usize {
        self.stretches.iter().map(|stretch| stretch.damaged.borrow().len()).sum()
    }

    pub fn has_withdrawn(&self) -> bool {
        self.stretches.iter().any(|stretch| !stretch.withdrawn.is_empty())
    }

    /// A record that only numbers a session's turns, as others see them.
    pub async fn numbers_of(folder: &SessionFolder) -> Result<Self> {
        let mut links = folder.state().await?.links;
        links.extend(
            Head::read(folder, Access::Shared).await?.map(|head| head.link(&folder.name, Access::Shared)),
        );
        Ok(Self { numbering: Numbering::new(&links), ..Self::default() })
    }

    pub fn holds(&self, session: &SessionName) -> bool {
        self.stretches.iter().any(|stretch| stretch.link.session == *session)
    }

    /// The number that a session's turn has in this record.
    pub fn number(&self, session: &SessionName, turn: u32) -> u32 {
        self.numbering.number(session, turn)
    }

    /// All of the record, in the order of its turns.
    pub fn runs(&self) -> Vec<Run<'_>> {
        let mut runs = Vec::new();
        for stretch in &self.stretches {
            let Link { session, turns, end, .. } = &stretch.link;
            let ends = turns.iter().skip(1).map(|next| next.offset).chain([*end]);
            for (start, to) in turns.iter().zip(ends) {
                let run = Run { stretch, number: self.number(session, start.turn), from: start.offset, to };
                runs.push(((run.number, !start.has_prompt, start.at_ms), run));
            }
        }
        runs.sort_by_key(|(order, _)| *order);
        runs.into_iter().map(|(_, run)| run).collect()
    }
}
