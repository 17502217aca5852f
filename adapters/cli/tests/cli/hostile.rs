//! Input that is built to exhaust a reader, under a memory cap of 1 GB.
#![cfg(target_os = "linux")]

use crate::machine::{BATON, Machine, assert_has, lines, succeeded};
use serde_json::json;
use std::fs::File;
use std::io::{self, Read};

const BEFORE: &str = "Price the soup.";
const AFTER: &str = "Now price the cake.";

fn prompt(id: &str, parent: Option<&str>, text: &str) -> String {
    let message = json!({ "role": "user", "content": text });
    lines(&[
        json!({ "type": "user", "message": message, "uuid": id, "parentUuid": parent, "sessionId": "s" }),
    ])
}

/// Checks that both prompts are read, and returns what `brief` said on stderr.
fn read_under_cap(mut transcript: impl Read) -> String {
    let machine = Machine::new();
    io::copy(&mut transcript, &mut File::create(machine.project.join("hostile")).unwrap()).unwrap();
    // The limit on processor time turns an endless loop into a failure.
    let limits = "ulimit -v 1000000 && ulimit -t 120 && exec \"$@\"";
    let run =
        |arguments: &[&str]| machine.command("sh").args(["-c", limits, "sh", BATON]).args(arguments).output();

    let output = run(&["brief", "hostile"]).unwrap();
    let warnings = String::from_utf8_lossy(&output.stderr).into_owned();
    succeeded(run(&["write", "hostile", "--session", "writer"]).unwrap());

    for brief in [succeeded(output), machine.ok(&["take", "--session", "reader"])] {
        assert!(brief.contains(BEFORE) && brief.contains(AFTER), "{brief}");
        assert_eq!(brief.contains("skipped"), warnings.contains("skipped"), "{brief}\n{warnings}");
    }
    warnings
}

/// Puts `content` in a row between two prompts.
fn read_around(content: impl Read) -> String {
    let start = prompt("a", None, BEFORE)
        + r#"{"type":"user","uuid":"b","parentUuid":"a","sessionId":"s","message":{"role":"user","content":"#;
    let end = format!("}}}}\n{}", prompt("c", Some("b"), AFTER));
    read_under_cap(start.as_bytes().chain(content).chain(end.as_bytes()))
}

#[test]
fn line_of_300_mb_is_skipped_and_reported() {
    let text = b"\"".chain(io::repeat(b'x').take(300_000_000)).chain(&b"\""[..]);

    assert_has(&read_around(text), "skipped 1 line");
}

#[test]
fn nesting_200_000_deep_is_skipped_and_reported() {
    let lists = "[".repeat(200_000) + &"]".repeat(200_000);
    let objects = r#"{"content":"#.repeat(200_000) + "0" + &"}".repeat(200_000);
    let in_a_result = format!(r#"[{{"type":"tool_result","tool_use_id":"t","content":{lists}}}]"#);
    let in_a_call = format!(r#"[{{"type":"tool_use","id":"t","name":"Bash","input":{objects}}}]"#);

    for content in [lists, objects, in_a_result, in_a_call] {
        assert_has(&read_around(content.as_bytes()), "skipped 1 line");
    }
}

#[test]
fn cycle_of_parents_is_read_to_its_end() {
    let pair = prompt("a", Some("b"), BEFORE) + &prompt("b", Some("a"), AFTER);
    let own_parent = prompt("a", None, BEFORE) + &prompt("b", Some("b"), AFTER);

    for transcript in [pair, own_parent] {
        read_under_cap(transcript.as_bytes());
    }
}
