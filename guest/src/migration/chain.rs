//! Migrates one chain: finds its records, and converts each after those that it grew from.

use super::format_1::{Card, Line, Manifest};
use super::record::OldRecord;
use super::{Migration, chain_folder};
use crate::history::head::Head;
use crate::host::problem::Result;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::repository::Repository;
use crate::store::session::{Access, SessionName};
use crate::text::fingerprint;

const CARD_PREFIX: &str = "session-";

impl Migration {
    /// Returns whether there was such a chain.
    pub(super) async fn migrate_chain(&self, project: &str, chain: &SessionName) -> Result<bool> {
        let (store, folder) = (&self.here.store, chain_folder(project, chain));
        let names = store.list(&folder).await?;
        if names.is_empty() {
            return Ok(false);
        }
        let mut cards = Vec::new();
        for name in names.iter().filter(|name| name.starts_with(CARD_PREFIX)) {
            cards.extend(store.read_json::<Card>(&format!("{folder}/{name}")).await?);
        }
        let mut members = vec![chain.clone()];
        members.extend(
            store
                .list(&format!("{folder}/members"))
                .await?
                .iter()
                .filter_map(|name| SessionName::parse(name)),
        );
        members.extend(cards.iter().map(|card| SessionName::of(&card.session)));
        members.sort();
        members.dedup();

        let mut ids: Vec<HandoffId> =
            names.iter().filter_map(|name| HandoffId::parse(&format!("{chain}-{name}"))).collect();
        ids.sort_by_key(HandoffId::number);
        let mut repository = cards.first().map(|card| self.repository_of(project, Some(&card.repository)));
        for id in ids {
            let recording =
                cards.iter().filter_map(|card| card.recording.as_ref()).find(|each| each.manifest.id == id);
            let record = match (self.read_committed(project, &id).await?, recording) {
                (Some(record), _) => Some(record),
                (None, Some(recording)) => Some(self.old_record(project, recording.manifest.clone(), false)),
                (None, None) => self.remains(project, &id, &members, &cards).await?,
            };
            if let Some(record) = record {
                repository.get_or_insert(record.folder.repository.clone());
                self.convert_with_ancestors(record).await?;
            }
        }
        let repository = repository.unwrap_or_else(|| self.repository_of(project, None));
        self.migrate_members(project, chain, &repository, &members, &cards).await?;

        // A card that outlived its recording would tell of a loss that there was not.
        for name in names.iter().filter(|name| name.starts_with(CARD_PREFIX)) {
            store.remove(&format!("{folder}/{name}")).await?;
        }
        store.remove(&folder).await.map(|()| true)
    }

    fn old_record(&self, project: &str, manifest: Manifest, is_committed: bool) -> OldRecord {
        let repository = self.repository_of(project, manifest.repository.as_ref());
        let folder = repository.session(&SessionName::of(&manifest.session));
        OldRecord { project: project.into(), manifest, is_committed, folder }
    }

    async fn read_committed(&self, project: &str, id: &HandoffId) -> Result<Option<OldRecord>> {
        let key = format!("{}/manifest.json", super::record::old_folder(project, id));
        let manifest =
            self.here.store.read_json::<Manifest>(&key).await?.filter(|manifest| manifest.id == *id);
        Ok(manifest.map(|manifest| self.old_record(project, manifest, true)))
    }

    /// A record with neither manifest nor card: its manifest is damaged, or an older Baton wrote it late.
    /// None if it cannot be told whose it is, as with what a failed handoff left.
    async fn remains(
        &self,
        project: &str,
        id: &HandoffId,
        members: &[SessionName],
        cards: &[Card],
    ) -> Result<Option<OldRecord>> {
        let repository = self.repository_of(project, cards.first().map(|card| &card.repository));
        let old_folder = super::record::old_folder(project, id);
        let writer = self.last_writer(&old_folder).await?;
        let later = repository.session(&id.session()).continued_by().await?;
        let mut found = None;
        for name in members.iter().chain(&later) {
            let card = Head::read(&repository.session(name), Access::Shared).await?.map(|head| head.card);
            let migrated = card.map(|card| (card.session, card.host, card.is_gateway));
            let old = cards.iter().find(|card| SessionName::of(&card.session) == *name);
            let known = migrated.or(old.map(|card| (card.session.clone(), card.host.clone(), false)));
            let is_writer = known.as_ref().is_some_and(|(session, ..)| Some(fingerprint(session)) == writer);
            let is_head = self.read_head(project, name).await?.is_some_and(|head| head.id == *id);
            if is_writer || (is_head && found.is_none()) {
                // Where nothing says who may see it, only its own session does.
                let (session, host, is_private) = known.unwrap_or((name.to_string(), String::new(), true));
                let manifest = Manifest {
                    id: id.clone(),
                    parent: None,
                    at_ms: 0,
                    session,
                    host,
                    terms: Default::default(),
                    merged: Default::default(),
                    repository: None,
                    is_private,
                };
                found = Some(OldRecord {
                    project: project.into(),
                    manifest,
                    is_committed: is_head,
                    folder: repository.session(name),
                });
            }
            if is_writer {
                break;
            }
        }
        Ok(found)
    }

    /// The fingerprint of the session's id, from the bookmark that ends a record.
    async fn last_writer(&self, old_folder: &str) -> Result<Option<u64>> {
        let Some(last) = super::record::piece_numbers(&self.here.store, old_folder, "record-").await?.pop()
        else {
            return Ok(None);
        };
        let piece =
            self.here.store.read(&format!("{old_folder}/record-{last}.jsonl")).await?.unwrap_or_default();
        let line =
            crate::log::lines(&piece).last().and_then(|line| serde_json::from_slice::<Line>(line).ok());
        Ok(line.and_then(|line| line.bookmark).map(|bookmark| bookmark.session))
    }

    /// The handoff in format 2, which is made now if need be. None if nothing is left of it.
    pub(super) async fn migrated_handoff(
        &self,
        project: &str,
        repository: &Repository,
        id: &HandoffId,
    ) -> Result<Option<Handoff>> {
        if let Some(record) = self.unconverted(project, repository, id).await? {
            self.convert_with_ancestors(record).await?;
        }
        repository.handoff(id).await
    }

    async fn unconverted(
        &self,
        project: &str,
        repository: &Repository,
        id: &HandoffId,
    ) -> Result<Option<OldRecord>> {
        if repository.handoff(id).await?.is_some() {
            return Ok(None);
        }
        for project in self.projects_near(project, Some(&repository.name)) {
            if let Some(record) = self.read_committed(&project, id).await? {
                return Ok(Some(record).filter(|record| record.folder.repository.name == repository.name));
            }
        }
        Ok(None)
    }

    async fn convert_with_ancestors(&self, record: OldRecord) -> Result<()> {
        let (mut stack, mut tried) = (vec![record], Vec::new());
        while let Some(record) = stack.pop() {
            let repository = &record.folder.repository;
            if record.folder.handoff(&record.manifest.id).await?.is_some() {
                continue;
            }
            let mut parents = record.manifest.parents().into_iter().map(|(id, _)| id);
            match parents.find(|id| !tried.contains(id)) {
                Some(id) => {
                    let parent = self.unconverted(&record.project, repository, &id).await?;
                    tried.push(id);
                    stack.extend([record].into_iter().chain(parent));
                }
                None => {
                    let used_ms = self.last_used_ms(&record.project, &record.manifest.id.session());
                    record.convert(used_ms.unwrap_or(self.here.store.now_ms)).await?
                }
            }
        }
        Ok(())
    }
}
