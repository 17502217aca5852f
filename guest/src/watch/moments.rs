//! What each point in a session's life calls for.

use super::{apply_settings, report_faults, show_status, trigger, weight};
use crate::handoff::{self, Occasion, delivery, note, overflow, receipt};
use crate::problem::Result;
use crate::scene::{Scene, Visit};
use crate::session::{Cause, Order, Phase, Topic};
use crate::text::percent_of;
use crate::wit::{Ability, Compaction, CompactionCause, Moment, NoticeKind};
use crate::wording::notices;

/// After a stop, a context that has grown to this share of its level has new work worth a handoff.
const GROWN_PERCENT: u32 = 125;

pub async fn on_turn(visit: &Visit, moment: Moment) -> Result<()> {
    match moment {
        Moment::Started => apply_settings(&mut Scene::open(visit).await?).await,
        Moment::Prompted => prompted(&mut Scene::open(visit).await?).await,
        Moment::Paused => at_rest(visit, Cause::Paused).await?,
        Moment::Finished => at_rest(visit, Cause::Finished).await?,
        Moment::Refused(error) if overflow::is_overflow(&error) => {
            let mut scene = Scene::open(visit).await?;
            if scene.is_active() {
                handoff::attempt(&mut scene, Order { cause: Cause::Overflow, goal: None }, Occasion::Free)
                    .await;
                show_status(visit).await;
            }
        }
        Moment::Compacting(compaction) => compacting(&mut Scene::open(visit).await?, compaction).await,
        Moment::Compacted => compacted(&mut Scene::open(visit).await?).await,
        Moment::Renamed(renaming) if renaming.previous != visit.stamp.session => {
            let previous = visit.sessions.borrow_mut().remove(&renaming.previous);
            if let Some(previous) = previous.filter(|_| visit.session.borrow().known.is_none()) {
                visit.session.replace(previous.borrow().clone());
            }
            delivery::follow_renaming(&Scene::open(visit).await?, &renaming.previous).await?;
        }
        Moment::Ended => _ = visit.sessions.borrow_mut().remove(&visit.stamp.session),
        Moment::Refused(_) | Moment::Renamed(_) | Moment::Other(_) => {}
    }
    Ok(())
}

async fn prompted(scene: &mut Scene) {
    report_faults(scene).await;
    apply_settings(scene).await;
    if !scene.is_active() || scene.settings.store_problem.is_some() {
        return;
    }
    match deliver(scene).await {
        // A brief may take all that the host can inject.
        Ok(true) => return,
        Ok(false) => {}
        Err(problem) => {
            scene.tell_once(Topic::Failure, NoticeKind::Failed, &notices::not_delivered(&problem)).await
        }
    }
    weight::suggest(scene).await;
    if scene.can(Ability::Inject) {
        let requests: Vec<String> =
            [receipt::reminder(scene).await, note::request(scene)].into_iter().flatten().collect();
        if !requests.is_empty() {
            _ = scene.host.inject(requests.join("\n")).await;
        }
    }
}

/// Returns whether a brief was injected.
async fn deliver(scene: &Scene) -> Result<bool> {
    let Some(head) = scene.store.head(scene.session_id()).await? else {
        return delivery::offer_unasked(scene).await;
    };
    let today = scene.store.today();
    if scene.session.borrow_mut().marked_day.replace(today) != Some(today) {
        _ = scene.store.mark_used(head.id.chain()).await;
    }
    Ok(head.is_owed && scene.can(Ability::Inject) && delivery::pay_owed(scene, &head.id, true).await?)
}

/// No tool is running, so the threshold can be acted on.
async fn at_rest(visit: &Visit, cause: Cause) -> Result<()> {
    let is_due = || {
        let session = visit.session.borrow();
        session.is_due(visit.stamp.now_ms) && !trigger::is_left_to_host(&session)
    };
    if is_due() {
        // The settings may have changed since the last prompt.
        let mut scene = Scene::open(visit).await?;
        report_faults(&scene).await;
        if is_due() {
            handoff::attempt(&mut scene, Order { cause, goal: None }, Occasion::Free).await;
        }
    } else if cause == Cause::Finished
        && visit.session.borrow().receipt_reminders.is_some_and(|left| left > 0)
    {
        receipt::check(&Scene::open(visit).await?).await;
    }
    show_status(visit).await;
    Ok(())
}

async fn compacting(scene: &mut Scene, compaction: Compaction) {
    let is_answered = match order_for(scene, compaction) {
        Some(order) => handoff::attempt(scene, order, Occasion::Compacting).await,
        None => false,
    };
    scene.session.borrow_mut().left_compaction_to_host = !is_answered;
    show_status(scene).await;
}

/// None leaves the compaction to the host.
fn order_for(scene: &Scene, compaction: Compaction) -> Option<Order> {
    let mut session = scene.session.borrow_mut();
    if let Phase::Requested { order, .. } = session.phase.clone() {
        session.phase = Phase::Watching;
        return Some(order);
    }
    let cause = match compaction.cause {
        CompactionCause::Requested => Cause::HostCommand,
        CompactionCause::Overflow => Cause::Overflow,
        CompactionCause::Threshold | CompactionCause::Other => Cause::HostTrigger,
    };
    let is_suspended = session.active_settings()?.threshold.is_none();
    let level = session.gauge.level.map_or(0, |level| level.tokens);
    let is_stopped =
        matches!(session.phase, Phase::Stopped { tokens } if level < percent_of(tokens, GROWN_PERCENT));
    let goal = compaction.goal.as_deref().and_then(handoff::goal);
    (cause != Cause::HostTrigger || !(is_suspended || is_stopped)).then_some(Order { cause, goal })
}

async fn compacted(scene: &mut Scene) {
    let was_left = std::mem::take(&mut scene.session.borrow_mut().left_compaction_to_host);
    if scene.is_active() && !was_left && scene.can(Ability::Inject) {
        let owed = async |scene: &Scene| {
            scene.store.head(scene.session_id()).await.ok().flatten().filter(|head| head.is_owed)
        };
        let mut head = owed(scene).await;
        if head.is_none()
            && handoff::attempt(scene, Order { cause: Cause::HostTrigger, goal: None }, Occasion::Compacted)
                .await
        {
            head = owed(scene).await;
        }
        if let Some(head) = head
            && let Err(problem) = delivery::pay_owed(scene, &head.id, false).await
        {
            scene.tell_once(Topic::Failure, NoticeKind::Failed, &notices::not_delivered(&problem)).await;
        }
    }
    scene.session.borrow_mut().start_afresh();
    show_status(scene).await;
}
