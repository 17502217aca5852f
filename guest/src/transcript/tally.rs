//! What rows say of a session's cost. Only `stats` and `replay` read it, and no log keeps it.

#[derive(Debug)]
pub enum Tally {
    Bill(Bill),
    /// The provider wrote a summary that only it can read.
    SealedSummary,
    /// A brief that the host knows nothing of. It stands for the context in the requests after `after_ms`.
    Overlay {
        brief: String,
        after_ms: u64,
    },
}

/// What the provider counted for a request.
#[derive(Debug, Default, Clone, Copy)]
pub struct Bill {
    /// Equal in every row that repeats the request, in any file. None if the host gives nothing of the kind.
    pub id: Option<u64>,
    pub tokens: Tokens,
    /// The size of the conversation that was sent. It is 0 for a summary's request, and for a session's total.
    pub context_tokens: u32,
    /// For a host that keeps only a session's total, the number of requests in it.
    pub summed_requests: Option<u32>,
    /// When the request began and its reply ended, where the host gives more than the row's time.
    pub began_ms: Option<u64>,
    pub ended_ms: Option<u64>,
    pub is_subagents: bool,
}

impl Bill {
    /// Of a step of the conversation, in which the provider read the context once.
    pub fn of_step(tokens: Tokens) -> Self {
        Self { tokens, context_tokens: tokens.sent().try_into().unwrap_or(u32::MAX), ..Self::default() }
    }
}

/// No token is of two kinds.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Tokens {
    /// Those that were neither read from the cache nor written to it.
    pub input: u64,
    /// Those that were written to a cache of five minutes, or of a life that the host does not give.
    pub short_cache_write: u64,
    pub hour_cache_write: u64,
    pub cache_read: u64,
    /// With the model's reasoning.
    pub output: u64,
}

/// No host's count comes near this, and sums of such counts cannot overflow.
const MAX_COUNT: f64 = 1e11;

impl Tokens {
    /// From a host's counts, of which `input` holds no cached token. One that is missing or negative counts as 0.
    pub fn new(input: Option<f64>, write: Option<f64>, read: Option<f64>, output: Option<f64>) -> Self {
        let whole = |count: Option<f64>| count.unwrap_or(0.0).min(MAX_COUNT) as u64;
        Self {
            input: whole(input),
            short_cache_write: whole(write),
            hour_cache_write: 0,
            cache_read: whole(read),
            output: whole(output),
        }
    }

    /// `count` of the tokens that were written went to the hour's cache.
    pub fn with_hour_cache(self, count: Option<f64>) -> Self {
        let hour_cache_write = (count.unwrap_or(0.0) as u64).min(self.cache_write());
        Self { short_cache_write: self.cache_write() - hour_cache_write, hour_cache_write, ..self }
    }

    pub fn cache_write(self) -> u64 {
        self.short_cache_write + self.hour_cache_write
    }

    /// All but the output.
    pub fn sent(self) -> u64 {
        self.input + self.cache_write() + self.cache_read
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl std::ops::AddAssign for Tokens {
    fn add_assign(&mut self, more: Self) {
        self.input += more.input;
        self.short_cache_write += more.short_cache_write;
        self.hour_cache_write += more.hour_cache_write;
        self.cache_read += more.cache_read;
        self.output += more.output;
    }
}

impl From<Bill> for super::event::Event {
    fn from(bill: Bill) -> Self {
        Self::Tallied(Tally::Bill(bill))
    }
}
