//! The loops that pass over every byte of a transcript.
//!
//! They are a crate apart so that the component can compile them for speed, and the rest for size.

pub mod fill;
pub mod redact;
pub mod shell;
pub mod text;
