//! Whatever one file of a store holds, and whatever it is called, each command ends with one reply.
//!
//! An input is `STORE KEY`, a line feed and the file's text. With no line feed, the file or folder is removed.

#![no_main]

use baton_fuzz::stores::{SECOND_SESSION, SOUND_STORES};
use baton_fuzz::{MemoryHost, is_key};
use baton_guest::wit::{Moment, ReplyStyle};

const READING: [&str; 8] = [
    "status",
    "sessions",
    "recall queue",
    "recall --from a --step 1",
    "recall --turn 1",
    "show",
    "show b",
    "log",
];

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (place, text) = input.split_once('\n').map_or((input, None), |(place, text)| (place, Some(text)));
    let Some((name, key)) = place.split_once(' ') else { return };
    let Some(sound) = SOUND_STORES.get(name).filter(|_| is_key(key)) else { return };
    let mut host = sound.host();
    host.store.retain(|stored, _| stored != key && !stored.starts_with(&format!("{key}/")));
    if let Some(text) = text {
        host.store.insert(key.into(), text.into());
    }

    run(host.open("b", SECOND_SESSION), &READING);
    run(&mut host, &["now"]);
    host.open("a", &sound.transcript).record();
    run(&mut host, &["review", "now", "doctor"]);
    host.open("new", SECOND_SESSION).mark(Moment::Prompted);
    run(&mut host, &["take --from b", "prune a", "prune"]);
});

fn run(host: &mut MemoryHost, lines: &[&str]) {
    for line in lines {
        host.command(line, ReplyStyle::Text);
    }
}
