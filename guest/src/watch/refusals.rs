//! The provider has refused a request.

use super::show_status;
use crate::handoff::{self, Occasion, overflow};
use crate::history::{self, Source, pruned};
use crate::host::extensions::TurnExtra;
use crate::host::problem::Result;
use crate::memory::{recorder, sessions};
use crate::session::{Cause, Order, Topic, Workspace};
use crate::setup::{self, internal::CommandFlag};
use crate::store::session::SessionName;
use crate::wit::{Audience, NoticeKind, ProviderError};
use crate::wording::limits;

pub async fn refused(workspace: &mut Workspace, error: &ProviderError, extra: TurnExtra) {
    recorder::note_cut_off(workspace).await;
    if !workspace.is_active() {
        return;
    }
    if extra.is_overflow || overflow::is_overflow(error) {
        if !CommandFlag::LeavesOverflowToUser.holds_in(&workspace.situation.host) {
            handoff::attempt(workspace, Order::because(Cause::Overflow), Occasion::AtRest).await;
            show_status(workspace).await;
        }
    } else if overflow::is_usage_limit(error) && can_go_on_elsewhere(workspace) {
        workspace.journal_failure(offer_another_host(workspace).await).await;
    }
}

/// Without recording the work must be parked first, which nobody is there to do in a headless run.
fn can_go_on_elsewhere(Workspace { situation, settings, .. }: &Workspace) -> bool {
    let is_reachable = match situation.audience {
        Audience::Interactive => true,
        Audience::Script => settings.records() && !situation.is_application(),
        _ => false,
    };
    is_reachable && situation.transcript.is_some() && settings.store_problem.is_none()
}

async fn offer_another_host(workspace: &Workspace) -> Result<()> {
    let source = workspace.source();
    if pruned::is_pruned(source).await? {
        return Ok(());
    }
    let command =
        setup::other_host(workspace.store(), &workspace.situation.host.name).await.map(|host| host.command);
    let mut text = if !workspace.settings.records() {
        limits::offer_without_recording(command)
    } else if is_the_last(workspace).await? {
        limits::offer("--last", command)
    } else if setup::is_plain_id(&workspace.session_id) {
        limits::offer(&format!("--from {}", workspace.session_id), command)
    } else {
        return Ok(());
    };
    if workspace.situation.audience == Audience::Interactive {
        text += limits::THEN_CLOSE;
    }
    workspace.tell_once(Topic::Text(&limit_name(source).await?), NoticeKind::Warning, &text).await;
    Ok(())
}

/// Whether `take --last` in a shell would find no other session. This one may be recorded only after the refusal.
async fn is_the_last(workspace: &Workspace) -> Result<bool> {
    let shell = workspace.repository().session(&SessionName::of(""));
    let found = sessions::likely_last(Source { own: &shell, ..workspace.source() }).await?;
    Ok(found.iter().all(|session| session.folder.name == workspace.own.name))
}

/// A limit lasts until the model answers again, so it goes by how much the model has done. That holds across processes.
async fn limit_name(source: Source<'_>) -> Result<String> {
    let ledger = history::own_ledger(source).await?;
    Ok(format!("limit after {} messages and {} steps", ledger.agent_messages, ledger.steps.last))
}
