//! Opens one turn of a chain's record.

use super::{Findings, Origin, Passage};
use crate::brief::quote;
use crate::host::problem::Result;
use crate::record::{Speaker, entries};
use crate::store::Store;
use crate::store::lineage::{Ancestor, pieces};
use crate::text::{clip_middle, width};
use std::rc::Rc;

const MAX_ENTRIES: usize = 36;
/// What the widest line above a passage takes, beside its host and its session.
const LABEL_WIDTH: usize = 64;

/// The entries of one turn in order, shortened to `room` in all. `lineage` has the latest first.
pub async fn open_turn(store: &Store, lineage: &[Ancestor], turn: u32, room: usize) -> Result<Findings> {
    let mut findings = Findings::default();
    for piece in pieces(lineage) {
        let (bytes, origin) = (store.read_piece(&piece).await?, Rc::new(Origin::of(piece.manifest, true)));
        findings.missing_pieces += usize::from(bytes.is_none());
        for entry in entries(&bytes.unwrap_or_default(), |recorded, _| piece.turn(recorded) == turn) {
            findings.matches += 1;
            let (text, at_ms) =
                (clip_middle(entry.text.trim(), room).into(), entry.at.unwrap_or(origin.at_ms));
            findings.passages.push(Passage {
                origin: origin.clone(),
                turn,
                at_ms,
                speaker: entry.speaker,
                text,
            });
            if findings.passages.len() > MAX_ENTRIES {
                // A long turn keeps how it began and ended, and what people said longest.
                let middle = &findings.passages[MAX_ENTRIES / 4..MAX_ENTRIES * 3 / 4];
                let least = middle.iter().position(|passage| !passage.speaker.is_speech());
                let least = least.or(middle.iter().position(|passage| passage.speaker != Speaker::User));
                findings.passages.remove(MAX_ENTRIES / 4 + least.unwrap_or(0));
            }
        }
    }
    share_room(&mut findings.passages, room);
    Ok(findings)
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
