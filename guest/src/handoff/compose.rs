//! Writes a handoff to the store: its record, its ledger and its brief.

use super::render::{HandoffFacts, Rendering, Transport};
use super::tail::Tail;
use super::title::successor_title;
use super::{note, receipt};
use crate::brief::Brief;
use crate::history::{Draft, History};
use crate::host::problem::{Problem, Result};
use crate::ledger::Stance;
use crate::session::gauge::Level;
use crate::session::{Cause, Order, Workspace};
use crate::store::chain::{Details, Manifest};
use crate::store::head::Due;
use crate::text::{clean, one_line};
use crate::transcript::event::{Event, Manner};
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

/// A handoff that is safely on disk.
pub struct Written {
    pub manifest: Manifest,
    pub brief: Brief,
    /// The title for a fresh session.
    pub title: String,
    /// The title of the work, as it is listed while parked.
    pub subject: Option<String>,
}

pub async fn record(workspace: &Workspace) -> Result<Draft> {
    let (source, recorded) =
        (workspace.source(), workspace.session.borrow().recorder.borrow_mut().draft.take());
    let going_on = match recorded {
        Some(draft) => draft.go_on(source).await?,
        None => None,
    };
    let draft = match going_on {
        Some(draft) => draft,
        None => Draft::begin(source, &workspace.salt(6)).await?,
    };
    let draft = draft.read_to_end(source).await?;
    match draft.history.ledger.is_empty() {
        true => Err(Problem::new(notices::NOTHING_YET)),
        false => Ok(draft),
    }
}

/// Lengthens `tail` by the recent steps that go along.
pub async fn write(
    workspace: &Workspace,
    mut draft: Draft,
    order: &Order,
    tail: &mut Tail,
    transport: Transport,
) -> Result<Written> {
    let Workspace { situation, store, settings, .. } = workspace;
    catch_up(&mut draft, order.cause, tail);
    let mut details = Details {
        reason: reason(order.cause, workspace.session.borrow().gauge.level),
        pursues_goal: order.goal.is_some() && order.cause == Cause::Command,
        goal: order.goal.clone(),
        ..Details::default()
    };
    if settings.wants_note && order.cause != Cause::Overflow && !situation.is_shell() {
        match note::obtain(workspace, situation, &draft.history.ledger, &tail.answer).await {
            Ok(note) => details.note = Some(note),
            Err(cause) => workspace.host.notify(NoticeKind::Warning, notices::without_note(&cause)).await,
        }
    }
    let subject = subject(situation.title.as_deref(), &draft.history);
    let title = successor_title(subject.as_deref().unwrap_or(wording::UNTITLED), order.goal.as_deref());
    let opens_session = settings.wants_new_session && transport == Transport::Direct;
    details.title = if opens_session { Some(title.clone()) } else { subject.clone() };
    if settings.wants_receipt {
        details.receipt = Some(receipt::export(store, &mut draft, workspace.wall()).await?);
    }

    let History { ledger, position, cursor, .. } = &mut draft.history;
    let stance = ledger.stance;
    let rendering = Rendering::prepare(workspace, store, &position.chain, ledger, transport).await?;
    let max_bytes = rendering.sizes.recent_bytes;
    // An adapter that does not know this effect keeps only what the model has not seen.
    if transport == Transport::Direct
        && max_bytes > 0
        && !tail.awaits_results
        && let Ok(recent) = workspace.host.recent(max_bytes).await
    {
        tail.keep_recent(recent, max_bytes, stance == Stance::Working && !order.is_users());
    }
    let facts = HandoffFacts {
        id: Some(&draft.manifest.id),
        origin: &draft.manifest.host,
        details: &details,
        prompt_follows: transport == Transport::Direct && tail.prompt.is_some() && stance != Stance::Stopped,
        skipped_lines: cursor.skipped_lines,
        recent: &tail.kept,
    };
    let brief = rendering.write(workspace, &facts);

    if let Some(goal) = &order.goal {
        draft.add(Event::typed(goal, Manner::Aside));
    }
    match transport {
        Transport::Direct => draft.due = None,
        Transport::Injected => draft.due = Some(Due { id: draft.manifest.id.clone(), is_compacted: false }),
        Transport::Parked => {}
    }
    let manifest = draft.commit(store, Some((details, &brief.text))).await?;
    Ok(Written { manifest, brief, title, subject })
}

fn reason(cause: Cause, level: Option<Level>) -> String {
    let reason = match cause {
        Cause::Paused | Cause::Finished => notices::THRESHOLD_REACHED,
        Cause::Overflow => notices::TOO_LONG,
        Cause::HostTrigger => notices::HOST_COMPACTING,
        Cause::HostCommand | Cause::Command => notices::YOU_ASKED,
    };
    level.map_or(reason.into(), |level| format!("{reason}, at {}", level.short()))
}

/// A transcript may lag behind the live context, and the moment knows better whether work goes on.
fn catch_up(draft: &mut Draft, cause: Cause, tail: &Tail) {
    let (is_unseen, stance) = (tail.has_results || tail.prompt.is_some(), draft.history.ledger.stance);
    match cause {
        Cause::Finished if stance == Stance::Working && !is_unseen => {
            draft.add(Event::Said { text: tail.answer.clone(), goes_on: Some(false) });
            if draft.history.ledger.stance == Stance::Working {
                draft.history.ledger.set_concluded(true);
            }
        }
        Cause::Paused | Cause::Overflow if tail.prompt.is_none() || tail.has_results => {
            draft.history.ledger.set_concluded(false)
        }
        Cause::Paused | Cause::Overflow | Cause::HostTrigger if is_unseen && stance == Stance::Stopped => {
            draft.history.ledger.stance = Stance::Working
        }
        _ => {}
    }
}

fn subject(session_title: Option<&str>, history: &History) -> Option<String> {
    let ledger = &history.ledger;
    let inherited = history.parent.as_ref().and_then(|parent| parent.details.as_ref()?.title.clone());
    let first_prompt = || Some(ledger.live_words().first()?.text().lines().next()?.to_owned());
    let titles = [session_title.map(Into::into), inherited, ledger.title.clone(), first_prompt()];
    let title = titles.into_iter().flatten().find(|title| !title.trim().is_empty())?;
    Some(one_line(&clean(&title), 100))
}
