//! Makes a new cut, from the history alone.

use super::cut::{Cut, Sequel};
use super::history::{History, Outline, read_messages};
use super::tail::{Room, Tail};
use crate::brief::{self, MIN_BUDGET, Request, carried};
use crate::handoff::tail::quote;
use crate::host::Host;
use crate::host::problem::Result;
use crate::ledger::words::Utterance;
use crate::ledger::{Ledger, Stance};
use crate::settings::{CHARS_PER_TOKEN, Settings};
use crate::text::{clip_middle, estimate_tokens, percent_of, width};
use crate::transcript::event::{Event, Manner};
use crate::transcript::messages::{Author, ChatMessage};
use crate::wit::{Message, Role};
use crate::wording;

/// These are shares of the tokens that the messages may take. A request stays below the first, unless a prompt alone
/// passes it, so that the reply has room.
const REQUEST_PERCENT: u32 = 90;
const BRIEF_PERCENT: u32 = 27;
const LEAST_BRIEF_PERCENT: u32 = 5;
const QUOTED_PERCENT: u32 = 33;
const SYSTEM_PERCENT: u32 = 10;
const OPEN_REQUEST_PERCENT: u32 = 20;
/// A brief holds a shorter prompt whole.
const LONG_PROMPT_TOKENS: u32 = 200;
const LEAST_BRIEF_TOKENS: u32 = (MIN_BUDGET / CHARS_PER_TOKEN) as u32;

/// Where a history will be cut.
pub struct Plan {
    pub tail: Tail,
    /// The estimated tokens that a request has for all but its instructions.
    free: u32,
    was_refused: bool,
}

impl Plan {
    /// A request that was refused keeps no message that the model has seen, since an image in it may be the cause.
    pub fn new(history: &History, free: u32, was_refused: bool) -> Self {
        let least_brief = percent_of(free, LEAST_BRIEF_PERCENT).max(LEAST_BRIEF_TOKENS);
        let room = Room {
            recent: if was_refused { 0 } else { Settings::default().keep(Some(free)) },
            results: percent_of(free, REQUEST_PERCENT).saturating_sub(least_brief),
            prompts: free.saturating_sub(least_brief),
        };
        Self { tail: Tail::choose(history, &room), free, was_refused }
    }

    pub async fn carry_out(&self, host: &Host, history: &History, number: u32) -> Result<Cut> {
        let Self { tail: Tail { keep_from, .. }, free, .. } = *self;
        let (ledger, steps) = self.read_replaced(host, history).await?;
        let kept_tokens = history.tokens(keep_from..history.end());
        let mut left = percent_of(free, REQUEST_PERCENT).saturating_sub(kept_tokens);

        let (mut staying, dropped) =
            system_messages(history, keep_from, percent_of(free, SYSTEM_PERCENT).min(left / 2));
        left -= history.tokens(staying.iter().copied());
        let open_request =
            self.long_open_request(history, percent_of(free, OPEN_REQUEST_PERCENT).min(left / 2));
        left -= history.tokens(open_request);
        staying.extend(open_request);
        let last_prompt = ledger.live_words().into_iter().rfind(|words| words.manner == Manner::Prompt);

        let room_for_steps = percent_of(free, QUOTED_PERCENT).min(left.saturating_sub(LEAST_BRIEF_TOKENS));
        let are_whole = steps.iter().map(|step| estimate_tokens(&step.text)).sum::<u32>() <= room_for_steps;
        let quoted = quoted_steps(&steps, room_for_steps);
        left = left.saturating_sub(estimate_tokens(&quoted));

        let sequel = Sequel::at(history, keep_from);
        let request = Request {
            budget: Settings::default().budget(Some(free)),
            // A step that is shortened stays in the story, which gives the number that opens it.
            recent: if are_whole { &steps } else { &[] },
            origin: wording::APPLICATION,
            carried_images: open_request.and(last_prompt).map_or(0, Utterance::images),
            prompt_follows: sequel == Sequel::Prompt,
            retrieval: &wording::retrieval_in_application(dropped),
            ..Request::default()
        };
        Ok(Cut {
            number,
            replaced: keep_from - history.start,
            digest: history.digest(keep_from).unwrap_or_default(),
            staying: staying.iter().map(|index| index - history.start).collect(),
            brief: brief_within(&ledger, request, percent_of(free, BRIEF_PERCENT).min(left)) + &quoted,
            sequel,
        })
    }

    /// An application often gives its agent the whole task in one prompt, with lists and files that a brief would
    /// shorten or lack. So that message stays while the agent works on it, if it fits.
    fn long_open_request(&self, history: &History, room: u32) -> Option<usize> {
        let latest = history.messages.iter().rposition(Outline::is_prompt)?;
        let is_worth_room = (LONG_PROMPT_TOKENS..=room).contains(&history.messages[latest].tokens);
        (latest < self.tail.keep_from && is_worth_room && !self.was_refused).then_some(latest)
    }

    /// The ledger of the messages that the brief replaces, and those of them that go along as text.
    async fn read_replaced(&self, host: &Host, history: &History) -> Result<(Ledger, Vec<Message>)> {
        let Tail { quote_from, keep_from } = self.tail;
        let (mut ledger, mut steps, mut events) = (Ledger::default(), Vec::new(), Vec::new());
        ledger.turns.start_transcript();
        read_messages(host, history.start..keep_from, |index, message| {
            if index >= quote_from {
                steps.extend(as_step(&message));
            }
            message.read(&mut events);
            ledger.add_row(&mut events, None);
        })
        .await?;
        // Only what follows the brief shows how its last turn went on.
        if history.messages.get(keep_from).is_some_and(|next| !next.is_prompt()) {
            let is_answered = history.has_prompt_from(keep_from);
            if is_answered == (ledger.stance == Stance::Working) {
                ledger.add(Event::Concluded(is_answered), None);
            }
        }
        ledger.settle();
        Ok((ledger, steps))
    }
}

/// None for a prompt, which is among the user's words, and for a system message, which stays.
fn as_step(message: &ChatMessage) -> Option<Message> {
    let (calls, results) = (message.calls.len() as u32, message.results.len() as u32);
    let (role, text) = match message.author {
        Author::Agent => (Role::Agent, message.as_text()),
        Author::Unknown => (Role::Tool, message.as_text()),
        _ => {
            (Role::Tool, message.results.iter().map(|result| &*result.text).collect::<Vec<_>>().join("\n\n"))
        }
    };
    (!text.is_empty()).then_some(Message { role, text, calls, results })
}

fn quoted_steps(steps: &[Message], tokens: u32) -> String {
    let Some(text) = quote(steps, tokens) else { return String::new() };
    // Each step keeps a few lines, so very many of them can still be too long.
    let room = width(&text) as u64 * u64::from(tokens) / u64::from(estimate_tokens(&text).max(1));
    carried(wording::CARRIED_STEPS, &clip_middle(&text, room.min(text.len() as u64) as usize))
}

/// Of the system messages that the conversation has before `end`, the latest that fit, and how many do not.
fn system_messages(history: &History, end: usize, mut room: u32) -> (Vec<usize>, usize) {
    let (mut kept, mut dropped) = (Vec::<usize>::new(), 0);
    for index in (history.start..end).rev() {
        let message = &history.messages[index];
        let is_repeated = || kept.iter().any(|later| history.messages[*later].digest == message.digest);
        // An empty one stands for something that Baton cannot read, such as a change of tools.
        if message.author != Author::System || (!message.is_empty() && is_repeated()) {
            continue;
        }
        match room.checked_sub(message.tokens) {
            Some(rest) => {
                room = rest;
                kept.push(index);
            }
            None => dropped += 1,
        }
    }
    kept.reverse();
    (kept, dropped)
}

/// A budget counts characters, and in some scripts each of those is a token.
fn brief_within(ledger: &Ledger, mut request: Request, tokens: u32) -> String {
    request.budget = request.budget.min((tokens as usize).saturating_mul(CHARS_PER_TOKEN)).max(MIN_BUDGET);
    let text = brief::write(ledger, &request).text;
    let taken = estimate_tokens(&text);
    if taken <= tokens || request.budget == MIN_BUDGET {
        return text;
    }
    request.budget = ((width(&text) as u64 * u64::from(tokens) / u64::from(taken)) as usize).max(MIN_BUDGET);
    brief::write(ledger, &request).text
}
