//! The repository's recorded sessions, and which of them the user means by the last.

use crate::history::{Position, Source};
use crate::host::problem::Result;
use crate::store::Store;
use crate::store::card::Card;
use crate::store::chain::is_named_by;
use crate::text::one_line;
use crate::text::time::{self, HOUR_MS, MINUTE_MS};
use crate::wit::{Outcome, Pair};

/// Where its process cannot be looked for, a session that was in a turn counts as running for this long.
const PRESUMED_RUNNING_MS: u64 = 2 * MINUTE_MS;
/// After this long, a process with the same id is likelier to be another one.
const LONGEST_STEP_MS: u64 = 6 * HOUR_MS;
/// Two sessions that ran side by side and ended this close together are equally likely to be meant.
const CLOSE_MS: u64 = 30 * MINUTE_MS;
/// A preferred session that ended this long before another may no longer be the one that is meant.
const STALE_MS: u64 = 18 * HOUR_MS;

pub struct Recorded {
    pub card: Card,
    /// The store, as its folder has it.
    pub home: Store,
    pub chain: String,
    pub is_running: bool,
}

impl Recorded {
    /// How a list shows it. Its folder is given if it is not `folder`.
    pub fn entry(&self, folder: &str, now_ms: u64) -> String {
        let Card { session, host, branch, first_prompt, active_ms, .. } = &self.card;
        let mut parts =
            vec![format!("{host} session {}", one_line(session, 120)), time::ago(*active_ms, now_ms)];
        parts.extend(self.is_running.then(|| "running".into()));
        parts.extend((!self.card.is_interactive).then(|| "headless".into()));
        parts.extend(
            branch
                .iter()
                .filter(|branch| *branch != "HEAD")
                .map(|branch| format!("on {}", one_line(branch, 60))),
        );
        parts.extend(
            (self.card.folder != folder)
                .then(|| format!("in {}", one_line(&crate::text::printable(&self.card.folder), 120))),
        );
        parts.join(", ")
            + &first_prompt.as_ref().map_or(String::new(), |prompt| format!(": {}", one_line(prompt, 70)))
    }
}

/// The latest stands first.
pub async fn list(source: Source<'_>) -> Result<Vec<Recorded>> {
    let mut sessions = Vec::new();
    for chain in source.store.repository_chains().await? {
        for card in source.store.cards(&chain).await? {
            let (home, is_running) =
                (source.store.in_folder(&chain.project), is_running(source, &card).await);
            sessions.push(Recorded { card, home, chain: chain.chain.clone(), is_running });
        }
    }
    tiny_sort::stable::sort_by_key(&mut sessions, |session| std::cmp::Reverse(session.card.active_ms));
    Ok(sessions)
}

/// The sessions that the user's `name` stands for.
pub async fn named(source: Source<'_>, name: &str) -> Result<Vec<Recorded>> {
    let mut sessions = list(source).await?;
    let is_whole = sessions.iter().any(|session| session.card.session == name);
    sessions.retain(|session| is_named_by(&session.card.session, name, is_whole));
    // A session that was resumed in another folder has a card in each.
    sessions.dedup_by(|older, newer| older.card.session == newer.card.session);
    Ok(sessions)
}

async fn is_running(source: Source<'_>, card: &Card) -> bool {
    let quiet_ms = source.store.now_ms.saturating_sub(card.active_ms);
    if !card.is_working || quiet_ms > LONGEST_STEP_MS {
        return false;
    }
    let id = card.process.iter().map(|id| Pair { name: "id".into(), value: id.clone() });
    match if card.process.is_some() {
        source.host.extension("find-process", id.collect()).await.ok()
    } else {
        None
    } {
        Some(Outcome::Done) => true,
        Some(Outcome::Missing) => false,
        _ => quiet_ms < PRESUMED_RUNNING_MS,
    }
}

/// The sessions that `take --last` may mean, the likeliest first. With more than one, it must not guess.
pub async fn likely_last(source: Source<'_>) -> Result<Vec<Recorded>> {
    let mut sessions = list(source).await?;
    // The latest session of a chain stands for those that it went on from.
    let mut chains = std::collections::BTreeSet::new();
    sessions.retain(|session| session.card.session != source.session && chains.insert(session.chain.clone()));
    let own = Position::find(source).await?;
    if let Some(at) =
        sessions.iter().position(|session| session.chain == own.chain && session.card.recording.is_none())
    {
        let (head, lineage) = (
            sessions[at].home.head(&sessions[at].card.session).await?,
            source.store.lineage(&own.sources(), usize::MAX).await?,
        );
        if head.is_none_or(|head| lineage.iter().any(|known| known.manifest.id == head.id)) {
            sessions.remove(at);
        }
    }
    let latest_ms = sessions.first().map_or(0, |latest| latest.card.active_ms);
    let preference =
        |session: &Recorded| (!session.home.is_in_same_folder_as(source.store), !session.card.is_interactive);
    tiny_sort::stable::sort_by_key(&mut sessions, preference);
    let Some(best) = sessions.first() else { return Ok(sessions) };
    let (best_preference, Card { started_ms, active_ms, .. }) = (preference(best), best.card.clone());
    sessions.retain(|other| match preference(other) == best_preference {
        true => {
            other.card.active_ms == active_ms
                || (other.card.active_ms > started_ms && other.card.active_ms + CLOSE_MS > active_ms)
        }
        false => {
            other.card.active_ms == latest_ms && latest_ms > active_ms + STALE_MS && other.card.is_interactive
        }
    });
    Ok(sessions)
}
