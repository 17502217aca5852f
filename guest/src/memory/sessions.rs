//! The repository's recorded sessions, what the user calls them, and which of them they mean by the last.

use crate::history::head::Head;
use crate::history::{Card, Source};
use crate::host::extensions::OtherEffect;
use crate::host::problem::Result;
use crate::index::Index;
use crate::index::table::{Flag, MIN_PREFIX, Row};
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionFolder, is_from_file};
use crate::text::one_line;
use crate::text::time::{self, HOUR_MS, MINUTE_MS};
use crate::wit::Outcome;
use rustc_hash::FxHashMap;

/// Where its process cannot be looked for, a session that was in a turn counts as running for this long.
const PRESUMED_RUNNING_MS: u64 = 2 * MINUTE_MS;
/// After this long, a process with the same id is likelier to be another one.
const LONGEST_STEP_MS: u64 = 6 * HOUR_MS;
/// Two sessions that ran side by side and ended this close together are equally likely to be meant.
const CLOSE_MS: u64 = 30 * MINUTE_MS;
/// A preferred session that ended this long before another may no longer be the one that is meant.
const STALE_MS: u64 = 18 * HOUR_MS;
/// No host's ids are this short, so such an id is a name that somebody chose.
const MAX_WHOLE_ID: usize = 12;
/// `take --last` looks at so many of the latest sessions, and as many of this folder's.
const CANDIDATES: usize = 10;
/// How many sessions that the index has not caught up with are read.
const MAX_UNINDEXED_IN_A_HOST: usize = 64;
const MAX_UNINDEXED_IN_A_SHELL: usize = 10_000;

pub struct Recorded {
    pub folder: SessionFolder,
    pub card: Card,
    /// The shortest start of its id that no other session's has.
    pub short_id: String,
    pub is_running: bool,
}

impl Recorded {
    pub async fn new(source: Source<'_>, folder: SessionFolder, card: Card, short_id: &str) -> Self {
        Self { is_running: is_running(source, &card).await, folder, card, short_id: short_id.into() }
    }

    /// How a list shows it. Its folder is given if it is not the working folder.
    pub fn entry(&self) -> String {
        let (Card { host, branch, first_prompt, active_ms, folder, .. }, repository) =
            (&self.card, &self.folder.repository);
        let mut parts = vec![
            format!("{} session {}", one_line(host, 40), one_line(&self.short_id, 120)),
            time::ago(*active_ms, repository.store.now_ms),
        ];
        let remarks = [
            (self.is_running, "running"),
            (is_from_file(&self.card.session), "from a file"),
            (self.card.is_gateway, "a gateway's chat"),
            (!self.card.is_interactive && !self.card.is_gateway, "headless"),
            (self.card.has_gaps && self.card.has_text, "recorded in part"),
            (
                !self.card.has_text && self.card.private_bytes > 0 && !self.card.is_gateway,
                "stored only for its own handoffs",
            ),
        ];
        parts.extend(remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.to_string()));
        if let Some(branch) = branch.as_ref().filter(|branch| *branch != "HEAD") {
            parts.push(format!("on {}", one_line(branch, 60)));
        }
        if !repository.is_here(&self.card.folder_name) && !folder.is_empty() {
            parts.push(format!("in {}", one_line(&crate::text::printable(folder), 120)));
        }
        parts.join(", ")
            + &first_prompt.as_ref().map_or(String::new(), |prompt| format!(": {}", one_line(prompt, 70)))
    }
}

pub async fn index(source: Source<'_>, repository: &Repository) -> Result<Index> {
    Index::read(
        repository,
        if source.situation.is_shell() { MAX_UNINDEXED_IN_A_SHELL } else { MAX_UNINDEXED_IN_A_HOST },
    )
    .await
}

/// Whether the user's `name` stands for this id. Where no id `is_whole` in it, a long enough start will do.
pub fn is_named_by(id: &str, name: &str, is_whole: bool) -> bool {
    if is_whole { id == name } else { name.len() >= MIN_PREFIX && id.starts_with(name) }
}

/// The shortest start of each of `ids` that no other in these indexes shares. A name, or a file's path, stays whole.
pub fn short_ids<'a>(ids: &[&'a str], indexes: &[&Index]) -> Vec<&'a str> {
    let mut alike: Vec<&str> = indexes.iter().flat_map(|index| index.ids_like(ids)).collect();
    alike.sort_unstable();
    let short = |id: &&'a str| {
        if id.len() <= MAX_WHOLE_ID || id.contains(['/', '\\', ' ']) {
            return *id;
        }
        let (before, after) =
            (alike.partition_point(|other| other < id), alike.partition_point(|other| other <= id));
        let neighbours = alike[..before].last().into_iter().chain(alike.get(after));
        let shared =
            |other: &&str| id.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
        &id[..id.ceil_char_boundary(neighbours.map(|other| shared(other) + 1).fold(MIN_PREFIX, usize::max))]
    };
    ids.iter().map(short).collect()
}

/// The sessions of these rows, with ids that are distinct within `all`.
pub async fn read(
    source: Source<'_>,
    index: &Index,
    rows: &[Row<'_>],
    all: &[&Index],
) -> Result<Vec<Recorded>> {
    let ids: Vec<&str> = rows.iter().map(Row::id).collect();
    let short_ids = short_ids(&ids, all);
    let mut sessions = Vec::new();
    for ((row, card), short_id) in rows.iter().zip(index.cards(rows).await?).zip(short_ids) {
        if let Some(card) = card {
            sessions.push(Recorded::new(source, index.repository.session(&row.name()), card, short_id).await);
        }
    }
    Ok(sessions)
}

/// The sessions of a repository that the user's `name` stands for. Only the owner at a prompt sees a gateway's.
pub async fn named(source: Source<'_>, repository: &Repository, name: &str) -> Result<Vec<Recorded>> {
    let folder = repository.session_with_id(name).await?;
    let mut sessions = match Head::read(&folder, Access::Shared).await? {
        Some(Head { card, .. }) if folder.is_retained().await? => {
            vec![Recorded::new(source, folder, card, name).await]
        }
        _ if name.len() < MIN_PREFIX || !source.situation.runs_for_owner() => Vec::new(),
        _ => {
            let index = index(source, repository).await?;
            let mut rows = index.sessions();
            rows.retain(|row| is_named_by(row.id(), name, false));
            rows.truncate(2 * CANDIDATES);
            read(source, &index, &rows, &[&index]).await?
        }
    };
    let may_see = |session: &Recorded| match session.card.is_gateway {
        true => source.situation.is_owner_present(),
        false => source.situation.runs_for_owner(),
    };
    sessions.retain(|session| may_see(session) || session.folder.name == source.own.name);
    Ok(sessions)
}

async fn is_running(source: Source<'_>, card: &Card) -> bool {
    let quiet_ms = source.now_ms().saturating_sub(card.active_ms);
    if !card.is_working || quiet_ms > LONGEST_STEP_MS {
        return false;
    }
    let Some(id) = &card.process else { return quiet_ms < PRESUMED_RUNNING_MS };
    match source.host.perform(OtherEffect::FindProcess { id: id.clone() }.into()).await {
        Ok(Outcome::Done) => true,
        Ok(Outcome::Missing) => false,
        _ => quiet_ms < PRESUMED_RUNNING_MS,
    }
}

/// The sessions that `take --last` may mean, the likeliest first. With more than one, it must not guess.
pub async fn likely_last(source: Source<'_>) -> Result<Vec<Recorded>> {
    let repository = &source.own.repository;
    let mut sessions = untaken(source, candidates(source).await?).await?;
    let latest_ms = sessions.first().map_or(0, |latest| latest.card.active_ms);
    let preference =
        |session: &Recorded| (!repository.is_here(&session.card.folder_name), !session.card.is_interactive);
    sessions.sort_by_key(preference);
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

/// The latest sessions, and the latest of those that `take --last` prefers. The latest stands first.
async fn candidates(source: Source<'_>) -> Result<Vec<Recorded>> {
    let index = index(source, &source.own.repository).await?;
    let all = index.sessions();
    let (mut rows, mut counts) = (Vec::new(), FxHashMap::default());
    for row in
        all.iter().filter(|row| row.has(Flag::HasText) && row.name_digits() != source.own.name.as_str())
    {
        let count: &mut usize =
            counts.entry((row.is_here(&index.repository), row.has(Flag::Interactive))).or_default();
        *count += 1;
        if *count == 1 || rows.len() < CANDIDATES || (*count <= CANDIDATES && row.is_here(&index.repository))
        {
            rows.push(*row);
        }
    }
    read(source, &index, &rows, &[&index]).await
}

/// Leaves out those that a later one stands for, and those that this session continues to their end.
async fn untaken(source: Source<'_>, sessions: Vec<Recorded>) -> Result<Vec<Recorded>> {
    let (own_links, mut continued, mut kept) = (source.own.state().await?.links, Vec::new(), Vec::new());
    for session in sessions {
        let name = &session.folder.name;
        let is_held = own_links.iter().any(|link| {
            link.session == *name && (link.access == Access::Private || link.end >= session.card.end)
        });
        let is_stood_for = continued.contains(name);
        if session.card.continues_others() {
            continued.extend(session.folder.state().await?.links.into_iter().map(|link| link.session));
        }
        if !is_held && !is_stood_for {
            kept.push(session);
        }
    }
    Ok(kept)
}
