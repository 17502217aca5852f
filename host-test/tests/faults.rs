//! Every kind of handoff, with each of its effects failed in turn and the process killed after each.

use baton_host_test::conformance::shipped::native;
use baton_host_test::conformance::{Case, Exchange, Step, Suite, World};
use serde_json::{Value, json};
use std::fs;
use std::sync::LazyLock;

const RULE: &str = "Never push to main.";

static SUITE: LazyLock<Suite> = LazyLock::new(Suite::built_in);

fn handoffs() -> Vec<Case> {
    serde_saphyr::from_str(include_str!("handoffs.yaml")).unwrap()
}

fn steps(steps: Value) -> Vec<Step> {
    serde_json::from_value(steps).unwrap()
}

/// Plays each kind of handoff once for every effect that `fault` turns into fields of a step.
fn at_each_effect(fault: impl Fn(usize, &Exchange) -> Option<Value>) {
    let (mut driver, mut runs, mut failures) = (native(), 0, Vec::new());
    for case in handoffs() {
        let (handoff, before) = case.steps.split_last().unwrap();
        let mut world = World::new(&SUITE, &mut driver, &case.host).unwrap();
        world.run(before).unwrap();
        let start = world.trace.len();
        world.run(std::slice::from_ref(handoff)).unwrap_or_else(|error| panic!("{}: {error:#}", case.name));
        let sound = world.trace.split_off(start);

        for (index, exchange) in sound.iter().enumerate() {
            let Some(fault) = fault(index, exchange) else { continue };
            let fault: Step = serde_json::from_value(fault).unwrap();
            let faulty = Step { script: fault.script, kill_after: fault.kill_after, ..handoff.clone() };
            let mut world = World::new(&SUITE, &mut driver, &case.host).unwrap();
            world.run(before).unwrap();
            let result = world.run_unjudged(&faulty).and_then(|()| check_aftermath(&mut world, start));
            failures.extend(result.err().map(|error| format!("{}, at {exchange}\n{error:#}", case.name)));
            runs += 1;
        }
    }
    println!("{runs} runs");
    assert!(
        runs > 0 && failures.is_empty(),
        "{} of {runs} runs failed:\n{}",
        failures.len(),
        failures.join("\n\n")
    );
}

/// The user has the old context or a whole handoff, nothing comes twice, and Baton still works.
fn check_aftermath(world: &mut World, start: usize) -> anyhow::Result<()> {
    let delivered = |world: &World, tags: &[&str]| -> Vec<String> {
        let exchanges = world.trace[start..].iter().filter(|exchange| tags.contains(&exchange.tag()));
        let succeeded = exchanges
            .filter(|exchange| ["done", "opened"].map(Value::from).contains(&exchange.outcome["tag"]));
        let briefs = succeeded.filter(|exchange| exchange.effect.to_string().contains("<baton-brief"));
        briefs
            .map(|exchange| {
                exchange.session.clone() + if exchange.tag() == "open-session" { "+" } else { "" }
            })
            .collect()
    };
    let routes = ["replace-context", "open-session", "inject"];
    anyhow::ensure!(world.contexts()["a"].contains(RULE), "the session has lost its rule");
    for session in delivered(world, &routes) {
        world.run(&steps(json!([{
            "session": session,
            "context": format!("<baton-brief.*{RULE}.*</baton-brief>"),
        }])))?;
    }
    if !delivered(world, &routes).is_empty() {
        world.run(&steps(json!([{
            "session": "shell", "set": { "audience": "shell", "id": "" },
            "command": "recall checksum_zebra", "reply": "row 812 rejected",
        }])))?;
    }

    let whole = json!({ "inject": ["<baton-brief", { "not": format!("{RULE}.*</baton-brief>") }] });
    world.run(&steps(json!([{
        "restart": true,
        "do": [
            { "session": "c", "prompt": "Hello." },
            { "session": "d", "command": "take" },
            { "session": "e", "command": "take" },
        ],
        "never": [whole],
    }])))?;
    let receivers = delivered(world, &routes);
    anyhow::ensure!(receivers.len() <= 1, "one handoff was delivered to {receivers:?}");

    let abilities = ["replace-context"];
    world.run(&steps(json!([{
        "set": { "abilities": abilities, "environment": {} },
        "wait": "20m", "prompt": "Keep the CSV header.", "command": "now",
        "expect": [{ "replace-context": [RULE, { "not": format!("{RULE}.*{RULE}") }] }],
    }])))?;
    world.check_keys()
}

fn failing(effects: Option<&str>, skip: usize, times: Option<usize>, cause: &str) -> Value {
    json!({ "when": effects, "skip": skip, "times": times, "outcome": { "failed": { "text": cause } } })
}

#[test]
fn exhaustive_any_one_effect_may_fail() {
    at_each_effect(|index, _| {
        Some(json!({ "script": [failing(None, index, Some(1), "Input/output error")] }))
    });
}

#[test]
fn exhaustive_any_one_effect_may_be_unsupported() {
    at_each_effect(|index, _| {
        Some(json!({ "script": [{ "skip": index, "times": 1, "outcome": "unsupported" }] }))
    });
}

#[test]
fn exhaustive_process_may_be_killed_after_any_effect() {
    at_each_effect(|index, _| Some(json!({ "kill-after": index + 1 })));
}

fn at_each_change(effects: &str, cause: &str) {
    let earlier = std::cell::Cell::new(0);
    at_each_effect(|index, exchange| {
        if index == 0 {
            earlier.set(0);
        }
        let is_change = effects.split('|').any(|tag| tag == exchange.tag());
        is_change.then(
            || json!({ "script": [failing(Some(effects), earlier.replace(earlier.get() + 1), None, cause)] }),
        )
    });
}

#[test]
fn exhaustive_disk_may_fill_at_any_write() {
    at_each_change("write-key|create-key", "No space left on device");
}

#[test]
fn exhaustive_store_may_turn_read_only_at_any_change() {
    at_each_change("write-key|create-key|remove-key", "Read-only file system");
}

#[test]
fn exhaustive_any_stored_file_may_be_damaged() {
    let before = steps(json!([
        { "command": "mode seed" },
        { "command": "threshold 100k" },
        { "do": "work" },
        { "command": "pin Use tabs in Makefiles." },
        { "command": "now" },
        { "prompt": "Go on.", "agent": "Done.", "command": "write" },
    ]));
    let verbs = ["status", "show", "log", "doctor", "recall checksum", "review", "export"];
    let after = steps(json!([
        { "restart": true, "do": verbs.map(|verb| json!({ "command": verb })) },
        {
            "do": [{ "session": "b", "prompt": "Hello." }, { "session": "c", "command": "take" }],
            "never": [{ "inject": { "not": format!("<baton-brief.*{RULE}.*</baton-brief>") } }],
        },
        {
            "wait": "20m", "prompt": "Keep the CSV header.", "command": "now",
            "expect": [{ "replace-context": format!("The user's words.*{RULE}") }],
        },
        { "command": "prune" },
    ]));

    let (mut driver, mut failures) = (native(), Vec::new());
    let mut world = World::new(&SUITE, &mut driver, &Default::default()).unwrap();
    world.run(&before).unwrap();
    let files = world.stored().unwrap();
    assert!(files.len() > 5);
    for (key, text) in files {
        let half = &text.as_bytes()[..text.len() / 2];
        let damages: [(&str, Option<&[u8]>); 5] = [
            ("emptied", Some(b"")),
            ("cut", Some(half)),
            ("zeroed", Some(&[0; 64])),
            ("of another shape", Some(b"[7]")),
            ("gone", None),
        ];
        for (damage, bytes) in damages {
            let mut world = World::new(&SUITE, &mut driver, &Default::default()).unwrap();
            world.run(&before).unwrap();
            let path = world.store().join(&key);
            bytes.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
            let result = world.run(&after).and_then(|()| world.check_keys());
            failures.extend(result.err().map(|error| format!("{key} {damage}: {error:#}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
