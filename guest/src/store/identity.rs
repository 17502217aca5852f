//! Which repository a session is in.
//!
//! A repository is known by a random id in git's common folder, and by its path where it has none. Finding it
//! writes nothing. The name that it gets does not depend on the id, so processes that register it at once agree.

use super::repository::{Repository, RepositoryName, folder_name, without_last_separator};
use super::{Store, is_hexadecimal};
use crate::host::extensions::{Checkout, OtherEffect};
use crate::host::problem::Result;
use crate::wit::{Outcome, Situation};
use serde::{Deserialize, Serialize};

const MAX_FORMER_PATHS: usize = 8;

/// `paths/FOLDER`: the repository that was last seen at a path.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Occupant {
    name: RepositoryName,
    id: Option<String>,
    /// Where it was before it moved here.
    former_paths: Vec<String>,
    /// The repository that had this path before it, until the user has been told of that one.
    predecessor: Option<RepositoryName>,
}

/// `ids/ID`: where an id lives.
#[derive(Clone, Serialize, Deserialize)]
struct Owner {
    name: RepositoryName,
    path: String,
    git_folder: String,
    former_paths: Vec<String>,
}

/// What the host found on the disk.
struct Location<'a> {
    /// The repository's main folder or, outside git, the working folder.
    path: &'a str,
    git_folder: Option<&'a str>,
    id: Option<&'a str>,
    /// The path is a name: that of `BATON_PROJECT`, or of an application's sessions.
    is_chosen: bool,
}

pub(super) struct Registration {
    path: String,
    occupant: Occupant,
    /// There if the id is new to the store, or has moved.
    owner: Option<Owner>,
    /// The id must be written into git's folder.
    is_new_id: bool,
    /// The path that the repository has moved away from.
    vacated_path: Option<String>,
}

impl Repository {
    /// `fresh_id` is for a repository that needs one. Without it, no id is written.
    pub async fn find(
        store: &Store,
        situation: &Situation,
        fresh_id: Option<String>,
        retained_days: Option<u64>,
    ) -> Result<Self> {
        let chosen = situation.chosen_folder();
        let folder = chosen.as_ref().unwrap_or(&situation.project);
        let checkout = if chosen.is_some() { Checkout::default() } else { Checkout::read(situation) };
        let path = without_last_separator(checkout.main_folder.unwrap_or(folder));
        // A download can point at the `.git` of any folder.
        let is_own = |git_folder: &&str| {
            let holder = git_folder.strip_suffix(".git").filter(|holder| holder.ends_with(['/', '\\']));
            holder.is_none_or(|holder| without_last_separator(holder) == path)
        };
        let git_folder = checkout.git_folder.filter(is_own);
        let location = Location {
            path,
            git_folder,
            id: git_folder.and(checkout.repository_id).and_then(id_in),
            is_chosen: chosen.is_some(),
        };
        let earlier: Option<Occupant> = store.read_json(&occupant_key(location.path)).await?;
        let registration = identify(store, &location, earlier.as_ref(), fresh_id).await?;

        let Occupant { name, former_paths, predecessor, .. } = &registration.occupant;
        let mut repository = Self::named(store, name.clone(), retained_days);
        repository.predecessor = predecessor.clone().map(|name| (name, location.path.into()));
        repository.folder_names.push(folder_name(folder));
        if let Some(below) = folder.strip_prefix(location.path) {
            let former_names = former_paths.iter().map(|path| folder_name(&format!("{path}{below}")));
            repository.folder_names.extend(former_names);
        }
        if earlier.as_ref() != Some(&registration.occupant) {
            repository.registration.replace(Some(registration));
        }
        Ok(repository)
    }

    /// Writes what is needed to find this repository again. The path comes last, since it vouches for the rest.
    pub async fn register(&self) -> Result<()> {
        let Some(Registration { path, mut occupant, owner, is_new_id, vacated_path }) =
            self.registration.take()
        else {
            return Ok(());
        };
        let store = &self.store;
        if let Some((id, owner)) = occupant.id.clone().zip(owner) {
            store.write_json(&format!("ids/{id}"), &owner).await?;
            if is_new_id && !write_id(store, &id).await {
                store.remove(&format!("ids/{id}")).await?;
                occupant.id = None;
            }
        }
        store.write(&self.key("path"), path.clone()).await?;
        if let Some(vacated_path) = vacated_path {
            let left: Option<Occupant> = store.read_json(&occupant_key(&vacated_path)).await?;
            if left.as_ref().is_some_and(|left| left.id == occupant.id) {
                let vacancy = Occupant { predecessor: None, ..newcomer(&vacated_path, left.as_ref()) };
                store.write_json(&occupant_key(&vacated_path), &vacancy).await?;
            }
        }
        store.write_json(&occupant_key(&path), &occupant).await
    }

    /// The user has been told of the repository that had this path before.
    pub async fn mark_predecessor_told(&self) -> Result<()> {
        let Some((_, path)) = &self.predecessor else { return Ok(()) };
        self.register().await?;
        match self.store.read_json::<Occupant>(&occupant_key(path)).await? {
            Some(occupant) => {
                self.store.write_json(&occupant_key(path), &Occupant { predecessor: None, ..occupant }).await
            }
            None => Ok(()),
        }
    }

    /// What the working folder held under its own path, before it became part of this repository.
    pub async fn of_bare_folder(&self, situation: &Situation) -> Result<Option<Self>> {
        let folder = &situation.project;
        let is_below = Checkout::read(situation).main_folder.is_some_and(|main| main != folder);
        if !is_below || folder_name(folder) != self.folder_name() {
            return Ok(None);
        }
        let name = RepositoryName::of_path(folder);
        let occupant: Option<Occupant> = self.store.read_json(&occupant_key(folder)).await?;
        let is_bare = occupant.is_none_or(|occupant| occupant.name == name && occupant.id.is_none());
        Ok((is_bare && name != self.name).then(|| self.other(&name)))
    }
}

async fn identify(
    store: &Store,
    location: &Location<'_>,
    earlier: Option<&Occupant>,
    fresh_id: Option<String>,
) -> Result<Registration> {
    let path = location.path;
    let by_path = |occupant: Occupant| Registration {
        path: path.into(),
        occupant,
        owner: None,
        is_new_id: false,
        vacated_path: None,
    };
    let mut id = location.id.map(String::from);
    if let Some(earlier) = earlier.filter(|earlier| earlier.id.is_some()) {
        if id.is_none() && !location.is_chosen {
            // Another process may have written it since the host looked.
            match read_id(store, path).await {
                ShownId::Id(found) => id = Some(found),
                ShownId::Unknown if location.git_folder.is_none() => return Ok(by_path(earlier.clone())),
                ShownId::NoId | ShownId::Unknown => {}
            }
        }
        if id == earlier.id || location.is_chosen {
            return Ok(by_path(earlier.clone()));
        }
    }
    let newcomer = newcomer(path, earlier);
    let Some(git_folder) = location.git_folder else { return Ok(by_path(newcomer)) };
    let owning = |occupant: Occupant| {
        let (name, former_paths) = (occupant.name.clone(), occupant.former_paths.clone());
        let owner = Owner { name, path: path.into(), git_folder: git_folder.into(), former_paths };
        Registration { owner: Some(owner), ..by_path(occupant) }
    };
    let with_fresh_id = || match fresh_id {
        Some(id) => Registration { is_new_id: true, ..owning(Occupant { id: Some(id), ..newcomer.clone() }) },
        None => by_path(newcomer.clone()),
    };

    let Some(id) = id else { return Ok(with_fresh_id()) };
    let Some(owner) = store.read_json::<Owner>(&format!("ids/{id}")).await? else {
        return Ok(owning(Occupant { id: Some(id), ..newcomer.clone() }));
    };
    let mut known =
        Occupant { name: owner.name, id: Some(id), former_paths: owner.former_paths, predecessor: None };
    // Where git's folder lies apart from the main one, a worktree can name only git's.
    let shares_git_folder = owner.git_folder == git_folder;
    if owner.path == path || (shares_git_folder && path == git_folder) {
        return Ok(by_path(known));
    }
    if shares_git_folder && owner.path == git_folder {
        return Ok(owning(known));
    }
    let may_owner_be_there = match read_id(store, &owner.path).await {
        ShownId::Id(found) => Some(found) == known.id,
        ShownId::NoId => false,
        ShownId::Unknown => true,
    };
    if may_owner_be_there {
        // It is a copy or a download. One that only points at the owner's git folder must not write there.
        return Ok(if shares_git_folder { by_path(newcomer.clone()) } else { with_fresh_id() });
    }
    known.former_paths.retain(|former| former != path);
    known.former_paths.insert(0, owner.path.clone());
    known.former_paths.truncate(MAX_FORMER_PATHS);
    Ok(Registration { vacated_path: Some(owner.path), ..owning(known) })
}

/// A repository with no known id gets what is stored under its bare path, unless one with an id has had that.
fn newcomer(path: &str, earlier: Option<&Occupant>) -> Occupant {
    let (name, predecessor) = match earlier {
        None => (RepositoryName::of_path(path), None),
        Some(Occupant { name, id: None, predecessor, .. }) => (name.clone(), predecessor.clone()),
        Some(Occupant { name, id: Some(id), .. }) => (name.next_at(path, id), Some(name.clone())),
    };
    Occupant { name, id: None, former_paths: Vec::new(), predecessor }
}

fn id_in(line: &str) -> Option<&str> {
    Some(line.trim_start_matches('\u{feff}').trim()).filter(|id| id.len() <= 64 && is_hexadecimal(id))
}

fn occupant_key(path: &str) -> String {
    format!("paths/{}", folder_name(path))
}

/// What a folder's repository shows.
enum ShownId {
    Id(String),
    NoId,
    /// The host cannot tell.
    Unknown,
}

async fn read_id(store: &Store, folder: &str) -> ShownId {
    match store.host.perform(OtherEffect::ReadRepositoryId { folder: folder.into() }.into()).await {
        Ok(Outcome::Missing) => ShownId::NoId,
        Ok(Outcome::Content(content)) => {
            match crate::host::bytes(content.data).map(crate::text::from_bytes) {
                Ok(text) => id_in(&text).map_or(ShownId::NoId, |id| ShownId::Id(id.into())),
                Err(_) => ShownId::Unknown,
            }
        }
        _ => ShownId::Unknown,
    }
}

/// Returns whether it is written. Git's folder may be read-only, and then the path serves.
async fn write_id(store: &Store, id: &str) -> bool {
    store.host.act(OtherEffect::WriteRepositoryId { id: id.into() }.into()).await.is_ok()
}
