//! Each host's way to write one story: a rule, an edit, a failed check, and a second request.

use crate::memory_host::MemoryHost;
use crate::opencode::Export;
use crate::rollout::{Dialect, Rollout};
use crate::session::{asked, lines};
use crate::{brief, has, lacks, section};
use baton_guest::wit::ReplyStyle;
use serde_json::{Value, json};

const RULE: &str = "Fix the café's tax. Never push to main.";
const FAILURE: &str = "1 failed, 4 passed";
const REPLY: &str = "One test still fails.";
const NEXT: &str = "Now round it: 四舍五入 🙂";

fn claude_code() -> Vec<Value> {
    let mut session = asked(RULE);
    session.edit("tax.py").gives("ok").bash("pytest").fails(FAILURE).agent(REPLY).user(NEXT);
    session.rows
}

/// With no ids, as version 1 has it.
fn pi_messages(edit: Value) -> Vec<Value> {
    let call = |id, name, arguments| {
        let block = json!({ "type": "toolCall", "id": id, "name": name, "arguments": arguments });
        json!({ "role": "assistant", "content": [block], "stopReason": "toolUse" })
    };
    let result = |id, text, is_error| {
        let content = json!([{ "type": "text", "text": text }]);
        json!({ "role": "toolResult", "toolCallId": id, "content": content, "isError": is_error })
    };
    let messages = [
        json!({ "role": "user", "content": [{ "type": "text", "text": RULE }] }),
        call("1", "edit", edit),
        result("1", "ok", false),
        call("2", "bash", json!({ "command": "pytest" })),
        result("2", FAILURE, true),
        json!({ "role": "assistant", "content": [{ "type": "text", "text": REPLY }], "stopReason": "stop" }),
        json!({ "role": "user", "content": NEXT }),
    ];
    let header = json!({ "type": "session", "id": "s", "cwd": "/shop" });
    [header]
        .into_iter()
        .chain(messages.map(|message| json!({ "type": "message", "message": message })))
        .collect()
}

fn pi_version_1() -> Vec<Value> {
    pi_messages(json!({ "path": "/shop/tax.py" }))
}

fn linked(mut rows: Vec<Value>) -> Vec<Value> {
    for (number, row) in rows.iter_mut().skip(1).enumerate() {
        row["id"] = json!(number.to_string());
        row["parentId"] = json!(number.checked_sub(1).map(|parent| parent.to_string()));
    }
    rows
}

fn oh_my_pi() -> Vec<Value> {
    let rows = linked(pi_messages(json!({ "input": "[tax.py#A1B2]\nPUT 3:\n+rate = 2" })));
    [vec![json!({ "type": "title", "title": "Tax", "pad": "  " })], rows].concat()
}

fn arcane() -> Vec<Value> {
    let mut rows = pi_version_1();
    rows.insert(1, json!({ "type": "model_change", "model": "local/scripted" }));
    linked(rows)
}

fn hermes_rows() -> Vec<Value> {
    let call = |id, name, arguments: Value| {
        let calls = json!([{ "id": id, "function": { "name": name, "arguments": arguments.to_string() } }]);
        json!({ "role": "assistant", "content": null, "tool_calls": calls.to_string() })
    };
    let result = |id, name, result: Value| json!({ "role": "tool", "tool_call_id": id, "tool_name": name, "content": result.to_string() });
    let mut rows = vec![
        json!({ "role": "user", "content": RULE }),
        call("1", "patch", json!({ "path": "tax.py" })),
        result("1", "patch", json!({ "success": true })),
        call("2", "terminal", json!({ "command": "pytest" })),
        result("2", "terminal", json!({ "output": FAILURE, "exit_code": 1, "error": null })),
        json!({ "role": "assistant", "content": REPLY }),
        json!({ "role": "user", "content": NEXT }),
    ];
    for (number, row) in rows.iter_mut().enumerate() {
        (row["id"], row["timestamp"]) = (json!(number), json!(1_773_000_000.5 + number as f64));
    }
    rows
}

fn hermes_export() -> Vec<Value> {
    vec![json!({ "id": "s", "cwd": "/shop", "messages": hermes_rows() })]
}

fn codex_with_direct_calls(dialect: Dialect) -> Vec<Value> {
    let mut thread = Rollout::new(dialect);
    thread.prompt(RULE).call("1", "apply_patch", "*** Begin Patch\n*** Update File: /shop/tax.py\n".into());
    thread.output("1", "Exit code: 0\nOutput:\nok").call("2", "exec_command", json!({ "cmd": "pytest" }));
    thread.command_ended("2", "pytest", 1, FAILURE).framed("2", "exited with code 1", FAILURE);
    thread.answer(REPLY).prompt(NEXT);
    thread.rows
}

fn codex_with_a_script() -> Vec<Value> {
    let mut thread = Rollout::new(Dialect::Items);
    thread.prompt(RULE).call("1", "exec", "await both()".into());
    thread.item(
        json!({ "type": "FileChange", "id": "a", "changes": { "/shop/tax.py": {} }, "status": "completed" }),
    );
    thread
        .command_ended("b", "pytest", 1, FAILURE)
        .output("1", &format!("Script completed\nOutput:\n{FAILURE}"));
    thread.answer(REPLY).prompt(NEXT);
    thread.rows
}

fn opencode() -> Vec<Value> {
    let mut export = Export::asked(RULE);
    export.tool("edit", json!({ "filePath": "/shop/tax.py" }), "ok", json!({}));
    export.tool("bash", json!({ "command": "pytest" }), FAILURE, json!({ "exit": 1 }));
    export.agent(REPLY).user(NEXT).rows()
}

fn neutral() -> Vec<Value> {
    vec![
        json!({ "baton": 1, "cwd": "/shop" }),
        json!({ "kind": "user", "text": RULE }),
        json!({ "kind": "call", "id": "1", "tool": "edit", "edits": ["/shop/tax.py"] }),
        json!({ "kind": "result", "id": "1", "text": "ok" }),
        json!({ "kind": "call", "id": "2", "tool": "sh", "command": "pytest" }),
        json!({ "kind": "result", "id": "2", "text": FAILURE, "failed": true }),
        json!({ "kind": "agent", "text": REPLY }),
        json!({ "kind": "user", "text": NEXT }),
    ]
}

/// Each with the name of its format.
pub fn stories() -> [(&'static str, Vec<Value>); 12] {
    [
        ("claude-code", claude_code()),
        ("pi", pi_version_1()),
        ("pi", linked(pi_version_1())),
        ("oh-my-pi", oh_my_pi()),
        ("arcane", arcane()),
        ("hermes", hermes_rows()),
        ("hermes", hermes_export()),
        ("codex", codex_with_direct_calls(Dialect::Events)),
        ("codex", codex_with_direct_calls(Dialect::Items)),
        ("codex", codex_with_a_script()),
        ("opencode", opencode()),
        ("neutral", neutral()),
    ]
}

#[test]
fn every_format_is_detected_and_tells_the_same_story() {
    for (format, rows) in stories() {
        let answer = MemoryHost::new(lines(&rows), usize::MAX).command("brief", ReplyStyle::Json);
        let answer: Value = serde_json::from_str(&answer.text).unwrap();

        assert_eq!((&answer["format"], &answer["skipped_lines"]), (&json!(format), &json!(0)), "{answer}");
        has(
            answer["brief"].as_str().unwrap(),
            &["Carry on", "[1 ✓] ", RULE, "[2] ", NEXT, "first: tax.py", "- `pytest` ", FAILURE, REPLY],
        );
    }
}

#[test]
fn pi_follows_the_branch_of_its_last_row() {
    let mut rows = linked(pi_version_1());
    let message = json!({ "role": "user", "content": "Truncate it instead." });
    rows.push(json!({ "type": "message", "id": "other", "parentId": "5", "message": message }));

    let brief = brief(lines(&rows), 24_000);

    has(&brief, &[RULE, "Truncate it instead."]);
    lacks(&brief, &[NEXT]);
}

#[test]
fn hermes_reads_archived_rows_once_and_skips_rewound_ones() {
    let mut rows = hermes_rows();
    let copies = [rows[0].clone(), rows[5].clone(), rows[6].clone()];
    rows.iter_mut().for_each(|row| (row["active"], row["compacted"]) = (json!(0), json!(1)));
    let summary = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns.\nThe user wants a teapot.";
    rows.extend([
        copies[0].clone(),
        json!({ "role": "user", "content": summary, "timestamp": 1_773_000_100 }),
    ]);
    rows.extend_from_slice(&copies[1..]);
    rows.push(json!({ "role": "user", "content": "Undone prompt.", "active": 0, "compacted": 0 }));

    let brief = brief(lines(&rows), 24_000);

    has(&brief, &["[1 ✓] ", RULE, "[2] ", NEXT, "first: tax.py"]);
    lacks(section(&brief, "The user's words"), &["[3", "teapot", "Undone"]);
}

#[test]
fn hermes_prompt_is_rewound_through_a_copy_that_was_undone_before_it_was_read() {
    for kept in [1, 2] {
        let mut rows = hermes_rows();
        let mut copies = rows[rows.len() - kept..].to_vec();
        (copies[kept - 1]["active"], copies[kept - 1]["compacted"]) = (json!(0), json!(0));
        rows.iter_mut().for_each(|row| (row["active"], row["compacted"]) = (json!(0), json!(1)));
        let summary = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns.\nThe user wants a teapot.";
        rows.push(json!({ "role": "user", "content": summary, "timestamp": 1_773_000_100 }));
        rows.extend(copies);
        for (number, row) in rows.iter_mut().enumerate() {
            let previous = number.checked_sub(1).map(|before| before.to_string());
            (row["id"], row["previous"]) = (json!(number), json!(previous));
        }
        let mut host = MemoryHost::new(lines(&rows), usize::MAX);
        host.live_row = Some((rows.len() - 2).to_string());

        let brief = host.ok("brief");

        has(&brief, &[RULE, "1 prompt that the user rewound"]);
        lacks(&brief, &[NEXT]);
    }
}

#[test]
fn export_of_unrelated_hermes_sessions_is_refused() {
    let other = json!({ "id": "other", "messages": [{ "role": "user", "content": "Hello." }] });
    let transcript = lines(&[hermes_export(), vec![other]].concat());

    let answer = MemoryHost::new(transcript, usize::MAX).command("brief", ReplyStyle::Text);

    assert!(answer.failed);
    has(&answer.text, &["several sessions", "--session-id"]);
}

#[test]
fn neutral_row_with_a_field_of_the_wrong_type_is_reported() {
    let odd = [json!({ "kind": "user", "text": 7 }), json!({ "kind": "later-kind", "text": 7 })];

    has(&brief(lines(&[&neutral()[..], &odd].concat()), 24_000), &["1 line"]);
}

#[test]
fn usage_that_sums_the_providers_passes_counts_as_the_last_pass() {
    let pass =
        |kind, tokens| json!({ "type": kind, "input_tokens": 4_000, "cache_read_input_tokens": tokens });
    let passes = [pass("message", 86_000), pass("message", 90_000), pass("advisor_message", 150_000)];
    let mut session = asked(RULE);
    session.agent(REPLY).rows.last_mut().unwrap()["message"]["usage"] =
        json!({ "input_tokens": 8_000, "cache_read_input_tokens": 176_000, "iterations": passes });

    let text = MemoryHost::new(lines(&session.rows), usize::MAX).ok("replay --window 200000");

    has(&text, &["94k"]);
    lacks(&text, &["184k", "154k"]);
}
