//! `browse` without a terminal, and the fields that it needs of the verbs.

use crate::machine::{Machine, assert_has, lines, parse};
use serde_json::{Value, json};

fn said(kind: &str, text: &str) -> Value {
    json!({ "kind": kind, "text": text })
}

/// Records the session up to these rows, with a handoff at their end.
fn write(machine: &Machine, session: &str, rows: &[Value]) {
    let file = format!("{session}.jsonl");
    machine.file(&file, &(lines(&[json!({ "baton": 1 })]) + &lines(rows)));
    machine.ok(&["write", &file, "--session", session]);
}

#[test]
fn without_a_terminal_it_says_what_to_use_instead() {
    let machine = Machine::new();
    let refusal = machine.fails(&["browse"]);
    for verb in ["sessions", "recall", "show", "take", "export", "prune"] {
        assert_has(&refusal, &format!("`baton {verb}"));
    }

    let output = machine.baton(&["browse", "--json"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(
        parse(&String::from_utf8_lossy(&output.stdout))["error"].as_str().unwrap(),
        "`baton sessions`",
    );
}

#[test]
fn show_says_after_which_message_each_handoff_was_made() {
    let machine = Machine::new();
    // The long reply spans pieces of the log.
    let long = "Reading on. ".repeat(30_000);
    let rows = [said("user", "One."), said("agent", &long), said("user", "Two."), said("agent", "Done.")];
    write(&machine, "monday", &rows[..2]);
    write(&machine, "monday", &rows);

    let shown = machine.json(&["show", "monday"]);
    let handoffs = shown["handoffs"].as_array().unwrap();
    assert_eq!(handoffs.iter().map(|handoff| &handoff["messages_before"]).collect::<Vec<_>>(), [2, 4]);
    assert_eq!(shown["messages"].as_array().unwrap().len(), 4);
}

#[test]
fn show_says_in_json_too_what_it_leaves_out() {
    let machine = Machine::new();
    write(&machine, "monday", &[said("user", "One."), said("agent", "Done.")]);
    machine.ok(&["take", "--session", "tuesday"]);
    write(&machine, "tuesday", &[said("user", "Two."), said("agent", "Done.")]);

    assert_eq!(machine.json(&["show", "monday"])["left_out"], json!([]));
    assert_has(
        machine.json(&["show", "tuesday"])["left_out"][0].as_str().unwrap(),
        "It continues 1 other session",
    );
}
