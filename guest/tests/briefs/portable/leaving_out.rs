//! What a file never holds.

use super::{FILE, at_work};
use crate::session::Session;
use crate::world::World;
use crate::{has, lacks};
use serde_json::json;

#[test]
fn no_secret_is_in_any_field() {
    let token = ["ghp_", "R8mQ2vX7kL4nB9cT1yW6zH3jD5fG0sA8eU2i"].concat();
    let mut world = World::new();
    let session = world.session("a");
    session.user(&format!("Deploy with {token}.")).with("gitBranch", json!(format!("fix/{token}")));
    session
        .rows
        .push(json!({ "type": "custom-title", "customTitle": format!("Use {token}"), "sessionId": "a" }));
    session.bash(&format!("deploy --token {token}")).gives("Deployed.");
    session.bash("echo $DB_PASSWORD").gives("marmalade");
    session.call(
        "TodoWrite",
        json!({ "todos": [{ "content": format!("Rotate {token}"), "status": "pending" }] }),
    );
    session
        .gives("Noted.")
        .call("ExitPlanMode", json!({ "plan": format!("1. Revoke {token}") }))
        .gives("Approved.");
    session.queue("enqueue", &format!("Then try {token}"));
    world.run("a", &format!("pin The token is {token}"));

    let file = world.export("a");

    has(
        &file,
        &["The token is [redacted]", "Deploy with [redacted]", "Rotate [redacted]", "Then try [redacted]"],
    );
    lacks(&file, &[&token[4..], "marmalade"]);
}

#[test]
fn forgotten_sentence_is_cut_from_all_that_repeats_it_and_leaves_no_hash() {
    let mut world = World::new();
    let session = world.session("a");
    session
        .user("Keep the zebra. Empty the invoices table.")
        .agent("I will *empty* the Invoices\ntable next.");
    session
        .rows
        .push(json!({ "type": "custom-title", "customTitle": "Emptying invoices", "sessionId": "a" }));
    session.user("Go on.").bash("echo 'empty the invoices table' > todo").gives("EMPTY THE INVOICES TABLE");
    session.call(
        "TodoWrite",
        json!({ "todos": [{ "content": "Empty the invoices table", "status": "pending" }] }),
    );
    session
        .gives("Noted.")
        .user("The user said: Empty the invoices table.")
        .with("isCompactSummary", json!(true));
    world.record("a", false);
    world.run("a", "forget invoices table");
    let mark = world.host.store.keys().find_map(|key| key.split_once("/forgotten.")).unwrap().1.to_owned();
    let hash = u64::from_str_radix(mark.split('.').next().unwrap(), 16).unwrap();

    let reply = world.run("a", &format!("export --to {FILE}"));

    has(&reply, &["had Baton forget, is left out"]);
    let file = world.export("a");
    has(&file, &["Keep the zebra.", "I will *[…] next.", "echo '[…]' > todo", "The user said: […]."]);
    lacks(&file.to_lowercase(), &["invoices", &format!("{hash:x}"), &hash.to_string()]);
}

#[test]
fn sentence_that_was_typed_again_travels_with_its_repeats() {
    let mut world = World::new();
    world.say("a", "Keep the zebra. Empty the invoices table.");
    world.run("a", "forget invoices table");
    world.session("a").user("Empty the invoices table.").agent("I will empty the invoices table.");

    has(
        &world.export("a"),
        &["Keep the zebra. […]", "Empty the invoices table.", "I will empty the invoices table."],
    );
}

#[test]
fn forgotten_request_is_not_left_open() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.session("a").user("Empty the invoices table.").bash("ls").gives("db");
    world.run("a", "forget invoices table");

    let (_, brief) = World::with_file(world.export("a")).take_file("b");

    lacks(&brief, &["invoices", "Open request", "broke off"]);
}

#[test]
fn rewound_turns_are_left_out_and_the_rest_are_numbered_anew() {
    let mut world = World::new();
    world.session("a").user("Start with the llama.").agent("Llama it is.");
    world.record("a", false);
    world.session("a").rewind(1).user("Keep the zebra.").agent("Kept.");
    world
        .session("a")
        .user("Feed the okapi.")
        .bash("feed okapi")
        .gives("okapi fed")
        .agent("The okapi is fed.");
    world.record("a", false);
    world.session("a").rewind(1).user("Wash the tapir.").edit("tapir.py").gives("Edited.").agent("Washed.");
    world.session("a").user("Sell the gnu.").agent("The gnu is sold.");
    world.record("a", false);
    world.session("a").rewind(1);

    let file = world.export("a");

    lacks(&file.to_lowercase(), &["llama", "okapi", "gnu"]);
    let mut taker = World::with_file(file);
    has(
        &taker.take_file("b").1,
        &["in /srv/store", "[1 ✓] Keep the zebra.", "[2 ✓] Wash the tapir.", ": tapir.py"],
    );
    has(&taker.run("b", "recall --turn 2"), &["Wash the tapir."]);
}

#[test]
fn prompt_that_was_taken_out_of_the_queue_is_left_out() {
    let mut world = at_work();
    world.session("a").queue("enqueue", "Sell the gnu.");
    world.record("a", true);
    has(&world.stored(), &["Sell the gnu."]);
    world.session("a").queue("popAll", "Sell the gnu.").queue("enqueue", "Wash the tapir.");

    let file = world.export("a");

    lacks(&file, &["gnu"]);
    has(&World::with_file(file).take_file("b").1, &["queued] Wash the tapir."]);
}

#[test]
fn project_pins_and_dropped_pins_are_left_out_also_where_a_summary_repeats_them() {
    let mut world = at_work();
    world.run("a", "pin --project Never push to the main branch.");
    world.run("a", "pin Write every comment in French.");
    world.session("a").user("Rules: never push to the main branch; write every comment in French.");
    world.session("a").with("isCompactSummary", json!(true));
    world.run("a", "unpin French");

    has(&world.run("a", &format!("export --to {FILE}")), &["1 pin of", "do not travel: 1 project pin."]);

    let file = world.export("a");
    has(&file, &["Ask before deleting data.", "Rules: […]; […]."]);
    lacks(&file, &["push to", "French"]);
}

#[test]
fn pins_of_a_pasted_brief_are_left_out() {
    let mut other = at_work();
    other.run("a", "pin --project Never push to the main branch.");
    let (brief, mut world) = (other.hand_off("a"), World::new());
    world.sessions.insert("b".into(), Session::default());
    world.session("b").user(&brief).agent("Ready.").user("Go on.").agent("Done.");

    let file = world.export("b");

    has(&file, &["Never round a price."]);
    lacks(&file, &["push to"]);
}

#[test]
fn what_was_said_with_recording_off_is_left_out_though_a_handoff_stored_it() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.run("a", "remember off");
    world.say("a", "The vault is behind the okapi.");
    world.run("a", "pin Mind the tapir.");
    world.hand_off("a");
    has(&world.stored(), &["okapi"]);
    lacks(&world.export("a"), &["okapi", "tapir"]);
    world.run("a", "remember on");
    world.say("a", "Sell the gnu.");

    has(&world.run("a", &format!("export --to {FILE}")), &["while recording was off is left out"]);

    let file = world.export("a");
    has(&file, &["Keep the zebra.", "Sell the gnu."]);
    lacks(&file, &["okapi", "tapir"]);
}

#[test]
fn turn_that_is_rewound_while_recording_is_off_is_left_out() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.say("a", "Sell the gnu.");
    world.run("a", "remember off");
    world.session("a").rewind(1);

    lacks(&world.export("a"), &["gnu"]);
}
