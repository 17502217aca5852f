//! Finds out how each host and its adapter stand, for `doctor`.

mod activity;

use crate::hosts::{self, Host};
use crate::install::Package;
use crate::{files, folders, or_tell};
use anyhow::Result;
use baton_guest::internal::{Inspection, Listing};
use baton_guest::is_older;
use baton_guest::wit::Pair;
use std::panic::resume_unwind;
use std::path::Path;
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

/// For `host.extra`.
pub fn facts() -> Vec<Pair> {
    ask_each(hosts::ALL, |host| in_full(host).pairs(host.name())).concat()
}

/// Those that are on the `PATH`, and run an older Baton.
pub fn outdated_among(hosts: &[&'static dyn Host]) -> Vec<&'static dyn Host> {
    ask_each(hosts, |host| is_outdated(host).then_some(host)).into_iter().flatten().collect()
}

/// Settings that cannot be read are a finding like any other.
pub fn or_settings_error(found: Result<Inspection>) -> Inspection {
    found.unwrap_or_else(|error| Inspection {
        settings_error: Some(format!("{error:#}")),
        ..Inspection::default()
    })
}

/// Hosts are slow to start, so all are asked at once.
fn ask_each<T: Send>(hosts: &[&'static dyn Host], ask: fn(&'static dyn Host) -> T) -> Vec<T> {
    thread::scope(|scope| {
        let inquiries: Vec<_> = hosts.iter().map(|&host| scope.spawn(move || ask(host))).collect();
        inquiries
            .into_iter()
            .map(|inquiry| inquiry.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    })
}

fn is_outdated(host: &dyn Host) -> bool {
    let Some(found) = host.program().and_then(|program| or_tell(host.inspect(Some(&program)))) else {
        return false;
    };
    found.listing == Some(Listing::Enabled)
        && found.baton_version.is_some_and(|version| is_older(&version, env!("CARGO_PKG_VERSION")))
}

fn in_full(host: &dyn Host) -> Inspection {
    let program = host.program();
    let mut found = or_settings_error(host.inspect(program.as_ref()));
    let listing = found.listing.unwrap_or(Listing::Missing);
    if listing == Listing::Missing && program.is_none() && found.settings_error.is_none() {
        return Inspection::default();
    }
    found.listing = Some(listing);
    found.session_began_ms = found.session_began_ms.or_else(|| activity::latest_session_ms(host));
    if listing == Listing::Disabled {
        found.enable_command = host.enable_command().map(Into::into);
    }
    if let Some(program) = &program {
        found.host_version = found.host_version.or_else(|| host.version(program));
        if listing == Listing::Enabled {
            let try_loading = || host.try_loading(program).err().map(|error| format!("{error:#}"));
            found.load_error = found.load_error.or_else(try_loading);
            found.untrusted_hooks = host.untrusted_hooks(program);
        }
    }
    found
}

/// `settings` is the file that lists the package in `folder`. `files` are those that it needs, its manifest first.
pub fn package(listing: Listing, settings: &Path, folder: &Path, files: &[&str]) -> Inspection {
    let files: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
    let is_whole = |file: &Path| file.metadata().is_ok_and(|found| found.len() > 0);
    let load_error = if folder.exists() {
        let damaged = files.iter().find(|file| !is_whole(file));
        damaged.map(|file| format!("{} is missing or empty", file.display()))
    } else {
        Some(format!("its folder, {}, is gone", folder.display()))
    };
    let manifest = files::json(&files[0]);
    let load_error = load_error.or_else(|| manifest.as_ref().err().map(|error| format!("{error:#}")));
    let baton_version = manifest.ok().and_then(|manifest| manifest["version"].as_str().map(String::from));
    let is_other_version = baton_version.as_ref().is_some_and(|version| version != env!("CARGO_PKG_VERSION"));
    Inspection {
        listing: Some(listing),
        baton_version,
        load_error: if is_other_version { load_error } else { load_error.or_else(|| damage_in(folder)) },
        set_up_ms: files.iter().filter_map(|file| changed_ms(file)).chain(changed_ms(settings)).max(),
        ..Inspection::default()
    }
}

/// Looks only into a folder that `install` wrote, since a package from elsewhere may be another build of this version.
fn damage_in(folder: &Path) -> Option<String> {
    let folder = dunce::canonicalize(folder).ok()?;
    if !files::is_same(folder.parent()?, &folders::packages()?) {
        return None;
    }
    // It has its host's name, and a number after that for a second install.
    let name = folder.file_name()?.to_str()?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    let file = Package::named(hosts::named(name)?.package()).ok()?.damaged_file_in(&folder)?;
    Some(format!("{} differs from the file that this `baton` installs", file.display()))
}

/// A package manager may give a new file the time that it had in its archive, so the time of its making counts too.
pub fn changed_ms(file: &Path) -> Option<u64> {
    let found = file.metadata().ok()?;
    epoch_ms(found.modified().into_iter().chain(found.created()).max()?)
}

fn epoch_ms(time: SystemTime) -> Option<u64> {
    time.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()
}
