//! Records a session as it goes, so that it can be searched or continued without a handoff.

use crate::history::{Draft, Fault, Position};
use crate::host::problem::Result;
use crate::host::situation::{is_set, value_of};
use crate::recall::index::{self, Index, index_all};
use crate::session::{Caller, Recorder, Topic, Workspace};
use crate::store::card::{Card, Erasure};
use crate::store::retention::RETENTION_DAYS;
use crate::text::{clean, one_line};
use crate::transcript::cursor::CHUNK_BYTES;
use crate::wit::{Audience, NoticeKind, Pair};
use crate::wording::notices;

/// Small enough that a host whose one thread runs the guest stays responsive.
const STEP_BYTES: u32 = 256 << 10;
/// A recording that has read this much becomes a checkpoint, which bounds what a new process reads again.
const CHECKPOINT_BYTES: u64 = 8 << 20;
/// A card is written at least this often, so that its age is true.
const CARD_MS: u64 = 30_000;
const INDEXED_PER_TURN: usize = 24;
const SWEPT_PER_DAY: usize = 12;

/// Handles the moment `record`, with the fields that `wit/baton.wit` lists.
pub async fn on_record(caller: &Caller, fields: &[Pair]) -> Result<()> {
    let is_left_out = |caller: &Caller| {
        let session = caller.session.borrow();
        session.known.is_some() && !session.active_settings().is_some_and(|settings| settings.remembers)
    };
    if is_left_out(caller) {
        caller.session.borrow().recorder.take();
        // What was recorded before `remember off` must still expire.
        if !is_set(fields, "is-working") && caller.session.borrow().active_settings().is_some() {
            _ = sweep_daily(&Workspace::open(caller).await?).await;
        }
        return Ok(());
    }
    let workspace = Workspace::open(caller).await?;
    let Workspace { situation, settings, .. } = &workspace;
    let is_import = value_of(fields, "imported-at-ms").is_some();
    if is_import && is_left_out(caller) {
        workspace.host.notify(NoticeKind::Failed, notices::IMPORT_WHILE_OFF.into()).await;
    }
    if let Some(problem) = settings.store_problem.as_ref().filter(|_| is_import) {
        workspace.host.notify(NoticeKind::Failed, notices::not_recorded(problem)).await;
    }
    let (recorder, now_ms) = (caller.session.borrow().recorder.clone(), caller.stamp.now_ms);
    let is_busy = recorder.borrow().is_busy(now_ms) || caller.session.borrow().phase().is_handing_off(now_ms);
    if is_left_out(caller)
        || is_busy
        || !situation.is_owners()
        || situation.transcript.is_none()
        || settings.store_problem.is_some()
    {
        return Ok(());
    }
    let left = recorder.replace(Recorder { busy_since_ms: Some(now_ms), ..Recorder::default() });
    let outcome = record(&workspace, left, fields).await;
    match outcome {
        Ok((kept, has_more)) => {
            recorder.replace(kept);
            if has_more {
                _ = workspace.host.extension("record-again", Vec::new()).await;
            } else if !is_set(fields, "is-working") && !is_import {
                _ = tidy_up(&workspace).await;
            }
        }
        Err(fault) => {
            recorder.take();
            // A transcript that has only begun may not be readable yet.
            if let Fault::Store(problem) = fault {
                workspace
                    .tell_once(Topic::Text("record"), NoticeKind::Failed, &notices::not_recorded(&problem))
                    .await;
            }
        }
    }
    Ok(())
}

/// Returns what to keep for the next step, and whether the transcript has more.
async fn record(workspace: &Workspace, left: Recorder, fields: &[Pair]) -> Result<(Recorder, bool), Fault> {
    let (source, store, now_ms) = (workspace.source(), &workspace.store, workspace.stamp.now_ms);
    let imported_ms: Option<u64> = value_of(fields, "imported-at-ms").and_then(|time| time.parse().ok());
    let going_on = match left.draft {
        Some(draft) => draft.go_on(source).await.map_err(Fault::Store)?,
        None => None,
    };
    let is_new = going_on.is_none();
    let mut draft = match going_on {
        Some(draft) => draft,
        None if is_passed_over(workspace, imported_ms).await.map_err(Fault::Store)? => {
            return Ok(Default::default());
        }
        None => Draft::begin(source, &workspace.salt(6)).await.map_err(Fault::Store)?,
    };
    let chain = draft.manifest.id.chain().to_owned();
    let earlier = if is_new {
        store.card(&chain, source.session).await.map_err(Fault::Store)?
    } else {
        left.card.map(|card| *card)
    };

    // A new draft takes the place of an earlier process's recording, so it must first hold all that did.
    let replaces = is_new && earlier.as_ref().is_some_and(|card| card.recording.is_some());
    let read_before = draft.history.cursor.bytes_read;
    let (chunk_bytes, enough) = match imported_ms {
        Some(_) => (CHUNK_BYTES, u64::MAX),
        None if replaces => (STEP_BYTES, CHECKPOINT_BYTES + u64::from(STEP_BYTES)),
        None => (STEP_BYTES, read_before + u64::from(STEP_BYTES)),
    };
    let mut has_more = true;
    while has_more && draft.history.cursor.bytes_read < enough {
        has_more = draft.advance(source, chunk_bytes).await?;
    }
    if draft.history.ledger.is_empty() && !has_more {
        return Ok(Default::default());
    }

    let mut card = describe(workspace, &draft, earlier.as_ref(), fields, imported_ms.unwrap_or(now_ms));
    if is_new || draft.history.cursor.bytes_read > read_before {
        card.recording = Some(draft.save_recording(source).await.map_err(Fault::Store)?);
    }
    let card = save_card(workspace, &chain, card, earlier).await.map_err(Fault::Store)?;
    if imported_ms.is_some() {
        _ = workspace.host.extension("imported", Vec::new()).await;
        _ = index_all(store, &workspace.salt(8)).await;
        return Ok(Default::default());
    }
    if is_new {
        introduce(workspace).await;
    }
    if draft.history.cursor.bytes_read < CHECKPOINT_BYTES
        || workspace.session.borrow().phase().is_handing_off(now_ms)
    {
        return Ok((
            Recorder { draft: Some(draft.into()), card: Some(card.into()), busy_since_ms: None },
            has_more,
        ));
    }
    draft.read_no_more(source).commit(store, None).await.map_err(Fault::Store)?;
    Ok((Recorder::default(), has_more))
}

/// What the user erased stays erased. An import also leaves out what has expired, or is on record already.
async fn is_passed_over(workspace: &Workspace, imported_ms: Option<u64>) -> Result<bool> {
    let (store, position) = (&workspace.store, Position::find(workspace.source()).await?);
    let card = store.card(&position.chain, &workspace.session_id).await?;
    let erasure = if position.head.is_none() && card.is_none() {
        store.erasure(&workspace.session_id).await?
    } else {
        None
    };
    Ok(match imported_ms {
        Some(changed_ms) => {
            erasure.is_some()
                || card.is_some_and(|card| card.is_working || card.active_ms + CARD_MS >= changed_ms)
        }
        None => erasure == Some(Erasure::Asked),
    })
}

fn describe(
    workspace: &Workspace,
    draft: &Draft,
    earlier: Option<&Card>,
    fields: &[Pair],
    active_ms: u64,
) -> Card {
    let (ledger, situation) = (&draft.history.ledger, &workspace.situation);
    let first_prompt = || ledger.words.first().map(|words| one_line(&words.text(), 200));
    let first_ms =
        ledger.words.first().and_then(|words| words.at_ms).filter(|_| draft.history.parent.is_none());
    Card {
        session: workspace.session_id.clone(),
        host: draft.history.origin(situation).into(),
        folder: situation.project.clone(),
        repository: workspace.store.repository.clone(),
        branch: value_of(&situation.extra, "branch")
            .map(|name| one_line(&clean(name), 120))
            .or(ledger.work.branch.clone()),
        first_prompt: earlier.and_then(|card| card.first_prompt.clone()).or_else(first_prompt),
        started_ms: earlier.map_or(first_ms.unwrap_or(active_ms).min(active_ms), |card| card.started_ms),
        active_ms,
        is_interactive: situation.sees_project(),
        is_working: is_set(fields, "is-working"),
        process: value_of(fields, "process").map(Into::into),
        recording: earlier.and_then(|card| card.recording.clone()),
    }
}

/// Returns the card as it stands in the store, which is the earlier one if only its time is a little old.
async fn save_card(workspace: &Workspace, chain: &str, card: Card, earlier: Option<Card>) -> Result<Card> {
    let store = &workspace.store;
    let gist = |card: &Card| {
        let manifest = card.recording.as_ref().map(|recording| &recording.manifest);
        let recording =
            manifest.map(|manifest| (manifest.id.clone(), manifest.record_pieces, manifest.parent.clone()));
        (recording, card.is_working, card.first_prompt.is_some(), card.active_ms / CARD_MS)
    };
    let saved = match earlier {
        Some(earlier) if gist(&earlier) == gist(&card) && card.is_working => earlier,
        earlier => {
            store
                .save_card(chain, &card, earlier.as_ref().and_then(|earlier| earlier.recording.as_ref()))
                .await?;
            card
        }
    };
    store.mark_changed(chain).await?;
    Ok(saved)
}

/// A script may show no notice, so the user is also told at their first interactive session.
async fn introduce(workspace: &Workspace) {
    let create = async |key: &str| workspace.store.create(key, String::new()).await == Ok(true);
    let is_first = create("introduced-recording").await;
    let is_first_seen = workspace.situation.audience == Audience::Interactive
        && create("introduced-recording-on-screen").await;
    if is_first || is_first_seen {
        let text = notices::recording(&workspace.situation.host.store_path, RETENTION_DAYS);
        workspace.host.notify(NoticeKind::Info, text).await;
    }
}

/// At the end of a turn nobody waits, so this is when the store is kept in order.
async fn tidy_up(workspace: &Workspace) -> Result<()> {
    sweep_daily(workspace).await?;
    Index::open(&workspace.store).await?.extend(&workspace.store, INDEXED_PER_TURN, &workspace.salt(8)).await
}

async fn sweep_daily(workspace: &Workspace) -> Result<()> {
    let store = &workspace.store;
    if workspace.session.borrow_mut().swept_day.replace(store.today()) != Some(store.today()) {
        store.sweep(SWEPT_PER_DAY).await?;
        index::purge(store, &workspace.salt(8)).await?;
    }
    Ok(())
}
