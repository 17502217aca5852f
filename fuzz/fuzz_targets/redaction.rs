//! No text or call makes redaction panic, or hides a key on the next line from it.

#![no_main]

use baton_guest::{Exposure, redact};

const KEY: &str = concat!("ghp_", "q8Zr2LmX7vKp4TnB9wYc3HdF6sJa1GeU5oRi");

libfuzzer_sys::fuzz_target!(|text: &str| {
    redact(text);
    let (call, result) = text.split_once('\0').unwrap_or((text, text));
    for exposure in [Exposure::of_command(call), Exposure::of_file(call), Exposure::of_call(call)] {
        exposure.withhold(result);
    }
    assert!(!redact(&format!("{text}\n{KEY}\n{text}")).contains(KEY) || text.contains(KEY));
});
