//! Before a request: what to send. After it: what the provider counted.

use super::call::Call;
use super::count::Count;
use super::cut::Cut;
use super::handoff::Plan;
use super::history::History;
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
/// A count is noted if it is off by more than this share of the window, and stored if it passes the second.
const DRIFT_PERCENT: u32 = 2;
const WORTH_STORING_PERCENT: u32 = 25;

const CUT_FILE: &str = "cut.json";
const COUNT_FILE: &str = "count.json";

/// What is known of a request's size.
struct Gauge {
    window: u32,
    /// The estimate of what a request holds beside its messages.
    instructions: u32,
    count: Option<Count>,
}

impl Gauge {
    fn estimate(&self, history: &History, cut: Option<&Cut>) -> u32 {
        let brief = cut.map_or(0, |cut| estimate_tokens(&cut.brief));
        self.instructions.saturating_add(brief).saturating_add(history.tokens(sent(history, cut)))
    }

    /// What the provider is likely to count.
    fn level(&self, estimate: u32) -> u32 {
        self.count.map_or(estimate, |count| count.apply(estimate))
    }

    /// The estimate of what no handoff removes: the instructions, and the system messages that the history opens with.
    fn fixed(&self, history: &History) -> u32 {
        self.instructions.saturating_add(history.tokens(0..history.start))
    }

    fn is_full(&self, estimate: u32) -> bool {
        self.level(estimate) >= percent_of(self.window, HANDOFF_PERCENT)
    }

    /// The estimated tokens that the conversation may take, where the present request comes to `estimate`.
    fn free(&self, history: &History, estimate: u32, was_refused: bool) -> u32 {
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
fn sent(history: &History, cut: Option<&Cut>) -> Vec<usize> {
    cut.map_or_else(|| (0..history.end()).collect(), |cut| cut.kept(history))
}

pub async fn prepare(call: &Call) -> Result<Value> {
    let window = call.number("window")?.filter(|window| *window >= MIN_WINDOW);
    let window = window
        .ok_or_else(|| Problem::new(format!("give the model's window: at least {MIN_WINDOW} tokens")))?;
    let history = History::read(call).await?;
    let key = Key::of(call, &history);
    let last = history.messages.iter().rfind(|message| message.author != Author::System);
    if call.has_scope() || last.is_some_and(|last| last.is_prompt()) {
        retention::leave_other_scopes(call).await;
    }
    let mut cut = standing_cut(call, &key, &history).await;
    let instructions = estimate_tokens(call.field("instructions").unwrap_or_default());
    let gauge = Gauge { window, instructions, count: last_count(call, &key).await };
    // A larger window may hold all of the history again.
    cut.take_if(|cut| cut.window < window && !gauge.is_full(gauge.estimate(&history, None)));

    let new_cut = match refusal(call) {
        Some(error) if !call.flag("is-overflow") && !is_overflow(&error) => None,
        Some(_) => hand_off_if_due(call, &history, cut.as_ref(), &gauge, true).await?,
        None => match hand_off_if_due(call, &history, cut.as_ref(), &gauge, false).await? {
            None => hand_off_after_pause(call, &key, &history, cut.as_ref(), &gauge).await?,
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
    let is_large = gauge.level(gauge.estimate(&history, None)).min(window) >= LEAST_TOKENS;
    idle::note_request(call, &key, &history, is_large).await;
    if call.has_scope() {
        call.try_store(async |own| logs::share(call, own, &history).await).await;
        retention::note_use(call, &key).await;
    }
    call.memory.borrow_mut().session(&key).free_tokens = Some(window.saturating_sub(gauge.fixed(&history)));

    let estimate = gauge.estimate(&history, cut.as_ref());
    let of_text = estimate.saturating_sub(history.attachment_tokens(sent(&history, cut.as_ref())));
    Ok(json!({
        "lead": cut.as_ref().map(|cut| cut.lead(&history)).unwrap_or_default(),
        "keep_from": cut.as_ref().map_or(0, |cut| cut.keep_from(&history)),
        "brief": cut.map(|cut| cut.brief),
        "tokens": gauge.level(estimate),
        "handed_off": handed_off,
        "ticket": format!("{} {window} {estimate} {of_text}", key.opening),
    }))
}

/// It stores no reply, which the application may yet redact or reject. Only its history says what was said.
pub async fn answered(call: &Call) -> Result<Value> {
    let (opening, [window, estimate, of_text]) = call
        .field("ticket")
        .and_then(read_ticket)
        .ok_or_else(|| Problem::new("give the ticket of the request"))?;
    let key = Key { session: call.names(), opening };
    let counted = call.number("tokens")?;
    idle::note_answer(call, &key, counted.unwrap_or(estimate) >= LEAST_TOKENS).await;
    if let Some(counted) = counted
        && let Some(count) = Count::new(counted, estimate, of_text)
    {
        let expected =
            call.memory.borrow_mut().session(&key).count.map_or(estimate, |last| last.apply(estimate));
        if expected.abs_diff(counted) > percent_of(window, DRIFT_PERCENT) {
            call.memory.borrow_mut().session(&key).count = Some(count);
            if counted > percent_of(window, WORTH_STORING_PERCENT) {
                call.save(&key, COUNT_FILE, &count).await;
            }
        }
    }
    Ok(json!({}))
}

fn read_ticket(ticket: &str) -> Option<(u64, [u32; 3])> {
    let (opening, sizes) = ticket.split_once(' ')?;
    let sizes: Vec<u32> = sizes.split(' ').map_while(|size| size.parse().ok()).collect();
    Some((opening.parse().ok()?, sizes.try_into().ok()?))
}

/// The error with which the provider answered this request, if this is the call that follows one.
fn refusal(call: &Call) -> Option<ProviderError> {
    let status = call.field("status").and_then(|status| status.parse().ok());
    let message = call.field("refusal").unwrap_or_default().into();
    (call.has_field("refusal") || call.flag("is-overflow")).then_some(ProviderError { status, message })
}

async fn hand_off_if_due(
    call: &Call,
    history: &History,
    standing: Option<&Cut>,
    gauge: &Gauge,
    was_refused: bool,
) -> Result<Option<Cut>> {
    let estimate = gauge.estimate(history, standing);
    let level = gauge.level(estimate);
    if !was_refused && !gauge.is_full(estimate) {
        return Ok(None);
    }
    let plan = Plan::new(history, gauge.free(history, estimate, was_refused), was_refused);
    let would_fit = !was_refused && level <= gauge.window;
    if plan.tail.keep_from == history.start || (would_fit && plan.tail.drops_new_prompt(history)) {
        return Ok(None);
    }
    let cut = plan.carry_out(&call.host, history, next_number(standing), gauge.window).await?;
    let limit = if would_fit { percent_of(estimate, USEFUL_PERCENT) } else { estimate };
    Ok((gauge.estimate(history, Some(&cut)) < limit).then_some(cut))
}

/// Where the option `idle` is left out, this only tells the log what the handoff would have saved.
async fn hand_off_after_pause(
    call: &Call,
    key: &Key,
    history: &History,
    standing: Option<&Cut>,
    gauge: &Gauge,
) -> Result<Option<Cut>> {
    let estimate = gauge.estimate(history, standing);
    let level = gauge.level(estimate);
    if level < LEAST_TOKENS || !idle::follows_pause(call, key, history).await {
        return Ok(None);
    }
    if call.idle == Idle::LeftOut && idle::is_offered(call).await {
        return Ok(None);
    }
    // The successor gets its shares of what would still pay, and not of a window that may be far larger.
    let plan = Plan::new(history, (estimate / 2).saturating_sub(gauge.fixed(history)), false);
    if plan.tail.drops_new_prompt(history) {
        return Ok(None);
    }
    let cut = plan.carry_out(&call.host, history, next_number(standing), gauge.window).await?;
    let successor_tokens = gauge.level(gauge.estimate(history, Some(&cut)));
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
async fn standing_cut(call: &Call, key: &Key, history: &History) -> Option<Cut> {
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

async fn last_count(call: &Call, key: &Key) -> Option<Count> {
    let has_read = std::mem::replace(&mut call.memory.borrow_mut().session(key).has_read_count, true);
    let stored = if has_read { None } else { call.try_read(COUNT_FILE).await };
    let mut memory = call.memory.borrow_mut();
    let count = &mut memory.session(key).count;
    *count = count.or(stored);
    *count
}
