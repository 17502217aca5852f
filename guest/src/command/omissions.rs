//! What a brief leaves out, in few enough lines that `review` shows it all on one screen.

use crate::brief::Omission;
use crate::ledger::words::Utterance;
use crate::text::{count, one_line, width};
use serde_json::{Value, json};

const COLUMNS: usize = 80;
const MAX_MESSAGES: usize = 4;
const MAX_TURN_ROWS: usize = 8;
const MAX_RARE_STEPS: usize = 5;

/// The latest of the user's messages that are dropped.
pub fn of_words(dropped: &[&Utterance]) -> Vec<String> {
    let latest = &dropped[dropped.len().saturating_sub(MAX_MESSAGES)..];
    latest
        .iter()
        .map(|utterance| row(&format!("dropped [{}] {}", utterance.turn, utterance.text())))
        .collect()
}

pub fn of_steps(omissions: &[Omission]) -> Vec<String> {
    if omissions.is_empty() {
        return vec!["It leaves out no step, and shortens none.".into()];
    }
    let (shortened, left_out) = shortened_and_left_out(omissions);
    let mut lines = vec![format!(
        "It leaves out {} and shortens {}. After the handoff, `recall --step N` opens #N.",
        count(left_out.len(), "step"),
        shortened.len()
    )];
    let turns: Vec<&[Omission]> = by_turn(omissions).collect();
    let mut rest = omissions;
    for turns in turns.chunks(turns.len().div_ceil(MAX_TURN_ROWS)) {
        let band;
        (band, rest) = rest.split_at(turns.iter().map(|turn| turn.len()).sum());
        lines.push(band_row(band));
    }
    lines.extend(rare_steps(omissions));
    lines
}

/// One object for each turn.
pub fn fields(omissions: &[Omission]) -> Value {
    let of_turn = |turn: &[Omission]| {
        let (shortened, left_out) = shortened_and_left_out(turn);
        json!({ "turn": turn[0].turn, "shortened": shortened, "left_out": left_out })
    };
    by_turn(omissions).map(of_turn).collect()
}

fn by_turn(omissions: &[Omission]) -> impl Iterator<Item = &[Omission]> {
    omissions.chunk_by(|a, b| a.turn == b.turn)
}

fn shortened_and_left_out(omissions: &[Omission]) -> (Vec<u32>, Vec<u32>) {
    let steps = |is_named: bool| {
        omissions
            .iter()
            .filter(|omission| omission.is_named == is_named)
            .map(|omission| omission.step)
            .collect()
    };
    (steps(true), steps(false))
}

/// Lists the steps of one or more turns or, where the list would be too wide, counts them.
fn band_row(band: &[Omission]) -> String {
    let (first, last) = (&band[0], &band[band.len() - 1]);
    let turns = match first.turn == last.turn {
        true => format!("turn {}", first.turn),
        false => format!("turns {}-{}", first.turn, last.turn),
    };
    let (shortened, left_out) = shortened_and_left_out(band);
    let kinds = || {
        [("left out", &left_out), ("shortened", &shortened)]
            .into_iter()
            .filter(|(_, steps)| !steps.is_empty())
    };
    let lists: Vec<String> = kinds().map(|(kind, steps)| format!("{kind} {}", ranges(steps))).collect();
    let listed = format!("  {turns}: {}", lists.join("; "));
    if width(&listed) <= COLUMNS {
        return listed;
    }
    let counts: Vec<String> = kinds().map(|(kind, steps)| format!("{} {kind}", steps.len())).collect();
    format!("  {turns}: {}, from #{} to #{}", counts.join(" and "), first.step, last.step)
}

/// 1, 2, 3 and 7 as `#1-3 #7`.
fn ranges(steps: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("#{first}-{last}"),
        _ => format!("#{}", run[0]),
    };
    steps.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(" ")
}

/// Those that are left out come before those that are shortened, and then the latest.
fn rare_steps(omissions: &[Omission]) -> Vec<String> {
    let mut rare: Vec<(&Omission, &String)> = omissions
        .iter()
        .rev()
        .filter_map(|omission| Some((omission, omission.rare_source.as_ref()?)))
        .collect();
    if rare.is_empty() {
        return Vec::new();
    }
    rare.sort_by_key(|(omission, _)| omission.is_named);
    let rows = rare.iter().take(MAX_RARE_STEPS).map(|(omission, source)| {
        row(&format!(
            "#{} {}: {source}",
            omission.step,
            if omission.is_named { "shortened" } else { "left out" }
        ))
    });
    std::iter::once("Among them, these would be hard to get again:".to_owned()).chain(rows).collect()
}

fn row(text: &str) -> String {
    format!("  {}", one_line(text, COLUMNS - 2))
}
