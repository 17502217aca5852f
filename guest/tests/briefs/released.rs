//! A store that the first release wrote opens whole.

use crate::memory_host::MemoryHost;
use crate::{has, lacks, section};
use baton_guest::wit::Transcript;
use serde_json::Value;

fn host_of(session: &str) -> MemoryHost {
    let fixture: Value = serde_json::from_str(include_str!("stores/98a41af.json")).unwrap();
    let mut host = MemoryHost::new(fixture["transcripts"][session].as_str().unwrap_or_default(), usize::MAX);
    host.store = serde_json::from_value(fixture["store"].clone()).unwrap();
    (host.session, host.now_ms) = (session.into(), fixture["now_ms"].as_u64().unwrap() + 60_000);
    host.situation.transcript = Some(Transcript { name: format!("/logs/{session}.jsonl"), by_row: false });
    host
}

const WORDS: [&str; 5] = [
    "Use tabs in Makefiles.",
    "Quote every field.",
    "Never push to main.",
    "Amounts are in cents.",
    "are in euros",
];

#[test]
fn chain_goes_on_with_its_pins_plan_todos_and_forgotten_line() {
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
