//! What was erased, or said while recording was off, does not come back through a fork or another session.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Effect, Moment, Pair};
use serde_json::json;

const DAY_MS: u64 = 86_400_000;

impl World {
    fn compact(&mut self, name: &str, summary: &str) {
        let session = self.session(name).row(json!({ "type": "system", "subtype": "compact_boundary" }));
        session.user(summary).with("isCompactSummary", true.into());
    }

    /// Baton hands off in place, and the host writes that down as a compaction.
    fn compact_with_brief(&mut self, name: &str) {
        self.host_of(name).ok("now");
        let delivered = self.host.effects.iter().find_map(|effect| match effect {
            Effect::ReplaceContext(replacement) => Some(replacement.brief.clone()),
            _ => None,
        });
        self.compact(name, &delivered.unwrap());
    }

    /// Only the session's own marks tell of this, and no saved setting does.
    fn with_remember_off(&mut self, work: impl FnOnce(&mut Self)) {
        self.host.situation.environment = vec![Pair { name: "BATON_REMEMBER".into(), value: "off".into() }];
        work(self);
        self.host.situation.environment.clear();
    }
}

#[test]
fn fork_leaves_out_what_was_said_while_off_wherever_it_starts() {
    let compactions: [fn(&mut World); 3] = [
        |_| (),
        |world| world.compact("a", "They said: Mind the heron."),
        |world| world.compact_with_brief("a"),
    ];
    for (compact, has_earlier_gap) in compactions.into_iter().flat_map(|each| [(each, false), (each, true)]) {
        let mut world = World::new();
        world.say("a", "Price the soup.");
        if has_earlier_gap {
            world.with_remember_off(|world| world.say("a", "Mind the heron."));
        }
        compact(&mut world);
        world.say("a", "Price the tea.");
        world.with_remember_off(|world| world.say("a", "Feed the okapi."));
        world.fork("a", "b");

        world.say("b", "Price the bread.");

        has(&world.run("c", "show b"), &["Price the tea.", "Price the bread."]);
        let found = world.run("c", "recall okapi heron");
        lacks(&found, &["Feed the okapi."]);
        assert!(!has_earlier_gap || !found.contains("Mind the heron."), "{found}");
    }
}

#[test]
fn fork_of_a_session_that_was_killed_while_off_leaves_that_turn_out() {
    let mut world = World::new();
    world.say("a", "Price the soup.");
    world.with_remember_off(|world| world.host_of("a").mark(Moment::Prompted));
    world.tell("a", "Feed the okapi.");
    world.fork("a", "b");
    world.record("b", false);

    world.say("b", "Price the bread.");

    has(&world.run("c", "show b"), &["Price the soup.", "Price the bread."]);
    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn fork_of_a_pruned_session_is_not_stored_wherever_it_starts() {
    let (mut by_host, mut by_baton) = (World::new(), World::new());
    by_host.say("a", "Price the soup.");
    by_host.compact("a", "The soup was priced.");
    by_host.say("a", "Feed the okapi.");
    by_host.run("c", "prune a");
    by_baton.say("a", "Feed the okapi.");
    by_baton.run("c", "prune a");
    by_baton.compact_with_brief("a");
    by_baton.say("a", "Feed the okapi again.");

    for mut world in [by_host, by_baton] {
        world.fork("a", "b");
        world.say("b", "Price the bread.");

        lacks(&world.stored(), &["okapi", "soup"]);
        has(&world.run("b", "status"), &["one that it copies was pruned"]);
    }
}

#[test]
fn original_is_recorded_again_after_its_expiry_though_a_fork_was_pruned() {
    let mut world = World::new();
    world.say("a", "Price the soup.");
    world.fork("a", "b");
    world.say("b", "Feed the okapi.");
    world.run("c", "prune b");
    world.host.now_ms += 40 * DAY_MS;
    has(&world.run("c", "prune"), &["Erased 1 session"]);

    world.say("a", "Price the tea.");

    has(&world.run("c", "show a"), &["Price the soup.", "Price the tea."]);
}

#[test]
fn what_a_handoff_passed_on_while_off_does_not_reach_whoever_takes_the_taker() {
    let mut world = World::new();
    world.say("a", "Price the soup.");
    world.with_remember_off(|world| world.say("a", "Feed the okapi."));
    world.pass("a", "b");
    world.say("b", "Price the tea.");
    has(&world.hand_off("b"), &["Feed the okapi."]);

    world.run("c", "take --from b");
    world.say("c", "Price the bread.");

    lacks(&world.session("c").text(), &["okapi"]);
    let brief = world.hand_off("c");
    has(&brief, &["Price the soup.", "Price the tea.", "recording was off"]);
    lacks(&brief, &["okapi"]);
}
