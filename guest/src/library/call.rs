//! What one call of the library works with.

use super::Memory;
use crate::host::Host;
use crate::host::problem::Result;
use crate::host::situation::{is_set, value_of};
use crate::settings::amount::{self, refusal};
use crate::store::Store;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{SessionFolder, SessionName};
use crate::text::digest;
use crate::wit::{NoticeKind, Pair, Stamp};
use crate::wording::notices;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub struct Call {
    pub host: Host,
    pub stamp: Stamp,
    pub memory: Rc<RefCell<Memory>>,
    /// The days for which the application wants sessions kept, if it has said. None inside stands for ever.
    pub retain: Option<Option<u64>>,
    own: Option<SessionFolder>,
    fields: Vec<Pair>,
    has_store_failed: Cell<bool>,
}

impl Call {
    pub async fn new(
        host: &Host,
        stamp: Stamp,
        memory: Rc<RefCell<Memory>>,
        fields: Vec<Pair>,
    ) -> Result<Self> {
        let retain = value_of(&fields, "retain").map(amount::days).transpose()?;
        let mut own = None;
        if !stamp.session.is_empty() {
            let name = value_of(&fields, "scope")
                .map_or(RepositoryName::of_private_sessions(), RepositoryName::of_scope);
            let repository = Repository::named(&Store::open(host, stamp.now_ms).await, name, None);
            own = Some(repository.session(&SessionName::of(&stamp.session)));
        }
        Ok(Self {
            host: host.clone(),
            stamp,
            memory,
            retain,
            own,
            fields,
            has_store_failed: Cell::new(false),
        })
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

    /// None for a session without an id.
    pub fn own_folder(&self) -> Option<&SessionFolder> {
        self.own.as_ref()
    }

    pub fn has_scope(&self) -> bool {
        self.own.is_some() && self.field("scope").is_some()
    }

    /// Does `work` on the session's folder, for a request that must go on without it. None if it was not done.
    ///
    /// The first failure is logged and ends this call's use of the store, whose every answer may take a timeout.
    pub async fn try_store<T>(&self, work: impl AsyncFnOnce(&SessionFolder) -> Result<T>) -> Option<T> {
        let own = self.own.as_ref().filter(|_| !self.has_store_failed.get())?;
        match work(own).await {
            Ok(value) => Some(value),
            Err(problem) => {
                self.has_store_failed.set(true);
                self.host.notify(NoticeKind::Warning, notices::without_store(&problem)).await;
                None
            }
        }
    }

    /// Hexadecimal digits that no other call, and no other purpose, has.
    pub fn salt(&self, purpose: &str) -> String {
        digest(&format!("{} {} {purpose}", self.stamp.nonce, self.stamp.now_ms), 8)
    }
}
