//! One repository's part of the store. Outside git, a folder counts as a repository.

use super::identity::Registration;
use super::session::{SessionFolder, SessionName};
use super::{Store, is_segment};
use crate::host::problem::{Problem, Result};
use crate::text::digest;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

const PRIVATE_SESSIONS: &str = "private";

/// What a repository is called in the store, and in `sessions --all`. It stays when the repository moves.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepositoryName(String);

impl TryFrom<String> for RepositoryName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_name = is_segment(&text) && text.len() <= 64 && !text.contains('.');
        is_name.then_some(Self(text)).ok_or("not the name of a repository")
    }
}

impl fmt::Display for RepositoryName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl RepositoryName {
    pub fn parse(text: &str) -> Option<Self> {
        text.to_owned().try_into().ok()
    }

    /// The name of the first repository at a path.
    pub fn of_path(path: &str) -> Self {
        Self(folder_name(path))
    }

    /// Holds the sessions of an application that share a scope. A scope is often a user's name, so this hides it.
    pub fn of_scope(scope: &str) -> Self {
        Self(format!("scope-{}", digest(scope, 32)))
    }

    /// Holds the sessions of an application that have no scope.
    pub fn of_private_sessions() -> Self {
        Self(PRIVATE_SESSIONS.into())
    }

    /// The name of the repository that comes to a path after this one, which had `id`.
    pub(super) fn next_at(&self, path: &str, id: &str) -> Self {
        Self(format!("{}-{}", base_name(path), digest(&format!("{path} {self} {id}"), 16)))
    }
}

#[derive(Clone)]
pub struct Repository {
    pub store: Store,
    pub name: RepositoryName,
    /// The `folder_name` of the working folder, and then those that it had before the repository moved.
    pub folder_names: Vec<String>,
    /// What must be written, before anything else, for this repository to be found again.
    pub(super) registration: Rc<RefCell<Option<Registration>>>,
    /// The repository that had its path before it, with that path, until the user has been told.
    pub predecessor: Option<(RepositoryName, String)>,
    /// For how many days after its last use a session is kept. None stands for ever.
    pub retained_days: Option<u64>,
}

impl Repository {
    /// A repository that is known by its name alone, as from outside any of its folders.
    pub fn named(store: &Store, name: RepositoryName, retained_days: Option<u64>) -> Self {
        Self {
            store: store.clone(),
            name,
            folder_names: Vec::new(),
            registration: Rc::default(),
            predecessor: None,
            retained_days,
        }
    }

    pub fn other(&self, name: &RepositoryName) -> Self {
        if *name == self.name {
            self.clone()
        } else {
            Self::named(&self.store, name.clone(), self.retained_days)
        }
    }

    /// Every repository in the store.
    pub async fn all(&self) -> Result<Vec<Self>> {
        let names = self.store.list("repositories").await?;
        Ok(names.iter().filter_map(|name| Some(self.other(&RepositoryName::parse(name)?))).collect())
    }

    /// The one that `sessions --all` lists under this id.
    pub async fn with_id(&self, id: &str) -> Result<Self> {
        let found = self.all().await?.into_iter().find(|other| other.name.0 == id);
        found.ok_or_else(|| Problem::new("no repository has that id: `baton sessions --all` lists them"))
    }

    /// An application's private sessions have no logs to search.
    pub fn has_index(&self) -> bool {
        self.name.0 != PRIVATE_SESSIONS
    }

    /// Stands for it in a mark, without showing its name.
    pub fn fingerprint(&self) -> u64 {
        crate::text::fingerprint(&self.name.0)
    }

    pub fn root(&self) -> String {
        format!("repositories/{}", self.name)
    }

    pub fn key(&self, inside: &str) -> String {
        format!("{}/{inside}", self.root())
    }

    /// The path at which it was last seen.
    pub async fn path(&self) -> Result<Option<String>> {
        self.store.read_text(&self.key("path")).await
    }

    /// The `folder_name` of the working folder.
    pub fn folder_name(&self) -> &str {
        self.folder_names.first().map_or("", String::as_str)
    }

    /// Whether the working folder is the one with this `folder_name`.
    pub fn is_here(&self, folder_name: &str) -> bool {
        self.folder_names.iter().any(|name| name == folder_name)
    }

    pub fn session(&self, name: &SessionName) -> SessionFolder {
        SessionFolder::new(self.clone(), name.clone())
    }

    /// Every session that has a folder. This takes time in proportion to the repository.
    pub async fn session_names(&self) -> Result<Vec<SessionName>> {
        let names = self.store.list(&self.key("sessions")).await?;
        Ok(names.iter().filter_map(|name| SessionName::parse(name)).collect())
    }
}

/// Stands for a folder's path in a key. The base name is for the eye, and the hash tells two of one name apart.
pub fn folder_name(path: &str) -> String {
    let path = without_last_separator(path);
    format!("{}-{}", base_name(path), digest(path, 16))
}

pub(super) fn without_last_separator(path: &str) -> &str {
    Some(path.trim_end_matches(['/', '\\'])).filter(|trimmed| !trimmed.is_empty()).unwrap_or(path)
}

fn base_name(path: &str) -> String {
    let base = path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let base: String =
        base.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(32).collect();
    if base.is_empty() { "project".into() } else { base }
}
