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
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
