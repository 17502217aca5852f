//! A long session may be worth handing off before its context is full.

use crate::history::{self, Source};
use crate::session::{Caller, Topic};
use crate::text::percent_of;
use crate::text::time::HOUR_MS;
use crate::wit::NoticeKind;
use crate::wording::notices;

/// Below this share of the wall there is too much room left, however long the session.
const FLOOR_PERCENT: u32 = 62;
const HEAVY_ACTIVE_MS: u64 = 3 * HOUR_MS;
const HEAVY_MESSAGES: u32 = 800;
const HEAVY_COMPACTIONS: u32 = 2;

/// Weighs a context once, between the floor and the warning.
pub async fn suggest(caller: &Caller, source: Source<'_>) {
    {
        let mut session = caller.session.borrow_mut();
        let Some((wall, level)) = session.gauge.wall().zip(session.gauge.level) else { return };
        let range = percent_of(wall, FLOOR_PERCENT)..session.thresholds().map_or(wall, |lines| lines.warning);
        if !range.contains(&level.tokens) || !session.is_news(&Topic::Weight) {
            return;
        }
    }
    let Ok(Some(ledger)) = history::glance(source).await else { return };
    let load = &ledger.load;
    if load.active_ms >= HEAVY_ACTIVE_MS
        || load.live_messages >= HEAVY_MESSAGES
        || load.compactions >= HEAVY_COMPACTIONS
    {
        caller.host.notify(NoticeKind::Info, notices::heavy(&load.weight())).await;
    }
}
