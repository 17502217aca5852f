//! Whatever one file of a store holds, and whatever it is called, each command ends with one reply.
//!
//! An input chooses a file of a sound store and the damage to it. Whole files would make poor seeds: sound ones all
//! reach the same code, and libFuzzer never mutates an input that reaches nothing new.

#![no_main]

use baton_fuzz::stores::{SECOND_SESSION, SOUND_STORES, SoundStore};
use baton_fuzz::{MemoryHost, is_key};
use baton_guest::wit::{Moment, ReplyStyle};
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const MAX_EDITS: usize = 4;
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

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok((sound, mut host)) = damaged_store(&mut Unstructured::new(input)) {
        run(host.open("b", SECOND_SESSION), &READING);
        run(&mut host, &["now"]);
        host.open("a", &sound.transcript).record();
        run(&mut host, &["review", "now", "doctor"]);
        host.open("new", SECOND_SESSION).mark(Moment::Prompted);
        run(&mut host, &["take --from b", "prune a", "prune"]);
    }
});

fn run(host: &mut MemoryHost, lines: &[&str]) {
    for line in lines {
        host.command(line, ReplyStyle::Text);
    }
}

fn damaged_store(input: &mut Unstructured) -> Result<(&'static SoundStore, MemoryHost)> {
    let sound = input.choose(&*SOUND_STORES)?;
    let (key, text) = input.choose_iter(sound.files.iter())?;
    let mut host = sound.host();
    host.store.remove(key);
    let (key, text) = match input.int_in_range(0..=7)? {
        0 => return Ok((sound, host)),
        1 => (key.clone(), input.arbitrary()?),
        // A mark says all that it has to say in its name.
        choice if choice == 2 || text.is_empty() => (edited(key, input)?, text.clone()),
        _ => (key.clone(), edited(text, input)?),
    };
    if is_key(&key) {
        host.store.insert(key, text);
    }
    Ok((sound, host))
}

/// It goes by words, so that a file often still parses, and the damage reaches the code behind the parser.
fn edited(text: &str, input: &mut Unstructured) -> Result<String> {
    let mut words = words_of(text);
    for _ in 0..input.int_in_range(1..=MAX_EDITS)? {
        let start = input.choose_index(words.len())?;
        let end = words.len().min(start + input.int_in_range(0..=16)?);
        match input.int_in_range(0..=7)? {
            0 => words.truncate(start + 1),
            1 => drop(words.splice(start..end, [input.arbitrary()?])),
            2 => drop(words.splice(start..start, words[start..end].to_vec())),
            3 => words[start] = input.choose(&words)?.clone(),
            _ => {
                let is_number = |word: &&mut String| word.bytes().all(|byte| byte.is_ascii_digit());
                if let Some(number) = words[start..].iter_mut().find(is_number) {
                    *number = any_number(input)?.to_string();
                }
            }
        }
    }
    Ok(words.concat())
}

/// Each run of letters and digits is a word, and so is each other character.
fn words_of(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let words = characters.chunk_by(|one, next| one.is_alphanumeric() && next.is_alphanumeric());
    words.map(String::from_iter).collect()
}

/// The ends of a type's range are likelier than any other number.
fn any_number(input: &mut Unstructured) -> Result<u64> {
    let edges =
        [0, 1, 2, 100, u32::MAX.into(), u64::MAX, input.arbitrary::<u16>()?.into(), input.arbitrary()?];
    input.choose(&edges).copied()
}
