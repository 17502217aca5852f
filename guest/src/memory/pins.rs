//! Puts pins before the model at once, and shows the user each new pin of the project.

use crate::brief::{disarm, quote};
use crate::history::Source;
use crate::host::problem::Result;
use crate::store::pins::{Pin, Scope};
use crate::text::{one_line, width};
use crate::wit::{Ability, Audience, NoticeKind};
use crate::wording::{self, notices};

/// The project's pins and then the chain's, each once. A gateway's chat gets none of the project's.
pub async fn in_force(source: Source<'_>, chain: &str) -> Result<Vec<Pin>> {
    let mut pins =
        if source.situation.is_owners() { source.store.pins(Scope::Project).await? } else { Vec::new() };
    let own = source.store.pins(Scope::Chain(chain)).await?;
    pins.extend(
        own.into_iter().filter(|pin| pins.iter().all(|wider| wider.text != pin.text)).collect::<Vec<_>>(),
    );
    Ok(pins)
}

/// Injects the pins that this session's model has not been given. Returns whether there were any.
pub async fn give_new(source: Source<'_>, chain: &str) -> Result<bool> {
    let Source { store, situation, session, host } = source;
    let pins = in_force(source, chain).await?;
    if pins.is_empty() || !situation.can(Ability::Inject) || situation.is_shell() {
        return Ok(false);
    }
    let mut given = store.given_pins(chain, session).await?;
    let mut text = wording::NEW_PINS.to_owned();
    // What does not fit goes with the next prompt.
    let limit = situation.host.inject_limit.map_or(usize::MAX, |limit| limit as usize);
    for pin in pins.iter().filter(|pin| !given.contains(&pin.mark())).collect::<Vec<_>>() {
        let line = disarm(&quote("\n- ", &pin.text));
        if width(&text) + width(&line) <= limit {
            text += &line;
            given.push(pin.mark());
        }
    }
    if text == wording::NEW_PINS {
        return Ok(false);
    }
    host.inject(text).await?;
    store.set_given_pins(chain, session, &given).await?;
    Ok(true)
}

/// A session that starts from a brief has the pins in it.
pub async fn note_given(source: Source<'_>, chain: &str) -> Result<()> {
    let marks: Vec<u64> = in_force(source, chain).await?.iter().map(Pin::mark).collect();
    if marks.is_empty() { Ok(()) } else { source.store.set_given_pins(chain, source.session, &marks).await }
}

/// An agent's shell could set a project's pin, so the user is shown each one, once.
pub async fn show_new(source: Source<'_>) -> Result<()> {
    if !source.situation.is_owners() {
        return Ok(());
    }
    // A script may show no notice, so only a session on screen settles it.
    let new = source.store.unshown_pins(source.situation.audience == Audience::Interactive).await?;
    if !new.is_empty() {
        let texts: Vec<String> = new.iter().map(|pin| one_line(&pin.text, usize::MAX)).collect();
        source.host.notify(NoticeKind::Warning, notices::new_project_pins(&texts)).await;
    }
    Ok(())
}
