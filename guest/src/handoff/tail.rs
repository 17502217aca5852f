//! The end of the live context that goes to the successor unchanged.

use crate::brief::carried;
use crate::ledger::secrets::without_secrets;
use crate::ledger::withdrawn::Removed;
use crate::text::{clip_middle, estimate_tokens, width};
use crate::transcript::user_role::typed_part;
use crate::wit::{Message, Role};
use crate::wording::own_messages::OWN_MESSAGE_OPENINGS;
use crate::wording::{
    BRIEF_OPEN, CARRIED_AFTER_REFUSAL, CARRIED_RESULTS, CARRIED_STEPS, NEW_PINS, WITHDRAWN,
};

/// Enough for a call to stay whole beside the long results that are shortened.
const LEAST_STEP_CHARS: usize = 400;

#[derive(Default)]
pub struct Tail {
    /// What the model has not seen and, before that, any recent steps.
    pub kept: Vec<Message>,
    /// How many messages at the end of `kept` must go along, whatever their size.
    unseen: usize,
    /// How many messages at the start of `kept` go along only as text.
    quoted: usize,
    /// The prompts that wait for a reply.
    pub prompt: Option<String>,
    pub has_results: bool,
    pub awaits_results: bool,
    /// The agent's last message, if it made no call.
    pub answer: String,
}

impl Tail {
    pub fn new(mut messages: Vec<Message>) -> Self {
        let reply_length = messages.iter().take_while(|message| message.role == Role::Agent).count();
        if reply_length == 0 {
            let is_only_brief = |message: &Message| holds_brief(message) && !is_prompt(message);
            messages.drain(..messages.iter().rposition(is_only_brief).map_or(0, |at| at + 1));
        }
        let sum = |count: fn(&Message) -> u32| messages.iter().map(count).fold(0, u32::saturating_add);
        let (calls, results) = (sum(|message| message.calls), sum(|message| message.results));
        let prompt = joined(messages.iter().filter(|message| is_prompt(message)));
        let answer = joined(messages[..reply_length].iter().filter(|_| calls == 0)).unwrap_or_default();
        let has_results = calls > 0 && calls == results;
        let first_kept = match messages.iter().rposition(|message| message.calls > 0 || message.results > 0) {
            _ if has_results => 0,
            _ if prompt.is_none() => messages.len(),
            last_of_tools => last_of_tools.map_or(0, |at| at + 1).max(reply_length),
        };
        let mut kept = messages.split_off(first_kept);
        let before_prompt = kept.iter().take_while(|message| !has_results && !is_prompt(message)).count();
        kept.drain(..kept[..before_prompt].iter().rposition(holds_own_text).map_or(0, |at| at + 1));
        let awaits_results = calls > results;
        Self { unseen: kept.len(), quoted: 0, kept, awaits_results, prompt, has_results, answer }
    }

    /// Keeps the longest end of `recent` that fits, starts a reply of the agent's, and answers all its calls.
    ///
    /// It holds nothing that Baton has said and no `forgotten` sentence, which after the brief would be the latest word.
    /// Where the host `goes_on` with no prompt, the end must not be the agent's, which some providers refuse.
    pub fn keep_recent(
        &mut self,
        mut recent: Vec<Message>,
        max_bytes: u32,
        goes_on: bool,
        forgotten: &Removed,
    ) {
        if goes_on && recent.last().is_some_and(|last| last.role == Role::Agent) {
            return;
        }
        let (mut bytes, mut unmatched_results, mut start) = (0, 0_u32, recent.len());
        for (at, message) in recent.iter().enumerate().rev() {
            bytes += message.text.len();
            let unmatched = unmatched_results.saturating_add(message.results).checked_sub(message.calls);
            let is_outdated = holds_own_text(message)
                || (message.role != Role::Agent && forgotten.is_quoted_in(&message.text));
            let Some(unmatched) = unmatched.filter(|_| bytes <= max_bytes as usize && !is_outdated) else {
                break;
            };
            unmatched_results = unmatched;
            let starts_reply = message.role == Role::Agent && (at == 0 || recent[at - 1].role != Role::Agent);
            if starts_reply && unmatched == 0 {
                start = at;
            }
        }
        if recent.len() - start > self.kept.len() {
            self.kept = recent.split_off(start);
        }
    }

    /// Has the steps that the model has seen go along as text, which holds none of their images.
    pub fn quote_seen_steps(&mut self) {
        self.quoted = self.kept.len() - self.unseen;
    }

    /// For a context that can keep messages: the text that follows the brief, and how many messages follow that.
    pub fn in_place(&self) -> (String, u32) {
        let (quoted, unchanged) = self.kept.split_at(self.quoted);
        let text = quote(quoted, u32::MAX).map(|steps| carried(CARRIED_AFTER_REFUSAL, &steps));
        (text.unwrap_or_default(), unchanged.len() as u32)
    }

    pub fn last_prompt(&self) -> Option<&str> {
        let unseen = &self.kept[self.kept.len() - self.unseen..];
        unseen.iter().rfind(|message| is_prompt(message)).map(|message| message.text.as_str())
    }

    pub fn unseen_tokens(&self) -> u32 {
        let unseen = &self.kept[self.kept.len() - self.unseen..];
        unseen.iter().map(|message| estimate_tokens(&message.text)).fold(0, u32::saturating_add)
    }

    /// The steps, for a session that can be given only text. The user's words are in the brief or the prompt.
    pub fn as_text(&self) -> Option<String> {
        self.as_text_within(u32::MAX)
    }

    /// As `as_text`. If they are more than `tokens`, each step loses the same share, from its middle.
    pub fn as_text_within(&self, tokens: u32) -> Option<String> {
        let steps = quote(&self.kept, tokens)?;
        Some(carried(if self.kept.len() > self.unseen { CARRIED_STEPS } else { CARRIED_RESULTS }, &steps))
    }
}

fn quote(messages: &[Message], tokens: u32) -> Option<String> {
    let messages = without_secrets(messages);
    let steps = || messages.iter().filter(|message| matches!(message.role, Role::Agent | Role::Tool));
    let whole = steps().map(|step| u64::from(estimate_tokens(&step.text))).sum::<u64>().max(1);
    let room = |text: &str| (width(text) as u64 * whole.min(tokens.into()) / whole) as usize;
    let shown = steps().map(|step| clip_middle(&step.text, room(&step.text).max(LEAST_STEP_CHARS)));
    shown.map(String::from).reduce(|all, text| all + "\n\n" + &text)
}

fn holds_brief(message: &Message) -> bool {
    matches!(message.role, Role::User | Role::Other) && message.text.contains(BRIEF_OPEN)
}

/// A host may add Baton's text to a prompt or to a tool's result. A result may also just mention Baton.
fn holds_own_text(message: &Message) -> bool {
    let holds_any = |forms: &[&str]| forms.iter().any(|form| message.text.contains(form));
    match message.role {
        Role::Agent => false,
        Role::Tool => holds_any(&[NEW_PINS, WITHDRAWN, "<baton-brief id="]),
        Role::User | Role::Other => holds_brief(message) || holds_any(&OWN_MESSAGE_OPENINGS),
    }
}

/// Whether the model owes the message a reply. Hosts put their own notes under the user's role, and begin them with a
/// tag or one of these. A hook's feedback and a skill's text are not the user's words either, but must go along.
fn is_prompt(message: &Message) -> bool {
    const NOTES: [&str; 7] = [
        "<command-",
        "<local-command-",
        "<bash-",
        "[Request interrupted",
        "[System:",
        "Caveat: The messages below",
        "This session is being continued from a previous",
    ];
    let typed = (message.role == Role::User).then(|| typed_part(&message.text, &mut Vec::new())).flatten();
    typed.is_some_and(|typed| {
        !NOTES.iter().any(|start| typed.starts_with(start))
            && typed.split_whitespace().next() != Some("/compact")
    })
}

fn joined<'a>(messages: impl Iterator<Item = &'a Message>) -> Option<String> {
    messages.map(|message| message.text.clone()).reduce(|all, text| all + "\n\n" + &text)
}
