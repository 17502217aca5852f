//! Recall opens a step or a turn whole, in pages.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Effect, ReplyStyle};
use serde_json::{Value, json};

fn rows(count: usize) -> String {
    (0..count).map(|row| format!("row {row} of the export has the value {}\n", row * 7919)).collect()
}

/// The export is step 2.
fn exported(output: &str) -> World {
    let mut world = World::new();
    let session = world.session("a").user("Look at the export.").bash("ls").gives("export.csv");
    session.bash("./export --all").gives(output).bash("date").gives("Monday").agent("Seen.");
    world.record("a", false);
    world
}

fn fields(world: &mut World, line: &str) -> Value {
    serde_json::from_str(&world.host_of("a").command(line, ReplyStyle::Json).text).unwrap()
}

/// What the tools returned, joined from the pages that start at `first_page`.
fn results_on_pages(world: &mut World, address: &str, first_page: u64) -> String {
    let (pages, mut results) = (fields(world, address)["pages"].as_u64().unwrap(), String::new());
    for page in first_page..=pages {
        let line = format!("{address} --page {page}");
        let answer = world.run("a", &line);
        assert!(answer.encode_utf16().count() <= 8_000, "page {page} has {} bytes", answer.len());
        has(&answer, &[&format!("Page {page} of {pages}")]);
        assert_eq!(answer.contains(&format!("--page {}", page + 1)), page < pages);

        let fields = fields(world, &line);
        assert_eq!(fields["page"], page);
        let passages = fields["passages"].as_array().unwrap().iter();
        let returned = passages.filter(|passage| passage["speaker"] == "tool result");
        results.extend(returned.map(|passage| passage["text"].as_str().unwrap()));
    }
    results
}

#[test]
fn number_in_the_brief_opens_the_call_and_its_result() {
    let mut world = exported(&rows(900));
    let brief = world.hand_off("a");

    has(brief.lines().find(|line| line.starts_with('-') && line.contains("./export")).unwrap(), &["#2"]);
    has(&brief, &["#N"]);
    for line in ["recall --step 2", "recall --step #2"] {
        let answer = world.run("a", line);
        has(&answer, &["#2", "./export --all", "#2", "row 0 of", "Page 1 of", "--page 2"]);
        lacks(&answer, &["export.csv", "Monday", "Look at"]);
    }
    assert_eq!(fields(&mut world, "recall --step 2")["passages"][0]["step"], 2);
}

#[test]
fn pages_of_a_step_add_up_to_its_whole_result() {
    let (one_line, blank_lines) = ("é😀 word ".repeat(3_000) + "end", "a\n\n  b  \n".repeat(3_000) + "end");
    for output in [rows(900) + "end", rows(7_000) + "end", one_line, blank_lines] {
        assert!(results_on_pages(&mut exported(&output), "recall --step 2", 1) == output);
    }
}

#[test]
fn long_turn_opens_as_an_outline_and_is_whole_on_the_further_pages() {
    let output = rows(900) + "end";
    let mut world = exported(&output);

    let outline = world.run("a", "recall --turn 1");
    has(&outline, &["Look at the export.", "#1", "#2", "#3", "Seen.", "Page 1 of", "outline", "--page 2"]);
    assert!(results_on_pages(&mut world, "recall --turn 1", 2) == format!("export.csv{output}Monday"));
}

#[test]
fn short_turn_is_one_whole_page() {
    let answer = exported("3 rows").run("a", "recall --turn 1");

    has(&answer, &["Look at the export.", "3 rows", "Seen.", "Page 1 of 1"]);
    lacks(&answer, &["outline", "--page"]);
}

#[test]
fn search_gives_the_number_that_opens_a_result() {
    let mut world = exported("shard quokka is lost");

    has(&world.run("b", "recall quokka"), &["[turn 1, tool result] #2,", "quokka is lost"]);
    has(&world.run("b", "recall --from a --step 2"), &["./export --all", "quokka is lost"]);
}

#[test]
fn missing_step_or_page_and_flags_that_do_not_go_together_are_explained() {
    let mut world = exported("3 rows");

    for step in [0, 4, u32::MAX] {
        has(&world.run("a", &format!("recall --step {step}")), &[&format!("has no step #{step}.")]);
    }
    for (line, cause) in [
        ("--step 2 --page 2", "step #2 has 1 page"),
        ("--turn 1 --page 9", "turn 1 has 1 page"),
        ("--step 2 --page 0", "count from 1"),
        ("--step two", "`two` is not the number of a step"),
        ("--step #", "`#` is not the number of a step"),
        ("--step 2 --turn 1", "one of these"),
        ("--step 2 export", "one of these"),
        ("--page 2 export", "not with a search"),
        ("--step 2 --since 3d", "go with a search"),
        ("--turn 1 --until today", "go with a search"),
    ] {
        let answer = world.host_of("a").command(&format!("recall {line}"), ReplyStyle::Text);
        assert!(answer.failed, "{line}");
        has(&answer.text, &[cause]);
    }
}

#[test]
fn two_taken_sessions_that_share_a_number_are_both_shown_and_later_steps_count_on() {
    let mut world = World::new();
    for (name, colour) in [("left", "green"), ("right", "amber")] {
        world.session(name).user("Check the light.").bash("./light").gives(colour).agent("Checked.");
        world.pass(name, "a");
    }
    world.session("a").user("And now?").bash("./light").gives("crimson").agent("Checked.");
    world.record("a", false);

    let shared = world.run("a", "recall --step 1");
    has(&shared, &["#1, session left", "green", "#1, session right", "amber"]);
    lacks(&shared, &["crimson"]);
    has(&world.run("a", "recall --step 2"), &["#2, this session", "crimson"]);
}

#[test]
fn nothing_rewound_forgotten_or_secret_is_on_any_page() {
    let mut world = World::new();
    let session = world.session("a").user("Show the settings. Greet me as Captain.");
    session.bash("./settings").gives(&(rows(400) + "PASSWORD=q8Zr2LmX7vKp4TnB9wYc")).agent("Shown.");
    session.user("Empty the table.").bash("./empty").gives("812 invoices erased").agent("Emptied.");
    world.record("a", false);
    world.session("a").rewind(1);
    world.record("a", false);
    world.run("a", "forget Greet me as Captain");

    let mut told = String::new();
    for (asker, from) in [("a", ""), ("b", "--from a")] {
        for address in ["--step 1", "--step 2", "--turn 1", "--turn 2"] {
            for page in 1..6 {
                let line = format!("recall {from} {address} --page {page}");
                told += &world.host_of(asker).command(&line, ReplyStyle::Text).text;
            }
        }
    }
    has(&told, &["PASSWORD=[redacted]", "has no step #2", "Show the settings."]);
    lacks(&told, &["q8Zr2", "Captain", "./empty", "812 invoices"]);
}

#[test]
fn step_that_ran_while_recording_was_off_opens_only_in_its_own_session() {
    let mut world = World::new();
    world.say("a", "Start.");
    world.run("a", "remember off");
    world.session("a").user("Look.").bash("./payroll").gives("Ann earns 812").agent("Seen.");
    world.hand_off("a");

    has(&world.run("a", "recall --step 1"), &["Ann earns 812"]);
    lacks(&world.run("b", "recall --from a --step 1"), &["payroll", "812"]);
}

#[test]
fn page_that_the_agent_opened_is_not_recorded_again() {
    let mut world = exported("shard quokka is lost");
    let page = world.run("a", "recall --step 2");
    world.session("a").user("Look again.").call("mcp__other__proxy", json!({})).gives(&page).agent("Seen.");
    world.record("a", false);

    assert_eq!(world.run("a", "recall quokka").matches("quokka is lost").count(), 1);
}

#[test]
fn step_of_a_long_session_opens_in_few_reads() {
    let (mut world, output) = (World::new(), rows(1_500));
    world.session("a").user("Export every shard.");
    for shard in 1..=60 {
        world.session("a").bash(&format!("./export shard-{shard}")).gives(&output);
    }
    world.record("a", false);

    has(&world.run("a", "recall --step 31"), &["./export shard-31"]);
    let is_piece = |effect: &&Effect| matches!(effect, Effect::ReadKey(place) if place.key.contains("/log"));
    let reads = world.host.effects.iter().filter(is_piece).count();
    assert!(reads <= 5, "{reads}");
}

#[test]
fn taker_that_had_steps_of_its_own_is_told_of_a_shared_number() {
    let mut world = exported(&rows(900));
    world
        .session("b")
        .user("Look around.")
        .bash("pwd")
        .gives("/shop")
        .bash("whoami")
        .gives("ann")
        .agent("Seen.");
    world.record("b", false);
    world.run("b", "take --from a");

    has(&world.run("b", "recall --step 2"), &["2 sessions have a step of this number"]);
    lacks(&world.run("b", "recall --step 3"), &["sessions have a step"]);
}

#[test]
fn brief_of_a_takers_transcript_numbers_its_steps_as_recall_does() {
    let mut world = exported(&rows(900));
    world.run("b", "take --from a");
    world.session("b").user("Once more.").bash("./export --new").gives(&rows(900)).agent("Seen.");

    for verb in ["brief", "review"] {
        let brief = world.run("b", verb);
        has(&brief, &["#4 Bash ./export --new"]);
        lacks(&brief, &["Summary of what came before"]);
    }
    world.record("b", false);
    has(&world.run("b", "recall --step 4"), &["./export --new"]);
}
