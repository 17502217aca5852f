//! What the verbs say of sessions that are damaged, untitled, or named by a short id.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Audience, Pair, ReplyStyle};

const LONG_ID: &str = "6513270e-4f2a-4c1d-9b7e-0a9e7ad8caaf";

/// The folder in the store of the session whose log holds these words.
fn folder_with(world: &World, words: &str) -> String {
    let is_its_log = |(key, text): &(&String, &String)| {
        key.contains("/sessions/") && key.ends_with(".jsonl") && text.contains(words)
    };
    let (key, _) = world.host.store.iter().find(is_its_log).unwrap();
    key.rsplit_once('/').unwrap().0.into()
}

fn with_damaged(file: &str) -> World {
    let mut world = World::new();
    world.say("a", "Paint the fence.");
    world.say("b", "Mow the lawn.");
    let key = format!("{}/{file}", folder_with(&world, "Paint the fence."));
    world.host.store.insert(key, "junk".into());
    world
}

#[test]
fn session_that_took_work_is_listed_under_that_works_prompt_until_it_is_erased() {
    let mut world = World::new();
    world.say("a", "Paint the fence.");
    world.run("b", "take --last");
    world.session("b").agent("The first coat is on.");
    world.record("b", false);

    has(&world.run("c", "sessions"), &["session b", ": (continued) Paint the fence.", "session a"]);
    let listed = world.host_of("c").command("sessions", ReplyStyle::Json).text;
    has(&listed, &[r#""first_prompt":null"#, r#""inherited_title":"(continued) Paint the fence.""#]);

    world.run("c", "prune a");
    lacks(&world.run("c", "sessions"), &["fence"]);
}

#[test]
fn shell_may_name_a_session_by_the_id_that_sessions_prints() {
    let mut world = World::new();
    world.say(LONG_ID, "Paint the fence. Never use red.");
    world.say("kitchen-soup", "Price the soup.");
    let shell = &mut world.host;
    (shell.situation.audience, shell.situation.transcript) = (Audience::Shell, None);

    shell.session = LONG_ID[..7].into();
    has(&shell.ok("forget use red"), &["leave out “Never use red.”\n"]);
    shell.ok("pin Use tabs.");
    shell.session = "kitchen".into();
    shell.ok("pin Use spaces.");

    has(&world.run(LONG_ID, "pin"), &["Use tabs."]);
    lacks(&world.run("kitchen-soup", "pin"), &["Use spaces."]);
}

#[test]
fn pruning_a_folder_says_that_it_left_a_damaged_session() {
    let mut world = with_damaged("log.jsonl");

    has(&world.run("c", "prune --all"), &["Erased 1 session", "Not erased: 1 damaged session"]);
    has(&world.run("c", "prune a"), &["Erased 1 session", "a session whose files were damaged"]);
}

#[test]
fn doctor_names_a_session_whose_state_is_damaged() {
    let mut world = with_damaged("session.json");

    has(&world.host_of("b").command("doctor", ReplyStyle::Text).text, &["session a are damaged"]);
}

#[test]
fn show_says_that_a_part_of_the_session_is_missing() {
    let mut world = World::new();
    for turn in 0..40 {
        world.tell("a", &(0..1_000).map(|word| format!("fence{turn}x{word} ")).collect::<String>());
    }
    world.record("a", false);
    let first_piece = format!("{}/log-0.jsonl", folder_with(&world, "fence0x7 "));
    world.host.store.remove(&first_piece).unwrap();

    has(&world.run("b", "show a"), &["1 part of the record could not be read."]);
}

#[test]
fn bad_value_that_stops_the_recording_is_shown_as_its_source() {
    let mut host = World::new().host;
    host.situation.environment.push(Pair { name: "BATON_REMEMBER".into(), value: "xyz".into() });

    has(&host.ok("remember"), &["is off (BATON_REMEMBER)"]);
}

#[test]
fn brief_gives_no_address_of_a_step_that_its_reader_cannot_open() {
    let mut world = World::new();
    world.run("a", "remember off");
    let output: String =
        (0..900).map(|row| format!("plank{} is rotten at {row} cm\n", "x".repeat(row % 17))).collect();
    world.session("a").user("Check the fence.").bash("./survey").gives(&output).agent("Checked.");
    world.run("a", "write");
    has(&world.run("a", "show"), &["#1 "]);

    world.run("b", "take");
    lacks(&world.sessions["b"].text(), &["#1 "]);
    world.tell("b", "Go on.");
    lacks(&world.hand_off("b"), &["#1 "]);
}
