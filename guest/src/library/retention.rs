//! How an application's sessions leave the store: by age, or when it erases one.

use super::call::LibraryCall;
use super::memory::Key;
use crate::host::problem::Result;
use crate::index::{self, update::Effort};
use crate::settings::{Setting, Settings};
use crate::store::Store;

use crate::removal::expiry;
use crate::store::repository::{Repository, RepositoryName};
use crate::store::session::SessionFolder;
use crate::store::usage::ChangeKind;
use crate::text::time::DAY_MS;
use serde_json::{Value, json};

/// How many sessions expire beside a request, and in one step that the application asks for.
const EXPIRED_BESIDE_REQUEST: usize = 4;
const EXPIRED_ON_DEMAND: usize = 500;

/// The repository, with the store's time of retention.
///
/// That time is saved, so that a process which names none does not shorten it for all the others.
pub async fn with_retention(call: &LibraryCall, repository: &Repository) -> Result<Repository> {
    let (store, mut settings) = (&repository.store, Settings::default());
    let saved = store.read_text(&Setting::Retain.key()).await?;
    // Whoever saved a time that cannot be read may have meant a long one.
    if saved.as_ref().is_some_and(|saved| settings.set(Setting::Retain, saved).is_err()) {
        settings.retained_days = None;
    }
    if let Some(days) = call.retain.filter(|days| saved.is_none() || *days != settings.retained_days) {
        settings.retained_days = days;
        store.write(&Setting::Retain.key(), settings.value(Setting::Retain, None)).await?;
    }
    Ok(Repository::named(store, repository.name.clone(), settings.retained_days))
}

/// Once a day, notes that the session is in use and has a few expired ones erased. So more leave the store than come.
pub async fn note_use(call: &LibraryCall, key: &Key) {
    let today = Some(call.stamp.now_ms / DAY_MS);
    let is_noted = call.remembered(key).used_day == today;
    if !is_noted && call.try_store(async |own| own.touch().await).await.is_some() {
        call.remembered(key).used_day = today;
        call.try_store(async |own| expire_a_few(call, own).await).await;
    }
}

async fn expire_a_few(call: &LibraryCall, own: &SessionFolder) -> Result<()> {
    let (any, salt) = (with_retention(call, &own.repository).await?, call.salt("expiry"));
    expiry::sweep_if_due(&any, EXPIRED_BESIDE_REQUEST, &salt).await.map(drop)
}

pub async fn expire(call: &LibraryCall) -> Result<Value> {
    let store = Store::open(&call.host, call.stamp.now_ms).await;
    let any =
        with_retention(call, &Repository::named(&store, RepositoryName::of_private_sessions(), None)).await?;
    let swept =
        expiry::sweep(&any, store.today(), EXPIRED_ON_DEMAND, Effort::LARGE, &call.salt("expiry")).await?;
    swept.problem.map_or(Ok(json!({ "sessions": swept.sessions, "has_more": swept.has_more })), Err)
}

/// It leaves no mark: if the application goes on with the session, its history is the record again.
pub async fn erase(call: &LibraryCall) -> Result<Value> {
    let Some(own) = call.own_folder().await else { return Ok(json!({})) };
    call.memory.borrow_mut().drop_session(&own.name);
    erase_elsewhere(call, own).await?;
    erase_folder(call, own).await?;
    if own.marks_now().await?.is_empty() {
        own.store().remove(&own.marks_folder()).await?;
    }
    Ok(json!({}))
}

/// A session is in one scope, the last that it named. An earlier one must not go on recalling it.
pub async fn leave_other_scopes(call: &LibraryCall) {
    if call.try_look(other_holders).await.is_some_and(|others| !others.is_empty()) {
        call.try_store(async |own| erase_elsewhere(call, own).await).await;
    }
}

async fn other_holders(own: &SessionFolder) -> Result<Vec<RepositoryName>> {
    let holders = own.uses().await?.into_iter().map(|(name, _)| name);
    Ok(holders.filter(|name| *name != own.repository.name).collect())
}

async fn erase_elsewhere(call: &LibraryCall, own: &SessionFolder) -> Result<()> {
    for name in other_holders(own).await? {
        erase_folder(call, &own.repository.other(&name).session(&own.name)).await?;
    }
    Ok(())
}

/// The note of its use goes last, so that erasing can be repeated, and expiry finds what a killed process leaves.
async fn erase_folder(call: &LibraryCall, folder: &SessionFolder) -> Result<()> {
    folder.store().remove(&folder.root()).await?;
    let Some(day) = folder.last_used_day().await? else { return Ok(()) };
    if folder.repository.has_index() {
        drop_from_index(folder).await?;
        let repository = with_retention(call, &folder.repository).await?;
        index::update::catch_up(&repository, Effort::LARGE, &[], &call.salt("index")).await?;
    }
    folder.unmark_used(day).await
}

/// Removes the session's first prompt from the index now, and the hashes of its words at the index's next step.
pub async fn drop_from_index(folder: &SessionFolder) -> Result<()> {
    folder.note_change(ChangeKind::Pruned).await?;
    index::drop_cards(&folder.repository).await
}
