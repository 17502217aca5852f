//! The files that a command or a hook works on, and how they are described to the guest.

use anyhow::{Context, Result};
use baton_cli::{Disk, Store, environment};
use baton_guest::wit::{Ability, Audience, Host, Profile, Reading, Situation, Transcript};
use std::path::Path;

/// Has no transcript yet.
pub fn disk(folder: &Path) -> Result<Disk> {
    let project = dunce::canonicalize(folder).context("cannot open the working folder")?;
    Ok(Disk { store: Store::from_environment()?, project, transcript: None })
}

/// Of a host that can only inject.
pub fn situation(disk: &Disk, host: &str, audience: Audience) -> Situation {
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
        transcript: disk.transcript.as_deref().map(|path| Transcript { name: name(path), by_row: false }),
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
        extra: Vec::new(),
    }
}
