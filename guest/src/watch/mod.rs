//! What Baton does as a session goes on: at each reading, and at each moment.

mod claim;
mod compaction;
mod idle;
mod moments;
mod readings;
mod refusals;
pub mod simulation;
mod trigger;
mod weight;

pub use moments::on_turn;
pub use readings::on_usage;

use crate::host::problem::Problem;
use crate::session::{Caller, Phase, Topic, Workspace};
use crate::settings::{Layer, Setting};
use crate::setup;
use crate::setup::internal::{CommandEffect, CommandFlag};
use crate::wit::{Audience, Effect, NoticeKind, Plain};
use crate::wording::notices;

/// Brings the host's trigger and status line into step with the settings.
pub async fn apply_settings(workspace: &Workspace) {
    trigger::adjust(workspace).await;
    restore_summaries(workspace).await;
    show_status(workspace).await;
}

/// Once for each session, so that `doctor` can tell that the host's hooks fire. It holds no text, so `off` allows it.
async fn leave_sign(workspace: &Workspace) {
    let has_left_one = std::mem::replace(&mut workspace.session.borrow_mut().has_left_sign, true);
    if !has_left_one {
        setup::leave_sign(workspace.store(), workspace.facts()).await;
    }
}

/// A variable turns Baton off for one process, which must not change the host for all others.
async fn restore_summaries(workspace: &Workspace) {
    let Workspace { settings, situation, .. } = workspace;
    if settings.is_enabled
        || settings.source(Setting::Enabled) != Layer::Saved
        || !CommandFlag::SummariesOff.holds_in(&situation.host)
    {
        return;
    }
    let (kind, text) = match workspace.host.act(CommandEffect::RestoreSummaries.into()).await {
        Ok(()) => (NoticeKind::Info, notices::SUMMARIES_RESTORED.into()),
        Err(problem) => (NoticeKind::Failed, notices::summaries_not_restored(&problem)),
    };
    workspace.host.notify(kind, text).await;
}

/// An event could not be acted on. A session that Baton is known to leave alone has lost nothing by that.
async fn report_failure(caller: &Caller, problem: &Problem) {
    let is_left_alone = {
        let session = caller.session.borrow();
        session.known.is_some() && session.active_settings().is_none()
    };
    if !is_left_alone {
        caller.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(problem)).await;
    }
}

async fn report_faults(workspace: &Workspace) {
    if workspace.settings.is_enabled && workspace.situation.audience != Audience::Subagent {
        for fault in workspace.facts().shortcomings() {
            workspace.tell_once(Topic::Text(&fault.what), NoticeKind::Warning, &fault.line()).await;
        }
    }
    if !workspace.is_active() {
        return;
    }
    if let Some(problem) = &workspace.settings.store_problem {
        workspace.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(problem)).await;
    }
    for fault in &workspace.settings.faults {
        let text = notices::bad_setting(&fault.line(), workspace.settings.threshold.is_none());
        workspace.tell_once(Topic::Text(&fault.what), NoticeKind::Warning, &text).await;
    }
}

/// Tells the host where the session now stands.
pub async fn show_status(caller: &Caller) {
    claim::update(caller).await;
    let text = {
        let mut session = caller.session.borrow_mut();
        let text = match (session.gauge.level, session.phase()) {
            _ if session.active_settings().is_none() => String::new(),
            (Some(level), _) => notices::status_line(
                &level.short(),
                session.thresholds().map(|lines| lines.handoff),
                session.reminders.receipt.is_some(),
            ),
            (None, Phase::Fresh { .. }) => notices::STATUS_FRESH.into(),
            (None, _) => return,
        };
        if text == session.status_line || !session.known.as_ref().is_some_and(|known| known.shows_status) {
            return;
        }
        session.status_line.clone_from(&text);
        text
    };
    if caller.host.act(Effect::ShowStatus(Plain { text })).await.is_err() {
        // The next reading tries again.
        caller.session.borrow_mut().status_line.clear();
    }
}
