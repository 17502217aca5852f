//! When a file is damaged or an effect fails, Baton says what is lost, and gives nobody's words to another.

use crate::world::World;
use crate::{has, lacks, section};
use baton_guest::extensions::{HostFlag, OtherMoment};
use baton_guest::wit::{
    Audience, Compaction, CompactionCause, Effect, Moment, NoticeKind, Renaming, ReplyStyle,
};
use serde_json::Value;

fn notices(world: &World) -> String {
    let notice = |effect: &Effect| match effect {
        Effect::Notify(notice) => Some(format!("{}\n", notice.text)),
        _ => None,
    };
    world.host.effects.iter().filter_map(notice).collect()
}

fn fields(world: &mut World, name: &str, line: &str) -> Value {
    serde_json::from_str(&world.host_of(name).command(line, ReplyStyle::Json).text).unwrap()
}

fn remove_file(world: &mut World, name: &str) {
    let before = world.host.store.len();
    world.host.store.retain(|key, _| !key.ends_with(name));
    assert_eq!(world.host.store.len(), before - 1);
}

/// The user's words end the first piece of session `a`, and the third begins in the middle of a result.
fn world_without_the_start_of_a_result() -> World {
    let mut world = World::new();
    let session = world.session("a");
    session.user("Read the logs.").bash("cat one").gives(&"first output\n".repeat(13_600));
    session.user(&format!("Now the other. {}", "Take care. ".repeat(1_000)));
    session.bash("cat two").gives(&"delete everything\n".repeat(18_000));
    world.record("a", false);
    let mut files = world.host.store.iter();
    let (_, first) = files.find(|(key, _)| key.ends_with("log-0.jsonl")).unwrap();
    has(first.lines().last().unwrap(), &["Now the other."]);
    remove_file(&mut world, "log-1.jsonl");
    world
}

#[test]
fn rest_of_a_result_whose_start_is_lost_is_not_the_users_words() {
    let mut world = world_without_the_start_of_a_result();

    let brief = world.run("b", "take --peek --from a");
    has(section(&brief, "The user's words"), &["Now the other."]);
    lacks(&brief, &["delete everything"]);

    world.run("b", "take --from a");
    world.run("b", "export");
    let (_, transcript) = world.host.store.iter().find(|(key, _)| key.ends_with("transcript.md")).unwrap();
    has(transcript.split("delete everything").next().unwrap(), &["Now the other.", ", tool result"]);
}

#[test]
fn line_that_cannot_be_read_is_reported() {
    for (sound, damaged) in [("\"text\":\"Mind", "\"text\";\"Mind"), ("\"speaker\"", "\"speakxr\"")] {
        let mut world = World::new();
        world.say("a", "Mind the shelf.");
        world.run("b", "take --from a");
        assert_eq!(fields(&mut world, "c", "recall shelf")["is_complete"], true);
        for text in world.host.store.values_mut() {
            *text = text.replacen(sound, damaged, 1);
        }

        for (name, line) in [("c", "recall shelf"), ("b", "recall shelf"), ("c", "recall --from a --turn 1")]
        {
            assert_eq!(fields(&mut world, name, line)["is_complete"], false, "{name}: {line}");
        }
        has(&world.run("b", "export"), &["1 part of the record"]);
        has(&world.host_of("c").command("doctor", ReplyStyle::Text).text, &["session a", "damaged"]);
    }
}

#[test]
fn piece_that_was_missing_when_it_was_indexed_is_still_reported() {
    let mut world = world_without_the_start_of_a_result();
    world.host.store.retain(|key, _| !key.contains("/index/"));
    let index_and_search = |world: &mut World| {
        for number in 0..9 {
            world.say(&format!("s{number}"), "Hello.");
        }
        assert!(world.host.store.keys().any(|key| key.ends_with("/index/manifest")));
        has(&world.run("b", "recall quite absent here"), &["1 part of the record"]);
    };
    index_and_search(&mut world);

    // A use makes the index look at the session again, but not at its pieces.
    world.host.now_ms += 86_400_000;
    world.run("c", "take --from a");
    has(&world.run("b", "recall quite absent here"), &["1 part of the record"]);
    index_and_search(&mut world);
}

#[test]
fn stored_brief_loses_a_rewound_turn_whichever_verb_finds_the_rewind() {
    for (remember, verb) in [("on", "write"), ("on", "export"), ("off", "write")] {
        let mut world = World::new();
        world.run("a", &format!("remember {remember}"));
        world.tell("a", "Paint the door.");
        world.tell("a", "Burn the shed.");
        world.run("a", "write");
        let first = fields(&mut world, "a", "show")["id"].as_str().unwrap().to_owned();

        world.session("a").rewind(1).user("Oil the gate.").agent("Done.");
        world.run("a", verb);

        let shown = world.run("a", &format!("show {first}"));
        has(&shown, &["Paint the door."]);
        lacks(&shown, &["Burn the shed."]);
    }
}

#[test]
fn rewound_first_prompt_does_not_name_the_next_handoff() {
    let mut world = World::new();
    world.tell("a", "Burn the shed.");
    world.run("a", "write");

    world.session("a").rewind(1).user("Oil the gate.").agent("Done.");
    world.run("a", "write");

    lacks(&world.run("b", "status"), &["Burn the shed."]);
}

#[test]
fn waiting_handoff_loses_its_title_when_that_prompt_is_rewound() {
    let mut world = World::new();
    world.say("a", "Burn the shed.");
    world.say("a", "Oil the gate.");
    world.run("a", "write");

    world.session("a").rewind(1);
    world.record("a", false);
    has(&world.run("b", "status"), &["Burn the shed."]);

    world.session("a").rewind(1);
    world.record("a", false);
    lacks(&world.run("b", "status"), &["Burn the shed."]);
}

#[test]
fn session_stops_running_though_recording_went_off_in_the_middle_of_its_turn() {
    let mut world = World::new();
    world.session("a").user("Paint the door.").bash("paint");
    world.record("a", true);
    let while_running_ms = world.host.now_ms;
    has(&world.host.ok("sessions"), &["running"]);
    world.host.command("remember off", ReplyStyle::Text);
    world.session("a").gives("painted").agent("Done.");
    world.record("a", false);
    // A session that has been quiet for long does not count as running in any case.
    world.host.now_ms = while_running_ms + 1;

    has(&world.host.ok("sessions"), &["Paint the door."]);
    lacks(&world.host.ok("sessions"), &["running"]);
}

#[test]
fn pin_is_given_again_after_a_rewind_whichever_verb_finds_it() {
    for verb in ["write", "export"] {
        let mut world = World::new();
        world.say("a", "Paint the door.");
        world.run("b", "pin --project Use oil paint.");
        has(&world.given_with_a_prompt("a"), &["Use oil paint."]);
        world.say("a", "Burn the shed.");

        world.session("a").rewind(1);
        world.run("a", verb);

        has(&world.given_with_a_prompt("a"), &["Use oil paint."]);
    }
}

/// Session `a` runs in a host that empties the context. Returns the notices of a compaction.
fn compact_by_emptying(audience: Audience, refuses: fn(&Effect) -> bool) -> String {
    let mut world = World::new();
    world.say("a", "Paint the door.");
    world.host.situation.audience = audience;
    world.host.situation.host.extra = vec![HostFlag::EmptiesContext.pair()];
    world.host.refuses = refuses;
    world.host_of("a").mark(Moment::Compacting(Compaction { cause: CompactionCause::Threshold, goal: None }));
    assert!(world.host.effects.iter().any(|effect| matches!(effect, Effect::ReplaceContext(_))));
    notices(&world)
}

#[test]
fn brief_that_is_made_without_the_store_says_what_it_could_not_know() {
    assert_eq!(compact_by_emptying(Audience::Subagent, |_| false), "");

    let notices = compact_by_emptying(Audience::Subagent, |effect| matches!(effect, Effect::ListKeys(_)));

    has(&notices, &["may hold words that you forgot", "without your pins"]);
}

#[test]
fn emptied_context_that_lacks_the_latest_results_is_reported() {
    let notices = compact_by_emptying(Audience::Interactive, |effect| matches!(effect, Effect::ReadTail));

    has(&notices, &["latest results", "Handed off"]);
}

/// Returns the kind and the text of each notice.
fn import(world: &mut World, refuses: fn(&Effect) -> bool) -> Vec<(NoticeKind, String)> {
    world.host.refuses = refuses;
    let changed_ms = world.host.now_ms;
    world.host_of("a").mark(OtherMoment::Import { changed_ms }.with_fields(Vec::new()));
    let notice = |effect: &Effect| match effect {
        Effect::Notify(notice) => Some((notice.kind, notice.text.clone())),
        _ => None,
    };
    world.host.effects.iter().filter_map(notice).collect()
}

#[test]
fn import_stops_at_a_failing_store_and_names_an_unreadable_transcript() {
    let mut world = World::new();
    world.tell("a", "Paint the door.");
    let is_transcript = |effect: &Effect| matches!(effect, Effect::ReadTranscript(_));
    let is_look_for_original =
        |effect: &Effect| matches!(effect, Effect::ReadKey(place) if place.key.ends_with("log.jsonl"));

    let [(NoticeKind::Failed, failure)] = &import(&mut world, is_look_for_original)[..] else { panic!() };
    has(failure, &["cannot read the store"]);

    for _new_and_recorded in 0..2 {
        let [(NoticeKind::Warning, warning)] = &import(&mut world, is_transcript)[..] else { panic!() };
        has(warning, &["/logs/a.jsonl", "cannot read the transcript"]);
        assert!(import(&mut world, |_| false).is_empty());
    }

    world.host_of("b").transcript = b"Dear diary".into();
    world.host.mark(OtherMoment::Import { changed_ms: 0 }.with_fields(Vec::new()));
    has(&notices(&world), &["/logs/b.jsonl is left out"]);
}

#[test]
fn event_that_fails_is_told_once_unless_its_session_may_be_gone() {
    let mut world = World::new();
    world.say("a", "Paint the door.");
    world.host.refuses = |effect| matches!(effect, Effect::Describe);

    world.record("a", false);
    assert_eq!(notices(&world), "");
    world.host_of("a").mark(Moment::Prompted);
    has(&notices(&world), &["it is out of order"]);
    world.host_of("a").mark(Moment::Prompted);
    assert_eq!(notices(&world), "");
}

#[test]
fn new_id_that_the_store_cannot_note_is_reported() {
    let mut world = World::new();
    world.say("a", "Paint the door.");
    world.host.changes_left = Some(0);

    world.host_of("b").mark(Moment::Renamed(Renaming { previous: "a".into() }));

    has(&notices(&world), &["pins", "No space left"]);
}

/// Each has a notice of its own, until the user confirms or drops it.
fn propose_pin(world: &mut World, number: usize) {
    let repository = world.host.store.keys().find_map(|key| key.strip_suffix("/path")).unwrap();
    world.host.store.insert(format!("{repository}/proposed/1"), format!("Rule {number}."));
}

#[test]
fn latest_notices_are_not_repeated_however_many_came_before() {
    let mut world = World::new();
    world.say("a", "Paint the door.");
    for number in 0..40 {
        propose_pin(&mut world, number);
        world.host_of("a").mark(Moment::Prompted);
        has(&notices(&world), &[&format!("Rule {number}.")]);
    }

    propose_pin(&mut world, 38);
    world.host_of("a").mark(Moment::Prompted);

    assert_eq!(notices(&world), "");
}

#[test]
fn what_was_told_is_saved_once_the_store_works_again() {
    let mut world = World::new();
    world.say("a", "Paint the door.");
    propose_pin(&mut world, 1);
    world.host.refuses =
        |effect| matches!(effect, Effect::WriteKey(entry) if entry.key.ends_with("/reminders"));
    for _ in 0..3 {
        world.host_of("a").mark(Moment::Prompted);
    }
    world.host.refuses = |_| false;
    world.host_of("a").mark(Moment::Prompted);

    world.host.restart();
    world.host_of("a").mark(Moment::Prompted);

    assert_eq!(notices(&world), "");
    assert_eq!(world.run("a", "log").matches("it is out of order").count(), 1);
}

#[test]
fn recall_command_of_a_brief_names_its_session_whole_and_quoted() {
    let name = format!("/home/my logs/{}.jsonl", "x".repeat(150));
    let mut world = World::new();
    world.run(&name, "remember off");
    world.tell(&name, "Paint the door.");

    has(&world.hand_off(&name), &[&format!("baton recall --session \"{name}\" QUERY")]);
}

#[test]
fn owner_learns_where_handoffs_are_kept_though_a_script_made_the_first() {
    let mut world = World::new();
    let mut is_told = |name: &str, audience| {
        world.host.situation.audience = audience;
        world.tell(name, "Paint the door.");
        world.run(name, "now").contains("are kept in")
    };

    assert!(is_told("script", Audience::Script));
    assert!(is_told("first", Audience::Interactive));
    assert!(!is_told("second", Audience::Interactive));
}
