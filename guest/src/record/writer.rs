//! Turns events into the record's pieces.

use super::Speaker;
use crate::host::json;
use crate::transcript::cursor::Bookmark;
use crate::transcript::event::Event;
use serde::Serialize;

const PIECE_BYTES: usize = 640 << 10;
/// Escaped, a line can be twice this, which still leaves a piece far below what one effect carries.
const LINE_BYTES: usize = 128 << 10;

#[derive(Default, Serialize)]
struct Line<'a> {
    turn: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<Speaker>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    continued: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    event: Option<&'a Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bookmark: Option<&'a Bookmark>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    queued: &'a [&'a str],
}

#[derive(Default)]
pub struct Writer {
    full: Vec<String>,
    open: String,
    closed_pieces: u32,
}

impl Writer {
    /// `event` must be clean.
    pub fn add(&mut self, turn: u32, at: Option<u64>, event: &Event, text: &str) {
        let speaker = (!text.is_empty()).then(|| Speaker::of(event));
        let (mut rest, mut event) = (text, Some(event));
        while event.is_some() || !rest.is_empty() {
            let reach = rest.floor_char_boundary(LINE_BYTES);
            let line_end = rest[..reach].rfind('\n').filter(|end| reach < rest.len() && *end > reach / 2);
            let text;
            (text, rest) = rest.split_at(line_end.map_or(reach, |end| end + 1));
            let continued = event.is_none();
            self.write(&Line { turn, speaker, continued, text, at, event: event.take(), ..Line::default() });
        }
    }

    pub fn add_bookmark(&mut self, turn: u32, bookmark: &Bookmark, queued: &[&str]) {
        self.open += &Self::bookmark_line(turn, bookmark, queued);
    }

    pub fn bookmark_line(turn: u32, bookmark: &Bookmark, queued: &[&str]) -> String {
        json::write(&Line { turn, bookmark: Some(bookmark), queued, ..Line::default() }) + "\n"
    }

    /// The lines that are in no full piece yet.
    pub fn open_piece(&self) -> &str {
        &self.open
    }

    fn write(&mut self, line: &Line) {
        self.open.extend([&json::write(line), "\n"]);
        if self.open.len() >= PIECE_BYTES {
            self.close_piece();
        }
    }

    /// Returns the number of the piece that the next line will go into.
    pub fn close_piece(&mut self) -> u32 {
        if !self.open.is_empty() {
            self.full.push(std::mem::take(&mut self.open));
            self.closed_pieces += 1;
        }
        self.closed_pieces
    }

    pub fn take_full_pieces(&mut self) -> Vec<String> {
        std::mem::take(&mut self.full)
    }
}
