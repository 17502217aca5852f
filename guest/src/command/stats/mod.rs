//! `stats`: the tokens of past sessions, and what handoffs would have saved. Nothing is stored.

mod policies;
mod report;
mod totals;

use super::{Reply, preview};
use crate::host::problem::{Problem, Result};
use crate::host::{self, HostLink};
use crate::session::Workspace;
use crate::setup::internal::{OpenTranscript, TranscriptList};
use crate::text::{clip_start, from_bytes, printable};
use crate::watch::simulation::timeline::{Timeline, assumed_window};
use crate::wit::{NoticeKind, Outcome, ReplyStyle, Transcript};
use crate::wording::notices;
use crate::wording::stats::{self as words, Coverage};
use totals::Totals;

const MAX_NAME_CHARS: usize = 400;

/// A transcript that is in no figure.
struct LeftOut {
    name: String,
    cause: Problem,
}

pub async fn stats(workspace: &Workspace, style: ReplyStyle) -> Result<Reply> {
    let situation = &workspace.situation;
    let (mut totals, mut left_out) = (Totals::new(), Vec::new());
    let coverage = match TranscriptList::of(&situation.host) {
        None => {
            add_own_session(workspace, &mut totals).await?;
            Coverage::Session { names_shell_command: situation.is_owner_present() }
        }
        Some(list) if situation.is_application() && !list.are_named => {
            return Err(Problem::new(words::APPLICATION_NAMES_FILES));
        }
        Some(list) => {
            left_out = add_list(workspace, list, &mut totals).await?;
            if list.are_named { Coverage::Files } else { Coverage::Repository }
        }
    };
    let prefix = situation.command_name();
    let report = report::Report { totals: &totals, coverage, prefix, left_out: &left_out };
    Ok(Reply::new(report.text(style == ReplyStyle::Colour), report.fields()))
}

async fn add_own_session(workspace: &Workspace, totals: &mut Totals) -> Result<()> {
    let timeline = Timeline::read(&workspace.host, workspace.source().transcript()?).await?;
    preview::report_skipped(&workspace.host, &timeline.ledger, &timeline.cursor).await?;
    let mut gauge = workspace.session.borrow().gauge.clone();
    if gauge.window.is_none() {
        gauge = timeline.gauge(window_of(&timeline));
    }
    totals.add(&timeline, &gauge, &workspace.settings);
    Ok(())
}

/// Fails if the user named files, and none of them can be used.
async fn add_list(workspace: &Workspace, list: TranscriptList, totals: &mut Totals) -> Result<Vec<LeftOut>> {
    let (host, mut left_out, mut warnings) = (&workspace.host, Vec::new(), Vec::new());
    for index in 0..list.length {
        let transcript = open(host, index).await?;
        let name = clip_start(&printable(&transcript.name), MAX_NAME_CHARS).into_owned();
        match read_messages(host, &transcript).await {
            Ok(timeline) => {
                totals.add(&timeline, &timeline.gauge(window_of(&timeline)), &workspace.settings);
                let skipped = timeline.cursor.skipped_lines + usize::from(timeline.cursor.ends_in_half_line);
                if skipped > 0 {
                    warnings.push(words::lines_skipped(&name, &notices::skipped(skipped)));
                }
            }
            Err(cause) => left_out.push(LeftOut { name, cause }),
        }
    }
    if list.are_named && left_out.len() == list.length {
        let causes: Vec<String> =
            left_out.iter().map(|file| words::unusable(&file.name, &file.cause)).collect();
        return Err(Problem::new(causes.join(";\n")));
    }
    warnings.extend(left_out.iter().map(|file| words::left_out(&file.name, &file.cause)));
    for warning in warnings {
        host.notify(NoticeKind::Warning, warning).await;
    }
    Ok(left_out)
}

async fn open(host: &HostLink, index: usize) -> Result<Transcript> {
    match host.perform(OpenTranscript { index }.into()).await? {
        Outcome::Content(name) => Ok(Transcript { name: from_bytes(host::bytes(name.data)?), by_row: false }),
        _ => Err(host::unexpected()),
    }
}

async fn read_messages(host: &HostLink, transcript: &Transcript) -> Result<Timeline> {
    let timeline = Timeline::read(host, transcript).await?;
    match timeline.ledger.is_empty() && timeline.requests.is_empty() {
        true => Err(Problem::new(words::NO_MESSAGE)),
        false => Ok(timeline),
    }
}

fn window_of(timeline: &Timeline) -> u32 {
    timeline.cursor.window().unwrap_or_else(|| assumed_window(&timeline.requests))
}
