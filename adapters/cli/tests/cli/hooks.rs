//! `baton hook`, and its entries in Claude Code's settings.

use crate::machine::{Machine, RULE, SAMPLE, assert_has, parse, succeeded};
use std::fs::{self, File};
use std::path::PathBuf;

const OWN_SETTINGS: &str = r#"{
    "model":   "opus",
    "hooks": {
        "PreCompact": [
            { "hooks": [{ "type": "command", "command": "make notes" }] }
        ]
    }
}
"#;

fn settings(machine: &Machine, text: &str) -> PathBuf {
    machine.file(machine.home.join(".claude/settings.json"), text)
}

#[test]
fn unreadable_input_tells_the_user_and_lets_the_turn_go_on() {
    let machine = Machine::new();
    let input = File::open(machine.file("input", "not JSON")).unwrap();

    let output = parse(&succeeded(machine.baton(&["hook"]).stdin(input).output().unwrap()));

    assert_has(output["systemMessage"].as_str().unwrap(), "unreadable hook input");
}

#[test]
fn headless_run_does_not_get_a_parked_handoff() {
    let machine = Machine::new();
    machine.ok(&["write", SAMPLE, "--session", "writer"]);
    let mut prompt = machine.hook("UserPromptSubmit", "script", "new");

    let output = prompt.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").output().unwrap();

    assert_eq!(succeeded(output), "{}\n");
    assert_has(&machine.ok(&["take", "--session", "reader"]), RULE);
}

#[test]
fn settings_on_one_line_come_back_with_the_same_values() {
    let machine = Machine::new();
    let file = settings(&machine, r#"{"model":"opus"}"#);

    machine.ok(&["hook", "install"]);
    machine.ok(&["hook", "uninstall"]);

    assert_eq!(parse(&fs::read_to_string(&file).unwrap()), serde_json::json!({ "model": "opus" }));
}

#[test]
fn install_twice_adds_each_hook_once_and_uninstall_restores_the_text() {
    for before in [OWN_SETTINGS, "{\r\n\t\"model\": \"opus\"\r\n}\r\n", "{}\n"] {
        let machine = Machine::new();
        let file = settings(&machine, before);

        machine.ok(&["hook", "install"]);
        machine.ok(&["hook", "install"]);
        let installed = fs::read_to_string(&file).unwrap();
        machine.ok(&["hook", "uninstall"]);

        assert_eq!(parse(&installed)["model"], parse(before)["model"]);
        assert_eq!(installed.matches(" hook\"").count(), 3, "{installed}");
        assert_eq!(fs::read_to_string(&file).unwrap(), before);
    }
}

#[test]
fn dry_run_shows_the_settings_and_changes_nothing() {
    let machine = Machine::new();
    let file = settings(&machine, OWN_SETTINGS);

    assert_has(&machine.ok(&["hook", "install", "--dry-run"]), "UserPromptSubmit");
    assert_eq!(fs::read_to_string(file).unwrap(), OWN_SETTINGS);
}

#[test]
fn damaged_settings_are_left_alone() {
    for damaged in ["{\"model\":", "[]", "{\"hooks\":3}"] {
        let machine = Machine::new();
        let file = settings(&machine, damaged);

        assert_has(&machine.fails(&["hook", "install"]), "left alone");
        assert_eq!(fs::read_to_string(file).unwrap(), damaged);
    }
}

#[test]
fn doctor_finds_an_adapter_that_is_installed_but_not_enabled() {
    let machine = Machine::new();
    machine.ok(&["doctor"]);
    settings(&machine, r#"{"enabledPlugins":{"baton@baton":false}}"#);

    assert_has(&machine.fails(&["doctor"]), "claude plugin enable baton");
}
