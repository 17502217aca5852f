//! Has the guest bring the whole store up to date, which no hook has the time for.

use crate::{moment, situation};
use anyhow::{Result, bail};
use baton_cli::Disk;
use baton_guest::Policy;
use baton_guest::extensions::OtherMoment;
use baton_guest::wit::{Audience, Effect, NoticeKind, Outcome, Pair};

/// Returns what the guest has to tell the user.
pub fn run(disk: &Disk, fields: &[Pair]) -> Result<Vec<String>> {
    let situation = situation::of(disk, "shell", Audience::Shell);
    let upkeep = OtherMoment::Upkeep.with_fields(fields.into());
    let (mut notices, mut failure) = (Vec::new(), None);
    moment::send_until_done(&mut Policy::default(), "", &upkeep, |effect| {
        match effect {
            Effect::Notify(notice) if notice.kind == NoticeKind::Failed => failure = Some(notice.text),
            Effect::Notify(notice) => notices.push(notice.text),
            other => return situation::perform(&situation, disk, &other),
        }
        Outcome::Done
    })?;
    match failure {
        Some(cause) => bail!(cause),
        None => Ok(notices),
    }
}
