//! What requests cost, in hundredths of the price of an input token.

use super::SimulatedRequest;
use super::timeline::Request;
use crate::transcript::tally::Tokens;

pub const INPUT: u64 = 100;
pub const SHORT_CACHE_WRITE: u64 = 125;
pub const HOUR_CACHE_WRITE: u64 = 200;
pub const CACHE_READ: u64 = 10;
pub const OUTPUT: u64 = 500;
/// What a successor is taken to read again of the files that it no longer holds.
pub const REREAD_TOKENS: u32 = 35_000;

pub fn cost(tokens: Tokens) -> u64 {
    let Tokens { input, short_cache_write, hour_cache_write, cache_read, output } = tokens;
    let parts = [
        (input, INPUT),
        (short_cache_write, SHORT_CACHE_WRITE),
        (hour_cache_write, HOUR_CACHE_WRITE),
        (cache_read, CACHE_READ),
        (output, OUTPUT),
    ];
    parts.into_iter().fold(0, |sum, (count, price)| sum.saturating_add(count.saturating_mul(price)))
}

/// What a session pays for a token that the provider has not seen.
#[derive(Clone, Copy)]
pub struct FreshPrice(u64);

impl FreshPrice {
    pub fn of(requests: &[Request]) -> Self {
        let mut all = Tokens::default();
        requests.iter().for_each(|request| all += request.bill.tokens);
        Self(match all.cache_write() {
            0 => INPUT,
            _ if all.hour_cache_write > all.short_cache_write => HOUR_CACHE_WRITE,
            _ => SHORT_CACHE_WRITE,
        })
    }
}

/// What the request would have cost. It meets the cache as the real one did, unless it opens a context.
pub fn simulated_cost(
    request: &Request,
    step: &SimulatedRequest,
    FreshPrice(fresh_price): FreshPrice,
) -> u64 {
    let mut tokens = request.bill.tokens;
    // A handoff drops the oldest part of a context, which is the likeliest to be cached.
    let mut left_to_drop = u64::from(step.dropped_tokens);
    let Tokens { cache_read, short_cache_write, hour_cache_write, input, .. } = &mut tokens;
    for count in [cache_read, short_cache_write, hour_cache_write, input] {
        let dropped = left_to_drop.min(*count);
        *count -= dropped;
        left_to_drop -= dropped;
    }
    if !step.opens_context {
        return cost(tokens);
    }
    let uncached = tokens.cache_read.min((request.bill.context_tokens - step.dropped_tokens).into());
    tokens.cache_read -= uncached;
    cost(tokens) + (uncached + u64::from(REREAD_TOKENS)) * fresh_price
}
