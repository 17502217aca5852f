//! Makes a handoff: brings the session's log up to date, and adds a brief.

use super::render::{HandoffFacts, Rendering, Standing, Transport};
use super::tail::Tail;
use super::title::successor_title;
use super::{images, note, receipt};
use crate::brief::Brief;
use crate::history::{History, Log, LogUpdate, Purpose, pruned};
use crate::host::problem::{Problem, Result};
use crate::ledger::sentences::quotes_any;
use crate::ledger::{Ledger, Stance};
use crate::memory::pins;
use crate::session::gauge::Level;
use crate::session::{Cause, Order, Workspace};
use crate::store::handoffs::{Details, Handoff, HandoffId};
use crate::store::session::{Access, Due};
use crate::text::{clean, one_line};
use crate::transcript::event::{Event, Manner, Resumption};
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

/// A session's log, read to its end and not saved yet.
pub struct Draft<'a> {
    pub update: LogUpdate<'a>,
    pub log: Log,
}

/// A handoff that is safely on disk, unless its session was pruned.
pub struct Written {
    pub handoff: Handoff,
    pub is_stored: bool,
    pub brief: Brief,
    /// The pins that the brief holds whole.
    pub given_pins: Vec<String>,
    pub resumption: Resumption,
    /// The title for a fresh session.
    pub title: String,
    /// What the work is called, in this session's own words.
    pub own_subject: Option<String>,
}

impl<'a> Draft<'a> {
    pub async fn read(workspace: &'a Workspace) -> Result<Self> {
        let mut update = LogUpdate::new(workspace.source(), workspace.stamp.now_ms).await?;
        let log = update.whole_log(workspace.recorder().take_log(), Purpose::Handoff).await?;
        match log.ledger.is_empty() && update.state.links.is_empty() {
            true => Err(Problem::new(notices::NOTHING_YET)),
            false => Ok(Self { update, log }),
        }
    }

    /// The session as it now stands, with the sessions that it continues. Nothing is written.
    pub async fn look(workspace: &'a Workspace) -> Result<(Self, History)> {
        let mut update = LogUpdate::new(workspace.source(), workspace.stamp.now_ms).await?;
        let log = update.whole_log(None, Purpose::Look).await?;
        let history = History::of_log(&update, &log).await?;
        Ok((Self { update, log }, history))
    }

    /// Whether anything says what the work is.
    pub fn has_request(&self) -> bool {
        self.log.ledger.has_request() || !self.update.state.links.is_empty()
    }

    pub fn next_id(&self, salt: &str) -> HandoffId {
        let number = self.update.state.next_handoff_number();
        HandoffId::new(&self.update.source.own.name, number, salt)
    }

    /// The handoff, as far as the log now reaches.
    pub fn handoff(&self, id: &HandoffId, details: &Details) -> Handoff {
        let (source, state) = (self.update.source, &self.update.state);
        Handoff {
            id: id.clone(),
            previous: state.last_handoff.clone(),
            at_ms: source.now_ms(),
            session: source.session.into(),
            host: source.origin(&self.log.cursor).into(),
            folder: source.own.repository.folder_name().into(),
            first_session: state.first_session.clone().unwrap_or(source.own.name.clone()),
            own: self.log.link(source),
            links: state.links.clone(),
            skipped_lines: self.log.cursor.skipped_lines,
            details: Some(details.clone()),
        }
    }
}

/// Lengthens `tail` by the recent steps that go along.
pub async fn write(
    workspace: &Workspace,
    mut draft: Draft<'_>,
    order: &Order,
    tail: &mut Tail,
    transport: Transport,
) -> Result<Written> {
    let Workspace { settings, own, .. } = workspace;
    let pruned_before = own.pruned_openings().await?;
    if transport == Transport::Parked && draft.log.access.is_none() {
        return Err(Problem::new(notices::PRUNED_IS_NOT_STORED));
    }
    // The context stays, and once the log is saved the recorder would not learn of the rewind.
    if transport == Transport::Parked && draft.log.has_new_rewind() {
        pins::note_rewound(&draft.update, &draft.log).await?;
    }
    let first_piece = draft.log.card.end.piece;
    add_live_ending(&mut draft.log, order.cause, tail);
    let id = draft.next_id(&workspace.salt(6));
    let details = details(workspace, &mut draft, &id, order, tail).await?;
    let mut history = History::of_log(&draft.update, &draft.log).await?;
    history.wait_if_idle(&details);

    let stance = history.ledger.stance;
    let rendering = Rendering::prepare(workspace, None, &history, transport).await?;
    let max_bytes = rendering.sizes.recent_bytes;
    // An adapter that does not know this effect keeps only what the model has not seen.
    if transport == Transport::Direct
        && max_bytes > 0
        && !tail.awaits_results
        && let Ok(recent) = workspace.host.recent(max_bytes).await
    {
        let goes_on = stance == Stance::Working && !order.is_users();
        tail.keep_recent(recent, max_bytes, goes_on, &history.forgotten);
    }
    if order.cause == Cause::Overflow {
        images::leave_behind(workspace, &draft.log.ledger, tail);
    }
    let carried_images = match transport {
        Transport::Direct => images::carry(workspace, &draft.log.ledger, &history).await,
        Transport::Injected | Transport::Parked => 0,
    };
    let facts = HandoffFacts {
        handoff: &draft.handoff(&id, &details),
        standing: if draft.log.access.is_some() { Standing::Stored } else { Standing::Unstored },
        is_new: true,
        prompt_follows: transport == Transport::Direct && awaits_reply(tail, &draft.log.ledger, order.cause),
        recent: &tail.kept,
        carried_images,
        later_prompts: 0,
    };
    let brief = rendering.write(workspace, &facts);

    let opens_session = settings.wants_new_session && transport == Transport::Direct;
    let names_work = opens_session || transport == Transport::Parked;
    let subject = if names_work { subject(workspace, &draft, &history).await? } else { None };
    let goal = details.goal.as_deref().filter(|_| details.pursues_goal);
    let title = successor_title(subject.as_deref().unwrap_or(wording::UNTITLED), goal);
    let first_prompt = draft.log.ledger.first_words(&own.forgotten().await?);
    let own_subject = if draft.update.state.links.is_empty() { subject.clone() } else { first_prompt };

    if let Some(goal) = goal {
        draft.log.add_aside(Event::typed(goal, Manner::Aside));
    }
    draft.log.add_aside(Event::HandedOff { is_due: transport == Transport::Injected });
    draft.log.save_whole(&draft.update).await?;
    let (handoff, is_stored) = (draft.handoff(&id, &details), draft.log.access.is_some());
    if is_stored {
        own.store().write_new(&own.quoted_key(&id, "brief.md"), brief.text.clone()).await?;
        if let Some(title) = if opens_session { Some(&title) } else { subject.as_ref() } {
            own.store().write_new(&own.quoted_key(&id, "title"), title.clone()).await?;
        }
        own.save_handoff(&handoff).await?;
        pruned::unquote_pruned(own, &pruned_before, &history.quoted).await?;
    }
    note_in_state(workspace, &id, transport).await?;
    if draft.log.access == Some(Access::Shared) {
        if draft.log.card.end.piece > first_piece {
            workspace.recorder().note_closed_piece();
        }
        workspace.recorder().keep_log(draft.log);
    }
    let (mut given_pins, resumption) = (rendering.given_pins(&brief), history.resumption());
    // What the host restores is not cut, so the next prompt withdraws these again.
    if is_stored && workspace.situation.compaction().restores_instructions {
        given_pins.extend_from_slice(&history.ledger.repeated_sentences);
    }
    Ok(Written { handoff, is_stored, brief, given_pins, resumption, title, own_subject })
}

async fn details(
    workspace: &Workspace,
    draft: &mut Draft<'_>,
    id: &HandoffId,
    order: &Order,
    tail: &Tail,
) -> Result<Details> {
    let Workspace { situation, settings, .. } = workspace;
    let mut details = Details {
        reason: reason(order.cause, workspace.session.borrow().gauge.level),
        pursues_goal: order.goal.is_some() && order.cause == Cause::Command,
        goal: order.goal.clone(),
        was_idle: order.cause == Cause::HostIdle,
        ..Details::default()
    };
    // The request for a note would be refused too, or would pay for the whole context again.
    let is_note_futile = matches!(order.cause, Cause::Overflow | Cause::ColdCache);
    if settings.wants_note && !is_note_futile && !situation.is_shell() {
        match note::obtain(workspace, situation, &draft.log.ledger, &tail.answer).await {
            Ok(note) => details.note = Some(note),
            Err(cause) => workspace.host.notify(NoticeKind::Warning, notices::without_note(&cause)).await,
        }
    }
    if settings.wants_receipt && draft.log.access.is_some() {
        draft.log.save_whole(&draft.update).await?;
        details.receipt = Some(receipt::export(workspace, &draft.handoff(id, &details)).await?);
    }
    Ok(details)
}

async fn note_in_state(workspace: &Workspace, id: &HandoffId, transport: Transport) -> Result<()> {
    let changed = workspace.own.touch_and_change_state(|state| {
        state.last_handoff = Some(id.clone());
        match transport {
            Transport::Direct => state.due = None,
            Transport::Injected => state.due = Some(Due { id: id.clone(), is_compacted: false }),
            Transport::Parked => {}
        }
    });
    changed.await
}

fn reason(cause: Cause, level: Option<Level>) -> String {
    let reason = match cause {
        Cause::Paused | Cause::Finished => notices::THRESHOLD_REACHED,
        Cause::Overflow => notices::TOO_LONG,
        Cause::ColdCache => notices::AFTER_PAUSE,
        Cause::HostTrigger | Cause::HostIdle => notices::HOST_COMPACTING,
        Cause::HostCommand | Cause::Command => notices::YOU_ASKED,
    };
    level.map_or(reason.into(), |level| format!("{reason}, at {}", level.short()))
}

/// A transcript may lag behind the live context, and the moment knows better whether work goes on.
fn add_live_ending(log: &mut Log, cause: Cause, tail: &Tail) {
    let (is_unseen, stance) = (tail.has_results || tail.prompt.is_some(), log.ledger.stance);
    match cause {
        Cause::Finished if stance == Stance::Working && !is_unseen => {
            log.add_aside(Event::Said { text: tail.answer.clone(), goes_on: Some(false) });
            if log.ledger.stance == Stance::Working {
                log.add_aside(Event::Concluded(true));
            }
        }
        Cause::Paused | Cause::Overflow if tail.prompt.is_none() || tail.has_results => {
            log.add_aside(Event::Concluded(false))
        }
        _ => {}
    }
}

/// Whether the context ends in a prompt that the agent is to answer. One that the user stopped lies there too.
fn awaits_reply(tail: &Tail, ledger: &Ledger, cause: Cause) -> bool {
    match cause {
        Cause::HostIdle => return false,
        // A host may add the prompt only after the handoff.
        Cause::ColdCache => return true,
        _ => {}
    }
    let is_asking = matches!(cause, Cause::Paused | Cause::Overflow);
    let is_stopped = ledger.stance == Stance::Stopped && !is_asking;
    tail.last_prompt().is_some_and(|prompt| {
        let is_on_record =
            || ledger.words.last().is_some_and(|words| quotes_any(prompt, words.sentences().take(1)));
        !is_stopped || (cause == Cause::HostTrigger && !is_on_record())
    })
}

/// What the work is called: by the host, by the handoff before, or else by its first prompt.
async fn subject(workspace: &Workspace, draft: &Draft<'_>, history: &History) -> Result<Option<String>> {
    let History { ledger, forgotten, .. } = history;
    let is_title = |title: &String| !title.trim().is_empty() && !forgotten.is_quoted_in(title);
    let mut title = workspace.situation.title.clone().filter(is_title);
    // The stored title may quote a prompt that has just been rewound.
    if title.is_none()
        && !draft.log.has_new_rewind()
        && let Some(id) = &draft.update.state.last_handoff
    {
        let key = workspace.repository().session(&id.session()).quoted_key(id, "title");
        title = workspace.store().read_text(&key).await?;
    }
    let first_prompt = || Some(ledger.live_words().first()?.text().lines().next()?.to_owned());
    let title = [title, ledger.title.clone(), first_prompt()].into_iter().flatten().find(is_title);
    Ok(title.map(|title| one_line(&clean(&title), 100)))
}
