//! Appends the lines of an old record to a log, without what the log holds already and what Baton itself printed.

use super::format_1::{Bookmark, LedgerFile, Line};
use super::record::OldRecord;
use crate::history::Card;
use crate::history::gaps::latest_possible;
use crate::history::head::{Head, Place, closed_piece_key};
use crate::history::reader::LogReader;
use crate::host::json;
use crate::host::problem::{Problem, Result};
use crate::ledger::intake::Intake;
use crate::ledger::{is_own_brief, own_output};
use crate::log::{self, Offset, Speaker, Writer};
use crate::store::session::{Access, Link, TurnStart};
use crate::store::usage::ChangeKind;
use crate::text::time::HOUR_MS;
use crate::text::{fingerprint, one_line};
use crate::transcript::event::{Call, Event, Manner, Resumption, Return, Verdict};
use std::collections::{BTreeMap, BTreeSet};

pub struct Appending<'a> {
    record: &'a OldRecord,
    access: Access,
    card: Card,
    /// The card as it was found, to notice another writer by.
    found: Option<Card>,
    place: Place,
    writer: Writer,
    /// How often the log holds each line, where the record does not simply follow its end.
    known: BTreeMap<u64, u32>,
    /// The takes that are logged before the next line of the conversation.
    continuations: Vec<Resumption>,
    /// The calls that Baton itself answered.
    own_calls: BTreeSet<u64>,
    /// The highest turn before this record, and so far.
    earlier_turn: u32,
    last_turn: u32,
    latest_ms: Option<u64>,
    /// Its lines are of the early variant, and tell only who spoke.
    is_text_only: bool,
    bookmark: Option<(Bookmark, Vec<String>)>,
}

impl<'a> Appending<'a> {
    /// `follows` is where the log ended with the record before. `earlier_turn` is the last of the records it grew from.
    pub async fn open(
        record: &'a OldRecord,
        access: Access,
        follows: Option<Offset>,
        earlier_turn: u32,
    ) -> Result<Self> {
        let reader = LogReader::open(&record.folder, access).await?;
        let found = reader.as_ref().map(|reader| reader.head.card.clone());
        let (mut known, mut writer, mut place) = (BTreeMap::new(), Writer::default(), Place::default());
        if let Some(reader) = reader {
            let end = reader.head.card.end;
            if end != follows.unwrap_or_default() {
                known = count_lines(&reader).await?;
            }
            place = reader.head.place().unwrap_or_default();
            writer = place.writer(end.piece, reader.head.open_piece);
        }
        let (continuations, own_calls, latest_ms, is_text_only, bookmark) = Default::default();
        let card = found.clone().unwrap_or_else(|| first_card(record));
        let last_turn = earlier_turn;
        Ok(Self {
            record,
            access,
            card,
            found,
            place,
            writer,
            known,
            continuations,
            own_calls,
            earlier_turn,
            last_turn,
            latest_ms,
            is_text_only,
            bookmark,
        })
    }

    pub fn expect_continuation(&mut self, resumption: Resumption) {
        self.continuations.push(resumption);
    }

    /// Takes a line, with the text of those that continue it.
    pub fn add_held(&mut self, line: Option<Line>) {
        let Some(Line { turn, speaker, text, at, event, bookmark, queued, .. }) = line else { return };
        if let Some(bookmark) = bookmark {
            self.bookmark = Some((bookmark, queued));
            return;
        }
        self.is_text_only |= event.is_none();
        let Some(mut event) = event.or_else(|| Some(guess_event(speaker?, turn > self.last_turn))) else {
            return;
        };
        if let Some(place) = event.text_mut() {
            *place = text;
        }
        let Some(event) = self.without_own_output(event) else { return };
        let is_prompt = event.is_prompt();
        let opens_turn = is_prompt || matches!(event, Event::Rewound { .. });
        self.latest_ms = self.latest_ms.max(at);
        if event.is_conversation() || opens_turn {
            self.add_continuations(turn.saturating_sub(opens_turn.into()), at);
            self.card.has_text = true;
        }
        self.add(turn, at, event, opens_turn);
    }

    fn without_own_output(&mut self, mut event: Event) -> Option<Event> {
        match &mut event {
            Event::Called(call) if own_output::is_call_of_batons(&call.text, &call.intent) => {
                self.own_calls.insert(call.id);
            }
            Event::Returned(result) if self.own_calls.remove(&result.call) => result.text.clear(),
            // An old record holds a brief only where it was all that was known of what came before.
            Event::Summary { text } if is_own_brief(text) => {
                let is_only_source = self.record.manifest.parents().is_empty() && !self.card.has_text;
                return is_only_source.then(|| Event::Inherited { text: std::mem::take(text) });
            }
            _ => own_output::drop_known_forms(&mut event),
        }
        Some(event)
    }

    fn add_continuations(&mut self, turn: u32, at: Option<u64>) {
        for resumption in std::mem::take(&mut self.continuations) {
            self.add(turn, at, Event::Continued(resumption), false);
        }
    }

    /// Adds an event that no line of the record holds.
    pub fn add_aside(&mut self, event: Event) {
        let turn = self.place.turns.last().map_or(self.last_turn, |start| start.turn);
        self.add(turn, self.latest_ms, event, false);
    }

    fn add(&mut self, turn: u32, at: Option<u64>, mut event: Event, opens_turn: bool) {
        let text = event.text_mut().map(std::mem::take).unwrap_or_default();
        self.last_turn = self.last_turn.max(turn);
        if !self.known.is_empty()
            && let Some(count @ 1..) = self.known.get_mut(&identity(at, &event, &text))
        {
            *count -= 1;
            return;
        }
        if matches!(event, Event::Typed { .. }) && self.card.first_prompt.is_none() {
            self.card.first_prompt = Some(one_line(&text, 200));
            self.card.started_ms = at.unwrap_or(self.card.started_ms);
        }
        let enters_turn = opens_turn || event.is_conversation() || matches!(event, Event::Continued(_));
        if enters_turn && self.place.turns.last().is_none_or(|last| last.turn != turn) {
            let saved_ms = self.record.manifest.at_ms;
            let at_ms = at.map_or(saved_ms, |at_ms| latest_possible(at_ms, saved_ms));
            let offset = if self.place.turns.is_empty() { Offset::default() } else { self.writer.end() };
            self.place.turns.push(TurnStart { turn, at_ms, has_prompt: opens_turn, offset });
        }
        self.place
            .rows
            .replay(turn, if let Event::Rewound { to_turn } = event { Some(to_turn) } else { None });
        self.writer.add(turn, self.place.steps.number(&event), at, &event, &text);
    }

    /// Adds what the record's end tells: the queue, what the early variant's ledger knew, and the place in the transcript.
    pub fn finish(&mut self, file: Option<LedgerFile>) {
        let merged_turn = file.as_ref().map_or(0, |file| file.ledger.turns.current);
        self.add_continuations(self.last_turn.max(merged_turn), self.latest_ms);
        if let Some(ledger) = file.as_ref().map(|file| &file.ledger).filter(|ledger| ledger.version.is_none())
        {
            let mut restored = ledger.restored(self.earlier_turn.saturating_add(1));
            restored.keep_from(
                self.place
                    .turns
                    .first()
                    .map_or(0, |first| first.turn + u32::from(!first.has_prompt && first.turn > 0)),
            );
            self.add_aside(Event::Restored(json::write(&restored)));
        } else if self.is_text_only {
            self.add_aside(Event::Restored(String::new()));
        }
        let bookmark = self.bookmark.take();
        let queue = file
            .as_ref()
            .map(|file| file.ledger.queue())
            .or(bookmark.as_ref().map(|(_, queue)| queue.clone()));
        self.add_aside(Event::Waiting(queue.unwrap_or_default()));
        if self.record.manifest.terms.is_some() {
            self.add_aside(Event::HandedOff { is_due: true });
        }
        self.find_place(file, bookmark.map(|(bookmark, _)| bookmark));
        self.card.rewound = self.place.rows.rewound();
    }

    fn find_place(&mut self, file: Option<LedgerFile>, bookmark: Option<Bookmark>) {
        let place = &mut self.place;
        let latest_ms = place.intake.latest_ms.max(self.latest_ms);
        match (file, bookmark) {
            // The log has gone on since this record was written, and may have read fewer rows or more.
            _ if self.record.manifest.at_ms < self.card.saved_ms => {
                if latest_ms > place.intake.latest_ms {
                    place.intake = Intake::rereading(latest_ms);
                }
            }
            (Some(LedgerFile { cursor, latest_ms: read_ms, ledger }), _) => {
                place.intake = Intake::resuming(read_ms.or(ledger.load.last_active_ms));
                (place.cursor, place.rows, place.load) = (cursor.with_format(), ledger.turns, ledger.load);
                place.unlisted_from = None;
            }
            // A recording did not keep its rows' ids, which a later rewind names.
            (None, Some(Bookmark { cursor, latest_ms, .. })) => {
                let earlier =
                    Some(place.cursor.clone()).filter(|earlier| earlier.transcript() == cursor.transcript());
                place.unlisted_from = place.unlisted_from.take().or(earlier).or(Some(cursor.rewound()));
                (place.cursor, place.intake) = (cursor.with_format(), Intake::resuming(latest_ms));
                place.load.last_active_ms = latest_ms;
            }
            (None, None) => place.intake = Intake::rereading(latest_ms),
        }
    }

    pub async fn write_closed_pieces(&mut self) -> Result<()> {
        let folder = &self.record.folder;
        for (number, piece) in self.writer.take_closed_pieces() {
            self.check_for_other_writer().await?;
            self.card.closed_bytes = self.card.closed_bytes.saturating_add(piece.len() as u64);
            folder.store().write(&closed_piece_key(folder, self.access, number), piece).await?;
        }
        Ok(())
    }

    /// Two processes may convert one record. The slower must not undo what the other has added since.
    async fn check_for_other_writer(&self) -> Result<()> {
        match Head::read(&self.record.folder, self.access).await?.map(|head| head.card) == self.found {
            true => Ok(()),
            false => Err(Problem::new(super::RIVAL_MIGRATION)),
        }
    }

    /// Returns a link to the log's end.
    pub async fn save(mut self, continues_others: bool, used_ms: u64) -> Result<Link> {
        let (folder, manifest) = (&self.record.folder, &self.record.manifest);
        self.write_closed_pieces().await?;
        let card = &mut self.card;
        (card.end, card.saved_ms) = (self.writer.end(), card.saved_ms.max(manifest.at_ms));
        card.active_ms = card.active_ms.max(manifest.at_ms);
        card.first_session = card.first_session.take().or(continues_others.then(|| manifest.id.session()));
        self.place.last_steps = self.writer.last_steps().into();
        let head = Head::new(card.clone(), Some(&self.place), self.writer.open_piece().into());
        self.check_for_other_writer().await?;
        head.write(folder, self.access).await?;
        if self.access == Access::Private {
            let shared = Head::read(folder, Access::Shared).await?;
            let mut shared =
                shared.unwrap_or_else(|| Head::new(first_card(self.record), None, String::new()));
            (shared.card.private_bytes, shared.card.active_ms) = (head.card.bytes(), head.card.active_ms);
            shared.write(folder, Access::Shared).await?;
        }
        folder.note_change(ChangeKind::Used(used_ms / HOUR_MS)).await?;
        Ok(head.link(&folder.name, self.access))
    }
}

fn first_card(OldRecord { manifest, project, .. }: &OldRecord) -> Card {
    Card {
        session: manifest.session.clone(),
        host: manifest.host.clone(),
        folder_name: project.clone(),
        started_ms: manifest.at_ms,
        is_interactive: !manifest.is_private,
        is_gateway: manifest.is_private,
        born: fingerprint(&manifest.session) as u32,
        ..Card::default()
    }
}

/// A line of the early variant tells only who spoke.
fn guess_event(speaker: Speaker, is_new_turn: bool) -> Event {
    let text = String::new();
    match speaker {
        Speaker::User => Event::typed(text, if is_new_turn { Manner::Prompt } else { Manner::MidTurn }),
        Speaker::Agent => Event::Said { text, goes_on: None },
        Speaker::Call => Event::Called(Call::new("", "", "", None)),
        Speaker::Tool => Event::Returned(Return::new("", text, Verdict::Succeeded)),
        Speaker::Summary => Event::Summary { text },
        Speaker::Host => Event::Context { text },
    }
}

async fn count_lines(reader: &LogReader) -> Result<BTreeMap<u64, u32>> {
    let (mut counts, mut joiner) = (BTreeMap::new(), log::Joiner::default());
    let mut count = |whole: Option<log::Line>| {
        if let Some(log::Line { at, event: Some(event), text, .. }) = whole {
            *counts.entry(identity(at, &event, &text)).or_default() += 1;
        }
    };
    for number in 0..=reader.head.card.end.piece {
        let Some(piece) = reader.piece(number).await? else {
            joiner.note_loss();
            continue;
        };
        for line in log::lines(&piece) {
            count(joiner.add(line));
        }
    }
    count(joiner.finish());
    Ok(counts)
}

/// What a line says, whatever turn it is counted to.
fn identity(at_ms: Option<u64>, event: &Event, text: &str) -> u64 {
    crate::text::fingerprint(format!("{at_ms:?}{}{text}", json::write(event)))
}
