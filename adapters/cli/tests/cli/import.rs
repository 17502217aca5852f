//! `baton import`.

use crate::machine::{Machine, assert_has};
use crate::saved::{claude_code, pi, save};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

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

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inside = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.flat_map(inside).collect()
}

fn is_stored(machine: &Machine, word: &str) -> bool {
    files(&machine.store()).values().any(|bytes| String::from_utf8_lossy(bytes).contains(word))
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
    assert!(!is_stored(&machine, "okapi"));
}

#[test]
fn second_import_changes_nothing() {
    let machine = with_two_sessions();
    machine.ok(&["import"]);
    let before = files(&machine.store());

    assert_eq!(machine.json(&["import"]), json!({ "found": 2, "imported": 0 }));

    assert_eq!(files(&machine.store()), before);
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
    assert!(is_stored(&machine, "Price the soup."));
    machine.ok(&["prune", "--all"]);

    assert_eq!(machine.json(&["import"])["imported"], 0);

    assert_eq!(first_prompts(&machine), ["Price the tea."]);
    assert!(!is_stored(&machine, "Price the soup."));
}

#[test]
fn nothing_is_imported_while_remember_is_off() {
    let machine = with_two_sessions();
    machine.ok(&["remember", "off"]);

    assert_has(&machine.fails(&["import"]), "`remember` setting is off");

    assert!(!is_stored(&machine, "Price the"));
}
