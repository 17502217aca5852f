//! Opens one turn of a record.

use super::pages::{Page, PageForm, Pager, label_width};
use super::{Origin, Passage};
use crate::brief::quote;
use crate::history::record::Record;
use crate::host::problem::Result;
use crate::log::{Offset, Speaker};
use crate::text::{clip_middle, width};
use std::collections::BTreeSet;
use std::rc::Rc;

const MAX_OUTLINE_ENTRIES: usize = 36;

/// A turn that fits `room` is one page. A longer one has an outline as its first page, and is whole on the others.
pub async fn open_turn(record: &Record, turn: u32, page: u32, room: usize) -> Result<Page> {
    // The pager does not count the outline.
    let mut pager = Pager::new(page.saturating_sub(1).max(1), room);
    let (mut outline, mut read) = (Vec::new(), BTreeSet::new());
    for run in record.runs().iter().filter(|run| run.number == turn) {
        let (link, origin) = (&run.stretch.link, Rc::new(Origin::of(&run.stretch.reader, true)));
        // A turn's last lines may stand among the first of the next, so each piece is read to its end.
        for number in (run.from.piece..=run.to.piece)
            .filter(|number| read.insert((&link.session, link.access, *number)))
        {
            let piece = run.stretch.piece(number).await?;
            let entries = run.stretch.entries(&piece, number, (Offset::default(), link.end));
            for entry in entries.filter(|entry| record.number(&link.session, entry.turn) == turn) {
                let passage = Passage::whole(&entry, &origin, turn);
                let text = clip_middle(passage.text.trim(), room).into();
                add_to_outline(&mut outline, Passage { origin: origin.clone(), text, ..passage });
                pager.add(passage, entry.continued);
            }
        }
    }
    let Page { mut findings, mut count, mut form, .. } = pager.finish();
    (findings.damaged_pieces, findings.has_withdrawn) = (record.damaged_pieces(), record.has_withdrawn());
    if count > 1 {
        count += 1;
        if page == 1 {
            share_room(&mut outline, room);
            (findings.passages, form) = (outline, PageForm::Outline);
        }
    }
    Ok(Page { findings, number: page, count, form })
}

/// A long turn keeps how it began and ended, and what people said longest.
fn add_to_outline(passages: &mut Vec<Passage>, passage: Passage) {
    passages.push(passage);
    if passages.len() > MAX_OUTLINE_ENTRIES {
        let middle = &passages[MAX_OUTLINE_ENTRIES / 4..MAX_OUTLINE_ENTRIES * 3 / 4];
        let least = middle.iter().position(|passage| !passage.speaker.is_speech());
        let least = least.or(middle.iter().position(|passage| passage.speaker != Speaker::User));
        passages.remove(MAX_OUTLINE_ENTRIES / 4 + least.unwrap_or(0));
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
            .map(|passage| width(&quote("> ", &clipped(passage, share))) + label_width(passage))
            .sum::<usize>()
    };
    let mut shares =
        std::iter::successors(Some(room), |share| Some(share * 9 / 10).filter(|share| *share > 20));
    let share = shares.find(|share| total(*share) <= room).unwrap_or(20);
    for passage in passages {
        passage.text = clipped(passage, share);
    }
}
