//! What the user takes back is in no brief, answer of recall's or export.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Compaction, CompactionCause, Effect, Extension, Moment, Pair, ProviderError};

pub const RULE: &str = "Ship only on Fridays.";
pub const REGRET: &str = "Empty the invoices table.";
const DAY_MS: u64 = 86_400_000;

/// All that another session can learn of `name`, and what its export holds.
fn all_told_of(world: &mut World, name: &str) -> String {
    let lines = [
        format!("take --peek --from {name}"),
        format!("show {name}"),
        format!("recall --from {name} --turn 1"),
        format!("recall --from {name} --turn 2"),
        "recall invoices table Fridays".into(),
        "sessions".into(),
    ];
    let mut told: Vec<String> = lines.iter().map(|line| world.run("visitor", line)).collect();
    told.extend([
        world.run(name, "recall invoices table Fridays"),
        world.run(name, "export"),
        world.run(name, "brief"),
    ]);
    told.extend(
        world.host.store.iter().filter(|(key, _)| key.contains("/export/")).map(|(_, text)| text.clone()),
    );
    told.join("\n")
}

#[track_caller]
pub fn only_the_rule_stands(world: &mut World, name: &str) {
    let told = all_told_of(world, name);
    has(&told, &[RULE]);
    lacks(&told, &["invoices table."]);
}

/// The second of two prompts is rewound, and the host writes nothing of that.
fn rewound() -> World {
    let mut world = World::new();
    world.say("a", RULE);
    world.say("a", REGRET);
    world.session("a").rewind(1);
    world.record("a", false);
    world
}

fn starts_a_turn(world: &mut World, line: &str) -> bool {
    world.run("taker", line);
    world.host.effects.iter().any(|effect| matches!(effect, Effect::Submit(_)))
}

fn refuse(world: &mut World, name: &str) {
    let error = ProviderError { status: Some(429), message: "usage limit reached".into() };
    world.host_of(name).mark(Moment::Refused(error));
    world.record(name, false);
}

#[test]
fn prompt_that_was_rewound_last_is_left_out_everywhere() {
    let mut world = rewound();

    only_the_rule_stands(&mut world, "a");
    has(&world.run("visitor", "recall invoices"), &["Nothing on record matches", "the user rewound"]);
    has(&world.run("a", "export"), &["the user rewound"]);
    let brief = world.hand_off("a");
    has(&brief, &["**Wait for the user.**", RULE, "1 prompt that the user rewound"]);
    lacks(&brief, &[REGRET]);
}

#[test]
fn prompt_that_a_later_one_replaced_is_left_out_everywhere() {
    let mut world = World::new();
    world.say("a", RULE);
    world.say("a", REGRET);
    world.session("a").rewind(1);
    world.say("a", "Add a header.");

    only_the_rule_stands(&mut world, "a");
}

#[test]
fn rewound_first_prompt_no_longer_names_its_session() {
    let mut world = World::new();
    world.say("a", REGRET);
    world.session("a").rewind(1);
    world.record("a", false);
    lacks(&world.run("visitor", "sessions"), &[REGRET]);

    world.say("a", RULE);

    only_the_rule_stands(&mut world, "a");
}

#[test]
fn going_forward_again_brings_the_prompt_back() {
    let mut world = rewound();

    let session = world.session("a");
    session.leaf = session.rows.last().map(|row| row["uuid"].as_str().unwrap().into());
    world.record("a", false);

    has(&world.run("visitor", "take --peek --last"), &[RULE, REGRET]);
    has(&world.run("visitor", "recall invoices"), &[REGRET]);
}

#[test]
fn rewind_reaches_back_over_a_long_session_in_a_new_process() {
    let mut world = World::new();
    world.say("a", RULE);
    // The next prompt follows a row of the host's, while the live conversation ends at the reply.
    let reply = world.session("a").leaf.clone();
    world.session("a").row(serde_json::json!({ "type": "system", "subtype": "turn_duration" })).user(REGRET);
    (0..400).for_each(|_| _ = world.session("a").bash("make").gives("ok"));
    world.record("a", false);
    world.host.restart();

    world.session("a").leaf = reply;
    world.record("a", false);

    only_the_rule_stands(&mut world, "a");
}

#[test]
fn prompt_that_a_compaction_copied_is_rewound_through_its_copy() {
    for rewinds in [0, 1] {
        let mut world = World::new();
        world.say("a", RULE);
        world.say("a", REGRET);
        let session = world.session("a");
        let steps = session.rows[1..].to_vec();
        session.row(serde_json::json!({ "type": "system", "subtype": "compact_boundary" }));
        for step in steps {
            session
                .row(step.clone())
                .with("copyOf", step["uuid"].clone())
                .with("timestamp", step["timestamp"].clone());
        }
        world.record("a", false);

        world.session("a").rewind(rewinds);
        world.record("a", false);
        let told = world.given_with_a_prompt("a");
        assert_eq!(told.contains("its last 1 turn, which the user has rewound"), rewinds == 1, "{told}");
        world.say("a", "Add a header.");

        let brief = world.hand_off("a");
        has(&brief, &[RULE, "Add a header."]);
        assert_eq!(brief.contains(REGRET), rewinds == 0);
    }
}

#[test]
fn rewind_outlives_expiry_though_the_transcript_never_showed_it() {
    let mut world = rewound();
    world.host.now_ms += 40 * DAY_MS;
    world.run("visitor", "prune");
    lacks(&world.stored(), &[RULE]);

    world.host.restart();
    world.host_of("a").live_row = None;
    let fields = vec![Pair { name: "imported-at-ms".into(), value: world.host.now_ms.to_string() }];
    world.host.mark(Moment::Other(Extension { name: "record".into(), fields }));

    let brief = world.run("visitor", "take --peek --from a");
    has(&brief, &[RULE]);
    lacks(&brief, &[REGRET]);
}

#[test]
fn parked_handoff_lacks_what_its_writer_rewound_before_it_was_taken() {
    let mut world = World::new();
    world.say("a", RULE);
    world.session("a").user(REGRET).bash("psql");
    world.run("a", "write");
    world.session("a").rewind(1);
    world.record("a", false);

    assert!(!starts_a_turn(&mut world, "take"));

    world.say("taker", "Add a header.");
    let told =
        world.sessions["taker"].text() + &world.hand_off("taker") + &world.run("taker", "recall invoices");
    has(&told, &[RULE]);
    lacks(&told, &[REGRET]);
}

#[test]
fn taker_keeps_its_work_when_the_source_later_goes_another_way() {
    let mut world = World::new();
    world.say("a", RULE);
    world.say("a", "Try the streaming parser.");
    world.run("b", "take --last");
    world.say("b", "Go on.");

    world.session("a").rewind(1);
    world.record("a", false);

    has(&world.hand_off("b"), &["Try the streaming parser."]);
    has(&world.run("b", "recall streaming"), &["Try the streaming parser."]);
}

#[test]
fn take_starts_a_turn_only_after_a_refusal_or_a_parked_handoff() {
    let in_mid_work = || {
        let mut world = World::new();
        world.session("a").user(REGRET).bash("psql").gives("connected");
        world.record("a", false);
        world
    };

    let mut killed = in_mid_work();
    assert!(!starts_a_turn(&mut killed, "take --last"));
    has(&killed.sessions["taker"].text(), &["**Wait for the user.**", "Open request"]);
    lacks(&killed.hand_off("taker"), &["Carry on"]);

    let mut refused = in_mid_work();
    refuse(&mut refused, "a");
    assert!(starts_a_turn(&mut refused, "take --last"));

    let mut recovered = in_mid_work();
    refuse(&mut recovered, "a");
    recovered.session("a").bash("psql -f").gives("running");
    recovered.record("a", false);
    assert!(!starts_a_turn(&mut recovered, "take --last"));

    let mut parked = in_mid_work();
    parked.run("a", "write");
    assert!(starts_a_turn(&mut parked, "take"));
}

#[test]
fn closing_a_session_records_all_that_the_host_wrote_late() {
    let mut world = World::new();
    world.session("a").user(REGRET).bash("psql");
    world.record("a", false);
    let session = world.session("a").gives("connected");
    (0..8).for_each(|_| _ = session.bash("cat dump").gives(&"row\n".repeat(20_000)));
    session.user("[Request interrupted by user]");

    world.host_of("a").mark(Moment::Ended);

    has(&world.run("visitor", "take --peek --last"), &["They stopped you", "Interrupted request"]);
}

#[test]
fn advice_to_the_hosts_summary_is_neither_a_goal_nor_among_the_users_words() {
    let mut world = World::new();
    world.say("a", RULE);
    let advice = "keep the API and drop the logs";

    let compaction = Compaction { cause: CompactionCause::Requested, goal: Some(advice.into()) };
    world.host_of("a").mark(Moment::Compacting(compaction));

    let first = world.run("a", "show");
    world
        .session("a")
        .user(&format!("<command-name>/compact</command-name><command-args>{advice}</command-args>"));
    world.say("a", "Add a header.");
    for brief in [first, world.hand_off("a")] {
        has(&brief, &["**Wait for the user.**", RULE]);
        lacks(&brief, &["Goal", "drop the logs"]);
    }
}

#[test]
fn stored_brief_and_export_lose_a_prompt_that_is_rewound_later() {
    let mut world = World::new();
    world.say("a", RULE);
    world.say("a", REGRET);
    world.run("a", "write");
    world.run("a", "export");

    world.session("a").rewind(1);
    world.record("a", false);

    let shown = world.run("a", "show");
    has(&shown, &[RULE]);
    lacks(&shown, &[REGRET]);
    assert!(world.host.store.iter().all(|(key, text)| !key.ends_with(".md") || !text.contains(REGRET)));
}

#[test]
fn withdrawal_that_a_rewind_may_have_taken_is_told_again() {
    let lines = ["unpin 1", "forget invoices"];
    for (line, is_recorded_in_time) in lines.into_iter().flat_map(|line| [(line, true), (line, false)]) {
        let mut world = World::new();
        world.say("a", RULE);
        match line {
            "unpin 1" => drop(world.run("a", &format!("pin {REGRET}"))),
            _ => world.say("a", REGRET),
        }
        world.say("a", "Add a header.");
        world.run("a", line);
        assert_eq!(world.given_with_a_prompt("a"), "");

        world.session("a").rewind(1);
        if is_recorded_in_time {
            world.record("a", false);
        }

        has(&world.given_with_a_prompt("a"), &["no longer hold", REGRET]);
        world.say("a", "Add a footer.");
        assert_eq!(world.given_with_a_prompt("a"), "");
    }
}

#[test]
fn shell_opens_no_turn_that_was_rewound_after_the_latest_handoff() {
    let mut world = World::new();
    world.say("a", RULE);
    world.say("a", REGRET);
    world.run("a", "write");
    world.session("a").rewind(1);
    world.say("a", "Add a header.");
    world.host.situation.audience = baton_guest::wit::Audience::Shell;
    (world.host.session, world.host.situation.transcript) = (String::new(), None);

    has(&world.host.ok("recall --turn 1"), &[RULE]);
    lacks(&world.host.command("recall --turn 2", baton_guest::wit::ReplyStyle::Text).text, &[REGRET]);
}

#[test]
fn written_handoff_says_that_its_session_went_on() {
    let mut world = World::new();
    world.say("a", REGRET);
    world.run("a", "write");
    lacks(&world.run("b", "take --peek"), &["went on"]);

    world.say("a", "No, keep the invoices.");

    let brief = world.run("b", "take --peek");
    has(&brief, &["That session went on after this handoff, with 1 more prompt"]);
    let command = brief.split("read `baton ").nth(1).unwrap().split('`').next().unwrap();
    has(&world.run("b", command), &["No, keep the invoices."]);
}

#[test]
fn show_gives_no_pin_that_has_been_dropped() {
    let mut world = World::new();
    world.say("a", RULE);
    world.run("a", "pin --project Use tabs.");
    world.run("a", "pin Quote\n\nevery field.");
    lacks(&world.hand_off("a"), &["would give now"]);

    world.run("a", "unpin --project 1");

    let shown = world.run("a", "show");
    has(&shown, &["every field."]);
    lacks(&shown, &["Use tabs."]);
}
