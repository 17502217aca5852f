//! What holds for any text, tried on pieces of the cases that are cut and joined at random.

use crate::case::{Dice, cases};
use crate::tables::{CALLS_GO, CALLS_STAY, GO, STAY};
use baton_scan::redact::{Exposure, redact};

const KEY: &str = concat!("ghp_", "q8Zr2LmX7vKp4TnB9wYc3HdF6sJa1GeU5oRi");

fn jumbles() -> impl Iterator<Item = String> {
    jumbles_of(cases(STAY, 0).chain(cases(GO, 0)).map(|case| case.text).collect())
}

fn jumbles_of(texts: Vec<String>) -> impl Iterator<Item = String> {
    let mut dice = Dice(1);
    let mut piece = move || {
        let text = dice.pick(&texts);
        let cuts: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        let (a, b) = (*dice.pick(&cuts), *dice.pick(&cuts));
        let piece = *dice.pick(&[&text[a.min(b)..a.max(b)], &text[..a], &text[a..]]);
        piece.to_owned() + *dice.pick(&["", "", " ", "\n", "é", "語"])
    };
    (0..5_000).map(move |_| [piece(), piece(), piece()].concat())
}

/// Text passes through redaction again on its way from a record to a brief.
#[test]
fn clean_text_stays_as_it_is() {
    for text in jumbles() {
        let clean = redact(&text);
        assert_eq!(redact(&clean), clean, "from {text:?}");
    }
}

#[test]
fn no_text_hides_a_key_beside_it() {
    for text in jumbles() {
        let clean = redact(&format!("{text} {KEY} {text}")).into_owned();
        assert!(!clean.contains(&KEY[8..28]), "{clean:?}");
    }
}

#[test]
fn no_call_and_no_result_makes_withholding_panic() {
    let all = || cases(CALLS_STAY, 0).chain(cases(CALLS_GO, 0));
    let exposures: Vec<_> = all().map(|case| case.exposure).collect();
    let calls = jumbles_of(all().map(|case| case.line.trim_start_matches("$ ").replace('⏎', "\n")).collect());
    for (call, result) in calls.zip(jumbles_of(all().map(|case| case.text).collect())) {
        let own = [Exposure::of_command(&call), Exposure::of_file(&call), Exposure::of_call(&call)];
        for exposure in own.iter().chain(&exposures) {
            exposure.withhold(&result);
        }
    }
}
