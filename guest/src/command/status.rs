//! `status` and `log`: how things stand, and how they came to.

use super::{Reply, setting};
use crate::handoff::receipt;
use crate::history;
use crate::host::problem::Result;
use crate::session::Workspace;
use crate::session::gauge::Level;
use crate::settings::{Fault, Setting};
use crate::store::handoffs::Handoff;
use crate::store::journal::{Event, Kind};
use crate::store::parking::{Parked, Selection};
use crate::text::{short_number, time};
use crate::wording::notices;
use serde_json::{Value, json};

const MAX_HANDOFFS_LISTED: usize = 1_000;

pub async fn status(workspace: &Workspace) -> Result<Reply> {
    let (settings, now_ms) = (&workspace.settings, workspace.stamp.now_ms);
    let ledger = history::glance(workspace.source()).await.ok().flatten();
    let load = ledger.as_ref().map(|ledger| &ledger.load).filter(|load| load.live_messages > 0);
    let waiting = if workspace.situation.sees_project() {
        workspace.repository().waiting(Selection::InThisFolder).await.unwrap_or_default()
    } else {
        Vec::new()
    };
    let last = workspace.last_handoff().await.unwrap_or_default();
    let is_confirmed =
        last.as_ref().zip(ledger.as_ref()).and_then(|(last, ledger)| receipt::is_confirmed(last, ledger));

    let mut session = workspace.session.borrow().clone();
    let estimate = load.map(|load| Level { tokens: load.estimate(), is_estimate: true });
    let level = session.gauge.level.or_else(|| session.gauge.read(&workspace.situation.reading)).or(estimate);
    let (wall, window) = (session.gauge.wall(), session.gauge.window);

    let mut rows = vec![("Baton", setting::with_source(settings, Setting::Enabled, wall))];
    rows.extend(level.map(|level| {
        (
            "Context",
            format!("{}{}", short_number(level.tokens), if level.is_estimate { ", an estimate" } else { "" }),
        )
    }));
    let of_window = window
        .filter(|window| Some(*window) != wall)
        .map_or(String::new(), |window| format!(", in a window of {}", short_number(window)));
    rows.extend(
        (!workspace.situation.is_shell())
            .then(|| ("Host's limit", wall.map_or("not known".into(), short_number) + &of_window)),
    );
    rows.push(("Threshold", setting::threshold(workspace)));
    let others = Setting::ALL[2..]
        .iter()
        .map(|other| format!("{} {}", other.name(), setting::with_source(settings, *other, wall)));
    rows.push(("Settings", others.collect::<Vec<_>>().join(", ")));
    if !workspace.own.pruned_openings().await.unwrap_or_default().is_empty() {
        rows.push((
            "Recording",
            "none, since this session or one that it copies was pruned".into(),
        ));
    }
    rows.extend(load.map(|load| ("Session", load.weight())));
    let receipt =
        is_confirmed.map_or("", |is_confirmed| if is_confirmed { "; confirmed" } else { "; unconfirmed" });
    rows.extend(last.as_ref().map(|handoff| ("Last handoff", handoff_entry(handoff, now_ms) + receipt)));
    rows.extend(session.held_back.clone().map(|reason| ("Held back", reason)));
    let entries: Vec<String> = waiting.iter().map(|parked| parked.entry(now_ms)).collect();
    rows.extend(notices::last_few(&entries).into_iter().map(|entry| ("Waiting", entry)));
    let mut problems: Vec<String> =
        settings.faults.iter().chain(&workspace.facts().shortcomings()).map(Fault::line).collect();
    problems.extend(settings.store_problem.iter().map(ToString::to_string));
    rows.extend(problems.iter().map(|problem| ("Problem", problem.clone())));

    let fields = json!({
        "enabled": settings.is_enabled,
        "tokens": level.map(|level| level.tokens),
        "is_estimate": level.map(|level| level.is_estimate),
        "wall": wall,
        "window": window,
        "threshold": session.gauge.lines(settings).map(|lines| lines.handoff),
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

pub async fn log(workspace: &Workspace) -> Result<Reply> {
    let (repository, now_ms) = (workspace.repository(), workspace.stamp.now_ms);
    let mut chain =
        repository.handoffs_up_to(workspace.own.state().await?.last_handoff, MAX_HANDOFFS_LISTED).await?;
    chain.reverse();
    let mut events = repository.events().await?;
    let is_own = |event: &Event| {
        event.session == workspace.session_id
            || chain.iter().any(|handoff| Some(&handoff.id) == event.handoff.as_ref())
    };
    events.retain(|event| workspace.situation.sees_project() || is_own(event));

    let entry = |event: &Event| {
        let id = event.handoff.as_ref().map_or(String::new(), |id| format!(" {id}"));
        let kind = if matches!(event.kind, Kind::Parked) { "saved" } else { event.kind.name() };
        format!("{}  {kind}{id} {}", time::date(event.at_ms), event.detail).trim_end().to_owned()
    };
    let mut lines: Vec<String> = events.iter().map(entry).collect();
    lines.extend(events.is_empty().then(|| "Nothing has happened here yet.".into()));
    lines.extend((!chain.is_empty()).then(|| "\nThis session's handoffs:".into()));
    lines.extend(chain.iter().map(|handoff| format!("  {}", handoff_entry(handoff, now_ms))));
    let event_fields = |event: &Event| {
        json!({
            "at_ms": event.at_ms,
            "kind": event.kind.name(),
            "session": event.session,
            "handoff": event.handoff.as_ref().map(ToString::to_string),
            "detail": event.detail,
        })
    };
    let fields = json!({
        "events": events.iter().map(event_fields).collect::<Value>(),
        "chain": chain.iter().map(handoff_fields).collect::<Value>(),
    });
    Ok(Reply::new(lines.join("\n"), fields))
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
