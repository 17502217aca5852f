//! Corrects Baton's estimates by what the provider has counted.

use serde::{Deserialize, Serialize};

/// Beyond this, a high count comes from what every request carries, and not from dense text.
const MAX_DENSITY_PERCENT: u64 = 150;

/// One request's size, as the provider counted it and as Baton had estimated it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Count {
    counted: u32,
    estimated: u32,
}

impl Count {
    /// None for a count so low that it must leave something out, such as the tokens that came from a cache. `of_text`
    /// is the estimate without images and files.
    pub fn new(counted: u32, estimated: u32, of_text: u32) -> Option<Self> {
        (estimated > 0 && counted > of_text / 2).then_some(Self { counted, estimated })
    }

    /// What the provider is likely to count for a request with this estimate.
    pub fn apply(self, estimate: u32) -> u32 {
        let (counted, estimated) = (u64::from(self.counted), u64::from(self.estimated).max(1));
        let tokens = match u64::from(estimate).checked_sub(estimated) {
            Some(growth) => {
                counted + growth * (counted * 100 / estimated).clamp(100, MAX_DENSITY_PERCENT) / 100
            }
            None => u64::from(estimate) * counted / estimated,
        };
        tokens.try_into().unwrap_or(u32::MAX)
    }
}
