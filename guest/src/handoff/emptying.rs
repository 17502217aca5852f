//! The new context of a host that empties the old one whatever Baton answers.

use super::HandoffResult;
use super::compose::Draft;
use super::sizes::SMALL_WALL;
use super::tail::Tail;
use crate::brief::{self, Beside, Request};
use crate::history;
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::Workspace;
use crate::wit::{Effect, NoticeKind, Replacement};
use crate::wording::{self, notices};

/// The context is emptied in any case, so a failure here must not cost it the brief too.
pub async fn read_tail(workspace: &Workspace) -> Tail {
    match workspace.host.tail().await {
        Ok(messages) => Tail::new(messages),
        Err(problem) => {
            workspace.host.notify(NoticeKind::Warning, notices::without_latest_results(&problem)).await;
            Tail::default()
        }
    }
}

/// Such a host keeps no message, so the steps go as text. They may take half of the new context.
pub fn replacement(workspace: &Workspace, brief: String, tail: &Tail) -> Replacement {
    let steps = tail.as_text_within(workspace.wall().unwrap_or(SMALL_WALL) / 2);
    Replacement { brief: brief + &steps.unwrap_or_default(), keep_last: 0, carry_on: None }
}

/// For a subagent, while Baton is off, and when the store fails. It writes nothing, and needs only the transcript.
pub async fn refill_unsaved(workspace: &Workspace, tail: &Tail) -> HandoffResult {
    if let Err(problem) = give_unsaved_brief(workspace, tail).await {
        workspace.host.notify(NoticeKind::Failed, notices::not_delivered(&problem)).await;
    }
    HandoffResult::Unsaved
}

async fn give_unsaved_brief(workspace: &Workspace, tail: &Tail) -> Result<()> {
    let source = workspace.source();
    let (ledger, cursor) = match Draft::look(workspace).await {
        Ok((draft, history)) => (history.ledger, draft.log.cursor),
        Err(problem) => {
            let (mut ledger, cursor) = history::read_transcript_alone(source).await?;
            workspace.host.notify(NoticeKind::Warning, notices::withdrawals_unknown(&problem)).await;
            ledger.settle();
            (ledger, cursor)
        }
    };
    if ledger.is_empty() {
        return Err(Problem::new(notices::NOTHING_YET));
    }
    let pins = match pins::in_force(source.situation, source.own).await {
        Ok(pins) => pins,
        Err(problem) => {
            workspace.host.notify(NoticeKind::Warning, notices::without_pins(&problem)).await;
            Vec::new()
        }
    };
    let budget = workspace.settings.budget(workspace.wall());
    let request = Request {
        budget,
        limit: budget,
        beside: Some(Beside { room: budget, is_restored_by_host: false }),
        recent: &tail.kept,
        origin: &workspace.situation.host.name,
        pins: &pins.into_iter().map(|pin| pin.text).collect::<Vec<_>>(),
        skipped_lines: cursor.skipped_lines,
        retrieval: wording::IN_THE_TRANSCRIPT,
        ..Request::default()
    };
    let replacement = replacement(workspace, brief::write(&ledger, &request).text, tail);
    workspace.host.act(Effect::ReplaceContext(replacement)).await
}
