//! A reading moves the gauge, and may warn. An ordinary one asks the host for nothing else.

use super::{report_failure, report_faults, show_status, trigger};
use crate::handoff::{self, TOO_FULL_PERCENT};
use crate::history;
use crate::host::problem::Result;
use crate::session::gauge::Level;
use crate::session::{Caller, Phase, PhaseChange, Session, Topic, Workspace};
use crate::text::percent_of;
use crate::wit::{NoticeKind, Reading};
use crate::wording::notices;

/// The first reading after a handoff may still be of the old context, if it is this close to that one's size.
const OLD_LEAST_PERCENT: u32 = 90;
const OLD_MOST_PERCENT: u32 = 115;
/// Dense output takes more tokens than Baton's estimate of it.
const CARRIED_ESTIMATE_PERCENT: u32 = 150;

pub async fn on_usage(caller: &Caller, reading: Reading) {
    // A transcript that has only begun may not show its format yet.
    if let Err(problem) = act_on(caller, reading).await
        && !problem.is_in_transcript()
    {
        report_failure(caller, &problem).await;
    }
}

async fn act_on(caller: &Caller, reading: Reading) -> Result<()> {
    if caller.session.borrow().known.is_none() {
        report_faults(&Workspace::open(caller).await?).await;
    }
    let (level, is_active) = {
        let mut session = caller.session.borrow_mut();
        session.take_limits(&reading);
        if reading.counted.is_some() {
            session.drop_overtaken_order();
        }
        (session.gauge.read(&reading), session.active_settings().is_some())
    };
    let level = match level {
        Some(level) => level,
        None if is_active && reading.counted.is_none() && reading.estimated.is_none() => {
            let workspace = Workspace::open(caller).await?;
            if workspace.situation.transcript.is_none() {
                return Ok(());
            }
            let ledger = history::own_ledger(workspace.source()).await?;
            Level { tokens: ledger.load.estimate(), is_estimate: true }
        }
        None => return Ok(()),
    };
    let judgement = judge(&mut caller.session.borrow_mut(), level);
    if reading.counted.is_some() {
        trigger::count_request(caller).await?;
    }
    show_status(caller).await;
    match judgement {
        Judgement::Quiet => {}
        Judgement::Near(text) => caller.tell_once(Topic::Warning, NoticeKind::Warning, &text).await,
        Judgement::Blind => {
            caller.tell_once(Topic::Text("window"), NoticeKind::Warning, notices::UNKNOWN_WINDOW).await
        }
        Judgement::Stop(reason) => handoff::hold_back(&Workspace::open(caller).await?, &reason).await,
    }
    Ok(())
}

pub(super) enum Judgement {
    Quiet,
    Near(String),
    /// There is no line to measure against.
    Blind,
    Stop(String),
}

pub(super) fn judge(session: &mut Session, level: Level) -> Judgement {
    let (tokens, lines) = (level.tokens, session.thresholds());
    let mut judgement = None;
    if let Phase::Fresh { tokens_before, carried_tokens, saw_old_reading } = *session.phase() {
        let is_high = lines.is_some_and(|lines| tokens >= lines.warning);
        let as_before =
            percent_of(tokens_before, OLD_LEAST_PERCENT)..=percent_of(tokens_before, OLD_MOST_PERCENT);
        let looks_old = is_high && as_before.contains(&tokens);
        if looks_old && !saw_old_reading {
            session.change(PhaseChange::OldReading);
            return Judgement::Quiet;
        }
        // Results that were carried over go with the next handoff, so they do not show that one is useless.
        let lasting = tokens.saturating_sub(percent_of(carried_tokens, CARRIED_ESTIMATE_PERCENT));
        let too_full = lines.filter(|lines| lasting >= percent_of(lines.handoff, TOO_FULL_PERCENT));
        session.change(if too_full.is_some() {
            PhaseChange::FoundFull { tokens }
        } else {
            PhaseChange::FoundRoom
        });
        judgement = too_full.map(|lines| Judgement::Stop(notices::still_full(&level.short(), lines.handoff)));
    }
    session.gauge.level = Some(level);
    let Some(lines) = lines else {
        let has_threshold = session.active_settings().is_some_and(|settings| settings.threshold.is_some());
        return if has_threshold { Judgement::Blind } else { Judgement::Quiet };
    };
    if tokens < lines.warning {
        session.allow_again(&Topic::Warning);
        session.held_back = None;
        session.change(PhaseChange::FellBelowWarning);
    }
    judgement.unwrap_or(match session.phase() {
        Phase::Watching if tokens >= lines.warning => {
            Judgement::Near(notices::near(&level.short(), lines.handoff))
        }
        _ => Judgement::Quiet,
    })
}
