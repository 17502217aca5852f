//! `take`: picking work up, from a parked handoff, a recorded session or a file.

use super::grammar::{FILE, FROM, IN, LAST, PEEK};
use super::sessions::{choices, fields};
use super::verb_line::VerbLine;
use super::{Reply, elsewhere, status, take_file};
use crate::brief::Brief;
use crate::handoff::delivery::{self, DeliveryWay};
use crate::history::{Source, links};
use crate::host::problem::{Problem, Result};
use crate::memory::ending::is_handed_on;
use crate::memory::sessions::{self, Recorded, is_named_by};
use crate::session::Workspace;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::parking::{Parked, ParkedFilter};
use crate::store::session::is_from_file;
use crate::wit::{Ability, NoticeKind, ReplyStyle};
use crate::wording::limits;
use crate::wording::notices;
use serde_json::{Value, json};

const HOST_IS_BUSY: &str = "the host cannot take a brief now: try again when the agent is idle";

/// What a `take` comes to, before anything is delivered.
enum WorkToTake {
    Parked(Parked),
    Session(Box<Recorded>),
    /// Nothing is taken, for the cause given. It has what the user could choose from.
    None(String, Vec<Parked>, Vec<Recorded>),
}

pub async fn take(workspace: &Workspace, line: &VerbLine<'_>, style: ReplyStyle) -> Result<Reply> {
    let (Workspace { situation, .. }, now_ms) = (workspace, workspace.stamp.now_ms);
    if let Some(host) = line.value(&IN) {
        if line.has(&PEEK) {
            return Err(Problem::new("give either `--peek` or `--in`"));
        }
        elsewhere::check(workspace, line, host).await?;
    }
    // A script that wants one JSON object gets the brief inside it.
    let way = if situation.is_shell() && style == ReplyStyle::Json {
        DeliveryWay::InReply
    } else {
        DeliveryWay::Injected
    };
    let is_peek = line.has(&PEEK);
    let can_arrive = way == DeliveryWay::InReply || is_peek || situation.can(Ability::Inject);
    if let Some(path) = line.value(&FILE) {
        return match line.value(&FROM).or(line.value(&LAST)) {
            Some(_) => Err(Problem::new("give only one of `--file`, `--from` and `--last`")),
            None if !can_arrive && line.value(&IN).is_none() => Err(Problem::new(HOST_IS_BUSY)),
            None => take_file::take(workspace, line, path, way).await,
        };
    }
    let choice = match (line.value(&FROM), line.value(&LAST)) {
        (Some(_), Some(_)) => return Err(Problem::new("give either `--from` or `--last`")),
        _ if !situation.runs_for_owner() => {
            WorkToTake::None(notices::NOTHING_WAITS.into(), Vec::new(), Vec::new())
        }
        (Some(name), None) => choose_named(workspace.source(), name).await?,
        (None, Some(_)) => choose_last(workspace.source()).await?,
        (None, None) => choose_parked(workspace.source()).await?,
    };
    if let Some(host) = line.value(&IN) {
        match &choice {
            WorkToTake::Parked(parked) => {
                return elsewhere::start(workspace, host, &parked.id.to_string()).await;
            }
            WorkToTake::Session(session) => {
                return elsewhere::start(workspace, host, &address_of(session).await?).await;
            }
            WorkToTake::None(cause, ..) => return Err(Problem::new(limits::not_started(cause, host))),
        }
    }
    let was_taken = match &choice {
        WorkToTake::Session(session) => is_handed_on(session, Some(session.card.active_ms)).await?,
        _ => false,
    };
    let (handoff, parked, arrived) = match choice {
        WorkToTake::None(cause, waiting, sessions) => {
            return Ok(nothing_taken(workspace.source(), cause, &waiting, &sessions).await);
        }
        _ if !can_arrive => return Err(Problem::new(HOST_IS_BUSY)),
        WorkToTake::Parked(parked) => {
            let arrived = format!("handoff {}", parked.entry(now_ms));
            (delivery::parked_handoff(workspace, &parked).await?, Some(parked), arrived)
        }
        WorkToTake::Session(session) if is_from_file(&session.card.session) && !is_peek => {
            return take_file::take_stored(workspace, &as_it_stands(&session).await?, None, way).await;
        }
        WorkToTake::Session(session) => (as_it_stands(&session).await?, None, session.entry()),
    };
    let id = handoff.id.clone();
    if is_peek {
        let brief = delivery::peek(workspace, &handoff).await?;
        return Ok(Reply::new(brief.text.clone(), taken_fields(Some(&id), &brief)));
    }
    let Some(brief) = delivery::take(workspace, &handoff, parked.as_ref(), way).await? else {
        return Ok(nothing_taken(
            workspace.source(),
            "Another session has just taken that handoff.".into(),
            &[],
            &[],
        )
        .await);
    };
    if was_taken && brief.carries_on {
        workspace.host.notify(NoticeKind::Warning, notices::TAKEN_BEFORE.into()).await;
    }
    let text = if situation.is_shell() { String::new() } else { notices::arrived(&arrived) };
    Ok(Reply::new(text + &delivery::carry_on(workspace, &brief).await, taken_fields(Some(&id), &brief)))
}

async fn as_it_stands(session: &Recorded) -> Result<Handoff> {
    let handoff = links::as_handoff(&session.folder, None).await?;
    let handoff = handoff.filter(|handoff| session.card.has_text || !handoff.links.is_empty());
    handoff.ok_or_else(|| Problem::new(notices::NOT_RECORDED))
}

/// What `--from` takes this session by. Its own id would name a handoff that it has parked, which may lack later work.
async fn address_of(session: &Recorded) -> Result<String> {
    let (handoff, folder) = (as_it_stands(session).await?, &session.folder);
    let has_parked = !folder.repository.waiting(ParkedFilter::WrittenBy(&folder.name)).await?.is_empty();
    Ok(if has_parked { handoff.id.to_string() } else { handoff.session })
}

pub fn taken_fields(id: Option<&HandoffId>, brief: &Brief) -> Value {
    json!({ "id": id, "brief": brief.text, "waiting": [], "sessions": [] })
}

async fn choose_parked(source: Source<'_>) -> Result<WorkToTake> {
    let (mut waiting, now_ms) =
        (source.own.repository.waiting(ParkedFilter::InThisFolder).await?, source.now_ms());
    waiting.retain(|parked| parked.writer != source.own.name);
    if waiting.iter().any(|parked| parked.is_fresh(now_ms)) {
        waiting.retain(|parked| parked.is_fresh(now_ms));
    }
    if waiting.is_empty() {
        let last = sessions::likely_last(source).await?.into_iter().next();
        let last = last.map(|last| last.entry());
        return Ok(WorkToTake::None(
            notices::nothing_waits(source.situation.command_name(), last.as_deref()),
            waiting,
            Vec::new(),
        ));
    }
    Ok(one_parked(source, waiting))
}

fn one_parked(source: Source, waiting: Vec<Parked>) -> WorkToTake {
    match <[Parked; 1]>::try_from(waiting) {
        Ok([parked]) => WorkToTake::Parked(parked),
        Err(waiting) => WorkToTake::None(delivery::listing(source, &waiting), waiting, Vec::new()),
    }
}

async fn choose_named(source: Source<'_>, name: &str) -> Result<WorkToTake> {
    let repository = &source.own.repository;
    if let Some(id) = HandoffId::parse(name).filter(|id| id.offset().is_some())
        && let Some(handoff) = links::find(repository, &id).await?
    {
        return choose_recorded(source, &handoff.session).await;
    }
    let mut waiting = repository.waiting(ParkedFilter::All).await?;
    let names = |parked: &Parked| [parked.id.to_string(), parked.session.clone()];
    let is_whole = waiting.iter().flat_map(names).any(|known| known == name);
    waiting.retain(|parked| {
        parked.writer != source.own.name
            && names(parked).iter().any(|known| is_named_by(known, name, is_whole))
    });
    // The notice of a usage limit names the session, and means the work that the provider has cut off.
    if let [parked] = &waiting[..]
        && is_named_by(&parked.session, name, is_whole)
        && repository.session(&parked.writer).state().await?.cut_off_ms > Some(parked.at_ms)
        && let WorkToTake::Session(session) = choose_recorded(source, &parked.session).await?
        && session.card.has_text
        && !session.card.has_gaps
    {
        return Ok(WorkToTake::Session(session));
    }
    match waiting.is_empty() {
        true => choose_recorded(source, name).await,
        false => Ok(one_parked(source, waiting)),
    }
}

async fn choose_recorded(source: Source<'_>, name: &str) -> Result<WorkToTake> {
    let mut sessions = sessions::named(source, &source.own.repository, name).await?;
    sessions.retain(|session| session.folder.name != source.own.name && !session.card.is_gateway);
    Ok(one_session(
        source,
        sessions,
        "No handoff or recorded session with that id is waiting for this session.",
    ))
}

async fn choose_last(source: Source<'_>) -> Result<WorkToTake> {
    let choice = one_session(
        source,
        sessions::likely_last(source).await?,
        "No other session of this repository is on record.",
    );
    Ok(match choice {
        WorkToTake::Session(session) if session.is_running => {
            let cause =
                notices::still_running(source.situation.command_name(), &session.entry(), &session.short_id);
            WorkToTake::None(cause, Vec::new(), vec![*session])
        }
        choice => choice,
    })
}

fn one_session(source: Source, sessions: Vec<Recorded>, if_none: &str) -> WorkToTake {
    match <[Recorded; 1]>::try_from(sessions) {
        Ok([session]) => WorkToTake::Session(Box::new(session)),
        Err(sessions) if sessions.is_empty() => WorkToTake::None(if_none.into(), Vec::new(), sessions),
        Err(sessions) => {
            let cause = format!(
                "Several sessions could be meant. Pick one with `{} take --from ID`:{}",
                source.situation.command_name(),
                choices(&sessions)
            );
            WorkToTake::None(cause, Vec::new(), sessions)
        }
    }
}

/// Returns what is left for the reply to say. A shell's stdout holds a brief or nothing, so there the text is a notice.
pub async fn beside_the_brief(source: Source<'_>, text: String) -> String {
    if !source.situation.is_shell() {
        return text;
    }
    source.host.notify(NoticeKind::Info, text).await;
    String::new()
}

async fn nothing_taken(
    source: Source<'_>,
    cause: String,
    waiting: &[Parked],
    sessions: &[Recorded],
) -> Reply {
    let cause = beside_the_brief(source, cause).await;
    let waiting: Value = waiting.iter().map(status::parked_fields).collect();
    Reply::new(cause, json!({ "id": null, "brief": null, "waiting": waiting, "sessions": fields(sessions) }))
}
