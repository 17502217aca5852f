//! Hosts that interrupt a turn only at their own compaction trigger.

use crate::scene::Scene;
use crate::session::{MovedTrigger, Phase, Session, Topic};
use crate::text::percent_of;
use crate::wit::{Ability, Effect, NoticeKind, Outcome, Trigger};
use crate::wording::notices;

/// A compaction cannot open a session, so Baton's own moments get this much of a start on it.
const NEW_SESSION_PERCENT: u32 = 115;

/// At `auto`, such a host's own compaction is the handoff.
pub fn is_left_to_host(session: &Session) -> bool {
    let is_in_place = session
        .known
        .as_ref()
        .is_some_and(|known| known.can_move_trigger && !known.settings.wants_new_session);
    is_in_place && session.gauge.trigger.is_some() && session.lines().is_some_and(|lines| lines.is_auto)
}

fn wanted(scene: &Scene) -> Option<u32> {
    let session = scene.session.borrow();
    let lines =
        session.lines().filter(|lines| !lines.is_auto && !matches!(session.phase, Phase::Stopped { .. }))?;
    let tokens =
        percent_of(lines.handoff, if scene.settings.wants_new_session { NEW_SESSION_PERCENT } else { 100 });
    session.gauge.wall().is_none_or(|wall| tokens < wall).then_some(tokens)
}

pub async fn adjust(scene: &mut Scene) {
    let moved = scene.session.borrow().moved_trigger;
    let reading = &scene.situation.reading;
    let is_in_place =
        moved.is_some_and(|moved| Some(moved.actual) == reading.wall && moved.window == reading.window);
    let is_explicit = scene.is_active()
        && scene.settings.threshold.is_some_and(|threshold| threshold != crate::settings::Threshold::Auto);
    if (is_in_place && moved.map(|moved| moved.wanted) == wanted(scene))
        || (moved.is_none() && !(is_explicit && scene.can(Ability::MoveTrigger)))
    {
        return;
    }
    // The host reports a moved trigger as its wall, also one that an earlier instance moved.
    if move_to(scene, None).await.is_err() {
        return;
    }
    scene.session.borrow_mut().moved_trigger = None;
    let Ok(situation) = scene.host.describe().await else { return };
    scene.session.borrow_mut().take_limits(&situation.reading);
    let Some(wanted) = wanted(scene) else { return };
    let Ok(Some(actual)) = move_to(scene, Some(wanted)).await else { return };
    scene.session.borrow_mut().moved_trigger =
        Some(MovedTrigger { wanted, actual, window: situation.reading.window });
    if actual > wanted {
        scene.tell_once(Topic::Text("floor"), NoticeKind::Info, &notices::below_floor(actual)).await;
    }
}

async fn move_to(scene: &Scene, tokens: Option<u32>) -> crate::problem::Result<Option<u32>> {
    match scene.host.perform(Effect::MoveTrigger(Trigger { tokens })).await? {
        Outcome::Moved(trigger) => Ok(trigger.tokens),
        _ => Err(crate::host::unexpected()),
    }
}
