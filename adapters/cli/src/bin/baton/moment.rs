//! Sends the guest a moment whose work may take several tasks.

use anyhow::{Result, bail};
use baton_cli::{Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::OtherEffect;
use baton_guest::wit::{Effect, Moment, Outcome, TurnEvent};

/// A task does a large share of the work, so only files that others keep changing need so many.
const MAX_TASKS: usize = 10_000;

/// Sends it again for as long as the guest answers with `record-again` or `upkeep-again`.
pub fn send_until_done(
    policy: &mut Policy,
    session: &str,
    moment: &Moment,
    mut perform: impl FnMut(Effect) -> Outcome,
) -> Result<()> {
    let requests_for_more: [Effect; 2] = [OtherEffect::RecordAgain.into(), OtherEffect::UpkeepAgain.into()];
    for _ in 0..MAX_TASKS {
        let event = TurnEvent { stamp: stamp(session)?, moment: moment.clone(), extra: Vec::new() };
        let mut has_more = false;
        drive(policy, Event::Turn(event), |effect| {
            if !requests_for_more.contains(&effect) {
                return perform(effect);
            }
            has_more = true;
            Outcome::Done
        })?;
        if !has_more {
            return Ok(());
        }
    }
    bail!("the store is still not up to date after {MAX_TASKS} steps")
}
