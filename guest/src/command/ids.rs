//! What an id that the user typed stands for. What a session may not see is refused as what does not exist.

use super::sessions::choices;
use crate::history::{Source, links};
use crate::host::problem::{Problem, Result};
use crate::memory::sessions::{self, Recorded};
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::repository::Repository;

pub enum Named {
    Handoff(Box<Handoff>),
    Session(Box<Recorded>),
}

pub fn unknown() -> Problem {
    Problem::new("no handoff or session here has that id: `/baton log` and `/baton sessions` list them")
}

pub async fn find(source: Source<'_>, repository: &Repository, name: &str) -> Result<Option<Named>> {
    if let Some(id) = HandoffId::parse(&name.to_ascii_lowercase())
        && let Some(handoff) = links::find(repository, &id).await?
        && may_see(source, &handoff).await?
        && repository.session(&handoff.own.session).is_retained().await?
    {
        return Ok(Some(Named::Handoff(handoff.into())));
    }
    Ok(only_one(sessions::named(source, repository, name).await?)?
        .map(|session| Named::Session(session.into())))
}

/// As `find`, but a shell also finds another repository's session. In a host the reply may reach the model.
pub async fn find_anywhere(source: Source<'_>, name: &str) -> Result<Option<Named>> {
    let here = &source.own.repository;
    let found = find(source, here, name).await?;
    if found.is_some() || !source.situation.is_shell() {
        return Ok(found);
    }
    let mut sessions = Vec::new();
    for other in here.all().await?.iter().filter(|other| other.name != here.name) {
        sessions.extend(sessions::named(source, other, name).await?);
    }
    // A session that was resumed in another repository is in both.
    sessions.dedup_by(|one, other| one.folder.name == other.folder.name);
    Ok(only_one(sessions)?.map(|session| Named::Session(session.into())))
}

pub fn only_one(mut sessions: Vec<Recorded>) -> Result<Option<Recorded>> {
    if sessions.len() > 1 {
        let choices = choices(&sessions);
        return Err(Problem::new(format!("several sessions' ids start so. Give more of one:{choices}")));
    }
    Ok(sessions.pop())
}

async fn may_see(source: Source<'_>, handoff: &Handoff) -> Result<bool> {
    let is_shared = source.situation.runs_for_owner() && handoff.details.is_none();
    if source.situation.is_owner_present() || is_shared || handoff.own.session == source.own.name {
        return Ok(true);
    }
    Ok(source.own.state().await?.links.iter().any(|link| link.session == handoff.own.session))
}
