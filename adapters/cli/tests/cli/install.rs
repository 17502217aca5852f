//! `install` and `uninstall`, with scripts in the place of the hosts' programs. This build carries no package, so
//! whole installs are in `host-test/real-hosts`.

use crate::machine::{Machine, assert_has, parse};
use serde_json::{Value, json};
use std::fs;

impl Machine {
    fn report_of(&self, verb: &str, host: &str) -> Value {
        let output = self.baton(&[verb, host, "--json"]).env("PATH", self.home.join("bin")).output().unwrap();
        parse(str::from_utf8(&output.stdout).unwrap())
    }

    /// A Hermes in which Baton was installed. A plugin prints before each answer.
    fn hermes(&self, engine_script: &str) {
        let settings = self.file(self.home.join(".hermes/profiles/work/config.yaml"), "{}");
        let receipt = json!({ "settings": settings, "added_dependencies": [] });
        self.file("../.local/share/baton/hermes.json", &receipt.to_string());
        let script = format!(
            "echo 'Loading a plugin'
            case \"$*\" in
                'config path') echo '{}';;
                'config get context.engine'*) {engine_script};;
                'config get'*) echo 'Config key not set' >&2; exit 1;;
            esac",
            settings.display()
        );
        self.program("hermes", &script);
    }
}

#[test]
fn hermes_answers_are_found_among_what_its_plugins_print() {
    let machine = Machine::new();
    machine.hermes(r#"echo '"baton"'"#);

    let report = &machine.report_of("uninstall", "hermes")["hosts"][0];

    assert_eq!(report["steps"][0], "run `hermes config unset context.engine`");
    assert_has(report["message"].as_str().unwrap(), "is uninstalled");
}

#[test]
fn setting_that_hermes_fails_to_give_does_not_pass_for_unset() {
    for script in ["echo 'Out of memory' >&2; exit 1", "echo 'Out of memory'"] {
        let machine = Machine::new();
        machine.hermes(script);

        let report = &machine.report_of("uninstall", "hermes")["hosts"][0];

        assert_has(report["error"].as_str().unwrap(), "Out of memory");
        assert_eq!(report["steps"], json!([]));
    }
}

#[test]
fn other_hosts_are_asked_at_once_and_only_for_their_batons_version() {
    let machine = Machine::new();
    // Neither end of a named pipe opens without the other.
    let mut make_pipe = machine.command("mkfifo");
    assert!(make_pipe.env("PATH", std::env::var_os("PATH").unwrap()).arg("pipe").status().unwrap().success());
    machine.program("claude", "echo together > pipe");
    machine.program("hermes", "read word < pipe; echo $word > met");
    machine.program("codex", "echo \"$*\" > codex-was-started");
    machine.file("../.codex/config.toml", "[plugins.'baton@baton']\nenabled = true\n");

    machine.report_of("install", "pi");

    assert_eq!(fs::read_to_string(machine.project.join("met")).unwrap(), "together\n");
    assert!(!machine.project.join("codex-was-started").exists());
}
