//! Makes a new cut, from the history alone.

use super::cut::{Cut, Sequel};
use super::history::{ChatHistory, Outline, read_messages};
use super::steps::QuotedSteps;
use super::tail::{CutPoint, Room};
use crate::brief::{self, MIN_BUDGET, Mode, Request};
use crate::host::HostLink;
use crate::host::problem::Result;
use crate::ledger::words::Utterance;
use crate::ledger::{Ledger, Stance};
use crate::settings::{CHARS_PER_TOKEN, Settings};
use crate::text::{estimate_tokens, percent_of, width};
use crate::transcript::event::{Event, Manner};
use crate::transcript::messages::Author;
use crate::wording;

/// These are shares of the tokens that the messages may take. A request stays below the first, unless a prompt alone
/// passes it, so that the reply has room.
const REQUEST_PERCENT: u32 = 90;
const BRIEF_PERCENT: u32 = 27;
const LEAST_BRIEF_PERCENT: u32 = 5;
const QUOTED_PERCENT: u32 = 40;
const SYSTEM_PERCENT: u32 = 10;
const OPEN_REQUEST_PERCENT: u32 = 20;
/// A brief holds a shorter prompt whole.
const LONG_PROMPT_TOKENS: u32 = 200;
const LEAST_BRIEF_TOKENS: u32 = (MIN_BUDGET / CHARS_PER_TOKEN) as u32;

/// Where a history will be cut.
pub struct CutPlan {
    pub tail: CutPoint,
    /// The estimated tokens that a request has for all but its instructions.
    free: u32,
    was_refused: bool,
}

impl CutPlan {
    /// A request that was refused keeps no message that the model has seen, since an image in it may be the cause.
    pub fn new(history: &ChatHistory, free: u32, was_refused: bool) -> Self {
        let least_brief = percent_of(free, LEAST_BRIEF_PERCENT).max(LEAST_BRIEF_TOKENS);
        let room = Room {
            recent: if was_refused { 0 } else { Settings::default().keep(Some(free)) },
            results: percent_of(free, REQUEST_PERCENT).saturating_sub(least_brief),
            prompts: free.saturating_sub(least_brief),
            counts_new_images: was_refused,
        };
        Self { tail: CutPoint::choose(history, &room), free, was_refused }
    }

    pub async fn carry_out(
        &self,
        host: &HostLink,
        history: &ChatHistory,
        number: u32,
        window: u32,
    ) -> Result<Cut> {
        let Self { tail: CutPoint { keep_from, .. }, free, .. } = *self;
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
        let quoted = steps.quoted_in(room_for_steps);
        left = left.saturating_sub(estimate_tokens(&quoted));

        let sequel = Sequel::at(history, keep_from);
        let request = Request {
            budget: Settings::default().budget(Some(free)),
            recent: steps.if_whole_in(room_for_steps),
            origin: wording::APPLICATION,
            carried_images: open_request.and(last_prompt).map_or(0, Utterance::images),
            prompt_follows: sequel == Sequel::Prompt,
            retrieval: &wording::retrieval_in_application(
                dropped,
                history.attachment_tokens(history.start..keep_from) > 0,
            ),
            ..Request::default()
        };
        Ok(Cut {
            number,
            window,
            replaced: keep_from - history.start,
            digest: history.digest(keep_from).unwrap_or_default(),
            staying: staying.iter().map(|index| index - history.start).collect(),
            brief: brief_within(&ledger, request, percent_of(free, BRIEF_PERCENT).min(left)) + &quoted,
            sequel,
        })
    }

    /// An application often gives its agent the whole task in one prompt, with lists and files that a brief would
    /// shorten or lack. So that message stays while the agent works on it, if it fits.
    fn long_open_request(&self, history: &ChatHistory, room: u32) -> Option<usize> {
        let latest = history.messages.iter().rposition(Outline::is_prompt)?;
        let is_worth_room = (LONG_PROMPT_TOKENS..=room).contains(&history.messages[latest].tokens);
        (latest < self.tail.keep_from && is_worth_room && !self.was_refused).then_some(latest)
    }

    /// The ledger of the messages that the brief replaces, and those of them that go along as text.
    async fn read_replaced(&self, host: &HostLink, history: &ChatHistory) -> Result<(Ledger, QuotedSteps)> {
        let CutPoint { quote_from, keep_from } = self.tail;
        let (mut ledger, mut steps, mut events) = (Ledger::default(), QuotedSteps::default(), Vec::new());
        ledger.turns.start_transcript();
        read_messages(host, history.start..keep_from, |index, message| {
            if index >= quote_from {
                steps.add(&message, ledger.steps.last);
            }
            message.read(&mut events);
            ledger.add_row(&mut events, None);
        })
        .await?;
        // Only what follows the brief shows how its last turn went on.
        let is_answered = history.is_turn_answered(keep_from);
        if ledger.stance != if is_answered { Stance::Finished } else { Stance::Working } {
            ledger.add(Event::Concluded(is_answered), None);
        }
        ledger.settle();
        Ok((ledger, steps))
    }
}

/// Of the system messages that the conversation has before `end`, the latest that fit, and how many do not.
fn system_messages(history: &ChatHistory, end: usize, mut room: u32) -> (Vec<usize>, usize) {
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

/// A budget counts characters, and in some scripts each of those is a token. So a brief that comes out too long is written
/// again, and without its story if even the least budget is too much.
fn brief_within(ledger: &Ledger, mut request: Request, tokens: u32) -> String {
    let tokens = tokens.max(LEAST_BRIEF_TOKENS);
    request.budget = request.budget.min((tokens as usize).saturating_mul(CHARS_PER_TOKEN));
    let mut text = brief::write(ledger, &request).text;
    let taken = estimate_tokens(&text);
    if taken > tokens {
        let budget = (width(&text) as u64 * u64::from(tokens) / u64::from(taken)) as usize;
        if budget < MIN_BUDGET / 4 * 3 {
            request.mode = Mode::Pointer;
        }
        request.budget = budget.max(MIN_BUDGET);
        text = brief::write(ledger, &request).text;
    }
    text.replacen(wording::WORDS, wording::WORDS_IN_AN_APPLICATION, 1)
}
