//! Codex's settings, and what its hooks and servers answer when something is amiss.

use crate::machine::{Machine, assert_has, input, lines, parse, succeeded};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const OWN: &str = "# Mine.\nmodel   = 'large'\n\n[features]\napps = false # for now\n";
const FEATURE: &str = "\n[features.token_budget]\nenabled = true\n";
const SERVER: &str = "\n[mcp_servers.notes]\ncommand = 'baton'\nargs = ['codex', 'notes']\n";

fn settings(machine: &Machine, text: &str) -> PathBuf {
    machine.file(machine.home.join(".codex/config.toml"), text)
}

fn answers(machine: &Machine, role: &str, input: &str) -> Vec<Value> {
    let input = File::open(machine.file("input", input)).unwrap();
    succeeded(machine.baton(&["codex", role]).stdin(input).output().unwrap()).lines().map(parse).collect()
}

#[test]
fn off_takes_out_the_fresh_window_and_keeps_the_rest_as_it_was_saved() {
    for line_end in ["\n", "\r\n"] {
        let machine = Machine::new();
        let file = settings(&machine, &[OWN, FEATURE, SERVER].concat().replace('\n', line_end));

        machine.ok(&["off"]);

        assert_eq!(fs::read_to_string(file).unwrap(), OWN.replace('\n', line_end));
    }
}

#[test]
fn only_the_saved_switch_takes_out_the_fresh_window_at_a_prompt() {
    let machine = Machine::new();
    let fresh = [OWN, FEATURE, SERVER].concat();
    let hook =
        json!({ "hook_event_name": "UserPromptSubmit", "session_id": "a", "cwd": ".", "prompt": "Hello." });
    let after_prompt = |enabled: &str| {
        let file = settings(&machine, &fresh);
        let mut command = machine.baton(&["codex", "hook"]);
        succeeded(command.env("BATON_ENABLED", enabled).stdin(input(&hook.to_string())).output().unwrap());
        fs::read_to_string(file).unwrap()
    };
    assert_eq!(after_prompt(""), fresh);
    assert_eq!(after_prompt("off"), fresh);

    machine.ok(&["off"]);

    assert_eq!(after_prompt(""), OWN);
}

#[test]
fn off_keeps_the_comments_above_what_it_takes_out() {
    let machine = Machine::new();
    let file = settings(&machine, &[OWN, "# web_search = true\n", FEATURE, "# Ask Zoé.\n", SERVER].concat());

    machine.ok(&["off"]);

    assert_eq!(fs::read_to_string(file).unwrap(), [OWN, "# web_search = true\n# Ask Zoé.\n"].concat());
}

#[test]
fn failed_recall_is_an_error_and_one_that_finds_nothing_is_not() {
    const THREAD: &str = "019a7c3e-1111-7000-8000-000000000001";
    let machine = Machine::new();
    let header = json!({ "type": "session_meta", "payload": { "id": THREAD, "cwd": machine.project, "source": "cli" } });
    let rollout = format!(".codex/sessions/2026/03/09/rollout-2026-03-09T10-00-00-{THREAD}.jsonl");
    machine.file(machine.home.join(rollout), &lines(&[header]));
    let call = |arguments: Value| {
        let params = json!({ "name": "recall", "arguments": arguments, "_meta": { "threadId": THREAD } });
        json!({ "id": 1, "method": "tools/call", "params": params })
    };
    let requests = lines(&[call(json!({})), call(json!({ "query": "heron" }))]);

    let [failed, missed] = answers(&machine, "tools", &requests).try_into().unwrap();

    assert_has(failed["result"]["content"][0]["text"].as_str().unwrap(), "Give a query");
    assert_eq!((&failed["result"]["isError"], &missed["result"]["isError"]), (&json!(true), &json!(false)));
}

#[test]
fn off_leaves_a_feature_that_the_user_turned_on() {
    let machine = Machine::new();
    let file = settings(&machine, &[OWN, FEATURE].concat());

    machine.ok(&["off"]);

    assert_eq!(fs::read_to_string(file).unwrap(), [OWN, FEATURE].concat());
}

#[test]
fn rollout_that_cannot_be_read_stops_only_a_compaction_whose_summary_baton_has_switched_off() {
    let machine = Machine::new();
    let header = json!({ "type": "session_meta", "payload": { "cwd": machine.project, "source": "cli" } });
    let rows = lines(&[header, json!({ "type": "a_later_kind", "payload": { "text": "Price the soup." } })]);
    let rollout = machine.file("rollout-2026-03-09T10-00-00-a.jsonl", &rows);
    let hook =
        json!({ "hook_event_name": "PreCompact", "session_id": "a", "cwd": ".", "transcript_path": rollout });
    assert_eq!(answers(&machine, "hook", &hook.to_string()), [json!({})]);

    settings(&machine, FEATURE);
    assert_eq!(answers(&machine, "hook", &hook.to_string()), [json!({})]);

    settings(&machine, &[FEATURE, SERVER].concat());

    let output = answers(&machine, "hook", &hook.to_string()).remove(0);
    assert_eq!(output["continue"], false);
    assert_has(output["stopReason"].as_str().unwrap(), "holds no message");
}

#[test]
fn server_outlasts_what_it_cannot_answer_and_gives_the_model_no_error_for_a_brief() {
    let call = json!({ "name": "thread_hint", "_meta": { "threadId": "unknown" } });
    let requests = lines(&[
        json!({ "method": "notifications/initialized" }),
        json!({ "id": 1, "method": "server/discover" }),
        json!({ "id": 2, "method": "tools/call", "params": call }),
    ]);

    let [unknown, hint] =
        answers(&Machine::new(), "notes", &format!("not JSON\n{requests}")).try_into().unwrap();

    assert_eq!((&unknown["id"], &unknown["error"]["code"]), (&json!(1), &json!(-32601)));
    assert_eq!(hint["result"], json!({ "content": [{ "type": "text", "text": "" }], "isError": false }));
}

#[test]
fn server_logs_why_it_has_no_brief() {
    let call = json!({ "name": "thread_hint", "_meta": { "threadId": "unknown" } });
    let request = lines(&[json!({ "id": 1, "method": "tools/call", "params": call })]);

    let output = Machine::new().baton(&["codex", "notes"]).stdin(input(&request)).output().unwrap();

    assert_has(str::from_utf8(&output.stderr).unwrap(), "Codex does not save this thread");
}

#[test]
fn each_revert_is_tried_and_each_failure_is_logged() {
    let machine = Machine::new();
    for thread in ["a", "b"] {
        machine.file(format!("../.codex/sessions/rollout-2026-03-09T10-00-00-{thread}_z.jsonl"), "{}\n");
    }

    let mut server = machine.baton(&["codex", "notes"]).stdin(Stdio::piped()).spawn().unwrap();
    let (log, (sender, logged)) = (BufReader::new(server.stderr.take().unwrap()), mpsc::channel());
    thread::spawn(move || log.lines().try_for_each(|line| sender.send(line.unwrap())));

    for thread in ["b", "a"] {
        let line = logged.recv_timeout(Duration::from_secs(120)).unwrap();
        assert_has(&line, &format!("cannot record the revert of {thread}"));
    }
    assert!(server.wait().unwrap().success());
}
