//! `import`: has the guest record each earlier session of this repository.

use crate::transcripts::{Transcript, repository_of};
use crate::{print, progress, session, tell, transcripts, upkeep};
use anyhow::{Result, bail};
use baton_cli::{Disk, Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::OtherMoment;
use baton_guest::internal::{CommandEffect, PastSession, UpkeepPurpose};
use baton_guest::wit::{Audience, Effect, NoticeKind, Outcome, TurnEvent};
use std::collections::BTreeSet;
use std::path::Path;

/// `earlier_clone` is the id of a repository whose memory is brought here first.
pub fn run(json: bool, earlier_clone: Option<&str>) -> Result<bool> {
    let here = session::disk(Path::new("."))?;
    let fields = UpkeepPurpose::Import { earlier_clone }.fields();
    upkeep::run(&here, &fields)?.iter().for_each(|notice| tell(notice));

    let repository = repository_of(&here.project);
    let all = transcripts::all().into_iter();
    let sessions: Vec<_> = all.filter_map(|transcript| Past::of(transcript, &here, &repository)).collect();

    let own_bytes = |past: &Past| if past.ran_here { past.bytes } else { 0 };
    let bar = progress::bar("Importing", sessions.iter().map(own_bytes).sum());
    let (mut found, mut imported, mut done_bytes, mut remarks) = (0, 0, 0, BTreeSet::new());
    for past in &sessions {
        let on_read = |position: u64| bar.set_position(done_bytes + position.min(own_bytes(past)));
        let is_imported = past.import(earlier_clone, &on_read, &mut remarks)?;
        found += usize::from(past.ran_here || is_imported);
        imported += usize::from(is_imported);
        done_bytes += own_bytes(past);
    }
    upkeep::run(&here, &[])?;
    bar.finish_and_clear();
    remarks.iter().for_each(|remark| tell(remark));
    print(&match json {
        true => serde_json::json!({ "found": found, "imported": imported }).to_string(),
        false => format!(
            "Sessions of this repository: {found} found, {imported} imported. `baton sessions` lists them."
        ),
    })?;
    Ok(true)
}

/// A session that a host has kept.
struct Past {
    id: String,
    disk: Disk,
    changed_ms: u64,
    bytes: u64,
    /// One that ran in another folder may still be this repository's, if that has moved since.
    ran_here: bool,
}

impl Past {
    fn of(transcript: Transcript, here: &Disk, repository: &Path) -> Option<Self> {
        let (changed_ms, file) = (transcript.changed_ms(), transcript.path);
        let folder = transcripts::real_working_folder(&file)?;
        let ran_here = repository_of(&folder) == repository;
        let (id, bytes) = (transcripts::session_id(&file)?, transcripts::size(&file)?);
        let disk = Disk {
            transcript: Some(dunce::canonicalize(&file).unwrap_or(file)),
            project: if ran_here { folder } else { here.project.clone() },
            store: here.store.clone(),
        };
        Some(Self { id, disk, changed_ms, bytes, ran_here })
    }

    /// Returns whether the guest recorded it. `on_read` gets each position that is read from.
    fn import(
        &self,
        earlier_clone: Option<&str>,
        on_read: &dyn Fn(u64),
        remarks: &mut BTreeSet<String>,
    ) -> Result<bool> {
        let past = PastSession { ran_elsewhere: !self.ran_here, earlier_clone };
        let moment = OtherMoment::Import { changed_ms: self.changed_ms }.with_fields(past.fields());
        let event = TurnEvent { stamp: stamp(&self.id)?, moment, extra: Vec::new() };
        let (mut is_imported, mut failure) = (false, None);
        drive(&mut Policy::default(), Event::Turn(event), |effect| {
            match &effect {
                Effect::Describe => {
                    return Outcome::Described(session::situation(&self.disk, "shell", Audience::Shell));
                }
                Effect::ReadTranscript(span) => on_read(span.position),
                Effect::Other(extension) => is_imported |= CommandEffect::Imported.is(extension),
                Effect::Notify(notice) if notice.kind == NoticeKind::Failed => {
                    failure = Some(notice.text.clone())
                }
                Effect::Notify(notice) => _ = remarks.insert(notice.text.clone()),
                _ => {}
            }
            self.disk.perform(&effect).unwrap_or(Outcome::Unsupported)
        })?;
        match failure {
            Some(cause) => bail!(cause),
            None => Ok(is_imported),
        }
    }
}
