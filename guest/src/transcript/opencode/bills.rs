//! What OpenCode's messages say of a session's cost.

use super::rows::{Info, MessagePart};
use super::version_2::Message;
use crate::transcript::tally::{Bill, Tally, Tokens};
use serde_json::Value;

pub fn of_message(info: &Info) -> Option<Bill> {
    match info.role.as_str() {
        "assistant" if info.is_summary => of_summary(&info.tokens, &info.time),
        "assistant" => of_reply(&info.tokens, &info.time),
        _ => None,
    }
}

pub fn of_flat_message(message: &Message) -> Option<Bill> {
    match message.kind.as_str() {
        "compaction" => of_summary(&message.tokens, &message.time),
        "assistant" => of_reply(&message.tokens, &message.time),
        _ => None,
    }
}

/// It has no id, since a fork's copy of a message gets a new one. The copy keeps its times.
fn of_reply(counts: &Value, time: &Value) -> Option<Bill> {
    let (began_ms, ended_ms) = (time["created"].as_u64(), time["completed"].as_u64());
    Some(Bill { began_ms, ended_ms, ..Bill::of_step(tokens(counts)) }).filter(|bill| !bill.tokens.is_empty())
}

fn of_summary(counts: &Value, time: &Value) -> Option<Bill> {
    of_reply(counts, time).map(|bill| Bill { context_tokens: 0, ..bill })
}

fn tokens(counts: &Value) -> Tokens {
    let (count, cached) = (|name: &str| counts[name].as_f64(), |name: &str| counts["cache"][name].as_f64());
    let with_output = |output| Tokens::new(count("input"), cached("write"), cached("read"), output);
    let stated = with_output(count("output"));
    // The reasoning is counted apart from the output, unless the total shows that it is inside.
    if counts["total"].as_u64() == Some(stated.sent() + stated.output) {
        return stated;
    }
    with_output(Some(count("output").unwrap_or(0.0) + count("reasoning").unwrap_or(0.0)))
}

/// In version 1, Baton's plugin keeps a brief in a hidden part of the latest prompt.
pub fn overlay(part: &MessagePart) -> Option<Tally> {
    let after_ms = part.metadata.baton["cut"]["lastSeen"].as_u64()?;
    Some(Tally::Overlay { brief: part.text.clone(), after_ms })
}
