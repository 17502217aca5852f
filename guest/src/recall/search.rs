//! Reads the pieces that may answer a query: those not indexed yet, the most promising, and all that could hold it exactly.

use super::piece_times::PieceTimes;
use super::plan::{Fit, SearchPlan};
use super::query::{Query, WHOLE_QUERY};
use super::ranking::Ranking;
use super::{Findings, Origin, Period};
use crate::history::Card;
use crate::history::head::Head;
use crate::history::reader::{LogReader, part_of, read_closed_piece};
use crate::history::record::{Record, Stretch};
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::table::{Flag, Row};
use crate::ledger::own_output::is_call_of_recall;
use crate::ledger::withdrawn::Withdrawn;
use crate::log::{Entry, Offset, Unreadable, entries};
use crate::store::session::{Access, SessionFolder, SessionName};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

const MAX_PINS: usize = 3;
/// A piece is worth reading if the index gives it this share of the best one's score.
const PROMISING_SHARE: f32 = 0.5;
const OWN_WEIGHT: f32 = 1.5;
/// With so many passages that hold the whole query, an answer is full.
const ENOUGH_EXACT: u32 = 12;
/// No more is held for a second reading, which allows for slips in the query.
const HELD_BYTES: usize = 48 << 20;
const LOG_END: Offset = Offset { piece: u32::MAX, byte: 0 };

/// The most pieces that each stage of a search reads.
pub struct Limits {
    unindexed: usize,
    promising: usize,
    exact: usize,
    /// The pieces that could hold the query only inside longer words are read if they are no more than this.
    unlikely: usize,
    /// In a search by period, the promising pieces that turn out to reach outside it.
    partly_outside: usize,
    /// In a search by period, the heads that are read to tell when their pieces were said.
    timelines: usize,
}

/// A host waits for the answer, and may take 5 ms over each read.
pub const IN_A_HOST: Limits =
    Limits { unindexed: 96, promising: 12, exact: 128, unlikely: 24, partly_outside: 64, timelines: 128 };
/// An application's own history lies in memory, and no index covers it.
pub const IN_AN_APPLICATION: Limits = Limits { unindexed: IN_A_SHELL.unindexed, ..IN_A_HOST };
/// A driver ends a task at 100,000 effects.
pub const IN_A_SHELL: Limits = Limits {
    unindexed: 20_000,
    promising: 32,
    exact: 20_000,
    unlikely: 20_000,
    partly_outside: 1_000,
    timelines: 10_000,
};

pub struct Scope<'a> {
    /// What counts as the asker's own.
    pub record: &'a Record,
    /// None for a gateway's session, which sees only its record.
    pub index: Option<&'a Index>,
    /// The rest of the repository is searched too.
    pub has_others: bool,
    /// A session whose stored log is not searched.
    pub left_out: Option<&'a SessionName>,
    pub limits: &'static Limits,
    pub period: Period,
}

/// What came of a piece that the index named.
#[derive(PartialEq)]
enum Visit {
    /// It had been read already, its session is out of sight, or it is known to lie outside the period.
    Skipped,
    Read,
    /// Some of it lies outside the period, and the index may have named it for that part.
    PartlyOutside,
}

/// A piece that has been read.
struct HeldPiece {
    origin: Origin,
    access: Access,
    number: u32,
    bytes: Vec<u8>,
    /// What is withdrawn from the part that is not in the asker's record.
    withdrawn: Rc<Withdrawn>,
}

struct Search<'a> {
    scope: &'a Scope<'a>,
    /// The latest row of each session that the index may speak for.
    sessions: FxHashMap<&'a str, Row<'a>>,
    ranking: Ranking,
    read: FxHashSet<(SessionName, Access, u32)>,
    /// The session of each piece that was missing, or had a line that cannot be read.
    damaged: Vec<SessionName>,
    /// For each session that has been read.
    withdrawn: FxHashMap<SessionName, Rc<Withdrawn>>,
    /// For each session whose head has been read for a period's sake. One that is gone has none.
    timelines: FxHashMap<SessionName, Option<PieceTimes>>,
    held: Vec<HeldPiece>,
    ranked_bytes: usize,
    findings: Findings,
}

pub async fn search(scope: &Scope<'_>, pins: &[String], text: &str) -> Result<Findings> {
    let limits = scope.limits;
    let mut search = Search::new(scope, text);
    search.read_unindexed(limits.unindexed).await?;
    if let Some(index) = scope.index {
        let mut plan = SearchPlan::new(index, &search.ranking.query).await?;
        search.read_promising(index, &plan, limits).await?;
        search.read_exact(index, &mut plan, limits).await?;
        search.findings.damaged_segments = plan.damaged_segments;
    }
    search.allow_slips();
    search.findings.damaged_pieces = search.damaged_pieces();

    let Search { mut ranking, mut findings, .. } = search;
    let pins = ranking.best_pins(pins);
    findings.matches = ranking.matches + pins.len();
    findings.pins = pins.into_iter().take(MAX_PINS).cloned().collect();
    findings.passages = ranking.into_passages();
    for passage in findings.passages.iter_mut().filter(|passage| passage.origin.is_own) {
        passage.turn = scope.record.number(&passage.origin.name, passage.turn);
    }
    Ok(findings)
}

impl<'a> Search<'a> {
    fn new(scope: &'a Scope<'a>, text: &str) -> Self {
        let is_own =
            |name: &str| scope.record.stretches.iter().any(|stretch| stretch.link.session.as_str() == name);
        let mut rows = scope.index.map(Index::sessions).unwrap_or_default();
        rows.retain(|row| row.has(Flag::HasText) && (scope.has_others || is_own(row.name_digits())));
        rows.retain(|row| scope.left_out.is_none_or(|name| name.as_str() != row.name_digits()));
        let sessions: FxHashMap<&str, Row> = rows.into_iter().map(|row| (row.name_digits(), row)).collect();

        let own = scope.record.stretches.iter().filter(|stretch| stretch.reader.head.card.has_text);
        let own: FxHashSet<&str> = own.map(|stretch| stretch.link.session.as_str()).collect();
        let findings = Findings {
            sessions: sessions.len() + own.iter().filter(|name| !sessions.contains_key(*name)).count(),
            is_partial: scope.has_others && scope.index.is_some_and(|index| index.unread_sessions > 0),
            has_withdrawn: scope.record.has_withdrawn(),
            ..Findings::default()
        };
        let ranking = Ranking::new(Query::new(text));
        Self {
            scope,
            sessions,
            ranking,
            read: FxHashSet::default(),
            damaged: Vec::new(),
            withdrawn: FxHashMap::default(),
            timelines: FxHashMap::default(),
            held: Vec::new(),
            ranked_bytes: 0,
            findings,
        }
    }

    /// The record's own come first, and in each log the latest.
    async fn read_unindexed(&mut self, limit: usize) -> Result<()> {
        let Scope { record, index, period, .. } = self.scope;
        let own = record.stretches.iter().rev().map(|stretch| &stretch.reader);
        let others = index.iter().flat_map(|index| &index.fresh);
        let others: Vec<&LogReader> =
            others.filter(|reader| self.sessions.contains_key(reader.folder.name.as_str())).collect();
        for reader in own.chain(others) {
            let (name, card) = (&reader.folder.name, &reader.head.card);
            if reader.access == Access::Shared {
                self.note_withdrawn(&reader.folder, card).await?;
            }
            let is_indexed = reader.access == Access::Shared && self.sessions.contains_key(name.as_str());
            let covered = index.filter(|_| is_indexed).map_or(0, |index| index.covered_pieces(name, card));
            let timeline = (*period != Period::ALWAYS).then(|| PieceTimes::of(reader));
            let may_be_in_period = |number: &u32| {
                timeline.as_ref().is_none_or(|timeline| timeline.period_of(*number).overlaps(*period))
            };
            for number in (covered..=card.end.piece).rev().filter(may_be_in_period) {
                if self.read.len() >= limit && number < card.end.piece {
                    self.findings.is_partial = true;
                    break;
                }
                if self.read.insert((name.clone(), reader.access, number)) {
                    let bytes = reader.piece(number).await?;
                    self.add(Origin::of(reader, false), reader.access, number, bytes);
                }
            }
        }
        Ok(())
    }

    async fn read_promising(
        &mut self,
        index: &'a Index,
        plan: &SearchPlan<'_>,
        limits: &Limits,
    ) -> Result<()> {
        let mut scored: Vec<(f32, usize)> =
            plan.scores.iter().copied().zip(0..).filter(|(score, _)| *score > 0.0).collect();
        let own = self.own_entries(index, plan);
        scored.retain(|(_, place)| self.scope.has_others || own.contains(place));
        scored
            .iter_mut()
            .filter(|(_, place)| own.contains(place))
            .for_each(|(score, _)| *score *= OWN_WEIGHT);
        // A later segment is newer, and within one the newer sessions stand first.
        scored.sort_by_key(|(score, place)| std::cmp::Reverse((score.to_bits(), plan.entry(*place).0)));
        let (mut best, mut count, mut partly_outside) = (None, 0, 0);
        for (score, place) in scored {
            if count >= limits.promising || best.is_some_and(|best: f32| score < best * PROMISING_SHARE) {
                break;
            }
            if partly_outside >= limits.partly_outside {
                self.findings.is_partial = true;
                break;
            }
            match self.read_entry(index, plan, place, false).await? {
                Visit::Skipped => {}
                Visit::Read => (best, count) = (best.or(Some(score)), count + 1),
                // Its score must not set the bar for the pieces that lie inside.
                Visit::PartlyOutside => partly_outside += 1,
            }
        }
        Ok(())
    }

    /// The places of the entries whose sessions are in the asker's record.
    fn own_entries(&self, index: &Index, plan: &SearchPlan) -> FxHashSet<usize> {
        let mut own = FxHashSet::default();
        for (at, segment) in index.segments.iter().enumerate() {
            for row in
                self.scope.record.stretches.iter().filter_map(|stretch| segment.row_of(&stretch.link.session))
            {
                let first = plan.place(at, row.pieces().first_entry);
                own.extend(first..first + row.pieces().count as usize);
            }
        }
        own
    }

    async fn read_exact(
        &mut self,
        index: &'a Index,
        plan: &mut SearchPlan<'_>,
        limits: &Limits,
    ) -> Result<()> {
        let last_word = self.ranking.query.words.last().map_or("", String::as_str);
        let may_be_hash = last_word.bytes().any(|byte| byte.is_ascii_digit())
            || (last_word.len() >= 4 && last_word.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let (own, mut left) = (self.own_entries(index, plan), limits.exact);
        for fit in [Fit::WholeWords, Fit::LastIsStart, Fit::BothAreParts] {
            let is_likely = fit == Fit::WholeWords || (fit == Fit::LastIsStart && may_be_hash);
            if self.ranking.exact_passages() >= if is_likely { ENOUGH_EXACT } else { 1 } {
                break;
            }
            let mut places = plan.exact(&self.ranking.query, fit).await?;
            places.retain(|place| self.scope.has_others || own.contains(place));
            if !is_likely && self.has_more_in_period(index, plan, &places, limits.unlikely).await? {
                self.findings.is_partial = true;
                break;
            }
            places.sort_by_key(|place| (!own.contains(place), std::cmp::Reverse(plan.entry(*place).0)));
            for place in places {
                if self.ranking.exact_passages() >= ENOUGH_EXACT {
                    break;
                }
                if left == 0 {
                    self.findings.is_partial = true;
                    return Ok(());
                }
                left -= usize::from(self.read_entry(index, plan, place, true).await? != Visit::Skipped);
            }
        }
        Ok(())
    }

    /// Whether more than `limit` of these entries may lie in the period.
    async fn has_more_in_period(
        &mut self,
        index: &'a Index,
        plan: &SearchPlan<'_>,
        places: &[usize],
        limit: usize,
    ) -> Result<bool> {
        let mut count = 0;
        for place in places {
            if let Some((latest, number, _)) = self.piece_at(index, plan, *place) {
                count += usize::from(self.may_be_in_period(index, latest, number).await?);
            }
            if count > limit {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The latest row of an entry's session, the number of its piece, and whether that was the open one.
    fn piece_at(&self, index: &'a Index, plan: &SearchPlan, place: usize) -> Option<(Row<'a>, u32, bool)> {
        let (segment, entry) = plan.entry(place);
        let (row, number, was_open) = index.segments[segment].entry(entry)?;
        let latest = self.sessions.get(row.name_digits()).filter(|latest| latest.born() == row.born())?;
        Some((*latest, number, was_open))
    }

    async fn may_be_in_period(&mut self, index: &Index, session: Row<'_>, piece: u32) -> Result<bool> {
        let period = self.scope.period;
        if period == Period::ALWAYS {
            return Ok(true);
        }
        if session.active_ms() < period.first_ms {
            return Ok(false);
        }
        let name = session.name();
        if !self.timelines.contains_key(&name) {
            if self.timelines.len() >= self.scope.limits.timelines {
                // The reads that are left go to the sessions that are sure to reach into the period.
                let has_ended_inside = period.holds(session.active_ms());
                self.findings.is_partial |= !has_ended_inside;
                return Ok(has_ended_inside);
            }
            let reader = LogReader::open(&index.repository.session(&name), Access::Shared).await?;
            self.timelines.insert(name.clone(), reader.as_ref().map(PieceTimes::of));
        }
        Ok(self.timelines[&name].as_ref().is_none_or(|timeline| timeline.period_of(piece).overlaps(period)))
    }

    async fn read_entry(
        &mut self,
        index: &'a Index,
        plan: &SearchPlan<'_>,
        place: usize,
        must_be_exact: bool,
    ) -> Result<Visit> {
        let Some((latest, number, was_open)) = self.piece_at(index, plan, place) else {
            return Ok(Visit::Skipped);
        };
        if !self.may_be_in_period(index, latest, number).await?
            || !self.read.insert((latest.name(), Access::Shared, number))
        {
            return Ok(Visit::Skipped);
        }
        let folder = index.repository.session(&latest.name());
        let bytes = match was_open {
            true => match LogReader::open(&folder, Access::Shared).await? {
                Some(reader) => reader.piece(number).await?,
                None => None,
            },
            false => read_closed_piece(&folder, Access::Shared, number).await?,
        };
        let period = self.scope.period;
        let is_outside = |entry: Entry| !period.holds(entry.at.unwrap_or(latest.active_ms()));
        let is_partly_outside = period != Period::ALWAYS
            && bytes.as_ref().is_some_and(|bytes| entries(bytes).flatten().any(is_outside));
        if !must_be_exact || bytes.as_ref().is_none_or(|bytes| self.ranking.query.may_be_in(bytes)) {
            if !self.withdrawn.contains_key(&folder.name) {
                let head = match latest.has(Flag::HasWithdrawn) {
                    true => Head::read(&folder, Access::Shared).await?,
                    false => None,
                };
                self.note_withdrawn(&folder, &head.map(|head| head.card).unwrap_or_default()).await?;
            }
            let origin = Origin {
                name: folder.name,
                session: latest.id().into(),
                host: latest.host().into(),
                at_ms: latest.active_ms(),
                is_own: false,
                continues_others: latest.has(Flag::ContinuesOthers),
            };
            self.add(origin, Access::Shared, number, bytes);
        }
        Ok(if is_partly_outside { Visit::PartlyOutside } else { Visit::Read })
    }

    async fn note_withdrawn(&mut self, folder: &SessionFolder, card: &Card) -> Result<()> {
        let mut sentences = if card.has_forgotten { folder.forgotten().await? } else { Vec::new() };
        sentences.extend(folder.forgotten_by_takers().await?);
        sentences.extend(&self.scope.record.forgotten);
        self.withdrawn
            .insert(folder.name.clone(), Withdrawn { turns: card.rewound.clone(), sentences }.into());
        Ok(())
    }

    fn add(&mut self, origin: Origin, access: Access, number: u32, bytes: Option<Vec<u8>>) {
        let Some(bytes) = bytes else {
            self.damaged.push(origin.name);
            return;
        };
        // A fork or its original has the same sentences, so what the asker has forgotten is withdrawn everywhere.
        let by_asker =
            || Withdrawn { sentences: self.scope.record.forgotten.clone(), ..Withdrawn::default() }.into();
        let withdrawn = self.withdrawn.get(&origin.name).cloned().unwrap_or_else(by_asker);
        self.findings.has_withdrawn |= !withdrawn.is_empty();
        let piece = HeldPiece { origin, access, number, bytes, withdrawn };
        if !rank(self.scope, &piece, &mut self.ranking) {
            self.damaged.push(piece.origin.name.clone());
        }
        self.ranked_bytes += piece.bytes.len();
        if self.ranked_bytes <= HELD_BYTES {
            self.held.push(piece);
        }
    }

    /// The index lacks the words that were lost before it was made, so it leads no search to their pieces.
    fn damaged_pieces(&self) -> usize {
        let is_unmet = |row: &&Row| {
            row.has(Flag::Damaged)
                && row.active_ms() >= self.scope.period.first_ms
                && !self.damaged.contains(&row.name())
        };
        self.damaged.len() + self.sessions.values().filter(is_unmet).count()
    }

    fn allow_slips(&mut self) {
        let frequencies = self.ranking.frequencies.clone();
        let is_absent = |term: usize| frequencies[term] == 0 && frequencies[WHOLE_QUERY] == 0;
        if self.ranked_bytes <= HELD_BYTES && self.ranking.query.allow_slips(is_absent) {
            self.ranking.restart();
            for piece in &self.held {
                rank(self.scope, piece, &mut self.ranking);
            }
        }
    }
}

/// A log may go on past the asker's link to it, and that part is another session's.
///
/// Returns whether every line could be read.
fn rank(
    scope: &Scope,
    HeldPiece { origin, access, number, bytes, withdrawn }: &HeldPiece,
    ranking: &mut Ranking,
) -> bool {
    let is_its = |stretch: &&Stretch| (&stretch.link.session, stretch.link.access) == (&origin.name, *access);
    let stretch = scope.record.stretches.iter().find(is_its);
    let own_end = stretch.map_or(Offset::default(), |stretch| stretch.link.end);
    let is_searched =
        |entry: &Entry| scope.period.holds(entry.at.unwrap_or(origin.at_ms)) && !is_call_of_recall(entry);
    let mut is_sound = true;
    if scope.has_others && *access == Access::Shared {
        let mut later = Vec::new();
        for entry in entries(part_of(bytes, *number, own_end, LOG_END)) {
            match entry {
                Ok(entry) if is_searched(&entry) => later.extend(withdrawn.rest_of(entry)),
                Ok(_) => {}
                Err(Unreadable) => is_sound = false,
            }
        }
        ranking.read(&later, &Rc::new(origin.clone()));
    }
    if let Some(stretch) = stretch {
        let own: Vec<Entry> =
            stretch.entries(bytes, *number, (Offset::default(), own_end)).filter(is_searched).collect();
        ranking.read(&own, &Rc::new(Origin { is_own: true, ..origin.clone() }));
        is_sound &= !stretch.is_damaged_at(*number);
    }
    is_sound
}
