//! The stretch of time that a search keeps to, as people and models write it.

use crate::host::problem::{Problem, Result};
use crate::settings::amount::{normalise, refusal};
use crate::text::time::{self, DAY_MS, HOUR_MS};
use std::fmt;

const FORMS: &str = "write a UTC date such as 2026-03-07, a time such as 2026-03-07T17:30:00Z, \
    a span back from now such as 12h, 3d or 2w, today, or yesterday";

/// Both ends belong to it.
#[derive(Clone, Copy, PartialEq)]
pub struct Period {
    pub first_ms: u64,
    pub last_ms: u64,
}

impl Period {
    pub const ALWAYS: Self = Self { first_ms: 0, last_ms: u64::MAX };

    /// From the start of what `since` names to the end of what `until` names.
    pub fn between(since: Option<&str>, until: Option<&str>, now_ms: u64) -> Result<Self> {
        let read = |given: Option<&str>| match given {
            Some(given) => {
                // A flag's value is one word, so `_` stands for a space.
                let given = given.replace('_', " ");
                Self::named(&given, now_ms).ok_or_else(|| refusal(&given, &format!("is no time: {FORMS}")))
            }
            None => Ok(Self::ALWAYS),
        };
        let (first_ms, last_ms) = (read(since)?.first_ms, read(until)?.last_ms);
        if first_ms > last_ms {
            let (first, last) = (time::date(first_ms), time::date(last_ms));
            return Err(Problem::new(format!("`--since` ({first}) is later than `--until` ({last})")));
        }
        Ok(Self { first_ms, last_ms })
    }

    /// A whole day, or a single moment.
    fn named(given: &str, now_ms: u64) -> Option<Self> {
        let text = normalise(given);
        let day_of = |at_ms: u64| {
            let first_ms = at_ms - at_ms % DAY_MS;
            Self { first_ms, last_ms: first_ms + DAY_MS - 1 }
        };
        let moment = |at_ms: u64| Self { first_ms: at_ms, last_ms: at_ms };
        match text.as_str() {
            "today" => Some(day_of(now_ms)),
            "yesterday" => Some(day_of(now_ms.saturating_sub(DAY_MS))),
            _ if !text.contains('-') => span_ms(&text).map(|span_ms| moment(now_ms.saturating_sub(span_ms))),
            _ if text.len() == "2026-03-07".len() => time::parse(&format!("{text}T00:00:00Z")).map(day_of),
            _ => time::parse(&text.to_ascii_uppercase()).map(moment),
        }
    }

    pub fn holds(self, at_ms: u64) -> bool {
        (self.first_ms..=self.last_ms).contains(&at_ms)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first_ms <= other.last_ms && other.first_ms <= self.last_ms
    }
}

/// Reads `3d`, `3 days` or `3 days ago`. There is no `m`, which could mean minutes or months.
fn span_ms(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit_ms = match unit.strip_suffix(" ago").unwrap_or(unit).trim_start() {
        "h" | "hour" | "hours" => HOUR_MS,
        "d" | "day" | "days" => DAY_MS,
        "w" | "week" | "weeks" => 7 * DAY_MS,
        _ => return None,
    };
    Some(u64::from(number.parse::<u32>().ok()?) * unit_ms)
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.first_ms, self.last_ms) {
            (first_ms, u64::MAX) => write!(formatter, "since {}", time::date(first_ms)),
            (0, last_ms) => write!(formatter, "until {}", time::date(last_ms)),
            (first_ms, last_ms) => {
                write!(formatter, "from {} to {}", time::date(first_ms), time::date(last_ms))
            }
        }
    }
}
