//! `baton stats` over several transcripts.

use crate::machine::{Machine, assert_has, failed, lines, parse, succeeded};
use crate::saved::save;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// A turn of Claude Code's at this hour, whose one request writes `tokens` to the cache.
fn turn(folder: &Path, id: &str, hour: u32, tokens: u32) -> String {
    fs::create_dir_all(folder).unwrap();
    let row = |kind: &str, message: Value| {
        let time = format!("2027-01-02T{hour:02}:00:00Z");
        json!({ "type": kind, "uuid": format!("{kind}-{id}"), "cwd": folder, "timestamp": time, "message": message })
    };
    let usage = json!({ "cache_creation_input_tokens": tokens, "output_tokens": 10 });
    lines(&[
        row("user", json!({ "content": format!("Price dish {id}.") })),
        row("assistant", json!({ "id": id, "content": "Done.", "usage": usage })),
    ])
}

/// It pauses at 300,000 tokens.
fn long_session(folder: &Path) -> String {
    [turn(folder, "a", 1, 20_000), turn(folder, "b", 1, 300_000), turn(folder, "c", 5, 301_000)].concat()
}

#[test]
fn without_files_it_counts_this_repositorys_sessions_and_stores_nothing() {
    let machine = Machine::new();
    let (project, worktree) = (&machine.project, machine.home.join("tree"));
    machine.file(".git/HEAD", "ref: refs/heads/main\n");
    machine.file("vendor/.git/HEAD", "ref: refs/heads/main\n");
    machine.file(".git/worktrees/tree/commondir", "../..\n");
    machine.file(".git/worktrees/tree/gitdir", &format!("{}/.git\n", worktree.display()));
    machine.file(worktree.join(".git"), &format!("gitdir: {}/.git/worktrees/tree\n", project.display()));
    let folders = [project.clone(), project.join("drinks"), worktree, project.join("vendor")];
    for (folder, tokens) in folders.iter().zip([1, 20, 300, 4_000]) {
        save(&machine, &format!(".claude/projects/p/{tokens}.jsonl"), &turn(folder, "a", 1, tokens), 1);
    }

    let stats = machine.json(&["stats"]);

    assert_eq!((&stats["sessions"], &stats["tokens"]["cache_write"]), (&json!(3), &json!(321)));
    assert_has(&machine.ok(&["stats"]), "Not covered: Hermes' database");
    assert!(!machine.store().exists());
}

#[test]
fn repository_without_sessions_says_so() {
    assert_has(&Machine::new().ok(&["stats"]), "No session of this repository");
}

#[test]
fn file_named_twice_and_rows_that_a_fork_copied_count_once() {
    let machine = Machine::new();
    let parent = long_session(&machine.project);
    machine.file("parent.jsonl", &parent);
    machine.file("fork.jsonl", &(parent.clone() + &turn(&machine.project, "d", 5, 302_000)));

    let stats = machine.json(&["stats", "parent.jsonl", "./parent.jsonl", "fork.jsonl"]);

    assert_eq!((&stats["sessions"], &stats["requests"]), (&json!(2), &json!(4)));
    assert_eq!(
        (&stats["tokens"]["cache_write"], &stats["policies"][0]["handoffs"]),
        (&json!(923_000), &json!(1))
    );
    assert_eq!(machine.json(&["stats", "fork.jsonl", "parent.jsonl"]), stats);
}

#[test]
fn each_policys_command_sets_it() {
    let machine = Machine::new();
    machine.file("long.jsonl", &long_session(&machine.project));
    let (stats, text) = (machine.json(&["stats", "long.jsonl"]), machine.ok(&["stats", "long.jsonl"]));

    for policy in stats["policies"].as_array().unwrap() {
        let command = policy["command"].as_str().unwrap();
        let ["baton", setting, value] = command.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{command}")
        };
        machine.ok(&[setting, value]);

        assert_has(&text, command);
        assert_has(&machine.ok(&[setting]), value);
    }
    assert_eq!(machine.json(&["stats", "long.jsonl"]), stats);
}

#[test]
fn file_that_cannot_be_used_is_named_with_its_cause() {
    let machine = Machine::new();
    machine.file("long.jsonl", &long_session(&machine.project));
    machine.file("menu.txt", "Soup, tea.\n");
    machine.file("empty.jsonl", "");

    assert_has(&machine.fails(&["stats", "long.jsonl", "absent.jsonl"]), "cannot read absent.jsonl");
    assert_has(&machine.fails(&["stats", "menu.txt"]), "menu.txt: the file is not a transcript");
    assert_has(&machine.fails(&["stats", "empty.jsonl"]), "empty.jsonl: the transcript is empty");
    let output = machine.baton(&["stats", "--json", "menu.txt", "long.jsonl"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "menu.txt: the file is not a transcript");
    let stats = parse(&succeeded(output));
    assert_has(stats["left_out"][0]["file"].as_str().unwrap(), "menu.txt");
    assert_eq!(stats["requests"], 3);
}

#[test]
fn subagents_own_file_is_not_counted() {
    let machine = Machine::new();
    let marks = r#"{"isSidechain":true,"agentId":"a","#;
    let rows = turn(&machine.project, "a", 1, 20_000);
    machine
        .file("agent.jsonl", &rows.lines().map(|row| row.replacen('{', marks, 1) + "\n").collect::<String>());

    assert_eq!(machine.json(&["stats", "agent.jsonl"])["requests"], 0);
    assert_has(&machine.ok(&["stats", "agent.jsonl"]), "Left out as a subagent's");
}

#[test]
fn applications_shell_does_not_see_the_owners_sessions() {
    let machine = Machine::new();
    save(&machine, ".claude/projects/p/s.jsonl", &long_session(&machine.project), 1);

    let output = machine.baton(&["stats"]).env("BATON_AUDIENCE", "application").output().unwrap();

    assert_has(&failed(output), "sees only itself");
}
