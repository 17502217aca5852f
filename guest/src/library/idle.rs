//! Tells a prompt that follows a pause. A history has no times, so Baton notes when a session made its last request.

use super::call::LibraryCall;
use super::history::ChatHistory;
use super::memory::Key;
use crate::host::problem::Result;
use crate::settings::amount::{self, Pause};
use crate::wit::NoticeKind;
use crate::wording::library::idle_would_pay;
use serde::{Deserialize, Serialize};

const FILE: &str = "last-request.json";
const OFFERED_KEY: &str = "idle-offered";
/// The store is told at most this often in the length of a pause: every three minutes, for `on`.
const WRITES_PER_PAUSE: u64 = 20;

/// The application's option.
#[derive(Clone, Copy, PartialEq)]
pub enum Idle {
    LeftOut,
    Off,
    After(Pause),
}

impl Idle {
    pub fn read(given: Option<&str>) -> Result<Self> {
        let Some(given) = given else { return Ok(Self::LeftOut) };
        Ok(amount::pause(given)?.map_or(Self::Off, Self::After))
    }

    /// The pause to watch for. Where the option is left out, that is for the offer.
    fn pause(self) -> Option<Pause> {
        match self {
            Self::LeftOut => Some(Pause::ON),
            Self::Off => None,
            Self::After(pause) => Some(pause),
        }
    }
}

/// It holds no digest of the whole history, since an application may mask older messages as it goes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct LastRequest {
    /// When it was sent or, once that is known, answered.
    at_ms: u64,
    /// How many replies its history had, and the digest of the latest prompt.
    replies: usize,
    prompt: Option<u64>,
}

impl LastRequest {
    fn now(call: &LibraryCall, history: &ChatHistory) -> Self {
        let prompt = history.messages.iter().rfind(|message| message.is_prompt());
        Self { at_ms: call.stamp.now_ms, replies: history.replies(), prompt: prompt.map(|it| it.digest) }
    }

    /// A retry, or a regeneration of the turn.
    fn repeats(self, earlier: Self) -> bool {
        self.prompt == earlier.prompt && self.replies <= earlier.replies
    }

    fn directly_follows(self, earlier: Self) -> bool {
        self.replies == earlier.replies + 1
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stored {
    request: LastRequest,
    /// Up to this time, any process may make further requests without a word to the store.
    until_ms: u64,
}

/// What a process knows of a session's requests.
#[derive(Default)]
pub struct Activity {
    last: Option<LastRequest>,
    stored_until_ms: Option<u64>,
    is_cleared_from_store: bool,
}

/// Whether this is the first request of a new prompt, and the session is known to have made none for a pause.
pub async fn follows_pause(call: &LibraryCall, key: &Key, history: &ChatHistory) -> bool {
    let Some(pause) = call.idle.pause() else { return false };
    let is_long_ago = |at_ms: u64| pause.has_passed(at_ms, call.stamp.now_ms);
    let own = call.remembered(key).activity.last;
    if !history.ends_in_prompt() || own.is_some_and(|own| !is_long_ago(own.at_ms)) {
        return false;
    }
    let stored = call.try_read::<Stored>(FILE).await;
    let known = own.into_iter().chain(stored.map(|stored| stored.request));
    let Some(latest) = known.max_by_key(|request| request.at_ms) else { return false };
    let present = LastRequest::now(call, history);
    if present.repeats(latest) {
        return false;
    }
    if present.directly_follows(latest) {
        return is_long_ago(latest.at_ms);
    }
    // Other requests have come between, and only the store can say by when they were made.
    stored.is_some_and(|stored| stored.until_ms >= latest.at_ms && is_long_ago(stored.until_ms))
}

/// Only a session that `is_large` reaches the store.
pub async fn note_request(call: &LibraryCall, key: &Key, history: &ChatHistory, is_large: bool) {
    note(call, key, LastRequest::now(call, history), is_large).await;
}

/// The time that a model takes to reply is no pause.
pub async fn note_answer(call: &LibraryCall, key: &Key, is_large: bool) {
    let last = call.remembered(key).activity.last;
    if let Some(request) = last {
        note(call, key, LastRequest { at_ms: call.stamp.now_ms, ..request }, is_large).await;
    }
}

async fn note(call: &LibraryCall, key: &Key, request: LastRequest, is_large: bool) {
    call.remembered(key).activity.last = Some(request);
    match call.idle.pause() {
        _ if !is_large => {}
        Some(pause) => store(call, key, request, request.at_ms + pause.ms / WRITES_PER_PAUSE).await,
        None => clear_from_store(call, key).await,
    }
}

async fn store(call: &LibraryCall, key: &Key, request: LastRequest, until_ms: u64) {
    // A time beyond ours was stored for a longer pause, or by a wrong clock.
    let covers_request = |stored_ms: &u64| (request.at_ms..=until_ms).contains(stored_ms);
    let remembered = call.remembered(key).activity.stored_until_ms;
    let known = match remembered {
        Some(stored_ms) => Some(stored_ms),
        None => call.try_read::<Stored>(FILE).await.map(|stored| stored.until_ms),
    };
    let stored_until_ms = match known.filter(covers_request) {
        Some(stored_ms) => Some(stored_ms),
        None => call.save(key, FILE, &Stored { request, until_ms }).await.then_some(until_ms),
    };
    call.remembered(key).activity.stored_until_ms = stored_until_ms;
}

/// While `idle` is off a stored time grows old, and would pass for a pause once it is on again.
async fn clear_from_store(call: &LibraryCall, key: &Key) {
    let activity = std::mem::take(&mut call.remembered(key).activity);
    if !activity.is_cleared_from_store && call.try_read::<Stored>(FILE).await.is_some() {
        call.try_store(async |own| own.store().remove(&own.key(FILE)).await).await;
    }
    call.remembered(key).activity =
        Activity { last: activity.last, stored_until_ms: None, is_cleared_from_store: true };
}

/// Whether the log has been told what `idle` would save: by any process on this store or, without one, by this process.
pub async fn is_offered(call: &LibraryCall) -> bool {
    let stored = call.try_look(async |own| own.store().read(OFFERED_KEY).await).await;
    stored.map_or_else(|| call.memory.borrow().has_offered_idle, |mark| mark.is_some())
}

pub async fn offer(call: &LibraryCall, tokens: u32, successor_tokens: u32) {
    let had_offered = std::mem::replace(&mut call.memory.borrow_mut().has_offered_idle, true);
    let is_first = call.try_store(async |own| own.store().create(OFFERED_KEY, String::new()).await).await;
    if is_first.unwrap_or(!had_offered) {
        call.host.notify(NoticeKind::Info, idle_would_pay(tokens, successor_tokens)).await;
    }
}
