//! Tells the provider's refusals apart: a context that is too long, a usage limit, and the rest.

use crate::wit::ProviderError;

#[rustfmt::skip]
const TOO_LONG: &[&str] = &[
    "prompt is too long", "input is too long", "context length", "context_length", "context window", "context size",
    "context limit", "maximum context", "maximum prompt length", "too many tokens", "input token count",
    "token limit", "request_too_large", "reduce the length", "exceeds the limit of", "prompt too long",
    "exceeds max length", "range of input length should be", "maximum allowed input length", "413 status code",
    "decoded body exceeds", "max_model_len", "maximum model length", "上下文长度", "超过最大长度",
    "request too large", "payload too large", "entity too large", "request exceeds the maximum size",
    "payload size exceeds",
];
const TOO_FAST: [&str; 7] =
    ["rate limit", "rate_limit", "per min", "per day", "throttl", "quota", "please wait"];
/// A plan's limit, spent quota or credit, or a rate limit. Claude Code and pi give an error's text without its status.
#[rustfmt::skip]
const USED_UP: &[&str] = &[
    "usage limit", "usage_limit", "usagelimit", "you've hit your", "you’ve hit your", "session limit", "weekly limit",
    "daily limit", "monthly limit", "hour limit", "spend limit", "spending limit", "spending-limit", "key limit exceeded",
    "extra usage", "usage credits", "credit balance", "insufficient credit", "more credits", "out of credits",
    "insufficient balance", "payment required", "billing", "out of budget", "budget has been exceeded", "quota",
    "allowance", "resource_exhausted", "resource has been exhausted", "exhausted your", "rate limit", "rate_limit",
    "rate-limit", "too many requests", "throttl", "(429)", "余额不足", "使用上限",
];
/// Some providers answer 429 when they are busy, and some speak of billing or of a quota when a key is bad.
#[rustfmt::skip]
const NOT_USED_UP: &[&str] = &[
    "not your usage limit", "overloaded", "at capacity", "no capacity", "high demand", "invalid api key",
    "incorrect api key", "api key not valid", "authentication_error", "quota project",
];

pub fn is_overflow(error: &ProviderError) -> bool {
    let message = error.message.to_ascii_lowercase();
    let holds = |phrase: &&str| message.contains(phrase);
    let is_rate_limit = error.status == Some(429) || TOO_FAST.iter().any(holds);
    !is_rate_limit && (error.status == Some(413) || TOO_LONG.iter().any(holds))
}

/// For a refusal that is no overflow.
pub fn is_usage_limit(error: &ProviderError) -> bool {
    let message = error.message.to_ascii_lowercase();
    let holds = |phrase: &&str| message.contains(phrase);
    match error.status.or_else(|| leading_status(&message)) {
        Some(401 | 500..) => false,
        status => {
            (matches!(status, Some(402 | 429)) || USED_UP.iter().any(holds)) && !NOT_USED_UP.iter().any(holds)
        }
    }
}

/// As in pi's `429 {"error": …}` and Claude Code's `API Error: 402 …`.
fn leading_status(message: &str) -> Option<u16> {
    let mut words = message.strip_prefix("api error: ").unwrap_or(message).split([' ', ':']);
    words.next()?.parse().ok().filter(|status| (400..600).contains(status))
}
