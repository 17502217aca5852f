//! The cases on the guest that is linked natively, which needs no runtime and so is quick.

use baton_host_test::conformance::shipped::native;
use baton_host_test::conformance::{Driver, Matrix, Suite, World, random_case};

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
fn every_case_holds_with_a_new_instance_after_every_event() {
    passes_every_case(native().restarting());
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
