//! `import`: has the guest record each earlier session of this repository.

use crate::transcripts::{Search, Transcript, repository_of};
use crate::{hosts, print, progress, situation, tell, transcripts, upkeep};
use anyhow::{Result, bail};
use baton_cli::{Disk, Event, drive, stamp};
use baton_guest::Policy;
use baton_guest::extensions::OtherMoment;
use baton_guest::internal::{CommandEffect, PastSession, UpkeepPurpose};
use baton_guest::wit::{Audience, Effect, NoticeKind, Outcome, TurnEvent};
use serde_json::json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// `earlier_clone` is the id of a repository whose memory is brought here first. Returns whether nothing failed.
pub fn run(json: bool, earlier_clone: Option<&str>) -> Result<bool> {
    let here = situation::disk(Path::new("."))?;
    let fields = UpkeepPurpose::Import { earlier_clone }.fields();
    upkeep::run(&here, &fields)?.iter().for_each(|notice| tell(notice));

    let repository = repository_of(&here.project);
    let search = Search::in_hosts(hosts::ALL);
    let mut failures: Vec<String> = search.failures.iter().map(ToString::to_string).collect();
    let all = search.found.into_iter();
    let sessions: Vec<_> = all.filter_map(|transcript| Past::of(transcript, &here, &repository)).collect();

    let own_bytes = |past: &Past| if past.ran_here { past.bytes } else { 0 };
    let bar = progress::bar("Importing", sessions.iter().map(own_bytes).sum());
    let (mut found, mut imported, mut done_bytes, mut remarks) = (0, 0, 0, BTreeSet::new());
    for past in &sessions {
        let on_read = |position: u64| bar.set_position(done_bytes + position.min(own_bytes(past)));
        let is_imported = past.import(earlier_clone, &on_read, &mut remarks).unwrap_or_else(|error| {
            failures.push(format!("cannot import {}: {error:#}", past.file.display()));
            false
        });
        found += usize::from(past.ran_here || is_imported);
        imported += usize::from(is_imported);
        done_bytes += own_bytes(past);
    }
    match upkeep::run(&here, &[]) {
        Ok(notices) => remarks.extend(notices),
        Err(error) => failures.push(format!("{error:#}")),
    }
    bar.finish_and_clear();
    remarks.iter().for_each(|remark| tell(remark));
    failures.iter().for_each(|failure| tell(&format!("baton: {failure}")));

    let mut report = json!({ "found": found, "imported": imported });
    if !failures.is_empty() {
        report["error"] = failures.join("\n").into();
    }
    print(&match json {
        true => report.to_string(),
        false => format!(
            "Sessions of this repository: {found} found, {imported} imported. `baton sessions` lists them."
        ),
    })?;
    Ok(failures.is_empty())
}

/// A session that a host has kept.
struct Past {
    id: String,
    file: PathBuf,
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
            transcript: Some(dunce::canonicalize(&file).unwrap_or(file.clone())),
            project: if ran_here { folder } else { here.project.clone() },
            store: here.store.clone(),
        };
        Some(Self { id, file, disk, changed_ms, bytes, ran_here })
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
                    return Outcome::Described(situation::of(&self.disk, "shell", Audience::Shell));
                }
                Effect::ReadTranscript(span) => on_read(span.position),
                Effect::Other(extension) => is_imported |= CommandEffect::Imported.is(extension),
                Effect::Notify(notice) if notice.kind == NoticeKind::Failed => {
                    failure = Some(notice.text.clone())
                }
                Effect::Notify(notice) => _ = remarks.insert(notice.text.clone()),
                _ => {}
            }
            let outcome = self.disk.perform(&effect).unwrap_or(Outcome::Unsupported);
            // The guest passes over such a session, as it does a file that is no transcript.
            if let (Effect::ReadTranscript(_), Outcome::Failed(cause)) = (&effect, &outcome) {
                failure = Some(cause.text.clone());
            }
            outcome
        })?;
        match failure {
            Some(cause) => bail!(cause),
            None => Ok(is_imported),
        }
    }
}
