//! `status`: how full the context is, the settings, and what waits or is wrong.

use super::{Reply, setting};
use crate::handoff::receipt;
use crate::history;
use crate::host::problem::Result;
use crate::session::Workspace;
use crate::session::gauge::Level;
use crate::settings::{Setting, Settings, SetupFault};
use crate::store::handoffs::Handoff;
use crate::store::parking::{Parked, ParkedFilter};
use crate::text::{short_number, time};
use crate::wording::notices;
use serde_json::{Value, json};

pub async fn status(workspace: &Workspace) -> Result<Reply> {
    let (settings, now_ms) = (&workspace.settings, workspace.stamp.now_ms);
    let mut problems: Vec<String> =
        settings.faults.iter().chain(&workspace.facts().shortcomings()).map(SetupFault::line).collect();
    problems.extend(settings.store_problem.iter().map(ToString::to_string));
    // A new session and a shell have no transcript to read, which is no problem.
    let ledger = history::glance(workspace.source()).await.ok().flatten();
    let load = ledger.as_ref().map(|ledger| &ledger.load).filter(|load| load.live_messages > 0);
    let waiting = match workspace.situation.is_owner_present() {
        true => or_noted(workspace.repository().waiting(ParkedFilter::InThisFolder).await, &mut problems),
        false => Vec::new(),
    };
    let last = or_noted(workspace.last_handoff().await, &mut problems);
    let is_pruned = !or_noted(workspace.own.pruned_openings().await, &mut problems).is_empty();
    let is_confirmed =
        last.as_ref().zip(ledger.as_ref()).and_then(|(last, ledger)| receipt::is_confirmed(last, ledger));

    let mut session = workspace.session.borrow().clone();
    let estimate = load.map(|load| Level { tokens: load.estimate(), is_estimate: true });
    let level = session.gauge.level.or_else(|| session.gauge.read(&workspace.situation.reading)).or(estimate);
    let (wall, window) = (session.gauge.wall(), session.gauge.window);

    let mut rows = vec![("Baton", setting::with_source(settings, Setting::Enabled, wall))];
    if let Some(level) = level {
        let remark = if level.is_estimate { ", an estimate" } else { "" };
        rows.push(("Context", format!("{} tokens{remark}", short_number(level.tokens))));
    } else if !workspace.situation.is_shell() {
        rows.push((
            "Context",
            "not known until the model replies, which may also move the host's limit".into(),
        ));
    }
    if !workspace.situation.is_shell() {
        rows.push(("Host's limit", describe_limit(wall, window)));
    }
    rows.push(("Threshold", setting::threshold(workspace)));
    rows.push(("Settings", other_settings(settings, wall)));
    if is_pruned {
        rows.push(("Recording", "none, since this session or one that it copies was pruned".into()));
    }
    if let Some(load) = load {
        rows.push(("Session", load.weight()));
    }
    if let Some(handoff) = &last {
        let receipt = match is_confirmed {
            Some(true) => "; confirmed",
            Some(false) => "; unconfirmed",
            None => "",
        };
        rows.push(("Last handoff", handoff_entry(handoff, now_ms) + receipt));
    }
    if let Some(reason) = &session.held_back {
        rows.push(("Held back", reason.clone()));
    }
    let entries: Vec<String> = waiting.iter().map(|parked| parked.entry(now_ms)).collect();
    rows.extend(notices::last_few(&entries).into_iter().map(|entry| ("Waiting", entry)));
    rows.extend(problems.iter().map(|problem| ("Problem", problem.clone())));

    let fields = json!({
        "enabled": settings.is_enabled,
        "tokens": level.map(|level| level.tokens),
        "is_estimate": level.map(|level| level.is_estimate),
        "wall": wall,
        "window": window,
        "threshold": session.gauge.thresholds(settings).map(|lines| lines.handoff),
        "settings": Value::from_iter(Setting::ALL.map(|each| (each.name(), setting::fields(settings, each, wall)))),
        "last_handoff": last.as_ref().map(handoff_fields),
        "confirmed": is_confirmed,
        "held_back": session.held_back,
        "waiting": waiting.iter().map(parked_fields).collect::<Value>(),
        "problems": problems,
    });
    Ok(Reply::new(
        rows.iter().map(|(label, text)| format!("{label:<13}{text}")).collect::<Vec<_>>().join("\n"),
        fields,
    ))
}

/// `status` shows what it can, and names each part that it could not read.
fn or_noted<T: Default>(result: Result<T>, problems: &mut Vec<String>) -> T {
    result.unwrap_or_else(|problem| {
        let cause = problem.to_string();
        if !problems.contains(&cause) {
            problems.push(cause);
        }
        T::default()
    })
}

fn describe_limit(wall: Option<u32>, window: Option<u32>) -> String {
    let limit = wall.map_or("not known".into(), short_number);
    match window {
        Some(window) if Some(window) != wall => format!("{limit}, in a window of {}", short_number(window)),
        _ => limit,
    }
}

/// Those that have no row of their own.
fn other_settings(settings: &Settings, wall: Option<u32>) -> String {
    let others =
        Setting::ALL.into_iter().filter(|each| !matches!(each, Setting::Enabled | Setting::Threshold));
    let entry = |other: Setting| format!("{} {}", other.name(), setting::with_source(settings, other, wall));
    others.map(entry).collect::<Vec<_>>().join(", ")
}

pub fn handoff_entry(handoff: &Handoff, now_ms: u64) -> String {
    let reason = handoff.details.as_ref().map_or("", |details| &details.reason);
    format!("{}, from {}, {}, because {reason}", handoff.id, handoff.host, time::ago(handoff.at_ms, now_ms))
}

pub fn handoff_fields(handoff: &Handoff) -> Value {
    json!({
        "id": handoff.id.to_string(),
        "at_ms": handoff.at_ms,
        "host": handoff.host,
        "session": handoff.session,
        "reason": handoff.details.as_ref().map(|details| details.reason.clone()),
    })
}

pub fn parked_fields(parked: &Parked) -> Value {
    json!({
        "id": parked.id.to_string(),
        "at_ms": parked.at_ms,
        "host": parked.host,
        "session": parked.session,
        "title": parked.title,
    })
}
