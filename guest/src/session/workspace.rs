//! What a task works with.

use super::{Known, Sessions, Shared, Topic};
use crate::history::Source;
use crate::host::Host;
use crate::host::problem::Result;
use crate::host::situation::{is_set, value_of};
use crate::settings::Settings;
use crate::setup::Facts;
use crate::store::Store;
use crate::text::digest;
use crate::transcript::{self, cursor};
use crate::wit::{Ability, NoticeKind, Situation, Stamp};
use std::cell::RefCell;
use std::rc::Rc;

const HEADER_BYTES: u32 = 64 << 10;

/// The host and the session that an event comes from. It is at hand before any effect.
#[derive(Clone)]
pub struct Caller {
    pub host: Host,
    pub stamp: Stamp,
    pub session: Shared,
    pub sessions: Rc<RefCell<Sessions>>,
}

impl Caller {
    pub async fn tell_once(&self, topic: Topic<'_>, kind: NoticeKind, text: &str) {
        let is_news = self.session.borrow_mut().is_news(&topic);
        if is_news {
            self.host.notify(kind, text.into()).await;
        }
    }

    /// Up to 64 hexadecimal digits that no other event has.
    pub fn salt(&self, digits: usize) -> String {
        digest(&format!("{} {} {}", self.stamp.nonce, self.stamp.now_ms, self.stamp.session), digits)
    }

    pub fn wall(&self) -> Option<u32> {
        self.session.borrow().gauge.wall()
    }
}

/// A caller, with the host's present situation, the store and the settings.
pub struct Workspace {
    caller: Caller,
    pub situation: Situation,
    pub store: Store,
    pub settings: Settings,
    /// A shell command that names no session acts as the session of its transcript.
    pub session_id: String,
}

impl std::ops::Deref for Workspace {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Workspace {
    pub async fn open(caller: &Caller) -> Result<Self> {
        let situation = caller.host.describe().await?;
        let chosen = value_of(&situation.environment, "BATON_PROJECT");
        let project = chosen.unwrap_or(&situation.project);
        let repository = chosen.or(value_of(&situation.extra, "repository")).unwrap_or(project);
        let store = Store::open(&caller.host, project, repository, caller.stamp.now_ms).await;
        let session_id = match &situation.transcript {
            Some(transcript) if caller.stamp.session.is_empty() => transcript.name.clone(),
            _ => caller.stamp.session.clone(),
        };
        let mut workspace =
            Self { caller: caller.clone(), situation, store, settings: Settings::default(), session_id };
        workspace.load_settings().await;
        Ok(workspace)
    }

    pub async fn load_settings(&mut self) {
        self.settings = Settings::load(&self.host, &self.store, &self.situation.environment).await;
        let mut session = self.session.borrow_mut();
        session.take_limits(&self.situation.reading);
        session.known = Some(Known {
            audience: self.situation.audience,
            is_unfit: self.facts().is_unfit(),
            settings: self.settings.clone(),
            shows_status: self.situation.can(Ability::ShowStatus),
            can_move_trigger: self.situation.can(Ability::MoveTrigger),
            holds_compaction: is_set(&self.situation.host.extra, "holds-compaction"),
        });
    }

    /// Where no session is named, takes the host's own id for the transcript, if the store has its pins or chain.
    pub async fn identify_transcript(&mut self) -> Result<()> {
        let Some(transcript) = self.situation.transcript.as_ref().filter(|_| self.stamp.session.is_empty())
        else {
            return Ok(());
        };
        let file_name = transcript.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let (header, ..) = cursor::read(&self.host, 0, HEADER_BYTES).await?;
        // A forked session's rows may keep its parent's id, while its file is named for its own.
        let named = transcript::session_in_name(file_name).map(Into::into);
        for id in named.into_iter().chain(transcript::session_id(&header)) {
            if self.store.knows(&id).await? {
                self.session_id = id;
                break;
            }
        }
        Ok(())
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::own(&self.situation.host)
    }

    pub fn is_active(&self) -> bool {
        self.session.borrow().active_settings().is_some()
    }

    pub fn source(&self) -> Source<'_> {
        Source { host: &self.host, store: &self.store, situation: &self.situation, session: &self.session_id }
    }
}
