//! Which transcript a verb reads when none is named.

use crate::machine::{Machine, assert_has, lines};
use serde_json::json;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

fn save(machine: &Machine, path: &str, text: &str, minutes_ago: u64) {
    let file = File::options().write(true).open(machine.file(machine.home.join(path), text)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60 * minutes_ago)).unwrap();
}

fn claude_code(folder: &Path, prompt: &str) -> String {
    fs::create_dir_all(folder).unwrap();
    lines(&[json!({
        "type": "user", "message": { "role": "user", "content": prompt },
        "uuid": "1", "parentUuid": null, "sessionId": "s", "cwd": folder,
    })])
}

#[test]
fn newest_of_this_project_is_read_whichever_host_wrote_it() {
    let machine = Machine::new();
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, "Price the soup."), 20);
    save(&machine, ".claude/projects/p/b.jsonl", &claude_code(&machine.project, "Price the cake."), 30);
    assert_has(&machine.ok(&["brief"]), "Price the soup.");

    let pi = lines(&[
        json!({ "type": "session", "version": 3, "id": "s", "cwd": machine.project }),
        json!({ "type": "message", "id": "1", "parentId": null, "message": { "role": "user", "content": "Price the tea." } }),
    ]);
    save(&machine, ".pi/agent/sessions/p/c.jsonl", &pi, 10);
    assert_has(&machine.ok(&["brief"]), "Price the tea.");
}

#[test]
fn transcript_of_another_project_is_never_read() {
    let machine = Machine::new();
    // Claude Code files the first of these in one folder with this project.
    let others = [machine.home.join("café/menu"), machine.project.join("inner"), machine.home.clone()];
    for (number, other) in others.iter().enumerate() {
        save(&machine, &format!(".claude/projects/p/{number}.jsonl"), &claude_code(other, "Not ours."), 1);
    }
    assert_has(&machine.fails(&["brief"]), "No transcript of this project");

    save(&machine, ".claude/projects/p/ours.jsonl", &claude_code(&machine.project, "Price the soup."), 60);
    assert_has(&machine.ok(&["brief"]), "Price the soup.");
}

#[test]
fn long_first_prompt_does_not_hide_the_folder() {
    let machine = Machine::new();
    let prompt = format!("Price the soup. {}", "And mind this. ".repeat(10_000));
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, &prompt), 1);

    assert_has(&machine.ok(&["brief"]), "Price the soup.");
}
