//! What is derived stays small and sound, what has expired goes, and no turn pays for the size of the store.

use crate::histories::machine::{Machine, Work};
use crate::world::World;
use crate::{has, lacks};
use baton_guest::wit::{Moment, ReplyStyle};

const DAY_MS: u64 = 86_400_000;

fn shelves(count: usize) -> World {
    let mut world = World::new();
    (0..count).for_each(|number| world.say(&format!("s{number}"), &format!("Mind shelf k{number}k.")));
    world
}

#[test]
fn writers_that_end_a_turn_together_leave_one_index() {
    let index_bytes = |strides: &[usize]| {
        let mut machine = Machine::default();
        for round in 0..6 {
            machine.now_ms += DAY_MS;
            let names: Vec<String> = (0..8).map(|writer| format!("s{round}-{writer}")).collect();
            for name in &names {
                let words: String = (0..200).map(|word| format!("w{word}{name} ")).collect();
                machine.session(name).user(&words).agent("Understood.");
            }
            let works: Vec<_> = names.iter().map(|name| (name.as_str(), Work::Record)).collect();
            machine.together(&works, strides);
        }
        let index = machine.store.iter().filter(|(key, _)| key.contains("/index/"));
        index.map(|(_, text)| text.len()).sum::<usize>()
    };

    let (together, in_turn) = (index_bytes(&[1, 3, 7]), index_bytes(&[100_000]));

    assert!(together > 0 && together < in_turn * 3 / 2, "{together} against {in_turn}");
}

#[test]
fn next_days_turn_list_and_search_ask_for_no_more_in_a_store_ten_times_the_size() {
    let effects = |sessions| {
        let mut world = shelves(sessions);
        world.host.now_ms += DAY_MS;
        world.say("early", "Hello.");
        world.host.restart();
        let mut counts = Vec::new();
        world.host_of("new").mark(Moment::Prompted);
        counts.push(world.host.effects.len());
        world.say("new", "Hello.");
        counts.push(world.host.effects.len());
        for line in ["sessions", "recall k7k"] {
            world.run("new", line);
            counts.push(world.host.effects.len());
        }
        counts
    };

    let (small, large) = (effects(30), effects(300));

    assert!(small.iter().zip(&large).all(|(small, large)| *large <= small * 3 / 2), "{small:?} {large:?}");
}

#[test]
fn lost_file_of_the_index_loses_no_answer_and_doctor_names_it() {
    let mut world = shelves(24);
    let sound = world.host.store.clone();
    let files: Vec<&String> = sound.keys().filter(|key| key.contains("/index/")).collect();
    let mut named = 0;

    for file in &files {
        world.host.store = sound.clone();
        world.host.store.insert(file.to_string(), String::new());
        let damaged = world.host.store.clone();
        for number in [0, 11, 23] {
            has(&world.run("new", &format!("recall k{number}k")), &[&format!("Mind shelf k{number}k.")]);
        }
        world.host.store = damaged;
        named +=
            usize::from(world.host.command("doctor", ReplyStyle::Text).text.contains("index was damaged"));
        world.run("new", "doctor");
    }

    // The cards of the latest sessions are only a cache.
    assert!(files.len() >= 4 && named == files.len() - 1, "{named} of {files:?}");
}

#[test]
fn expired_session_is_out_of_sight_at_once_unless_it_is_retained() {
    let mut world = shelves(1);
    world.host.now_ms += 32 * DAY_MS;

    lacks(&(world.run("new", "recall shelf") + &world.run("new", "sessions")), &["k0k"]);
    world.run("new", "retain forever");
    has(&world.run("new", "recall shelf"), &["k0k"]);
}

#[test]
fn turn_under_a_clock_that_is_years_ahead_erases_nothing() {
    let mut world = shelves(1);

    world.host.now_ms += 3_000 * DAY_MS;
    world.say("ahead", "Hello.");
    world.host.now_ms -= 2_999 * DAY_MS;
    world.say("back", "Hello.");

    has(&world.run("new", "recall shelf"), &["k0k"]);
}

#[test]
fn doctor_finds_a_session_that_the_index_has_never_heard_of() {
    let mut world = shelves(9);
    world.host.store.retain(|key, _| !key.contains("/changed/"));
    lacks(&world.run("new", "recall k8k"), &["Mind shelf k8k."]);

    has(&world.host_of("new").command("doctor", ReplyStyle::Text).text, &["index was damaged"]);

    world.say("new", "Hello.");
    has(&world.run("new", "recall k8k"), &["Mind shelf k8k."]);
}

#[test]
fn list_gives_the_latest_twenty_once_each_and_says_whether_there_are_others() {
    let mut world = World::new();
    let say = |world: &mut World, number: usize| {
        world.host.now_ms += DAY_MS / 24;
        world.say(&format!("s{number}"), &format!("Mind shelf k{number}k."));
    };
    (0..20).for_each(|number| say(&mut world, number));
    lacks(&world.run("new", "sessions"), &["earlier ones"]);

    (20..60).chain([3, 55, 4]).for_each(|number| say(&mut world, number));
    let list = world.run("new", "sessions");

    let shown: Vec<usize> = list.lines().filter_map(|line| line.rsplit('k').nth(1)?.parse().ok()).collect();
    let latest: Vec<usize> = [4, 55, 3].into_iter().chain((42..60).rev().filter(|n| *n != 55)).collect();
    assert_eq!(shown, latest, "{list}");
    has(&list, &["and earlier ones"]);
}

#[test]
fn id_is_as_long_as_it_takes_to_tell_it_from_one_that_the_list_leaves_out() {
    let mut world = World::new();
    world.say("0123456789-older-twin", "Hello.");
    for number in 0..30 {
        world.host.now_ms += DAY_MS / 24;
        world.say(&format!("s{number}"), "Hello.");
    }
    world.say("0123456789-newer-twin", "Hello.");
    world.say("abcdefghij-only-child", "Hello.");

    let list = world.run("new", "sessions");

    has(&list, &["session abcdefg,", "session 0123456789-n,"]);
    lacks(&list, &["0123456789-o"]);
}
