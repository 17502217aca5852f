//! The story fills the budget, and thins with age.

use crate::memory_host::MemoryHost;
use crate::session::{Session, asked};
use crate::{brief, has, lacks, section};
use serde_json::json;

fn long_session(turns: usize) -> Session {
    let mut session = Session::default();
    for turn in 1..=turns {
        session.user(&format!("Audit shelf {turn}.")).agent(&format!("Opening shelf {turn}:"));
        session.bash(&format!("./count --shelf {turn}"));
        session.gives(&format!(
            "{}shelf {turn} holds {} jars",
            "scanning the next row\n".repeat(30),
            turn * 7
        ));
        session.agent(&format!("Shelf {turn} is in order. {}", "Its labels match the list. ".repeat(4)));
    }
    session
}

#[test]
fn short_session_is_told_whole_and_in_order() {
    let mut session = asked("Find the leak.");
    session.call("Read", json!({ "file_path": "/shop/pool.py" })).gives("class Pool: the file's own text");
    session
        .call("Agent", json!({ "description": "Trace the sockets" }))
        .gives("Sockets stay open in `retry`.");
    session.bash("./sockets").gives("open: 412").agent("The retry path never closes its socket.");

    let brief = session.brief();

    let told = [
        "Turn 1",
        "Read pool.py",
        "Sockets stay open",
        "./sockets",
        "> open: 412",
        "never closes its socket",
    ];
    has(section(&brief, "The story"), &told);
    lacks(&brief, &["the file's own text"]);
}

#[test]
fn long_session_fills_each_budget() {
    let transcript = long_session(250).text();

    for budget in [8_000, 24_000, 60_000] {
        let width = brief(transcript.as_str(), budget).chars().count();
        assert!((budget * 9 / 10..=budget).contains(&width), "{width} of {budget}");
    }
}

#[test]
fn output_goes_first_and_a_turns_answer_last() {
    let brief = brief(long_session(40).text(), 10_000);

    has(
        section(&brief, "The story"),
        &["Shelf 2 is in order", "./count --shelf 40", "shelf 40 holds 280 jars"],
    );
    lacks(&brief, &["shelf 2 holds", "./count --shelf 2\n"]);
}

#[test]
fn finding_outlasts_the_small_talk_of_a_long_turn() {
    let finding = "The total is wrong because the coupon is applied after the tax has been rounded, \
                   so each basket with a coupon is off by up to one cent for every line in it.";
    let mut session = asked("Find the bug.");
    session.agent(finding).bash("ls").gives("src");
    for step in 0..60 {
        session.agent(&format!("Now I will look at step {step} of the checkout:")).bash("ls").gives("src");
    }

    let brief = brief(session.text(), 3_500);

    has(section(&brief, "The story"), &[finding, "step 58", "step 59"]);
    lacks(&brief, &["step 1 of"]);
}

#[test]
fn names_are_those_that_the_agent_used_and_that_stand_nowhere_else() {
    let mut session = asked("Read the review.");
    session
        .bash("./review")
        .gives(&format!("{{\"gravatar_id\": \"\"}}\n{}", "more of the review\n".repeat(400)));
    let input = json!({ "file_path": "/shop/retry.py", "content": "'\\tretry_count' = max_retries" });
    session.call("Write", input).gives("ok").agent("Done.");

    let brief = session.brief();

    has(section(&brief, "Names in play"), &["max_retries"]);
    lacks(section(&brief, "Names in play"), &["gravatar_id", "tretry_count", "retry.py"]);
}

#[test]
fn names_leave_out_members_domains_and_the_standard_library() {
    let source =
        "expect(post.draft).toBe(true); mail('ann@example.com'); load('data/prices.bin', parseTariff)";
    let mut session = asked("Test it.");
    session.call("Write", json!({ "file_path": "/shop/a.ts", "content": source })).gives("ok");

    let brief = session.brief();

    has(section(&brief, "Names in play"), &["\nprices.bin parseTariff\n"]);
}

#[test]
fn name_that_an_edit_removed_or_a_rewind_abandoned_is_not_in_play() {
    let write = |content: &str| json!({ "file_path": "/shop/a.py", "content": content });
    let mut session = asked("Write it.");
    session.call("Write", write("fetch_user(user_key)")).gives("ok");
    let rename = json!({ "file_path": "/shop/a.py", "old_string": "fetch_user(user_key)", "new_string": "load_user(user_key)" });
    session.call("Edit", rename).gives("ok").agent("Done.");
    session.user("Try a cache.").call("Write", write("cache_size = user_key")).gives("ok").agent("Done.");
    session.rewind(1).user("Leave it as it is.").agent("Left.");

    let brief = session.brief();

    has(section(&brief, "Names in play"), &["user_key", "load_user"]);
    lacks(&brief, &["fetch_user", "cache_size"]);
}

#[test]
fn exhaustive_ledger_stays_bounded_over_two_hundred_handoffs() {
    let (mut session, mut host) = (asked("Never push to main."), MemoryHost::new("", usize::MAX));
    host.ok("budget 2000");
    // Only a long log has a ledger beside it.
    for _ in 0..24 {
        session.bash("cat dump").gives(&format!("{}\n", "=".repeat(999)).repeat(100));
    }
    let mut sizes = Vec::new();
    for round in 1..=200 {
        let start = host.transcript.len().min(1) * session.rows.len();
        session.agent(&format!("Round {round}. {}", "All of its rows were checked. ".repeat(300)));
        session.user(&format!("Go on with round {round}."));
        host.transcript.extend(crate::session::lines(&session.rows[start..]).bytes());
        host.ok("now");
        let is_ledger = |key: &&String| key.ends_with("/ledger");
        sizes.push(host.store.keys().filter(is_ledger).map(|key| host.store[key].len()).sum::<usize>());
    }

    assert!(sizes[99] > 0 && sizes[199] < sizes[99] * 5 / 4, "{} and then {}", sizes[99], sizes[199]);
    has(&host.ok("show"), &["Never push to main."]);
}

#[test]
fn reports_that_begin_alike_are_all_told() {
    let report = |job: &str, ending: &str| {
        let summary = "The nightly export has run. ".repeat(15) + ending;
        format!("<task-notification><task-id>{job}</task-id><summary>{summary}</summary></task-notification>")
    };
    let mut session = asked("Start the exports.");
    session.agent("Started.").user(&report("b1", "It wrote 12 rows.")).agent("Noted.");
    session.user(&report("b1", "It wrote 99 rows.")).agent("Noted again.");

    has(&session.brief(), &["12 rows", "99 rows"]);
}

fn run_by_user(session: &mut Session, command: &str, output: &str, errors: &str) {
    session.user(&format!("<bash-input>{command}</bash-input>"));
    session.user(&format!("<bash-stdout>{output}</bash-stdout><bash-stderr>{errors}</bash-stderr>"));
}

#[test]
fn commands_that_the_user_ran_are_told_each_time_and_are_not_their_words() {
    let mut session = asked("Fix the tax.");
    session.agent("Done.");
    for (output, errors) in [("1 failed", "no such rate"), ("2 passed", ""), ("1 failed", "no such rate")] {
        run_by_user(&mut session, "make check", output, errors);
    }

    let brief = session.user("See to that.").brief();

    let story = section(&brief, "The story");
    assert_eq!(story.matches("Report from a command that the user ran:\n> $ make check\n").count(), 3);
    assert!(story.rfind("no such rate") > story.find("2 passed"), "{story}");
    lacks(story, &["bash-"]);
    lacks(section(&brief, "The user's words"), &["make check", "failed"]);
}

#[test]
fn answer_keeps_its_options_when_a_report_comes_between() {
    let mut session = asked("Pick a store.");
    session.agent("A) flat files\nB) a ring buffer\n\nWhich do you want?");
    run_by_user(&mut session, "df", "3% used", "");

    has(section(&session.user("B").brief(), "The user's words"), &["a ring buffer"]);
}

#[test]
fn report_that_was_both_fetched_and_announced_is_told_once() {
    let fetch = |session: &mut Session, report: &str| {
        let task = json!({ "task_id": "a9", "task_type": "local_agent", "status": "completed" });
        session
            .call("TaskOutput", json!({ "task_id": "a9" }))
            .gives(&format!("<output>\n{report}\n</output>"));
        session.with("toolUseResult", json!({ "task": task }));
    };
    let announce = |session: &mut Session, report: &str| {
        let parts = format!("<task-id>a9</task-id><summary>Agent done</summary><result>{report}</result>");
        session.user(&format!("<task-notification>{parts}</task-notification>"));
    };
    for rows in [1, 2_000] {
        let report = format!("Nine jars are cracked.\n{}That is all.", "This row is sound.\n".repeat(rows));
        for steps in [[fetch, announce], [announce, fetch]] {
            let mut session = asked("Check the jars.");
            steps.iter().for_each(|step| step(&mut session, &report));

            assert_eq!(session.brief().matches("Nine jars").count(), 1);
        }
    }
}

#[test]
fn call_is_told_and_recalled_with_its_flags() {
    let mut session = asked("Clear the shelf.");
    session.call("mcp__depot__clear", json!({ "shelf": "top", "force": true, "backup": false })).gives("ok");
    let mut host = MemoryHost::new(session.text(), usize::MAX);

    has(&host.hand_off(), &["mcp__depot__clear backup: false force: true shelf: top"]);
    has(&host.ok("recall force"), &["force: true"]);
}
