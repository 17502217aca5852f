//! Help, JSON, completions and pipes.

use crate::machine::{Machine, SAMPLE, assert_has};
use baton_guest::VERBS;
use std::io::PipeWriter;

fn closed_pipe() -> PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn help_explains_every_verb_and_option() {
    let machine = Machine::new();
    let overview = machine.ok(&["help", "--all"]);

    for verb in VERBS {
        assert_has(&overview, verb.summary);
        let help = machine.ok(&[verb.name, "--help"]);
        assert_has(&help, &verb.explanation());
        assert_eq!(machine.ok(&["help", verb.name]), help);
        for option in help.lines().map(str::trim).filter(|line| line.starts_with("--")) {
            assert!(option.contains("  "), "{}: `{option}` has no explanation", verb.name);
        }
    }
}

/// Status 2 from a hook would block the user's prompt.
#[test]
fn bad_usage_exits_with_1_and_names_the_word() {
    assert_has(&Machine::new().fails(&["tkae"]), "tkae");
    assert_has(&Machine::new().fails(&["take", "--form", "x"]), "--form");
}

#[test]
fn bad_usage_is_json_too_when_json_was_asked_for() {
    for (line, word) in
        [("tkae --json", "tkae"), ("--json take --form x", "--form"), ("install vim --json", "vim")]
    {
        let output = Machine::new().baton(&line.split(' ').collect::<Vec<_>>()).output().unwrap();

        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_has(answer["error"].as_str().unwrap(), word);
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn help_keeps_the_rarer_verbs_for_all() {
    let machine = Machine::new();
    let (everyday, all) = (machine.ok(&["help"]), machine.ok(&["help", "--all"]));

    assert_eq!(everyday, machine.ok(&["--help"]));
    for part in ["\n  status ", "\n  browse ", "\n  install ", "threshold idle", "`baton help --all`"] {
        assert_has(&everyday, part);
    }
    for verb in ["replay", "stats", "idle", "import", "uninstall", "hook", "completions"] {
        let row = format!("\n  {verb} ");
        assert!(all.contains(&row) && !everyday.contains(&row), "{verb}");
    }
    assert!(all.lines().all(|line| line.len() <= 80), "{all}");
    assert_has(&machine.ok(&["help", "hook", "install"]), "--dry-run");
    assert_has(&machine.fails(&["help", "tkae"]), "`tkae` is not a verb");
}

#[test]
fn install_says_what_it_lacks() {
    let machine = Machine::new();

    assert_has(&machine.fails(&["install"]), "no host is on the PATH");
    assert_has(&machine.fails(&["install", "pi"]), "built without the hosts' packages");
    assert_has(&machine.fails(&["uninstall", "pi"]), "`pi` is not on the PATH");
}

#[test]
fn every_verb_answers_json_with_one_object() {
    let machine = Machine::new();
    machine.ok(&["write", SAMPLE, "--session", "writer"]);

    for verb in VERBS {
        let output = machine.baton(&[verb.name, "--json", "--session", "reader"]).output().unwrap();
        let answer: serde_json::Map<_, _> =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}: {output:?}", verb.name));
        let has_problems = answer.get("problems").is_some_and(|problems| problems[0].is_object());
        assert_eq!(
            answer.contains_key("error") || has_problems,
            !output.status.success(),
            "{}: {answer:?}",
            verb.name
        );
    }
}

#[test]
fn no_verb_means_status() {
    let machine = Machine::new();
    machine.ok(&["threshold", "80", "%"]);

    assert_has(&machine.ok(&[]), "80%");
    assert_eq!(machine.json(&[]), machine.json(&["status"]));
}

#[test]
fn completions_know_the_verbs_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Machine::new().ok(&["completions", shell]);

        assert!(script.contains("recall") && script.contains("peek"), "{shell}");
    }
}

#[test]
fn pipe_gets_no_colour() {
    let machine = Machine::new();

    for arguments in [&["replay", SAMPLE][..], &["--help"]] {
        let output = machine.baton(arguments).env("TERM", "xterm-256color").output().unwrap();

        assert!(!output.stdout.is_empty() && !output.stdout.contains(&0x1b), "{output:?}");
    }
}

#[test]
fn closed_pipe_is_no_error() {
    let machine = Machine::new();

    for arguments in [&["brief", SAMPLE][..], &["status"], &["--help"], &["completions", "bash"], &["hook"]] {
        let output = machine.baton(arguments).stdout(closed_pipe()).output().unwrap();

        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
    let unheard = machine.baton(&["brief", "absent"]).stderr(closed_pipe()).output().unwrap();
    assert_eq!(unheard.status.code(), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn brief_that_could_not_be_printed_keeps_waiting() {
    let machine = Machine::new();
    machine.ok(&["write", SAMPLE, "--session", "writer"]);
    let take = || machine.baton(&["take", "--session", "unlucky"]);
    // A process that another test is starting holds a copy of each open pipe for a moment.
    let mut pipe = closed_pipe();
    while std::io::Write::write(&mut pipe, b".").is_ok() {}

    let into_closed_pipe = take().stdout(pipe).output().unwrap();
    let into_full_disk = take().stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();

    assert_has(&crate::machine::failed(into_closed_pipe), "Broken pipe");
    assert_has(&crate::machine::failed(into_full_disk), "No space left");
    assert_has(&machine.ok(&["take", "--session", "reader"]), crate::machine::RULE);
}

#[test]
fn hook_install_and_uninstall_answer_json_too() {
    let machine = Machine::new();

    for (verb, done) in [("install", "Added"), ("uninstall", "Removed")] {
        assert_has(machine.json(&["hook", verb])["message"].as_str().unwrap(), done);
    }
}

#[test]
fn json_in_the_middle_of_a_rule_is_one_of_its_words() {
    let machine = Machine::new();
    let run = |line: &str| machine.ok(&line.split(' ').collect::<Vec<_>>());

    assert_has(&run("pin --project Always pass --json to gh"), "1. Always pass --json to gh");
    assert_has(&run("pin --project Use tabs --json"), r#""Use tabs"]"#);
    assert_has(&run("--session a --json pin Never use red paint here"), r#"["Never use red paint here"]"#);
}
