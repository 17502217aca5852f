//! No text makes redaction panic, or hides a key on the next line from it.

#![no_main]

use baton_guest::redact;

const KEY: &str = concat!("ghp_", "q8Zr2LmX7vKp4TnB9wYc3HdF6sJa1GeU5oRi");

libfuzzer_sys::fuzz_target!(|text: &str| {
    redact(text);
    assert!(!redact(&format!("{text}\n{KEY}\n{text}")).contains(KEY) || text.contains(KEY));
});
