//! `take --in`, with scripts for hosts. The real ones are in `host-test/real-hosts/test_continuing.py`.
#![cfg(unix)]

use crate::machine::{Machine, assert_has, failed, parse, succeeded};
use serde_json::json;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

const STARTED: &str = "started";

/// Puts a host on the PATH that notes its arguments and then runs `ending`, if it is asked to take work.
fn add_host(machine: &Machine, command: &str, ending: &str) {
    let script =
        format!("#!/bin/sh\ncase \"$*\" in *take*) printf '%s\\n' \"$@\" > {STARTED}; {ending};; esac\n");
    fs::set_permissions(machine.file(format!("bin/{command}"), &script), Permissions::from_mode(0o755))
        .unwrap();
}

fn with_pi(ending: &str) -> Machine {
    let machine = Machine::new();
    add_host(&machine, "pi", ending);
    machine.file(".pi/settings.json", &json!({ "packages": ["npm:baton-handoff"] }).to_string());
    machine
}

fn take(machine: &Machine, arguments: &[&str]) -> Command {
    let mut command = machine.baton(&[&["take"], arguments].concat());
    command.env("PATH", machine.project.join("bin"));
    command
}

fn run(machine: &Machine, arguments: &[&str]) -> Output {
    take(machine, arguments).output().unwrap()
}

fn started_with(machine: &Machine) -> Option<String> {
    fs::read_to_string(machine.project.join(STARTED)).ok()
}

#[test]
fn host_is_told_to_take_the_work_which_waits_until_it_does() {
    let machine = with_pi("echo Hello from pi");
    let id = machine.park("monday", "Paint the fence.");
    assert_eq!(succeeded(run(&machine, &["--in", "pi"])), "Hello from pi\n");
    assert_eq!(started_with(&machine).unwrap(), format!("/baton take --from {id}\n"));
    assert_has(&machine.ok(&["take"]), "Paint the fence.");
}

#[test]
fn command_ends_as_the_host_does() {
    for (ending, code, signal) in [("exit 7", Some(7), None), ("kill -TERM $$", None, Some(15))] {
        let machine = with_pi(ending);
        machine.park("monday", "Paint the fence.");
        let status = run(&machine, &["--in", "pi"]).status;
        assert_eq!((status.code(), status.signal()), (code, signal));
    }
}

#[test]
fn no_host_starts_when_there_is_nothing_to_take() {
    let machine = with_pi("exit 0");
    let output = run(&machine, &["--last", "--in", "pi"]);
    assert_has(&String::from_utf8_lossy(&output.stderr), "No other session of this repository is on record.");
    assert_eq!(started_with(&machine), None);
}

#[test]
fn host_that_could_not_take_the_work_is_refused_with_the_fix() {
    let machine = Machine::new();
    machine.park("monday", "Paint the fence.");
    add_host(&machine, "pi", "exit 0");
    add_host(&machine, "claude", "exit 0");
    add_host(&machine, "hermes", "exit 0");
    machine.file(machine.home.join(".hermes/config.yaml"), "plugins: { disabled: [baton] }");
    add_host(&machine, "omp", "exit 0");
    let before = machine.stored();
    for (host, cause) in [
        ("emacs", "`emacs` is not a host that Baton knows. Give one of claude, codex,"),
        ("HOST", "Installed here: claude, hermes, pi, omp."),
        ("codex", "There is no `codex` on the PATH: install Codex"),
        ("codex", "Installed here: claude, hermes, pi, omp."),
        ("pi", "has no Baton. Run `baton install pi`."),
        ("claude", "has no Baton. Run `baton install claude-code`."),
        ("claude-code", "has no Baton. Run `baton install claude-code`."),
        ("oh-my-pi", "has no Baton. Run `baton install oh-my-pi`."),
        ("hermes", "is not enabled there. Run `hermes plugins enable baton`."),
    ] {
        assert_has(&failed(run(&machine, &["--in", host])), cause);
    }
    assert_eq!((started_with(&machine), machine.stored()), (None, before));
}

#[test]
fn host_that_needs_a_terminal_does_not_start_without_one() {
    let machine = Machine::new();
    machine.park("monday", "Paint the fence.");
    add_host(&machine, "arcane", "exit 0");
    machine.file(machine.home.join(".arcane/agent/config.yml"), "extensions: ['npm:baton-handoff']");
    assert_has(&failed(run(&machine, &["--in", "arcane"])), "Arcane takes work only in a terminal");
    assert_eq!(started_with(&machine), None);
}

#[test]
fn neither_an_agent_nor_a_script_that_wants_json_starts_a_host() {
    let machine = with_pi("exit 0");
    machine.park("monday", "Paint the fence.");
    let in_an_agent = take(&machine, &["--in", "pi"]).env("CLAUDECODE", "1").output().unwrap();
    assert_has(&failed(in_an_agent), "in a terminal of your own");
    let printed = run(&machine, &["--in", "pi", "--json"]).stdout;
    assert_has(
        parse(&String::from_utf8_lossy(&printed))["error"].as_str().unwrap(),
        "either `--json` or `--in`",
    );
    assert_eq!(started_with(&machine), None);
}

#[test]
fn choice_of_work_starts_no_host_and_is_worded_for_a_shell() {
    let machine = with_pi("exit 0");
    machine.park("one", "Price the soup.");
    machine.park("two", "Price the cake.");

    let refusal = failed(run(&machine, &["--in", "pi"]));

    assert_has(&refusal, "`baton take --from ID`");
    assert_has(&refusal, "`--in pi`");
    assert_eq!(started_with(&machine), None);
}
