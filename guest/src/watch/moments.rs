//! What each point in a session's life calls for.

use super::{
    apply_settings, compaction, idle, leave_sign, refusals, report_failure, report_faults, show_status,
    trigger, weight,
};
use crate::handoff::{self, Occasion, delivery, note, receipt};
use crate::history::forks;
use crate::host::extensions::{OtherMoment, TurnExtra};
use crate::host::problem::Result;
use crate::memory::{import, pins, recorder, upkeep};
use crate::session::{Caller, Cause, Order, PhaseChange, Topic, Workspace};
use crate::setup::internal::PastSession;
use crate::store::marks::Mark;
use crate::wit::{Ability, Audience, Extension, Moment, NoticeKind};
use crate::wording::notices;

pub async fn on_turn(caller: &Caller, moment: Moment, extra: TurnExtra) {
    // These may come after the user has deleted the session, which then cannot be described.
    let may_be_gone = matches!(moment, Moment::Finished | Moment::Other(_));
    if let Err(problem) = act_on(caller, moment, extra).await
        && !may_be_gone
    {
        report_failure(caller, &problem).await;
    }
}

async fn act_on(caller: &Caller, moment: Moment, extra: TurnExtra) -> Result<()> {
    match moment {
        Moment::Started => apply_settings(&Workspace::open(caller).await?).await,
        Moment::Prompted => prompted(&mut Workspace::open(caller).await?, extra).await,
        Moment::Paused => at_rest(caller, Cause::Paused).await?,
        Moment::Finished => {
            caller.session.borrow_mut().drop_overtaken_order();
            trigger::put_back_after_pause(caller).await?;
            at_rest(caller, Cause::Finished).await?
        }
        Moment::Refused(error) => {
            caller.session.borrow_mut().last_request_ms = None;
            refusals::refused(&mut Workspace::open(caller).await?, &error, extra).await
        }
        Moment::Compacting(announced) => {
            compaction::compacting(&mut Workspace::open(caller).await?, announced, extra).await;
            trigger::put_back_after_pause(caller).await?;
            show_status(caller).await;
        }
        Moment::Compacted => {
            compaction::compacted(&mut Workspace::open(caller).await?, extra).await;
            show_status(caller).await;
        }
        Moment::Renamed(renaming) if renaming.previous != caller.stamp.session => {
            let mut caller = caller.clone();
            caller.session = caller.sessions.borrow_mut().rename(&renaming.previous, &caller.stamp.session);
            let workspace = Workspace::open(&caller).await?;
            if let Err(problem) = follow_renaming(&workspace, &renaming.previous).await
                && workspace.is_active()
            {
                workspace.host.notify(NoticeKind::Failed, notices::not_renamed(&problem)).await;
            }
        }
        Moment::Ended => {
            recorder::at_close(caller).await;
            caller.sessions.borrow_mut().remove(&caller.stamp.session);
        }
        Moment::Other(extension) => other_moment(caller, &extension).await?,
        Moment::Renamed(_) => {}
    }
    Ok(())
}

async fn other_moment(caller: &Caller, extension: &Extension) -> Result<()> {
    let Some(moment) = OtherMoment::read(extension) else { return Ok(()) };
    let workspace = Workspace::open(caller).await?;
    match moment {
        OtherMoment::Record(recording) => {
            // Work that was taken over, or handed to a new session, goes on without a prompt.
            if !workspace.situation.is_shell() {
                leave_sign(&workspace).await;
            }
            recorder::on_record(&workspace, recording).await
        }
        OtherMoment::Import { changed_ms } => {
            import::on_import(&workspace, changed_ms, PastSession::read(&extension.fields)).await
        }
        OtherMoment::Upkeep => upkeep::on_upkeep(&workspace, &extension.fields).await,
    }
    Ok(())
}

async fn prompted(workspace: &mut Workspace, extra: TurnExtra) {
    // The prompt for which that compaction was due has been blocked or stopped.
    if workspace.session.borrow().awaits_cold_compaction() {
        workspace.session.borrow_mut().change(PhaseChange::RequestEnded);
    }
    leave_sign(workspace).await;
    report_faults(workspace).await;
    apply_settings(workspace).await;
    recorder::before_prompt(workspace).await;
    if !workspace.is_active() || workspace.settings.store_problem.is_some() {
        return;
    }
    if !workspace.recorder().has_log() {
        workspace.journal_failure(forks::adopt_if_new(workspace.source()).await).await;
    }
    idle::act_if_cold(workspace, idle::PromptPlace::Submitted).await;
    workspace.journal_failure(pins::show_new(workspace).await).await;
    workspace.journal_failure(name_predecessor(workspace).await).await;
    match deliver(workspace, extra).await {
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
            workspace.journal_failure(workspace.host.inject(requests.join("\n")).await).await;
        }
    }
}

/// Returns whether a brief or pins were injected.
async fn deliver(workspace: &Workspace, extra: TurnExtra) -> Result<bool> {
    let (mut state, is_empty) = (workspace.own.state().await?, extra.is_context_empty);
    if state.has_told_model() {
        recorder::record_before_prompt(workspace, extra.follows_rewind).await;
        if is_empty {
            pins::note_context_replaced(&workspace.own, &[]).await?;
        }
        state = workspace.own.state().await?;
    }
    if state.cut_off_ms.is_some() {
        workspace.own.change_state(|state| state.cut_off_ms = None).await?;
    }
    // A turn is a use, also of a session that is not recorded and has only pins.
    if workspace.own.last_used_day().await?.is_some() {
        workspace.journal_failure(workspace.own.touch().await).await;
    }
    let has_brief = match (&state.due, &state.last_handoff) {
        (Some(due), _) => handoff::due::deliver_due(workspace, due, delivery::DeliveryWay::Unasked).await?,
        (None, None) => delivery::offer_unasked(workspace).await?,
        (None, Some(id)) if is_empty => handoff::due::deliver_again(workspace, id).await?,
        (None, Some(_)) => false,
    };
    Ok(has_brief || pins::give_changes(workspace.source(), &state.given_pins).await?)
}

/// Says once how to get the memory of the repository that had this one's path before.
async fn name_predecessor(workspace: &Workspace) -> Result<()> {
    if workspace.situation.audience != Audience::Interactive {
        return Ok(());
    }
    if let Some(notice) = crate::memory::predecessor_notice(workspace.repository()).await? {
        workspace.host.notify(NoticeKind::Info, notice).await;
    }
    workspace.repository().mark_predecessor_told().await
}

/// Lets the store know a conversation by its new id too.
async fn follow_renaming(workspace: &Workspace, previous: &str) -> Result<()> {
    let (own, earlier) = (&workspace.own, workspace.repository().session_with_id(previous).await?);
    let has_own_history = own.state().await?.last_handoff.is_some();
    if own.name == earlier.name || has_own_history || earlier.marks().await?.is_empty() {
        return Ok(());
    }
    own.add_mark(Mark::SameAs(earlier.name)).await
}

/// No tool is running, so the threshold can be acted on.
async fn at_rest(caller: &Caller, cause: Cause) -> Result<()> {
    if caller.session.borrow().known.is_none() {
        Workspace::open(caller).await?;
    }
    if cause == Cause::Paused {
        idle::before_request(caller).await?;
    }
    caller.session.borrow_mut().last_request_ms = Some(caller.stamp.now_ms);
    let is_due = || {
        let session = caller.session.borrow();
        session.is_due(caller.stamp.now_ms) && !trigger::is_left_to_host(&session)
    };
    if is_due() {
        // The settings may have changed since the last prompt.
        let mut workspace = Workspace::open(caller).await?;
        report_faults(&workspace).await;
        if is_due() {
            let occasion = if cause == Cause::Paused { Occasion::MidTurn } else { Occasion::AtRest };
            handoff::attempt(&mut workspace, Order::because(cause), occasion).await;
        }
    } else if cause == Cause::Finished
        && caller.session.borrow().reminders.receipt.is_some_and(|left| left > 0)
    {
        receipt::check(&Workspace::open(caller).await?).await;
    }
    show_status(caller).await;
    Ok(())
}
