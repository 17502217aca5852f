//! `replay`: a session's context over time, with where Baton would have acted and where the host did.

use super::colour::{Colour, painted};
use super::grammar::WINDOW;
use super::verb_line::VerbLine;
use super::{Reply, preview};
use crate::host::problem::{Problem, Result};
use crate::session::Workspace;
use crate::settings::amount::{amount, normalise, refusal};
use crate::text::{count, short_number};
use crate::watch::simulation::timeline::{Replacer, Request, Timeline, assumed_window, peak_tokens};
use crate::watch::simulation::{SimulatedRequest, simulate};
use serde_json::{Value, json};

const COLUMNS: usize = 64;
const ROWS: u32 = 10;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const MAX_MARKS_LISTED: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum ChartMark {
    Warning,
    Handoff,
    IdleHandoff,
    RealHandoff,
    Compaction,
}

impl ChartMark {
    fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Handoff | Self::IdleHandoff | Self::RealHandoff => "handoff",
            Self::Compaction => "compaction",
        }
    }

    fn sign(self, has_colour: bool) -> String {
        let (sign, colour) = match self {
            Self::Warning => ('!', Colour::Yellow),
            Self::Handoff | Self::IdleHandoff | Self::RealHandoff => ('▲', Colour::Green),
            Self::Compaction => ('×', Colour::Red),
        };
        painted(sign.into(), colour, has_colour)
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Warning => "Baton would have warned",
            Self::Handoff => "Baton would have handed off",
            Self::IdleHandoff => "Baton would have handed off first, after a pause",
            Self::RealHandoff => "Baton handed off",
            Self::Compaction => "the host compacted",
        }
    }
}

pub async fn replay(workspace: &Workspace, line: &VerbLine<'_>, has_colour: bool) -> Result<Reply> {
    let given = line.value(&WINDOW).map(|window| {
        amount(&normalise(window))
            .filter(|tokens| *tokens >= 1_000)
            .ok_or_else(|| refusal(window, "is no window: give tokens, such as 200k"))
    });
    let given = given.transpose()?;
    let timeline = Timeline::read(&workspace.host, workspace.source().transcript()?).await?;
    preview::report_skipped(&workspace.host, &timeline.ledger, &timeline.cursor).await?;
    let counted: Vec<Request> = timeline.requests.iter().copied().filter(Request::is_step).collect();
    let is_estimate = counted.is_empty();
    let requests = if is_estimate { &timeline.estimates } else { &counted };
    if requests.is_empty() {
        return Err(Problem::new("the transcript holds no reply of the model's"));
    }
    let sizes: Vec<u32> = requests.iter().map(|request| request.bill.context_tokens).collect();
    let (format, given) = (timeline.cursor.format(), given.or(timeline.cursor.window()));
    let peak = peak_tokens(requests);
    let mut gauge = workspace.session.borrow().gauge.clone();
    let is_assumed = given.is_none() && gauge.window.is_none();
    if given.is_some() || is_assumed {
        gauge = timeline.gauge(given.unwrap_or_else(|| assumed_window(requests)));
    }
    let (window, lines) = (gauge.window.unwrap_or(peak), gauge.thresholds(&workspace.settings));
    let lines = lines.ok_or_else(|| Problem::new("the threshold is not valid: `doctor` says why"))?;
    let handoff_line = gauge.wall().filter(|_| timeline.has_fixed_trigger()).unwrap_or(lines.handoff);
    let steps = simulate(&timeline, requests, &gauge, &workspace.settings);
    let marks = marks(requests, &steps);

    let mut text = format!(
        "{}{} over {}, in {} window of {}\n{}",
        if is_estimate { "Estimated context" } else { "Context" },
        format.map_or(String::new(), |format| format!(" of a {} session", format.host())),
        count(requests.len(), "request"),
        if is_assumed { "an assumed" } else { "a" },
        short_number(window),
        chart(&sizes, &marks, window.max(peak), handoff_line, has_colour),
    );
    for (at, mark) in marks.iter().take(MAX_MARKS_LISTED) {
        let meaning = mark.meaning();
        text += &format!(
            "\n{} turn {}, at {}: {meaning}",
            mark.sign(has_colour),
            requests[*at].turn,
            short_number(sizes[*at])
        );
        if matches!(mark, ChartMark::Warning | ChartMark::Handoff) && steps[*at].dropped_tokens > 0 {
            text +=
                &format!(", with {} in its context", short_number(sizes[*at] - steps[*at].dropped_tokens));
        }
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
    let mark_fields = |(at, mark): &(usize, ChartMark)| {
        json!({
            "kind": mark.name(),
            "request": (at + 1),
            "turn": requests[*at].turn,
            "tokens": sizes[*at],
        })
    };
    let fields = json!({
        "window": window,
        "threshold": lines.handoff,
        "is_estimate": is_estimate,
        "tokens": sizes,
        "marks": marks.iter().map(mark_fields).collect::<Value>(),
    });
    Ok(Reply::new(text, fields))
}

fn marks(requests: &[Request], steps: &[SimulatedRequest]) -> Vec<(usize, ChartMark)> {
    let mut marks = Vec::new();
    for (at, (request, step)) in requests.iter().zip(steps).enumerate() {
        let candidates = [
            (step.follows_idle_handoff, ChartMark::IdleHandoff),
            (step.warns, ChartMark::Warning),
            (step.reaches_threshold || step.answers_compaction, ChartMark::Handoff),
            (request.replaced_by == Some(Replacer::Baton), ChartMark::RealHandoff),
            (request.replaced_by == Some(Replacer::Host), ChartMark::Compaction),
        ];
        marks.extend(candidates.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| (at, mark)));
    }
    marks
}

fn chart(
    sizes: &[u32],
    marks: &[(usize, ChartMark)],
    top: u32,
    handoff_line: u32,
    has_colour: bool,
) -> String {
    let first_of = |column: usize| column * sizes.len() / COLUMNS;
    let covered = |column: usize| first_of(column)..first_of(column + 1).max(first_of(column) + 1);
    let eighths = |tokens: u32| (u64::from(tokens) * u64::from(ROWS * 8)).div_ceil(top.max(1).into()) as u32;
    let heights: Vec<u32> = (0..COLUMNS)
        .map(|column| eighths(sizes[covered(column)].iter().copied().max().unwrap_or(0)))
        .collect();
    let mut text = String::new();
    for row in (0..ROWS).rev() {
        let is_threshold = eighths(handoff_line).saturating_sub(1) / 8 == row;
        let bar = |height: &u32| match height.saturating_sub(row * 8).min(8) {
            0 if is_threshold => '┄',
            filled => BARS[filled as usize],
        };
        let label = if row % 5 == 4 { short_number(top / ROWS * (row + 1)) } else { String::new() };
        let bars = heights.iter().map(bar).collect::<String>().trim_end().to_owned();
        let note = if is_threshold {
            format!(" hands off at {}", short_number(handoff_line))
        } else {
            String::new()
        };
        text += &format!("{label:>5} │{}{note}\n", painted(bars, Colour::Cyan, has_colour));
    }
    text += &format!("    0 └{}", "─".repeat(COLUMNS));
    for shows_compactions in [false, true] {
        let sign = |column: usize| {
            let is_last_column = |at: usize| {
                covered(column).contains(&at) && (column + 1 == COLUMNS || !covered(column + 1).contains(&at))
            };
            let mark = marks.iter().rfind(|(at, mark)| {
                is_last_column(*at) && (*mark == ChartMark::Compaction) == shows_compactions
            });
            mark.map_or(" ".into(), |(_, mark)| mark.sign(has_colour))
        };
        text += format!("\n       {}", (0..COLUMNS).map(sign).collect::<String>()).trim_end();
    }
    text
}
