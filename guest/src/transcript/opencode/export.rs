//! `opencode export` writes one indented document, whose session and messages are taken as rows.

use crate::transcript::lines::MAX_LINE_BYTES;
use serde::{Deserialize, Serialize};

/// The session is inside the document, and each message is inside its list too.
const SESSION_DEPTH: u32 = 1;
const MESSAGE_DEPTH: u32 = 2;
/// Opens the line that holds an image's data, which is not copied into the row.
const DATA_URL: &[u8] = br#""url": "data:"#;

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Export {
    /// How many objects and lists are open.
    depth: u32,
    is_in_messages: bool,
    /// The lines of the row so far. They have not been cleaned, so they are never stored.
    #[serde(skip)]
    row: Vec<u8>,
}

impl Export {
    pub fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Takes a trimmed line, and returns the row that it ends. No string spans lines, so their ends show the nesting.
    pub fn add(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        if self.depth == SESSION_DEPTH {
            self.is_in_messages = line.starts_with(b"\"messages\"");
            self.row.clear();
        }
        let before = self.depth;
        self.depth -= u32::from(self.is_open() && matches!(line.first(), Some(b'}' | b']')));
        self.depth = self.depth.saturating_add(matches!(line.last(), Some(b'{' | b'[')).into());
        let outside = if self.is_in_messages { MESSAGE_DEPTH } else { SESSION_DEPTH };
        if before.max(self.depth) <= outside {
            return None;
        }
        if self.depth > outside {
            let line = match line.starts_with(DATA_URL) {
                true if line.ends_with(b",") => br#""url": "data:","#,
                true => &br#""url": "data:""#[..],
                false => line,
            };
            self.row.extend_from_slice(if self.row.len() < MAX_LINE_BYTES { line } else { b"" });
            return None;
        }
        let row = [&std::mem::take(&mut self.row), line.strip_suffix(b",").unwrap_or(line)].concat();
        Some(if self.is_in_messages { row } else { [b"{", &row[..], b"}"].concat() })
    }
}
