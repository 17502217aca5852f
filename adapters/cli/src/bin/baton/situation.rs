//! The files that a command or a hook works on, and how they are described to the guest.

use anyhow::{Context, Result};
use baton_cli::{Disk, Repositories, Rollout, Store, environment};
use baton_guest::extensions::{Checkout, OtherEffect};
use baton_guest::wit::{
    Ability, Audience, Effect, Host, Outcome, Pair, Profile, Reading, Situation, Transcript,
};
use std::path::Path;

/// Has no transcript yet.
pub fn disk(folder: &Path) -> Result<Disk> {
    let project = dunce::canonicalize(folder).context("cannot open the working folder")?;
    Ok(Disk { store: Store::from_environment()?, project, transcript: None })
}

/// Of a host that can only inject.
pub fn of(disk: &Disk, host: &str, audience: Audience) -> Situation {
    let name = |path: &Path| path.to_string_lossy().into_owned();
    Situation {
        host: Host {
            name: host.into(),
            abilities: vec![Ability::Inject],
            inject_limit: None,
            recall_tool: None,
            store_path: name(disk.store.root()),
            extra: Vec::new(),
        },
        audience,
        project: name(&disk.project),
        title: None,
        transcript: disk.transcript.as_deref().map(|path| {
            let path = Rollout::at(path).map_or(path.into(), |rollout| rollout.thread_name());
            Transcript { name: name(&path), by_row: false }
        }),
        profile: Profile {
            model: None,
            provider: None,
            endpoint: None,
            thinking: None,
            iteration_budget: None,
            extra: Vec::new(),
        },
        reading: Reading { counted: None, estimated: None, window: None, wall: None },
        environment: environment(),
        extra: repository_pairs(disk),
    }
}

/// Performs an effect that needs only the machine, and neither the user nor a host.
pub fn perform(situation: &Situation, disk: &Disk, effect: &Effect) -> Outcome {
    match effect {
        Effect::Describe => described(situation, disk, &[]),
        Effect::Other(extension)
            if let Some(OtherEffect::FindProcess { id }) = OtherEffect::read(extension) =>
        {
            find_process(&id)
        }
        other => disk.perform(other).unwrap_or(Outcome::Unsupported),
    }
}

/// Answers `describe`, with `more` pairs for `situation.extra`. The repository is looked at again, since the guest may
/// have given it an id meanwhile.
pub fn described(situation: &Situation, disk: &Disk, more: &[Pair]) -> Outcome {
    Outcome::Described(Situation { extra: [&repository_pairs(disk), more].concat(), ..situation.clone() })
}

/// The transcript gives the branch. It may be a past session's, which today's branch says nothing of.
fn repository_pairs(disk: &Disk) -> Vec<Pair> {
    Checkout { branch: None, ..Repositories::from_environment().describe(&disk.project) }.pairs()
}

#[cfg(unix)]
fn find_process(id: &str) -> Outcome {
    use rustix::process::{Pid, test_kill_process};
    match id.parse::<u32>().ok().and_then(|id| Pid::from_raw(id.try_into().ok()?)).map(test_kill_process) {
        Some(Ok(())) => Outcome::Done,
        Some(Err(_)) => Outcome::Missing,
        None => Outcome::Unsupported,
    }
}

#[cfg(not(unix))]
fn find_process(_id: &str) -> Outcome {
    Outcome::Unsupported
}
