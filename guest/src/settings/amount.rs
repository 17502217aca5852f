//! Numbers, thresholds, times and switches, as people type them.

use crate::host::problem::{Problem, Result};
use crate::text::time::{self, HOUR_MS, MINUTE_MS};
use crate::text::{clean, one_line, short_number};
use std::fmt;

const MIN_TOKENS: u32 = 1_000;
const MAX_AMOUNT: u64 = 100_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Threshold {
    Auto,
    /// Of the window.
    Percent(u32),
    Tokens(u32),
}

impl fmt::Display for Threshold {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Auto => formatter.write_str("auto"),
            Self::Percent(percent) => write!(formatter, "{percent}%"),
            Self::Tokens(tokens) if amount(&short_number(tokens)) == Some(tokens) => {
                formatter.write_str(&short_number(tokens))
            }
            Self::Tokens(tokens) => write!(formatter, "{tokens}"),
        }
    }
}

/// A time without a request, in whole seconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pause {
    pub ms: u64,
}

impl Pause {
    /// What `idle on` stands for. Providers keep a prompt in their cache for an hour at most, as a rule.
    pub const ON: Self = Self { ms: HOUR_MS };

    pub fn has_passed(self, since_ms: u64, now_ms: u64) -> bool {
        now_ms.saturating_sub(since_ms) >= self.ms
    }
}

impl fmt::Display for Pause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.ms {
            _ if *self == Self::ON => formatter.write_str("on"),
            ms if ms % HOUR_MS == 0 => write!(formatter, "{}h", ms / HOUR_MS),
            ms if ms % MINUTE_MS == 0 => write!(formatter, "{}m", ms / MINUTE_MS),
            ms => write!(formatter, "{}s", ms / 1_000),
        }
    }
}

/// In lower case, without quotes, and with the full-width forms of CJK keyboards as ASCII.
pub fn normalise(text: &str) -> String {
    let narrow = |c: char| match c {
        '\u{FF01}'..='\u{FF5E}' => char::from((u32::from(c) - 0xFEE0) as u8),
        c => c,
    };
    let text: String = text.chars().map(narrow).collect();
    text.trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}".contains(c)).to_ascii_lowercase()
}

pub fn refusal(given: &str, reason: &str) -> Problem {
    Problem::new(format!("`{}` {reason}", one_line(&clean(given), 60)))
}

pub fn threshold(given: &str) -> Result<Threshold> {
    let text = normalise(given);
    let percent = text.strip_suffix('%').map(|number| number.trim_end().parse().ok());
    match (percent, tokens(given)) {
        _ if text == "auto" => Ok(Threshold::Auto),
        (Some(Some(percent @ 1..=99)), _) | (None, Some(percent @ 1..=99)) => Ok(Threshold::Percent(percent)),
        (Some(_), _) => Err(refusal(given, "is not a whole percent from 1% to 99%")),
        (None, Some(tokens @ MIN_TOKENS..)) => Ok(Threshold::Tokens(tokens)),
        (None, Some(100..)) => {
            Err(refusal(given, "is too much for a percent and too little for tokens: write 80% or 100k"))
        }
        _ => Err(refusal(
            given,
            "is no threshold: write auto, a whole percent such as 80%, or tokens such as 200k or 1.5m",
        )),
    }
}

pub fn tokens(given: &str) -> Option<u32> {
    amount(normalise(given).trim_end_matches("tokens").trim_end())
}

/// Reads `200000`, `200,000`, `200 000`, `200k` or `0.2m`. A comma or a point that could be either mark gives None.
pub fn amount(text: &str) -> Option<u32> {
    let (number, unit) = match (text.strip_suffix('k'), text.strip_suffix('m')) {
        (Some(number), _) => (number, 1_000),
        (_, Some(number)) => (number, 1_000_000),
        _ => (text, 1),
    };
    let (whole, fraction) = number.trim_end().split_once('.').unwrap_or((number.trim_end(), ""));
    let groups: Vec<&str> = whole.split([',', '_', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped = groups.len() == 1
        || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3));
    let digits = groups.concat() + fraction;
    if !is_grouped
        || (unit == 1 && !fraction.is_empty())
        || digits.len() > 12
        || !digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let value = digits.parse::<u64>().ok()? * unit / 10_u64.pow(fraction.len() as u32);
    (value <= MAX_AMOUNT).then_some(value as u32)
}

pub fn switch(given: &str) -> Result<bool> {
    match normalise(given).as_str() {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err(refusal(given, "is neither on nor off")),
    }
}

/// Reads `on`, `90m`, `1.5 hours` or `1h 30m`. None stands for `off`.
pub fn pause(given: &str) -> Result<Option<Pause>> {
    let text = normalise(given);
    match (switch(given), time::parse_span(&text)) {
        (Ok(is_on), _) => Ok(is_on.then_some(Pause::ON)),
        (_, Some(ms @ 1_000..)) => Ok(Some(Pause { ms: ms - ms % 1_000 })),
        _ if amount(&text).is_some() => Err(refusal(given, "has no unit: write a time such as 90m or 2h")),
        _ => Err(refusal(given, "is no pause: write off, on, or a time of a second or more, such as 90m")),
    }
}

/// Reads `30`, `30d` or `30 days`. None stands for `forever`.
pub fn days(given: &str) -> Result<Option<u64>> {
    let text = normalise(given);
    let number = ["days", "day", "d"].iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
    // A `k` or an `m` would be read as a multiple, where `6m` may well mean months.
    match amount(number).filter(|_| !number.ends_with(['k', 'm'])) {
        _ if text == "forever" => Ok(None),
        Some(days @ 1..) => Ok(Some(days.into())),
        _ => Err(refusal(given, "is no time to keep sessions for: give a number of days, or forever")),
    }
}
