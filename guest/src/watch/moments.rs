//! What each point in a session's life calls for.

use super::{apply_settings, compaction, leave_sign, report_faults, show_status, trigger, weight};
use crate::handoff::{self, AllowedRoutes, delivery, note, overflow, receipt};
use crate::host::problem::Result;
use crate::host::situation::value_of;
use crate::memory::{pins, recorder};
use crate::session::{Caller, Cause, Order, Topic, Workspace};
use crate::store::chain::session_name;
use crate::wit::{Ability, Moment, NoticeKind, Pair};
use crate::wording::notices;

pub async fn on_turn(caller: &Caller, moment: Moment, extra: &[Pair]) -> Result<()> {
    match moment {
        Moment::Started => apply_settings(&Workspace::open(caller).await?).await,
        Moment::Prompted => prompted(&Workspace::open(caller).await?).await,
        Moment::Paused => at_rest(caller, Cause::Paused).await?,
        Moment::Finished => {
            caller.session.borrow_mut().drop_users_order();
            at_rest(caller, Cause::Finished).await?
        }
        Moment::Refused(error) if overflow::is_overflow(&error, extra) => {
            let mut workspace = Workspace::open(caller).await?;
            if workspace.is_active() {
                handoff::attempt(&mut workspace, Order::because(Cause::Overflow), AllowedRoutes::Any).await;
                show_status(caller).await;
            }
        }
        Moment::Compacting(announced) => {
            compaction::compacting(&mut Workspace::open(caller).await?, announced).await;
            show_status(caller).await;
        }
        Moment::Compacted => {
            compaction::compacted(&mut Workspace::open(caller).await?).await;
            show_status(caller).await;
        }
        Moment::Renamed(renaming) if renaming.previous != caller.stamp.session => {
            let previous = caller.sessions.borrow_mut().remove(&renaming.previous);
            if let Some(previous) = previous.filter(|_| caller.session.borrow().known.is_none()) {
                caller.session.replace(previous.borrow().clone());
            }
            let workspace = Workspace::open(caller).await?;
            delivery::follow_renaming(&workspace.store, &renaming.previous, &workspace.session_id).await?;
        }
        Moment::Other(extension) if extension.name == "record" => {
            // Work that was taken over, or handed to a new session, goes on without a prompt.
            if !caller.session.borrow().has_left_sign
                && value_of(&extension.fields, "imported-at-ms").is_none()
            {
                leave_sign(&Workspace::open(caller).await?).await;
            }
            recorder::on_record(caller, &extension.fields).await?
        }
        Moment::Ended => _ = caller.sessions.borrow_mut().remove(&caller.stamp.session),
        Moment::Refused(_) | Moment::Renamed(_) | Moment::Other(_) => {}
    }
    Ok(())
}

async fn prompted(workspace: &Workspace) {
    leave_sign(workspace).await;
    report_faults(workspace).await;
    apply_settings(workspace).await;
    if !workspace.is_active() || workspace.settings.store_problem.is_some() {
        return;
    }
    _ = pins::show_new(workspace.source()).await;
    match deliver(workspace).await {
        // A brief, or pins, may take all that the host can inject.
        Ok(true) => return,
        Ok(false) => {}
        Err(problem) => {
            workspace.tell_once(Topic::Failure, NoticeKind::Failed, &notices::not_delivered(&problem)).await
        }
    }
    weight::suggest(workspace, workspace.source()).await;
    if workspace.situation.can(Ability::Inject) {
        let note = note::request(workspace, &workspace.situation);
        let requests: Vec<String> =
            [receipt::reminder(workspace).await, note].into_iter().flatten().collect();
        if !requests.is_empty() {
            _ = workspace.host.inject(requests.join("\n")).await;
        }
    }
}

/// Returns whether a brief or pins were injected.
async fn deliver(workspace: &Workspace) -> Result<bool> {
    let (store, session) = (&workspace.store, &workspace.session_id);
    let head = store.head(session).await?;
    let chain = head.as_ref().map_or_else(|| session_name(session), |head| head.id.chain().into());
    if workspace.session.borrow_mut().marked_day.replace(store.today()) != Some(store.today()) {
        _ = store.keep_alive(&chain).await;
    }
    let has_brief = match head {
        Some(head) => delivery::deliver_due(workspace, head, delivery::Arrival::Unasked).await?,
        None => delivery::offer_unasked(workspace).await?,
    };
    Ok(has_brief || pins::give_new(workspace.source(), &chain).await?)
}

/// No tool is running, so the threshold can be acted on.
async fn at_rest(caller: &Caller, cause: Cause) -> Result<()> {
    let is_due = || {
        let session = caller.session.borrow();
        session.is_due(caller.stamp.now_ms) && !trigger::is_left_to_host(&session)
    };
    if is_due() {
        // The settings may have changed since the last prompt.
        let mut workspace = Workspace::open(caller).await?;
        report_faults(&workspace).await;
        if is_due() {
            handoff::attempt(&mut workspace, Order::because(cause), AllowedRoutes::Any).await;
        }
    } else if cause == Cause::Finished
        && caller.session.borrow().receipt_reminders.is_some_and(|left| left > 0)
    {
        receipt::check(&Workspace::open(caller).await?).await;
    }
    show_status(caller).await;
    Ok(())
}
