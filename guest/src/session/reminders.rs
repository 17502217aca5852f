//! What a session has been told and asked for. Some hosts start a process for each event, so it is kept in the store.

use super::{Caller, Session, Shared, Workspace};
use crate::host::problem::Result;
use crate::store::marks::Mark;
use crate::store::session::SessionFolder;
use crate::text::fingerprint;
use serde::{Deserialize, Serialize};

const MAX_TOLD: usize = 32;

/// It holds no text.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reminders {
    told: Vec<u64>,
    /// The one-time id with which the agent was asked for its note.
    pub note_id: Option<String>,
    /// How many more prompts will ask for the receipt. None once it is confirmed, or if none is due.
    pub receipt: Option<u8>,
}

/// Something that the user is told once, until it has passed.
pub enum Topic<'a> {
    Warning,
    Weight,
    /// Each process tells of this anew, since the store is the likeliest cause.
    Failure,
    Text(&'a str),
}

impl Topic<'_> {
    fn key(&self) -> Option<u64> {
        match self {
            Self::Warning => Some(0),
            Self::Weight => Some(1),
            Self::Failure => None,
            Self::Text(text) => Some(fingerprint(text)),
        }
    }
}

impl Session {
    /// True the first time that it is asked of a topic.
    pub fn is_news(&mut self, topic: &Topic) -> bool {
        let Some(key) = topic.key() else { return !std::mem::replace(&mut self.has_told_failure, true) };
        let told = &mut self.reminders.told;
        let is_news = !told.contains(&key);
        if is_news {
            told.push(key);
            told.drain(..told.len().saturating_sub(MAX_TOLD));
        }
        is_news
    }

    pub fn allow_again(&mut self, topic: &Topic) {
        match topic.key() {
            Some(key) => self.reminders.told.retain(|told| *told != key),
            None => self.has_told_failure = false,
        }
    }
}

/// Reads them, if this is the session's first event in this process.
pub(super) async fn load(own: &SessionFolder, session: &Shared) -> Result<()> {
    if session.borrow().stored_reminders.is_some() {
        return Ok(());
    }
    let stored: Reminders = match own.marks().await?.contains(&Mark::Reminders) {
        true => own.store().read_json(&own.mark_key(&Mark::Reminders)).await?.unwrap_or_default(),
        false => Reminders::default(),
    };
    let mut session = session.borrow_mut();
    if session.reminders == Reminders::default() {
        session.reminders = stored.clone();
    }
    session.stored_reminders = Some(stored);
    Ok(())
}

/// Ends every event. If they cannot be saved, the next event tries again.
pub async fn save(caller: &Caller) {
    let is_changed = {
        let session = caller.session.borrow();
        let is_kept = session.known.as_ref().is_some_and(|known| known.keeps_reminders);
        is_kept && session.stored_reminders.as_ref().is_some_and(|stored| *stored != session.reminders)
    };
    if !is_changed {
        return;
    }
    let own = match caller.own_folder() {
        Some(own) => own,
        None => match Workspace::open(caller).await {
            Ok(workspace) => workspace.own,
            Err(_session_is_gone) => return,
        },
    };
    let Err(problem) = save_in(&own, &caller.session).await else { return };
    let is_first_failure = caller.session.borrow_mut().is_news(&Topic::Text("unsaved reminders"));
    if is_first_failure && let Ok(workspace) = Workspace::open(caller).await {
        workspace.journal_failure(Err(problem)).await;
    }
}

pub async fn save_in(own: &SessionFolder, session: &Shared) -> Result<()> {
    let reminders = session.borrow().reminders.clone();
    if session.borrow().stored_reminders.as_ref() == Some(&reminders) {
        return Ok(());
    }
    own.touch().await?;
    own.store().write_json(&own.mark_key(&Mark::Reminders), &reminders).await?;
    session.borrow_mut().stored_reminders = Some(reminders);
    Ok(())
}
