//! The latest steps as text, where they cannot follow the brief as messages.

use crate::brief::carried;
use crate::ledger::secrets::without_secrets;
use crate::text::{clip_middle, estimate_tokens, width};
use crate::transcript::messages::{Author, ChatMessage};
use crate::wit::{Message, Role};
use crate::wording;
use std::collections::BTreeMap;

/// What the line before a result takes.
const LABEL_TOKENS: u32 = 20;

#[derive(Default)]
pub struct QuotedSteps {
    /// Each result is a message of its own.
    messages: Vec<Message>,
    /// For each message that is a result, the number and the tool of its call.
    sources: Vec<Option<(u32, String)>>,
    /// The same, by the call's id.
    calls: BTreeMap<String, (u32, String)>,
}

impl QuotedSteps {
    /// `last_step` is the number of the last call before this message. A prompt is left to the user's words.
    pub fn add(&mut self, message: &ChatMessage, last_step: u32) {
        for (call, number) in message.calls.iter().zip(last_step + 1..) {
            self.calls.insert(call.id.clone(), (number, call.tool.clone()));
        }
        let mut push = |role, text, calls, source: Option<_>, results| {
            self.messages.push(Message { role, text, calls, results });
            self.sources.push(source);
        };
        let text = message.text_and_calls();
        match message.author {
            Author::Agent if !text.is_empty() => push(Role::Agent, text, message.calls.len() as u32, None, 0),
            Author::Unknown if !text.is_empty() => push(Role::Other, text, 0, None, 0),
            _ => {}
        }
        for result in &message.results {
            push(Role::Tool, result.text.clone(), 0, self.calls.get(&result.id).cloned(), 1);
        }
    }

    /// The steps, or none if they would be shortened. Those then stay in the brief's story too.
    pub fn if_whole_in(&self, tokens: u32) -> &[Message] {
        if self.share(tokens) == u32::MAX { &self.messages } else { &[] }
    }

    /// Empty if there are no steps.
    pub fn quoted_in(&self, tokens: u32) -> String {
        let share = self.share(tokens);
        let quote = |(message, source): (Message, &Option<(u32, String)>)| {
            let text = within(&message.text, share);
            match source {
                Some((number, tool)) => wording::result_of(*number, tool, text != message.text) + &text,
                None => text,
            }
        };
        let quotes: Vec<String> =
            without_secrets(&self.messages).into_iter().zip(&self.sources).map(quote).collect();
        match quotes.is_empty() {
            true => String::new(),
            // With very many steps, even their labels can be too long.
            false => carried(wording::CARRIED_STEPS, &within(&quotes.join("\n\n"), tokens)),
        }
    }

    /// The most tokens that one step may take, so that the short ones stay whole and the long ones share the rest.
    fn share(&self, tokens: u32) -> u32 {
        let mut sizes: Vec<u32> =
            self.messages.iter().map(|message| estimate_tokens(&message.text)).collect();
        sizes.sort_unstable();
        let mut left = tokens.saturating_sub(LABEL_TOKENS * sizes.len() as u32);
        for (shorter, size) in sizes.iter().enumerate() {
            let share = left / (sizes.len() - shorter) as u32;
            if *size > share {
                return share;
            }
            left -= size;
        }
        u32::MAX
    }
}

fn within(text: &str, tokens: u32) -> String {
    let room = width(text) as u64 * u64::from(tokens) / u64::from(estimate_tokens(text).max(1));
    clip_middle(text, room.min(text.len() as u64) as usize).into()
}
