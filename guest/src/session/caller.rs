//! What a task has before it has asked the host for anything.

use super::{Recorder, Sessions, Shared, Topic};
use crate::host::HostLink;
use crate::store::session::SessionFolder;
use crate::text::digest;
use crate::wit::{NoticeKind, Stamp};
use std::cell::RefCell;
use std::rc::Rc;

/// The host and the session that an event comes from. It is at hand before any effect.
#[derive(Clone)]
pub struct Caller {
    pub host: HostLink,
    pub stamp: Stamp,
    pub session: Shared,
    pub sessions: Rc<RefCell<Sessions>>,
    /// The session's folder, once this task has found it.
    own: Rc<RefCell<Option<SessionFolder>>>,
}

impl Caller {
    pub fn new(host: HostLink, stamp: Stamp, session: Shared, sessions: Rc<RefCell<Sessions>>) -> Self {
        Self { host, stamp, session, sessions, own: Rc::default() }
    }

    pub(super) fn note_own_folder(&self, own: &SessionFolder) {
        self.own.replace(Some(own.clone()));
    }

    pub(super) fn own_folder(&self) -> Option<SessionFolder> {
        self.own.borrow().clone()
    }

    pub async fn tell_once(&self, topic: Topic<'_>, kind: NoticeKind, text: &str) {
        let is_news = self.session.borrow_mut().is_news(&topic);
        if is_news {
            self.host.notify(kind, text.into()).await;
        }
    }

    /// Up to 64 hexadecimal digits that no other event has.
    pub fn salt(&self, digits: usize) -> String {
        self.salt_for("", digits)
    }

    /// As `salt`, and different for each purpose.
    pub fn salt_for(&self, purpose: &str, digits: usize) -> String {
        digest(&format!("{} {} {}{purpose}", self.stamp.nonce, self.stamp.now_ms, self.stamp.session), digits)
    }

    pub fn wall(&self) -> Option<u32> {
        self.session.borrow().gauge.wall()
    }

    pub fn recorder(&self) -> Rc<Recorder> {
        self.session.borrow().recorder.clone()
    }
}
