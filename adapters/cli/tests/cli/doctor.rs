//! `doctor`, with scripts in the place of the hosts' programs. The real ones are in `host-test/real-hosts`.

use crate::machine::{Machine, assert_has, lines, parse, succeeded};
use serde_json::json;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const VERSION: &str = env!("CARGO_PKG_VERSION");

impl Machine {
    pub fn program(&self, name: &str, script: &str) {
        let file = self.file(format!("../bin/{name}"), &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// By its path from the home folder.
    fn package(&self, folder: &str, version: &str) -> PathBuf {
        let manifest = json!({ "name": "baton-handoff", "version": version }).to_string();
        for (name, text) in
            [("package.json", manifest.as_str()), ("index.js", "code"), ("baton.core.wasm", "code")]
        {
            self.file(format!("../{folder}/{name}"), text);
        }
        self.home.join(folder)
    }

    fn pi(&self, version: &str, source: &str) {
        self.program("pi", &format!("echo {version}"));
        self.file("../.pi/agent/settings.json", &json!({ "packages": ["npm:other", source] }).to_string());
    }

    fn oh_my_pi(&self, name: &str, version: &str) {
        self.program("omp", "echo omp/18.3.4");
        self.package(&format!(".omp/plugins/node_modules/{name}"), version);
        let lock = json!({ "plugins": { name: { "enabled": true } } });
        self.file("../.omp/plugins/omp-plugins.lock.json", &lock.to_string());
    }

    /// A session of Claude Code's that begins this many hours from now.
    fn session(&self, hours: i64, model: &str) {
        let now = SystemTime::now() + Duration::from_secs(1);
        let span = Duration::from_secs(hours.unsigned_abs() * 3600);
        let time = humantime::format_rfc3339(if hours < 0 { now - span } else { now + span }).to_string();
        let row = |role| json!({ "timestamp": time, "message": { "role": role, "model": model } });
        self.file(
            format!("../.claude/projects/menu/{hours}.jsonl"),
            &lines(&[row("user"), row("assistant")]),
        );
    }

    /// Each with its fix.
    fn problems(&self) -> Vec<String> {
        let output = self.baton(&["doctor", "--json"]).env("PATH", self.home.join("bin")).output().unwrap();
        let report = parse(str::from_utf8(&output.stdout).unwrap());
        let problems = report["problems"].as_array().unwrap();
        assert_eq!(output.status.success(), problems.is_empty());
        problems.iter().map(|each| format!("{} {}", each["problem"], each["fix"])).collect()
    }

    #[track_caller]
    fn assert_healthy(&self) {
        assert_eq!(self.problems(), [""; 0]);
    }

    #[track_caller]
    fn assert_names(&self, parts: &[&str]) {
        let problems = self.problems();
        assert_eq!(problems.len(), 1, "{problems:?}");
        parts.iter().for_each(|part| assert_has(&problems[0], part));
    }
}

#[test]
fn host_on_the_path_without_baton_is_named() {
    let machine = Machine::new();
    machine.assert_healthy();

    machine.pi("1.10.0", "npm:baton");

    machine.assert_names(&["pi is on the PATH", "`baton install pi`"]);
}

#[test]
fn adapter_that_is_not_enabled_is_named() {
    let machine = Machine::new();
    machine.file("../.claude/settings.json", "\u{feff}{\"enabledPlugins\":{\"baton@baton\":false}}");

    machine.assert_names(&["not enabled", "`claude plugin enable baton`"]);
}

#[test]
fn every_kind_of_pis_sources_is_known_and_looked_into() {
    let clone = ".pi/agent/git/git.example/team/baton";
    for (source, folder) in [
        ("git:git.example/team/baton@release", clone),
        ("git:git@git.example:team/baton.git@feature/x", clone),
        ("https://git.example/team/baton.git@v1", clone),
        ("ssh://git@git.example:2222/team/baton", clone),
        ("git:git.example/team/renamed@release", ".pi/agent/git/git.example/team/renamed"),
        ("npm:baton-handoff", ".pi/agent/npm/node_modules/baton-handoff"),
        ("npm:@team/baton-handoff@0.2.0", ".pi/agent/npm/node_modules/@team/baton-handoff"),
        ("../../.local/share/baton/pi", ".local/share/baton/pi"),
        ("~/tools/relay", "tools/relay"),
    ] {
        let machine = Machine::new();
        let folder = machine.package(folder, VERSION);
        machine.pi("1.10.0", source);
        machine.assert_healthy();

        fs::remove_file(folder.join("baton.core.wasm")).unwrap();

        machine.assert_names(&["fails to load in pi", "baton.core.wasm", "`baton install pi`"]);
    }
}

#[test]
fn package_that_was_moved_is_named_but_not_one_that_pi_will_fetch() {
    let machine = Machine::new();
    machine.pi("1.10.0", "git:git.example/team/baton@release");
    machine.assert_healthy();

    machine.pi("1.10.0", "../../downloads/dist/pi");

    machine.assert_names(&["fails to load in pi", "is gone"]);
}

#[test]
fn host_that_is_too_old_is_named_but_not_one_of_unknown_version() {
    let machine = Machine::new();
    machine.package("relay", VERSION);
    for version in ["0.99.1", "0.100.0-rc.1", "0.0.0", "nightly"] {
        machine.pi(version, "~/relay");
        machine.assert_healthy();
    }

    machine.pi("0.87.1", "~/relay");

    machine.assert_names(&["pi 0.87.1 is too old", "0.99.1", "`pi update`"]);
}

#[test]
fn major_version_that_baton_does_not_know_is_named_beside_any_other_fault() {
    let machine = Machine::new();
    let folder = machine.package("relay", VERSION);
    machine.pi("1.99.0", "~/relay");
    machine.assert_healthy();

    machine.pi("2.0.0-beta.1", "~/relay");
    machine.assert_names(&["pi 2.0.0-beta.1", "does not know", "1.x", "`baton install pi`"]);

    fs::remove_file(folder.join("index.js")).unwrap();
    let [unknown, broken] = machine.problems().try_into().unwrap();
    assert_has(&unknown, "does not know");
    assert_has(&broken, "fails to load");
}

#[test]
fn classic_hooks_suit_a_claude_code_that_is_too_old_for_the_mod() {
    let machine = Machine::new();
    machine.program("claude", "echo '2.1.200 (Claude Code)'");
    machine.assert_names(&["too old"]);

    machine.ok(&["hook", "install"]);

    machine.assert_healthy();
}

#[test]
fn adapters_of_different_versions_are_named() {
    let machine = Machine::new();
    machine.package("relay", VERSION);
    machine.pi("1.10.0", "~/relay");

    machine.oh_my_pi("baton", "0.1.0");
    machine.assert_names(&["oh-my-pi has Baton 0.1.0", VERSION, "`baton install oh-my-pi`"]);
    machine.oh_my_pi("baton-handoff", VERSION);
    machine.assert_healthy();
    machine.oh_my_pi("baton-handoff", "99.0.0");

    let problems = machine.problems();
    assert_has(&problems[0], "`baton install pi` with Baton 99.0.0");
    assert_has(&problems[1], "newest `baton` command");
}

#[test]
fn hermes_with_the_first_release_is_named() {
    let machine = Machine::new();
    machine.program("hermes", r#"echo '{"problems":[]}'"#);

    machine.assert_names(&["Hermes has Baton 0.1.0", "`baton install hermes`"]);
}

#[test]
fn what_hermes_own_doctor_has_found_is_named() {
    for (fact, named) in [("context-engine", "context engine is lcm"), ("lacks-note:hermes", "(lcm)")] {
        let machine = Machine::new();
        let report = json!({ "problems": [], "version": VERSION, "facts": { fact: "lcm" } });
        machine.program("hermes", &format!("echo '{report}'"));

        machine.assert_names(&[named]);
    }
}

#[test]
fn only_a_session_that_baton_should_have_heard_shows_that_hooks_do_not_fire() {
    let machine = Machine::new();
    machine.ok(&["hook", "install"]);
    machine.session(-1, "opus");
    machine.session(2, "<synthetic>");
    machine.assert_healthy();

    machine.session(0, "opus");
    machine.assert_names(&["hooks did not fire", "Claude Code", "`baton install claude-code`"]);
    succeeded(machine.hook("UserPromptSubmit", "s", "none").env("BATON_ENABLED", "off").output().unwrap());
    machine.assert_healthy();

    machine.session(1, "opus");
    machine.assert_names(&["hooks did not fire"]);
}

#[test]
fn what_an_adapter_found_missing_is_named_until_the_host_is_upgraded() {
    let machine = Machine::new();
    machine.oh_my_pi("baton-handoff", VERSION);
    let facts = [["version", "18.3.4"], ["lacks-wall", "cfgCompaction"]];
    machine.file(
        "../.baton/hosts/oh-my-pi",
        &json!({ "at_ms": 1, "baton": VERSION, "facts": facts }).to_string(),
    );
    machine.assert_names(&["oh-my-pi 18.3.4 lacks", "cfgCompaction", "goes by the context window"]);

    machine.program("omp", "echo omp/18.3.5");

    machine.assert_healthy();
}

#[test]
fn opencode_is_checked_in_the_settings_file_that_counts() {
    let machine = Machine::new();
    machine.program("opencode", "echo 1.19.5");
    machine.assert_names(&["OpenCode is on the PATH, but has no Baton", "baton install opencode"]);

    let folder = machine.package("plugins/handoff", VERSION);
    let settings = format!("{{ // Mine.\n\"plugin\": [\"other\", [{}, {{}}],],\n}}", json!(folder));
    machine.file("../.config/opencode/opencode.json", &settings);
    machine.file("../.config/opencode/opencode.jsonc", "{}");
    machine.assert_names(&["fails to load in OpenCode", "server.js is missing"]);

    for name in ["server.js", "tui.js"] {
        machine.file(folder.join(name), "code");
    }
    machine.assert_healthy();

    machine.program("opencode", "echo 1.2.5");
    machine.assert_names(&["OpenCode 1.2.5 is too old", "opencode upgrade"]);
}

#[test]
fn classic_hooks_whose_program_is_gone_are_named() {
    let machine = Machine::new();
    let hook = json!({ "type": "command", "command": machine.home.join("old/baton"), "args": ["hook"] });
    machine
        .file("../.claude/settings.json", &json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } }).to_string());
    machine.assert_names(&["old/baton, which is gone", "`baton hook install`"]);

    machine.ok(&["hook", "install"]);

    machine.assert_healthy();
}

#[test]
fn setting_that_stops_all_of_claude_codes_hooks_is_named() {
    let machine = Machine::new();
    let settings = json!({ "enabledPlugins": { "baton@baton": true }, "disableAllHooks": true });
    machine.file("../.claude/settings.json", &settings.to_string());
    machine.assert_names(&["`disableAllHooks` in", "settings.json"]);

    machine.file(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);

    machine.assert_healthy();
}

#[test]
fn settings_that_cannot_be_parsed_are_named_in_every_host() {
    for (program, script, file) in [
        ("claude", "echo '[]'", ".claude/settings.json"),
        ("claude", "", ".claude/settings.json"),
        ("codex", "", ".codex/config.toml"),
        ("hermes", "", ".hermes/config.yaml"),
        ("opencode", "", ".config/opencode/opencode.json"),
        ("kilo", "", ".config/kilo/kilo.json"),
        ("pi", "", ".pi/agent/settings.json"),
        ("omp", "", ".omp/plugins/omp-plugins.lock.json"),
        ("arcane", "", ".arcane/agent/config.yml"),
    ] {
        let machine = Machine::new();
        machine.program(program, script);
        machine.file("../.config/opencode/opencode.jsonc", "{}");
        machine.file(machine.home.join(file), "{ [");

        machine.assert_names(&["cannot read the settings", file]);
    }
}

#[test]
fn strangers_plugin_named_baton_in_oh_my_pi_is_not_taken_for_this_one() {
    let machine = Machine::new();
    machine.oh_my_pi("baton", "3.0.0");
    fs::remove_file(machine.home.join(".omp/plugins/node_modules/baton/baton.core.wasm")).unwrap();

    machine.assert_names(&["has no Baton"]);
}

#[test]
fn manifest_that_cannot_be_parsed_is_named() {
    let machine = Machine::new();
    let folder = machine.package("relay", VERSION);
    machine.pi("1.10.0", "~/relay");

    machine.file(folder.join("package.json"), "{\"name");

    machine.assert_names(&["fails to load in pi", "cannot parse", "package.json"]);
}
