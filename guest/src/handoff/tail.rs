//! What of the live context the model has not seen, and so goes to the successor unchanged.

use crate::brief::disarm;
use crate::text::estimate_tokens;
use crate::transcript::user_role::typed_part;
use crate::wit::{Message, Role};
use crate::wording::{BRIEF_OPEN, CARRIED_RESULTS, CARRIED_TAG};

#[derive(Default)]
pub struct Tail {
    /// The end of the context that is kept.
    kept: Vec<Message>,
    /// The prompts that wait for a reply.
    pub prompt: Option<String>,
    pub has_results: bool,
    pub awaits_results: bool,
    /// The agent's last message, if it made no call.
    pub answer: String,
}

impl Tail {
    pub fn new(mut messages: Vec<Message>) -> Self {
        let is_brief = |message: &Message| {
            message.role != Role::Tool && message.text.starts_with(BRIEF_OPEN) && !is_prompt(message)
        };
        let reply_length = messages.iter().take_while(|message| message.role == Role::Agent).count();
        if reply_length == 0 {
            messages.drain(..messages.iter().rposition(is_brief).map_or(0, |at| at + 1));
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
        Self {
            kept: messages.split_off(first_kept),
            awaits_results: calls > results,
            prompt,
            has_results,
            answer,
        }
    }

    pub fn keep_last(&self) -> u32 {
        self.kept.len() as u32
    }

    pub fn tokens(&self) -> u32 {
        self.kept.iter().map(|message| estimate_tokens(&message.text)).fold(0, u32::saturating_add)
    }

    /// The unseen results, for a session that can be given only text.
    pub fn results_as_text(&self) -> Option<String> {
        let exchange = joined(
            self.kept
                .iter()
                .filter(|message| self.has_results && matches!(message.role, Role::Agent | Role::Tool)),
        )?;
        Some(format!("\n<{CARRIED_TAG}>\n{CARRIED_RESULTS}\n{}\n</{CARRIED_TAG}>\n", disarm(&exchange)))
    }
}

/// Hosts put their own notes under the user's role, and begin them with a tag or one of these.
fn is_prompt(message: &Message) -> bool {
    const NOTES: [&str; 6] =
        ["<command-", "<local-command-", "<bash-", "[Request interrupted", "[System", "Caveat: "];
    let typed = (message.role == Role::User).then(|| typed_part(&message.text, &mut Vec::new())).flatten();
    typed.is_some_and(|typed| {
        !NOTES.iter().any(|start| typed.starts_with(start)) && !typed.starts_with("/compact")
    })
}

fn joined<'a>(messages: impl Iterator<Item = &'a Message>) -> Option<String> {
    messages.map(|message| message.text.clone()).reduce(|all, text| all + "\n\n" + &text)
}
