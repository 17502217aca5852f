//! Recall takes a question as people put it, and stays quick through its index.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Audience, Effect, ReplyStyle};
use serde_json::json;

const DAY_MS: u64 = 86_400_000;
const FACTS: [&str; 7] = [
    "Retries must back off, doubling each time.",
    "I renamed parseHTTPHeader and load_invoice_rows.",
    "请先备份生产数据库再迁移",
    "The reconciliation job runs on Tuesdays.",
    "Мы храним настройки в базе.",
    "The timeout is five seconds, because the gateway drops idle sockets.",
    "We use a jitterbuffer here.",
];
const QUESTIONS: [(&str, usize); 10] = [
    ("retry backoff", 0),
    ("doubled retrying", 0),
    ("http header parser", 1),
    ("loadInvoiceRows", 1),
    ("数据库", 2),
    ("reconcilation", 3),
    ("tuesdya", 3),
    ("настройка", 4),
    ("Why did we choose such a short timeout?", 5),
    ("jitter buffer", 6),
];

fn first_passage(answer: &str) -> &str {
    answer.split("\n\n").next().unwrap()
}

#[test]
fn other_forms_split_identifiers_other_scripts_and_slips_find_their_passage() {
    let mut world = World::new();
    FACTS.iter().for_each(|fact| world.tell("a", fact));
    world.session("a").chores(30);
    world.record("a", false);

    for (question, fact) in QUESTIONS {
        has(first_passage(&world.run("b", &format!("recall {question}"))), &[FACTS[fact]]);
    }
}

#[test]
fn users_reply_is_found_by_the_words_of_the_proposal_that_it_answers() {
    let mut world = World::new();
    let session = world.session("a").chores(10).user("Why is it slow?");
    session
        .agent("Shall I switch off garbage collection?")
        .user("No, leave that as it is.")
        .agent("Left.")
        .chores(10);
    world.record("a", false);

    has(&world.run("b", "recall may garbage collection be switched off"), &["No, leave that as it is."]);
}

#[test]
fn rule_comes_with_the_next_words_of_the_user_unless_they_only_agree() {
    let mut world = World::new();
    world.tell("a", "Always use Redis for the session cache.");
    world.tell("a", "Scrap that, go with Postgres.");
    world.tell("a", "Name the queue worker after its topic.");
    world.say("a", "ok thanks");

    has(&world.run("b", "recall session cache"), &["Always use Redis", "Scrap that"]);
    lacks(&world.run("b", "recall queue worker"), &["ok thanks"]);
}

#[test]
fn result_is_ranked_with_the_words_of_its_call() {
    let mut world = World::new();
    let session = world.session("a").user("Look at the services.");
    for (service, port) in [("ledger", 7001), ("mailer", 7002), ("search", 7003)] {
        session.bash(&format!("./describe {service}")).gives(&format!("listens on port {port}"));
    }
    world.record("a", false);

    let answer = world.run("b", "recall port of the ledger");

    has(&answer, &["port 7001", "port 7003"]);
}

#[test]
fn passages_that_say_the_same_leave_room_for_one_that_differs() {
    let mut world = World::new();
    let session = world.session("a").user("Watch it.");
    session.bash("./why").gives(&format!(
        "The deploy waits for a signature from finance. {}",
        "It was asked for. ".repeat(20)
    ));
    for poll in 0..40 {
        let status = "The deploy waits in line, and the deploy will start when a runner is free. ".repeat(6);
        session.agent(&format!("Poll {poll}. {status}")).bash("sleep 9").gives("");
    }
    world.record("a", false);

    has(&world.run("b", "recall why does the deploy wait"), &["a signature from finance"]);
}

#[test]
fn own_session_comes_first_and_a_miss_says_what_was_searched() {
    let mut world = World::new();
    world.say("a", "The heron mirror is slow.");
    world.say("b", "The heron mirror is on port 48213.");

    has(
        &world.run("a", "recall heron mirror port"),
        &["this session, 2039-", "is slow", "session b, 2039-", "48213"],
    );
    has(&world.run("a", "recall quokka"), &["2 sessions of this repository"]);
    lacks(&world.run("a", "recall --from b heron"), &["is slow"]);
}

fn pieces_read(world: &World) -> usize {
    let is_piece = |effect: &&Effect| matches!(effect, Effect::ReadKey(place) if place.key.contains("/log"));
    world.host.effects.iter().filter(is_piece).count()
}

/// The facts are in the oldest sessions, under more text than one search reads.
fn large_repository() -> World {
    let mut world = World::new();
    for number in 0..90 {
        let name = format!("s{number}");
        FACTS.get(number).into_iter().for_each(|fact| world.tell(&name, fact));
        let log = format!("{} shard {number} was checked\n", "=".repeat(1_000)).repeat(100);
        world.session(&name).user("Check the shards.").bash("./check").gives(&log).agent("Checked.");
        world.record(&name, false);
    }
    world
}

#[test]
fn index_finds_old_facts_without_reading_every_piece_and_may_be_deleted() {
    let mut world = large_repository();

    for (question, fact) in [QUESTIONS[0], QUESTIONS[2], QUESTIONS[3], QUESTIONS[5]] {
        has(first_passage(&world.run("new", &format!("recall {question}"))), &[FACTS[fact]]);
        assert!(pieces_read(&world) < 75, "{}", pieces_read(&world));
    }

    world.host.store.retain(|key, _| !key.contains("/index/"));
    world.host.situation.audience = Audience::Shell;
    has(first_passage(&world.run("new", "recall retry backoff")), &[FACTS[0]]);
    assert!(world.host.store.keys().any(|key| key.contains("/index/")));
}

#[test]
fn rare_word_in_an_old_tool_result_is_found_in_few_reads() {
    let mut world = World::new();
    world
        .session("old")
        .user("Check the shards.")
        .bash("./check")
        .gives("shard quokka_77 is lost")
        .agent("Checked.");
    world.record("old", false);
    for number in 0..30 {
        let (name, log) = (format!("s{number}"), "every shard is fine\n".repeat(5_000));
        world.session(&name).user("Check the shards.").bash("./check").gives(&log).agent("Checked.");
        world.record(&name, false);
    }

    has(first_passage(&world.run("new", "recall shard quokka")), &["quokka_77 is lost"]);
    assert!(pieces_read(&world) < 10, "{}", pieces_read(&world));
}

#[test]
fn index_follows_a_session_that_goes_on_and_holds_nothing_of_one_that_was_pruned() {
    let mut world = World::new();
    (0..30).for_each(|number| world.say(&format!("session-{number}"), &format!("Mind shelf {number}.")));
    let index = |world: &World| {
        world
            .host
            .store
            .iter()
            .filter(|(key, _)| key.contains("/index/"))
            .map(|(key, text)| format!("{key}{text}"))
            .collect::<String>()
    };
    has(&index(&world), &["session-3"]);

    world.say("session-2", "The quokka is back.");
    world.run("new", "prune session-3");

    has(&world.run("new", "recall quokka"), &["is back"]);
    has(&world.run("new", "recall shelf 4"), &["Mind shelf 4."]);
    lacks(&(index(&world) + &world.run("new", "recall shelf 3")), &["session-3", "shelf 3."]);
}

#[test]
fn error_line_and_short_hash_are_found_among_many_sessions_that_share_their_words() {
    let mut world = World::new();
    world
        .session("old")
        .user("Run the checks.")
        .bash("make")
        .gives("error: database connection timeout on port 6543");
    world
        .session("old")
        .bash("git log -1")
        .gives("commit 9fceb02d0ae598e95dc970b74767f19372d61af8")
        .agent("Done.");
    world.record("old", false);
    for number in 0..40 {
        let (name, log) = (format!("s{number}"), "no error: the database has no timeout on its connection");
        world.session(&name).user("Run the checks.").bash("make").gives(log).agent("Done.");
        world.record(&name, false);
    }

    has(first_passage(&world.run("new", "recall error: database connection timeout")), &["6543"]);
    has(first_passage(&world.run("new", "recall 9fceb02")), &["9fceb02d0"]);
}

#[test]
fn repeated_recall_never_finds_its_earlier_call_or_answer() {
    let mut world = World::new();
    world.say("a", "The heron mirror is on port 48213.");
    let answer = world.run("a", "recall heron mirror port");
    let session = world.session("a").user("Look it up.");
    session.call("mcp__baton__recall", json!({ "query": "heron mirror port" })).gives(&answer);
    session
        .bash("cd /shop && baton recall --since 3d heron mirror port | head -3")
        .gives(first_passage(&answer));
    session.bash("grep -r recall heron/").gives("no match").agent("Found.");
    world.record("a", false);

    for asker in ["a", "b"] {
        let answer = world.run(asker, "recall heron mirror port");
        lacks(&answer, &["baton__recall", "baton recall"]);
        has(&answer, &["48213", "grep -r recall"]);
        assert_eq!(answer.matches("48213").count(), 1);
    }
}

/// The mirror was slow on 2039-09-07, moved on the 9th, and is gone on the 12th, which is today.
fn three_days_of_a_mirror() -> World {
    let mut world = World::new();
    world.say("a", "The heron mirror is slow.");
    world.host.now_ms += 2 * DAY_MS;
    world.say("b", "The heron mirror has moved.");
    world.host.now_ms += 3 * DAY_MS;
    world.say("a", "The heron mirror is gone.");
    world.run("a", "pin Never restart the heron mirror.");
    world
}

#[test]
fn search_of_a_period_gives_what_was_said_in_it_and_no_pin() {
    let mut world = three_days_of_a_mirror();

    for (period, expected) in [
        ("", "slow moved gone restart"),
        ("--since 2039-09-09", "moved gone"),
        ("--until 2039-09-09", "slow moved"),
        ("--since 2039-09-09 --until 2039-09-09", "moved"),
        ("--until 2039-09-09T12:00:00Z", "slow"),
        ("--until 2039-09-09T12:00:00-08:00", "slow moved"),
        ("--since 4d", "moved gone"),
        ("--since 1w --until 12h", "slow moved"),
        ("--since today", "gone"),
        ("--until yesterday", "slow moved"),
    ] {
        let answer = world.run("a", &format!("recall {period} heron mirror"));
        let found = ["slow", "moved", "gone", "restart"].into_iter().filter(|word| answer.contains(word));
        assert_eq!(found.collect::<Vec<_>>().join(" "), expected, "{period}");
    }
    has(&world.run("a", "recall --until 2039-01-01 heron"), &["Nothing on record matches until 2039-01-01"]);
}

#[test]
fn bad_time_is_refused_with_the_forms_that_work() {
    let mut world = three_days_of_a_mirror();

    for (period, cause) in [
        ("--since soon", "`soon` is no time: write a UTC date"),
        ("--since 3m", "`3m` is no time"),
        ("--until 2039-02-30", "`2039-02-30` is no time"),
        ("--until 2039-09-0é", "is no time"),
        ("--since 99999999999d", "is no time"),
        ("--since today --until yesterday", "is later than"),
    ] {
        let answer = world.host_of("a").command(&format!("recall {period} heron"), ReplyStyle::Text);
        assert!(answer.failed, "{period}");
        has(&answer.text, &[cause]);
    }
}

#[test]
fn old_period_is_found_behind_many_later_sessions_that_match_better() {
    let mut world = World::new();
    world.say("old", "The mirror was first set up by Ann.");
    world.host.now_ms += 5 * DAY_MS;
    (0..60).for_each(|number| world.say(&format!("s{number}"), "The heron mirror port is open."));

    let answer = world.run("new", "recall --until 3d heron mirror port");
    has(&answer, &["set up by Ann"]);
    lacks(&answer, &["is open"]);
}
