//! `take` and `sessions`: picking work up, from a parked handoff or from a recorded session.

use super::grammar::{FROM, LAST, PEEK};
use super::line::Line;
use super::{Reply, status};
use crate::brief::Brief;
use crate::handoff::delivery::{self, Arrival, Offer};
use crate::history::{self, Source};
use crate::host::problem::{Problem, Result};
use crate::memory::sessions::{self, Recorded};
use crate::session::Workspace;
use crate::store::chain::{HandoffId, is_named_by};
use crate::store::parking::Parked;
use crate::wit::{Ability, NoticeKind, ReplyStyle};
use crate::wording::notices;
use serde_json::{Value, json};

const MAX_SESSIONS_LISTED: usize = 20;
const MAX_CHOICES_LISTED: usize = 5;

/// What a `take` comes to, before anything is delivered.
enum Choice {
    Parked(Parked),
    Session(Box<Recorded>),
    /// Nothing is taken, for the cause given. It has what the user could choose from.
    None(String, Vec<Parked>, Vec<Recorded>),
}

pub async fn take(workspace: &Workspace, line: &Line<'_>, style: ReplyStyle) -> Result<Reply> {
    let (Workspace { situation, .. }, now_ms) = (workspace, workspace.stamp.now_ms);
    let choice = match (line.value(&FROM), line.value(&LAST)) {
        (Some(_), Some(_)) => return Err(Problem::new("give either `--from` or `--last`")),
        _ if !situation.is_owners() => Choice::None(notices::NOTHING_WAITS.into(), Vec::new(), Vec::new()),
        (Some(name), None) => choose_named(workspace.source(), name).await?,
        (None, Some(_)) => choose_last(workspace.source()).await?,
        (None, None) => choose_parked(workspace.source()).await?,
    };
    // A script that wants one JSON object gets the brief inside it.
    let arrival =
        if situation.is_shell() && style == ReplyStyle::Json { Arrival::InReply } else { Arrival::Injected };
    let is_peek = line.value(&PEEK).is_some();
    let can_arrive = arrival == Arrival::InReply || is_peek || situation.can(Ability::Inject);
    let (id, offer, arrived) = match choice {
        Choice::None(cause, waiting, sessions) => {
            return Ok(nothing_taken(workspace.source(), cause, &waiting, &sessions).await);
        }
        _ if !can_arrive => {
            return Err(Problem::new("the host cannot take a brief now: try again when the agent is idle"));
        }
        Choice::Parked(parked) if is_peek => {
            return Ok(peeked(&parked.id, delivery::brief_of(workspace, &parked.id, false).await?));
        }
        Choice::Session(session) if is_peek => {
            let found = history::peek(&session.home, &session.chain, &session.card.session).await?;
            let (manifest, saved) = found.ok_or_else(nothing_left)?;
            let id = manifest.id.clone();
            return Ok(peeked(&id, delivery::brief_of_saved(workspace, (manifest, saved), false).await?));
        }
        Choice::Parked(parked) => {
            (parked.id.clone(), Offer::Parked, format!("handoff {}", parked.entry(now_ms)))
        }
        Choice::Session(session) => {
            let head = history::seal(&session.home, &session.chain, &session.card.session).await?;
            (head.ok_or_else(nothing_left)?.id, Offer::Session, session.entry(&situation.project, now_ms))
        }
    };
    let Some(brief) = delivery::take(workspace, &id, offer, arrival).await? else {
        return Ok(nothing_taken(
            workspace.source(),
            "Another session has just taken that handoff.".into(),
            &[],
            &[],
        )
        .await);
    };
    let text = if situation.is_shell() { String::new() } else { notices::arrived(&arrived) };
    Ok(Reply::new(text + &delivery::carry_on(workspace, &brief).await, taken_fields(&id, &brief)))
}

fn peeked(id: &HandoffId, brief: Brief) -> Reply {
    let fields = taken_fields(id, &brief);
    Reply::new(brief.text, fields)
}

fn taken_fields(id: &HandoffId, brief: &Brief) -> Value {
    json!({ "id": id, "brief": brief.text, "waiting": [], "sessions": [] })
}

fn nothing_left() -> Problem {
    Problem::new("nothing is left of that session's record")
}

async fn choose_parked(source: Source<'_>) -> Result<Choice> {
    let (mut waiting, now_ms) = (source.store.waiting().await?, source.store.now_ms);
    waiting.retain(|parked| parked.session != source.session);
    if waiting.iter().any(|parked| parked.is_fresh(now_ms)) {
        waiting.retain(|parked| parked.is_fresh(now_ms));
    }
    if waiting.is_empty() {
        let last = sessions::likely_last(source).await?.into_iter().next();
        let last = last.map(|last| last.entry(&source.situation.project, now_ms));
        return Ok(Choice::None(notices::nothing_waits(last.as_deref()), waiting, Vec::new()));
    }
    Ok(one_parked(waiting, now_ms))
}

fn one_parked(waiting: Vec<Parked>, now_ms: u64) -> Choice {
    match <[Parked; 1]>::try_from(waiting) {
        Ok([parked]) => Choice::Parked(parked),
        Err(waiting) => Choice::None(delivery::listing(&waiting, now_ms), waiting, Vec::new()),
    }
}

async fn choose_named(source: Source<'_>, name: &str) -> Result<Choice> {
    let mut waiting = source.store.waiting_in_repository().await?;
    let names = |parked: &Parked| [parked.id.to_string(), parked.session.clone()];
    let is_whole = waiting.iter().flat_map(names).any(|known| known == name);
    waiting.retain(|parked| {
        parked.session != source.session
            && names(parked).iter().any(|known| is_named_by(known, name, is_whole))
    });
    if !waiting.is_empty() {
        return Ok(one_parked(waiting, source.store.now_ms));
    }
    let mut sessions = sessions::named(source, name).await?;
    sessions.retain(|session| session.card.session != source.session);
    Ok(one_session(
        source,
        sessions,
        "No handoff or recorded session with that id is waiting for this session.",
    ))
}

async fn choose_last(source: Source<'_>) -> Result<Choice> {
    let choice = one_session(
        source,
        sessions::likely_last(source).await?,
        "No other session of this repository is on record.",
    );
    Ok(match choice {
        Choice::Session(session) if session.is_running => {
            let cause = notices::still_running(
                &session.entry(&source.situation.project, source.store.now_ms),
                &session.card.session,
            );
            Choice::None(cause, Vec::new(), vec![*session])
        }
        choice => choice,
    })
}

fn one_session(source: Source, sessions: Vec<Recorded>, if_none: &str) -> Choice {
    match <[Recorded; 1]>::try_from(sessions) {
        Ok([session]) => Choice::Session(Box::new(session)),
        Err(sessions) if sessions.is_empty() => Choice::None(if_none.into(), Vec::new(), sessions),
        Err(sessions) => {
            let cause = format!(
                "Several sessions could be meant. Pick one with `/baton take --from ID`:{}",
                listing(source, &sessions, MAX_CHOICES_LISTED)
            );
            Choice::None(cause, Vec::new(), sessions)
        }
    }
}

/// A shell's stdout holds a brief or nothing.
async fn nothing_taken(
    source: Source<'_>,
    mut cause: String,
    waiting: &[Parked],
    sessions: &[Recorded],
) -> Reply {
    if source.situation.is_shell() {
        source.host.notify(NoticeKind::Info, std::mem::take(&mut cause)).await;
    }
    let waiting: Value = waiting.iter().map(status::parked_fields).collect();
    Reply::new(cause, json!({ "id": null, "brief": null, "waiting": waiting, "sessions": fields(sessions) }))
}

pub async fn sessions(source: Source<'_>) -> Result<Reply> {
    let sessions = if source.situation.is_owners() { sessions::list(source).await? } else { Vec::new() };
    let text = match sessions.is_empty() {
        true => "No session of this repository is on record. `baton import` records earlier ones.".into(),
        false => format!(
            "`/baton take --from ID` continues one of these:{}",
            listing(source, &sessions, MAX_SESSIONS_LISTED)
        ),
    };
    Ok(Reply::new(text, json!({ "sessions": fields(&sessions) })))
}

fn listing(source: Source, sessions: &[Recorded], limit: usize) -> String {
    let entries = sessions
        .iter()
        .take(limit)
        .map(|session| session.entry(&source.situation.project, source.store.now_ms));
    let others = (sessions.len() > limit)
        .then(|| format!("{} more, which `baton sessions --json` lists", sessions.len() - limit));
    entries.chain(others).map(|entry| format!("\n  {entry}")).collect()
}

fn fields(sessions: &[Recorded]) -> Value {
    let fields = |Recorded { card, chain, is_running, .. }: &Recorded| {
        json!({
            "session": card.session,
            "chain": chain,
            "host": card.host,
            "folder": card.folder,
            "branch": card.branch,
            "first_prompt": card.first_prompt,
            "active_ms": card.active_ms,
            "is_interactive": card.is_interactive,
            "is_running": is_running,
        })
    };
    sessions.iter().map(fields).collect()
}
