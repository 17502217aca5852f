//! What a task works with.

use crate::host::Host;
use crate::problem::Result;
use crate::session::{Known, Sessions, Shared, Topic};
use crate::settings::Settings;
use crate::store::Store;
use crate::text::digest;
use crate::wit::{Ability, Audience, NoticeKind, Situation, Stamp};
use std::cell::RefCell;
use std::rc::Rc;

/// All that is at hand before any effect.
#[derive(Clone)]
pub struct Visit {
    pub host: Host,
    pub stamp: Stamp,
    pub session: Shared,
    pub sessions: Rc<RefCell<Sessions>>,
}

impl Visit {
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
}

/// A visit, with the host's present situation, the store and the settings.
pub struct Scene {
    visit: Visit,
    pub situation: Situation,
    pub store: Store,
    pub settings: Settings,
}

impl std::ops::Deref for Scene {
    type Target = Visit;

    fn deref(&self) -> &Visit {
        &self.visit
    }
}

impl Scene {
    pub async fn open(visit: &Visit) -> Result<Self> {
        let situation = visit.host.describe().await?;
        let chosen =
            situation.environment.iter().find(|pair| pair.name == "BATON_PROJECT" && !pair.value.is_empty());
        let store = Store::open(
            &visit.host,
            chosen.map_or(&situation.project, |pair| &pair.value),
            visit.stamp.now_ms,
        )
        .await;
        let mut scene = Self { visit: visit.clone(), situation, store, settings: Settings::default() };
        scene.load_settings().await;
        Ok(scene)
    }

    pub async fn load_settings(&mut self) {
        self.settings = Settings::load(&self.host, &self.store, &self.situation.environment).await;
        let mut session = self.session.borrow_mut();
        session.take_limits(&self.situation.reading);
        session.known = Some(Known {
            audience: self.situation.audience,
            settings: self.settings.clone(),
            shows_status: self.can(Ability::ShowStatus),
            can_move_trigger: self.can(Ability::MoveTrigger),
        });
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.situation.host.abilities.contains(&ability)
    }

    pub fn is_active(&self) -> bool {
        self.session.borrow().active_settings().is_some()
    }

    /// The session runs for the machine's owner, who may change settings and take handoffs.
    pub fn is_owners(&self) -> bool {
        self.sees_project() || self.situation.audience == Audience::Script
    }

    /// The owner is there, and may see every chain of the project.
    pub fn sees_project(&self) -> bool {
        matches!(self.situation.audience, Audience::Interactive | Audience::Shell)
    }

    pub fn is_shell(&self) -> bool {
        self.situation.audience == Audience::Shell
    }

    /// A shell command that names no session acts as the session of its transcript.
    pub fn session_id(&self) -> &str {
        match &self.situation.transcript {
            Some(transcript) if self.stamp.session.is_empty() => &transcript.name,
            _ => &self.stamp.session,
        }
    }

    /// The path at which the user or the agent can open a key.
    pub fn path(&self, key: &str) -> String {
        format!("{}/{key}", self.situation.host.store_path.trim_end_matches(['/', '\\']))
    }
}
