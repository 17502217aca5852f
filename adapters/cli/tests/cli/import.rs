//! `baton import`.

use crate::machine::{Machine, assert_has, parse, succeeded};
use crate::saved::{claude_code, pi, save};
use serde_json::json;
use std::fs;

/// A repository with one session in its main folder, and a later one in a subfolder.
fn with_two_sessions() -> Machine {
    let machine = Machine::new();
    machine.file(".git/HEAD", "ref: refs/heads/main\n");
    save(&machine, ".claude/projects/p/soup.jsonl", &claude_code(&machine.project, "Price the soup."), 90);
    save(
        &machine,
        ".pi/agent/sessions/p/1_s.jsonl",
        &pi(&machine.project.join("drinks"), "Price the tea."),
        30,
    );
    machine
}

fn first_prompts(machine: &Machine) -> Vec<String> {
    let listed = machine.json(&["sessions"]);
    let sessions = listed["sessions"].as_array().unwrap().iter();
    sessions.map(|session| session["first_prompt"].as_str().unwrap().into()).collect()
}

#[test]
fn only_this_repositorys_sessions_are_recorded() {
    let machine = with_two_sessions();
    machine.file("vendor/.git/HEAD", "ref: refs/heads/main\n");
    let others = [machine.project.join("vendor"), machine.home.join("café"), machine.home.clone()];
    for (number, other) in others.iter().enumerate() {
        save(
            &machine,
            &format!(".claude/projects/p/{number}.jsonl"),
            &claude_code(other, "Feed the okapi."),
            1,
        );
    }

    assert_eq!(machine.json(&["import"]), json!({ "found": 2, "imported": 2 }));

    assert_eq!(first_prompts(&machine), ["Price the tea.", "Price the soup."]);
    assert_has(&machine.ok(&["recall", "tea"]), "Price the tea.");
    assert_has(&machine.ok(&["take", "--from", "soup"]), "Price the soup.");
    assert!(!machine.has_stored("okapi"));
}

#[test]
fn second_import_changes_nothing() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    let before = machine.stored();

    assert_eq!(machine.json(&["import"]), json!({ "found": 2, "imported": 0 }));

    assert_eq!(machine.stored(), before);
}

#[test]
fn session_that_has_gone_on_is_brought_up_to_date() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    let next =
        json!({ "type": "user", "message": { "content": "Add the bread." }, "uuid": "2", "parentUuid": "1" });
    let longer = format!("{}{next}\n", claude_code(&machine.project, "Price the soup."));
    save(&machine, ".claude/projects/p/soup.jsonl", &longer, 1);

    assert_eq!(machine.json(&["import"])["imported"], 1);

    let brief = machine.ok(&["take", "--from", "soup"]);
    assert_eq!(
        ["Price the soup.", "Add the bread."].map(|words| brief.matches(words).count()),
        [1, 1],
        "{brief}"
    );
}

#[test]
fn pruned_session_does_not_come_back() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    assert!(machine.has_stored("Price the soup."));
    machine.ok(&["prune", "--all"]);

    assert_eq!(machine.json(&["import"])["imported"], 0);

    assert_eq!(first_prompts(&machine), ["Price the tea."]);
    assert!(!machine.has_stored("Price the soup."));
}

#[test]
fn nothing_is_imported_while_remember_is_off() {
    let machine = with_two_sessions();
    machine.ok(&["remember", "off"]);

    assert_has(&machine.fails(&["import"]), "`remember` setting is off");

    assert!(!machine.has_stored("Price the"));
}

#[test]
fn new_clone_gets_the_earlier_ones_memory_only_when_it_asks() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    machine.ok(&["pin", "--project", "Prices are in cents."]);
    let earlier = machine.repository_id();
    fs::remove_dir_all(machine.project.join(".git")).unwrap();
    machine.file(".git/HEAD", "ref: refs/heads/main\n");

    let plain = machine.baton(&["import", "--json"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&plain.stderr), &format!("`baton import --repository {earlier}`"));
    assert_eq!(parse(&succeeded(plain)), json!({ "found": 2, "imported": 0 }));
    assert_eq!(first_prompts(&machine), [""; 0]);
    assert!(!machine.ok(&["pin", "--project"]).contains("cents"));

    let asked = machine.baton(&["import", "--repository", &earlier]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&asked.stderr), "Brought 2 sessions and 1 project pin here.");
    succeeded(asked);
    assert_eq!(first_prompts(&machine), ["Price the tea.", "Price the soup."]);
    assert_has(&machine.ok(&["pin", "--project"]), "Prices are in cents.");
    assert_has(&machine.ok(&["recall", "tea"]), "Price the tea.");
    assert_ne!(machine.repository_id(), earlier);
}

#[test]
fn id_that_names_no_other_repository_is_refused() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    let before = machine.stored();

    assert_has(&machine.fails(&["import", "--repository", "absent"]), "`baton sessions --all`");
    assert_has(&machine.fails(&["import", "--repository", "../settings"]), "no repository has that id");
    assert_has(&machine.fails(&["import", "--repository", &machine.repository_id()]), "own id");

    assert_eq!(machine.stored(), before);
}

#[cfg(unix)]
#[test]
fn repository_that_moves_and_leaves_a_link_behind_keeps_its_memory() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    let moved = machine.home.join("moved");

    fs::rename(&machine.project, &moved).unwrap();
    std::os::unix::fs::symlink(&moved, &machine.project).unwrap();

    assert_eq!(first_prompts(&machine), ["Price the tea.", "Price the soup."]);
}

#[test]
fn named_session_is_never_mixed_with_the_folders_newest() {
    let machine = with_two_sessions();
    save(&machine, ".claude/projects/p/okapi.jsonl", &claude_code(&machine.project, "Feed the okapi."), 1);
    machine.ok(&["import"]);

    machine.ok(&["--session", "soup", "write"]);
    fs::remove_file(machine.home.join(".claude/projects/p/soup.jsonl")).unwrap();
    assert_eq!(machine.json(&["--session", "soup", "export"])["user_messages"], 1);
    assert_has(&machine.fails(&["--session", "soup", "write"]), "is not that session's");

    machine.ok(&["prune", "okapi"]);
    assert!(machine.has_stored("Price the soup.") && !machine.has_stored("Feed the okapi."));
}

#[test]
fn short_id_never_becomes_a_name_for_the_folders_newest() {
    let machine = with_two_sessions();
    let older = ".claude/projects/p/4f2a9c10-7d3e-4b5a-9c1d-2e6f8a0b3c47.jsonl";
    save(&machine, older, &claude_code(&machine.project, "Feed the okapi."), 200);
    machine.ok(&["import"]);

    assert_has(&machine.fails(&["write", "--session", "4f2a9c1"]), "is not that session's");
    machine.ok(&["prune", "4f2a9c1"]);

    assert!(machine.has_stored("Price the soup.") && !machine.has_stored("Feed the okapi."));
}

#[test]
fn pin_that_was_made_while_off_is_found_only_in_its_own_session() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    machine.ok(&["--session", "soup", "pin", "Zebras come first."]);
    machine.ok(&["remember", "off"]);
    machine.ok(&["--session", "soup", "pin", "Zebras come last."]);
    machine.ok(&["remember", "on"]);

    let found = |session: &str| machine.json(&["--session", session, "recall", "zebras"])["pins"].clone();

    assert_eq!(found("soup"), json!(["Zebras come first.", "Zebras come last."]));
    assert_eq!(found(""), json!(["Zebras come first."]));
    assert_eq!(found("from-pi"), json!([]));
}

#[test]
fn projects_file_stops_the_import_however_it_spells_the_setting() {
    let machine = with_two_sessions();
    machine.file(".baton.json", r#"{ "Remember": "Off" }"#);

    assert_has(&machine.fails(&["import"]), "`remember` setting is off");
}

#[test]
fn pin_that_was_made_while_off_goes_only_with_its_sessions_own_handoff() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    machine.ok(&["remember", "off"]);
    machine.ok(&["--session", "soup", "pin", "Zebras come last."]);
    machine.ok(&["remember", "on"]);

    assert!(!machine.ok(&["--session", "next", "take", "--from", "soup"]).contains("Zebras"));
    assert!(!machine.ok(&["--session", "next", "pin"]).contains("Zebras"));

    machine.ok(&["--session", "soup", "write"]);
    assert_has(&machine.ok(&["--session", "heir", "take"]), "Zebras come last.");
}

#[test]
fn folder_that_is_not_recorded_stays_so_when_its_transcript_is_named_from_outside() {
    let machine = with_two_sessions();
    machine.file("drinks/.baton.json", r#"{ "remember": "off" }"#);
    let transcript = machine.home.join(".pi/agent/sessions/p/1_s.jsonl");

    machine.ok(&["write", transcript.to_str().unwrap()]);

    assert_eq!(machine.json(&["--session", "other", "recall", "tea"])["matches"], 0);
}

#[test]
fn brief_names_the_folder_that_the_repository_has_moved_to() {
    let mut machine = with_two_sessions();
    machine.ok(&["import"]);
    let renamed = machine.project.with_file_name("renamed");
    fs::rename(&machine.project, &renamed).unwrap();
    machine.project = renamed;

    let brief = machine.ok(&["take", "--from", "soup", "--peek"]);

    assert_has(&brief, &format!("your own work in {},", machine.project.display()));
}

#[test]
fn compound_is_found_in_an_earlier_session_that_wrote_it_apart() {
    let machine = with_two_sessions();
    let prompts = [
        ("rollback", "Roll back the release."),
        ("timeout", "Set the time-out."),
        ("login", "Log in first."),
    ];
    for (word, prompt) in prompts {
        save(
            &machine,
            &format!(".claude/projects/p/{word}.jsonl"),
            &claude_code(&machine.project, prompt),
            60,
        );
    }
    machine.ok(&["import"]);

    for (word, prompt) in prompts {
        assert_has(&machine.ok(&["recall", word]), prompt);
    }
}

#[cfg(unix)]
#[test]
fn folder_of_sessions_that_cannot_be_listed_is_named() {
    let machine = with_two_sessions();
    let circle = machine.home.join(".claude/projects/circle");
    std::os::unix::fs::symlink(&circle, &circle).unwrap();

    let output = machine.baton(&["import"]).output().unwrap();

    assert_has(str::from_utf8(&output.stderr).unwrap(), "projects/circle");
    assert!(machine.has_stored("Price the soup."));
}
