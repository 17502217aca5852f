//! Loads what a handoff saved. A ledger that cannot be read is rebuilt from the chain's record.

use super::saved::{Saved, join_bookmarks};
use crate::host::problem::Result;
use crate::ledger::Loss;
use crate::ledger::merge::SavedAt;
use crate::ledger::queue::Queue;
use crate::record::Line;
use crate::store::Store;
use crate::store::chain::{HandoffId, Manifest};
use crate::transcript::cursor::Bookmark;
use std::collections::BTreeMap;

/// Whether the handoff's manifest and ledger can be read as they are.
pub async fn is_intact(store: &Store, id: &HandoffId) -> Result<bool> {
    let Some(manifest) = store.manifest(id).await? else { return Ok(false) };
    Ok(Saved::parse(&store.ledger_json(&manifest).await?, &manifest.session).is_some())
}

/// Returns None if nothing is left of the handoff.
pub async fn load(store: &Store, id: Option<&HandoffId>) -> Result<Option<(Manifest, Saved)>> {
    let Some(id) = id else { return Ok(None) };
    let Some(manifest) = store.manifest_or_remains(id).await? else { return Ok(None) };
    let saved = match Saved::parse(&store.ledger_json(&manifest).await?, &manifest.session) {
        Some(saved) => saved,
        None => rebuild(store, &manifest).await?,
    };
    Ok(Some((manifest, saved)))
}

/// The ledgers that a rebuild still needs, as JSON, since two handoffs may have grown from one.
type Ledgers = BTreeMap<HandoffId, (Manifest, Vec<u8>)>;

/// Goes back to the nearest ledgers that can be read, and replays the records from there.
pub(super) async fn rebuild(store: &Store, target: &Manifest) -> Result<Saved> {
    let (mut ledgers, mut damaged) = (Ledgers::new(), Vec::<Manifest>::new());
    let mut unvisited = parents(target);
    while let Some(id) = unvisited.pop() {
        let is_visited = ledgers.contains_key(&id) || damaged.iter().any(|manifest| manifest.id == id);
        let Some(manifest) = store.manifest_or_remains(&id).await?.filter(|_| !is_visited) else { continue };
        let json = store.ledger_json(&manifest).await?;
        if Saved::parse(&json, &manifest.session).is_some() {
            ledgers.insert(id, (manifest, json));
        } else {
            unvisited.extend(parents(&manifest));
            damaged.push(manifest);
        }
    }
    tiny_sort::stable::sort_by_key(&mut damaged, |manifest| std::cmp::Reverse(manifest.id.number()));
    while let Some(manifest) = damaged.pop() {
        let json = replay(store, &manifest, &ledgers).await?.into_json();
        ledgers.retain(|id, _| damaged.iter().chain([target]).any(|later| parents(later).contains(id)));
        ledgers.insert(manifest.id.clone(), (manifest, json.into()));
    }
    replay(store, target, &ledgers).await
}

/// A parent has a lower number, so manifests that were edited into a cycle lead nowhere.
fn parents(manifest: &Manifest) -> Vec<HandoffId> {
    let parents: Vec<&HandoffId> = match &manifest.merged {
        Some(merged) => merged.own.iter().chain(merged.steps.iter().map(|step| &step.taken)).collect(),
        None => manifest.parent.iter().collect(),
    };
    parents.into_iter().filter(|parent| parent.number() < manifest.id.number()).cloned().collect()
}

async fn replay(store: &Store, manifest: &Manifest, ledgers: &Ledgers) -> Result<Saved> {
    let open = |id: &HandoffId| {
        let found = ledgers
            .get(id)
            .and_then(|(manifest, json)| Some((manifest.at_ms, Saved::parse(json, &manifest.session)?)));
        found.unwrap_or_else(|| {
            let mut empty = Saved::default();
            empty.ledger.losses.insert(Loss::Record);
            (0, empty)
        })
    };
    let own = manifest.merged.as_ref().map_or(manifest.parent.as_ref(), |merged| merged.own.as_ref());
    let (own_ms, mut saved) = own.map(open).unwrap_or_default();
    if own.is_none() && manifest.merged.is_none() && manifest.id.number() > 1 {
        saved.ledger.losses.insert(Loss::Record);
    }
    let (mut held, mut bookmark, mut latest_ms, mut is_whole) = (None::<Line>, None, None, true);
    for piece in 0..=manifest.record_pieces {
        for step in
            manifest.merged.iter().flat_map(|merged| &merged.steps).filter(|step| step.at_piece == piece)
        {
            held.take().into_iter().for_each(|line| saved.ledger.replay(line));
            let (taken_ms, taken) = open(&step.taken);
            saved.ledger.merge(taken.ledger, &SavedAt { own_ms, taken_ms });
            join_bookmarks(&mut saved.bookmarks, taken.bookmarks);
        }
        if piece == manifest.record_pieces {
            break;
        }
        let bytes = store.read(&store.record_key(&manifest.id, piece)).await?.unwrap_or_default();
        is_whole &= !bytes.is_empty();
        for line in bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            match (serde_json::from_slice::<Line>(line), &mut held) {
                (Err(_), _) => is_whole = false,
                (Ok(line), Some(first)) if line.continued => first.text += &line.text,
                (Ok(Line { bookmark: Some(found), queued, .. }), _) => {
                    (bookmark, saved.ledger.queue) = (Some(found), Queue::of(queued))
                }
                (Ok(line), _) => {
                    // A bookmark tells how far the record goes only if nothing follows it.
                    (bookmark, latest_ms) = (None, latest_ms.max(line.at));
                    held.replace(line).into_iter().for_each(|line| saved.ledger.replay(line))
                }
            }
        }
    }
    held.into_iter().for_each(|line| saved.ledger.replay(line));

    // Without this handoff's bookmark, the writer's transcript is read again from its start.
    let writer = crate::text::fingerprint(&manifest.session);
    let bookmark = bookmark.filter(|_| is_whole);
    saved.bookmarks.retain(|earlier| {
        bookmark
            .as_ref()
            .map_or(earlier.session != writer, |last| !earlier.cursor.shares_transcript_with(&last.cursor))
    });
    saved.bookmarks.push(bookmark.unwrap_or(Bookmark {
        session: writer,
        latest_ms: latest_ms.filter(|_| is_whole),
        ..Bookmark::default()
    }));
    if !is_whole {
        saved.ledger.losses.insert(Loss::Record);
    }
    if manifest.details.is_some() {
        saved.ledger.handed_off();
    }
    Ok(saved)
}
