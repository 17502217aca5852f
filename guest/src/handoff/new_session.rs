//! Moves the work to a new session.

use super::compose::Written;
use super::in_place::start_afresh;
use super::prompting::submit;
use super::tail::Tail;
use super::{HandoffResult, parking, profile, wind_up};
use crate::history::Source;
use crate::history::links::Taking;
use crate::host::problem::Result;
use crate::host::unexpected;
use crate::memory::pins;
use crate::session::{Order, PhaseChange, Shared, Workspace, reminders};
use crate::store::journal::JournalKind;
use crate::wit::{Effect, NoticeKind, Opening, Outcome, Successor};
use crate::wording::{self, notices};

/// If the host only proposes the session, the brief is parked for it.
pub async fn open(
    workspace: &Workspace,
    order: &Order,
    written: &Written,
    tail: &Tail,
) -> Result<HandoffResult> {
    let successor = Successor {
        title: written.title.clone(),
        brief: written.brief.text.clone() + &tail.as_text().unwrap_or_default(),
        prompt: first_prompt(written, tail),
        profile: workspace.situation.profile.clone(),
        asked_by_user: order.is_users(),
    };
    match workspace.host.perform(Effect::OpenSession(successor)).await? {
        Outcome::Opened(opening) => Ok(move_in(workspace, written, tail, opening).await),
        Outcome::Proposed => parking::park(workspace, written, Some(notices::PROPOSED.into())).await,
        _ => Err(unexpected()),
    }
}

fn first_prompt(written: &Written, tail: &Tail) -> Option<String> {
    written.brief.carries_on.then(|| tail.prompt.clone().unwrap_or(wording::CARRY_ON.into()))
}

/// The successor is live, so nothing here can undo the handoff.
async fn move_in(workspace: &Workspace, written: &Written, tail: &Tail, opening: Opening) -> HandoffResult {
    let (situation, id) = (&workspace.situation, written.handoff.id.clone());
    let mut state = workspace.session.borrow().for_successor();
    let mut text = start_afresh(&mut state, written, tail, Some(&written.title));
    workspace.session.borrow_mut().change(PhaseChange::Left);
    if let Some(successor) = &opening.session {
        let shared = workspace.sessions.borrow_mut().get(successor);
        shared.replace(state);
        // Should this fail, the successor finds its parent by the id in its brief.
        workspace.journal_failure(link_successor(workspace, written, successor, &shared).await).await;
    }
    text += &wind_up(workspace, &written.handoff, JournalKind::HandedOff).await;
    let losses = profile::losses(&situation.host.name, &situation.profile, &opening);
    if !losses.is_empty() {
        workspace.host.notify(NoticeKind::Warning, notices::profile_lost(&losses)).await;
    }
    if let Some(prompt) = first_prompt(written, tail).filter(|_| !opening.prompted) {
        text += &submit(&workspace.host, situation, prompt).await;
    }
    HandoffResult::HandedOff(id, text)
}

async fn link_successor(workspace: &Workspace, written: &Written, id: &str, session: &Shared) -> Result<()> {
    let own = workspace.repository().session_with_id(id).await?;
    let (handoff, resumption) = (&written.handoff, written.resumption.clone());
    let taking = Taking { handoff, at_ms: handoff.at_ms, is_first: true, is_successor: true, resumption };
    taking.save(Source { session: id, own: &own, ..workspace.source() }).await?;
    pins::note_context_replaced(&own, &written.given_pins).await?;
    reminders::save_in(&own, session).await
}
