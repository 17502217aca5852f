//! The cases on the guest that is linked natively, which needs no runtime and so is quick.

use baton_host_test::conformance::shipped::native;
use baton_host_test::conformance::{Driver, Matrix, Suite, World, random_case};
use serde_json::json;

fn passes_every_case(driver: Driver) {
    let suite = Suite::built_in();

    let matrix = Matrix::run(&suite, &mut [driver]);

    assert!(matrix.failures.is_empty(), "{matrix}");
}

#[test]
fn native_guest_passes_every_case() {
    passes_every_case(native());
}

#[test]
fn exhaustive_every_case_holds_with_a_new_instance_after_every_event() {
    passes_every_case(native().restarting());
}

#[test]
fn check_that_could_never_fail_is_a_failure() {
    let unused_script = json!([{ "when": "open-session", "outcome": "unsupported" }]);
    for (mut step, cause) in [
        (json!({ "script": unused_script }), "never ran"),
        (json!({ "never": [{ "reply": { "txet": "help" } }] }), "no field `txet`"),
        (json!({ "never": [{ "inject": null, "times": 2 }] }), "only under `expect`"),
        (json!({ "gives": 1 }), "needs `apply`"),
    ] {
        step["command"] = "help".into();
        let case = serde_json::from_value(json!({ "name": "idle check", "steps": [step] })).unwrap();

        let error = World::play(&Suite::default(), &mut native(), &case).err().unwrap();

        assert!(format!("{error:#}").contains(cause), "{error:#}");
    }
}

/// Drivers would also agree on sequences in which every command is refused.
#[test]
fn random_sequences_record_take_and_pin() {
    let suite = Suite::built_in();
    let mut unseen = vec![
        ("notify", "Baton records your sessions"),
        ("reply", "This session continues from"),
        ("write-key", "## Pinned by the user"),
    ];

    let has_seen_all = (1..20).any(|seed| {
        for exchange in World::play(&suite, &mut native(), &random_case(seed)).unwrap() {
            unseen
                .retain(|(tag, text)| exchange.tag() != *tag || !exchange.effect.to_string().contains(text));
        }
        unseen.is_empty()
    });

    assert!(has_seen_all, "{unseen:?}");
}
