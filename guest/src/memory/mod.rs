//! The repository's memory: sessions recorded as they go, the list of them, and pins that reach them all.

pub mod pins;
pub mod recorder;
pub mod sessions;
