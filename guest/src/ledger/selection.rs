//! Chooses which of the user's words fit a room.

use super::cues::tells_of_trouble;
use super::repeats::{Repeat, Repeats};
use super::words::{Fragment, FragmentKind, RequestState, Utterance};
use crate::text::terms::stems;
use crate::text::width;
use crate::transcript::event::Manner;

/// What an utterance's label, and a mark for a gap, can take.
const LABEL_WIDTH: usize = 11;
const GAP_WIDTH: usize = 4;
/// A term in no more pieces than this is distinctive.
const RARE: usize = 4;
/// One in more than this ties no pieces together, however they are worded.
const COMMON: usize = 80;
const MAX_FOLLOWERS: usize = 6;
const SCRAP_WIDTH: usize = 20;
/// In each message, so many pasted lines that tell of trouble rank as what it is about.
const TROUBLE_LINES: usize = 3;

/// Up to this width, lines that differ only in their numbers are a list of ids or amounts, and not a log.
const MAX_LIST_WIDTH: usize = 1_500;

/// Ranks, in points. Length costs a point for each 12 characters.
const LAST_PROMPT: i32 = 300;
const PASTED_TROUBLE: i32 = 45;
/// The lines that repeat others in a message come last. From this rank up they are kept only all together.
pub const REPEATED: i32 = -1_000;
/// Below this, a piece gives way to the brief's other sections.
pub const WORTH_ROOM: i32 = 22;
/// From this up, a piece may be a standing rule.
pub const MAY_STAND: i32 = 70;

struct RankedFragment {
    utterance: usize,
    width: usize,
    rank: i32,
    kind: FragmentKind,
    /// Where its terms are in `WordSelection::uses`.
    terms: Vec<std::ops::Range<usize>>,
}

pub struct WordSelection<'a> {
    utterances: Vec<&'a Utterance>,
    /// Every piece, in order.
    candidates: Vec<RankedFragment>,
    by_rank: Vec<usize>,
    /// Each term with each piece that has it, sorted.
    uses: Vec<(u64, usize)>,
}

impl<'a> WordSelection<'a> {
    /// Pieces that share a term with `goal` rank higher.
    pub fn new(utterances: Vec<&'a Utterance>, goal: &str) -> Self {
        let goal = stems(goal);
        let last_prompt =
            utterances.iter().rposition(|utterance| utterance.manner == Manner::Prompt).unwrap_or(0);
        let (mut candidates, mut uses) = (Vec::new(), Vec::new());
        for (index, utterance) in utterances.iter().enumerate() {
            let place = Position { index, count: utterances.len(), last_prompt };
            for (Fragment(kind, text), mut rank) in utterance.pieces.iter().zip(ranks(utterance, &place)) {
                let terms = if matches!(kind, FragmentKind::Pasted | FragmentKind::Attachment) {
                    Vec::new()
                } else {
                    stems(text)
                };
                rank += 25 * terms.iter().filter(|term| goal.contains(term)).take(2).count() as i32;
                uses.extend(terms.into_iter().map(|term| (term, candidates.len())));
                let quoting = 2 * text.matches('\n').count();
                candidates.push(RankedFragment {
                    utterance: index,
                    width: width(text) + quoting,
                    rank,
                    kind: *kind,
                    terms: Vec::new(),
                });
            }
        }
        uses.sort_unstable();
        let mut start = 0;
        for run in uses.chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|(_, piece)| candidates[*piece].terms.push(start..start + run.len()));
            start += run.len();
        }
        for candidate in &mut candidates {
            // A line unlike the routine ones is likelier to be a rule.
            let rare = candidate.terms.iter().filter(|term| term.len() <= RARE).count();
            candidate.rank += (16 * rare / candidate.terms.len().max(1)) as i32;
        }
        let is_ranked = |piece: &usize| {
            candidates[*piece].kind != FragmentKind::Gap && candidates[*piece].rank != REPEATED
        };
        let mut by_rank: Vec<usize> = (0..candidates.len()).rev().filter(is_ranked).collect();
        by_rank.sort_by_key(|piece| -candidates[*piece].rank);
        Self { utterances, candidates, by_rank, uses }
    }

    /// Every utterance, with gaps for the pieces that do not fit `room` or rank below `least_rank`.
    pub fn fit(&self, room: usize, least_rank: i32) -> Vec<Utterance> {
        let mut kept = vec![false; self.candidates.len()];
        let mut is_shown = vec![false; self.utterances.len()];
        let mut left = room;
        for &piece in self.by_rank.iter().take_while(|piece| self.candidates[**piece].rank >= least_rank) {
            if kept[piece] || self.candidates[piece].width > left {
                continue;
            }
            let group = self.with_followers(piece, &kept);
            let cost: usize = group.iter().map(|member| self.cost(*member, &kept, &is_shown)).sum();
            if cost <= left {
                left -= cost;
                for member in group {
                    (kept[member], is_shown[self.candidates[member].utterance]) = (true, true);
                }
            }
        }
        if least_rank <= REPEATED {
            self.complete_messages(&mut kept, &mut left);
        }
        if least_rank < REPEATED {
            self.extend_pastes(&mut kept, left);
        }
        let kept: Vec<bool> =
            (0..kept.len()).map(|piece| kept[piece] && !self.is_scrap(piece, &kept)).collect();
        let mut kept = kept.into_iter();
        let mut shortened: Vec<Utterance> =
            self.utterances.iter().map(|utterance| (*utterance).clone()).collect();
        shortened.iter_mut().for_each(|utterance| utterance.retain(|_| kept.next() == Some(true)));
        shortened
    }

    /// Keeps the repeated lines of each message that then fits whole, the latest first.
    fn complete_messages(&self, kept: &mut [bool], left: &mut usize) {
        let mut end = kept.len();
        for message in self.candidates.chunk_by(|a, b| a.utterance == b.utterance).rev() {
            let kept = &mut kept[end - message.len()..end];
            end -= message.len();
            let missing = message.iter().zip(&*kept).filter(|(_, is_kept)| !**is_kept);
            if let Some(rest) = left.checked_sub(missing.map(|(candidate, _)| candidate.width).sum())
                && kept.contains(&true)
            {
                *left = rest;
                kept.fill(true);
            }
        }
    }

    /// Spends what is left on the repeated lines that follow a kept one, from the start of each paste.
    fn extend_pastes(&self, kept: &mut [bool], mut left: usize) {
        for (piece, candidate) in self.candidates.iter().enumerate().skip(1) {
            if candidate.rank == REPEATED && kept[piece - 1] && !kept[piece] {
                let Some(rest) = left.checked_sub(candidate.width) else { return };
                (left, kept[piece]) = (rest, true);
            }
        }
    }

    /// A short pasted line says nothing without those around it.
    fn is_scrap(&self, piece: usize, kept: &[bool]) -> bool {
        let candidate = &self.candidates[piece];
        candidate.kind == FragmentKind::Pasted
            && candidate.width < SCRAP_WIDTH
            && self.gaps_around(piece, kept) == (true, true)
    }

    /// Whether its message has a piece that is not kept just before it, and just after it.
    fn gaps_around(&self, piece: usize, kept: &[bool]) -> (bool, bool) {
        let candidate = &self.candidates[piece];
        let opens_gap = |neighbour: usize| {
            self.candidates
                .get(neighbour)
                .is_some_and(|other| other.utterance == candidate.utterance && !kept[neighbour])
        };
        (opens_gap(piece.wrapping_sub(1)), opens_gap(piece + 1))
    }

    fn cost(&self, piece: usize, kept: &[bool], is_shown: &[bool]) -> usize {
        let candidate = &self.candidates[piece];
        let utterance = self.utterances[candidate.utterance];
        let (before, after) = self.gaps_around(piece, kept);
        candidate.width
            + match is_shown[candidate.utterance] {
                true => GAP_WIDTH * usize::from(before && after),
                false => {
                    let context = utterance.responds_to.as_deref().map_or(0, |text| width(text) + 8);
                    let manner = if utterance.manner == Manner::Prompt { 0 } else { 10 };
                    LABEL_WIDTH + manner + context + GAP_WIDTH * (usize::from(before) + usize::from(after))
                }
            }
    }

    /// `piece`, and the later pieces that may reverse it, or reverse those.
    fn with_followers(&self, piece: usize, kept: &[bool]) -> Vec<usize> {
        let mut group = vec![piece];
        let mut next = 0;
        while let Some(&leader) = group.get(next).filter(|_| next <= 2 * MAX_FOLLOWERS) {
            if next == 0 || self.candidates[leader].kind == FragmentKind::Standing {
                let followers = self.followers(leader, next == 0);
                let new: Vec<usize> =
                    followers.filter(|follower| !kept[*follower] && !group.contains(follower)).collect();
                group.extend(new);
            }
            next += 1;
        }
        group
    }

    /// Later pieces that sound standing and share a term with `leader` or, if `also_plain`,
    /// that share a distinctive one. The closest come first.
    fn followers(&self, leader: usize, also_plain: bool) -> impl Iterator<Item = usize> {
        let mut ties: Vec<(usize, usize)> = Vec::new();
        for term in self.candidates[leader].terms.iter().filter(|term| term.len() <= COMMON) {
            let later =
                self.uses[term.clone()].iter().map(|(_, piece)| *piece).filter(|piece| *piece > leader);
            ties.extend(later.map(|piece| (piece, 1000 / term.len())));
        }
        let mut closest: Vec<(usize, usize)> = Vec::new();
        ties.sort_unstable();
        for run in ties.chunk_by(|a, b| a.0 == b.0) {
            let (piece, closeness) = (run[0].0, run.iter().map(|tie| tie.1).sum::<usize>());
            let follower = &self.candidates[piece];
            if follower.kind == FragmentKind::Standing && follower.rank >= MAY_STAND {
                closest.push((4 * closeness, piece));
            } else if also_plain && closeness >= 1000 / RARE && follower.rank >= WORTH_ROOM {
                closest.push((closeness, piece));
            }
        }
        closest.sort_unstable();
        closest.into_iter().rev().take(MAX_FOLLOWERS).map(|(_, piece)| piece)
    }
}

/// Where an utterance stands among all.
struct Position {
    index: usize,
    count: usize,
    last_prompt: usize,
}

/// The rank of each piece. Depth does not count repeated lines, so one that differs from them is near an edge.
fn ranks(utterance: &Utterance, place: &Position) -> Vec<i32> {
    let mut repeats = Repeats::default();
    let mut measure = |Fragment(kind, text): &Fragment| Measured {
        width: width(text),
        repeat: if *kind == FragmentKind::Pasted { repeats.add(text) } else { Repeat::No },
        list_width: None,
    };
    let mut measured: Vec<Measured> = utterance.pieces.iter().map(&mut measure).collect();
    mark_lists(&utterance.pieces, &mut measured);

    let unrepeated = measured.iter().filter(|each| each.repeat == Repeat::No);
    let (mut before, mut after) = (0, unrepeated.map(|each| each.width).sum::<usize>());
    let (mut ranks, mut troubles, mut list_rank) = (Vec::new(), 0, None);
    for (Fragment(kind, text), Measured { width, repeat, list_width }) in
        utterance.pieces.iter().zip(measured)
    {
        // A list ranks as one statement of its whole length, so that its lines stay or go together.
        list_rank = list_width.map(|list_width| {
            let as_statement =
                || rank(utterance, place, FragmentKind::Statement, before, 0) - list_width as i32 / 12;
            list_rank.unwrap_or_else(as_statement)
        });
        let mut own_rank = REPEATED;
        if repeat == Repeat::No {
            after -= width;
            own_rank = rank(utterance, place, *kind, before, before.min(after));
            before += width;
            if *kind == FragmentKind::Pasted && troubles < TROUBLE_LINES && tells_of_trouble(text) {
                troubles += 1;
                own_rank = own_rank.max(0) + PASTED_TROUBLE;
            }
            own_rank -= width as i32 / 12;
        }
        ranks.push(own_rank.max(list_rank.unwrap_or(i32::MIN)));
    }
    ranks
}

struct Measured {
    width: usize,
    repeat: Repeat,
    /// The width of the whole list, if the fragment is a line of one.
    list_width: Option<usize>,
}

fn mark_lists(fragments: &[Fragment], mut measured: &mut [Measured]) {
    for run in fragments.chunk_by(|a, b| a.0 == b.0) {
        let lines;
        (lines, measured) = measured.split_at_mut(run.len());
        let width = lines.iter().map(|line| line.width).sum();
        // Rules and brackets are alike too, since they have no words.
        let is_entry = |(line, Fragment(_, text)): (&Measured, &Fragment)| {
            line.repeat == Repeat::Alike && text.bytes().any(|byte| byte.is_ascii_digit())
        };
        if width <= MAX_LIST_WIDTH && lines.iter().zip(run).any(is_entry) {
            lines.iter_mut().for_each(|line| line.list_width = Some(width));
        }
    }
}

/// `before` is the width of the message before the piece, and `from_edge` that to its nearer end.
fn rank(utterance: &Utterance, place: &Position, kind: FragmentKind, before: usize, from_edge: usize) -> i32 {
    let is_current = place.index >= place.last_prompt;
    let is_subject = before < 120 || kind == FragmentKind::Attachment;
    if is_current && is_subject && (place.index == place.last_prompt || place.index + 3 >= place.count) {
        return LAST_PROMPT;
    }
    let base = match kind {
        FragmentKind::Standing => 100,
        FragmentKind::Statement => 62,
        FragmentKind::Request if utterance.state == RequestState::Answered => 42,
        FragmentKind::Request => 52,
        FragmentKind::Attachment => 42,
        FragmentKind::Acknowledgement => 8,
        FragmentKind::Pasted if before == 0 => 34,
        FragmentKind::Pasted | FragmentKind::Gap => 10,
    };
    // People type around what they paste or quote, so the deep middle of a long message is seldom theirs.
    let depth = match from_edge {
        0 => 0,
        _ => 8 + (from_edge / 20).min(34) as i32,
    };
    let is_typed = !matches!(kind, FragmentKind::Pasted | FragmentKind::Acknowledgement);
    let setting = match is_typed {
        true if is_current => 70,
        false if is_current => 30,
        true if place.index == 0 && before < 600 => 35,
        true if place.index + 3 >= place.last_prompt => 22,
        true if utterance.manner != Manner::Prompt => 8,
        _ => 0,
    };
    // Old rules bind as new ones do, so age counts only against the rest.
    let recency = if kind == FragmentKind::Standing { 4 } else { 8 * place.index / place.count };
    base - depth + setting + recency as i32
}
