//! The host's own compaction. Baton answers it where it can, and otherwise follows it with a brief.

use crate::handoff::tail::Tail;
use crate::handoff::{self, Occasion, delivery};
use crate::host::compaction::Remainder;
use crate::host::extensions::TurnExtra;
use crate::host::problem::Result;
use crate::memory::pins;
use crate::session::{Cause, Order, Phase, PhaseChange, Session, Topic, Workspace};
use crate::store::session::Due;
use crate::text::percent_of;
use crate::wit::{Compaction, CompactionCause, NoticeKind};
use crate::wording::notices;

/// After Baton has stood down, a context that has grown to this share of its level has new work worth a handoff.
const GROWN_PERCENT: u32 = 125;

pub async fn compacting(workspace: &mut Workspace, compaction: Compaction, extra: TurnExtra) {
    let order = match workspace.situation.compaction().leaves {
        Remainder::Summary => {
            order_for(&mut workspace.session.borrow_mut(), compaction, extra, workspace.stamp.now_ms)
        }
        // Left to the host, the session would lose everything.
        Remainder::Nothing => Some(Order::because(Cause::HostTrigger)),
    };
    if let Some(order) = order {
        if order.cause == Cause::HostTrigger {
            super::trigger::rest_after_quick_refill(workspace).await;
        }
        handoff::attempt(workspace, order, Occasion::Compacting).await;
    }
}

/// None leaves the compaction to the host.
fn order_for(session: &mut Session, compaction: Compaction, extra: TurnExtra, now_ms: u64) -> Option<Order> {
    let goal = compaction.goal.as_deref().and_then(handoff::goal);
    let awaited = session.phase().awaited_order(now_ms).cloned();
    session.change(PhaseChange::RequestEnded);
    // A compaction with a goal of its own is not the one that Baton asked for.
    if let Some(order) = awaited.filter(|_| goal.is_none()) {
        return Some(order);
    }
    let cause = match compaction.cause {
        CompactionCause::Requested => Cause::HostCommand,
        CompactionCause::Overflow => Cause::Overflow,
        CompactionCause::Threshold | CompactionCause::Other => unasked_cause(extra),
    };
    let is_wanted = match cause {
        Cause::HostTrigger | Cause::HostIdle => answers_trigger(session),
        _ => session.active_settings().is_some(),
    };
    is_wanted.then_some(Order { cause, goal })
}

fn unasked_cause(extra: TurnExtra) -> Cause {
    if extra.is_idle { Cause::HostIdle } else { Cause::HostTrigger }
}

/// Whether Baton would answer a compaction that the host starts by itself.
pub fn answers_trigger(session: &Session) -> bool {
    let level = session.gauge.level.map_or(0, |level| level.tokens);
    let stands_down =
        matches!(session.phase(), Phase::StoodDown { tokens } if level < percent_of(*tokens, GROWN_PERCENT));
    session.active_settings().is_some_and(|settings| settings.threshold.is_some()) && !stands_down
}

pub async fn compacted(workspace: &mut Workspace, extra: TurnExtra) {
    let mut carried_tokens = 0;
    if workspace.is_active() {
        if let Err(problem) = follow_with_brief(workspace, unasked_cause(extra)).await {
            workspace.tell_once(Topic::Failure, NoticeKind::Failed, &notices::not_delivered(&problem)).await;
        }
        carried_tokens =
            workspace.host.tail().await.map_or(0, |messages| Tail::new(messages).unseen_tokens());
    }
    workspace.session.borrow_mut().start_afresh(carried_tokens);
}

/// The brief that was saved when the host announced this compaction.
async fn announced_brief(workspace: &Workspace) -> Result<Option<Due>> {
    Ok(workspace.own.state().await?.due.filter(|due| !due.is_compacted))
}

async fn follow_with_brief(workspace: &mut Workspace, cause: Cause) -> Result<()> {
    let mut due = announced_brief(workspace).await?;
    if due.is_none() {
        handoff::attempt(workspace, Order::because(cause), Occasion::Compacted).await;
        due = announced_brief(workspace).await?;
    }
    let Some(due) = due.map(|due| Due { is_compacted: true, ..due }) else {
        return pins::note_context_replaced(&workspace.own, &[]).await;
    };
    // If the brief cannot be injected now, this lets it go with the next prompt.
    let noted =
        workspace.own.change_state(|state| (state.due, state.given_pins) = (Some(due.clone()), Vec::new()));
    workspace.journal_failure(noted.await.map(drop)).await;
    handoff::due::deliver_due(workspace, &due, delivery::DeliveryWay::Injected).await.map(drop)
}
