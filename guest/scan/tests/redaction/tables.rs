//! Each case in `cases/` comes out exactly as it is written there.

use crate::case::cases;
use baton_scan::redact::redact;

pub const STAY: &str = include_str!("cases/stay.txt");
pub const GO: &str = include_str!("cases/go.txt");
pub const CALLS_STAY: &str = include_str!("cases/calls-stay.txt");
pub const CALLS_GO: &str = include_str!("cases/calls-go.txt");

/// A known fault that comes out right fails too, so that the marks stay true.
fn check(table: &'static str) {
    let surprises: Vec<_> = cases(table, 0)
        .filter(|case| (case.outcome() == case.expected) == case.is_known_fault)
        .map(|case| format!("{}\n    gave {:?}", case.line, case.outcome()))
        .collect();
    assert!(
        surprises.is_empty(),
        "{} of {}:\n{}",
        surprises.len(),
        cases(table, 0).count(),
        surprises.join("\n")
    );
}

#[test]
fn rules_code_and_public_names_stay() {
    check(STAY);
}

#[test]
fn secrets_go_and_their_surroundings_stay() {
    check(GO);
}

#[test]
fn results_that_hold_no_secret_stay() {
    check(CALLS_STAY);
}

#[test]
fn secrets_that_a_call_gives_away_go() {
    check(CALLS_GO);
}

/// These estimate the error rates that `docs/security.md` gives.
#[test]
fn fresh_cases_come_out_as_marked() {
    check(include_str!("cases/fresh-stay.txt"));
    check(include_str!("cases/fresh-go.txt"));
}

/// Plain text is passed over in blocks, and a clue can fall anywhere in one.
#[test]
fn case_comes_out_the_same_wherever_it_stands() {
    for case in cases(STAY, 0).chain(cases(GO, 0)) {
        for offset in 0..34 {
            let surrounded =
                |text: &str| format!("Look{}\n{text}\nand so on, and so forth", " ".repeat(offset));
            assert_eq!(redact(&surrounded(&case.text)), surrounded(&redact(&case.text)));
        }
    }
}

/// A random key can look like a word or like code, and the tables' own keys could be lucky ones.
#[test]
fn other_random_keys_go_too() {
    let rerolled = (1..=50).flat_map(|round| cases(GO, round).chain(cases(CALLS_GO, round)));
    let (hits, misses): (Vec<_>, Vec<_>) = rerolled
        .filter(|case| !case.is_known_fault)
        .filter(|case| ["{mixed:", "{base64:", "{hex:"].iter().any(|key| case.line.contains(key)))
        .partition(|case| case.outcome() == case.expected);

    let lines: Vec<_> = misses.iter().map(|case| &case.text).collect();
    assert!(misses.len() * 200 < hits.len(), "{} against {}: {lines:#?}", misses.len(), hits.len());
}
