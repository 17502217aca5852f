//! What one call of the library works with.

use super::idle::Idle;
use super::memory::{Key, Memory, Remembered};
use super::retention;
use crate::host::HostLink;
use crate::host::problem::Result;
use crate::host::situation::{is_set, value_of};
use crate::settings::amount::{self, refusal};
use crate::store::Store;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{SessionFolder, SessionName};
use crate::text::digest;
use crate::wit::{NoticeKind, Pair, Stamp};
use crate::wording::notices;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::rc::Rc;

pub struct LibraryCall {
    pub host: HostLink,
    pub stamp: Stamp,
    pub memory: Rc<RefCell<Memory>>,
    /// The days for which the application wants sessions kept, if it has said. None inside stands for ever.
    pub retain: Option<Option<u64>>,
    pub idle: Idle,
    own: OnceCell<SessionFolder>,
    fields: Vec<Pair>,
    has_store_failed: Cell<bool>,
}

impl LibraryCall {
    pub fn new(
        host: &HostLink,
        stamp: Stamp,
        memory: Rc<RefCell<Memory>>,
        fields: Vec<Pair>,
    ) -> Result<Self> {
        let retain = value_of(&fields, "retain").map(amount::days).transpose()?;
        let idle = Idle::read(value_of(&fields, "idle"))?;
        let (own, has_store_failed) = Default::default();
        Ok(Self { host: host.clone(), stamp, memory, retain, idle, own, fields, has_store_failed })
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        value_of(&self.fields, name)
    }

    /// Also if its value is empty.
    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    pub fn flag(&self, name: &str) -> bool {
        is_set(&self.fields, name)
    }

    pub fn number(&self, name: &str) -> Result<Option<u32>> {
        let parse = |text: &str| {
            text.parse().map_err(|_| refusal(text, &format!("is no value for `{name}`: give a whole number")))
        };
        self.field(name).map(parse).transpose()
    }

    /// What this instance knows of a conversation.
    pub fn remembered(&self, key: &Key) -> RefMut<'_, Remembered> {
        RefMut::map(self.memory.borrow_mut(), |memory| memory.session(key))
    }

    pub fn has_scope(&self) -> bool {
        !self.stamp.session.is_empty() && self.field("scope").is_some()
    }

    /// Where the store has the session. None if it has no id.
    pub fn names(&self) -> Option<(RepositoryName, SessionName)> {
        let repository =
            self.field("scope").map_or(RepositoryName::of_private_sessions(), RepositoryName::of_scope);
        (!self.stamp.session.is_empty()).then(|| (repository, SessionName::of(&self.stamp.session)))
    }

    fn folder_in(&self, store: &Store) -> Option<SessionFolder> {
        self.names().map(|(repository, session)| Repository::named(store, repository, None).session(&session))
    }

    /// None for a session without an id.
    pub async fn own_folder(&self) -> Option<&SessionFolder> {
        if self.own.get().is_none() && self.names().is_some() {
            let folder = self.folder_in(&Store::open(&self.host, self.stamp.now_ms).await)?;
            return Some(self.own.get_or_init(|| folder));
        }
        self.own.get()
    }

    /// Does `work` on the session's folder, for a request that must go on without it. None if it was not done.
    pub async fn try_store<T>(&self, work: impl AsyncFnOnce(&SessionFolder) -> Result<T>) -> Option<T> {
        if self.has_store_failed.get() {
            return None;
        }
        self.log_failure(work(self.own_folder().await?).await).await
    }

    /// As `try_store`, for `work` that changes nothing. It spares an ordinary request the reading of the store's format.
    pub async fn try_look<T>(&self, work: impl AsyncFnOnce(&SessionFolder) -> Result<T>) -> Option<T> {
        if self.has_store_failed.get() {
            return None;
        }
        let own = self.folder_in(&Store::unchecked(&self.host, self.stamp.now_ms))?;
        self.log_failure(work(&own).await).await
    }

    pub async fn try_read<T: DeserializeOwned>(&self, file: &str) -> Option<T> {
        self.try_look(async |own| own.store().read_json(&own.key(file)).await).await?
    }

    /// Writes one of the session's files, where retention will find it. False if that was not done.
    pub async fn save(&self, key: &Key, file: &str, value: &impl Serialize) -> bool {
        let saved = self
            .try_store(async |own| {
                // Another process may have erased the session since this one noted its use.
                own.touch().await?;
                own.store().write_json(&own.key(file), value).await
            })
            .await;
        retention::note_use(self, key).await;
        saved.is_some()
    }

    /// The first failure ends this call's use of the store, whose every answer may take a timeout.
    async fn log_failure<T>(&self, result: Result<T>) -> Option<T> {
        if let Err(problem) = &result {
            self.has_store_failed.set(true);
            self.host.notify(NoticeKind::Warning, notices::without_store(problem)).await;
        }
        result.ok()
    }

    /// Hexadecimal digits that no other call, and no other purpose, has.
    pub fn salt(&self, purpose: &str) -> String {
        digest(&format!("{} {} {purpose}", self.stamp.nonce, self.stamp.now_ms), 8)
    }
}
