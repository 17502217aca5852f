//! Hosts that interrupt a turn only at their own compaction trigger.

use crate::host::HostLink;
use crate::host::problem::Result;
use crate::session::{Caller, MovedTrigger, Phase, Session, Topic, Workspace};
use crate::settings::Threshold;
use crate::text::percent_of;
use crate::wit::{Effect, NoticeKind, Outcome, Trigger};
use crate::wording::notices;

/// A compaction cannot open a session, so Baton's own moments get this much of a start on it.
const NEW_SESSION_PERCENT: u32 = 115;
/// Claude Code 2.1 ends a turn whose context refills three times running, each in fewer requests than this.
const CALM_REQUESTS: u32 = 4;
/// After a pause, the trigger goes below the context and above the one that a handoff leaves.
const COLD_PERCENT: u32 = 75;

/// At `auto`, such a host's own compaction is the handoff.
pub fn is_left_to_host(session: &Session) -> bool {
    let is_in_place = session
        .known
        .as_ref()
        .is_some_and(|known| known.compaction.can_move_trigger && !known.settings.wants_new_session);
    is_in_place && session.gauge.trigger.is_some() && session.thresholds().is_some_and(|lines| lines.is_auto)
}

/// Gives the host its own trigger back for a while, if the moved one has fired again too soon.
pub async fn rest_after_quick_refill(workspace: &Workspace) {
    {
        let mut session = workspace.session.borrow_mut();
        if session.moved_trigger.is_none()
            || session.requests_in_context.is_none_or(|requests| requests >= CALM_REQUESTS)
        {
            return;
        }
        session.trigger_rests_for = CALM_REQUESTS;
    }
    adjust(workspace).await;
}

/// Moves the trigger again when its rest is over.
pub async fn count_request(caller: &Caller) -> Result<()> {
    let is_rest_over = {
        let mut session = caller.session.borrow_mut();
        session.requests_in_context = session.requests_in_context.map(|requests| requests.saturating_add(1));
        let rest = session.trigger_rests_for;
        session.trigger_rests_for = rest.saturating_sub(1);
        rest == 1
    };
    if is_rest_over {
        adjust(&Workspace::open(caller).await?).await;
    }
    put_back_after_pause(caller).await
}

/// Once the compaction for which the trigger was moved has come, or will not.
pub async fn put_back_after_pause(caller: &Caller) -> Result<()> {
    let is_left_over = {
        let session = caller.session.borrow();
        session.moved_trigger.is_some_and(|moved| moved.is_for_cold_cache)
            && !session.awaits_cold_compaction()
    };
    if is_left_over {
        adjust(&Workspace::open(caller).await?).await;
    }
    Ok(())
}

fn wanted(session: &Session) -> Option<u32> {
    if session.awaits_cold_compaction() {
        return session.gauge.level.map(|level| percent_of(level.tokens, COLD_PERCENT));
    }
    let is_released = session.trigger_rests_for > 0 || matches!(session.phase(), Phase::StoodDown { .. });
    let lines = session.thresholds().filter(|lines| !lines.is_auto && !is_released)?;
    let percent = if session.active_settings()?.wants_new_session { NEW_SESSION_PERCENT } else { 100 };
    let tokens = percent_of(lines.handoff, percent);
    session.gauge.wall().is_none_or(|wall| tokens < wall).then_some(tokens)
}

/// Puts the host's trigger where the settings and the session's phase want it.
pub async fn adjust(workspace: &Workspace) {
    if needs_moving(workspace)
        && let Err(problem) = move_anew(workspace).await
    {
        workspace
            .tell_once(Topic::Text("trigger"), NoticeKind::Warning, &notices::trigger_not_moved(&problem))
            .await;
    }
}

fn needs_moving(workspace: &Workspace) -> bool {
    let (session, reading) = (workspace.session.borrow(), &workspace.situation.reading);
    let Some(moved) = session.moved_trigger else {
        let has_threshold = workspace.is_active()
            && workspace.settings.threshold.is_some_and(|threshold| threshold != Threshold::Auto);
        let can_move = workspace.situation.compaction().can_move_trigger;
        return can_move && (has_threshold || session.awaits_cold_compaction());
    };
    let is_where_baton_put_it = Some(moved.actual) == reading.wall && moved.window == reading.window;
    !is_where_baton_put_it || Some(moved.wanted) != wanted(&session)
}

async fn move_anew(workspace: &Workspace) -> Result<()> {
    let is_for_cold_cache = workspace.session.borrow().awaits_cold_compaction();
    // The host reports a moved trigger as its wall, also one that an earlier instance moved.
    move_to(&workspace.host, None).await?;
    workspace.session.borrow_mut().moved_trigger = None;
    let situation = workspace.host.describe().await?;
    workspace.session.borrow_mut().take_limits(&situation.reading);
    let Some(wanted) = wanted(&workspace.session.borrow()) else { return Ok(()) };
    let Some(actual) = move_to(&workspace.host, Some(wanted)).await? else { return Ok(()) };
    workspace.session.borrow_mut().moved_trigger =
        Some(MovedTrigger { wanted, actual, window: situation.reading.window, is_for_cold_cache });
    if actual > wanted && !is_for_cold_cache {
        workspace.tell_once(Topic::Text("floor"), NoticeKind::Info, &notices::below_floor(actual)).await;
    }
    Ok(())
}

async fn move_to(host: &HostLink, tokens: Option<u32>) -> Result<Option<u32>> {
    match host.perform(Effect::MoveTrigger(Trigger { tokens })).await? {
        Outcome::Moved(trigger) => Ok(trigger.tokens),
        _ => Err(crate::host::unexpected()),
    }
}
