//! The files that all hosts share. `docs/architecture.md` gives the layout.
//!
//! No host need lock or append: a file is written whole, has one writer, or is claimed by being created.

pub mod card;
pub mod chain;
mod claim;
pub mod head;
pub mod lineage;
pub mod log;
pub mod parking;
pub mod pins;
pub mod repository;
pub mod retention;

use crate::host::problem::{Problem, Result};
use crate::host::{Host, unexpected};
use crate::text::digest;
use crate::wit::{Effect, Entry, Outcome, Place};
use serde::de::DeserializeOwned;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

const FORMAT: u32 = 1;

#[derive(Clone)]
pub struct Store {
    host: Host,
    /// The name of this project's folder.
    project: String,
    /// The name of its repository, which is that of the repository's main folder.
    pub repository: String,
    /// The folder that each handoff was found in.
    homes: Rc<RefCell<BTreeMap<chain::HandoffId, String>>>,
    pub now_ms: u64,
    /// Why nothing may be read or written.
    barred: Option<Problem>,
    has_format: Cell<bool>,
}

impl Store {
    pub async fn open(host: &Host, project_path: &str, repository_path: &str, now_ms: u64) -> Self {
        let mut store = Self {
            host: host.clone(),
            project: folder_name(project_path),
            repository: folder_name(repository_path),
            homes: Rc::default(),
            now_ms,
            barred: None,
            has_format: Cell::new(false),
        };
        match store.read_json::<u32>("format").await {
            Ok(Some(format)) if format > FORMAT => {
                let cause = format!(
                    "the store was written by a newer Baton (format {format}), so this one leaves it alone. Upgrade Baton here"
                );
                store.barred = Some(Problem::new(cause));
            }
            Ok(format) => store.has_format.set(format == Some(FORMAT)),
            Err(problem) => store.barred = Some(problem),
        }
        store
    }

    pub fn is_readable(&self) -> bool {
        self.barred.is_none()
    }

    fn in_project(&self, key: &str) -> String {
        format!("projects/{}/{key}", self.project)
    }

    async fn perform(&self, verb: &str, effect: Effect) -> Result<Outcome> {
        if let Some(problem) = &self.barred {
            return Err(problem.clone());
        }
        self.host
            .perform(effect)
            .await
            .map_err(|cause| Problem::new(format!("cannot {verb} the store: {cause}")))
    }

    pub async fn read(&self, key: &str) -> Result<Option<Vec<u8>>> {
        match self.perform("read", Effect::ReadKey(Place { key: key.into() })).await? {
            Outcome::Content(content) => crate::host::bytes(content.data).map(Some),
            Outcome::Missing => Ok(None),
            _ => Err(unexpected()),
        }
    }

    pub async fn read_text(&self, key: &str) -> Result<Option<String>> {
        Ok(self.read(key).await?.map(|bytes| String::from_utf8_lossy(&bytes).into()))
    }

    /// A damaged file reads as none.
    pub async fn read_json<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(self.read(key).await?.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// The names are sorted, and lack what a file manager leaves in a folder.
    pub async fn list(&self, key: &str) -> Result<Vec<String>> {
        let mut names = match self.perform("read", Effect::ListKeys(Place { key: key.into() })).await? {
            Outcome::Listed(listing) => listing.names,
            Outcome::Missing => Vec::new(),
            _ => return Err(unexpected()),
        };
        let is_key_byte = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
        names.retain(|name| !name.is_empty() && !name.starts_with('.') && name.bytes().all(is_key_byte));
        tiny_sort::stable::sort(&mut names);
        Ok(names)
    }

    pub async fn write(&self, key: &str, text: String) -> Result<()> {
        self.put(Effect::WriteKey(Entry { key: key.into(), text })).await.map(drop)
    }

    /// Returns whether this caller was the one that created it.
    pub async fn create(&self, key: &str, text: String) -> Result<bool> {
        self.put(Effect::CreateKey(Entry { key: key.into(), text })).await
    }

    async fn put(&self, effect: Effect) -> Result<bool> {
        if !self.has_format.get() {
            self.perform(
                "write to",
                Effect::WriteKey(Entry { key: "format".into(), text: format!("{FORMAT}\n") }),
            )
            .await?;
            self.has_format.set(true);
        }
        let may_exist = matches!(effect, Effect::CreateKey(_));
        match self.perform("write to", effect).await? {
            Outcome::Done => Ok(true),
            Outcome::Exists if may_exist => Ok(false),
            _ => Err(unexpected()),
        }
    }

    pub async fn remove(&self, key: &str) -> Result<()> {
        self.perform("delete from", Effect::RemoveKey(Place { key: key.into() })).await.map(drop)
    }

    /// Tries whether the store can be written to.
    pub async fn probe(&self, salt: &str) -> Result<()> {
        let key = format!("probe-{salt}");
        self.write(&key, String::new()).await?;
        self.remove(&key).await
    }

    /// A name that sorts after all of `names`, also when the clock has been put back.
    fn next_name(&self, names: &[String], salt: &str) -> String {
        let last = names.last().and_then(|name| name.split('-').next()?.parse::<u64>().ok());
        format!("{:014}-{salt}", self.now_ms.max(last.map_or(0, |last| last.saturating_add(1))))
    }
}

/// The base name is for the eye, and the hash tells two projects of one name apart.
fn folder_name(path: &str) -> String {
    let path = Some(path.trim_end_matches(['/', '\\'])).filter(|trimmed| !trimmed.is_empty()).unwrap_or(path);
    let base = path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let base: String =
        base.chars().filter(|c| c.is_ascii_alphanumeric() || "_-".contains(*c)).take(32).collect();
    format!("{}-{}", if base.is_empty() { "project" } else { &base }, digest(path, 16))
}
