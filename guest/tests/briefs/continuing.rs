//! Nothing is lost, and nothing comes twice, as work moves between sessions and files get damaged.

use crate::world::World;
use crate::{has, lacks, section};
use baton_guest::wit::{Moment, ProviderError, ReplyStyle};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

impl World {
    /// Puts `text` in each stored file whose key holds `part`.
    fn damage(&mut self, part: &str, text: &str) {
        self.host
            .store
            .iter_mut()
            .filter(|(key, _)| key.contains(part))
            .for_each(|(_, file)| *file = text.into());
    }

    /// The host goes on with an empty file, whose first row names a parent that is gone.
    pub fn lose_transcript(&mut self, name: &str) {
        let session = self.session(name);
        session.lost_rows = session.rows.len();
    }
}

#[test]
fn rule_that_another_session_reversed_stays_reversed_when_the_work_comes_back() {
    let mut world = World::new();
    world.tell("a", "Always use tabs.");
    world.pass("a", "b");
    world.tell("b", "Never use tabs.");
    world.pass("b", "a");
    world.tell("a", "Go on.");

    let brief = world.hand_off("a");

    has(
        section(&brief, "The user's words"),
        &["[1 ✓] Always use tabs.", "[2 ✓] Never use tabs.", "[3 ✓] Go on."],
    );
    lacks(&brief, &["[4"]);
}

#[test]
fn session_that_takes_a_handoff_keeps_what_it_had_inherited() {
    let mut world = World::new();
    world.tell("a", "Amounts are in cents.");
    world.run("a", "pin Quote every field.");
    world.pass("a", "b");
    world.tell("c", "Keep the prices.");
    world.tell("b", "Dates are in UTC.");
    world.pass("c", "b");

    let brief = world.hand_off("b");

    has(
        &brief,
        &["Quote every field.", "[1 ✓] Amounts are in", "[2 ✓] Keep the prices.", "[3 ✓] Dates are in UTC."],
    );
    for (turn, words) in [(1, "Amounts"), (2, "prices"), (3, "Dates")] {
        has(&world.run("b", &format!("recall {words}")), &[&format!("[turn {turn}, user]")]);
        has(&world.run("b", &format!("recall --turn {turn}")), &[words]);
    }
}

#[test]
fn taken_request_is_the_open_one_though_the_session_had_a_later_prompt() {
    let mut world = World::new();
    world.session("a").user("Port the exporter.").bash("ls").gives("src");
    world.run("a", "write");
    world.tell("b", "What time is it?");
    world.run("b", "take");
    world.session("b").bash("cat exporter.py").gives("def export(): ...");

    has(
        &world.hand_off("b"),
        &["Carry on", "[1] Port the exporter.", "[2 ✓] What time", "Open request", "turn 1"],
    );
}

#[test]
fn rules_that_look_like_a_paste_all_survive() {
    let forms = ["    Keep column {} as it is", "> Keep column {} as it is", "Keep column {} as it is;"];
    for form in forms {
        let rules: Vec<String> = (100..140).map(|column| form.replace("{}", &column.to_string())).collect();
        let mut world = World::new();
        world.tell("a", &format!("My rules:\n{}", rules.join("\n")));
        world.hand_off("a");
        world.tell("a", "Go on.");

        has(&world.hand_off("a"), &rules.iter().map(|rule| rule.trim()).collect::<Vec<_>>());
    }
}

fn two_sessions(output_bytes: usize) -> World {
    let mut world = World::new();
    world.tell("a", "Never push to main.\nGreet me as Captain.");
    let todos = json!({ "todos": [{ "content": "Backfill the invoices", "status": "pending" }] });
    world.session("a").user("Fix the tax.").call("TodoWrite", todos).gives("ok").edit("tax.py").gives("ok");
    for _ in 0..output_bytes / 100_000 {
        world.session("a").bash("cat dump").gives(&format!("{}\n", "=".repeat(999)).repeat(100));
    }
    world.hand_off("a");
    world.run("a", "forget Captain");
    world.pass("a", "b");
    world.tell("b", "Amounts are in cents.");
    world.hand_off("b");
    world
}

#[test]
fn ledger_that_cannot_be_read_is_rebuilt_whole_from_the_log() {
    let between_ids =
        |brief: &str| brief[brief.find("\n## ").unwrap()..brief.find(" --from ").unwrap()].to_owned();
    let brief_after = |damage: fn(&mut World)| {
        let mut world = two_sessions(3_000_000);
        assert!(world.host.store.keys().any(|key| key.ends_with("/ledger")));
        damage(&mut world);
        world.host.restart();
        between_ids(&world.hand_off("b"))
    };

    let expected = brief_after(|_| ());

    has(&expected, &["Never push to main.", "Amounts are in cents.", "Backfill the invoices", "tax.py"]);
    lacks(&expected, &["Captain"]);
    assert_eq!(brief_after(|world| world.damage("/ledger", "{\"cur")), expected);
}

#[test]
fn damaged_log_is_named_by_doctor_and_by_the_brief_that_lacks_it() {
    let mut world = two_sessions(0);
    world.damage("/log", "");
    world.host.restart();

    let doctor = world.host.command("doctor", ReplyStyle::Text);

    assert!(doctor.failed && doctor.text.contains("damaged"), "{}", doctor.text);
    has(&world.hand_off("b"), &["Amounts are in cents.", "Left out", "damaged"]);
}

#[test]
fn lost_transcript_costs_only_the_rows_that_were_not_read() {
    let mut world = World::new();
    world.session("a").user("Go through the ledgers.").bash("ls").gives("2024.csv");
    world.hand_off("a");
    world.lose_transcript("a");
    world.session("a").bash("cat 2024.csv").gives("no rows");

    has(
        &world.hand_off("a"),
        &["Carry on", "[1] Go through the ledgers.", "cat 2024.csv", "deleted or rewritten"],
    );
}

#[test]
fn truncated_transcript_repeats_no_turn() {
    let mut world = World::new();
    ["Use tabs.", "Use spaces.", "Quote every field."].iter().for_each(|rule| world.tell("a", rule));
    world.hand_off("a");
    world.session("a").rows.truncate(2);

    let brief = world.hand_off("a");

    has(&brief, &["[1 ✓] Use tabs.", "[2 ✓] Use spaces.", "[3 ✓] Quote every field."]);
    lacks(&brief, &["[4"]);
}

#[test]
fn long_queued_prompt_is_whole_in_the_record() {
    let rows: String = (0..4_000).map(|row| format!("Row {row} must keep its order.\n")).collect();
    let prompt = rows.replace("Row 2000 must", "The quokka row must");
    let mut world = World::new();
    world.session("a").user("Start.").bash("sleep 9").queue("enqueue", &prompt);
    world.hand_off("a");
    world.session("a").gives("done").queue("remove", &prompt).agent("Noted.");
    world.hand_off("a");

    has(&world.run("a", "recall quokka"), &["user]", "The quokka row"]);
}

#[derive(Debug, Clone)]
enum Move {
    Type,
    HandOff,
    Record,
    Restart,
    ContinueIn(usize),
    PassTo(usize),
    LoseTranscript,
    /// The user types a rule in a session that does not hold the work, and then brings the work there.
    TypeIn(usize),
}

fn any_move() -> impl Strategy<Value = Move> {
    prop_oneof![
        3 => Just(Move::Type),
        2 => Just(Move::HandOff),
        3 => (1..3usize).prop_map(Move::PassTo),
        3 => Just(Move::Record),
        1 => Just(Move::Restart),
        2 => (1..3usize).prop_map(Move::ContinueIn),
        1 => Just(Move::LoseTranscript),
        1 => (1..3usize).prop_map(Move::TypeIn),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn exhaustive_every_rule_is_there_once_and_in_order_wherever_the_work_goes(moves in vec(any_move(), 1..24)) {
        const SESSIONS: [&str; 3] = ["a", "b", "c"];
        let (mut world, mut at, mut rules) = (World::new(), 0, Vec::new());
        let mut type_rule = |world: &mut World, session: usize| {
            let rule = rules.push_mut(format!("Always keep column c{} as it is.", rules.len()));
            world.tell(SESSIONS[session], rule);
        };
        type_rule(&mut world, at);
        for each in moves {
            match each {
                Move::Type => type_rule(&mut world, at),
                Move::HandOff => _ = world.hand_off(SESSIONS[at]),
                Move::Record => world.record(SESSIONS[at], false),
                Move::Restart => world.host.restart(),
                Move::ContinueIn(step) => {
                    world.record(SESSIONS[at], false);
                    world.run(SESSIONS[(at + step) % 3], &format!("take --from {}", SESSIONS[at]));
                    at = (at + step) % 3;
                }
                Move::LoseTranscript => {
                    world.run(SESSIONS[at], "export");
                    world.lose_transcript(SESSIONS[at]);
                }
                Move::PassTo(step) | Move::TypeIn(step) => {
                    let next = (at + step) % 3;
                    if matches!(each, Move::TypeIn(_)) {
                        type_rule(&mut world, next);
                    }
                    world.pass(SESSIONS[at], SESSIONS[next]);
                    at = next;
                }
            }
        }

        let brief = world.hand_off(SESSIONS[at]);

        let lines = section(&brief, "The user's words").lines().skip(2);
        let found: Vec<&str> = lines.map(|line| line.split_once("] ").unwrap().1).collect();
        prop_assert_eq!(&found, &rules);
        for (turn, rule) in (1..).zip(&rules) {
            let opened = world.run(SESSIONS[at], &format!("recall --turn {turn}"));
            prop_assert_eq!(opened.matches("Always keep").count(), 1, "{}", opened);
            prop_assert!(opened.contains(rule), "{opened}");
        }
    }
}

#[test]
fn words_that_are_typed_again_in_a_turn_take_back_those_between() {
    let mut world = World::new();
    world.session("a").user("Pick a queue.");
    for (step, words) in ["Use Redis.", "Use Kafka.", "Use Redis."].into_iter().enumerate() {
        world
            .session("a")
            .bash(&format!("./try {step}"))
            .queue("enqueue", words)
            .gives("ok")
            .queue("remove", words);
    }

    let brief = world.hand_off("a");

    let words = section(&brief, "The user's words");
    assert!(words.rfind("Use Redis.") > words.rfind("Use Kafka."), "{words}");
}

#[test]
fn long_goal_is_whole_in_the_brief_that_acts_on_it() {
    let mut world = World::new();
    let goal: String = (1..=100).map(|step| format!("Then check the table number {step}. ")).collect();
    world.tell("a", "Start.");
    world.run("a", "budget 8000");

    world.run("a", &format!("now {goal}"));

    has(section(&world.run("a", "show"), "Goal"), &[goal.trim()]);
}

#[test]
fn second_take_does_not_bring_back_a_pin_that_the_taker_removed() {
    let mut world = World::new();
    world.say("a", "Price the soup.");
    world.run("a", "pin Use tabs.");
    world.run("b", "take --from a");
    world.run("b", "unpin 1");
    world.say("a", "Price the tea.");
    world.run("a", "pin Quote every field.");

    world.run("b", "take --from a");

    let pins = world.run("b", "pin");
    has(&pins, &["Quote every field."]);
    lacks(&pins, &["Use tabs."]);
}

#[test]
fn session_that_was_cut_off_after_it_parked_a_handoff_is_taken_with_its_later_work() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.run("a", "write");
    world.session("a").user("Feed the okapi.").bash("ls").gives("hay");
    world.record("a", true);
    has(&world.run("b", "take --from a --peek"), &["Keep the zebra."]);
    lacks(&world.run("b", "take --from a --peek"), &["okapi"]);

    world
        .host_of("a")
        .mark(Moment::Refused(ProviderError { status: Some(429), message: "Usage limit reached".into() }));

    has(&world.run("b", "take --from a --peek"), &["Keep the zebra.", "Feed the okapi."]);
}

#[test]
fn id_in_the_brief_of_a_recorded_session_takes_that_session_and_not_what_it_parked() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.run("a", "write");
    world.say("a", "Feed the okapi.");
    let brief = world.run("b", "take --last --peek");
    let id = brief.split('"').nth(1).unwrap();

    has(&world.run("b", &format!("take --from {id} --peek")), &["Keep the zebra.", "Feed the okapi."]);
}

#[test]
fn prune_names_the_session_that_goes_on_without_the_erased_work() {
    let mut world = two_sessions(0);

    has(&world.run("visitor", "prune a"), &["This work goes on in", "session b"]);
    lacks(&world.run("visitor", "prune b"), &["goes on"]);
}
