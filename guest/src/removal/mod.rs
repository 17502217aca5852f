//! Takes sessions out of a repository: when the user erases them, when they expire, and when they move to another.

pub mod expiry;
pub mod moving;
pub mod pruning;
