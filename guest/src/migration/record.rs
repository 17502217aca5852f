//! Converts one old record: its lines join its session's log, and its handoff gets links in place of parents.

use super::appending::Appending;
use super::chain_folder;
use super::format_1::{LedgerFile, Line, Manifest};
use crate::history::reader::LogReader;
use crate::host::problem::{Problem, Result};
use crate::store::Store;
use crate::store::handoffs::{Handoff, HandoffId};
use crate::store::marks::Mark;
use crate::store::session::{Access, Arrival, Link, SessionFolder, SessionState, join_links};
use crate::transcript::event::{Event, Resumption};

pub struct OldRecord {
    pub project: String,
    pub manifest: Manifest,
    /// It is a handoff or a checkpoint, from which others may have grown, and not a recording.
    pub is_committed: bool,
    /// Where it goes.
    pub folder: SessionFolder,
}

pub fn old_folder(project: &str, id: &HandoffId) -> String {
    let name = id.to_string();
    format!("{}/{}", chain_folder(project, &id.session()), name.split_once('-').map_or("", |(_, rest)| rest))
}

/// The numbers of the files in a folder whose names start with `prefix`, in order.
pub async fn piece_numbers(store: &Store, folder: &str, prefix: &str) -> Result<Vec<u32>> {
    let names = store.list(folder).await?;
    let number = |name: &String| name.strip_prefix(prefix)?.trim_end_matches(".jsonl").parse().ok();
    let mut numbers: Vec<u32> = names.iter().filter_map(number).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

impl OldRecord {
    /// Its parents must have been converted. `used_ms` is when its chain was last used.
    pub async fn convert(&self, used_ms: u64) -> Result<()> {
        let (folder, manifest) = (&self.folder, &self.manifest);
        if !folder.pruned_openings().await?.is_empty() {
            return Ok(());
        }
        folder.mark_used(used_ms).await?;
        let mut parents = Vec::new();
        for (id, piece) in manifest.parents() {
            parents.extend(folder.repository.handoff(&id).await?.map(|parent| (parent, piece)));
        }
        let own_parent =
            parents.iter().map(|(parent, _)| &parent.own).find(|link| link.session == folder.name);
        let access = if manifest.is_private { Access::Private } else { Access::Shared };
        let earlier_turn = parents.iter().map(|(parent, _)| parent.own.last_turn()).max().unwrap_or(0);
        let mut log = Appending::open(self, access, own_parent.map(|link| link.end), earlier_turn).await?;

        let (mut links, mut arrivals) = (Vec::new(), Vec::new());
        for (parent, piece) in &parents {
            join_links(&mut links, parent.all_links().into_iter().filter(|link| link.session != folder.name));
            if parent.own.session != folder.name {
                let is_first = manifest.merged.is_none();
                arrivals.push((arrival(folder, parent, parent.at_ms, is_first).await?, *piece));
            }
        }
        self.append_lines(&mut log, &arrivals).await?;
        if !links.is_empty() {
            link(folder, &links, arrivals.into_iter().map(|(arrival, _)| arrival).collect(), |_| {}).await?;
        }
        let own = log.save(!links.is_empty(), used_ms).await?;
        if self.is_committed { self.save_handoff(own, links).await } else { Ok(()) }
    }

    async fn append_lines(&self, log: &mut Appending<'_>, arrivals: &[(Arrival, u32)]) -> Result<()> {
        let (store, old_folder) = (self.folder.store(), old_folder(&self.project, &self.manifest.id));
        let (mut arrivals, mut held) = (arrivals.iter().peekable(), None::<Line>);
        let ledger = self.ledger(&old_folder).await?;
        for number in piece_numbers(store, &old_folder, "record-").await? {
            while let Some((arrival, _)) = arrivals.next_if(|(_, piece)| *piece <= number) {
                log.add_held(held.take());
                log.expect_continuation(arrival.resumption.clone());
            }
            let piece = store.read(&format!("{old_folder}/record-{number}.jsonl")).await?;
            let piece = piece.ok_or_else(|| Problem::new(super::RIVAL_MIGRATION))?;
            for line in piece.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
                match (serde_json::from_slice::<Line>(line), &mut held) {
                    (Err(_), _) => {
                        // What continues the lost line is no part of the one before it.
                        log.add_held(held.take());
                        log.add_aside(Event::RowsLost);
                    }
                    (Ok(line), Some(first)) if line.continued => first.text += &line.text,
                    (Ok(line), _) => log.add_held(held.replace(line)),
                }
            }
            log.write_closed_pieces().await?;
        }
        log.add_held(held);
        arrivals.for_each(|(arrival, _)| log.expect_continuation(arrival.resumption.clone()));
        log.finish(ledger);
        Ok(())
    }

    /// None if it has none, or a damaged one.
    async fn ledger(&self, old_folder: &str) -> Result<Option<LedgerFile>> {
        let (store, mut bytes) = (self.folder.store(), Vec::new());
        for number in piece_numbers(store, old_folder, "ledger-").await? {
            bytes.extend(store.read(&format!("{old_folder}/ledger-{number}")).await?.unwrap_or_default());
        }
        Ok(serde_json::from_slice(&bytes).ok())
    }

    /// With its last write, the record counts as converted.
    async fn save_handoff(&self, own: Link, links: Vec<Link>) -> Result<()> {
        let (folder, store) = (&self.folder, self.folder.store());
        let Manifest { id, parent, at_ms, session, host, terms, .. } = self.manifest.clone();
        if let Some(terms) = &terms {
            let receipt = terms.details.receipt.iter().flat_map(|_| ["receipt/user.md", "receipt/agent.md"]);
            for name in receipt.chain(["brief.md"]) {
                if let Some(text) =
                    store.read_text(&format!("{}/{name}", old_folder(&self.project, &id))).await?
                {
                    store.write(&folder.quoted_key(&id, name), text).await?;
                }
            }
            if let Some(title) = &terms.title {
                store.write(&folder.quoted_key(&id, "title"), title.clone()).await?;
            }
        }
        // Its id starts with the name of its chain, and is looked up from there.
        let chain = id.session();
        if chain != folder.name {
            folder.repository.session(&chain).add_mark(Mark::ContinuedBy(folder.name.clone())).await?;
        }
        let (previous, details) = (parent, terms.map(|terms| terms.details));
        let handoff = Handoff {
            id,
            previous,
            at_ms,
            session,
            host,
            folder: self.project.clone(),
            first_session: chain,
            own,
            links,
            skipped_lines: 0,
            details,
        };
        folder.save_handoff(&handoff).await
    }
}

/// A session's taking of a handoff, with how the work stood there.
pub async fn arrival(
    taker: &SessionFolder,
    handoff: &Handoff,
    at_ms: u64,
    is_first: bool,
) -> Result<Arrival> {
    let Link { session, access, end, .. } = &handoff.own;
    let mut resumption = Resumption::default();
    if let Some(reader) = LogReader::open(&taker.repository.session(session), *access).await? {
        let ledger = reader.linked_ledger(*end, true).await?;
        let request =
            ledger.resumed_request().cloned().unwrap_or((session.to_string(), ledger.turns.current));
        let (stance, is_in_plan_mode) = (ledger.stance, ledger.agenda.is_in_plan_mode);
        resumption =
            Resumption { request: Some(request), stance, is_in_plan_mode, last_step: ledger.steps.last };
    }
    Ok(Arrival { handoff: handoff.id.clone(), at_ms, is_first, resumption })
}

/// Gives a session links, and those of `arrivals` that it does not have yet.
pub async fn link(
    folder: &SessionFolder,
    links: &[Link],
    arrivals: Vec<Arrival>,
    change: impl FnOnce(&mut SessionState),
) -> Result<SessionState> {
    for link in links {
        folder.repository.session(&link.session).add_mark(Mark::ContinuedBy(folder.name.clone())).await?;
    }
    let state = folder.change_state(|state| {
        join_links(&mut state.links, links.iter().cloned());
        for arrival in arrivals {
            if state.arrivals.iter().all(|known| known.handoff != arrival.handoff) {
                state.first_session = Some(arrival.handoff.session());
                state.arrivals.push(arrival);
            }
        }
        change(state)
    });
    state.await
}
