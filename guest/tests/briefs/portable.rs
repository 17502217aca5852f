//! `export --to` and `take --file`, between two stores.

mod leaving_out;
mod paths;
mod refusals;
mod strangers;

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Effect, ReplyStyle};
use baton_scan::text::Checksum;
use serde_json::{Value, json};

const FILE: &str = "work.baton";
/// Written by the first release that had the format. It is never written again.
const VERSION_1: &str = include_str!("exports/version-1.jsonl");

impl World {
    fn files(&mut self) -> &mut std::collections::BTreeMap<String, Vec<u8>> {
        self.host.files.as_mut().unwrap()
    }

    /// Returns the file's text.
    #[track_caller]
    fn export(&mut self, name: &str) -> String {
        self.run(name, &format!("export --to {FILE}"));
        String::from_utf8(self.files()[FILE].clone()).unwrap()
    }

    /// Another machine, a day later, to which `file` has been sent.
    fn with_file(file: impl Into<Vec<u8>>) -> Self {
        let mut world = Self::new();
        world.host.now_ms += 86_400_000;
        world.enter("/srv/store", "/srv/store");
        world.files().insert(FILE.into(), file.into());
        world
    }

    /// Returns the reply and the brief.
    #[track_caller]
    fn take_file(&mut self, name: &str) -> (String, String) {
        let reply = self.run(name, &format!("take --file {FILE}"));
        let brief = self.host.effects.iter().find_map(|effect| match effect {
            Effect::Inject(plain) => Some(plain.text.clone()),
            _ => None,
        });
        (reply, brief.unwrap())
    }

    #[track_caller]
    fn refusal(&mut self, name: &str, line: &str) -> String {
        let answer = self.host_of(name).command(line, ReplyStyle::Text);
        assert!(answer.failed, "{line}: {}", answer.text);
        answer.text
    }

    fn file_sessions(&mut self) -> Vec<String> {
        let listed: Value =
            serde_json::from_str(&self.host_of("onlooker").command("sessions", ReplyStyle::Json).text)
                .unwrap();
        let ids = listed["sessions"].as_array().unwrap().iter().map(|each| each["session"].as_str().unwrap());
        ids.filter(|id| id.starts_with("file-")).map(String::from).collect()
    }
}

/// A file with these lines, whose checksum holds.
fn sealed(lines: &[Value]) -> String {
    let (mut text, mut checksum) = (String::new(), Checksum::default());
    let header = r#"{"baton_export":1,"host":"pi","active_ms":1700000000000}"#.to_owned();
    let has_header = lines.first().is_some_and(Value::is_string);
    let written = lines.iter().map(|line| line.as_str().map_or(line.to_string(), String::from));
    for line in (!has_header).then_some(header).into_iter().chain(written) {
        checksum.add_line(line.as_bytes());
        text += &format!("{line}\n");
    }
    format!("{text}{}\n", json!({ "sha256": checksum.digits() }))
}

fn prompt(text: &str) -> Value {
    json!({ "text": text, "event": { "typed": { "manner": "prompt" } } })
}

/// A session `a` with a rule, a pin and two steps, in the middle of its second turn.
fn at_work() -> World {
    let mut world = World::new();
    world.say("a", "Never round a price. Fix the basket.");
    world.run("a", "pin Ask before deleting data.");
    world.session("a").user("Now the coupons.").bash("make coupons").gives("3 okapi coupons expired");
    world.session("a").edit("src/coupon.py").gives("Edited.");
    world
}

#[test]
fn taker_is_shown_what_the_file_brings_and_no_turn_starts() {
    let mut world = World::with_file(at_work().export("a"));
    world.host.situation.host.abilities.push(baton_guest::wit::Ability::Submit);

    let (reply, brief) = world.take_file("b");

    has(
        &reply,
        &[
            "2 turns of work in memory, last active 23 hours ago",
            "Ask before deleting",
            "Never round a price.",
        ],
    );
    has(
        &brief,
        &["came in a file", "**Wait for the user.**", "Ask before deleting", "Never round", "src/coupon.py"],
    );
    assert!(!world.host.effects.iter().any(|effect| matches!(effect, Effect::Submit(_) | Effect::Draft(_))));
    has(&world.run("b", "pin"), &["Every brief of this session", "Ask before deleting"]);
    has(&world.run("c", "pin --project"), &["Nothing is pinned"]);

    let id = world.file_sessions().remove(0);
    world.run("c", &format!("take --from {id}"));
    assert!(!world.host.effects.iter().any(|effect| matches!(effect, Effect::Submit(_) | Effect::Draft(_))));
}

#[test]
fn exporter_is_told_which_session_the_file_holds() {
    let reply = at_work().run("a", &format!("export --to {FILE}"));

    has(&reply, &["memory session a, just now", ": Never round a price."]);
}

#[test]
fn taken_file_is_recalled_listed_forgotten_and_handed_on_like_any_session() {
    let mut world = World::with_file(at_work().export("a"));
    world.take_file("b");
    world.say("b", "Always log the refunds.");
    let id = world.file_sessions().remove(0);

    has(&world.run("b", "recall okapi"), &["turn 2, tool result] #1", "from a file", "3 okapi coupons"]);
    has(&world.run("b", "recall --step 1"), &["make coupons", "3 okapi coupons"]);
    has(&world.run("b", "recall --turn 1"), &["Never round a price."]);
    has(&world.run("c", "recall okapi"), &["other work", "from a file"]);
    has(&world.run("c", "sessions"), &["memory session file-", "from a file", "Never round"]);
    has(&world.run("c", &format!("show {id}")), &["Never round", "Now the coupons."]);
    world.run("b", "forget fix the basket");
    let brief = world.hand_off("b");
    has(&brief, &["Ask before deleting", "[1 ✓] Never round", "[2] Now the coupons.", "[3 ✓] Always log"]);
    lacks(&brief, &["Fix the basket"]);

    let again = world.export("b");
    lacks(&again, &["Fix the basket", "/srv/store"]);
    let (_, brief) = World::with_file(again).take_file("z");
    has(&brief, &["Ask before deleting", "[1 ✓] Never round", "Now the coupons.", "[3 ✓] Always log"]);
}

#[test]
fn file_holds_the_sessions_that_this_one_continues() {
    let mut world = at_work();
    world.pass("a", "b");
    world.session("b").bash("make test").gives("12 zebra tests passed").agent("The coupons work.");
    world.say("b", "Prefer short names.");

    let mut taker = World::with_file(world.export("b"));
    let (_, brief) = taker.take_file("c");

    has(&brief, &["[1 ✓] Never round", "[2 ✓] Now the coupons.", "[3 ✓] Prefer short names."]);
    has(&taker.run("c", "recall --step 3"), &["12 zebra tests"]);
}

#[test]
fn taking_a_file_twice_adds_nothing_and_a_newer_export_is_a_session_of_its_own() {
    let mut exporter = at_work();
    let mut world = World::with_file(exporter.export("a"));
    world.take_file("b");
    world.run("b", "unpin 1");
    world.files().insert(FILE.into(), exporter.export("a").into());

    lacks(&world.take_file("b").1, &["Ask before deleting"]);
    has(&world.take_file("c").1, &["Ask before deleting"]);
    assert_eq!(world.file_sessions().len(), 1);

    exporter.say("a", "Keep the zebra.");
    world.files().insert(FILE.into(), exporter.export("a").into());
    has(&world.take_file("d").1, &["Keep the zebra."]);
    lacks(&world.take_file("b").1, &["Ask before deleting"]);
    assert_eq!(world.file_sessions().len(), 2);
}

#[test]
fn pruned_file_can_be_taken_again_and_stays_erased_for_who_took_it_before() {
    let mut world = World::with_file(at_work().export("a"));
    world.take_file("b");
    world.say("b", "Carry on.");
    let id = world.file_sessions().remove(0);

    world.run("b", &format!("prune {id}"));
    lacks(&world.stored(), &["okapi"]);
    has(&world.take_file("c").1, &["Never round"]);

    lacks(&world.hand_off("b"), &["Never round"]);
    has(&world.run("b", &format!("export --to {FILE}")), &["erased: 1 earlier session"]);
}

#[test]
fn files_session_is_kept_from_the_day_of_the_take_and_then_expires() {
    let mut world = World::with_file(VERSION_1);
    world.take_file("b");
    world.say("c", "Hello.");
    assert_eq!(world.file_sessions().len(), 1);

    world.host.now_ms += 32 * 86_400_000;
    world.run("c", "prune");

    lacks(&world.stored(), &["Never edit a migration"]);
    has(&world.take_file("d").1, &["Never edit a migration"]);
}

#[test]
fn peek_shows_the_file_and_stores_nothing() {
    let mut world = World::with_file(at_work().export("a"));

    let reply = world.run("b", &format!("take --file {FILE} --peek"));

    has(&reply, &["brings 2 turns", "Nothing was stored.", "<baton-brief", "/srv/store", "Never round"]);
    assert_eq!(world.stored(), "");
}

#[test]
fn with_remember_off_the_taker_is_told_that_the_file_is_stored() {
    let mut world = World::with_file(at_work().export("a"));
    world.run("b", "remember off");

    has(&world.take_file("b").0, &["Recording is off, but", "prune file-"]);
    has(&world.run("b", "recall okapi"), &["3 okapi coupons"]);
}

#[test]
fn message_that_spans_pieces_and_parts_arrives_whole() {
    let mut world = World::new();
    let output: String = (0..60_000).map(|row| format!("行 {row} of the stock list\n")).collect();
    world.session("a").user("List the stock.").bash("make stock").gives(&output).agent("Done.");

    let file = world.export("a");
    let mut taker = World::with_file(file.clone());
    taker.take_file("b");

    assert!(file.len() > 1 << 20 && file.contains(&json!(output).to_string()));
    assert!(taker.export("b").contains(&json!(output).to_string()));
}

#[test]
fn file_of_version_1_is_still_taken() {
    let mut world = World::with_file(VERSION_1);

    let (reply, brief) = world.take_file("b");

    has(
        &reply,
        &["3 turns of work in claude-code", "Ask before you drop a table.", "Never edit a migration"],
    );
    has(
        &brief,
        &["in /srv/store", "Ask before you drop a table.", "Todos (2 of 6 open)", "Branch: retry-backoff"],
    );
    has(&world.run("b", "recall --step 7"), &["/srv/store/migrations/0004_next_attempt.sql"]);
}
