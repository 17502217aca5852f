//! What a brief keeps of the user's words.

use crate::memory_host::MemoryHost;
use crate::session::{Session, asked};
use crate::{brief, has, lacks, section};
use serde_json::json;

const WORDS: &str = "The user's words";

#[test]
fn early_rule_and_pin_survive_fifty_handoffs_of_thirty_prompts() {
    let mut session = asked("Never push to main.");
    let mut host = MemoryHost::new(session.agent("Understood.").text(), usize::MAX);
    host.ok("pin Prices are in cents.");
    host.ok("budget 10000");

    for _ in 0..50 {
        host.transcript = session.chores(30).text().into();
        let brief = host.hand_off();

        let brief = &brief[brief.find("<baton-brief").unwrap()..];
        has(brief, &["Prices are in cents.", "Never push to main."]);
        assert!(brief.chars().count() <= 10_000);
    }
}

#[test]
fn reversed_rule_is_never_shown_alone() {
    let (rule, reversal) = ("Always indent with tabs.", "Tabs turned out badly, so spaces it is.");
    let mut session = Session::default();
    session.chores(5).user(rule).agent("Yes.").chores(150).user(reversal).agent("Yes.").chores(150);

    let briefs = (2_000..12_000).step_by(500).map(|budget| brief(session.text(), budget));
    let with_rule: Vec<_> = briefs.filter(|brief| brief.contains(rule)).collect();

    assert!(with_rule.len() >= 18, "{}", with_rule.len());
    with_rule.iter().for_each(|brief| has(brief, &[rule, reversal]));
}

#[test]
fn rules_without_a_keyword_or_in_other_languages_are_kept_under_pressure() {
    let rules = [
        "The staging database belongs to the finance team.",
        "数据库迁移文件由运维团队负责，别动。",
        "コミットメッセージは日本語で書いてください。",
        "پیام‌های خطا را به فارسی بنویس.",
    ];
    let mut session = Session::default();
    for rule in rules {
        session.chores(100).user(rule).agent("Noted.");
    }

    let brief = brief(session.chores(100).text(), 6_000);

    has(&brief, &rules);
    has(section(&brief, "Left out"), &["of the user's messages"]);
}

#[test]
fn typed_list_of_ids_or_amounts_arrives_whole_in_a_full_brief() {
    let ids = (0..10).map(|n| format!("ORD-{}", 48_213 + 37 * n));
    let amounts = (0..10).map(|n| format!("{}.50 EUR", 120 + 15 * (n % 8)));
    for list in [ids.collect::<Vec<_>>(), amounts.collect()] {
        let mut session = Session::default();
        for n in 0..12 {
            let frames = ('a'..='z').map(|name| format!("    at {name}{name}{name}.run({name}.js:{n}:1);\n"));
            session.user(&format!("Look at trace {n}:\n{}", frames.collect::<String>()));
            session.agent(&format!("Trace {n} shows nothing. ").repeat(40));
        }
        session.user(&format!("Refund these:\n{}", list.join("\n")));

        let quoted = format!("Refund these:\n> {}\n", list.join("\n> "));
        has(&brief(session.text(), 6_000), &[&quoted]);
        has(&brief(session.agent("Done.").chores(2).text(), 6_000), &[&quoted]);
    }
}

#[test]
fn rules_around_a_long_pasted_log_stay_and_the_cut_is_marked() {
    let log: String = (0..800)
        .map(|n| format!("2026-03-07T10:00:{:02}Z INFO worker[{n}] job={n} took=12ms status=ok\n", n % 60))
        .collect();
    let prompt = format!("Do not restart the queue.\n{log}And leave the cron table alone.");
    assert!(prompt.len() > 50_000);

    let brief = brief(asked(&prompt).agent("Read.").chores(3).text(), 4_000);

    has(&brief, &["Do not restart the queue.", "[…]", "And leave the cron table alone."]);
}

#[test]
fn rule_between_two_logs_and_a_numbered_list_of_requirements_are_no_paste() {
    let log: String =
        (0..60).map(|n| format!("10:00:{n:02} INFO worker[{n}] job={n} took=12ms status=ok\n")).collect();
    let columns = ('a'..='z')
        .map(|c| format!("Requirement {}: column {c} is written out {}.\n", c as u8, "in full ".repeat(15)));
    let columns: Vec<String> = columns.collect();

    let brief = asked(&format!("{log}Never restart the worker.\n{log}")).user(&columns.concat()).brief();

    has(&brief, &["Never restart the worker.", columns[12].trim()]);
}

#[test]
fn permission_follows_the_rule_that_it_lifts_however_common_their_word() {
    let mut session = asked("Do not write tests.");
    session.agent("Yes.").user("Tests are welcome now.").agent("Yes.");
    for number in 0..60 {
        session.user(&format!("Run the tests of module {number} again.")).agent("Done.").chores(2);
    }

    has(&brief(session.text(), 3_000), &["Do not write tests.", "Tests are welcome now."]);
}

#[test]
fn short_answers_keep_their_questions() {
    let mut session = asked("Tidy up.");
    session.agent("Should I force-push? Let me know.").user("yes");
    session
        .agent("Which first?\n1. The basket\n2. The tax")
        .user("2")
        .agent("Delete the logs too?")
        .user("yes");

    has(
        &session.brief(),
        &["force-push?”] yes", "“Which first? 1. The basket 2. The tax”] 2", "logs too?”] yes"],
    );
}

#[test]
fn prompt_typed_mid_turn_is_kept_and_a_withdrawn_one_is_not() {
    let mut session = asked("Run the import.");
    session.bash("./import").queue("enqueue", "Skip the archive.").queue("remove", "Skip the archive.");
    session.queue("enqueue", "Drop the tables.").queue("popAll", "Drop the tables.").gives("done");

    let brief = session.brief();

    has(&brief, &["Run the import.", "mid-turn] Skip the archive."]);
    lacks(&brief, &["Drop the tables."]);
}

#[test]
fn prompts_that_a_rewind_abandoned_are_not_shown() {
    let mut session = asked("Add a cache.");
    let fork = session.agent("Added.").leaf.clone();
    session.user("Move it to Redis.").agent("Moved.").leaf = fork;

    let brief = session.user("Keep it in memory.").agent("Kept.").brief();

    has(&brief, &["Add a cache.", "Keep it in memory."]);
    lacks(&brief, &["Redis", "Moved."]);
}

#[test]
fn words_before_a_dangling_compaction_are_read_and_its_summary_is_not_the_users() {
    let mut session = asked("Never touch the ledger table.");
    session.agent("Understood.").leaf = None;
    session.row(json!({ "type": "system", "subtype": "compact_boundary", "logicalParentUuid": "gone" }));
    session.user("The user asked for a teapot.").with("isCompactSummary", json!(true));
    session.leaf = Some("gone".into());

    let brief = session.user("Add the refund page.").brief();

    has(section(&brief, WORDS), &["Never touch the ledger table.", "Add the refund page."]);
    lacks(section(&brief, WORDS), &["teapot"]);
}

#[test]
fn earlier_brief_is_passed_on_but_not_as_the_users_words() {
    let earlier = asked("Never touch the ledger table.").agent("Understood.").brief();

    let brief = asked(&earlier).user("Add the refund page.").brief();

    lacks(section(&brief, WORDS), &["ledger table"]);
    has(section(&brief, "Summary of what came before"), &["Never touch the ledger table."]);
    assert_eq!(brief.matches("</baton-brief>").count(), 1);
}

#[test]
fn answers_refusals_and_command_arguments_are_the_users_words() {
    let mut session =
        asked("<command-name>/review</command-name><command-args>only the tax code</command-args>");
    session.call("AskUserQuestion", json!({ "questions": [{ "question": "Which currency?" }] }));
    session.gives("Answered").with("toolUseResult", json!({ "answers": { "Which currency?": "Euros" } }));
    session.bash("rm -r cache");
    session.fails("The user doesn't want to proceed. To tell you how, the user said:\nKeep the cache warm.");

    has(
        section(&session.brief(), WORDS),
        &["/review only the tax code", "Which currency?", "Euros", "rm -r cache", "Keep the cache warm."],
    );
}

#[test]
fn what_the_host_put_under_the_users_role_is_left_out() {
    let mut session = asked("<system-reminder>Mind the teapot.</system-reminder>Fix the basket.");
    session.user("Load the teapot skill.").with("isMeta", json!(true));
    session.user("<local-command-stdout>teapot</local-command-stdout>");
    session.user("A subagent's teapot.").with("isSidechain", json!(true));

    let brief = session.brief();

    has(&brief, &["[1] Fix the basket."]);
    lacks(&brief, &["teapot"]);
}

#[test]
fn short_session_gives_a_short_brief() {
    let brief = asked("What does the basket do?").agent("It adds up prices.").brief();

    has(&brief, &["Wait for the user", "What does the basket do?", "It adds up prices."]);
    assert!(brief.len() < 800, "{brief}");
}

#[test]
fn typed_rules_that_look_like_code_are_all_kept_where_there_is_room() {
    for (before, after) in [("    ", ""), ("> ", ""), ("", ";")] {
        let rule = |number| format!("Shelf {number} takes no parcel over {} kilos", number + 7);
        let rules: Vec<String> = (0..40).map(rule).collect();
        let lines: String = rules.iter().map(|rule| format!("{before}{rule}{after}\n")).collect();
        let mut session = Session::default();
        session.user(&format!("These hold from now on:\n{lines}")).agent("Noted.").chores(3);

        has(&brief(session.text(), 24_000), &rules.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn middle_of_a_long_queued_prompt_is_in_the_record() {
    let padding = "The rows of the archive are in no particular order. ".repeat(600);
    let prompt = format!("{padding}Spare the okapi table. {padding}");
    let mut session = Session::default();
    session.user("Run the import.").bash("./import").queue("enqueue", &prompt).gives("done");
    session.queue("remove", "").agent("Imported.");
    let mut host = MemoryHost::new(session.text(), usize::MAX);

    host.hand_off();

    has(&host.ok("recall okapi"), &["user", "Spare the okapi table."]);
}
