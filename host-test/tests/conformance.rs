use baton_host_test::conformance::shipped::{self, Runtime, built_component, repository};
use baton_host_test::conformance::{Matrix, Suite, random_case};
use clap::ValueEnum;
use serde_json::json;
use std::fs;
use std::io::Write;
use std::process::Command;

const SEEDS: u64 = 20;

fn only(name: &str) -> Suite {
    let mut suite = Suite::built_in();
    suite.topics.values_mut().for_each(|cases| cases.retain(|case| case.name.starts_with(name)));
    suite
}

/// Runs the command on Baton's component, with `word` replaced throughout by one of its length.
fn report_on_altered_component(word: &str, replacement: &str, filter: &str) -> String {
    let mut bytes = fs::read(built_component().unwrap()).unwrap();
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(word.as_bytes()) {
            bytes[start..start + word.len()].copy_from_slice(replacement.as_bytes());
        }
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&bytes).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_baton-drivers"))
        .args(["--on", "native,node", "--filter", filter, "--component"])
        .arg(file.path())
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn all_five_drivers_pass_every_case_and_agree_byte_for_byte() {
    let mut suite = Suite::built_in();
    suite.topics.insert("random".into(), (0..SEEDS).map(random_case).collect());
    let component = built_component().unwrap();
    let mut drivers: Vec<_> =
        Runtime::value_variants().iter().map(|runtime| runtime.driver(&component).unwrap()).collect();

    let matrix = Matrix::run(&suite, &mut drivers);

    // Not `print!`, which the test harness would hide.
    write!(std::io::stdout(), "\n{matrix}").unwrap();
    assert!(matrix.failures.is_empty());
    assert_eq!(matrix.effects_not_seen(), [""; 0]);
}

#[test]
fn random_sequences_hold_with_a_new_instance_after_every_event() {
    let mut suite = Suite::built_in();
    suite.topics = [("random".into(), (0..SEEDS).map(random_case).collect())].into();

    let matrix = Matrix::run(&suite, &mut [shipped::native().restarting()]);

    assert!(matrix.failures.is_empty(), "{matrix}");
}

#[test]
fn case_that_needs_one_process_must_fail_with_restarts_and_only_then() {
    let failures = |reply: &str, driver| {
        let steps = json!([{ "command": "help", "reply": reply }]);
        let case = json!({ "name": "marked", "needs-one-process": "a reason", "steps": steps });
        let topics = [("topic".into(), vec![serde_json::from_value(case).unwrap()])].into();
        Matrix::run(&Suite { topics, routines: Default::default() }, &mut [driver]).failures.concat()
    };

    assert_eq!(failures("no such reply", shipped::native().restarting()), "");
    assert!(failures("take", shipped::native().restarting()).contains("remove `needs-one-process"));
    assert!(failures("no such reply", shipped::native()).contains("no such reply"));
    assert_eq!(failures("take", shipped::native()), "");
}

#[test]
fn driver_whose_claims_are_not_exclusive_is_caught() {
    let script = repository().join("host-test/tests/wrong_driver.py");
    let wrong = shipped::python("wrong", script, built_component().unwrap()).unwrap();

    let matrix = Matrix::run(&only("of two that take at once"), &mut [shipped::native(), wrong]);

    let [failure] = &matrix.failures[..] else { panic!("{matrix}") };
    assert!(failure.contains("on wrong: step 2") && failure.contains("but it came 2 times"), "{failure}");
}

#[test]
fn component_that_breaks_a_case_is_caught() {
    let report =
        report_on_altered_component("</baton-brief>", "</baton-grief>", "crossing inside a tool loop");

    assert!(report.contains("on node: step 2") && !report.contains("on native"), "{report}");
    assert!(report.contains("`brief` does not match /</baton-brief>"), "{report}");
}

#[test]
fn component_that_only_differs_in_a_word_is_caught() {
    let report = report_on_altered_component("Waiting", "Waiters", "status shows waiting handoffs");

    assert!(
        report.contains("differs") && report.contains("Waiting") && report.contains("Waiters"),
        "{report}"
    );
}
