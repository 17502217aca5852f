//! How one session comes to continue another. It gets links and the pins, and nothing moves.

use super::head::Head;
use super::keep_card;
use super::{Source, fork_points};
use crate::host::problem::Result;
use crate::log::Offset;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::marks::Mark;
use crate::store::repository::Repository;
use crate::store::session::{Access, Arrival, Link, SessionFolder, SessionName, SessionState, join_links};
use crate::transcript::event::Resumption;

/// A recorded session as it stands, or as it stood at `end`, in the form of a handoff that need not be stored.
pub async fn as_handoff(folder: &SessionFolder, end: Option<Offset>) -> Result<Option<Handoff>> {
    let Some(head) = Head::read(folder, Access::Shared).await?.filter(|head| !head.card.is_gateway) else {
        return Ok(None);
    };
    let (mut state, mut own) = (folder.state().await?, head.link(&folder.name, Access::Shared));
    if let Some(end) = end.filter(|end| *end < own.end) {
        own.end = end;
        own.turns.retain(|start| start.offset < end);
    }
    // What a handoff gave that session from a private log is not for whoever takes it.
    for link in state.links.iter_mut().filter(|link| link.access == Access::Private) {
        *link = match Head::read(&folder.repository.session(&link.session), Access::Shared).await? {
            Some(shared) => shared.link_as_far_as(link),
            None => Link { access: Access::Shared, ..link.clone() },
        };
    }
    let number = state.next_handoff_number();
    Ok(Some(Handoff {
        id: HandoffId::at(&folder.name, number, own.end),
        previous: state.last_handoff,
        at_ms: head.card.active_ms,
        session: head.card.session,
        host: head.card.host,
        folder: head.card.folder_name,
        first_session: state.first_session.unwrap_or(folder.name.clone()),
        own,
        links: state.links,
        skipped_lines: head.card.skipped_lines,
        details: None,
    }))
}

/// The handoff that an id stands for, stored or not.
pub async fn find(repository: &Repository, id: &HandoffId) -> Result<Option<Handoff>> {
    if let Some(end) = id.offset() {
        return as_handoff(&repository.session(&id.session()), Some(end)).await;
    }
    let Some(handoff) = repository.handoff(id).await? else { return Ok(None) };
    without_rewound(handoff, repository).await.map(Some)
}

/// A stored handoff, without the turns that its writer has rewound since.
pub async fn without_rewound(mut handoff: Handoff, repository: &Repository) -> Result<Handoff> {
    let writer = repository.session(&handoff.own.session);
    // While recording is off, only the private log learns of a rewind.
    let logs: &[Access] = match handoff.own.access {
        Access::Shared => &[Access::Shared],
        Access::Private => &[Access::Shared, Access::Private],
    };
    for access in logs {
        if let Some(head) = Head::read(&writer, *access).await? {
            handoff.own.rewound.add(&head.card.rewound);
        }
    }
    Ok(handoff)
}

/// A session's taking up of a handoff.
pub struct Taking<'a> {
    pub handoff: &'a Handoff,
    pub at_ms: u64,
    /// The session has had no prompt yet.
    pub is_first: bool,
    /// The handoff itself opened the session, which so may search all that its parent could.
    pub is_successor: bool,
    pub resumption: Resumption,
}

impl Taking<'_> {
    pub fn apply(self, state: &mut SessionState, own: &SessionName) {
        let links = self.handoff.all_links().into_iter().filter(|link| link.session != *own);
        join_links(&mut state.links, links.map(|link| self.as_taken(link)));
        let Self { handoff, at_ms, is_first, resumption, .. } = self;
        state.arrivals.push(Arrival { handoff: handoff.id.clone(), at_ms, is_first, resumption });
        state.first_session = Some(handoff.first_session.clone());
        state.last_handoff = Some(handoff.id.clone());
    }

    fn as_taken(&self, mut link: Link) -> Link {
        // What was taken comes before all that follows the take, whatever the other host's clock said.
        link.turns.iter_mut().for_each(|start| start.at_ms = start.at_ms.min(self.at_ms));
        link.is_searchable &= self.is_successor || link.access == Access::Shared;
        link
    }

    /// The sources learn of the link first, so that erasing one of them finds all that quotes it.
    pub async fn save(self, source: Source<'_>) -> Result<SessionState> {
        let (own, handoff) = (source.own, self.handoff);
        own.touch().await?;
        for link in handoff.all_links().iter().filter(|link| link.session != own.name) {
            let earlier = own.repository.session(&link.session);
            if earlier.last_used_day().await?.is_some() {
                earlier.add_mark(Mark::ContinuedBy(own.name.clone())).await?;
                earlier.touch_if_held().await?;
            }
        }
        let mut pins = own.repository.session(&handoff.own.session).pins().read().await?;
        pins.retain(|pin| handoff.carries(pin));
        own.copy_pins(&pins).await?;
        if own.matters_to_forks().await? {
            fork_points::announce_recorded_starts(own).await?;
        }
        let state = own.change_state(|state| self.apply(state, &own.name)).await?;
        keep_card(source, |card| card.first_session.clone_from(&state.first_session)).await?;
        Ok(state)
    }
}
