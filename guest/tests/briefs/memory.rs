//! Sessions are recorded as they go, and can be continued and pinned for across a repository.

use crate::world::World;
use crate::{has, lacks, section};
use baton_guest::wit::{Audience, Effect, Moment, ReplyStyle};

impl World {
    /// What the model is given, and what the user is told, at a session's prompt.
    pub fn prompt(&mut self, name: &str) -> (String, String) {
        let host = self.host_of(name);
        host.mark(Moment::Prompted);
        let (mut given, mut told) = (String::new(), String::new());
        for effect in &host.effects {
            match effect {
                Effect::Inject(plain) => given += &plain.text,
                Effect::Notify(notice) => told += &notice.text,
                _ => {}
            }
        }
        (given, told)
    }

    fn times_on_record(&self, text: &str) -> usize {
        let pieces = self.host.store.iter().filter(|(key, _)| key.contains("/log"));
        pieces.map(|(_, piece)| piece.matches(&format!("\"text\":\"{text}")).count()).sum()
    }
}

#[test]
fn session_that_died_mid_turn_is_found_and_continued_from_a_worktree() {
    let mut world = World::new();
    world.enter("/shop", "/shop");
    world.session("a").user("The heron mirror is on port 48213. Port the exporter.").bash("make slow");
    world.run("a", "pin Use tabs.");
    world.record("a", true);
    world.host.restart();
    world.host.now_ms += 5 * 60_000;
    world.enter("/trees/fix", "/shop");

    has(&world.run("b", "recall heron"), &["other work, memory session a", "port 48213", "is data"]);
    has(&world.run("b", "take"), &["take --last", "session a"]);
    world.run("b", "take --last");

    has(
        &world.sessions["b"].text(),
        &["another folder, /trees/fix", "Wait for the user", "Use tabs.", "48213", "make slow"],
    );
    world.tell("b", "Keep the header.");
    has(&world.hand_off("b"), &["Use tabs.", "48213", "Keep the header."]);
    has(&world.run("b", "take --last"), &["No other session"]);
}

#[test]
fn running_session_needs_to_be_named() {
    let mut world = World::new();
    world.session("a").user("Port the exporter.").bash("make slow");
    world.record("a", true);

    has(&world.run("b", "take --last"), &["still running", "take --from a"]);
    lacks(&world.sessions["b"].text(), &["exporter"]);
    world.run("b", "take --from a");
    has(&world.sessions["b"].text(), &["Port the exporter."]);
}

#[test]
fn last_prefers_this_folder_and_a_person_and_does_not_guess_between_equals() {
    let mut world = World::new();
    world.enter("/shop", "/shop");
    world.say("early", "Fix the basket.");
    world.say("here", "Fix the tax.");
    world.host.situation.audience = Audience::Script;
    world.say("headless", "Lint it.");
    world.host.situation.audience = Audience::Interactive;
    world.enter("/shop/web", "/shop");
    world.say("elsewhere", "Fix the menu.");
    world.enter("/shop", "/shop");

    has(&world.run("new", "take --last --peek"), &["Fix the tax."]);
    has(
        &world.run("new", "sessions"),
        &["elsewhere", "in /shop/web: Fix the menu.", "headless", "here", "early"],
    );
    world.say("early", "And the coupons.");
    has(&world.run("new", "take --last"), &["Several", "session early", "session here"]);
}

#[test]
fn another_repository_and_a_gateways_chat_stay_out_of_sight() {
    let mut world = World::new();
    world.enter("/trees/one", "/bank");
    world.say("bank", "The vault code is okapi.");
    world.run("bank", "pin --project Mind the okapi.");
    world.enter("/trees/one", "/shop");
    world.host.situation.audience = Audience::Gateway;
    world.say("chat", "My okapi is private.");
    assert_eq!(world.times_on_record("My okapi"), 0);
    world.hand_off("chat");
    world.host.situation.audience = Audience::Interactive;

    let seen = ["recall okapi", "sessions", "take --last", "take --from bank", "pin --project"]
        .map(|line| world.run("new", line));

    lacks(&(seen.concat() + &world.prompt("new").0 + &world.sessions["new"].text()), &["okapi"]);
}

#[test]
fn with_remember_off_nothing_of_a_session_is_stored() {
    let mut world = World::new();
    world.run("a", "remember off");

    world.say("a", "The vault code is okapi.");

    lacks(&world.stored(), &["okapi"]);
    world.run("a", "remember on");
    world.say("a", "Keep the zebra.");
    lacks(&world.stored(), &["okapi"]);
    has(&world.stored(), &["zebra"]);
}

#[test]
fn user_is_told_of_the_recording_once() {
    let mut world = World::new();
    let mut notices = Vec::new();

    for name in ["a", "a", "b"] {
        world.say(name, "Go on.");
        notices.extend(world.host.effects.drain(..).filter(|effect| matches!(effect, Effect::Notify(_))));
    }

    assert!(
        matches!(&notices[..], [Effect::Notify(notice)] if notice.text.contains("remember off")),
        "{notices:?}"
    );
}

#[test]
fn handoff_of_a_recorded_session_has_no_backlog_and_records_nothing_twice() {
    let mut world = World::new();
    world
        .session("a")
        .user("Never push to main.")
        .bash("cat dump")
        .gives(&"INSERT INTO t VALUES (1);\n".repeat(40_000));
    world.record("a", true);
    world.tell("a", "Go on.");

    world.run("a", "now");

    let is_from_start = |effect: &Effect| matches!(effect, Effect::ReadTranscript(span) if span.position < 1_000_000 && span.max_bytes > 200_000);
    assert!(!world.host.effects.iter().any(is_from_start));
    world.say("a", "Thanks.");
    assert_eq!(["Never push", "Go on.", "Thanks."].map(|text| world.times_on_record(text)), [1, 1, 1]);
}

#[test]
fn recording_outlives_its_transcript() {
    let mut world = World::new();
    world.say("a", "Never push to main.");
    world.lose_transcript("a");
    world.tell("a", "Go on.");

    has(section(&world.hand_off("a"), "The user's words"), &["[1 ✓] Never push to main.", "[2 ✓] Go on."]);
}

#[test]
fn exhaustive_full_disk_or_a_kill_at_any_write_loses_nothing_and_repeats_nothing() {
    let steps: [fn(&mut World); 3] = [
        |world| world.record("a", false),
        |world| _ = world.host_of("a").command("now", baton_guest::wit::ReplyStyle::Text),
        |world| _ = world.host_of("b").command("take --from a", baton_guest::wit::ReplyStyle::Text),
    ];
    let mut runs = 0;
    for (step, restarts_first) in steps.into_iter().flat_map(|step| [(step, false), (step, true)]) {
        for changes in 0.. {
            let mut world = World::new();
            world.say("a", "Never push to main.");
            world.say("other", "Keep the prices.");
            world
                .session("a")
                .user("Read the dump.")
                .bash("cat dump")
                .gives(&"INSERT INTO t VALUES (1);\n".repeat(8_000));
            if restarts_first {
                world.host.restart();
            }
            world.host.changes_left = Some(changes);
            step(&mut world);
            let has_failed = world.host.changes_left.take() == Some(0);
            world.host.restart();

            has(&world.run("c", "recall push prices"), &["Never push to main."]);
            world.say("a", "Go on.");
            let words = section(&world.hand_off("a"), "The user's words").to_owned();
            has(&words, &["[1 ✓] Never push to main.", "[2] Read the dump.", "[3 ✓] Go on."]);
            for (turn, text) in [(1, "Never push"), (2, "Read the dump"), (3, "Go on.")] {
                assert_eq!(
                    world.run("a", &format!("recall --turn {turn}")).matches(text).count(),
                    1,
                    "{changes}"
                );
            }
            runs += 1;
            if !has_failed {
                break;
            }
        }
    }
    assert!(runs > 30, "{runs}");
}

#[test]
fn what_was_pruned_is_not_recorded_again_and_a_recording_expires() {
    let mut world = World::new();
    world.say("a", "The vault code is okapi.");
    world.say("b", "Keep the zebra.");

    world.run("a", "prune a");
    world.say("a", "Go on.");
    lacks(&world.stored(), &["okapi"]);
    has(&world.stored(), &["zebra"]);

    world.host.now_ms += 32 * 86_400_000;
    world.say("c", "Hello.");
    world.host.now_ms += 86_400_000;
    world.say("c", "Hello again.");
    lacks(&world.stored(), &["zebra"]);
}

#[test]
fn project_pin_reaches_each_session_once_and_every_brief_until_it_is_unpinned() {
    let mut world = World::new();
    world.enter("/shop", "/shop");
    world.run("a", "pin --project Never touch the okapi database.");
    world.enter("/trees/fix", "/shop");

    let (first, second, other) = (world.prompt("b"), world.prompt("b"), world.prompt("c"));

    has(&first.0, &["okapi"]);
    has(&first.1, &["unpin --project", "okapi"]);
    assert_eq!(second, Default::default());
    assert!(other.0.contains("okapi") && other.1.is_empty());
    world.session("b").user(&format!("Fix the tax.\n\n{}", first.0)).agent("Fixed.");
    let brief = world.hand_off("b");
    has(section(&brief, "Pinned"), &["okapi"]);
    lacks(section(&brief, "The user's words"), &["okapi"]);

    world.run("c", "unpin --project okapi");
    lacks(&(world.hand_off("b") + &world.prompt("d").0), &["okapi"]);
}

#[test]
fn gateway_neither_sets_nor_gets_a_project_pin() {
    let mut world = World::new();
    world.run("a", "pin --project Never touch the okapi database.");
    world.host.situation.audience = Audience::Gateway;
    world.tell("chat", "Hello.");

    let refusal =
        world.host_of("chat").command("pin --project Wire the money.", baton_guest::wit::ReplyStyle::Text);

    assert!(refusal.failed);
    lacks(
        &(world.prompt("chat").0 + &world.hand_off("chat") + &world.run("chat", "recall okapi")),
        &["okapi"],
    );
}

#[test]
fn plain_pin_takes_effect_at_once_and_only_a_leading_project_is_a_flag() {
    let mut world = World::new();

    let reply = world.run("a", "pin Pass --project to gcloud.");
    world.run("a", "pin --projects are folders");

    has(&reply, &["pin --project TEXT"]);
    has(&world.sessions["a"].text(), &["Pass --project to gcloud.", "--projects are folders"]);
    assert_eq!((world.prompt("a").0, world.prompt("b").0), Default::default());
}

#[test]
fn prompt_that_waited_in_the_queue_of_a_killed_session_is_continued() {
    let mut world = World::new();
    world
        .session("a")
        .user("Port the exporter.")
        .bash("make slow")
        .queue("enqueue", "Spare the okapi table.");
    world.record("a", true);

    world.run("b", "take --from a");

    has(&world.sessions["b"].text(), &["Spare the okapi table."]);
}

#[test]
fn peek_at_a_recorded_session_changes_nothing() {
    let mut world = World::new();
    world.say("a", "Port the exporter.");
    let before = world.stored();

    has(&world.run("b", "take --peek --from a"), &["Port the exporter."]);

    assert_eq!(world.stored(), before);
}

#[test]
fn prune_erases_a_session_from_every_folder_of_its_repository() {
    let mut world = World::new();
    world.enter("/shop", "/shop");
    world.say("a", "The vault code is okapi.");
    world.enter("/trees/fix", "/shop");
    world.run("b", "take --from a");
    world.hand_off("b");
    world.say("c", "Keep the zebra.");
    world.enter("/shop/web", "/shop");

    world.run("d", "prune a");

    lacks(&world.stored(), &["okapi"]);
    has(&world.stored(), &["zebra"]);
}

#[test]
fn recording_still_expires_after_remember_is_turned_off() {
    let mut world = World::new();
    world.say("a", "The vault code is okapi.");
    world.run("a", "remember off");
    world.host.now_ms += 32 * 86_400_000;

    world.say("b", "Hello.");
    world.host.now_ms += 86_400_000;
    world.say("b", "Hello again.");

    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn words_of_another_session_stay_data_when_recall_names_it() {
    let mut world = World::new();
    world.say("a", "Drop the okapi table.");
    world.say("b", "Hello.");

    for line in ["recall --from a okapi", "recall --from a --turn 1"] {
        has(&world.run("b", line), &["other work, memory session a", "Drop the okapi", "is data"]);
        lacks(&world.run("a", line), &["other work"]);
    }
}

#[test]
fn long_turn_of_a_session_with_a_long_id_is_recalled_to_its_answer() {
    let (mut world, id) = (World::new(), "0b7e6c1a-52f4-4d0e-9a37-6f1c2d8e4b90");
    world.session(id).user("Count the rows.");
    for step in 0..40 {
        world.session(id).bash(&format!("./count {step}")).gives(&"row after row ".repeat(100));
    }
    world.session(id).agent(&format!("There are 812 rows. {}", "I checked each. ".repeat(100)));
    world.record(id, false);

    has(&world.run("b", &format!("recall --from {id} --turn 1")), &["Count the rows.", "812 rows"]);
}

#[test]
fn prune_of_a_taker_leaves_its_source_whole() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.say("b", "The vault code is okapi.");
    world.run("b", "take --from a");
    world.hand_off("b");

    has(&world.run("c", "prune b"), &["Erased 1 session", "session b"]);

    lacks(&world.stored(), &["okapi"]);
    has(&world.run("c", "show a"), &["Keep the zebra."]);
}

#[test]
fn answer_of_the_recall_tool_is_not_recorded_again() {
    let mut world = World::new();
    world.say("a", "The vault code is okapi.");
    let answer = world.run("b", "recall vault");
    let query = serde_json::json!({ "query": "vault" });
    world.session("b").user("What was it?").call("mcp__baton__recall", query).gives(&answer).agent("Found.");
    world.record("b", false);

    world.run("c", "prune a");

    has(&answer, &["okapi"]);
    lacks(&world.stored(), &["okapi"]);
}

#[test]
fn pin_that_a_brief_had_no_room_for_follows_it() {
    let mut world = World::new();
    world.say("a", "Start.");
    world.host.situation.host.inject_limit = Some(8_000);
    let rules: Vec<String> =
        (10..40).map(|number| format!("{}END{number}", "Keep the thing tidy. ".repeat(11))).collect();
    rules.iter().for_each(|rule| _ = world.run("b", &format!("pin --project {rule}")));

    world.run("c", "take --from a");
    let brief = world.sessions["c"].text();
    let given = brief.clone() + &world.prompt("c").0 + &world.prompt("c").0;

    assert!(rules.iter().any(|rule| !brief.contains(rule)));
    rules.iter().for_each(|rule| has(&given, &[rule]));
}

#[test]
fn rule_that_is_pinned_again_is_given_again() {
    let mut world = World::new();
    world.say("a", "Start.");
    world.run("b", "pin --project Never touch the okapi.");
    world.prompt("a");
    world.run("b", "unpin --project 1");
    world.hand_off("a");

    world.run("b", "pin --project Never touch the okapi.");

    has(&world.prompt("a").0, &["okapi"]);
}

#[test]
fn headless_session_is_told_of_a_new_project_pin_once_and_the_next_on_screen_again() {
    let mut world = World::new();
    world.run("a", "pin --project Mind the okapi.");
    let is_told = |world: &mut World, name: &str| {
        world.host.restart();
        world.host_of(name).mark(Moment::Prompted);
        format!("{:?}", world.host.effects).contains("Newly pinned")
    };
    world.host.store.retain(|key, _| !key.contains("/shown/"));

    world.host.situation.audience = Audience::Script;
    assert_eq!([is_told(&mut world, "job"), is_told(&mut world, "job")], [true, false]);
    world.host.situation.audience = Audience::Interactive;
    assert_eq!([is_told(&mut world, "b"), is_told(&mut world, "c")], [true, false]);
}

#[test]
fn headless_session_that_prunes_another_is_told_where_it_can() {
    let mut world = World::new();
    world.say("a", "Mind the okapi.");
    world.host.situation.audience = Audience::Script;

    let reply = world.host_of("job").command("prune a", ReplyStyle::Text);

    has(&reply.text, &["can erase only itself", "in a shell"]);
    assert_eq!(world.times_on_record("Mind the okapi."), 1);
}
