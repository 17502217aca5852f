//! `opencode export` writes one indented document, whose session and messages are taken as rows.

use crate::transcript::lines::MAX_LINE_BYTES;
use serde::{Deserialize, Serialize};

/// The session is inside the document, and each message is inside its list too.
const SESSION_DEPTH: u32 = 1;
const MESSAGE_DEPTH: u32 = 2;
/// A long line that opens with one of these holds an image's data, which is not copied into the row.
const IMAGE_FIELDS: [&str; 3] = [r#""url": "data:"#, r#""uri": "data:"#, r#""data": ""#];
const LEAST_IMAGE_BYTES: usize = 32 << 10;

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
            let is_image =
                |start: &&str| line.len() >= LEAST_IMAGE_BYTES && line.starts_with(start.as_bytes());
            if let Some(start) = IMAGE_FIELDS.into_iter().find(is_image) {
                self.row.extend_from_slice(start.as_bytes());
                self.row.extend_from_slice(if line.ends_with(b",") { b"\"," } else { b"\"" });
            } else if self.row.len() < MAX_LINE_BYTES {
                self.row.extend_from_slice(line);
            }
            return None;
        }
        let row = [&std::mem::take(&mut self.row), line.strip_suffix(b",").unwrap_or(line)].concat();
        Some(if self.is_in_messages { row } else { [b"{", &row[..], b"}"].concat() })
    }
}
