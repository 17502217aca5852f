//! Puts pins before the model at once, and shows the user each new pin of the project.

use crate::brief::{disarm, quote};
use crate::history::Source;
use crate::host::problem::Result;
use crate::session::{Topic, Workspace};
use crate::store::pins::Pin;
use crate::store::session::SessionFolder;
use crate::text::{one_line, width};
use crate::wit::{Ability, Audience, NoticeKind, Situation};
use crate::wording::{self, notices};

/// The project's pins and then the session's, each once. A gateway's chat gets none of the project's.
pub async fn in_force(situation: &Situation, session: &SessionFolder) -> Result<Vec<Pin>> {
    let mut pins = if situation.is_owners() { session.repository.pins().read().await? } else { Vec::new() };
    let mut own = session.pins().read().await?;
    own.retain(|pin| pins.iter().all(|wider| wider.text != pin.text));
    pins.append(&mut own);
    Ok(pins)
}

/// Injects the pins that are not among those `given`. Returns whether there were any.
pub async fn give_new(source: Source<'_>, given: &[String]) -> Result<bool> {
    let Source { situation, host, own, .. } = source;
    if !situation.can(Ability::Inject) || situation.is_shell() {
        return Ok(false);
    }
    let (mut text, mut names) = (wording::NEW_PINS.to_owned(), Vec::new());
    // What does not fit goes with the next prompt.
    let limit = situation.host.inject_limit.map_or(usize::MAX, |limit| limit as usize);
    for pin in in_force(situation, own).await?.into_iter().filter(|pin| !given.contains(&pin.name)) {
        let line = disarm(&quote("\n- ", &pin.text));
        if width(&text) + width(&line) <= limit {
            text += &line;
            names.push(pin.name);
        }
    }
    if names.is_empty() {
        return Ok(false);
    }
    host.inject(text).await?;
    note_given(own, &names).await.map(|()| true)
}

/// The session's model has had these pins too.
pub async fn note_given(session: &SessionFolder, names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    session.touch().await?;
    session.change_state(|state| state.given_pins.extend_from_slice(names)).await.map(drop)
}

/// The session's model has a new context, which holds these pins and no others.
pub async fn note_context_replaced(session: &SessionFolder, names: &[String]) -> Result<()> {
    if session.state().await?.given_pins == names {
        return Ok(());
    }
    session.touch().await?;
    session.change_state(|state| state.given_pins = names.into()).await.map(drop)
}

/// An agent's shell could set a project's pin, so the user is shown each one, once.
pub async fn show_new(workspace: &Workspace) -> Result<()> {
    let source = workspace.source();
    if !source.situation.is_owners() {
        return Ok(());
    }
    let repository = &source.own.repository;
    let new = repository.unshown(repository.pins().read().await?).await?;
    if new.is_empty() {
        return Ok(());
    }
    let texts: Vec<String> = new.iter().map(|pin| one_line(&pin.text, usize::MAX)).collect();
    let notice = notices::new_project_pins(&texts);
    // A script may show no notice, so only a session on screen settles it for the others.
    if source.situation.audience != Audience::Interactive {
        workspace.tell_once(Topic::Text(&notice), NoticeKind::Warning, &notice).await;
        return Ok(());
    }
    source.host.notify(NoticeKind::Warning, notice).await;
    for pin in &new {
        repository.set_shown(pin, true).await?;
    }
    Ok(())
}
