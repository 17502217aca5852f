//! The four commands that scripts rely on.

use crate::machine::{Machine, RULE, SAMPLE, assert_has, neutral, parse, succeeded};

#[test]
fn brief_goes_to_stdout_and_nothing_is_stored() {
    let machine = Machine::new();

    let brief = machine.ok(&["brief", SAMPLE]);

    assert!(brief.starts_with("<baton-brief") && brief.ends_with("</baton-brief>\n"), "{brief}");
    assert_has(&brief, RULE);
    assert!(!machine.store().exists());
}

#[test]
fn all_that_brief_prints_fits_the_budget() {
    let machine = Machine::new();
    machine.file("long.jsonl", &neutral(&"x".repeat(30_000)));

    for budget in 2000..2020 {
        for file in [SAMPLE, "long.jsonl"] {
            let length = machine.ok(&["brief", file, "--budget", &budget.to_string()]).chars().count();
            assert!((budget / 4..=budget).contains(&length), "{length} for a budget of {budget}");
        }
    }
}

#[test]
fn brief_as_json_holds_the_same_text_and_names_the_format() {
    let machine = Machine::new();

    let answer = machine.json(&["brief", SAMPLE]);

    assert_eq!(answer["brief"].as_str().unwrap().trim_end(), machine.ok(&["brief", SAMPLE]).trim_end());
    assert_eq!(answer["format"], "claude-code");
}

#[test]
fn file_name_may_hold_spaces_and_accents() {
    let machine = Machine::new();
    machine.file("séance 1/résumé final.jsonl", &neutral("Keep the menu in French."));

    assert_has(&machine.ok(&["brief", "séance 1/résumé final.jsonl"]), "Keep the menu in French.");
}

#[test]
fn line_that_its_writer_forgets_is_not_handed_over() {
    let machine = Machine::new();
    machine.park("writer", "Deploy on Fridays.\nKeep the prices.");

    machine.ok(&["forget", "--session", "writer", "on", "Fridays"]);

    let brief = machine.ok(&["take", "--session", "reader"]);
    assert!(brief.contains("Keep the prices.") && !brief.contains("Fridays"), "{brief}");
}

#[test]
fn what_is_no_transcript_fails_with_the_cause_and_parks_nothing() {
    let machine = Machine::new();
    machine.file("empty", "");
    machine.file("prose", "Dear reader,\n");
    machine.file("other.json", "{\"name\":\"app\"}\n");
    let causes = [
        ("empty", "empty"),
        ("prose", "not a transcript"),
        ("other.json", "not a transcript"),
        ("absent", "cannot read absent"),
        (".", "not a regular file"),
    ];

    for (file, cause) in causes {
        assert_has(&machine.fails(&["brief", file]), cause);
        assert_has(&machine.fails(&["write", file, "--session", "writer"]), cause);
        let output = machine.baton(&["brief", file, "--json"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has(parse(str::from_utf8(&output.stdout).unwrap())["error"].as_str().unwrap(), cause);
    }
    assert_eq!(machine.ok(&["take", "--session", "reader"]), "");
}

#[test]
fn budget_that_is_no_number_is_refused() {
    assert_has(&Machine::new().fails(&["brief", SAMPLE, "--budget", "lots"]), "`lots`");
}

#[test]
fn written_handoff_can_be_peeked_at_and_is_taken_once() {
    let machine = Machine::new();
    machine.ok(&["write", SAMPLE, "--session", "writer"]);

    assert_eq!(machine.ok(&["take", "--session", "writer"]), "");
    assert_has(&machine.ok(&["take", "--session", "curious", "--peek"]), RULE);
    assert_has(&machine.ok(&["take", "--session", "first"]), RULE);
    assert_eq!(machine.ok(&["take", "--session", "second"]), "");
}

#[test]
fn take_lists_several_and_picks_by_handoff_or_by_writer() {
    let machine = Machine::new();
    let soup = machine.park("one", "Price the soup.");
    let cake = machine.park("two", "Price the cake.");

    let unsure = machine.baton(&["take", "--session", "reader"]).output().unwrap();
    let list = String::from_utf8_lossy(&unsure.stderr).into_owned();

    assert_eq!(succeeded(unsure), "");
    assert!(list.contains(&soup) && list.contains(&cake), "{list}");
    assert_has(&machine.ok(&["take", "--session", "a", "--from", &cake]), "Price the cake.");
    assert_has(&machine.ok(&["take", "--session", "b", "--from", "one"]), "Price the soup.");
}

#[test]
fn handoff_stays_in_its_project() {
    let machine = Machine::new();
    machine.park("writer", "Price the soup.");
    let namesake = machine.home.join("elsewhere/café menu");
    std::fs::create_dir_all(&namesake).unwrap();

    let taken = machine.baton(&["take", "--session", "reader"]).current_dir(namesake).output().unwrap();

    assert_eq!(succeeded(taken), "");
    assert_has(&machine.ok(&["take", "--session", "reader"]), "Price the soup.");
}

#[test]
fn recall_prints_what_the_brief_left_out() {
    let machine = Machine::new();
    machine.ok(&["write", SAMPLE, "--session", "writer"]);

    assert_has(&machine.ok(&["recall", "git", "log", "oneline"]), "git log --oneline -3");
}

#[test]
fn baton_home_moves_the_store() {
    let machine = Machine::new();
    let store = machine.home.join("autre dépôt");
    let moved = |arguments| succeeded(machine.baton(arguments).env("BATON_HOME", &store).output().unwrap());

    moved(&["write", SAMPLE, "--session", "writer"]);

    assert!(!machine.store().exists());
    assert_has(&moved(&["take", "--session", "reader"]), RULE);
}

#[test]
fn time_of_several_words_is_read_or_refused_with_its_forms() {
    let machine = Machine::new();
    machine.park("one", "Price the soup.");

    assert_has(&machine.ok(&["recall", "--since", "2 weeks", "soup"]), "Price the soup.");
    let refusal = machine.fails(&["recall", "--since", "some time", "soup"]);
    assert_has(&refusal, "`some time` is no time");
    assert_has(&refusal, "12h, 3d or 2w");
}

#[test]
fn forget_in_a_shell_gives_an_undo_that_works_there() {
    let machine = Machine::new();
    machine.park("one", "Price the soup.");

    let reply = machine.ok(&["forget", "--session", "one", "the soup"]);
    let undo: Vec<&str> = reply.split('`').nth(1).unwrap().split(' ').collect();
    machine.ok(&undo[1..]);

    assert_eq!(undo[0], "baton");
    assert_has(&machine.ok(&["recall", "soup"]), "Price the soup.");
}
