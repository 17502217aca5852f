//! The record: all that was said and done, cleaned, as JSON lines in pieces. A ledger can be rebuilt from it.
//!
//! A line with text opens with `turn`, `speaker` and `text`, which is all that the first release reads or wrote.

mod renumbering;
mod writer;

pub use renumbering::Renumbering;
pub use writer::Writer;

use crate::transcript::cursor::Bookmark;
use crate::transcript::event::Event;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Speaker {
    User,
    Agent,
    /// A tool's name, then its arguments.
    Call,
    Tool,
    Host,
    /// What a host's model wrote at a compaction.
    Summary,
}

impl Speaker {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Agent => "agent",
            Self::Call => "tool call",
            Self::Tool => "tool result",
            Self::Host => "host",
            Self::Summary => "host's summary",
        }
    }

    /// Whether the text is speech, and not a tool's or the host's.
    pub fn is_speech(self) -> bool {
        matches!(self, Self::User | Self::Agent)
    }

    fn of(event: &Event) -> Self {
        match event {
            Event::Typed { .. } => Self::User,
            Event::Said { .. } => Self::Agent,
            Event::Called(_) => Self::Call,
            Event::Returned(_) => Self::Tool,
            Event::Summary { .. } | Event::Abridgement { .. } => Self::Summary,
            _ => Self::Host,
        }
    }
}

/// A line with text, as a search or an export sees it.
#[derive(Deserialize)]
pub struct Entry<'a> {
    pub turn: u32,
    pub speaker: Speaker,
    /// It goes on from the entry before, which was too long for one line.
    #[serde(default)]
    pub continued: bool,
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    pub at: Option<u64>,
}

/// Only the lines that are wanted are parsed. `is_wanted` gets each one's turn, and whether it is speech.
pub fn entries(piece: &[u8], is_wanted: impl Fn(u32, bool) -> bool) -> impl Iterator<Item = Entry<'_>> {
    let is_wanted = move |line: &[u8]| {
        let rest = line.strip_prefix(b"{\"turn\":")?;
        let (number, rest) = rest.split_at(rest.iter().position(|byte| *byte == b',')?);
        let is_speech = rest.starts_with(b",\"speaker\":\"user") || rest.starts_with(b",\"speaker\":\"agent");
        Some(is_wanted(str::from_utf8(number).ok()?.parse().ok()?, is_speech))
    };
    memchr::memchr_iter(b'\n', piece)
        .chain([piece.len()])
        .scan(0, |start, end| Some(&piece[std::mem::replace(start, end + 1)..end]))
        .filter(move |line| is_wanted(line) == Some(true))
        .filter_map(|line| serde_json::from_slice(line).ok())
}

/// Any line, with all that a rebuild needs.
#[derive(Deserialize)]
pub struct Line {
    pub turn: u32,
    pub speaker: Option<Speaker>,
    #[serde(default)]
    pub continued: bool,
    #[serde(default)]
    pub text: String,
    pub at: Option<u64>,
    /// None in a record of the first release.
    pub event: Option<Event>,
    /// How far the transcript had been read. It stands in the last line of a handoff's record.
    pub bookmark: Option<Bookmark>,
    /// Beside a bookmark: the prompts that waited in the host's queue then.
    #[serde(default)]
    pub queued: Vec<String>,
}
