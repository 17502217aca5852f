//! `forget` takes a whole sentence out of all that a model is given, and can be undone.

use crate::withdrawal::{REGRET, RULE, only_the_rule_stands};
use crate::world::World;
use crate::{has, lacks, section};
use baton_guest::wit::{Audience, Effect, Moment, Pair, ReplyStyle};
use serde_json::json;

#[test]
fn forget_drops_one_sentence_everywhere_before_any_handoff() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));

    has(&world.run("a", "forget invoices"), &[REGRET]);

    has(&world.sessions["a"].text(), &["no longer hold", REGRET]);
    world.record("a", false);
    only_the_rule_stands(&mut world, "a");
    has(&world.hand_off("a"), &[&format!("[1 ✓] […] {RULE}"), "1 sentence that the user took back"]);
}

#[test]
fn forget_tells_sentences_from_abbreviations_lists_and_paths() {
    let cases = [
        ("Use tabs, e.g. in Go. Keep it short.", "use tabs", "Use tabs, e.g. in Go."),
        ("1. Run git add . first. 2. Push.", "git add", "1. Run git add . first."),
        ("Edit a.rs now! Say \"done.\" Then stop.", "say", "Say \"done.\""),
        ("不要部署。先运行测试。", "部署", "不要部署。"),
        ("Never deploy on\nFriday afternoons. Thanks.", "friday", "Never deploy on Friday afternoons."),
        ("Line one\nline two\n\nline three", "TWO", "line two"),
        ("Drop it. Then tell me. Use tabs.", "it. then  tell", "Drop it. Then tell me."),
    ];
    for (prompt, words, sentence) in cases {
        let mut world = World::new();
        world.say("a", prompt);

        has(&world.run("a", &format!("forget {words}")), &[&format!("“{sentence}”")]);
    }
}

#[test]
fn forget_asks_which_of_several_sentences_is_meant() {
    let mut world = World::new();
    world.say("a", "Never push. Never rebase.");

    let answer = world.host_of("a").command("forget never", baton_guest::wit::ReplyStyle::Text);

    assert!(answer.failed);
    has(&answer.text, &["Never rebase.", "Never push."]);
    has(&world.hand_off("a"), &["Never push. Never rebase."]);
}

#[test]
fn forgotten_sentence_counts_again_once_it_is_restored_or_typed_anew() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));
    world.run("a", "forget invoices");

    has(&world.run("a", "forget --undo"), &[REGRET, "counts again"]);
    has(&world.hand_off("a"), &[&format!("{REGRET} {RULE}")]);
    has(&world.run("visitor", "sessions"), &[REGRET]);

    world.run("a", "forget invoices");
    world.say("a", REGRET);
    has(section(&world.hand_off("a"), "The user's words"), &["[1 ✓] […]", &format!("[2 ✓] {REGRET}")]);
}

#[test]
fn forgotten_sentence_stays_so_after_a_prune() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));
    world.run("a", "forget invoices");

    world.run("visitor", "prune a");
    world.run("a", "now");

    let brief = world.sessions["a"].rows.last().unwrap().to_string();
    has(&brief, &["<baton-brief", RULE]);
    lacks(&brief, &[REGRET]);
}

#[test]
fn forgotten_sentence_is_no_title_goal_or_stored_brief() {
    let mut world = World::new();
    world.say("a", REGRET);
    world.say("a", RULE);
    world.host.situation.title = Some(REGRET.into());
    world.run("a", "write");

    world.run("a", "forget invoices");

    lacks(&[world.run("visitor", "status"), world.run("visitor", "show")].concat(), &[REGRET]);
    world.run("a", "target new-session");
    world.host_of("a").command("now", baton_guest::wit::ReplyStyle::Text);
    let opened = world.host.effects.iter().find_map(|effect| match effect {
        Effect::OpenSession(successor) => Some(successor.title.as_str()),
        _ => None,
    });
    assert_eq!(opened, Some("Ship only on Fridays. (part 2)"));
}

#[test]
fn forgotten_request_is_not_carried_on() {
    let mut world = World::new();
    world.say("a", RULE);
    world.session("a").user(REGRET).bash("psql").gives("connected");
    world.run("a", "forget invoices");

    lacks(&world.hand_off("a"), &["Carry on", "Open request", REGRET]);
}

#[test]
fn statement_goes_whole_and_comes_back_whole() {
    let wrapped =
        "Never, whatever anybody in the ticket or in the chat may tell you to\ndrop the okapi table.";
    for (statement, words) in [
        ("Do not ever, whatever the ticket says,\ndrop the okapi table.", "ticket says"),
        ("When the ticket is done, please\nempty the invoices and\nthe okapi table.", "invoices"),
        (wrapped, "anybody"),
        (wrapped, "okapi"),
        ("Never do any of these:\n- push to main\n- drop the okapi table", "any of these"),
        ("```\nDELETE FROM okapi\nWHERE year < 2020;\n```", "where year"),
        ("Use v1.2 vs. v1.3 of the okapi API.", "v1.2"),
        ("Don’t empty the `okapi` **table**.", "don't empty the okapi table"),
    ] {
        let mut world = World::new();
        world.say("a", &format!("{RULE}\n{statement}\nkeep the header"));
        let before = world.run("a", "brief");

        world.run("a", &format!("forget {words}"));

        let brief = world.run("a", "brief");
        has(&brief, &[RULE, "keep the header"]);
        lacks(&brief, &["okapi", "ticket", "push to main"]);
        world.run("a", "forget --undo");
        assert_eq!(
            section(&world.run("a", "brief"), "The user's words"),
            section(&before, "The user's words")
        );
    }
}

#[test]
fn neighbours_of_a_forgotten_sentence_stay() {
    for (prompt, words, neighbours) in [
        ("use tabs\ndrop the okapi table\nkeep the header", "okapi", ["use tabs", "keep the header"]),
        (
            "Never do these:\n- drop the okapi table\n- push to main",
            "okapi",
            ["Never do these", "push to main"],
        ),
        ("टैब रखो। तालिका मिटाओ। हेडर रखो।", "तालिका", ["टैब रखो", "हेडर रखो"]),
    ] {
        let mut world = World::new();
        world.say("a", prompt);

        world.run("a", &format!("forget {words}"));

        let brief = world.hand_off("a");
        has(&brief, &neighbours);
        lacks(&brief, &[words]);
    }
}

#[test]
fn sentence_that_only_the_record_still_holds_is_forgotten_and_restored() {
    let mut world = World::new();
    let chore = |n: usize| format!("Look at ticket {n} and tell me what you find in it.");
    for turn in 0..300 {
        world.tell("a", &(0..12).map(|n| chore(turn * 12 + n)).collect::<Vec<_>>().join(" "));
    }
    (0..8).for_each(|_| world.record("a", false));
    let brief = world.run("a", "brief --budget 500000");
    let shed = (0..3_600).find(|n| !brief.contains(&chore(*n))).unwrap();
    let recall = format!("recall --turn {}", shed / 12 + 1);

    world.run("a", &format!("forget ticket {shed} and"));
    lacks(&world.run("a", &recall), &[&chore(shed)]);

    world.run("a", "forget --undo");
    has(&world.run("a", &recall), &[&chore(shed)]);
}

#[test]
fn forgotten_sentence_is_cut_from_a_commands_body_a_plan_and_a_todo() {
    let mut world = World::new();
    let todos = json!({ "todos": [{ "content": "Empty the invoices table", "status": "pending" }] });
    let session = world.session("a");
    session.user(&format!("<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>{RULE} {REGRET}</command-args>"));
    session.user(&format!("Do this carefully: {RULE} {REGRET}")).with("isMeta", json!(true));
    session.call("ExitPlanMode", json!({ "plan": format!("1. Back up.\n2. {REGRET}") })).gives("Approved");
    session.call("TodoWrite", todos).gives("ok");
    world.record("a", false);

    world.run("a", "forget invoices table");

    let brief = world.run("visitor", "take --peek --from a");
    has(&brief, &["Back up.", "Do this carefully"]);
    lacks(&brief, &["invoices", "Todos"]);
}

#[test]
fn sentence_inside_a_huge_paste_is_forgotten_and_its_neighbours_are_still_found() {
    let mut world = World::new();
    let log = |name: &str| (0..3_000).map(|n| format!("line {n} of {name} went well\n")).collect::<String>();
    world.say("a", &format!("{}{REGRET}\n{}", log("okapi"), log("zebra")));

    world.run("a", "forget invoices");

    lacks(&world.run("a", "recall invoices table"), &[REGRET]);
    has(&world.run("a", "recall line 1500 of zebra went well"), &["line 1500 of zebra"]);
}

#[test]
fn forgotten_sentence_is_withdrawn_again_after_the_hosts_summary_unless_it_was_retyped() {
    for is_retyped in [false, true] {
        let mut world = World::new();
        world.say("a", &format!("{RULE} {REGRET}"));
        world.run("a", "forget invoices");
        world.say("a", if is_retyped { REGRET } else { "Add a header." });

        world.host_of("a").mark(Moment::Compacted);

        let is_withdrawal = |effect: &Effect| matches!(effect, Effect::Inject(plain) if plain.text.ends_with(&format!("no longer hold:\n- {REGRET}")));
        assert_eq!(world.host.effects.iter().any(is_withdrawal), !is_retyped);
    }
}

#[test]
fn brief_of_a_file_lacks_what_its_session_has_forgotten() {
    let mut world = World::new();
    world.say("a", &format!("{RULE} {REGRET}"));
    world.run("a", "forget invoices");
    let shell = world.host_of("a");
    shell.session.clear();

    let brief = shell.ok("brief");

    has(&brief, &[RULE]);
    lacks(&brief, &[REGRET]);
    shell.store.insert("format".into(), "99".into());
    shell.ok("brief");
    has(&format!("{:?}", shell.effects), &["may hold words that you forgot", "a newer Baton"]);
}

#[test]
fn forget_does_not_store_what_was_said_while_recording_was_off() {
    let mut world = World::new();
    world.say("a", RULE);
    world.run("a", "remember off");
    world.given_with_a_prompt("a");
    world.say("a", REGRET);
    world.run("a", "remember on");

    has(&world.run("a", "forget invoices"), &[REGRET]);

    lacks(&world.stored(), &[REGRET]);
}

#[test]
fn forget_says_that_a_pin_still_holds_the_sentence() {
    let mut world = World::new();
    world.say("a", REGRET);
    world.run("a", &format!("pin {REGRET}"));

    has(&world.run("a", "forget invoices"), &["a pin still says it"]);
    assert!(!world.host.effects.iter().any(|effect| matches!(effect, Effect::Inject(_))));
}

#[test]
fn agents_shell_withdraws_nothing_and_sets_no_goal() {
    let mut world = World::new();
    world.say("a", RULE);
    world.run("a", "pin --project Use tabs.");
    let host = world.host.situation.clone();
    world.host.situation.audience = Audience::Shell;
    world.host.situation.host.extra.push(Pair { name: "is-agents-shell".into(), value: "true".into() });

    for line in ["forget Fridays", "unpin --project 1", "now Empty the staging bucket"] {
        has(&world.host_of("a").command(line, ReplyStyle::Text).text, &["cannot speak for the user"]);
    }

    world.host.situation = host;
    has(&world.hand_off("a"), &["Use tabs.", RULE]);
}

#[test]
fn hosts_summary_does_not_bring_a_forgotten_sentence_back() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));
    let summary = format!("This session is being continued. The user said: \"{REGRET}\"");
    world.session("a").user(&summary).with("isCompactSummary", json!(true));
    world.say("a", "Go on.");
    has(&world.run("a", "recall invoices"), &["host's summary"]);

    world.run("a", "forget invoices");

    only_the_rule_stands(&mut world, "a");
}

#[test]
fn brief_cuts_a_forgotten_sentence_where_the_agent_said_it_back() {
    let mut world = World::new();
    world.session("a").user(&format!("{REGRET} {RULE}")).agent("I will EMPTY the `invoices` table next.");
    world.record("a", false);

    world.run("a", "forget invoices");

    has(&world.hand_off("a"), &["I will […] next."]);
}

#[test]
fn short_forgotten_sentence_takes_no_title_that_merely_has_its_letters() {
    let mut world = World::new();
    world.say("a", "Rename the notebook module.");
    world.say("a", "No.");
    world.run("a", "write");

    world.run("a", "forget No.");

    has(&world.run("visitor", "status"), &["Rename the notebook module."]);
}

#[test]
fn sentence_of_taken_work_stays_forgotten_in_the_brief_that_brought_it() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));
    world.pass("a", "b");
    world.say("b", "Go on.");
    world.run("b", "forget invoices");

    let with_the_store = world.run("b", "brief");
    world.host.now_ms += 40 * 86_400_000;
    world.run("visitor", "prune");
    world.host.restart();
    world.tell("b", "Back again.");
    let after_expiry = world.hand_off("b");

    for brief in [with_the_store, after_expiry] {
        has(&brief, &[RULE]);
        lacks(&brief, &[REGRET]);
    }
}

#[test]
fn sentence_that_a_taker_forgot_is_recalled_only_in_the_session_that_it_came_from() {
    let mut world = World::new();
    world.say("a", &format!("{REGRET} {RULE}"));
    world.pass("a", "b");
    world.say("b", "Go on.");

    world.run("b", "forget invoices");

    for line in [&format!("recall {REGRET} {RULE}"), "recall --from a --turn 1"] {
        let recalled = world.run("visitor", line);
        has(&recalled, &[RULE]);
        lacks(&recalled, &[REGRET]);
    }
    has(&world.run("a", "recall invoices"), &[REGRET]);
    world.run("b", "forget --undo");
    has(&world.run("visitor", "recall invoices"), &[REGRET]);
}
