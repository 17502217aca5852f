//! Before a request: what to send. After it: what the provider counted.

use super::answered::{COUNT_FILE, Ticket};
use super::call::LibraryCall;
use super::count::Count;
use super::cut::Cut;
use super::handoff::CutPlan;
use super::history::ChatHistory;
use super::idle::{self, Idle};
use super::memory::Key;
use super::{logs, retention};
use crate::handoff::idle::{LEAST_TOKENS, pays};
use crate::handoff::overflow::is_overflow;
use crate::host::problem::{Problem, Result};
use crate::text::{estimate_tokens, percent_of};
use crate::transcript::messages::Author;
use crate::wit::ProviderError;
use serde_json::{Value, json};

const MIN_WINDOW: u32 = 1_000;
/// The rest of the window is for the reply, and for the error of an estimate.
const HANDOFF_PERCENT: u32 = 80;
/// Each handoff costs the provider's cache, so one that leaves more than this of a request that fits is not made.
const USEFUL_PERCENT: u32 = 90;
/// No text is denser than this against its estimate. A higher count comes from what no handoff can remove.
const MAX_TOKENS_PER_ESTIMATED: u32 = 4;

const CUT_FILE: &str = "cut.json";

/// What is known of a request's size.
struct RequestMeter {
    window: u32,
    /// The estimate of what a request holds beside its messages.
    instructions: u32,
    count: Option<Count>,
}

impl RequestMeter {
    fn estimate(&self, history: &ChatHistory, cut: Option<&Cut>) -> u32 {
        let brief = cut.map_or(0, |cut| estimate_tokens(&cut.brief));
        self.instructions.saturating_add(brief).saturating_add(history.tokens(sent(history, cut)))
    }

    /// What the provider is likely to count.
    fn level(&self, estimate: u32) -> u32 {
        self.count.map_or(estimate, |count| count.apply(estimate))
    }

    /// The estimate of what no handoff removes: the instructions, and the system messages that the history opens with.
    fn fixed(&self, history: &ChatHistory) -> u32 {
        self.instructions.saturating_add(history.tokens(0..history.start))
    }

    fn is_full(&self, estimate: u32) -> bool {
        self.level(estimate) >= percent_of(self.window, HANDOFF_PERCENT)
    }

    /// The estimated tokens that the conversation may take, where the present request comes to `estimate`.
    fn free(&self, history: &ChatHistory, estimate: u32, was_refused: bool) -> u32 {
        let level = self.level(estimate).clamp(estimate, estimate.saturating_mul(MAX_TOKENS_PER_ESTIMATED));
        let window = (u64::from(self.window) * u64::from(estimate) / u64::from(level.max(1))) as u32;
        let fixed = self.fixed(history);
        match was_refused {
            // The true limit lies somewhere below the request, and there is one more try.
            true => window.min(estimate).saturating_sub(fixed) / 2,
            false => window.saturating_sub(fixed),
        }
    }
}

/// The indexes of the messages that go out.
fn sent(history: &ChatHistory, cut: Option<&Cut>) -> Vec<usize> {
    cut.map_or_else(|| (0..history.end()).collect(), |cut| cut.kept(history))
}

pub async fn prepare(call: &LibraryCall) -> Result<Value> {
    let window = call.number("window")?.filter(|window| *window >= MIN_WINDOW);
    let window = window
        .ok_or_else(|| Problem::new(format!("give the model's window: at least {MIN_WINDOW} tokens")))?;
    let history = ChatHistory::read(call).await?;
    let key = Key::of(call, &history);
    let last = history.messages.iter().rfind(|message| message.author != Author::System);
    if call.has_scope() || last.is_some_and(|last| last.is_prompt()) {
        retention::leave_other_scopes(call).await;
    }
    let mut cut = standing_cut(call, &key, &history).await;
    let instructions = estimate_tokens(call.field("instructions").unwrap_or_default());
    let meter = RequestMeter { window, instructions, count: last_count(call, &key).await };
    // A larger window may hold all of the history again.
    cut.take_if(|cut| cut.window < window && !meter.is_full(meter.estimate(&history, None)));

    let new_cut = match refusal(call) {
        Some(error) if !call.flag("is-overflow") && !is_overflow(&error) => None,
        Some(_) => hand_off_if_due(call, &history, cut.as_ref(), &meter, true).await?,
        None => match hand_off_if_due(call, &history, cut.as_ref(), &meter, false).await? {
            None => hand_off_after_pause(call, &key, &history, cut.as_ref(), &meter).await?,
            made => made,
        },
    };
    let handed_off = new_cut.is_some();
    if let Some(new_cut) = new_cut {
        call.memory.borrow_mut().keep_cut(&key, Some(new_cut.clone()));
        call.save(&key, CUT_FILE, &new_cut).await;
        cut = Some(new_cut);
    }
    // By the whole history, so that the stored time stays true while a brief keeps the requests small.
    let is_large = meter.level(meter.estimate(&history, None)).min(window) >= LEAST_TOKENS;
    idle::note_request(call, &key, &history, is_large).await;
    if call.has_scope() {
        call.try_store(async |own| logs::share(call, own, &history).await).await;
        retention::note_use(call, &key).await;
    }
    call.remembered(&key).free_tokens = Some(window.saturating_sub(meter.fixed(&history)));

    let estimate = meter.estimate(&history, cut.as_ref());
    let of_text = estimate.saturating_sub(history.attachment_tokens(sent(&history, cut.as_ref())));
    Ok(json!({
        "lead": cut.as_ref().map(|cut| cut.lead(&history)).unwrap_or_default(),
        "keep_from": cut.as_ref().map_or(0, |cut| cut.keep_from(&history)),
        "brief": cut.map(|cut| cut.brief),
        "tokens": meter.level(estimate),
        "handed_off": handed_off,
        "ticket": Ticket { opening: key.opening, window, estimate, of_text }.to_string(),
    }))
}

/// The error with which the provider answered this request, if this is the call that follows one.
fn refusal(call: &LibraryCall) -> Option<ProviderError> {
    let status = call.field("status").and_then(|status| status.parse().ok());
    let message = call.field("refusal").unwrap_or_default().into();
    (call.has_field("refusal") || call.flag("is-overflow")).then_some(ProviderError { status, message })
}

async fn hand_off_if_due(
    call: &LibraryCall,
    history: &ChatHistory,
    standing: Option<&Cut>,
    meter: &RequestMeter,
    was_refused: bool,
) -> Result<Option<Cut>> {
    let estimate = meter.estimate(history, standing);
    let level = meter.level(estimate);
    if !was_refused && !meter.is_full(estimate) {
        return Ok(None);
    }
    let plan = CutPlan::new(history, meter.free(history, estimate, was_refused), was_refused);
    let would_fit = !was_refused && level <= meter.window;
    if plan.tail.keep_from == history.start || (would_fit && plan.tail.drops_new_prompt(history)) {
        return Ok(None);
    }
    let cut = plan.carry_out(&call.host, history, next_number(standing), meter.window).await?;
    let limit = if would_fit { percent_of(estimate, USEFUL_PERCENT) } else { estimate };
    Ok((meter.estimate(history, Some(&cut)) < limit).then_some(cut))
}

/// Where the option `idle` is left out, this only tells the log what the handoff would have saved.
async fn hand_off_after_pause(
    call: &LibraryCall,
    key: &Key,
    history: &ChatHistory,
    standing: Option<&Cut>,
    meter: &RequestMeter,
) -> Result<Option<Cut>> {
    let estimate = meter.estimate(history, standing);
    let level = meter.level(estimate);
    if level < LEAST_TOKENS || !idle::follows_pause(call, key, history).await {
        return Ok(None);
    }
    if call.idle == Idle::LeftOut && idle::is_offered(call).await {
        return Ok(None);
    }
    // The successor gets its shares of what would still pay, and not of a window that may be far larger.
    let plan = CutPlan::new(history, (estimate / 2).saturating_sub(meter.fixed(history)), false);
    if plan.tail.drops_new_prompt(history) {
        return Ok(None);
    }
    let cut = plan.carry_out(&call.host, history, next_number(standing), meter.window).await?;
    let successor_tokens = meter.level(meter.estimate(history, Some(&cut)));
    if !pays(level, successor_tokens) {
        return Ok(None);
    }
    if call.idle == Idle::LeftOut {
        idle::offer(call, level, successor_tokens).await;
        return Ok(None);
    }
    Ok(Some(cut))
}

fn next_number(standing: Option<&Cut>) -> u32 {
    standing.map_or(1, |cut| cut.number.saturating_add(1))
}

/// The latest cut that is true of the history. A stored one that is not may quote what was edited away, and is removed.
async fn standing_cut(call: &LibraryCall, key: &Key, history: &ChatHistory) -> Option<Cut> {
    let stored = match call.try_read::<Cut>(CUT_FILE).await {
        Some(cut) if cut.fits(history) => {
            retention::note_use(call, key).await;
            Some(cut)
        }
        Some(_) => {
            call.try_store(async |own| own.store().remove(&own.key(CUT_FILE)).await).await;
            None
        }
        None => None,
    };
    let mut memory = call.memory.borrow_mut();
    let remembered = memory.session(key).cut.take().filter(|cut| cut.fits(history));
    // Of two that are alike the last one counts, so that all processes agree on the store's.
    let cut = [remembered, stored].into_iter().flatten().max_by_key(|cut| (cut.replaced, cut.number));
    memory.keep_cut(key, cut.clone());
    cut
}

async fn last_count(call: &LibraryCall, key: &Key) -> Option<Count> {
    let has_read = std::mem::replace(&mut call.remembered(key).has_read_count, true);
    let stored = if has_read { None } else { call.try_read(COUNT_FILE).await };
    let mut memory = call.memory.borrow_mut();
    let count = &mut memory.session(key).count;
    *count = count.or(stored);
    *count
}
