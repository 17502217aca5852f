//! Writes a handoff to the store: its record, its ledger and its brief.

use super::tail::Tail;
use super::title::successor_title;
use super::{note, receipt};
use crate::brief::{self, Brief, MIN_BUDGET, Request};
use crate::history::{Draft, History};
use crate::ledger::{Ledger, Stance};
use crate::problem::{Problem, Result};
use crate::redact::redact;
use crate::scene::Scene;
use crate::session::{Cause, Order};
use crate::store::chain::{HandoffId, Manifest, Progress, Terms};
use crate::text::printable;
use crate::transcript::event::{Event, Manner};
use crate::wit::NoticeKind;
use crate::wording::{self, notices};

/// How a brief will travel.
#[derive(Clone, Copy, PartialEq)]
pub enum Carriage {
    /// At once, with the unseen end of the context beside it.
    Direct,
    /// By `inject`, after the host's own compaction.
    Owed,
    Parked,
}

/// A handoff that is safely on disk.
pub struct Saved {
    pub manifest: Manifest,
    pub brief: Brief,
    /// That of a fresh session.
    pub title: String,
    /// That of the work, as it is listed while parked.
    pub subject: Option<String>,
}

pub async fn record(scene: &Scene) -> Result<Draft> {
    let draft = History::resume(scene).await?.record(scene).await?;
    match draft.history.progress.ledger.is_empty() {
        true => Err(Problem::new(notices::NOTHING_YET)),
        false => Ok(draft),
    }
}

pub async fn save(
    scene: &Scene,
    mut draft: Draft,
    order: &Order,
    tail: &Tail,
    carriage: Carriage,
) -> Result<Saved> {
    let ledger = &mut draft.history.progress.ledger;
    catch_up(ledger, order.cause, tail);
    let mut terms = Terms {
        reason: notices::reason(order.cause, scene.session.borrow().gauge.level),
        pursues_goal: order.goal.is_some() && order.cause == Cause::Command,
        goal: order.goal.clone(),
        ..Terms::default()
    };
    if scene.settings.wants_note && order.cause != Cause::Overflow && !scene.is_shell() {
        match note::obtain(scene, ledger, &tail.answer).await {
            Ok(note) => terms.note = Some(note),
            Err(cause) => scene.host.notify(NoticeKind::Warning, notices::without_note(&cause)).await,
        }
    }
    let subject = subject(scene, &draft.history);
    let title = successor_title(subject.as_deref().unwrap_or(wording::UNTITLED), order.goal.as_deref());
    terms.title = if scene.settings.wants_new_session && carriage == Carriage::Direct {
        Some(title.clone())
    } else {
        subject.clone()
    };
    if scene.settings.wants_receipt {
        terms.receipt = Some(receipt::export(scene, &mut draft).await?);
    }

    let progress = &mut draft.history.progress;
    let prompt_follows =
        carriage == Carriage::Direct && tail.prompt.is_some() && progress.ledger.stance != Stance::Stopped;
    let passage =
        Passage { id: Some(&draft.manifest.id), origin: &draft.manifest.host, terms: &terms, prompt_follows };
    let brief =
        render(scene, &draft.history.thread.chain, progress, &passage, carriage == Carriage::Owed).await?;
    progress.ledger.add_row(order.goal.clone().map(|text| Event::Typed { text, manner: Manner::Aside }));
    progress.ledger.handed_off();
    draft.commit(scene, Some((terms, &brief.text)), carriage == Carriage::Owed).await?;
    Ok(Saved { manifest: draft.manifest, brief, title, subject })
}

/// A transcript may lag behind the live context, and the moment knows better whether work goes on.
fn catch_up(ledger: &mut Ledger, cause: Cause, tail: &Tail) {
    let is_unseen = tail.has_results || tail.prompt.is_some();
    match cause {
        Cause::Finished if ledger.stance == Stance::Working && !is_unseen => {
            ledger.add_row([Event::Said { text: tail.answer.clone(), goes_on: Some(false) }]);
            if ledger.stance == Stance::Working {
                ledger.set_concluded(true);
            }
        }
        Cause::Paused | Cause::Overflow if tail.prompt.is_none() || tail.has_results => {
            ledger.set_concluded(false)
        }
        Cause::Paused | Cause::Overflow | Cause::HostTrigger
            if is_unseen && ledger.stance == Stance::Stopped =>
        {
            ledger.stance = Stance::Working
        }
        _ => {}
    }
}

fn subject(scene: &Scene, history: &History) -> Option<String> {
    let ledger = &history.progress.ledger;
    let inherited = history.parent.as_ref().and_then(|parent| parent.terms.as_ref()?.title.clone());
    let first_prompt = || Some(ledger.live_words().first()?.text().lines().next()?.to_owned());
    let titles = [scene.situation.title.clone(), inherited, ledger.title.clone(), first_prompt()];
    let title = titles.into_iter().flatten().find(|title| !title.trim().is_empty())?;
    Some(crate::text::one_line(&redact(&printable(&title)), 100))
}

/// What a brief says of the handoff itself.
pub struct Passage<'a> {
    pub id: Option<&'a HandoffId>,
    pub origin: &'a str,
    pub terms: &'a Terms,
    pub prompt_follows: bool,
}

/// The brief as this host and this moment should have it, with the chain's pins.
pub async fn render(
    scene: &Scene,
    chain: &str,
    progress: &mut Progress,
    passage: &Passage<'_>,
    is_injected: bool,
) -> Result<Brief> {
    let pins: Vec<String> = scene.store.pins(chain).await?.into_iter().map(|pin| pin.text).collect();
    progress.ledger.forget(&scene.store.forgotten(chain).await?);
    progress.ledger.settle();
    let limit =
        scene.situation.host.inject_limit.filter(|_| is_injected).map_or(usize::MAX, |limit| limit as usize);
    if limit < MIN_BUDGET {
        return Err(Problem::new(format!(
            "the host carries {limit} characters, and a brief needs {MIN_BUDGET}"
        )));
    }
    let (terms, id) = (passage.terms, passage.id.map(HandoffId::to_string));
    let request = Request {
        budget: scene.settings.budget.min(limit),
        mode: scene.settings.mode,
        origin: passage.origin,
        handoff: id.as_deref().zip(passage.id.map(HandoffId::number)),
        now_ms: Some(scene.stamp.now_ms),
        goal: terms.goal.as_deref(),
        pursues_goal: terms.pursues_goal,
        prompt_follows: passage.prompt_follows,
        pins: &pins,
        note: terms.note.as_deref(),
        receipt: &terms.receipt.and(passage.id).map(|id| receipt::request(scene, id)).unwrap_or_default(),
        skipped_lines: progress.cursor.skipped_lines,
        retrieval: &wording::retrieval(scene.situation.host.recall_tool.as_deref()),
    };
    Ok(brief::write(&progress.ledger, &request))
}
