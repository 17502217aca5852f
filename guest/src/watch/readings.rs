//! A reading moves the gauge, and may warn. An ordinary one asks the host for nothing else.

use super::{report_faults, show_status};
use crate::gauge::Level;
use crate::handoff::{self, TOO_FULL_PERCENT};
use crate::history::History;
use crate::problem::Result;
use crate::scene::{Scene, Visit};
use crate::session::{Phase, Session, Topic};
use crate::text::percent_of;
use crate::wit::{NoticeKind, Reading};
use crate::wording::notices;

pub async fn on_usage(visit: &Visit, reading: Reading) -> Result<()> {
    if visit.session.borrow().known.is_none() {
        report_faults(&Scene::open(visit).await?).await;
    }
    let (level, is_active) = {
        let mut session = visit.session.borrow_mut();
        session.take_limits(&reading);
        (session.gauge.read(&reading), session.active_settings().is_some())
    };
    let level = match level {
        Some(level) => level,
        None if is_active && reading.counted.is_none() && reading.estimated.is_none() => {
            let history = History::read(&Scene::open(visit).await?).await?;
            Level { tokens: history.progress.ledger.load.estimate(), is_estimate: true }
        }
        None => return Ok(()),
    };
    let verdict = judge(&mut visit.session.borrow_mut(), level);
    show_status(visit).await;
    match verdict {
        Verdict::Quiet => {}
        Verdict::Near(text) => visit.tell_once(Topic::Warning, NoticeKind::Warning, &text).await,
        Verdict::Blind => {
            visit.tell_once(Topic::Text("window"), NoticeKind::Warning, notices::UNKNOWN_WINDOW).await
        }
        Verdict::Stop(reason) => handoff::hold_back(&Scene::open(visit).await?, &reason).await,
    }
    Ok(())
}

enum Verdict {
    Quiet,
    Near(String),
    /// There is no line to measure against.
    Blind,
    Stop(String),
}

fn judge(session: &mut Session, level: Level) -> Verdict {
    let (tokens, lines) = (level.tokens, session.lines());
    let mut verdict = None;
    if let Phase::Settling { tokens_before, saw_old_reading } = session.phase {
        let is_high = lines.is_some_and(|lines| tokens >= lines.warning);
        let looks_old =
            is_high && (percent_of(tokens_before, 90)..=percent_of(tokens_before, 115)).contains(&tokens);
        if looks_old && !saw_old_reading {
            session.phase = Phase::Settling { tokens_before, saw_old_reading: true };
            return Verdict::Quiet;
        }
        session.phase = Phase::Watching;
        if let Some(lines) = lines.filter(|lines| tokens >= percent_of(lines.handoff, TOO_FULL_PERCENT)) {
            session.phase = Phase::Stopped { tokens };
            verdict = Some(Verdict::Stop(notices::still_full(level, lines)));
        }
    }
    session.gauge.level = Some(level);
    let Some(lines) = lines else {
        let has_threshold = session.active_settings().is_some_and(|settings| settings.threshold.is_some());
        return if has_threshold { Verdict::Blind } else { Verdict::Quiet };
    };
    if tokens < lines.warning {
        session.forget(&Topic::Warning);
        session.held_back = None;
        if matches!(session.phase, Phase::Spent | Phase::Stopped { .. }) {
            session.phase = Phase::Watching;
        }
    }
    verdict.unwrap_or(match session.phase {
        Phase::Watching if tokens >= lines.warning => Verdict::Near(notices::near(level, lines)),
        _ => Verdict::Quiet,
    })
}
