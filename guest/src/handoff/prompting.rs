//! Sends a prompt in the user's place, or leaves it in their prompt box.

use crate::host::HostLink;
use crate::wit::{Ability, Effect, Plain, Situation};
use crate::wording::notices;

/// Starts a turn or, failing that, leaves the prompt with the user. Returns what to tell them.
pub async fn submit(host: &HostLink, situation: &Situation, prompt: String) -> String {
    if host.act(Effect::Submit(Plain { text: prompt.clone() })).await.is_ok() {
        return String::new();
    }
    draft(host, situation, &prompt).await;
    notices::send_by_hand(&prompt)
}

/// This is only a convenience, since the notice that follows gives the same text.
pub async fn draft(host: &HostLink, situation: &Situation, text: &str) {
    if situation.can(Ability::Draft) {
        host.suggest(Effect::Draft(Plain { text: text.into() })).await;
    }
}
