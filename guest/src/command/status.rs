//! `status` and `log`: how things stand, and how they came to.

use super::{Reply, setting};
use crate::gauge::Level;
use crate::handoff::receipt;
use crate::history::{History, Thread};
use crate::json;
use crate::problem::Result;
use crate::scene::Scene;
use crate::settings::Setting;
use crate::store::chain::Manifest;
use crate::store::log::Event;
use crate::store::parking::Parked;
use crate::text::{short_number, time};
use crate::wording::notices;
use serde_json::Value;

pub async fn status(scene: &Scene) -> Result<Reply> {
    let (settings, now_ms) = (&scene.settings, scene.stamp.now_ms);
    let history = History::glance(scene).await.ok().flatten();
    let load =
        history.as_ref().map(|history| &history.progress.ledger.load).filter(|load| load.live_messages > 0);
    let waiting =
        if scene.sees_project() { scene.store.waiting().await.unwrap_or_default() } else { Vec::new() };
    let last = last_handoff(scene).await.unwrap_or_default();
    let is_confirmed = history.as_ref().and_then(receipt::is_confirmed);

    let mut session = scene.session.borrow().clone();
    let estimate = load.map(|load| Level { tokens: load.estimate(), is_estimate: true });
    let level = session.gauge.level.or_else(|| session.gauge.read(&scene.situation.reading)).or(estimate);
    let (wall, window) = (session.gauge.wall(), session.gauge.window);

    let mut rows = vec![(
        "Baton",
        format!(
            "{} ({})",
            settings.value(Setting::Enabled),
            settings.source(Setting::Enabled).place(Setting::Enabled)
        ),
    )];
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
        (!scene.is_shell()).then(|| ("Wall", wall.map_or("not known".into(), short_number) + &of_window)),
    );
    rows.push(("Threshold", setting::threshold(scene)));
    let others = Setting::ALL[2..].iter().map(|other| {
        format!("{} {} ({})", other.name(), settings.value(*other), settings.source(*other).place(*other))
    });
    rows.push(("Settings", others.collect::<Vec<_>>().join(", ")));
    rows.extend(load.map(|load| ("Weight", notices::weight(load))));
    let receipt =
        is_confirmed.map_or("", |is_confirmed| if is_confirmed { "; confirmed" } else { "; unconfirmed" });
    rows.extend(last.as_ref().map(|manifest| ("Last handoff", handoff_entry(manifest, now_ms) + receipt)));
    rows.extend(session.held_back.clone().map(|reason| ("Held back", reason)));
    rows.extend(waiting.iter().map(|parked| ("Waiting", notices::parked_entry(parked, now_ms))));
    let mut problems: Vec<String> =
        settings.faults.iter().map(|fault| format!("{} {}", fault.what, fault.fix)).collect();
    problems.extend(settings.store_problem.iter().map(ToString::to_string));
    rows.extend(problems.iter().map(|problem| ("Problem", problem.clone())));

    let fields = json::object([
        ("enabled", settings.is_enabled.into()),
        ("tokens", level.map(|level| level.tokens).into()),
        ("is_estimate", level.map(|level| level.is_estimate).into()),
        ("wall", wall.into()),
        ("window", window.into()),
        ("threshold", session.gauge.lines(settings).map(|lines| lines.handoff).into()),
        ("settings", json::object(Setting::ALL.map(|each| (each.name(), setting::fields(settings, each))))),
        ("last_handoff", last.as_ref().map(handoff_fields).into()),
        ("confirmed", is_confirmed.into()),
        ("held_back", session.held_back.into()),
        ("waiting", waiting.iter().map(parked_fields).collect()),
        ("problems", problems.into()),
    ]);
    Ok(Reply::new(
        rows.iter().map(|(label, text)| format!("{label:<13}{text}")).collect::<Vec<_>>().join("\n"),
        fields,
    ))
}

/// The latest of this session's that has a brief.
pub async fn last_handoff(scene: &Scene) -> Result<Option<Manifest>> {
    let mut next = Thread::find(scene).await?.head;
    while let Some(id) = next {
        let Some(manifest) = scene.store.manifest(&id).await? else { break };
        if manifest.terms.is_some() {
            return Ok(Some(manifest));
        }
        next = manifest.parent.filter(|parent| parent.number() < id.number());
    }
    Ok(None)
}

pub async fn log(scene: &Scene) -> Result<Reply> {
    let thread = Thread::find(scene).await?;
    let mut events = scene.store.events().await?;
    let is_own = |event: &Event| {
        event.session == scene.session_id()
            || event.handoff.as_ref().is_some_and(|id| id.chain() == thread.chain)
    };
    events.retain(|event| scene.sees_project() || is_own(event));
    let mut chain = scene.store.lineage(thread.head).await?;
    chain.retain(|manifest| manifest.terms.is_some());
    chain.reverse();

    let entry = |event: &Event| {
        let id = event.handoff.as_ref().map_or(String::new(), |id| format!(" {id}"));
        format!("{}  {}{id} {}", time::date(event.at_ms), event.kind.name(), event.detail)
            .trim_end()
            .to_owned()
    };
    let mut lines: Vec<String> = events.iter().map(entry).collect();
    lines.extend(events.is_empty().then(|| "Nothing has happened here yet.".into()));
    lines.extend((!chain.is_empty()).then(|| "\nThis session's chain:".into()));
    lines.extend(chain.iter().map(|manifest| format!("  {}", handoff_entry(manifest, scene.stamp.now_ms))));
    let event_fields = |event: &Event| {
        json::object([
            ("at_ms", event.at_ms.into()),
            ("kind", event.kind.name().into()),
            ("session", event.session.clone().into()),
            ("handoff", event.handoff.as_ref().map(ToString::to_string).into()),
            ("detail", event.detail.clone().into()),
        ])
    };
    let fields = json::object([
        ("events", events.iter().map(event_fields).collect()),
        ("chain", chain.iter().map(handoff_fields).collect()),
    ]);
    Ok(Reply::new(lines.join("\n"), fields))
}

pub fn handoff_entry(manifest: &Manifest, now_ms: u64) -> String {
    let reason = manifest.terms.as_ref().map_or("", |terms| &terms.reason);
    format!(
        "{}, from {}, {}, because {reason}",
        manifest.id,
        manifest.host,
        time::ago(manifest.at_ms, now_ms)
    )
}

pub fn handoff_fields(manifest: &Manifest) -> Value {
    json::object([
        ("id", manifest.id.to_string().into()),
        ("at_ms", manifest.at_ms.into()),
        ("host", manifest.host.clone().into()),
        ("session", manifest.session.clone().into()),
        ("reason", manifest.terms.as_ref().map(|terms| terms.reason.clone()).into()),
    ])
}

pub fn parked_fields(parked: &Parked) -> Value {
    json::object([
        ("id", parked.id.to_string().into()),
        ("at_ms", parked.at_ms.into()),
        ("host", parked.host.clone().into()),
        ("session", parked.session.clone().into()),
        ("title", parked.title.clone().into()),
    ])
}
