//! Makes one segment of several neighbours, without the sessions that have gone and the pieces that have grown since.

use super::postings::{KEY_CHARS, Posting, postings_of, write_line};
use super::segment::Segment;
use super::table::{Pieces, Row, Table};
use std::collections::BTreeMap;

/// A piece, by the place of its segment and its entry there.
#[derive(Clone, Copy)]
struct Origin {
    segment: usize,
    entry: u32,
    is_open: bool,
}

/// `lines` holds the postings of each segment. Returns the new table and its postings.
pub fn merge(segments: &[Segment], lines: &[Vec<u8>]) -> (Table, Vec<u8>) {
    let (table, new_entries) = merge_tables(segments);
    let mut all: Vec<(&[u8], usize)> = Vec::new();
    for (segment, lines) in lines.iter().enumerate() {
        all.extend(
            crate::log::lines(lines).filter(|line| line.len() > KEY_CHARS).map(|line| (line, segment)),
        );
    }
    all.sort_by(|one, other| one.0[..KEY_CHARS].cmp(&other.0[..KEY_CHARS]));

    let (mut merged, mut postings) = (Vec::new(), Vec::new());
    for same_key in all.chunk_by(|one, other| one.0[..KEY_CHARS] == other.0[..KEY_CHARS]) {
        postings.clear();
        for (line, segment) in same_key {
            let renumbered = |posting: Posting| {
                Some(Posting { entry: (*new_entries[*segment].get(posting.entry as usize)?)?, ..posting })
            };
            postings.extend(postings_of(line).filter_map(renumbered));
        }
        if !postings.is_empty() {
            postings.sort();
            write_line(&mut merged, &same_key[0].0[..KEY_CHARS], &postings);
        }
    }
    (table, merged)
}

/// Also returns, for each segment, the new number of each entry that stays.
fn merge_tables(segments: &[Segment]) -> (Table, Vec<Vec<Option<u32>>>) {
    let mut sessions: BTreeMap<&str, (Row, BTreeMap<u32, Origin>)> = BTreeMap::new();
    for (at, segment) in segments.iter().enumerate() {
        for row in segment.live_rows() {
            let (latest, origins) = sessions.entry(row.name_digits()).or_insert((row, BTreeMap::new()));
            let Pieces { first, count, has_open, first_entry } = row.pieces();
            *latest = row;
            if count > 0 {
                origins.retain(|piece, _| *piece < first);
            }
            let origin = |place| Origin {
                segment: at,
                entry: first_entry + place,
                is_open: has_open && place + 1 == count,
            };
            origins.extend((0..count).map(|place| (first + place, origin(place))));
        }
    }
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.sort_by(|one, other| other.0.active_digits().cmp(one.0.active_digits()));

    let mut new_entries: Vec<_> =
        segments.iter().map(|segment| vec![None; segment.entry_count() as usize]).collect();
    let (mut text, mut first_entry) = (String::new(), 0);
    for (row, origins) in sessions {
        // A row names one run of pieces. There is a hole only while the session waits to be indexed again.
        let last = origins.keys().next_back().copied().unwrap_or(0);
        let run = origins.iter().rev().zip(0..).take_while(|((piece, _), age)| **piece + age == last);
        let count = run.count() as u32;
        let first = (last + 1).saturating_sub(count);
        for (piece, origin) in origins.range(first..) {
            new_entries[origin.segment][origin.entry as usize] = Some(first_entry + piece - first);
        }
        let has_open = origins.get(&last).is_some_and(|origin| origin.is_open);
        text += &row.with_pieces(Pieces {
            first: if count > 0 { first } else { 0 },
            count,
            has_open,
            first_entry,
        });
        first_entry += count;
    }
    (Table::new(text), new_entries)
}
