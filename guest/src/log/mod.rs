//! A log's lines: all that was said and done, cleaned, as JSON. A ledger can be rebuilt from them.
//!
//! A line with text opens with `turn` and `speaker`, so that a search can pass over others without parsing them.

mod joiner;
mod steps;
mod writer;

pub use joiner::Joiner;
pub use steps::{MAX_AWAITED, Steps};
pub use writer::{PIECE_BYTES, Writer};

use crate::transcript::event::Event;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A place in a log, between two lines.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Offset {
    pub piece: u32,
    pub byte: u32,
}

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

    pub fn of(event: &Event) -> Self {
        match event {
            Event::Typed { .. } => Self::User,
            Event::Said { .. } => Self::Agent,
            Event::Called(_) => Self::Call,
            Event::Returned(_) => Self::Tool,
            Event::Summary { .. } | Event::Abridgement { .. } | Event::Inherited { .. } => Self::Summary,
            _ => Self::Host,
        }
    }
}

/// A line with text, as a search or an export sees it.
#[derive(Deserialize)]
pub struct Entry<'a> {
    pub turn: u32,
    pub speaker: Speaker,
    pub step: Option<u32>,
    /// It goes on from the entry before, which was too long for one line.
    #[serde(default)]
    pub continued: bool,
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    pub at: Option<u64>,
    /// The line that it was read from.
    #[serde(skip)]
    pub line: &'a [u8],
}

impl Entry<'_> {
    /// Parses the line again, for what few readers need. The event lacks its text.
    pub fn event(&self) -> Option<Event> {
        Line::parse(self.line)?.event
    }
}

pub fn lines(piece: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(b'\n', piece);
    ends.scan(0, |start, end| Some(&piece[std::mem::replace(start, end + 1)..end]))
}

fn has_text(line: &[u8]) -> bool {
    line.splitn(2, |byte| *byte == b',').nth(1).is_some_and(|rest| rest.starts_with(b"\"speaker\""))
}

/// Whether it is a sound line without text. Its event is not parsed, which would slow a search.
fn is_without_text(line: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Fields {
        text: Option<IgnoredAny>,
    }
    serde_json::from_slice(line).is_ok_and(|fields: Fields| fields.text.is_none())
}

/// A line has been damaged.
pub struct Unreadable;

/// The lines with text, and any line that cannot be read.
pub fn entries(piece: &[u8]) -> impl Iterator<Item = Result<Entry<'_>, Unreadable>> {
    lines(piece).filter(|line| has_text(line) || !is_without_text(line)).map(|line| {
        let entry = serde_json::from_slice(line).map_err(|_| Unreadable)?;
        Ok(Entry { line, ..entry })
    })
}

/// Whether a search and a rebuild can both read every line.
pub fn is_sound(piece: &[u8]) -> bool {
    entries(piece).all(|entry| entry.is_ok()) && lines(piece).all(|line| Line::parse(line).is_some())
}

/// Any line, with all that a rebuild needs.
#[derive(Deserialize)]
pub struct Line {
    pub turn: u32,
    pub step: Option<u32>,
    #[serde(default)]
    pub text: String,
    pub at: Option<u64>,
    /// It only goes on with the text of the line before, and so has no event.
    #[serde(default)]
    pub continued: bool,
    pub event: Option<Event>,
}

impl Line {
    /// None if it has been damaged.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok().filter(|line: &Self| line.continued == line.event.is_none())
    }
}
