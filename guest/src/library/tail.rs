//! Chooses where a history is cut: which of its latest messages follow the brief, unchanged or as text.

use super::history::ChatHistory;
use crate::transcript::messages::Author;

/// What the messages after the brief may take, in estimated tokens.
pub struct Room {
    /// For the steps that the model has seen, with all that follows them.
    pub recent: u32,
    /// For results that it has not seen.
    pub results: u32,
    pub prompts: u32,
    /// Images that the model has not seen count only once the provider has refused them.
    pub counts_new_images: bool,
}

#[derive(Debug, PartialEq)]
pub struct CutPoint {
    /// The steps from here to `keep_from` cannot go along as messages, and so go as text.
    pub quote_from: usize,
    pub keep_from: usize,
}

impl CutPoint {
    pub fn choose(history: &ChatHistory, room: &Room) -> Self {
        let (boundaries, end) = (history.boundaries(), history.end());
        let unseen_from = unseen_from(history, &boundaries);
        let is_prompts =
            |from: usize| history.messages[from..].iter().all(|message| message.author != Author::Agent);
        let (mut tail, mut tokens, mut is_signed) =
            (Self { quote_from: unseen_from, keep_from: end }, 0_u32, false);
        let mut reached = end;
        for boundary in boundaries {
            tokens = tokens.saturating_add(history.tokens(boundary..reached));
            is_signed |= history.messages[boundary..reached].iter().any(|message| message.is_signed);
            reached = boundary;
            let uncounted = if room.counts_new_images { 0 } else { history.attachment_tokens(boundary..end) };
            let fits = match boundary >= unseen_from {
                // No brief can stand in for what a prompt has attached, so the provider's error is better.
                true if is_prompts(boundary) && history.messages[boundary].attachments > 0 => true,
                true if is_prompts(boundary) => tokens.saturating_sub(uncounted) <= room.prompts,
                true => tokens.saturating_sub(uncounted) <= room.results,
                false => tokens <= room.recent,
            };
            if !fits {
                break;
            }
            tail.quote_from = tail.quote_from.min(boundary);
            if !is_signed {
                tail.keep_from = boundary;
            }
        }
        tail
    }

    /// Whether a prompt that the model has not seen would reach it only through the brief.
    pub fn drops_new_prompt(&self, history: &ChatHistory) -> bool {
        let last = history.messages.iter().rposition(|message| message.author != Author::System);
        last.is_some_and(|last| last < self.keep_from && history.messages[last].is_prompt())
    }
}

/// Where that begins which the model must get: its last reply if results wait, and otherwise what follows that reply.
fn unseen_from(history: &ChatHistory, boundaries: &[usize]) -> usize {
    let Some(last_reply) = history.messages.iter().rposition(|message| message.author == Author::Agent)
    else {
        return history.start;
    };
    let later = &history.messages[last_reply + 1..];
    match later.iter().position(|message| message.is_prompt()) {
        Some(prompt) if later.iter().all(|message| message.results == 0) => last_reply + 1 + prompt,
        _ => boundaries.iter().copied().find(|boundary| *boundary <= last_reply).unwrap_or(last_reply),
    }
}
