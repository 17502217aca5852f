//! The model has the pins that hold, in a session and in its forks, and is told of those that no longer do.

use crate::world::World;
use crate::{has, lacks, section};
use baton_guest::wit::{Audience, Effect, Pair};

const PIN: &str = "Never touch the okapi database.";
const OTHER_PIN: &str = "Use tabs.";

fn pinned_in(world: &mut World, name: &str) -> String {
    section(&world.hand_off(name), "Pinned").into()
}

#[test]
fn every_session_that_had_a_project_pin_is_told_once_that_it_is_withdrawn() {
    let mut world = World::new();
    world.run("a", &format!("pin --project {PIN}"));
    has(&world.given_with_a_prompt("b"), &[PIN]);

    world.run("a", "unpin --project 1");
    world.run("a", &format!("pin --project {OTHER_PIN}"));

    has(&world.sessions["a"].text(), &["no longer hold", PIN]);
    let given = world.given_with_a_prompt("b");
    has(&given, &["no longer hold", PIN, "hold from now on", OTHER_PIN]);
    assert_eq!(world.given_with_a_prompt("b"), "");
    lacks(&world.given_with_a_prompt("c"), &[PIN]);
    world.session("b").user(&given).user("Add a header.").agent("Done.");
    lacks(section(&world.hand_off("b"), "The user's words"), &[PIN, OTHER_PIN]);
    world.say("a", "Add a footer.");
    world.hand_off("a");
    lacks(&world.stored(), &[PIN]);
}

#[test]
fn pin_is_given_again_after_a_rewind_past_its_message() {
    let mut world = World::new();
    world.say("a", "Add a header.");
    world.say("a", "Add a footer.");
    world.run("a", &format!("pin {PIN}"));
    assert_eq!(world.given_with_a_prompt("a"), "");

    world.session("a").rewind(1);

    has(&world.given_with_a_prompt("a"), &[PIN]);
}

#[test]
fn pin_that_was_dropped_does_not_return_with_a_take() {
    let mut world = World::new();
    world.say("a", "Add a header.");
    world.run("a", &format!("pin {PIN}"));
    world.run("b", "take --from a");
    world.say("b", "Add a footer.");
    world.run("a", "unpin 1");

    world.run("a", "take --from b");

    lacks(&world.sessions["a"].rows.last().unwrap().to_string(), &[PIN]);
    assert_eq!(pinned_in(&mut world, "a"), "");
}

#[test]
fn list_of_a_session_gives_the_projects_pins_too() {
    let mut world = World::new();
    world.run("a", &format!("pin --project {PIN}"));

    let list = world.run("b", "pin");

    has(&list, &["Every session of this repository gets", PIN]);
    lacks(&list, &["Nothing is pinned"]);
}

#[test]
fn fork_has_the_pins_at_once_and_each_session_then_has_its_own() {
    let mut world = World::new();
    world.run("a", &format!("pin {PIN}"));
    world.say("a", "Add a header.");

    world.fork("a", "b");

    has(&world.given_with_a_prompt("b"), &[PIN]);
    world.run("b", "unpin 1");
    world.run("a", &format!("pin {OTHER_PIN}"));
    world.say("b", "Add a footer.");
    assert_eq!(pinned_in(&mut world, "b"), "");
    has(&pinned_in(&mut world, "a"), &[PIN, OTHER_PIN]);
}

#[test]
fn fork_has_the_pins_of_its_own_original_and_not_of_a_relative() {
    let mut world = World::new();
    world.say("a", "Add a header.");
    world.run("a", &format!("pin {PIN}"));
    world.fork("a", "b");
    world.run("b", "unpin 1");
    world.say("b", "Add a footer.");
    world.run("b", &format!("pin {OTHER_PIN}"));

    for (original, fork, own, foreign) in [("a", "c", PIN, OTHER_PIN), ("b", "d", OTHER_PIN, PIN)] {
        world.fork(original, fork);
        world.say(fork, "Add a sidebar.");

        let pins = pinned_in(&mut world, fork);
        has(&pins, &[own]);
        lacks(&pins, &[foreign]);
    }
}

#[test]
fn fork_has_the_pins_while_recording_is_off() {
    let mut world = World::new();
    world.run("a", "remember off");
    world.say("a", "Add a header.");
    world.run("a", &format!("pin {PIN}"));

    world.fork("a", "b");
    world.say("b", "Add a footer.");
    world.run("b", &format!("pin {OTHER_PIN}"));

    has(&pinned_in(&mut world, "b"), &[PIN, OTHER_PIN]);
    lacks(&world.given_with_a_prompt("a"), &[OTHER_PIN]);
}

#[test]
fn pin_from_an_agents_shell_counts_only_once_the_user_confirms_it() {
    let mut world = World::new();
    world.say("a", "Add a header.");
    let host = world.host.situation.clone();
    world.host.situation.audience = Audience::Shell;
    world.host.situation.host.extra.push(Pair { name: "is-agents-shell".into(), value: "true".into() });
    for line in [format!("pin --project {PIN}"), "pin --project 1".into(), format!("pin {OTHER_PIN}")] {
        has(&world.run("a", &line), &["not in force"]);
    }
    world.host.situation = host;

    assert_eq!(world.given_with_a_prompt("a"), "");
    let is_shown = |effect: &Effect| matches!(effect, Effect::Notify(notice) if notice.text.contains(PIN));
    assert!(world.host.effects.iter().any(is_shown));
    lacks(&[world.hand_off("a"), world.run("a", "recall okapi tabs")].concat(), &[PIN, OTHER_PIN]);

    world.run("a", "pin --project 1");
    world.run("a", "unpin 1");
    has(&world.given_with_a_prompt("b"), &[PIN]);
    lacks(&world.run("a", "pin"), &["Proposed", OTHER_PIN]);
}
