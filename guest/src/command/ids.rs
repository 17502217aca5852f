//! What an id that the user typed stands for. What a session may not see is refused as what does not exist.

use super::sessions::listing;
use crate::history::{Source, links};
use crate::host::problem::{Problem, Result};
use crate::memory::sessions::{self, Recorded};
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::repository::Repository;

const MAX_CHOICES_LISTED: usize = 5;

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
    let mut sessions = sessions::named(source, repository, name).await?;
    if sessions.len() > 1 {
        let choices = listing(&sessions[..sessions.len().min(MAX_CHOICES_LISTED)], sessions.len());
        return Err(Problem::new(format!("several sessions' ids start so. Give more of one:{choices}")));
    }
    Ok(sessions.pop().map(|session| Named::Session(session.into())))
}

async fn may_see(source: Source<'_>, handoff: &Handoff) -> Result<bool> {
    let is_shared = source.situation.is_owners() && handoff.details.is_none();
    if source.situation.sees_project() || is_shared || handoff.own.session == source.own.name {
        return Ok(true);
    }
    Ok(source.own.state().await?.links.iter().any(|link| link.session == handoff.own.session))
}
