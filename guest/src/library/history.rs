//! The outline of an application's history: who wrote each message, its size, and what tells an edit.

use super::call::LibraryCall;
use crate::host::HostLink;
use crate::host::problem::{Problem, Result};
use crate::text::estimate_tokens;
use crate::transcript::cursor::{self, CHUNK_BYTES};
use crate::transcript::messages::{Author, ChatMessage};
use std::ops::Range;
use xxhash_rust::xxh64::xxh64;

/// What a provider adds around a message, a call or a result.
const FRAME_TOKENS: u32 = 4;
/// An image costs at most about this, whatever the size of its file. A longer document shows in the provider's count.
const ATTACHMENT_TOKENS: u32 = 1_600;

#[derive(Clone, Copy)]
pub struct Outline {
    pub author: Author,
    pub tokens: u32,
    pub calls: u32,
    pub results: u32,
    pub attachments: u32,
    pub is_signed: bool,
    /// Stands for all that Baton could quote of the message, and for none of its metadata.
    pub digest: u64,
}

impl Outline {
    fn of(message: &ChatMessage) -> Self {
        let mut text = message.text_and_calls();
        text.extend(message.results.iter().flat_map(|result| ["\n", &result.text]));
        let (calls, results) = (message.calls.len() as u32, message.results.len() as u32);
        let attachments = message.attachments.len() as u32;
        let tokens = estimate_tokens(&text)
            + message.unquoted_bytes as u32 / 4
            + FRAME_TOKENS * (1 + calls + results)
            + ATTACHMENT_TOKENS * attachments;
        let verdicts: Vec<_> = message.results.iter().map(|result| result.verdict).collect();
        let names: Vec<_> = message.attachments.iter().map(|attachment| &attachment.name).collect();
        let shape = xxh64(format!("{:?} {calls} {names:?} {verdicts:?}", message.author).as_bytes(), 0);
        let digest = xxh64(text.as_bytes(), shape);
        Self {
            author: message.author,
            tokens,
            calls,
            results,
            attachments,
            is_signed: message.is_signed,
            digest,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tokens == FRAME_TOKENS
    }

    pub fn is_prompt(&self) -> bool {
        self.author == Author::User && self.results == 0
    }

    fn is_spoken(&self) -> bool {
        !matches!(self.author, Author::System | Author::Unknown)
    }
}

pub struct ChatHistory {
    pub messages: Vec<Outline>,
    /// Where the conversation begins. The system messages before that may change with every request.
    pub start: usize,
}

impl ChatHistory {
    /// Only the messages that this instance has not met before are parsed.
    pub async fn read(call: &LibraryCall) -> Result<Self> {
        let mut messages = Vec::new();
        read_lines(&call.host, 0..usize::MAX, &mut |index, line| {
            let outline = || Ok(Outline::of(&parse(index, line)?));
            messages.push(call.memory.borrow_mut().outline(xxh64(line, 0), outline)?);
            Ok(())
        })
        .await?;
        let start = messages.iter().take_while(|message| message.author == Author::System).count();
        Ok(Self { messages, start })
    }

    pub fn end(&self) -> usize {
        self.messages.len()
    }

    /// Stands for the conversation up to `end`. None if it does not reach so far.
    pub fn digest(&self, end: usize) -> Option<u64> {
        let messages = self.messages.get(self.start..end)?;
        Some(messages.iter().fold(0, |digest, message| xxh64(&message.digest.to_le_bytes(), digest)))
    }

    pub fn tokens(&self, indexes: impl IntoIterator<Item = usize>) -> u32 {
        indexes.into_iter().map(|index| self.messages[index].tokens).fold(0, u32::saturating_add)
    }

    /// The part of `tokens` that is a guess at the size of images and files. It may be several times too high.
    pub fn attachment_tokens(&self, indexes: impl IntoIterator<Item = usize>) -> u32 {
        let attachments = indexes.into_iter().map(|index| self.messages[index].attachments);
        attachments.fold(0, u32::saturating_add).saturating_mul(ATTACHMENT_TOKENS)
    }

    /// Whether the turn that is under way before `index` ends, then or later, with a reply of the agent's.
    pub fn is_turn_answered(&self, index: usize) -> bool {
        let end = (index..self.end()).find(|later| self.messages[*later].is_prompt()).unwrap_or(self.end());
        let last = self.messages[..end].iter().rfind(|message| message.is_spoken());
        last.is_some_and(|last| last.author == Author::Agent && last.calls == last.results)
    }

    pub fn has_prompt_from(&self, index: usize) -> bool {
        self.messages[index..].iter().any(Outline::is_prompt)
    }

    /// Whether the model is about to get a prompt of the user's, and is not in a tool loop.
    pub fn ends_in_prompt(&self) -> bool {
        let mut spoken = self.messages.iter().rev().filter(|message| message.is_spoken());
        let Some(prompt) = spoken.next().filter(|last| last.is_prompt()) else { return false };
        // Where a result cannot hold an image, frameworks send a tool's image as the user's.
        prompt.attachments == 0 || spoken.next().is_none_or(|before| before.results == 0)
    }

    /// How many times the model has replied. One reply may take several messages.
    pub fn replies(&self) -> usize {
        let runs = self.messages.chunk_by(|earlier, later| earlier.author == later.author);
        runs.filter(|run| run[0].author == Author::Agent).count()
    }

    /// Whether the messages from `index` on begin with no result whose call lies before them.
    pub fn is_whole_from(&self, index: usize) -> bool {
        let first = self.messages[index..].iter().find(|message| message.calls + message.results > 0);
        first.is_none_or(|message| message.calls >= message.results)
    }

    /// The messages at which a request can begin, the latest first. Each is a prompt or the start of a reply, so no
    /// reasoning is left behind, and the call of every later result follows it.
    pub fn boundaries(&self) -> Vec<usize> {
        let (mut boundaries, mut results_without_call) = (Vec::new(), 0_u32);
        for index in (self.start..self.end()).rev() {
            let message = &self.messages[index];
            results_without_call = (results_without_call + message.results).saturating_sub(message.calls);
            let follows_agent = index > 0 && self.messages[index - 1].author == Author::Agent;
            let starts_reply = message.author == Author::Agent && !follows_agent;
            if results_without_call == 0 && (starts_reply || message.is_prompt()) {
                boundaries.push(index);
            }
        }
        boundaries
    }
}

/// Passes on each message in `range` with its index.
pub async fn read_messages(
    host: &HostLink,
    range: Range<usize>,
    mut each: impl FnMut(usize, ChatMessage),
) -> Result<()> {
    read_lines(host, range, &mut |index, line| parse(index, line).map(|message| each(index, message))).await
}

type EachLine<'a> = &'a mut dyn FnMut(usize, &[u8]) -> Result<()>;

async fn read_lines(host: &HostLink, mut range: Range<usize>, each: EachLine<'_>) -> Result<()> {
    while !range.is_empty() {
        let (bytes, _, is_last) = cursor::read(host, range.start as u64, CHUNK_BYTES).await?;
        let mut line_start = 0;
        for (line_end, index) in memchr::memchr_iter(b'\n', &bytes).zip(range.by_ref()) {
            each(index, &bytes[line_start..line_end])?;
            line_start = line_end + 1;
        }
        if is_last {
            break;
        }
        if line_start == 0 {
            return Err(Problem::new(format!(
                "the driver gave no whole line for item {} of the history",
                range.start
            )));
        }
    }
    Ok(())
}

fn parse(index: usize, line: &[u8]) -> Result<ChatMessage> {
    ChatMessage::parse(line).ok_or_else(|| {
        Problem::new(format!(
            "item {index} of the history is no message: give objects with a `role` and a `content`, as OpenAI, \
             Anthropic or the AI SDK take them"
        ))
    })
}
