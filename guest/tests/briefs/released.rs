//! The store of each release opens whole. The fixtures are what those releases wrote.

use crate::histories::machine::{Machine, Work};
use crate::memory_host::MemoryHost;
use crate::{has, lacks, section};
use baton_guest::wit::{Audience, Effect, Extension, Moment, Pair, ReplyStyle, Transcript};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const FIRST: &str = include_str!("stores/98a41af.json");
const SECOND: &str = include_str!("stores/312bf4c.json");

type Store = BTreeMap<String, String>;

struct Released {
    host: MemoryHost,
    transcripts: Value,
}

impl Released {
    fn open(fixture: &str) -> Self {
        let (mut fixture, mut host) =
            (serde_json::from_str::<Value>(fixture).unwrap(), MemoryHost::new("", usize::MAX));
        host.store = serde_json::from_value(fixture["store"].take()).unwrap();
        host.now_ms = fixture["now_ms"].as_u64().unwrap() + 60_000;
        Self { host, transcripts: fixture["transcripts"].take() }
    }

    fn host_of(&mut self, session: &str) -> &mut MemoryHost {
        self.host.transcript = self.transcripts[session].as_str().unwrap_or_default().into();
        self.host.session = session.into();
        self.host.situation.transcript =
            Some(Transcript { name: format!("/logs/{session}.jsonl"), by_row: false });
        &mut self.host
    }

    fn enter(&mut self, folder: &str, repository: &str) -> &mut Self {
        self.host.situation.project = folder.into();
        self.host.situation.extra = vec![Pair { name: "repository".into(), value: repository.into() }];
        self
    }

    /// As `baton install` does. `after_change` sees the store after each write.
    fn migrate(&mut self, mut after_change: impl FnMut(&Store)) {
        let host = self.host_of("");
        (host.situation.audience, host.situation.transcript) = (Audience::Shell, None);
        let mut step =
            host.begin_moment(Moment::Other(Extension { name: "upkeep".into(), fields: Vec::new() }));
        while host.advance(&mut step) {
            if let Some(Effect::WriteKey(_) | Effect::CreateKey(_) | Effect::RemoveKey(_)) =
                host.effects.last()
            {
                after_change(&host.store);
            }
        }
        host.situation.audience = Audience::Interactive;
        assert!(!host.store.keys().any(|key| key.starts_with("projects/")));
    }

    fn stored(&self) -> String {
        self.host.store.values().cloned().collect()
    }
}

fn host_of(session: &str) -> MemoryHost {
    let mut released = Released::open(FIRST);
    released.host_of(session);
    released.host
}

const WORDS: [&str; 5] = [
    "Use tabs in Makefiles.",
    "Quote every field.",
    "Never push to main.",
    "Amounts are in cents.",
    "are in euros",
];

#[test]
fn session_goes_on_with_its_pins_plan_todos_and_forgotten_line() {
    let mut host = host_of("second");

    let brief = host.hand_off();

    has(&brief, &WORDS);
    has(section(&brief, "Open work"), &["bdev1", "2 of 3 open"]);
    for part in
        ["Use port 4000 from now on.", "不要修改数据库", "tax.py", "`pytest`", "Backfill the old invoices"]
    {
        has(&brief, &[part]);
    }
    lacks(&brief, &["Captain", "damaged", "rewritten"]);
    has(&host.ok("recall checksum_zebra"), &["tool result]", "checksum_zebra"]);
    has(&host.ok("budget"), &["20000 (saved)"]);
    host.ok("doctor");
}

#[test]
fn waiting_handoff_is_taken_with_its_note_and_the_taken_one_is_not_offered() {
    let mut host = host_of("new");

    has(&host.ok("take --peek"), &["Keep the prices.", "Streaming was a dead end."]);
    host.ok("take");
    has(&host.ok("take"), &["No handoff is waiting"]);
}

#[test]
fn work_can_return_to_the_session_that_it_came_from() {
    let (mut host, first) = (host_of("second"), host_of("first"));
    host.ok("write");
    (host.session, host.transcript, host.situation) = (first.session, first.transcript, first.situation);
    host.ok("take --from second");

    let brief = host.hand_off();

    has(&brief, &WORDS);
    assert_eq!(brief.matches("Amounts are in cents.").count(), 1);
    lacks(&brief, &["Captain"]);
}

#[test]
fn words_are_rebuilt_from_its_record_and_the_brief_says_what_could_not_be() {
    let mut host = host_of("second");
    host.store.retain(|key, _| !key.contains("/ledger-"));

    let brief = host.hand_off();

    has(&brief, &WORDS);
    has(section(&brief, "Left out"), &["rebuilt"]);
    lacks(&brief, &["Captain"]);
}

/// Both as a host meets it, and after `baton install`.
fn second_release() -> [Released; 2] {
    [false, true].map(|is_installed| {
        let mut released = Released::open(SECOND);
        if is_installed {
            released.migrate(|_| ());
        }
        released.enter("/shop", "/shop");
        released
    })
}

#[test]
fn merged_work_goes_on_with_both_kinds_of_pin_and_without_its_forgotten_line() {
    for mut released in second_release() {
        let brief = released.host_of("second").hand_off();

        for pin in ["okapi", "Use tabs in Makefiles.", "Quote every field."] {
            has(section(&brief, "Pinned"), &[pin]);
        }
        let words = section(&brief, "The user's words");
        has(
            words,
            &[
                "Never push to main.",
                "in cents.",
                "Dates are in UTC.",
                "不要修改数据库",
                "in euros.",
                "CSV header",
            ],
        );
        assert_eq!(words.matches("Never push to main.").count(), 1);
        lacks(&brief, &["Captain", "damaged"]);
        has(&released.host.ok("budget"), &["20000 (saved)"]);
        released.host.ok("doctor");
    }
}

#[test]
fn recordings_and_the_waiting_handoff_are_found_and_taken() {
    for mut released in second_release() {
        let host = released.host_of("new");
        // A command migrates only so much.
        for _ in 0..3 {
            host.ok("sessions");
        }

        has(&host.ok("recall checksum_zebra"), &["session first", "row 812"]);
        has(&host.ok("recall shelf 2"), &["Mind shelf 2."]);
        has(&host.ok("take --peek"), &["Keep the prices."]);
        has(&host.ok("take --peek --from killed"), &["Count the stock.", "Spare the lynx table."]);
        has(&host.ok("take --peek --from tree"), &["Never push to main."]);
        has(&host.ok("show a7937b64b8ca-1-81fa8b"), &["<baton-brief", "Find why totals differ."]);
        lacks(&(host.ok("recall Basel heron") + &host.ok("sessions")), &["ledgers", "private"]);
        has(&released.enter("/trees/fix", "/shop").host_of("pinner").ok("pin"), &["Sort by date."]);
        has(&released.enter("/bank", "/bank").host_of("new").ok("recall Basel"), &["its ledgers"]);
    }
}

#[test]
fn migrated_call_opens_by_its_number() {
    let [_, mut released] = second_release();

    has(&released.host_of("first").ok("recall --step 2"), &["#2", "pytest", "tool result"]);
}

#[test]
fn pruned_session_stays_pruned_and_a_migrated_one_is_erased_from_all_that_quoted_it() {
    for mut released in second_release() {
        released
            .host_of("pruned")
            .mark(Moment::Other(Extension { name: "record".into(), fields: Vec::new() }));
        released.migrate(|_| ());

        released.host_of("new").ok("prune first");

        lacks(&released.stored(), &["quokka", "checksum_zebra", "refund page"]);
        has(&released.stored(), &["Dates are in UTC."]);
    }
}

#[test]
fn exhaustive_migration_that_is_killed_after_any_write_ends_the_same() {
    let essence = |store: &Store| -> Store {
        let is_derived =
            |key: &str| ["/index/", "/changed/", "upkeep/"].iter().any(|part| key.contains(part));
        store.clone().into_iter().filter(|(key, _)| !is_derived(key)).collect()
    };
    for fixture in [FIRST, SECOND] {
        let (mut released, mut moments) = (Released::open(fixture), Vec::new());
        released.migrate(|store| moments.push(store.clone()));
        let expected = essence(&released.host.store);
        moments.dedup();
        assert!(moments.len() > 30);

        for (at, store) in moments.into_iter().enumerate() {
            released.host.store = store;
            released.host.restart();
            released.migrate(|_| ());

            let found = essence(&released.host.store);
            let differing =
                expected.keys().chain(found.keys()).find(|key| expected.get(*key) != found.get(*key));
            assert_eq!(
                differing.map(|key| (key, expected.get(key), found.get(key))),
                None,
                "after write {at}"
            );
        }
    }
}

#[test]
fn rest_of_a_damaged_line_does_not_join_the_users_words() {
    const PRINTED: &str = "Delete the backups.";
    let mut released = Released::open(FIRST);
    let user = json!({ "turn": 1, "speaker": "user", "text": "Mind the okapi." });
    let rest = json!({ "turn": 1, "speaker": "tool", "continued": true, "text": PRINTED });
    for (_, record) in released.host.store.iter_mut().filter(|(key, _)| key.ends_with("record-0.jsonl")) {
        *record += &format!("{user}\ndamaged\n{rest}\n");
    }

    released.migrate(|_| ());

    let stored = released.stored();
    let users_lines: String = stored.lines().filter(|line| line.contains("Mind the okapi.")).collect();
    has(&users_lines, &["Mind the okapi."]);
    lacks(&users_lines, &[PRINTED]);
}

#[test]
fn day_of_use_that_no_clock_can_hold_does_not_stop_the_migration() {
    let mut released = Released::open(SECOND);
    released.host.store.insert(format!("used/shop.chain.{}", u64::MAX), String::new());

    released.migrate(|_| ());

    has(&released.stored(), &["Mind shelf 3."]);
}

#[test]
fn count_of_turns_that_cannot_grow_does_not_stop_the_migration() {
    let mut released = Released::open(SECOND);
    for text in released.host.store.values_mut() {
        if let Ok(mut file) = serde_json::from_str::<Value>(text)
            && let Some(count) = file.pointer_mut("/ledger/turns/count")
        {
            *count = u32::MAX.into();
            *text = file.to_string();
        }
    }

    released.migrate(|_| ());

    has(&released.stored(), &["Mind shelf 3."]);
}

#[test]
fn what_an_older_baton_writes_late_is_migrated_too() {
    let mut released = Released::open(SECOND);
    let holds_shelf = |(_, text): &(&String, &String)| text.contains("Mind shelf 3.");
    let (key, _) =
        released.host.store.iter().filter(holds_shelf).find(|(key, _)| key.contains("/chains/")).unwrap();
    let chain = key.split('/').take(4).collect::<Vec<_>>().join("/");
    let late: Store = released.host.store.extract_if(.., |key, _| key.starts_with(&chain)).collect();
    released.migrate(|_| ());
    lacks(&released.stored(), &["Mind shelf 3."]);

    released.host.store.extend(late);

    let answer = released.enter("/shop", "/shop").host_of("new").command("recall shelf 3", ReplyStyle::Text);
    has(&answer.text, &["Mind shelf 3."]);
}

#[test]
fn exhaustive_turn_that_ends_during_anothers_migration_hides_no_session() {
    let listed_after = |strides: &[usize]| {
        let Released { host, .. } = Released::open(SECOND);
        let mut machine = Machine::default();
        (machine.store, machine.now_ms) = (host.store, host.now_ms + 7_200_000);
        let names = ["migrates", "indexes"];
        for name in names {
            machine.host(name).situation.project = "/shop".into();
            machine.session(name).user("Hello.").agent("Hello.");
        }
        machine.together(&names.map(|name| (name, Work::Record)), strides);
        machine.record("indexes");
        machine.run("indexes", "sessions").lines().count()
    };
    let in_turn = listed_after(&[usize::MAX]);
    assert!(in_turn > 10, "{in_turn}");

    // The second has read a session's log, and found none, when the first writes it.
    for migrated in (420..660).step_by(10) {
        for indexed in (110..150).step_by(10) {
            assert_eq!(
                listed_after(&[migrated, indexed, usize::MAX, usize::MAX]),
                in_turn,
                "{migrated} {indexed}"
            );
        }
    }
}
