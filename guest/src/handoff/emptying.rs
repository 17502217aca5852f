//! The new context of a host that empties the old one whatever Baton answers.

use super::Ending;
use super::sizes::SMALL_WALL;
use super::tail::Tail;
use crate::brief::{self, Beside, Request};
use crate::history::{self, History};
use crate::host::problem::{Problem, Result};
use crate::memory::pins;
use crate::session::Workspace;
use crate::wit::{Effect, NoticeKind, Replacement};
use crate::wording::{self, notices};

/// Such a host keeps no message, so the steps go as text. They may take half of the new context.
pub fn replacement(workspace: &Workspace, brief: String, tail: &Tail) -> Replacement {
    let steps = tail.as_text_within(workspace.wall().unwrap_or(SMALL_WALL) / 2);
    Replacement { brief: brief + &steps.unwrap_or_default(), keep_last: 0, carry_on: None }
}

/// For a subagent, while Baton is off, and when the store fails. It writes nothing, and needs only the transcript.
pub async fn refill_unsaved(workspace: &Workspace, tail: &Tail) -> Ending {
    if let Err(problem) = give_unsaved_brief(workspace, tail).await {
        workspace.host.notify(NoticeKind::Failed, notices::not_delivered(&problem)).await;
    }
    Ending::Unsaved
}

async fn give_unsaved_brief(workspace: &Workspace, tail: &Tail) -> Result<()> {
    let source = workspace.source();
    let (ledger, cursor) = match History::look(source).await {
        Ok((history, log)) => (history.ledger, log.cursor),
        Err(_) => {
            let (mut ledger, cursor) = history::read_transcript_alone(source).await?;
            ledger.settle();
            (ledger, cursor)
        }
    };
    if ledger.is_empty() {
        return Err(Problem::new(notices::NOTHING_YET));
    }
    let pins = pins::in_force(source.situation, source.own).await.unwrap_or_default();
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
