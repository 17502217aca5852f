//! `replay`: a session's context over time, with where Baton would have acted and where the host did.

use super::grammar::WINDOW;
use super::line::Line;
use super::{Reply, preview};
use crate::history::Source;
use crate::host::problem::{Problem, Result};
use crate::ledger::Ledger;
use crate::session::Workspace;
use crate::session::gauge::{Gauge, Lines};
use crate::settings::amount::{amount, normalise, refusal};
use crate::text::{count, short_number};
use crate::transcript::cursor::{CHUNK_BYTES, Cursor, Fate};
use crate::transcript::event::Event;
use serde_json::{Value, json};

const COLUMNS: usize = 64;
const ROWS: u32 = 10;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MAX_MARKS_LISTED: usize = 30;

/// One request to the model.
#[derive(Clone, Copy)]
struct Point {
    tokens: u32,
    turn: u32,
    /// The host compacted after it.
    is_compacted: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Warning,
    Handoff,
    Compaction,
}

impl Mark {
    /// Its name, its sign, its ANSI colour, and what it means.
    fn looks(self) -> (&'static str, char, u8, &'static str) {
        match self {
            Self::Warning => ("warning", '!', 33, "Baton would have warned"),
            Self::Handoff => ("handoff", '▲', 32, "Baton would have handed off"),
            Self::Compaction => ("compaction", '×', 31, "the host compacted"),
        }
    }
}

pub async fn replay(workspace: &Workspace, line: &Line<'_>, has_colour: bool) -> Result<Reply> {
    let given = line.value(&WINDOW).map(|window| {
        amount(&normalise(window))
            .filter(|tokens| *tokens >= 1_000)
            .ok_or_else(|| refusal(window, "is no window: give tokens, such as 200k"))
    });
    let given = given.transpose()?;
    let (points, is_estimate, cursor) = read_points(workspace.source()).await?;
    let (format, given) = (cursor.format(), given.or(cursor.window()));
    let peak = points
        .iter()
        .map(|point| point.tokens)
        .max()
        .ok_or_else(|| Problem::new("the transcript holds no reply of the model's"))?;
    let mut gauge = workspace.session.borrow().gauge.clone();
    let is_assumed = given.is_none() && gauge.window.is_none();
    if given.is_some() || is_assumed {
        gauge = Gauge::default();
        let window = *gauge.window.insert(given.unwrap_or(if peak <= 200_000 {
            200_000
        } else {
            1_000_000.max(peak)
        }));
        gauge.trigger = format.and_then(|format| format.trigger(window));
    }
    let (window, lines) = (gauge.window.unwrap_or(peak), gauge.lines(&workspace.settings));
    let lines = lines.ok_or_else(|| Problem::new("the threshold is not valid: `doctor` says why"))?;
    let marks = marks(&points, lines);

    let paint =
        |text: String, colour: u8| if has_colour { format!("\x1b[{colour}m{text}\x1b[0m") } else { text };
    let mut text = format!(
        "{}{} over {}, in {} window of {}\n{}",
        if is_estimate { "Estimated context" } else { "Context" },
        format.map_or(String::new(), |format| format!(" of a {} session", format.host())),
        count(points.len(), "request"),
        if is_assumed { "an assumed" } else { "a" },
        short_number(window),
        chart(&points, &marks, window.max(peak), lines, &paint),
    );
    for (at, mark) in marks.iter().take(MAX_MARKS_LISTED) {
        let ((_, sign, colour, meaning), point) = (mark.looks(), points[*at]);
        text += &format!(
            "\n{} turn {}, at {}: {meaning}",
            paint(sign.into(), colour),
            point.turn,
            short_number(point.tokens)
        );
    }
    match marks.len() {
        0 => {
            text += &format!(
                "\nIt peaked at {}, short of the warning at {}.",
                short_number(peak),
                short_number(lines.warning)
            )
        }
        number if number > MAX_MARKS_LISTED => text += &format!("\n… and {} more", number - MAX_MARKS_LISTED),
        _ => {}
    }
    let mark_fields = |(at, mark): &(usize, Mark)| {
        json!({
            "kind": mark.looks().0,
            "request": (at + 1),
            "turn": points[*at].turn,
            "tokens": points[*at].tokens,
        })
    };
    let fields = json!({
        "window": window,
        "threshold": lines.handoff,
        "is_estimate": is_estimate,
        "tokens": points.iter().map(|point| point.tokens).collect::<Value>(),
        "marks": marks.iter().map(mark_fields).collect::<Value>(),
    });
    Ok(Reply::new(text, fields))
}

/// The provider's counts or, if the transcript has none, estimates.
async fn read_points(source: Source<'_>) -> Result<(Vec<Point>, bool, Cursor)> {
    let (mut ledger, mut cursor) = (Ledger::default(), Cursor::at_start(source.transcript()?));
    ledger.turns.start_transcript();
    let (mut counted, mut estimated): (Vec<Point>, Vec<Point>) = Default::default();
    let mut add_row = |_, events: &mut Vec<Event>| {
        for event in events.iter() {
            let point = |tokens| Point { tokens, turn: ledger.turns.current, is_compacted: false };
            match *event {
                // Each block of a reply has a row, with the same count.
                Event::Usage(tokens @ 1..) if counted.last().is_none_or(|last| last.tokens != tokens) => {
                    counted.push(point(tokens))
                }
                Event::Said { .. } => estimated.push(point(ledger.load.estimate())),
                Event::Compacted => [&mut counted, &mut estimated]
                    .into_iter()
                    .filter_map(|points| points.last_mut())
                    .for_each(|last| last.is_compacted = true),
                _ => {}
            }
        }
        ledger.add_row(events, None);
        Fate::Kept
    };
    while cursor.advance(source.host, CHUNK_BYTES, &mut add_row).await? {}
    preview::report_skipped(source.host, &ledger, &cursor).await?;
    let is_estimate = counted.is_empty();
    Ok((if is_estimate { estimated } else { counted }, is_estimate, cursor))
}

/// Each with the index of its point.
fn marks(points: &[Point], lines: Lines) -> Vec<(usize, Mark)> {
    let mut marks = Vec::new();
    let (mut has_warned, mut has_fired) = (false, false);
    for (at, point) in points.iter().enumerate() {
        let is_high = point.tokens >= lines.warning;
        marks.extend((is_high && !has_warned).then_some((at, Mark::Warning)));
        // Baton answers a compaction that comes before its threshold.
        let fires = !(has_fired && is_high) && (point.tokens >= lines.handoff || point.is_compacted);
        marks.extend(fires.then_some((at, Mark::Handoff)));
        marks.extend(point.is_compacted.then_some((at, Mark::Compaction)));
        let goes_on = is_high && !point.is_compacted;
        (has_warned, has_fired) = (goes_on, goes_on && (has_fired || fires));
    }
    marks
}

fn chart(
    points: &[Point],
    marks: &[(usize, Mark)],
    top: u32,
    lines: Lines,
    paint: &dyn Fn(String, u8) -> String,
) -> String {
    let first_of = |column: usize| column * points.len() / COLUMNS;
    let covered = |column: usize| first_of(column)..first_of(column + 1).max(first_of(column) + 1);
    let eighths = |tokens: u32| (u64::from(tokens) * u64::from(ROWS * 8)).div_ceil(top.max(1).into()) as u32;
    let heights: Vec<u32> = (0..COLUMNS)
        .map(|column| eighths(points[covered(column)].iter().map(|point| point.tokens).max().unwrap_or(0)))
        .collect();
    let mut text = String::new();
    for row in (0..ROWS).rev() {
        let is_threshold = eighths(lines.handoff).saturating_sub(1) / 8 == row;
        let bar = |height: &u32| match height.saturating_sub(row * 8).min(8) {
            0 if is_threshold => '┄',
            filled => BARS[filled as usize],
        };
        let label = if row % 5 == 4 { short_number(top / ROWS * (row + 1)) } else { String::new() };
        let bars = heights.iter().map(bar).collect::<String>().trim_end().to_owned();
        let note = if is_threshold {
            format!(" hands off at {}", short_number(lines.handoff))
        } else {
            String::new()
        };
        text += &format!("{label:>5} │{}{note}\n", paint(bars, 36));
    }
    text += &format!("    0 └{}", "─".repeat(COLUMNS));
    for kinds in [&[Mark::Warning, Mark::Handoff][..], &[Mark::Compaction]] {
        let sign = |column: usize| {
            let is_last_column = |at: usize| {
                covered(column).contains(&at) && (column + 1 == COLUMNS || !covered(column + 1).contains(&at))
            };
            let mark = marks.iter().rfind(|(at, mark)| is_last_column(*at) && kinds.contains(mark));
            mark.map_or(" ".into(), |(_, mark)| paint(mark.looks().1.into(), mark.looks().2))
        };
        text += format!("\n       {}", (0..COLUMNS).map(sign).collect::<String>()).trim_end();
    }
    text
}
