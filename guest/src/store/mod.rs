//! The files that all hosts share. `docs/store.md` gives the layout.
//!
//! No host need lock or append: a file is written whole, has one writer, or is claimed by being created.

pub mod handoffs;
mod identity;
mod in_memory;
pub mod journal;
pub mod lease;
pub mod marks;
pub mod parking;
pub mod pins;
pub mod repository;
pub mod session;
pub mod usage;

use crate::host::problem::{Problem, Result};
use crate::host::{HostLink, json, unexpected};
use crate::wit::{Effect, Entry, Outcome, Place};
use in_memory::Files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::rc::Rc;

const FORMAT: u32 = 2;

#[derive(Clone)]
pub struct Store {
    host: HostLink,
    pub now_ms: u64,
    /// Why nothing may be read or written.
    barred: Option<Problem>,
    has_format: Rc<Cell<bool>>,
    /// Where these are given, the host's store is not used.
    files_in_memory: Option<Rc<Files>>,
}

impl Store {
    pub async fn open(host: &HostLink, now_ms: u64) -> Self {
        let mut store = Self::unchecked(host, now_ms);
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

    /// Spares the effect that reads the format. It is for reading files that prove themselves, and never for a change.
    pub fn unchecked(host: &HostLink, now_ms: u64) -> Self {
        Self { host: host.clone(), now_ms, barred: None, has_format: Rc::default(), files_in_memory: None }
    }

    /// An empty store that lasts as long as its task.
    pub fn in_memory(host: &HostLink, now_ms: u64) -> Self {
        Self { files_in_memory: Some(Rc::default()), ..Self::unchecked(host, now_ms) }
    }

    pub fn is_readable(&self) -> bool {
        self.barred.is_none()
    }

    /// From now on, every effect on the store fails with this cause.
    pub fn bar(&mut self, cause: Problem) {
        self.barred = Some(cause);
    }

    async fn perform(&self, verb: &str, effect: Effect) -> Result<Outcome> {
        if let Some(problem) = &self.barred {
            return Err(problem.clone());
        }
        if let Some(files) = &self.files_in_memory {
            return Ok(files.perform(effect));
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
        Ok(self.read(key).await?.map(crate::text::from_bytes))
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
        names.retain(|name| is_segment(name));
        names.sort_unstable();
        Ok(names)
    }

    pub async fn write(&self, key: &str, text: String) -> Result<()> {
        self.put(Effect::WriteKey(Entry { key: key.into(), text })).await.map(drop)
    }

    pub async fn write_json(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.write(key, json::write(value)).await
    }

    /// For a file that is most likely new, and that does no harm half written: it reads as none, or only a later write
    /// names it. So it need not appear in one step, which in Claude Code takes a rename of some 130 system calls.
    pub async fn write_new(&self, key: &str, text: String) -> Result<()> {
        if !self.create(key, text.clone()).await? {
            self.write(key, text).await?;
        }
        Ok(())
    }

    /// Returns whether this caller was the one that created it.
    pub async fn create(&self, key: &str, text: String) -> Result<bool> {
        self.put(Effect::CreateKey(Entry { key: key.into(), text })).await
    }

    /// Makes sure of an empty file, whose name says all.
    pub async fn create_empty(&self, key: &str) -> Result<()> {
        self.create(key, String::new()).await.map(drop)
    }

    async fn put(&self, effect: Effect) -> Result<bool> {
        self.write_format().await?;
        let may_exist = matches!(effect, Effect::CreateKey(_));
        match self.perform("write to", effect).await? {
            Outcome::Done => Ok(true),
            Outcome::Exists if may_exist => Ok(false),
            _ => Err(unexpected()),
        }
    }

    /// An older Baton leaves the store alone once it sees this.
    pub async fn write_format(&self) -> Result<()> {
        if !self.has_format.get() {
            let entry = Entry { key: "format".into(), text: format!("{FORMAT}\n") };
            self.perform("write to", Effect::WriteKey(entry)).await?;
            self.has_format.set(true);
        }
        Ok(())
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

/// Whether a name that was read from a file, which may be damaged, can be part of a key.
pub fn is_segment(name: &str) -> bool {
    let is_key_byte = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-');
    (1..=100).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_key_byte)
}

fn is_hexadecimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}
