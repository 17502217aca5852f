//! Times are milliseconds since the Unix epoch.

use super::count;
use std::time::{Duration, UNIX_EPOCH};

pub const MINUTE_MS: u64 = 60_000;
pub const HOUR_MS: u64 = 60 * MINUTE_MS;
pub const DAY_MS: u64 = 24 * HOUR_MS;
const END_OF_YEAR_9999_MS: u64 = 253_402_300_799_000;

/// humantime reads only UTC, so an offset such as `+05:30` is applied here.
pub fn parse(rfc3339: &str) -> Option<u64> {
    let offset_start = rfc3339.rfind(['+', '-']).filter(|at| *at > "2026-03-07".len());
    let (local, offset) = rfc3339.split_at(offset_start.unwrap_or(rfc3339.len()));
    let hhmm: i64 = if offset.is_empty() { 0 } else { offset.replace(':', "").parse::<i16>().ok()?.into() };
    let since_epoch = humantime::parse_rfc3339_weak(local).ok()?.duration_since(UNIX_EPOCH).ok()?;
    u64::try_from(since_epoch.as_millis())
        .ok()?
        .checked_add_signed(-(hhmm / 100 * 60 + hhmm % 100) * MINUTE_MS as i64)
}

/// Reads a length of time, such as `90m` or `1h 30m`.
pub fn parse_span(text: &str) -> Option<u64> {
    humantime::parse_duration(text).ok()?.as_millis().try_into().ok()
}

/// "2026-03-07 17:33 UTC".
pub fn date(at_ms: u64) -> String {
    let time = UNIX_EPOCH + Duration::from_millis(at_ms.min(END_OF_YEAR_9999_MS));
    let full = humantime::format_rfc3339_seconds(time).to_string();
    format!("{} {} UTC", &full[..10], &full[11..16])
}

/// "2026-03-07".
pub fn day(at_ms: u64) -> String {
    date(at_ms)[..10].into()
}

/// "3 hours ago". A time in the future, after the clock was put back, is "just now".
pub fn ago(then_ms: u64, now_ms: u64) -> String {
    let (amount, unit) = match now_ms.saturating_sub(then_ms) {
        0..MINUTE_MS => return "just now".into(),
        age @ MINUTE_MS..HOUR_MS => (age / MINUTE_MS, "minute"),
        age @ HOUR_MS..DAY_MS => (age / HOUR_MS, "hour"),
        age => (age / DAY_MS, "day"),
    };
    format!("{} ago", count(u32::try_from(amount).unwrap_or(u32::MAX) as usize, unit))
}

/// "1.6".
pub fn hours(span_ms: u64) -> String {
    let tenths = (span_ms + HOUR_MS / 20) / (HOUR_MS / 10);
    format!("{}.{}", tenths / 10, tenths % 10)
}
