//! Tells a context that is too long from the provider's other refusals.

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

pub fn is_overflow(error: &ProviderError) -> bool {
    let message = error.message.to_ascii_lowercase();
    let holds = |phrase: &&str| message.contains(phrase);
    let is_rate_limit = error.status == Some(429) || TOO_FAST.iter().any(holds);
    !is_rate_limit && (error.status == Some(413) || TOO_LONG.iter().any(holds))
}
