//! What a task works with.

use super::{Caller, Known, reminders};
use crate::history::Source;
use crate::host::problem::Result;
use crate::migration::Migration;
use crate::removal::moving::{move_memory, take_over};
use crate::settings::Settings;
use crate::setup::Facts;
use crate::store::Store;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::journal::{JournalEntry, JournalKind};
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{SessionFolder, SessionName};
use crate::wit::{Ability, Audience, Situation};

const REPOSITORY_ID_DIGITS: usize = 32;
/// Beside those that it needs itself, a session brings along so many of its folder's from before the repository.
const MOVED_AT_ONCE_IN_A_HOST: usize = 8;
const MOVED_AT_ONCE_IN_A_SHELL: usize = 2_000;

/// A caller, with the host's present situation, the settings and its session's folder in the store.
pub struct Workspace {
    caller: Caller,
    pub situation: Situation,
    pub settings: Settings,
    /// A shell command that names no session acts as the session of its transcript.
    pub session_id: String,
    pub own: SessionFolder,
}

impl std::ops::Deref for Workspace {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl Workspace {
    /// Where the store cannot be used, `settings.store_problem` says why, and every effect on it fails.
    pub async fn open(caller: &Caller) -> Result<Self> {
        let mut workspace = Self::open_without_history(caller).await?;
        if workspace.settings.store_problem.is_none()
            && let Err(problem) = Box::pin(workspace.find_history()).await
        {
            workspace.own.repository.store.bar(problem.clone());
            workspace.settings.store_problem = Some(problem);
            workspace.remember_settings();
        }
        workspace.note_own_folder(&workspace.own);
        Ok(workspace)
    }

    /// For a verb that needs only the transcript and the settings. It changes nothing.
    pub async fn open_without_history(caller: &Caller) -> Result<Self> {
        let situation = caller.host.describe().await?;
        let mut store = Store::open(&caller.host, caller.stamp.now_ms).await;
        let settings = Settings::load(&caller.host, &store, &situation).await;
        if let Some(problem) = &settings.store_problem {
            store.bar(problem.clone());
        }
        let session_id = match &situation.transcript {
            Some(transcript) if caller.stamp.session.is_empty() => transcript.name.clone(),
            _ => caller.stamp.session.clone(),
        };
        let repository =
            Repository::named(&store, RepositoryName::of_path(&situation.project), settings.retained_days);
        let own = repository.session(&SessionName::of(&session_id));
        let workspace = Self { caller: caller.clone(), situation, settings, session_id, own };
        workspace.remember_settings();
        Ok(workspace)
    }

    async fn find_history(&mut self) -> Result<()> {
        let Self { situation, settings, .. } = &*self;
        let fresh_id = settings.is_enabled.then(|| self.salt_for("repository", REPOSITORY_ID_DIGITS));
        let repository = Repository::find(self.store(), situation, fresh_id, settings.retained_days).await?;
        self.own = repository.session_with_id(&self.session_id).await?;
        let is_settled = self.session.borrow().settled_in.as_ref() == Some(&repository.name);
        if !is_settled && self.situation.audience != Audience::Subagent && !self.facts().is_unfit() {
            self.gather_history().await?;
            self.session.borrow_mut().settled_in = Some(repository.name);
        }
        reminders::load(&self.own, &self.session).await
    }

    /// Fetches what this session needs from a store of format 1, and from the time before its folder was in a repository.
    async fn gather_history(&self) -> Result<()> {
        let repository = self.repository();
        if let Some(migration) = Migration::begin(repository, &self.settings).await? {
            migration.migrate_session(&self.own).await?;
        }
        if let Some(bare) =
            repository.of_bare_folder(&self.situation).await?.filter(|_| self.settings.is_enabled)
        {
            let limit =
                if self.situation.is_shell() { MOVED_AT_ONCE_IN_A_SHELL } else { MOVED_AT_ONCE_IN_A_HOST };
            if move_memory(&bare, repository, Some(&self.own.name), limit).await?.sessions > 0 {
                self.own.marks_now().await?;
            }
            // A shell's transcript may be another session's.
            if self.settings.records() && self.situation.transcript.is_some() && !self.situation.is_shell() {
                take_over(&bare, &self.own).await?;
            }
        }
        Ok(())
    }

    pub async fn reload_settings(&mut self) {
        self.settings = Settings::load(&self.host, self.store(), &self.situation).await;
        self.own.repository.retained_days = self.settings.retained_days;
        self.remember_settings();
    }

    fn remember_settings(&self) {
        let (situation, mut session) = (&self.situation, self.session.borrow_mut());
        session.take_limits(&situation.reading);
        if session.known.is_none() && !situation.is_shell() {
            // The readings so far went to another process.
            session.gauge.level = session.gauge.read(&situation.reading);
        }
        let is_served = !matches!(situation.audience, Audience::Shell | Audience::Subagent);
        session.known = Some(Known {
            audience: situation.audience,
            is_unfit: self.facts().is_unfit(),
            settings: self.settings.clone(),
            shows_status: situation.can(Ability::ShowStatus),
            compaction: situation.compaction(),
            keeps_reminders: is_served && self.settings.is_enabled && self.facts().too_old().is_none(),
        });
    }

    pub fn repository(&self) -> &Repository {
        &self.own.repository
    }

    pub fn store(&self) -> &Store {
        self.own.store()
    }

    pub fn facts(&self) -> Facts<'_> {
        Facts::own(&self.situation.host)
    }

    pub fn is_active(&self) -> bool {
        self.session.borrow().active_settings().is_some()
    }

    pub fn source(&self) -> Source<'_> {
        let Self { situation, settings, own, .. } = self;
        Source { host: &self.host, situation, settings, session: &self.session_id, own }
    }

    /// The latest handoff with a brief that this session has made or goes on from.
    pub async fn last_handoff(&self) -> Result<Option<Handoff>> {
        let state = self.own.state().await?;
        Ok(self.repository().handoffs_up_to(state.last_handoff, 1).await?.pop())
    }

    /// The journal explains what Baton did, and is no part of that: a failure to write it stops nothing.
    pub async fn journal(&self, kind: JournalKind, handoff: Option<&HandoffId>, detail: &str) {
        let (at_ms, session) = (self.stamp.now_ms, self.session_id.clone());
        let event = JournalEntry { at_ms, kind, session, handoff: handoff.cloned(), detail: detail.into() };
        _ = self.repository().add_event(&event, &self.salt(6)).await;
    }

    /// For a step whose failure must not stop what it is part of, and which a later event makes good.
    pub async fn journal_failure(&self, result: Result<()>) {
        if let Err(problem) = result {
            self.journal(JournalKind::Failed, None, &problem.to_string()).await;
        }
    }
}
