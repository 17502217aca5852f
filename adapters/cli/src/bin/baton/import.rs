//! `import`: has the guest record each earlier session of this repository.

use crate::{print, progress, session, tell, transcripts, upkeep};
use anyhow::{Result, bail};
use baton_cli::{Disk, Event, Repositories, drive, stamp};
use baton_guest::Policy;
use baton_guest::wit::{Audience, Effect, NoticeKind, Outcome, TurnEvent};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// `earlier_clone` is the id of a repository whose memory is brought here first.
pub fn run(json: bool, earlier_clone: Option<&str>) -> Result<bool> {
    let here = session::disk(Path::new("."))?;
    let mut fields = vec![session::pair("purpose", "import")];
    fields.extend(earlier_clone.map(|id| session::pair("from-repository", id)));
    upkeep::run(&here, &fields)?.iter().for_each(|notice| tell(notice));

    let repository = repository_of(&here.project);
    let of_repository = |(changed, file): (SystemTime, PathBuf)| {
        let folder = transcripts::working_folder(&file)?;
        let project = dunce::canonicalize(&folder).unwrap_or(folder);
        let (session, bytes) = (transcripts::session_id(&file)?, transcripts::size(&file)?);
        let disk = Disk {
            transcript: Some(dunce::canonicalize(&file).unwrap_or(file)),
            project,
            store: here.store.clone(),
        };
        (repository_of(&disk.project) == repository).then_some((disk, session, changed, bytes))
    };
    let found: Vec<_> = transcripts::all().into_iter().filter_map(of_repository).collect();

    let bar = progress::bar("Importing", found.iter().map(|(.., bytes)| bytes).sum());
    let (mut imported, mut done_bytes) = (0, 0);
    for (disk, session, changed, bytes) in &found {
        imported += usize::from(import(disk, session, *changed, &|position| {
            bar.set_position(done_bytes + position)
        })?);
        done_bytes += bytes;
    }
    upkeep::run(&here, &[])?;
    bar.finish_and_clear();
    print(&match json {
        true => serde_json::json!({ "found": found.len(), "imported": imported }).to_string(),
        false => format!(
            "Sessions of this repository: {} found, {imported} imported. `baton sessions` lists them.",
            found.len()
        ),
    })?;
    Ok(true)
}

fn repository_of(folder: &Path) -> PathBuf {
    Repositories::from_environment().main_folder(folder).unwrap_or(folder.into())
}

/// Returns whether the guest recorded it. `on_read` gets each position that is read from.
fn import(disk: &Disk, session: &str, changed: SystemTime, on_read: &dyn Fn(u64)) -> Result<bool> {
    let changed =
        session::pair("imported-at-ms", changed.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis());
    let event =
        TurnEvent { stamp: stamp(session)?, moment: session::record(vec![changed]), extra: Vec::new() };
    let (mut is_imported, mut failure) = (false, None);
    drive(&mut Policy::default(), Event::Turn(event), |effect| {
        match &effect {
            Effect::Describe => {
                return Outcome::Described(session::situation(disk, "shell", Audience::Shell));
            }
            Effect::ReadTranscript(span) => on_read(span.position),
            Effect::Other(extension) => is_imported |= extension.name == "imported",
            Effect::Notify(notice) if notice.kind == NoticeKind::Failed => {
                failure = Some(notice.text.clone())
            }
            _ => {}
        }
        disk.perform(&effect).unwrap_or(Outcome::Unsupported)
    })?;
    match failure {
        Some(cause) => bail!(cause),
        None => Ok(is_imported),
    }
}
