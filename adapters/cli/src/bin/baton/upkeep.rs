//! Has the guest bring the whole store up to date, which no hook has the time for.

use crate::session;
use anyhow::{Result, bail};
use baton_cli::{Disk, Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::{OtherEffect, OtherMoment};
use baton_guest::wit::{Audience, Effect, NoticeKind, Outcome, Pair, TurnEvent};

/// A step takes a thousand sessions or more, so only a store that others keep changing needs so many.
const MAX_STEPS: usize = 10_000;

/// Returns what the guest has to tell the user.
pub fn run(disk: &Disk, fields: &[Pair]) -> Result<Vec<String>> {
    let (situation, mut notices) = (session::situation(disk, "shell", Audience::Shell), Vec::new());
    for _ in 0..MAX_STEPS {
        let moment = OtherMoment::Upkeep.with_fields(fields.into());
        let event = TurnEvent { stamp: stamp("")?, moment, extra: Vec::new() };
        let (mut has_more, mut failure) = (false, None);
        drive(&mut Policy::default(), Event::Turn(event), |effect| {
            match effect {
                Effect::Describe => return session::described(&situation, disk),
                effect if effect == OtherEffect::UpkeepAgain.into() => has_more = true,
                Effect::Notify(notice) if notice.kind == NoticeKind::Failed => failure = Some(notice.text),
                Effect::Notify(notice) => notices.push(notice.text),
                other => return disk.perform(&other).unwrap_or(Outcome::Unsupported),
            }
            Outcome::Done
        })?;
        match failure {
            Some(cause) => bail!(cause),
            None if has_more => {}
            None => return Ok(notices),
        }
    }
    bail!("the store is still not up to date after {MAX_STEPS} steps")
}
