//! Expected failures are values: a trap would take every session's state with it.

use std::fmt;

/// A cause that a user can read, worded to follow a colon.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem(String);

pub type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    /// For where no colon stands before it.
    pub fn as_sentence(&self) -> String {
        let mut text = self.0.clone();
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        if text.contains('\n') || text.ends_with('.') { text } else { text + "." }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
