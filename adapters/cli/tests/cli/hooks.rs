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
fn application_on_the_agent_sdk_gets_none_of_the_projects_pins() {
    let machine = Machine::new();
    machine.ok(&["pin", "--project", "Water the fern."]);
    let prompt = |session: &str, audience: &str| {
        let mut hook = machine.hook("UserPromptSubmit", session, "new");
        succeeded(
            hook.env("CLAUDE_CODE_ENTRYPOINT", "sdk-py").env("BATON_AUDIENCE", audience).output().unwrap(),
        )
    };

    assert!(!prompt("stranger", "").contains("fern"));
    assert_has(&prompt("editor", "owner"), "Water the fern.");
}

#[test]
fn application_that_inherits_an_editors_entry_point_gets_none_of_the_projects_pins() {
    let machine = Machine::new();
    machine.ok(&["pin", "--project", "Water the fern."]);
    let prompt = |session: &str, descends_from_shell: &str| {
        let mut hook = machine.hook("UserPromptSubmit", session, "new");
        hook.env("CLAUDE_CODE_ENTRYPOINT", "claude-vscode").env("CLAUDE_CODE_SDK_READS_SESSION_STATE", "1");
        succeeded(hook.env("CLAUDE_CODE_CHILD_SESSION", descends_from_shell).output().unwrap())
    };

    assert!(!prompt("stranger", "1").contains("fern"));
    assert_has(&prompt("editor", ""), "Water the fern.");
}

#[test]
fn install_twice_adds_each_hook_once_and_uninstall_restores_the_text() {
    let layouts =
        [OWN_SETTINGS, "{\r\n\t\"model\": \"opus\"\r\n}\r\n", "\u{feff}{\n  \"model\": \"é\"\n}", "{}\n"];
    for before in layouts {
        let machine = Machine::new();
        let file = settings(&machine, before);

        machine.ok(&["hook", "install"]);
        machine.ok(&["hook", "install"]);
        let installed = fs::read_to_string(&file).unwrap();
        machine.ok(&["hook", "uninstall"]);

        let hooks = &parse(installed.trim_start_matches('\u{feff}'))["hooks"];
        assert_eq!(hooks["UserPromptSubmit"][0]["hooks"][0]["args"][0], "hook");
        assert_eq!(installed.matches("\"hook\"").count(), 4, "{installed}");
        assert_eq!(fs::read_to_string(&file).unwrap(), before);
    }
}

#[test]
fn settings_on_one_line_keep_their_values() {
    let before = r#"{"hooks":{"Stop":[{"hooks":[{"command":"make"}]}]},"model":"opus"}"#;
    let machine = Machine::new();
    let file = settings(&machine, before);

    machine.ok(&["hook", "install"]);
    machine.ok(&["hook", "uninstall"]);

    assert_eq!(parse(&fs::read_to_string(file).unwrap()), parse(before));
}

#[test]
fn comment_at_any_place_outlives_the_hook_beside_it() {
    let ours = r#"{ "command" : "baton" , "args" : [ "hook" ] , "timeout" : 5 , "async" : false }"#;
    let own = r#"{ "command" : "make" }"#;
    for (hooks, left) in
        [(ours.into(), None), (format!("{own} , {ours}"), Some(own)), (format!("{ours} , {own}"), Some(own))]
    {
        let text =
            format!(r#"{{ "model" : "opus" , "hooks" : {{ "Stop" : [ {{ "hooks" : [ {hooks} ] }} ] }} }}"#);
        let machine = Machine::new();
        for (place, _) in text.match_indices(' ') {
            for comment in [" /* mine */", " // mine\n"] {
                let file = settings(&machine, &[&text[..place], comment, &text[place..]].concat());

                machine.ok(&["hook", "uninstall"]);

                let after = fs::read_to_string(file).unwrap();
                assert!(after.contains(comment.trim()) && !after.contains("baton"), "{place}: {after}");
                let values = parse(&after.replace(comment.trim(), ""));
                assert_eq!(values["model"], "opus");
                assert_eq!(values["hooks"]["Stop"][0]["hooks"][0], parse(left.unwrap_or("null")));
            }
        }
    }
}

#[test]
fn new_hooks_follow_the_layout_around_them() {
    let machine = Machine::new();
    let installed = |before| {
        let file = settings(&machine, before);
        machine.ok(&["hook", "install"]);
        fs::read_to_string(file).unwrap()
    };

    assert_has(
        &installed("{\r\n\t\"a\": [1, 2]\r\n}"),
        "[1, 2],\r\n\t\"hooks\": {\r\n\t\t\"PreCompact\": [\r\n",
    );
}

#[test]
fn hook_that_was_written_for_a_shell_is_replaced() {
    let machine = Machine::new();
    let hooks = r#"[{"command":"'/old place/baton' hook"},{"command":"make notes"}]"#;
    let file = settings(&machine, &format!(r#"{{"hooks":{{"PreCompact":[{{"hooks":{hooks}}}]}}}}"#));

    machine.ok(&["hook", "install"]);

    let installed = fs::read_to_string(file).unwrap();
    assert!(!installed.contains("old place"), "{installed}");
    assert_eq!(parse(&installed)["hooks"]["PreCompact"][0], parse(r#"{"hooks":[{"command":"make notes"}]}"#));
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
