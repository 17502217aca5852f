//! The whole conversation before a handoff, redacted, as JSON lines in pieces.

use crate::redact::redact;
use crate::text::printable;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

const PIECE_BYTES: usize = 640 << 10;
/// Escaped, an entry can be twice this, which still leaves a piece under 1 MiB.
const ENTRY_BYTES: usize = 128 << 10;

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
    /// An earlier brief, which only repeats the record and so is left out of it.
    Baton,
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
            Self::Baton => "brief",
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Entry<'a> {
    pub turn: u32,
    pub speaker: Speaker,
    /// It goes on from the entry before, which was too long for one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continued: bool,
    pub text: Cow<'a, str>,
}

impl Entry<'_> {
    pub fn parse(line: &[u8]) -> Option<Self> {
        crate::json::read(line)
    }
}

pub fn entries(piece: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    piece.split(|byte| *byte == b'\n').filter_map(Entry::parse)
}

#[derive(Default)]
pub struct Record {
    full: Vec<String>,
    open: String,
}

impl Record {
    pub fn add(&mut self, turn: u32, speaker: Speaker, text: &str) {
        if speaker == Speaker::Baton {
            return;
        }
        let text = printable(text);
        let text = redact(&text);
        let mut rest: &str = &text;
        while !rest.is_empty() {
            let reach = rest.floor_char_boundary(ENTRY_BYTES);
            let line_end = rest[..reach].rfind('\n').filter(|at| reach < rest.len() && *at > reach / 2);
            let (part, after) = rest.split_at(line_end.map_or(reach, |at| at + 1));
            let entry = Entry { turn, speaker, continued: rest.len() < text.len(), text: part.into() };
            self.open.extend([&crate::json::write(&entry), "\n"]);
            if self.open.len() >= PIECE_BYTES {
                self.close();
            }
            rest = after;
        }
    }

    /// Ends the piece that is being filled.
    pub fn close(&mut self) {
        if !self.open.is_empty() {
            self.full.push(std::mem::take(&mut self.open));
        }
    }

    pub fn take_full_pieces(&mut self) -> Vec<String> {
        std::mem::take(&mut self.full)
    }
}
