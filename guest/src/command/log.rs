//! `log`: what Baton did in this folder, and this session's handoffs.

use super::Reply;
use super::status::{handoff_entry, handoff_fields};
use crate::host::problem::Result;
use crate::session::Workspace;
use crate::store::journal::{JournalEntry, JournalKind};
use crate::text::time;
use serde_json::{Value, json};

const MAX_HANDOFFS_LISTED: usize = 1_000;

pub async fn log(workspace: &Workspace) -> Result<Reply> {
    let (repository, now_ms) = (workspace.repository(), workspace.stamp.now_ms);
    let mut chain =
        repository.handoffs_up_to(workspace.own.state().await?.last_handoff, MAX_HANDOFFS_LISTED).await?;
    chain.reverse();
    let mut events = repository.events().await?;
    let is_own = |event: &JournalEntry| {
        event.session == workspace.session_id
            || chain.iter().any(|handoff| Some(&handoff.id) == event.handoff.as_ref())
    };
    events.retain(|event| workspace.situation.is_owner_present() || is_own(event));

    let entry = |event: &JournalEntry| {
        let id = event.handoff.as_ref().map_or(String::new(), |id| format!(" {id}"));
        let kind = if matches!(event.kind, JournalKind::Parked) { "saved" } else { event.kind.name() };
        format!("{}  {kind}{id} {}", time::date(event.at_ms), event.detail).trim_end().to_owned()
    };
    let mut lines: Vec<String> = events.iter().map(entry).collect();
    if events.is_empty() {
        lines.push("Nothing has happened here yet.".into());
    }
    if !chain.is_empty() {
        lines.push("\nThis session's handoffs:".into());
    }
    lines.extend(chain.iter().map(|handoff| format!("  {}", handoff_entry(handoff, now_ms))));
    let event_fields = |event: &JournalEntry| {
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
