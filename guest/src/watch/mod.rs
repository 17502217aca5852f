//! What Baton does as a session goes on: at each reading, and at each moment.

mod moments;
mod readings;
mod trigger;
mod weight;

pub use moments::on_turn;
pub use readings::on_usage;

use crate::scene::{Scene, Visit};
use crate::session::{Phase, Topic};
use crate::wit::{Effect, NoticeKind, Plain};
use crate::wording::notices;

/// Brings the host's trigger and status line into step with the settings.
pub async fn apply_settings(scene: &mut Scene) {
    trigger::adjust(scene).await;
    show_status(scene).await;
}

async fn report_faults(scene: &Scene) {
    if !scene.is_active() {
        return;
    }
    if let Some(problem) = &scene.settings.store_problem {
        scene.tell_once(Topic::Failure, NoticeKind::Failed, &notices::failed(problem)).await;
    }
    for fault in &scene.settings.faults {
        let text = notices::bad_setting(fault, scene.settings.threshold.is_none());
        scene.tell_once(Topic::Text(&fault.what), NoticeKind::Warning, &text).await;
    }
}

pub async fn show_status(visit: &Visit) {
    let text = {
        let mut session = visit.session.borrow_mut();
        let text = match (session.gauge.level, &session.phase) {
            _ if session.active_settings().is_none() => String::new(),
            (Some(level), _) => {
                notices::status_line(level, session.lines(), session.receipt_reminders.is_some())
            }
            (None, Phase::Settling { .. }) => notices::STATUS_FRESH.into(),
            (None, _) => return,
        };
        if text == session.status_line || !session.known.as_ref().is_some_and(|known| known.shows_status) {
            return;
        }
        session.status_line.clone_from(&text);
        text
    };
    _ = visit.host.act(Effect::ShowStatus(Plain { text })).await;
}
