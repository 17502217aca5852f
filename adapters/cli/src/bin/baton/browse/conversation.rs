//! Lays a conversation and a brief out as blocks.

use super::pager::{Block, Pager};
use super::text::Words;
use super::verbs::{Conversation, Handoff, Message};
use baton_scan::text::time::date;
use ratatui::style::{Style, Stylize};

/// A conversation's blocks, with those that a key jumps to.
pub struct ConversationView {
    pub pager: Pager,
    /// The first block of each of the user's messages and of each handoff, in order.
    pub stops: Vec<usize>,
    pub handoffs: usize,
}

impl ConversationView {
    pub fn of(pager: Pager) -> Self {
        Self { pager, stops: Vec::new(), handoffs: 0 }
    }
}

/// With `found`, it opens at the message of that turn which holds most of the words.
pub fn pages(conversation: Conversation, folder: &str, found: Option<(u32, &Words)>) -> ConversationView {
    let Conversation { messages, handoffs, left_out, .. } = conversation;
    let opening = found.and_then(|(turn, words)| {
        let of_turn = messages.iter().enumerate().rev().filter(|(_, message)| message.turn == turn);
        of_turn.max_by_key(|(_, message)| words.count_in(&message.text)).map(|(at, _)| at)
    });
    let mut blocks: Vec<Block> =
        left_out.into_iter().map(|text| Block::new("", text, Style::new().italic())).collect();
    let (mut stops, mut first_block, mut follows_call) = (Vec::new(), 0, false);
    let mut marks = handoffs.iter().peekable();
    for (at, message) in messages.into_iter().map(Some).chain([None]).enumerate() {
        while let Some(handoff) = marks.next_if(|handoff| handoff.messages_before <= at) {
            stops.push(add(&mut blocks, vec![mark(handoff)], true));
            follows_call = false;
        }
        let Some(message) = message else { break };
        let (is_users, is_call) = (message.speaker == "user", message.speaker == "tool call");
        let start = add(&mut blocks, blocks_of(message, folder), !(is_call && follows_call));
        follows_call = is_call;
        if is_users {
            stops.push(start);
        }
        if opening == Some(at) {
            first_block = start;
        }
    }
    let mut pager = Pager::new(blocks);
    pager.go_to_block(first_block);
    ConversationView { pager, stops, handoffs: handoffs.len() }
}

/// Returns the place of the first of `more`.
fn add(blocks: &mut Vec<Block>, more: Vec<Block>, is_set_apart: bool) -> usize {
    if is_set_apart && !blocks.is_empty() {
        blocks.push(Block::blank());
    }
    let start = blocks.len();
    blocks.extend(more);
    start
}

/// The margins tell the speakers apart without colour, and keep any text from passing for another's.
fn blocks_of(Message { turn, at_ms, speaker, text }: Message, folder: &str) -> Vec<Block> {
    let text = text.trim();
    match speaker.as_str() {
        "user" => {
            let time = at_ms.map_or(String::new(), |at_ms| format!(", {}", date(at_ms)));
            vec![
                Block::new("", format!("You, turn {turn}{time}"), Style::new().cyan().bold()),
                Block::new("┃ ".cyan(), text, Style::new()),
            ]
        }
        "tool call" => vec![Block::single_row("  · ".dim(), &relative_to(folder, text), Style::new().dim())],
        _ => vec![Block::new("  ", text, Style::new())],
    }
}

/// A row is cut at its end, where a full path has the file's name.
fn relative_to(folder: &str, call: &str) -> String {
    if folder.is_empty() {
        call.into()
    } else {
        call.replace(&format!(" {folder}/"), " ").replace(&format!(" {folder}\\"), " ")
    }
}

fn mark(Handoff { at_ms, reason, .. }: &Handoff) -> Block {
    let text = format!("Handoff, {}, because {reason}", date(*at_ms));
    Block::new("══ ".magenta(), text, Style::new().magenta().bold())
}

pub fn brief(text: &str) -> Pager {
    let style = |line: &str| if line.starts_with("## ") { Style::new().cyan().bold() } else { Style::new() };
    Pager::new(text.lines().map(|line| Block::new("", line, style(line))).collect())
}
