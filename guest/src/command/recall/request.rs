//! What a line of `recall` asks for.

use crate::command::grammar::{PAGE, SINCE, STEP, TURN, UNTIL};
use crate::command::line::Line;
use crate::host::problem::{Problem, Result};
use crate::recall::Period;
use crate::settings::amount::refusal;
use crate::text::width;
use std::fmt;

const MAX_QUERY_CHARS: usize = 400;

pub enum Request<'a> {
    Search { query: &'a str, period: Period },
    Open { address: Address, page: u32 },
}

/// A part of a record that can be opened whole.
#[derive(Clone, Copy)]
pub enum Address {
    Step(u32),
    Turn(u32),
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Step(step) => write!(formatter, "step #{step}"),
            Self::Turn(turn) => write!(formatter, "turn {turn}"),
        }
    }
}

impl<'a> Request<'a> {
    pub fn of(line: &Line<'a>, now_ms: u64) -> Result<Self> {
        let address = match (line.text, line.value(&STEP), line.value(&TURN)) {
            ("", Some(step), None) => Address::Step(number(step, "step")?),
            ("", None, Some(turn)) => Address::Turn(number(turn, "turn")?),
            (query, None, None) if !query.is_empty() => return Self::search(line, now_ms),
            _ => {
                return Err(Problem::new("give one of these: words to search for, `--step N` or `--turn N`"));
            }
        };
        if line.value(&SINCE).or(line.value(&UNTIL)).is_some() {
            return Err(Problem::new(
                "`--since` and `--until` go with a search, not with `--step` or `--turn`",
            ));
        }
        match line.value(&PAGE).map_or(Ok(1), |page| number(page, "page"))? {
            0 => Err(Problem::new("pages count from 1")),
            page => Ok(Self::Open { address, page }),
        }
    }

    fn search(line: &Line<'a>, now_ms: u64) -> Result<Self> {
        if line.value(&PAGE).is_some() {
            return Err(Problem::new("`--page` goes with `--step` or `--turn`, not with a search"));
        }
        if width(line.text) > MAX_QUERY_CHARS {
            return Err(Problem::new(format!(
                "a query has {MAX_QUERY_CHARS} characters at most: give its telling words"
            )));
        }
        let period = Period::between(line.value(&SINCE), line.value(&UNTIL), now_ms)?;
        Ok(Self::Search { query: line.text, period })
    }
}

/// A brief writes a step's number as `#12`.
fn number(given: &str, what: &str) -> Result<u32> {
    given
        .strip_prefix('#')
        .unwrap_or(given)
        .parse()
        .map_err(|_| refusal(given, &format!("is not the number of a {what}")))
}
