//! Gives each session of a chain what the chain held for it: its links, its card, the pins and a waiting handoff.

use super::format_1::{self, Unmerged};
use super::record::{arrival, link, old_folder};
use super::{Migration, chain_folder, in_project};
use crate::history::Card;
use crate::history::head::Head;
use crate::history::reader::{LEAST_CACHED_PIECES, LogReader, ROLLING_CACHE, write_cache};
use crate::host::problem::Result;
use crate::ledger::sentences::sentences;
use crate::ledger::withdrawn::Forgotten;
use crate::store::handoffs::HandoffId;
use crate::store::marks::Mark;
use crate::store::parking::Parked;
use crate::store::pins::Pins;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::{Access, Due, SessionFolder, SessionName, join_links};
use crate::store::usage::ChangeKind;
use crate::text::fingerprint;
use crate::text::time::HOUR_MS;

impl Migration {
    /// The chain's records must have been converted.
    pub(super) async fn migrate_members(
        &self,
        project: &str,
        chain: &SessionName,
        repository: &Repository,
        members: &[SessionName],
        cards: &[format_1::Card],
    ) -> Result<()> {
        let (store, old_folder) = (&self.here.store, chain_folder(project, chain));
        let pins = Pins::in_folder(store, format!("{old_folder}/pins")).read().await?;
        let forgotten = store.list(&format!("{old_folder}/forgotten")).await?;
        let used_ms = self.last_used_ms(project, chain).unwrap_or(store.now_ms);
        for name in members {
            let card = cards.iter().find(|card| SessionName::of(&card.session) == *name);
            let repository =
                card.map_or(repository.clone(), |card| self.repository_of(project, Some(&card.repository)));
            let (folder, head) = (repository.session(name), self.read_head(project, name).await?);
            // A session that has left this chain took its pins along. So did one that only took it in another folder.
            let has_left = head.as_ref().is_some_and(|head| head.id.session() != *chain);
            let is_elsewhere = head.is_none() && card.is_none() && members.len() > 1;
            if has_left || is_elsewhere || !folder.pruned_openings().await?.is_empty() {
                continue;
            }
            if head.is_none() && card.is_none() && pins.is_empty() {
                continue;
            }
            folder.mark_used(used_ms).await?;
            folder.copy_pins(&pins).await?;
            let given = store.read_json(&format!("{old_folder}/given/{name}")).await?.unwrap_or_default();
            self.migrate_state(project, &folder, head, given).await?;
            mark_forgotten(&folder, &forgotten).await?;
            complete_card(project, &folder, card).await?;
            folder.note_change(ChangeKind::Used(used_ms / HOUR_MS)).await?;
        }
        for id in self.parked_ids(project).await?.iter().filter(|id| id.session() == *chain) {
            self.migrate_parked(project, repository, id).await?;
        }
        Ok(())
    }

    /// `given` has the fingerprints of the pins that the session's model has had.
    async fn migrate_state(
        &self,
        project: &str,
        folder: &SessionFolder,
        head: Option<format_1::Head>,
        given: Vec<u64>,
    ) -> Result<()> {
        if head.is_none() && given.is_empty() {
            return Ok(());
        }
        let sources: Vec<(&HandoffId, Option<u64>)> = match &head {
            Some(format_1::Head { unmerged: Some(Unmerged { own, taken }), .. }) => own
                .iter()
                .map(|id| (id, None))
                .chain(taken.iter().map(|(id, at_ms)| (id, Some(*at_ms))))
                .collect(),
            head => head.iter().map(|head| (&head.id, None)).collect(),
        };
        let (mut links, mut arrivals) = (Vec::new(), Vec::new());
        for (id, taken_ms) in sources {
            let Some(handoff) = self.migrated_handoff(project, &folder.repository, id).await? else {
                continue;
            };
            join_links(
                &mut links,
                handoff.all_links().into_iter().filter(|link| link.session != folder.name),
            );
            if handoff.own.session != folder.name {
                arrivals.push(
                    arrival(folder, &handoff, taken_ms.unwrap_or(handoff.at_ms), taken_ms.is_none()).await?,
                );
            }
        }
        let mut pins = folder.pins().read().await?;
        pins.extend(folder.repository.pins().read().await?);
        pins.retain(|pin| given.contains(&fingerprint(&pin.text)));
        let linked = link(folder, &links, arrivals, |state| {
            pins.retain(|pin| !state.given_pins.contains(&pin.text));
            state.given_pins.extend(pins.into_iter().map(|pin| pin.text));
            let is_later = |head: &format_1::Head| {
                Some(head.id.number()) > state.last_handoff.as_ref().map(HandoffId::number)
            };
            if let Some(format_1::Head { id, is_owed, due, .. }) = head.filter(is_later) {
                state.due = due.or(is_owed.then(|| Due { id: id.clone(), is_compacted: false }));
                state.last_handoff = Some(id);
            }
        });
        linked.await.map(drop)
    }

    pub(super) async fn parked_ids(&self, project: &str) -> Result<Vec<HandoffId>> {
        let names = self.here.store.list(&in_project(project, "parked")).await?;
        Ok(names.iter().filter_map(|name| HandoffId::parse(name)).collect())
    }

    async fn migrate_parked(&self, project: &str, repository: &Repository, id: &HandoffId) -> Result<()> {
        let (store, key) = (&self.here.store, in_project(project, &format!("parked/{id}")));
        let parked = store.read_json::<format_1::Parked>(&key).await?.filter(|parked| !parked.is_private);
        let claimant = store.read_text(&format!("{}/claim", old_folder(project, id))).await?;
        let is_taken = match claimant {
            Some(claimant) => self.read_head(project, &SessionName::of(&claimant)).await?.is_some(),
            None => false,
        };
        if let Some((parked, handoff)) = parked.zip(repository.handoff(id).await?).filter(|_| !is_taken) {
            let parked = Parked {
                id: handoff.id,
                at_ms: parked.at_ms,
                session: handoff.session,
                writer: handoff.own.session,
                // Where the writer continues others, the title may be in their words.
                title: parked.title.filter(|_| handoff.links.is_empty()),
                sources: handoff.links.into_iter().map(|link| link.session).collect(),
                host: handoff.host,
                folder: project.into(),
            };
            repository.park(&parked).await?;
        }
        store.remove(&key).await
    }
}

/// Format 1 named a forgotten line by a fingerprint of its turn and its text. Each of its sentences gets a mark.
async fn mark_forgotten(folder: &SessionFolder, names: &[String]) -> Result<()> {
    let prints: Vec<u64> = names.iter().filter_map(|name| u64::from_str_radix(name, 16).ok()).collect();
    if prints.is_empty() {
        return Ok(());
    }
    let links = folder.state().await?.links;
    for name in links.iter().map(|link| &link.session).chain([&folder.name]) {
        let Some(reader) = LogReader::open(&folder.repository.session(name), Access::Shared).await? else {
            continue;
        };
        for words in reader.ledger_at(reader.head.card.end).await?.words {
            let is_forgotten =
                |line: &&str| prints.contains(&fingerprint(format!("{} {}", words.turn, line.trim())));
            for sentence in
                words.pieces.iter().map(|piece| piece.1.as_str()).filter(is_forgotten).flat_map(sentences)
            {
                folder.add_mark(Mark::Forgotten(Forgotten::new(sentence, &words))).await?;
            }
        }
    }
    Ok(())
}

/// Adds what only the old card knew. A session that has no record gets a card too, by which its pins are found.
async fn complete_card(project: &str, folder: &SessionFolder, old: Option<&format_1::Card>) -> Result<()> {
    let head = Head::read(folder, Access::Shared).await?.unwrap_or_else(|| {
        let card = Card { session: folder.name.to_string(), folder_name: project.into(), ..Card::default() };
        Head::new(card, None, String::new())
    });
    let mut reader = LogReader { folder: folder.clone(), access: Access::Shared, head };
    let card = &mut reader.head.card;
    card.first_session = folder.state().await?.first_session;
    if let Some(old) = old.filter(|old| card.folder.is_empty() || old.active_ms > card.active_ms) {
        (card.session, card.host, card.folder) = (old.session.clone(), old.host.clone(), old.folder.clone());
        (card.folder_name, card.branch, card.process) =
            (project.into(), old.branch.clone(), old.process.clone());
        (card.started_ms, card.active_ms) = (old.started_ms, old.active_ms);
        (card.is_interactive, card.is_working) = (old.is_interactive, old.is_working);
        note_path(&folder.repository, &old.folder).await?;
    }
    let Card { end, born, cached, .. } = *card;
    let forgotten = folder.forgotten().await?;
    if !forgotten.is_empty() {
        let first_prompt = reader.ledger_at(end).await?.first_words(&forgotten);
        (reader.head.card.first_prompt, reader.head.card.has_forgotten) = (first_prompt, true);
    }
    if end.piece >= LEAST_CACHED_PIECES && cached.is_none() {
        write_cache(folder, &folder.key(ROLLING_CACHE), born, end, &reader.ledger_at(end).await?).await?;
        reader.head.card.cached = Some(end);
    }
    reader.head.write(folder, Access::Shared).await
}

/// Format 1 knew a repository only by the hash of its path, which is a session's folder or one above it.
async fn note_path(repository: &Repository, folder: &str) -> Result<()> {
    let mut paths = folder.match_indices(['/', '\\']).map(|(end, _)| &folder[..end]).chain([folder]);
    match paths.find(|path| RepositoryName::of_path(path) == repository.name) {
        Some(path) => repository.store.create(&repository.key("path"), path.into()).await.map(drop),
        None => Ok(()),
    }
}
