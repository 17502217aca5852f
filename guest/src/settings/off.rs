//! The times during which the saved settings had recording off.
//!
//! They keep `import` from recording sessions that Baton never heard of. Each is an empty file among the settings.

use super::Settings;
use crate::host::problem::Result;
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct OffPeriod {
    pub from_ms: u64,
    /// None while recording is still off.
    pub to_ms: Option<u64>,
}

impl OffPeriod {
    pub(super) fn parse(name: &str) -> Option<Self> {
        let times = name.strip_prefix("off-")?;
        Some(match times.split_once('-') {
            Some((from, to)) => Self { from_ms: from.parse().ok()?, to_ms: Some(to.parse().ok()?) },
            None => Self { from_ms: times.parse().ok()?, to_ms: None },
        })
    }

    fn key(self) -> String {
        let end = self.to_ms.map_or(String::new(), |to_ms| format!("-{to_ms}"));
        format!("settings/off-{}{end}", self.from_ms)
    }
}

impl Settings {
    /// Opens a period at `at_ms` if the saved settings have recording off, and else closes any that is open.
    pub async fn note_switch(&self, store: &Store, at_ms: u64) -> Result<()> {
        let open: Vec<OffPeriod> =
            self.off_periods.iter().copied().filter(|period| period.to_ms.is_none()).collect();
        if self.is_saved_on {
            for period in open {
                store.create_empty(&OffPeriod { to_ms: Some(at_ms), ..period }.key()).await?;
                store.remove(&period.key()).await?;
            }
        } else if open.is_empty() {
            store.create_empty(&OffPeriod { from_ms: at_ms, to_ms: None }.key()).await?;
        }
        Ok(())
    }

    /// The periods that hide rows. One that is open binds only an import, since a variable may turn one process on.
    pub fn hidden_periods(&self, is_import: bool) -> Vec<(u64, u64)> {
        let is_open = is_import && !self.is_saved_on;
        let closed =
            |period: &OffPeriod| Some((period.from_ms, period.to_ms.or(is_open.then_some(u64::MAX))?));
        self.off_periods.iter().filter_map(closed).collect()
    }
}
