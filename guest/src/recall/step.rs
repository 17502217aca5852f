//! Opens one step of a record: a call with its result, or a report.

use super::pages::{Page, Pager};
use super::{Origin, Passage};
use crate::history::record::{Record, Stretch};
use crate::host::problem::Result;
use crate::log::{MAX_AWAITED, Offset, Speaker};
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

/// A session may have had a step of this number before it took the work of another. Each one's is then given, the earlier link's first.
pub async fn open_step(record: &Record, step: u32, page: u32, room: usize) -> Result<Page> {
    let mut pager = Pager::new(page, room);
    let mut sessions = BTreeSet::new();
    for stretch in &record.stretches {
        let passages_before = pager.passages();
        read_step(record, stretch, step, &mut pager).await?;
        if pager.passages() > passages_before {
            sessions.insert(&stretch.link.session);
        }
    }
    let mut page = pager.finish();
    page.findings.sessions = sessions.len();
    (page.findings.damaged_pieces, page.findings.has_withdrawn) =
        (record.damaged_pieces(), record.has_withdrawn());
    Ok(page)
}

/// Gives the pager what one stretch holds of the step.
async fn read_step(record: &Record, stretch: &Stretch, step: u32, pager: &mut Pager) -> Result<()> {
    let (link, origin) = (&stretch.link, Rc::new(Origin::of(&stretch.reader, true)));
    let mut latest_speaker = None;
    for number in possible_pieces(stretch, step) {
        let piece = stretch.piece(number).await?;
        let mut ends_in_step = false;
        for entry in stretch.entries(&piece, number, (Offset::default(), link.end)) {
            ends_in_step = entry.step == Some(step);
            if ends_in_step {
                latest_speaker = Some(entry.speaker);
                let turn = record.number(&link.session, entry.turn);
                pager.add(Passage::whole(&entry, &origin, turn), entry.continued);
            }
        }
        let may_go_on = match latest_speaker {
            _ if stretch.is_damaged_at(number) => true,
            Some(speaker) => speaker == Speaker::Call || ends_in_step,
            // A result can be on record while its call is not.
            None => record.damaged_pieces() > 0 || stretch.reader.head.card.has_gaps,
        };
        if !may_go_on {
            break;
        }
    }
    Ok(())
}

/// From the piece in which the step would begin, to the last that its result could reach.
fn possible_pieces(stretch: &Stretch, step: u32) -> Range<u32> {
    let last_steps = stretch.reader.head.place().map(|place| place.last_steps).unwrap_or_default();
    let piece_of = |step: u32| last_steps.iter().position(|last| *last >= step).map(|piece| piece as u32);
    let Some(first) = piece_of(step) else { return 0..0 };
    // No result is awaited past a prompt, or past so many further calls.
    let next_prompt = stretch.link.turns.iter().find(|start| start.has_prompt && start.offset.piece > first);
    let limits =
        [next_prompt.map(|start| start.offset.piece), piece_of(step.saturating_add(MAX_AWAITED as u32))];
    first..limits.into_iter().flatten().fold(stretch.link.end.piece, u32::min) + 1
}
