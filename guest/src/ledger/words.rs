//! The user's own words, in order, split into pieces that can be kept or shed one by one.

use super::cues::{Wording, is_fence, looks_pasted};
use super::repeats::OddLines;
use super::speech::MAX_WORDS_WIDTH;
use crate::text::{fingerprint, width};
use crate::transcript::event::Manner;
use crate::wording;
use serde::{Deserialize, Serialize};

/// A longer line is split into sentences.
const LONG_LINE_BYTES: usize = 200;
/// A longer sentence is split between words.
const MAX_PIECE_BYTES: usize = 480;
/// What is held from each end of a pasted run in a message that no ledger could hold whole.
const PASTE_END_BYTES: usize = 400;
/// What is held from each end of such a message, besides lines that sound standing.
const MESSAGE_END_BYTES: usize = 12_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Utterance {
    pub turn: u32,
    /// The number that its turn has in its own log, if a merge has given it another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_turn: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at_ms: Option<u64>,
    pub manner: Manner,
    /// This is of the whole text, to find repeats by.
    pub fingerprint: u64,
    pub pieces: Vec<Fragment>,
    /// The question or the tool call that it responds to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub responds_to: Option<String>,
    pub state: RequestState,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RequestState {
    /// It waits in the host's queue.
    Queued,
    Open,
    /// The agent ended its turn after it.
    Answered,
}

/// A line or a sentence with the white space after it, or an empty gap where some were dropped.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fragment(pub FragmentKind, pub String);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FragmentKind {
    Standing,
    Statement,
    Request,
    Acknowledgement,
    Pasted,
    /// Names an image or a file that came with the words.
    Attachment,
    Gap,
}

impl Utterance {
    pub fn new(turn: u32, at_ms: Option<u64>, manner: Manner, text: &str, state: RequestState) -> Self {
        let (fingerprint, pieces) = (fingerprint(text), shorten(&split(text), text.len()));
        Self { turn, first_turn: None, at_ms, manner, fingerprint, pieces, responds_to: None, state }
    }

    /// A prompt with all of its text, however long, for a reader of the log.
    pub fn whole(turn: u32, at_ms: Option<u64>, text: &str) -> Self {
        let pieces =
            split(text).into_iter().map(|(text, _)| Fragment(FragmentKind::Statement, text.into())).collect();
        Self { pieces, ..Self::new(turn, at_ms, Manner::Prompt, "", RequestState::Open) }
    }

    /// Some hosts name an image's file in a later row, so a path takes the place of an image that has none.
    pub fn attach(&mut self, path: &str, is_image: bool) {
        let line = |path: &str| format!("\n{}", wording::attachment(path, is_image));
        let (named, unnamed) = (line(path), line(""));
        if !path.is_empty() && self.attachments().any(|text| text == named) {
            return;
        }
        let is_unnamed = |piece: &&mut Fragment| {
            !path.is_empty() && piece.0 == FragmentKind::Attachment && piece.1 == unnamed
        };
        match self.pieces.iter_mut().find(is_unnamed) {
            Some(piece) => piece.1 = named,
            None => self.pieces.push(Fragment(FragmentKind::Attachment, named)),
        }
    }

    pub fn attachments(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter(|piece| piece.0 == FragmentKind::Attachment).map(|piece| piece.1.as_str())
    }

    /// Its time or, in a transcript that gives none, its turn there. Either tells which of two came later.
    pub fn said_at(&self) -> u64 {
        self.at_ms.unwrap_or(self.first_turn.unwrap_or(self.turn).into())
    }

    pub fn images(&self) -> usize {
        let start = wording::attachment("", true);
        self.attachments().filter(|text| text.contains(start.trim_end_matches(')'))).count()
    }

    pub fn text(&self) -> String {
        self.pieces
            .iter()
            .map(|Fragment(kind, text)| if *kind == FragmentKind::Gap { "[…] " } else { text })
            .collect()
    }

    pub fn width(&self) -> usize {
        self.pieces.iter().map(|piece| width(&piece.1)).sum()
    }

    /// Leaves a gap for each run of pieces that are not kept.
    pub fn retain(&mut self, mut keep: impl FnMut(&Fragment) -> bool) {
        for piece in &mut self.pieces {
            if !keep(piece) {
                *piece = Fragment(FragmentKind::Gap, String::new());
            }
        }
        self.pieces.dedup_by(|a, b| a.0 == FragmentKind::Gap && b.0 == FragmentKind::Gap);
    }

    pub fn is_gone(&self) -> bool {
        self.pieces.iter().all(|piece| piece.0 == FragmentKind::Gap)
    }
}

/// Each piece, with whether it looks pasted.
fn split(text: &str) -> Vec<(&str, bool)> {
    let mut lines: Vec<(&str, bool)> = Vec::new();
    let (mut start, mut end, mut is_fenced) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        if !line.trim().is_empty() {
            is_fenced ^= is_fence(line);
            start = end;
            lines.push((line, is_fence(line) || is_fenced || looks_pasted(line)));
        }
        end += line.len();
        if let Some(last) = lines.last_mut() {
            last.0 = &text[start..end];
        }
    }
    if is_fenced {
        // The paste was cut off inside its fence, so what was typed after it may lie there.
        lines
            .iter_mut()
            .rev()
            .take_while(|line| !is_fence(line.0))
            .for_each(|line| line.1 = looks_pasted(line.0));
    }
    mark_surrounded_and_repeated(&mut lines);

    let mut pieces: Vec<(&str, bool)> = Vec::new();
    for (line, is_pasted) in &lines {
        let sentences = sentences(line);
        // A person's sentence may open or close a line that is mostly a paste.
        let is_alone = lines.len() == 1 && sentences.len() == 1;
        let is_split = sentences.len() > 1;
        pieces.extend(
            sentences
                .into_iter()
                .map(|piece| (piece, if is_split { looks_pasted(piece) } else { *is_pasted && !is_alone })),
        );
    }
    pieces
}

/// A wordy line inside a paste is part of it, and so are many lines that begin alike.
fn mark_surrounded_and_repeated(lines: &mut [(&str, bool)]) {
    let opening = |line: &str| {
        // A numbered list of sentences begins alike too, so those must be alike throughout.
        let reach = if is_sentence(line) && line.split(' ').count() >= 5 { usize::MAX } else { 12 };
        fingerprint(line.bytes().filter(|byte| !byte.is_ascii_digit()).take(reach).collect::<Vec<u8>>())
    };
    let openings: Vec<u64> = lines.iter().map(|line| opening(line.0)).collect();
    let mut start = 0;
    for run in openings.chunk_by(|a, b| a == b) {
        if run.len() >= 12 {
            lines[start..start + run.len()].iter_mut().for_each(|line| line.1 = true);
        }
        start += run.len();
    }
    let pasted: Vec<bool> = lines.iter().map(|line| line.1).collect();
    for at in 1..lines.len().saturating_sub(1) {
        let (before, line) = (lines[at - 1].0, lines[at].0);
        let stands_apart = || {
            (before.ends_with("\n\n") && line.ends_with("\n\n"))
                || before.trim() == "```"
                || (is_sentence(line) && Wording::of(line).sounds_standing())
        };
        let is_surrounded = pasted[at.saturating_sub(2)..at].contains(&true)
            && pasted[at + 1..lines.len().min(at + 3)].contains(&true);
        lines[at].1 = pasted[at] || (is_surrounded && lines.len() > 8 && !stands_apart());
    }
}

fn is_sentence(line: &str) -> bool {
    let line = line.trim_end();
    line.ends_with(['.', '!', '?', '。', '！', '？']) && !line.ends_with("..")
}

fn sentences(line: &str) -> Vec<&str> {
    if line.len() <= LONG_LINE_BYTES {
        return vec![line];
    }
    let mut found = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let reach = &rest[..rest.floor_char_boundary(MAX_PIECE_BYTES)];
        let ends_sentence = |(at, c): &(usize, char)| {
            *at >= 16
                && (matches!(c, '。' | '！' | '？')
                    || (matches!(c, '.' | '!' | '?' | '؟') && rest[at + c.len_utf8()..].starts_with(' ')))
        };
        let end = match reach.char_indices().find(ends_sentence) {
            Some((at, c)) => at + c.len_utf8(),
            None if reach.len() == rest.len() => rest.len(),
            None => reach.rfind(' ').filter(|at| *at > 0).unwrap_or(reach.len()),
        };
        let end = rest.len() - rest[end..].trim_start().len();
        found.push(&rest[..end]);
        rest = &rest[end..];
    }
    found
}

/// Gives each piece its kind. Only of a message past the ledger's bound does it drop any: the middle of each
/// long paste but for its odd lines, and then the middle of the message.
fn shorten(pieces: &[(&str, bool)], message_bytes: usize) -> Vec<Fragment> {
    let mut kept: Vec<Fragment> = Vec::new();
    let (mut offset, mut held, mut odd_lines) = (0, 0, OddLines::default());
    let is_whole = message_bytes <= MAX_WORDS_WIDTH;
    for run in pieces.chunk_by(|a, b| a.1 == b.1) {
        let (run_start, run_end) = (offset, offset + run.iter().map(|piece| piece.0.len()).sum::<usize>());
        for (text, is_pasted) in run {
            let is_near = |start: usize, end: usize, reach: usize| {
                offset < start + reach || offset + text.len() + reach > end
            };
            let is_at_message_end = is_near(0, message_bytes, MESSAGE_END_BYTES);
            let kind = match is_pasted {
                true if is_whole => FragmentKind::Pasted,
                true if odd_lines.picks(text) => FragmentKind::Pasted,
                true if is_at_message_end && is_near(run_start, run_end, PASTE_END_BYTES) => {
                    FragmentKind::Pasted
                }
                true => FragmentKind::Gap,
                false if is_whole || is_at_message_end => kind_of(text),
                // Between two long pastes, a short run is the user's own remark.
                false
                    if held < 3 * MESSAGE_END_BYTES
                        && (run.len() <= 3 || kind_of(text) == FragmentKind::Standing) =>
                {
                    kind_of(text)
                }
                false => FragmentKind::Gap,
            };
            offset += text.len();
            if kind != FragmentKind::Gap {
                // A run of blank lines is held as one.
                let blank_start = text.trim_end().len();
                let text = if text.len() - blank_start > 8 {
                    format!("{}\n", &text[..blank_start])
                } else {
                    (*text).into()
                };
                held += text.len();
                kept.push(Fragment(kind, text));
            } else if kept.last().is_none_or(|last| last.0 != FragmentKind::Gap) {
                kept.push(Fragment(kind, String::new()));
            }
        }
    }
    kept
}

fn kind_of(text: &str) -> FragmentKind {
    let wording = Wording::of(text);
    let is_question = text.trim_end().ends_with(['?', '？', '؟']);
    if wording.is_acknowledgement() {
        FragmentKind::Acknowledgement
    } else if wording.sounds_standing() && !(is_question && wording.opens_as_request()) {
        FragmentKind::Standing
    } else if is_question || wording.opens_as_request() {
        FragmentKind::Request
    } else {
        FragmentKind::Statement
    }
}
