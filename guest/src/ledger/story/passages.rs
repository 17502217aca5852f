//! Cuts a text into passages, and weighs each by what its kind of text says where.

use super::joining::{counted_lines, join};
use super::kind::{ItemKind, fading};
use crate::ledger::cues::{announces, is_fence, tells_of_trouble};
use crate::ledger::repeats::{EXAMPLES, Repeat, Repeats};
use crate::text::{lines_with_ends, width};
use std::cmp::Reverse;
use std::ops::Range;

/// A longer line is cut into sentences or fields.
const LONG_LINE_BYTES: usize = 200;
const SHORTEST_PART_BYTES: usize = 16;
const LONGEST_PART_BYTES: usize = 320;
/// A shorter result is held as it is, repeats and all.
const SHORT_RESULT_BYTES: usize = 400;
/// The third line of trouble counts half as much as the first.
const TROUBLE_HALF_LIFE: f32 = 2.0;
/// Code that prose quotes can be read again in its file.
const CODE_WEIGHT: f32 = 0.5;
const REPEAT_WEIGHT: f32 = 0.1;
const NOISE_WEIGHT: f32 = 0.2;
/// In any language, a remark tends to end with a short sentence on the call that follows.
const LONGEST_ANNOUNCEMENT_BYTES: usize = 120;
/// An odd line in an indented record brings along the start of that record, if it is within so many lines.
const RECORD_LINES: usize = 8;

pub struct Passage {
    /// Without the white space after it.
    pub range: Range<usize>,
    pub weight: f32,
    /// It only says what the agent will do next.
    pub is_announcement: bool,
    repeat: Repeat,
}

/// Blank lines belong to no passage. In prose, neither do rules and fences.
pub fn passages(kind: ItemKind, text: &str) -> Vec<Passage> {
    let mut passages = split(kind, text);
    mark_repeats(text, &mut passages);
    let mut passages = group_repeats(with_record_starts(text, passages));
    weigh(kind, text, &mut passages);
    passages
}

fn mark_repeats(text: &str, passages: &mut [Passage]) {
    // The last line of a run tells how far it went.
    let Some((_, others)) = passages.split_last_mut() else { return };
    if others.len() <= EXAMPLES as usize {
        return;
    }
    let mut repeats = Repeats::for_lines(others.len());
    for passage in others {
        passage.repeat = repeats.add(&text[passage.range.clone()]);
    }
}

/// Extends each odd line back over the repeats that open its record.
fn with_record_starts(text: &str, passages: Vec<Passage>) -> Vec<Passage> {
    let mut extended: Vec<Passage> = Vec::with_capacity(passages.len());
    for mut passage in passages {
        if passage.repeat == Repeat::No
            && let Some(start) = record_start(text, &extended, &passage)
        {
            passage.range.start = extended[start].range.start;
            extended.truncate(start);
        }
        extended.push(passage);
    }
    extended
}

/// Makes a few passages of each run of repeats, so that what is told of a table is whole rows that follow each other.
fn group_repeats(mut passages: Vec<Passage>) -> Vec<Passage> {
    passages.dedup_by(|next, group| {
        let is_joined = group.repeat != Repeat::No
            && next.repeat != Repeat::No
            && next.range.end - group.range.start <= LONGEST_PART_BYTES;
        if is_joined {
            group.range.end = next.range.end;
            group.repeat = if next.repeat == Repeat::Alike { Repeat::Alike } else { group.repeat };
        }
        is_joined
    });
    passages
}

/// Among the repeats just before `odd`, the one that opens its record. The lines from there on say whose field it is.
fn record_start(text: &str, earlier: &[Passage], odd: &Passage) -> Option<usize> {
    let indent =
        |passage: &Passage| text[passage.range.clone()].bytes().take_while(u8::is_ascii_whitespace).count();
    let opens_record = |passage: &Passage| {
        let line = text[passage.range.clone()].trim_start();
        indent(passage) < indent(odd) || line.starts_with('{')
    };
    let nearest = earlier.iter().enumerate().rev().take(RECORD_LINES);
    nearest
        .take_while(|(_, passage)| passage.repeat != Repeat::No)
        .find(|(_, passage)| opens_record(passage))
        .map(|(at, _)| at)
}

fn split(kind: ItemKind, text: &str) -> Vec<Passage> {
    let (mut passages, mut next_start) = (Vec::<Passage>::new(), 0);
    let (mut is_code, mut follows_heading) = (false, false);
    for line in lines_with_ends(text) {
        let mut start = next_start;
        next_start += line.len();
        let mut rest = line.trim_end();
        is_code ^= kind.is_prose() && is_fence(rest);
        if rest.is_empty() || counted_lines(rest).is_some() || (kind.is_prose() && is_decoration(rest)) {
            follows_heading &= rest.is_empty();
            continue;
        }
        let is_short_prose = kind.is_prose() && !is_code && rest.len() <= LONG_LINE_BYTES;
        let is_heading =
            is_short_prose && (is_title(rest) || (kind != ItemKind::Remark && rest.ends_with(':')));
        let is_cut = rest.len() > LONG_LINE_BYTES || (kind == ItemKind::Remark && !is_code && !is_heading);
        while !rest.is_empty() {
            let part;
            (part, rest) = rest.split_at(if is_cut { part_length(rest) } else { rest.len() });
            let end = start + part.trim_end().len();
            // A heading says nothing alone, and what follows it may be misread without it.
            let weight = if is_heading {
                NOISE_WEIGHT
            } else if is_code {
                CODE_WEIGHT
            } else {
                1.0
            };
            match passages.last_mut().filter(|_| std::mem::take(&mut follows_heading)) {
                Some(heading) => (heading.range.end, heading.weight) = (end, weight),
                None => passages.push(Passage {
                    range: start..end,
                    weight,
                    is_announcement: false,
                    repeat: Repeat::No,
                }),
            }
            start += part.len();
        }
        follows_heading = is_heading;
    }
    passages
}

/// The length of the first sentence of a line, or of the first field if it is JSON.
fn part_length(line: &str) -> usize {
    let reach = &line[..line.floor_char_boundary(LONGEST_PART_BYTES)];
    let bytes = line.as_bytes();
    let end_after = |at: usize| match bytes[at] {
        b'.' | b'!' | b'?' if bytes.get(at + 1) == Some(&b' ') => Some(at + 2),
        b',' if matches!(bytes[at + 1..], [b'"' | b'{', ..] | [b' ', b'"', ..]) => Some(at + 1),
        b'n' if bytes[at - 1] == b'\\' && !bytes[at + 1..].starts_with(b"\\n") => Some(at + 1),
        // These are the first bytes of the full-width marks.
        0xE3 | 0xEF if line[at..].starts_with(['。', '！', '？']) => Some(at + '。'.len_utf8()),
        _ => None,
    };
    let last_space = || reach.rfind(' ').filter(|_| reach.len() < line.len()).map(|at| at + 1);
    (SHORTEST_PART_BYTES..reach.len()).find_map(end_after).or_else(last_space).unwrap_or(reach.len())
}

/// A Markdown heading, or a short line that is all in bold.
fn is_title(line: &str) -> bool {
    let bold = line.strip_prefix("**").and_then(|line| line.strip_suffix("**"));
    line.starts_with('#') || bold.is_some_and(|words| !words.contains("**") && !words.ends_with(['.', '!']))
}

pub fn is_decoration(line: &str) -> bool {
    is_fence(line) || line.bytes().all(|byte| b"-=_*|: \t".contains(&byte))
}

/// Distances do not count repeats, so a line that differs from all around it is near both ends.
fn weigh(kind: ItemKind, text: &str, passages: &mut [Passage]) {
    let profile = kind.profile();
    let length = |passage: &Passage| if passage.repeat == Repeat::No { passage.range.len() } else { 0 };
    let (mut before, mut after) = (0, passages.iter().map(length).sum::<usize>());
    let (mut troubles, mut last_trouble) = (0, 0.0_f32);
    for passage in passages {
        let words = &text[passage.range.clone()];
        after -= length(passage);
        let from_start = profile.start.weight * fading(before, profile.start.reach);
        let from_end = profile.end.weight * fading(after, profile.end.reach);
        before += length(passage);
        // The lines after an error often say where it is.
        last_trouble /= 2.0;
        if profile.trouble > 0.0 && passage.repeat == Repeat::No && tells_of_trouble(words) {
            last_trouble = profile.trouble * fading(troubles, TROUBLE_HALF_LIFE);
            troubles += 1;
        }
        passage.weight *= from_start.max(from_end).max(last_trouble);
        if passage.repeat != Repeat::No {
            passage.weight *= REPEAT_WEIGHT * fading(passage.range.start, profile.start.reach);
        } else if is_noise(words) {
            passage.weight *= NOISE_WEIGHT;
        }
        let is_short_ending = after == 0 && words.len() <= LONGEST_ANNOUNCEMENT_BYTES;
        passage.is_announcement = kind == ItemKind::Remark && (is_short_ending || announces(words));
    }
}

/// Bytes that are not text, a tag alone, or a field of JSON that is empty or links to another part of the same service.
fn is_noise(passage: &str) -> bool {
    let is_bookkeeping = |(name, value): (&str, &str)| {
        name.ends_with("_url") || ["null", "[]", "{}", "\"\""].contains(&value.trim_matches([' ', ',']))
    };
    let is_tag = passage.starts_with('<') && passage.ends_with('>') && !passage[1..].contains(['<', ' ']);
    is_tag
        || (!passage.is_ascii() && passage.contains(char::REPLACEMENT_CHARACTER))
        || split_field(passage).is_some_and(is_bookkeeping)
}

/// What stands before and after the first `":`.
fn split_field(passage: &str) -> Option<(&str, &str)> {
    let colon = memchr::memchr_iter(b':', passage.as_bytes()).find(|at| passage[..*at].ends_with('"'))?;
    Some((&passage[..colon - 1], &passage[colon + 1..]))
}

/// What a story holds of a call's result, or None if that is all of it.
pub fn excerpt(kind: ItemKind, result: &str) -> Option<String> {
    if result.len() <= SHORT_RESULT_BYTES {
        return None;
    }
    let mut room = kind.profile().longest;
    let mut passages = passages(kind, result);
    let count = passages.len();
    // Lines that differ only in their numbers may be the rows of a table, so they stay while there is room.
    passages.retain(|passage| passage.repeat != Repeat::Same);
    if passages.len() == count && width(result) <= room {
        return None;
    }
    passages.sort_by_key(|passage| Reverse(passage.weight.to_bits()));
    let is_in_room = |passage: &&Passage| {
        room.checked_sub(width(&result[passage.range.clone()])).map(|rest| room = rest).is_some()
    };
    let mut kept: Vec<Range<usize>> =
        passages.iter().take_while(is_in_room).map(|passage| passage.range.clone()).collect();
    kept.sort_by_key(|range| range.start);
    Some(join(kind, result, kept.into_iter()))
}
