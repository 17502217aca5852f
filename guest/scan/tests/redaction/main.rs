//! What redaction removes, what it leaves, and what holds for any text.

mod any_text;
mod case;
mod tables;
