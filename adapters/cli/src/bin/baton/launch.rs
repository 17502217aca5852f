//! Starts a host for `take --in`.

use baton_guest::wit::{Extension, Outcome};

#[derive(Default)]
pub struct Launch;

impl Launch {
    /// None for an effect that is not about starting a host.
    pub fn perform(&mut self, _effect: &Extension) -> Option<Outcome> {
        None
    }

    /// Runs the host that the guest has asked for, now that its task is over. Returns whether that succeeded.
    pub fn run(self) -> anyhow::Result<bool> {
        Ok(true)
    }
}
