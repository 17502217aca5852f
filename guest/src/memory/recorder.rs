//! Records a session as it goes, so that it can be searched or continued without a handoff.

use super::{pins, upkeep};
use crate::history::{Log, LogUpdate, Purpose, gaps, pruned};
use crate::host::extensions::{OtherEffect, Recording};
use crate::host::problem::Result;
use crate::ledger::{Ledger, Stance};
use crate::session::{Caller, Topic, Workspace};
use crate::transcript::cursor::CHUNK_BYTES;
use crate::transcript::event::Event;
use crate::wit::{Audience, NoticeKind};
use crate::wording::notices;

/// Small enough that a host whose one thread runs the guest stays responsive.
const STEP_BYTES: u32 = 256 << 10;
/// No later step may follow these, so they read on. Only the backlog of a huge resumed transcript is longer.
const LAST_STEP_BYTES: u32 = 32 << 20;
/// A card is written at least this often, so that its age is true.
const CARD_MS: u64 = 30_000;

/// The point at which a session is recorded.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    /// A prompt is about to be sent. It may start a turn, join one, or be blocked.
    Prompt {
        /// The host tells of a rewind. That may have taken only a message of Baton's, which the turns do not show.
        follows_rewind: bool,
    },
    InTurn,
    BetweenTurns,
    /// The user has stopped the turn, which the host may not have written yet.
    Stopped,
    Closed,
}

pub async fn on_record(workspace: &Workspace, recording: Recording<'_>) {
    let point = match recording {
        Recording { is_working: true, .. } => Point::InTurn,
        Recording { is_stopped: true, .. } => Point::Stopped,
        _ => Point::BetweenTurns,
    };
    if on_step(workspace, point, recording.process).await {
        // A host that does not know this effect sends `record` again after its next step.
        workspace.host.suggest(OtherEffect::RecordAgain.into()).await;
    }
}

/// Records what the host has written since the last `record`, such as the row that tells of a stop.
pub async fn at_close(caller: &Caller) {
    // A session that the user has deleted can no longer be described.
    if caller.session.borrow().is_being_recorded()
        && let Ok(workspace) = Workspace::open(caller).await
        && workspace.settings.records()
    {
        on_step(&workspace, Point::Closed, None).await;
    }
}

/// The provider has refused a request. Only then does a session that takes this one go on by itself.
pub async fn note_cut_off(workspace: &Workspace) {
    if is_recordable(workspace) && workspace.settings.records() {
        let (own, now_ms) = (&workspace.own, workspace.stamp.now_ms);
        let noted = own.touch_and_change_state(|state| state.cut_off_ms = Some(now_ms));
        tell_failure(workspace, noted.await).await;
    }
}

/// Whether this is a session that Baton would record, if recording were on.
fn is_recordable(workspace: &Workspace) -> bool {
    let Workspace { situation, settings, .. } = workspace;
    situation.runs_for_owner()
        && situation.transcript.is_some()
        && settings.store_problem.is_none()
        && workspace.facts().too_old().is_none()
}

/// Notes whether what follows is said while recording is off. The turn's own `record` may never come.
pub async fn before_prompt(workspace: &Workspace) {
    if is_recordable(workspace) {
        let source = workspace.source();
        let noted = if workspace.settings.records() {
            gaps::close_any(source).await
        } else {
            gaps::open(source).await
        };
        tell_failure(workspace, noted).await;
    }
}

/// Learns of a rewind that has only just happened, since the host's own `record` of it may come after the prompt.
pub async fn record_before_prompt(workspace: &Workspace, follows_rewind: bool) {
    if is_recordable(workspace) && workspace.settings.records() && begin_writing(workspace) {
        let outcome = record(workspace, Point::Prompt { follows_rewind }, None).await;
        workspace.recorder().end_writing();
        tell_failure(workspace, outcome.map(drop)).await;
    }
}

/// False while another task of this process writes the session's log.
fn begin_writing(workspace: &Workspace) -> bool {
    let now_ms = workspace.stamp.now_ms;
    !workspace.session.borrow().phase().is_handing_off(now_ms) && workspace.recorder().begin_writing(now_ms)
}

/// Returns whether more is to do.
async fn on_step(workspace: &Workspace, point: Point, process: Option<&str>) -> bool {
    if !begin_writing(workspace) {
        return false;
    }
    let (source, is_working) = (workspace.source(), point == Point::InTurn);
    let outcome = if !is_recordable(workspace) {
        Ok(false)
    } else if !workspace.settings.records() {
        let noted = if is_working { gaps::open(source).await } else { gaps::close(source).await };
        noted.map(|()| false)
    } else if workspace.is_active() {
        record(workspace, point, process).await
    } else {
        Ok(false)
    };
    workspace.recorder().end_writing();
    let has_more = matches!(outcome, Ok(true));
    tell_failure(workspace, outcome.map(drop)).await;
    if has_more || is_working || point == Point::Closed {
        workspace.recorder().set_upkeep_steps(0);
        return has_more;
    }
    // What was recorded before `remember off` must still expire.
    workspace.is_active() && workspace.settings.store_problem.is_none() && upkeep::after_turn(workspace).await
}

/// A user who has turned recording off is not told that it fails.
async fn tell_failure(workspace: &Workspace, outcome: Result<()>) {
    if let Err(problem) = outcome
        && workspace.settings.records()
    {
        workspace
            .tell_once(Topic::Text("record"), NoticeKind::Failed, &notices::not_recorded(&problem))
            .await;
    }
}

/// Returns whether the transcript has more.
async fn record(workspace: &Workspace, point: Point, process: Option<&str>) -> Result<bool> {
    let (source, now_ms) = (workspace.source(), workspace.stamp.now_ms);
    if pruned::is_pruned(source).await? {
        return Ok(false);
    }
    gaps::close_any(source).await?;
    let mut update = LogUpdate::new(source, now_ms).await?;
    let mut log = update.shared_log(workspace.recorder().take_log(), Purpose::Recording).await?;
    let (is_new, first_piece, read_before) = (!log.was_saved(), log.card.end.piece, log.cursor.bytes_read);
    let before = progress(&log.ledger);
    let may_be_last = match point {
        Point::Prompt { .. } | Point::InTurn => false,
        Point::BetweenTurns | Point::Stopped => source.situation.audience != Audience::Interactive,
        Point::Closed => true,
    };
    let (limit, chunk) = if may_be_last { (LAST_STEP_BYTES, CHUNK_BYTES) } else { (STEP_BYTES, STEP_BYTES) };
    while log.access.is_some() && log.has_more && log.cursor.bytes_read < read_before + u64::from(limit) {
        log.advance(&update, chunk).await?;
    }
    let has_begun = !log.ledger.is_empty() || !log.ledger.continuations.is_empty() || log.has_gaps();
    if log.access.is_none() || !(has_begun || log.has_more) {
        return Ok(false);
    }
    if point == Point::Stopped && !log.has_more && log.ledger.stance == Stance::Working {
        log.add_aside(Event::Interrupted);
    }
    let is_rewound = log.has_new_rewind();
    // This precedes the save, so that a process which finds the rewind in the log also finds what the model is owed.
    if is_rewound || point == (Point::Prompt { follows_rewind: true }) {
        pins::note_rewound(&update, &log).await?;
    }
    let (is_working, process) = match point {
        Point::Prompt { .. } => (log.card.is_working, log.card.process.clone()),
        _ => (point == Point::InTurn, process.map(Into::into)),
    };
    let has_news = match point {
        // Leaving a session is no activity in it, though a host may write rows for that.
        Point::Closed => progress(&log.ledger) != before,
        Point::Prompt { .. } => log.has_grown(),
        _ => log.has_grown() || is_card_outdated(&log, workspace),
    };
    if has_news || is_rewound || log.card.is_working != is_working {
        (log.card.is_working, log.card.process) = (is_working, process);
        log.save(&update).await?;
    }
    if is_new && log.card.has_text {
        introduce(workspace).await;
    }
    let has_more = log.has_more;
    if log.card.end.piece > first_piece {
        workspace.recorder().note_closed_piece();
    }
    workspace.recorder().keep_log(log);
    Ok(has_more)
}

fn is_card_outdated(log: &Log, workspace: &Workspace) -> bool {
    log.card.session != workspace.session_id || workspace.stamp.now_ms.abs_diff(log.card.active_ms) >= CARD_MS
}

/// It changes whenever the conversation does.
fn progress(ledger: &Ledger) -> impl PartialEq + use<> {
    (
        ledger.turns.current,
        ledger.words.len(),
        ledger.agent_messages,
        ledger.unanswered_calls().count(),
        ledger.stance,
    )
}

async fn introduce(workspace: &Workspace) {
    if workspace.take_introduction("introduced-recording").await {
        let text = notices::recording(&workspace.situation.host.store_path, workspace.settings.retained_days);
        workspace.host.notify(NoticeKind::Info, text).await;
    }
}
