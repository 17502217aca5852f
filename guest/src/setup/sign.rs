//! A sign of life: `hosts/NAME` in the store says when that host's hooks last reached Baton.

use super::{Facts, VERSION};
use crate::host::extensions::fitness;
use crate::store::Store;
use crate::wit::Pair;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Sign {
    pub at_ms: u64,
    pub baton: String,
    /// What the adapter said of its host then.
    facts: Vec<(String, String)>,
}

impl Sign {
    pub async fn read(store: &Store, host: &str) -> Option<Self> {
        store.read_json(&format!("hosts/{host}")).await.ok()?
    }

    /// As they stood in `host.extra`.
    pub fn pairs(&self, host: &str) -> Vec<Pair> {
        let pair =
            |(fact, value): &(String, String)| Pair { name: format!("{fact}:{host}"), value: value.clone() };
        self.facts.iter().map(pair).collect()
    }
}

/// A store that cannot be written to is reported by whatever needs it next.
pub async fn leave_sign(store: &Store, facts: Facts<'_>) {
    // A host that is too old may not be able to finish a write.
    if facts.known().is_none() || facts.too_old().is_some() {
        return;
    }
    let lasting =
        facts.all().filter(|(fact, _)| *fact == fitness::VERSION || fact.starts_with(fitness::LACKS));
    let sign = Sign {
        at_ms: store.now_ms,
        baton: VERSION.into(),
        facts: lasting.map(|(fact, value)| (fact.into(), value)).collect(),
    };
    _ = store.write(&format!("hosts/{}", facts.name), crate::host::json::write(&sign)).await;
}
