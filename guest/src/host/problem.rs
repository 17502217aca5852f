//! Expected failures are values: a trap would take every session's state with it.

use std::fmt;

/// A cause that a user can read, worded to follow a colon.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    cause: String,
    is_in_transcript: bool,
}

pub type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), is_in_transcript: false }
    }

    pub fn in_transcript(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), is_in_transcript: true }
    }

    /// Whether the transcript cannot be read, or is in no known format. The store may then be sound.
    pub fn is_in_transcript(&self) -> bool {
        self.is_in_transcript
    }

    /// For where no colon stands before it.
    pub fn as_sentence(&self) -> String {
        let mut text = self.cause.clone();
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        if text.contains('\n') || text.ends_with('.') { text } else { text + "." }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.cause)
    }
}
