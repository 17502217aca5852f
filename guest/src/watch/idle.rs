//! The first prompt after a pause. With `idle` set it goes out with a brief, and otherwise the user learns of that once.

use super::trigger;
use crate::handoff::idle::{LEAST_TOKENS, pays, successor_tokens};
use crate::handoff::tail::Tail;
use crate::handoff::{self, Occasion};
use crate::history;
use crate::host::problem::Result;
use crate::session::gauge::Level;
use crate::session::{Caller, Cause, Order, Phase, PhaseChange, Session, Topic, Workspace};
use crate::settings::{Layer, Pause, Setting};
use crate::wit::NoticeKind;
use crate::wording::notices;

const INTRODUCTION: &str = "introduced-idle";

/// Where the prompt is.
#[derive(Clone, Copy, PartialEq)]
pub enum PromptPlace {
    /// The user has just submitted it.
    Submitted,
    /// A request is about to be sent, and the context shows whether it holds a new one.
    InContext,
}

/// A context that a handoff would at least halve, and that the provider has not seen for a while.
struct ColdContext {
    level: Level,
    successor_tokens: u32,
}

/// Before any request. An ordinary one asks the host for nothing.
pub async fn before_request(caller: &Caller) -> Result<()> {
    let is_worth_a_look = {
        let session = caller.session.borrow();
        watched_pause(&session, caller.stamp.now_ms).is_some() && may_be_large(&session, session.gauge.level)
    };
    if is_worth_a_look {
        act_if_cold(&mut Workspace::open(caller).await?, PromptPlace::InContext).await;
    }
    Ok(())
}

pub async fn act_if_cold(workspace: &mut Workspace, prompt: PromptPlace) {
    let host = workspace.situation.compaction();
    let can_hand_off = host.can_replace_context || host.can_request_compaction;
    if host.has_fixed_trigger || !(can_hand_off || host.can_move_trigger) {
        return tell_of_missing_trigger(workspace).await;
    }
    let cold = match find_cold_context(workspace, prompt).await {
        Ok(Some(cold)) => cold,
        other => return workspace.journal_failure(other.map(drop)).await,
    };
    if workspace.settings.idle.is_none() {
        return introduce(workspace, &cold).await;
    }
    workspace.session.borrow_mut().gauge.level = Some(cold.level);
    let order = Order::because(Cause::ColdCache);
    if can_hand_off {
        handoff::attempt(workspace, order, Occasion::BeforePrompt).await;
    } else {
        let now_ms = workspace.stamp.now_ms;
        workspace.session.borrow_mut().change(PhaseChange::Began { now_ms });
        workspace.session.borrow_mut().change(PhaseChange::CompactionRequested { order });
        // The host then finds the context past its trigger, and compacts before the request.
        trigger::adjust(workspace).await;
    }
}

/// The pause to look for, unless this process knows that there was none.
fn watched_pause(session: &Session, now_ms: u64) -> Option<Pause> {
    let settings = session.active_settings()?;
    // Whoever has turned it off knows of it.
    let pause = settings.idle.or((settings.source(Setting::Idle) == Layer::Default).then_some(Pause::ON))?;
    let is_warm = session.last_request_ms.is_some_and(|at_ms| !pause.has_passed(at_ms, now_ms));
    let is_fresh = matches!(session.phase(), Phase::Fresh { .. });
    (!is_warm && !is_fresh).then_some(pause)
}

/// Without a reading only the transcript can tell, which a mere notice is not worth.
fn may_be_large(session: &Session, level: Option<Level>) -> bool {
    match level {
        Some(level) => level.tokens >= LEAST_TOKENS,
        None => session.active_settings().is_some_and(|settings| settings.idle.is_some()),
    }
}

async fn find_cold_context(workspace: &Workspace, prompt: PromptPlace) -> Result<Option<ColdContext>> {
    let (settings, now_ms) = (&workspace.settings, workspace.stamp.now_ms);
    let (pause, level) = {
        let mut session = workspace.session.borrow_mut();
        // The host's figure follows a rewind, which no reading tells of.
        let level = session.gauge.read(&workspace.situation.reading).or(session.gauge.level);
        (watched_pause(&session, now_ms).filter(|_| may_be_large(&session, level)), level)
    };
    let Some(pause) = pause.filter(|_| workspace.situation.transcript.is_some()) else { return Ok(None) };
    // An application's users cannot change the setting.
    if settings.idle.is_none()
        && (workspace.situation.is_application() || !workspace.needs_introduction(INTRODUCTION).await)
    {
        return Ok(None);
    }
    let tail = Tail::new(workspace.host.tail().await?);
    if prompt == PromptPlace::InContext && tail.prompt.is_none() {
        return Ok(None);
    }
    let ledger = match settings.idle {
        Some(_) => Some(history::own_ledger(workspace.source()).await?),
        None => history::glance(workspace.source()).await?,
    };
    let Some(ledger) = ledger else { return Ok(None) };

    let session = workspace.session.borrow();
    let last_ms = ledger.load.last_reply_ms.or(session.last_request_ms);
    let level = level.unwrap_or(Level { tokens: ledger.load.estimate(), is_estimate: true });
    let successor_tokens =
        successor_tokens(settings, &session.gauge, &ledger).saturating_add(tail.unseen_tokens());
    let is_cold = last_ms.is_some_and(|last_ms| pause.has_passed(last_ms, now_ms));
    Ok((is_cold && pays(level.tokens, successor_tokens)).then_some(ColdContext { level, successor_tokens }))
}

/// Other hosts can act before the request. Claude Code compacts before one only at its trigger.
async fn tell_of_missing_trigger(workspace: &Workspace) {
    let is_large = workspace.session.borrow().gauge.level.is_some_and(|level| level.tokens >= LEAST_TOKENS);
    if workspace.situation.host.name == "claude-code" && workspace.settings.idle.is_some() && is_large {
        let text = notices::IDLE_NEEDS_TRIGGER;
        workspace.tell_once(Topic::Text(text), NoticeKind::Warning, text).await;
    }
}

async fn introduce(workspace: &Workspace, cold: &ColdContext) {
    if workspace.take_introduction(INTRODUCTION).await {
        let text = notices::idle_would_pay(&cold.level.short(), cold.successor_tokens);
        workspace.host.notify(NoticeKind::Info, text).await;
    }
}
