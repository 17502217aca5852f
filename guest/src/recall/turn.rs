//! Opens one turn of a record.

use super::{Findings, Origin, Passage};
use crate::brief::quote;
use crate::history::record::Record;
use crate::host::problem::Result;
use crate::log::{Offset, Speaker};
use crate::text::{clip_middle, width};
use std::collections::BTreeSet;
use std::rc::Rc;

const MAX_ENTRIES: usize = 36;
/// What the widest line above a passage takes, beside its host and its session.
const LABEL_WIDTH: usize = 64;

/// The entries of one turn in order, shortened to `room` in all.
pub async fn open_turn(record: &Record, turn: u32, room: usize) -> Result<Findings> {
    let (mut findings, mut read) =
        (Findings { has_withdrawn: record.has_withdrawn(), ..Findings::default() }, BTreeSet::new());
    for run in record.runs().iter().filter(|run| run.number == turn) {
        let (link, origin) = (&run.stretch.link, Rc::new(Origin::of(&run.stretch.reader, true)));
        // A turn's last lines may stand among the first of the next, so each piece is read to its end.
        for number in (run.from.piece..=run.to.piece)
            .filter(|number| read.insert((&link.session, link.access, *number)))
        {
            let piece = run.stretch.reader.piece(number).await?;
            findings.missing_pieces += usize::from(piece.is_none());
            let piece = piece.unwrap_or_default();
            let entries = run.stretch.entries(&piece, number, (Offset::default(), link.end));
            for entry in entries.filter(|entry| record.number(&link.session, entry.turn) == turn) {
                let (text, at_ms) =
                    (clip_middle(entry.text.trim(), room).into(), entry.at.unwrap_or(origin.at_ms));
                findings.matches += 1;
                add(
                    &mut findings.passages,
                    Passage { origin: origin.clone(), turn, at_ms, speaker: entry.speaker, text },
                );
            }
        }
    }
    share_room(&mut findings.passages, room);
    Ok(findings)
}

/// A long turn keeps how it began and ended, and what people said longest.
fn add(passages: &mut Vec<Passage>, passage: Passage) {
    passages.push(passage);
    if passages.len() > MAX_ENTRIES {
        let middle = &passages[MAX_ENTRIES / 4..MAX_ENTRIES * 3 / 4];
        let least = middle.iter().position(|passage| !passage.speaker.is_speech());
        let least = least.or(middle.iter().position(|passage| passage.speaker != Speaker::User));
        passages.remove(MAX_ENTRIES / 4 + least.unwrap_or(0));
    }
}

/// Shortens the longest first. What people said gets four times the room of the rest.
fn share_room(passages: &mut [Passage], room: usize) {
    let clipped = |passage: &Passage, share: usize| {
        clip_middle(&passage.text, if passage.speaker.is_speech() { 4 * share } else { share }).into_owned()
    };
    let total = |share: usize| {
        passages
            .iter()
            .map(|passage| {
                let label =
                    LABEL_WIDTH + width(&passage.origin.host) + width(&passage.origin.session).min(120);
                width(&quote("> ", &clipped(passage, share))) + label
            })
            .sum::<usize>()
    };
    let mut shares =
        std::iter::successors(Some(room), |share| Some(share * 9 / 10).filter(|share| *share > 20));
    let share = shares.find(|share| total(*share) <= room).unwrap_or(20);
    for passage in passages {
        passage.text = clipped(passage, share);
    }
}
