//! Judges the effects of one step.

use super::case::Step;
use super::pattern::{EffectMatch, effect_matches, match_effect, mismatch};
use super::template::Variables;
use super::trace::{Exchange, excerpt};
use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use std::fmt;

/// The driver worked, and a step did not get what it expects.
#[derive(Debug)]
pub struct UnmetExpectation(pub String);

impl fmt::Display for UnmetExpectation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for UnmetExpectation {}

pub fn check_effects(step: &Step, seen: &[Exchange], variables: &mut Variables) -> Result<()> {
    let mut rest = seen;
    for matcher in &step.expect {
        rest = after_first(matcher, rest, variables)?;
        if let Some(times) = matcher["times"].as_u64() {
            let count = matching(matcher, seen, variables)?.len() as u64;
            ensure!(count == times, "expected {matcher}, but it came {count} times");
        }
    }
    for (pattern, failed) in [(&step.reply, false), (&step.refusal, true)] {
        if let Some(pattern) = pattern {
            after_first(&json!({ "reply": [{ "failed": failed }, pattern] }), seen, variables)?;
        }
    }
    for matcher in &step.never {
        if let Some(exchange) = matching(matcher, seen, variables)?.first() {
            bail!("expected never {matcher}, but saw {exchange}");
        }
    }
    if let Some(allowed) = &step.only {
        for exchange in seen {
            let mut is_allowed = false;
            for matcher in allowed {
                is_allowed |= effect_matches(matcher, &exchange.effect, variables)?;
            }
            ensure!(is_allowed, "expected only {}, but saw {exchange}", json!(allowed));
        }
    }
    Ok(())
}

pub fn check_text(what: &str, pattern: &Value, text: String, variables: &mut Variables) -> Result<()> {
    let shown = excerpt(&text, 0);
    match mismatch(pattern, &text.into(), variables)? {
        Some(reason) => bail!("the {what} {reason}: {shown:?}"),
        None => Ok(()),
    }
}

fn after_first<'a>(
    matcher: &Value,
    seen: &'a [Exchange],
    variables: &mut Variables,
) -> Result<&'a [Exchange]> {
    let mut nearest = "there was none at that point".to_owned();
    for (index, exchange) in seen.iter().enumerate() {
        match match_effect(matcher, &exchange.effect, variables)? {
            EffectMatch::Yes => return Ok(&seen[index + 1..]),
            EffectMatch::No(reason) => nearest = format!("the last such effect: {reason}"),
            EffectMatch::OtherEffect => {}
        }
    }
    bail!("expected {matcher}; {nearest}")
}

fn matching<'a>(
    matcher: &Value,
    seen: &'a [Exchange],
    variables: &mut Variables,
) -> Result<Vec<&'a Exchange>> {
    let mut found = Vec::new();
    for exchange in seen {
        if effect_matches(matcher, &exchange.effect, variables)? {
            found.push(exchange);
        }
    }
    Ok(found)
}
