//! Records a session as it goes, so that it can be searched or continued without a handoff.

use super::upkeep;
use crate::history::{Fault, Purpose, Reading, gaps, pruning};
use crate::host::problem::Result;
use crate::host::situation::{is_set, value_of};
use crate::session::{Topic, Workspace};
use crate::wit::{Audience, NoticeKind, Pair};
use crate::wording::notices;

/// Small enough that a host whose one thread runs the guest stays responsive.
const STEP_BYTES: u32 = 256 << 10;
/// A card is written at least this often, so that its age is true.
const CARD_MS: u64 = 30_000;

/// Handles the moment `record`, with the fields that `wit/baton.wit` lists.
pub async fn on_record(workspace: &Workspace, fields: &[Pair]) {
    if on_step(workspace, fields).await {
        // A host that does not know this effect sends `record` again after its next step.
        _ = workspace.host.extension("record-again", Vec::new()).await;
    }
}

/// Whether this is a session that Baton would record, if recording were on.
fn is_recordable(workspace: &Workspace) -> bool {
    let Workspace { situation, settings, .. } = workspace;
    situation.is_owners()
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
        tell_failure(workspace, noted.map_err(Fault::Store)).await;
    }
}

/// Returns whether more is to do.
async fn on_step(workspace: &Workspace, fields: &[Pair]) -> bool {
    let (recorder, now_ms) = (workspace.session.borrow().recorder.clone(), workspace.stamp.now_ms);
    if recorder.borrow().is_busy(now_ms) || workspace.session.borrow().phase().is_handing_off(now_ms) {
        return false;
    }
    let (source, is_working) = (workspace.source(), is_set(fields, "is-working"));
    recorder.borrow_mut().busy_since_ms = Some(now_ms);
    let outcome = match is_recordable(workspace) {
        false => Ok(false),
        true if !workspace.settings.records() && is_working => {
            gaps::open(source).await.map(|()| false).map_err(Fault::Store)
        }
        true if !workspace.settings.records() => {
            gaps::close(source).await.map(|()| false).map_err(Fault::Store)
        }
        true if workspace.is_active() => record(workspace, is_working, value_of(fields, "process")).await,
        true => Ok(false),
    };
    recorder.borrow_mut().busy_since_ms = None;
    let has_more = matches!(outcome, Ok(true));
    tell_failure(workspace, outcome.map(drop)).await;
    if has_more || is_working {
        recorder.borrow_mut().upkeep_steps = Some(0);
        return has_more;
    }
    // What was recorded before `remember off` must still expire.
    workspace.is_active() && workspace.settings.store_problem.is_none() && upkeep::after_turn(workspace).await
}

/// A transcript that has only begun may not be readable yet, so only the store's failures are told.
async fn tell_failure(workspace: &Workspace, outcome: Result<(), Fault>) {
    if let Err(Fault::Store(problem)) = outcome
        && workspace.settings.records()
    {
        workspace
            .tell_once(Topic::Text("record"), NoticeKind::Failed, &notices::not_recorded(&problem))
            .await;
    }
}

/// Returns whether the transcript has more.
async fn record(workspace: &Workspace, is_working: bool, process: Option<&str>) -> Result<bool, Fault> {
    let (source, now_ms) = (workspace.source(), workspace.stamp.now_ms);
    if pruning::is_pruned(source).await.map_err(Fault::Store)? {
        return Ok(false);
    }
    gaps::close_any(source).await.map_err(Fault::Store)?;
    let mut reading = Reading::new(source, now_ms).await.map_err(Fault::Store)?;
    let mut log = reading.shared_log(workspace.take_log(), Purpose::Recording).await.map_err(Fault::Store)?;
    let (is_new, first_piece, read_before) = (!log.was_saved(), log.card.end.piece, log.cursor.bytes_read);
    while log.access.is_some() && log.has_more && log.cursor.bytes_read < read_before + u64::from(STEP_BYTES)
    {
        log.advance(&reading, STEP_BYTES).await?;
    }
    let has_begun = !log.ledger.is_empty() || !log.ledger.continuations.is_empty() || log.has_gaps();
    if log.access.is_none() || !(has_begun || log.has_more) {
        return Ok(false);
    }
    let is_card_stale = log.card.is_working != is_working
        || log.card.session != source.session
        || now_ms.abs_diff(log.card.active_ms) >= CARD_MS;
    if log.has_grown() || is_card_stale {
        (log.card.is_working, log.card.process) = (is_working, process.map(Into::into));
        log.save(&reading).await.map_err(Fault::Store)?;
    }
    if is_new && log.card.has_text {
        introduce(workspace).await;
    }
    let has_more = log.has_more;
    workspace.session.borrow().recorder.borrow_mut().has_closed_piece |= log.card.end.piece > first_piece;
    workspace.keep_log(log);
    Ok(has_more)
}

/// A script may show no notice, so the user is also told at their first interactive session.
async fn introduce(workspace: &Workspace) {
    let create = async |key: &str| workspace.store().create(key, String::new()).await == Ok(true);
    let is_first = create("introduced-recording").await;
    let is_first_seen = workspace.situation.audience == Audience::Interactive
        && create("introduced-recording-on-screen").await;
    if is_first || is_first_seen {
        let text = notices::recording(&workspace.situation.host.store_path, workspace.settings.retained_days);
        workspace.host.notify(NoticeKind::Info, text).await;
    }
}
