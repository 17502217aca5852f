//! Which host the work could go on in, and what can be passed to it.

use super::hosts::{HOSTS, KnownHost};
use super::sign::Sign;
use crate::store::Store;

/// Of the hosts beside this one, that in which Baton ran last. None if it has run in none, since inside a host
/// Baton cannot see which others are installed.
pub async fn other_host(store: &Store, here: &str) -> Option<&'static KnownHost> {
    let mut best = (None, None);
    for host in HOSTS.iter().filter(|host| host.name != here) {
        let ran_ms = Sign::read(store, host.name).await.map(|sign| sign.at_ms);
        if ran_ms > best.0 {
            best = (ran_ms, Some(host));
        }
    }
    best.1
}

/// Whether a shell and every host take this id as it stands. OpenCode runs parts of a command's line in a shell.
pub fn is_plain_id(id: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "._:/-".contains(c);
    !id.is_empty() && !id.starts_with('-') && id.chars().all(is_plain)
}
