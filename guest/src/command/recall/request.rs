//! What a line of `recall`, or a call of the agent's tool, asks for.

use crate::command::grammar::{PAGE, SINCE, STEP, TURN, UNTIL};
use crate::command::verb_line::VerbLine;
use crate::host::problem::{Problem, Result};
use crate::recall::Period;
use crate::settings::amount::refusal;
use crate::text::width;
use crate::transcript::parse_json;
use serde_json::Value;
use std::fmt;

const MAX_QUERY_CHARS: usize = 400;

pub enum RecallRequest {
    Search { query: String, period: Period },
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

impl RecallRequest {
    pub fn of(line: &VerbLine, now_ms: u64) -> Result<Self> {
        let address = match (line.text, line.value(&STEP), line.value(&TURN)) {
            ("", Some(step), None) => Address::Step(number(step, "step")?),
            ("", None, Some(turn)) => Address::Turn(number(turn, "turn")?),
            (query, None, None) if !query.is_empty() => {
                if line.has(&PAGE) {
                    return Err(Problem::new("`--page` goes with `--step` or `--turn`, not with a search"));
                }
                return Self::search(query, Period::between(line.value(&SINCE), line.value(&UNTIL), now_ms)?);
            }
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

    /// `arguments` is JSON, as the model wrote it. A model may fill what it does not need with a 0 or with nothing, so
    /// a query comes first, and a step or a page of 0 counts as none.
    pub fn of_tool(arguments: &str, now_ms: u64) -> Result<Self> {
        // Arguments that cannot be read are refused below, as if they were empty.
        let arguments: Value = parse_json(arguments.as_bytes()).unwrap_or_default();
        let [query, step, turn, page, since, until] =
            ["query", "step", "turn", "page", "since", "until"].map(|name| text_of(&arguments[name]));
        if let Some(query) = query {
            return Self::search(&query, Period::between(since.as_deref(), until.as_deref(), now_ms)?);
        }
        let [step, turn, page] = [step, turn, page].map(|given| number(&given?, "").ok());
        let address = step.filter(|step| *step > 0).map(Address::Step).or(turn.map(Address::Turn));
        let address =
            address.ok_or_else(|| Problem::new("give a query, or the number of a step or of a turn"))?;
        Ok(Self::Open { address, page: page.unwrap_or(1).max(1) })
    }

    fn search(query: &str, period: Period) -> Result<Self> {
        if width(query) > MAX_QUERY_CHARS {
            return Err(Problem::new(format!(
                "a query has {MAX_QUERY_CHARS} characters at most: give the words that matter most"
            )));
        }
        Ok(Self::Search { query: query.into(), period })
    }
}

/// None for a value that is blank, or is neither a string nor a whole number.
fn text_of(value: &Value) -> Option<String> {
    match value.as_f64() {
        Some(number) => (number.fract() == 0.0).then(|| (number as i64).to_string()),
        None => value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(String::from),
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
