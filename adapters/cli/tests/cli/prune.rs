//! `prune --repository` and `prune --store`, which ask first.

use crate::machine::{Machine, assert_has, failed, input, neutral, parse, succeeded};
use std::process::Output;

const OWN: &str = "Price the soup.";
const OTHER: &str = "Feed the okapi.";
const WHOLES: [&str; 2] = ["--repository", "--store"];

/// The project and a folder named `zoo` have a session each.
fn with_two_repositories() -> Machine {
    let machine = Machine::new();
    machine.file(".git/HEAD", "ref: refs/heads/main\n");
    machine.park("soup", OWN);
    machine.file("../zoo/okapi.jsonl", &neutral(OTHER));
    let mut write = machine.baton(&["write", "okapi.jsonl", "--session", "okapi"]);
    succeeded(write.current_dir(machine.home.join("zoo")).output().unwrap());
    machine
}

fn answering(machine: &Machine, arguments: &[&str], answer: &str) -> Output {
    machine.baton(arguments).stdin(input(answer)).output().unwrap()
}

/// Whether the project's session and the other are still on the disk.
fn kept(machine: &Machine) -> [bool; 2] {
    [OWN, OTHER].map(|words| machine.has_stored(words))
}

#[test]
fn yes_erases_what_the_question_listed() {
    for (whole, answer, keeps_other) in [("--repository", "y\n", true), ("--store", " Yes\r\n", false)] {
        let machine = with_two_repositories();

        let output = answering(&machine, &["prune", whole], answer);

        let question = String::from_utf8(output.stderr.clone()).unwrap();
        assert_has(&question, "Erase? [y/N]");
        for listing in [question, succeeded(output)] {
            assert_has(&listing, "café menu (repository ");
            assert_eq!(listing.contains("zoo (repository "), !keeps_other, "{listing}");
        }
        assert_eq!(kept(&machine), [false, keeps_other]);
    }
}

#[test]
fn any_other_answer_or_none_erases_nothing() {
    let machine = with_two_repositories();

    for whole in WHOLES {
        for answer in ["n\n", "\n", "yesterday\n", "no\nyes\n", ""] {
            let shown = failed(answering(&machine, &["prune", whole], answer));

            assert_has(&shown, "[y/N] \n");
            assert_has(&shown, "`--yes`");
            assert_eq!(kept(&machine), [true, true], "{whole} {answer:?}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn question_that_cannot_be_shown_erases_nothing() {
    let machine = with_two_repositories();
    let mut prune = machine.baton(&["prune", "--store"]);

    failed(prune.stdin(input("y\n")).stderr(std::fs::File::create("/dev/full").unwrap()).output().unwrap());

    assert_eq!(kept(&machine), [true, true]);
}

#[test]
fn option_yes_answers_in_advance() {
    for (whole, keeps_other) in [("--repository", true), ("--store", false)] {
        let machine = with_two_repositories();

        let output = machine.baton(&["prune", whole, "--yes"]).output().unwrap();

        assert!(output.stderr.is_empty(), "{output:?}");
        assert_has(&succeeded(output), "Erased:");
        assert_eq!(kept(&machine), [false, keeps_other]);
    }
}

#[test]
fn repository_is_erased_by_its_id_from_another_folder() {
    let machine = with_two_repositories();
    let mut prune = machine.baton(&["prune", "--repository", &machine.repository_id(), "--yes"]);

    succeeded(prune.current_dir(machine.home.join("zoo")).output().unwrap());

    assert_eq!(kept(&machine), [false, true]);
}

#[test]
fn json_never_asks_and_erases_only_with_the_option() {
    for (whole, erased) in [("--repository", 1), ("--store", 2)] {
        let machine = with_two_repositories();

        let refusal = answering(&machine, &["prune", whole, "--json"], "y\n");

        assert!(refusal.status.code() == Some(1) && refusal.stderr.is_empty(), "{refusal:?}");
        assert_has(parse(str::from_utf8(&refusal.stdout).unwrap())["error"].as_str().unwrap(), "`--yes`");
        assert_eq!(kept(&machine), [true, true]);

        let answer = machine.json(&["prune", whole, "--yes"]);

        assert_eq!(answer["erased_repositories"].as_array().unwrap().len(), erased);
        assert_eq!(kept(&machine), [false, erased == 1]);
    }
}

#[test]
fn empty_store_needs_no_question() {
    for whole in WHOLES {
        assert_has(&Machine::new().ok(&["prune", whole]), "Nothing was on record.");
    }
}

#[test]
fn empty_id_erases_nothing() {
    let machine = with_two_repositories();

    assert_has(&machine.fails(&["prune", "--repository", "", "--yes"]), "a value is required");

    assert_eq!(kept(&machine), [true, true]);
}

#[test]
fn another_repositorys_session_is_erased_only_after_asking() {
    let machine = with_two_repositories();

    assert_has(&machine.fails(&["prune", "okapi"]), "zoo\nErase? [y/N]");
    assert_eq!(kept(&machine), [true, true]);

    succeeded(answering(&machine, &["prune", "okapi"], "y\n"));
    assert_eq!(kept(&machine), [true, false]);
}
