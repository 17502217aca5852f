//! Several processes on one store, and a store that cannot be written.

use crate::machine::{Machine, RULE, SAMPLE, assert_has, at_once, neutral};

const RIVALS: usize = 8;
const ROUNDS: usize = 5;

fn count_briefs(outputs: &[String]) -> usize {
    outputs.iter().filter(|output| output.contains(RULE)).count()
}

#[test]
fn of_eight_that_take_at_once_exactly_one_gets_the_brief() {
    for _ in 0..ROUNDS {
        let machine = Machine::new();
        machine.ok(&["write", SAMPLE, "--session", "writer"]);

        let outputs = at_once((0..RIVALS).map(|n| machine.baton(&["take", "--session", &format!("s{n}")])));

        assert_eq!(count_briefs(&outputs), 1);
        assert_eq!(outputs.iter().filter(|output| output.is_empty()).count(), RIVALS - 1);
    }
}

#[test]
fn of_eight_sessions_prompted_at_once_exactly_one_gets_the_brief() {
    for _ in 0..ROUNDS {
        let machine = Machine::new();
        machine.ok(&["write", SAMPLE, "--session", "writer"]);

        let outputs = at_once((0..RIVALS).map(|n| machine.hook("UserPromptSubmit", &format!("s{n}"), "new")));

        assert_eq!(count_briefs(&outputs), 1, "{outputs:?}");
    }
}

#[test]
fn handoffs_written_at_once_all_wait_and_are_all_logged() {
    let machine = Machine::new();
    let sessions: Vec<_> = (0..RIVALS).map(|n| format!("s{n}")).collect();

    at_once(sessions.iter().map(|session| {
        machine.file(session, &neutral(&format!("Price the dish of {session}.")));
        machine.baton(&["write", session, "--session", session])
    }));

    assert_eq!(machine.ok(&["log"]).matches("saved").count(), RIVALS);
    for session in sessions {
        let brief = machine.ok(&["take", "--session", &format!("after-{session}"), "--from", &session]);
        assert_has(&brief, &format!("Price the dish of {session}."));
    }
}

#[test]
fn pins_settings_and_a_hosts_handoff_made_at_once_are_all_kept() {
    let machine = Machine::new();
    let settings = [("threshold", "80%"), ("target", "new-session"), ("budget", "9000"), ("note", "on")];
    let pins: Vec<_> = (0..RIVALS).map(|n| format!("Rule number {n} holds.")).collect();
    let setters = settings.iter().map(|(name, value)| machine.baton(&[name, value]));
    let pinners = pins.iter().map(|pin| machine.baton(&["pin", pin, "--session", "shared"]));

    at_once(setters.chain(pinners).chain([machine.hook("PreCompact", "shared", SAMPLE)]));

    let status = machine.json(&["status"]);
    for (name, value) in settings {
        assert_eq!(status["settings"][name]["value"], value);
    }
    let [delivered] = &at_once([machine.hook("SessionStart", "shared", SAMPLE)])[..] else { panic!() };
    assert_has(delivered, RULE);
    pins.iter().for_each(|pin| assert_has(delivered, pin));
}

#[cfg(unix)]
mod permissions {
    use super::*;
    use crate::machine::{BATON, failed, lines, parse, succeeded};
    use serde_json::json;
    use std::os::unix::fs::MetadataExt;
    use std::process::{Command, Output};

    fn chmod(machine: &Machine, mode: &str) {
        assert!(Command::new("chmod").args(["-R", mode]).arg(machine.store()).status().unwrap().success());
    }

    /// Root ignores permissions until it gives up its capabilities.
    fn as_ordinary_user(machine: &Machine, arguments: &[&str]) -> Output {
        let is_root = machine.home.metadata().unwrap().uid() == 0;
        let mut command = machine.command(if is_root { "setpriv" } else { BATON });
        if is_root {
            command.args(["--bounding-set=-all", "--inh-caps=-all", BATON]);
        }
        let input = machine.project.join("input");
        command.args(arguments).stdin(std::fs::File::open(input).unwrap()).output().unwrap()
    }

    #[test]
    fn read_only_store_is_read_and_each_change_is_refused_with_the_cause() {
        let machine = Machine::new();
        machine.ok(&["write", SAMPLE, "--session", "writer"]);
        let compacting = json!({
            "hook_event_name": "PreCompact", "session_id": "s", "transcript_path": SAMPLE, "cwd": machine.project,
        });
        machine.file("input", &lines(&[compacting]));
        chmod(&machine, "a-w");
        let run = |arguments: &[&str]| as_ordinary_user(&machine, arguments);

        assert_has(&succeeded(run(&["brief", SAMPLE])), RULE);
        assert_has(&succeeded(run(&["take", "--session", "s", "--peek"])), RULE);
        assert_has(&succeeded(run(&["recall", "migration"])), "migration");
        for change in [&["write", SAMPLE, "--session", "s"][..], &["take", "--session", "s"], &["off"]] {
            assert_has(&failed(run(change)), "Permission denied");
        }
        assert_has(&failed(run(&["doctor"])), "BATON_HOME");
        let told = parse(&succeeded(run(&["hook"])));
        assert_has(told["systemMessage"].as_str().unwrap(), "Permission denied");

        chmod(&machine, "u+w");
        assert_has(&machine.ok(&["take", "--session", "s"]), RULE);
    }

    #[test]
    fn store_is_for_its_owner_alone() {
        let machine = Machine::new();
        machine.ok(&["write", SAMPLE, "--session", "writer"]);
        machine.ok(&["take", "--session", "reader"]);

        let mut paths = vec![machine.store()];
        while let Some(path) = paths.pop() {
            let wanted = if path.is_dir() { 0o700 } else { 0o600 };
            assert_eq!(path.metadata().unwrap().mode() & 0o777, wanted, "{path:?}");
            paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        }
    }
}
