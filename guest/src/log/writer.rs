//! Turns events into a log's pieces.

use super::{Offset, Speaker};
use crate::host::json;
use crate::transcript::event::Event;
use serde::Serialize;

/// The open piece is written again at each step, and a search reads whole pieces, so they are small.
pub const PIECE_BYTES: usize = 192 << 10;
/// Escaped, a line can be twice this, which still leaves a piece far below what one effect carries.
const LINE_BYTES: usize = 128 << 10;
const MAX_PIECE_BYTES: usize = 1 << 20;

#[derive(Serialize)]
struct Line<'a> {
    turn: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<Speaker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    continued: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a Event>,
}

#[derive(Default)]
pub struct Writer {
    /// Each with its number. They are not in the store yet.
    closed: Vec<(u32, String)>,
    open: String,
    open_number: u32,
    /// The highest step up to the end of each piece.
    last_steps: Vec<u32>,
    /// How much of the open piece no transcript holds. It does not count towards filling the piece, so that
    /// processes which read the same rows cut the same pieces.
    pub aside_bytes: usize,
    /// While this is set, lines count as `aside_bytes`.
    pub is_aside: bool,
}

impl Writer {
    pub fn resume(open_number: u32, open: String, aside_bytes: usize, last_steps: Vec<u32>) -> Self {
        Self { open, open_number, aside_bytes, last_steps, ..Self::default() }
    }

    /// `event` must be clean.
    pub fn add(&mut self, turn: u32, step: Option<u32>, at: Option<u64>, event: &Event, text: &str) {
        if let Some(step) = step {
            let (last, piece) = (self.last_steps.last().copied().unwrap_or(0), self.open_number as usize);
            self.last_steps.resize(piece + 1, last);
            self.last_steps[piece] = last.max(step);
        }
        let speaker = (!text.is_empty()).then(|| Speaker::of(event));
        let (mut rest, mut event) = (text, Some(event));
        while event.is_some() || !rest.is_empty() {
            let reach = rest.floor_char_boundary(LINE_BYTES);
            let line_end = rest[..reach].rfind('\n').filter(|end| reach < rest.len() && *end > reach / 2);
            let text;
            (text, rest) = rest.split_at(line_end.map_or(reach, |end| end + 1));
            let continued = event.is_none();
            self.add_line(&json::write(&Line {
                turn,
                speaker,
                step,
                continued,
                text,
                at,
                event: event.take(),
            }));
        }
    }

    fn add_line(&mut self, line: &str) {
        self.open.extend([line, "\n"]);
        if self.is_aside {
            self.aside_bytes = self.aside_bytes.saturating_add(line.len() + 1);
        }
        let is_full = self.open.len().saturating_sub(self.aside_bytes) >= PIECE_BYTES;
        if is_full || self.open.len() >= MAX_PIECE_BYTES {
            self.closed.push((self.open_number, std::mem::take(&mut self.open)));
            (self.open_number, self.aside_bytes) = (self.open_number + 1, 0);
        }
    }

    pub fn end(&self) -> Offset {
        Offset { piece: self.open_number, byte: self.open.len() as u32 }
    }

    /// The highest step up to the end of each piece. Pieces after the last step have no entry.
    pub fn last_steps(&self) -> &[u32] {
        &self.last_steps
    }

    pub fn open_piece(&self) -> &str {
        &self.open
    }

    pub fn take_closed_pieces(&mut self) -> Vec<(u32, String)> {
        std::mem::take(&mut self.closed)
    }
}
