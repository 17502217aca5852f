//! Files that are refused, and sessions that are.

use super::{FILE, VERSION_1, at_work, prompt, sealed};
use crate::world::World;
use crate::{has, lacks};
use baton_guest::extensions::{HostFlag, pair};
use baton_guest::wit::{Audience, ReplyStyle};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

const TAKE: &str = "take --file work.baton";

#[test]
fn unsound_file_is_refused_with_the_cause_and_changes_nothing() {
    let without_last_line = &VERSION_1[..VERSION_1.trim_end().rfind('\n').unwrap()];
    let pins: Vec<_> = (0..51).map(|number| json!({ "pin": format!("Rule {number}.") })).collect();
    let cases = [
        (String::new(), "is empty"),
        ("# Notes\n".into(), "is not an export of Baton's"),
        (
            at_work().session("a").text(),
            "is a transcript, and not an export: `baton export work.baton --to FILE`",
        ),
        (VERSION_1.replacen(":1,", ":2,", 1), "is from a newer Baton"),
        ("{\"baton_export\":12 anything".into(), "it has version 12, and this one reads 1. Upgrade"),
        (VERSION_1.replacen(":1,", ":0,", 1), "is damaged: its first line"),
        (VERSION_1.replacen("Never edit", "Always edit", 1), "is damaged: it does not match its checksum"),
        (without_last_line.into(), "is damaged: it is cut short"),
        (VERSION_1[..100].into(), "is damaged: line 2 is cut short"),
        (VERSION_1.repeat(2), "has text after its end: delete what follows"),
        (sealed(&[json!({ "pin": "Only this." })]), "holds no conversation"),
        (sealed(&[prompt("Hi."), json!({ "event": { "restored": "{}" } })]), "line 3 cannot be read"),
        (
            sealed(&[prompt("Hi."), json!({ "event": { "rewound": { "to_turn": 9 } } })]),
            "line 3 cannot be read",
        ),
        (sealed(&pins), "is too large: the limit is 50 pins"),
        (sealed(&[json!({ "pin": "word ".repeat(401) })]), "of 2000 characters each"),
        (sealed(&vec![prompt("Hi."); 20_001]), "is too large: the limit is 20000 turns"),
        (format!("{without_last_line}\n{}", "x".repeat(33 << 20)), "the limit of one message is 32 MiB"),
    ];
    for (file, cause) in cases {
        let mut world = World::with_file(file);

        has(&world.refusal("b", TAKE), &["The file work.baton ", cause]);

        assert_eq!(world.stored(), "", "{cause}");
    }
    has(&World::new().refusal("b", TAKE), &["work.baton does not exist"]);
    has(&World::new().refusal("b", &format!("{TAKE} --last")), &["only one of"]);
}

#[test]
fn other_line_ends_and_a_byte_order_mark_are_no_damage() {
    let mut world = World::with_file(VERSION_1);
    let crlf = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let padded = [format!("\n{VERSION_1}\n"), format!("\u{feff}\r\n{VERSION_1}")];
    for file in [VERSION_1.into(), crlf, VERSION_1.trim_end().into()].into_iter().chain(padded) {
        world.files().insert(FILE.into(), file.into());

        has(&world.take_file("b").1, &["Never edit a migration"]);
    }
    assert_eq!(world.file_sessions().len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_damage_is_refused_and_changes_nothing(kind in 0..5, at: Index, other: Index, bit in 0..8u8) {
        let mut bytes = VERSION_1.trim_end().as_bytes().to_vec();
        let mut lines: Vec<&str> = VERSION_1.lines().collect();
        let (byte, line, count) = (at.index(bytes.len()), at.index(lines.len()), lines.len());
        match kind {
            0 => bytes[byte] ^= 1u8 << bit,
            1 => bytes.truncate(byte),
            2 => drop(lines.remove(line)),
            3 => lines.insert(line, lines[other.index(count)]),
            _ => lines.swap(line, (line + 1 + other.index(count - 1)) % count),
        }
        let mut world = World::with_file(if kind < 2 { bytes } else { lines.join("\n").into() });

        let answer = world.host_of("b").command(TAKE, ReplyStyle::Text);

        prop_assert!(answer.failed && answer.text.starts_with("The file work.baton "), "{}", answer.text);
        prop_assert_eq!(world.stored(), "");
    }
}

#[test]
fn take_that_fails_at_any_write_can_be_given_again() {
    for changes in 0.. {
        let mut world = World::with_file(VERSION_1);
        world.host.changes_left = Some(changes);
        if !world.host_of("b").command(TAKE, ReplyStyle::Text).failed {
            return assert!(changes > 3);
        }
        world.host.changes_left = None;

        has(&world.take_file("b").1, &["Ask before you drop a table.", "Never edit a migration"]);
        assert_eq!(world.file_sessions().len(), 1);
    }
}

#[test]
fn export_replaces_only_an_export() {
    let mut world = at_work();
    world.files().insert(FILE.into(), "# Notes\n".into());

    has(&world.refusal("a", &format!("export --to {FILE}")), &["exists, and is not an export"]);
    assert_eq!(world.files()[FILE], b"# Notes\n");

    world.files().insert(FILE.into(), VERSION_1.into());
    has(&world.run("a", &format!("export --to {FILE}")), &["replaces an earlier export"]);
    has(&String::from_utf8_lossy(&world.files()[FILE]), &["Never round"]);
    lacks(&world.run("a", "export --to new.baton"), &["replaces", "now on record"]);
}

#[test]
fn export_that_could_not_be_taken_is_refused() {
    let mut world = at_work();
    world.say("b", "Keep the zebra.");
    for number in 0..50 {
        world.run("b", &format!("pin Rule {number} holds."));
    }
    world.pass("a", "b");

    has(&world.refusal("b", &format!("export --to {FILE}")), &["too large to take: the limit is 50 pins"]);
    assert!(world.files().is_empty());
}

#[test]
fn pruned_or_empty_session_is_not_exported() {
    let mut world = World::new();
    world.say("a", "Keep the zebra.");
    world.run("a", "prune a");

    has(&world.refusal("a", &format!("export --to {FILE}")), &["was pruned"]);
    has(&world.refusal("b", &format!("export --to {FILE}")), &["empty"]);
    assert!(world.files().is_empty());
}

#[test]
fn gateway_and_application_can_neither_write_nor_take_a_file() {
    for (audience, environment) in
        [(Audience::Gateway, vec![]), (Audience::Script, vec![pair("BATON_SCOPE", "team")])]
    {
        let mut world = World::with_file(VERSION_1);
        (world.host.situation.audience, world.host.situation.environment) = (audience, environment);
        world.tell("a", "Keep the zebra.");

        for line in ["export --to new.baton", TAKE, &format!("{TAKE} --peek")] {
            has(&world.refusal("a", line), &["can neither write nor take a file"]);
        }
        assert_eq!(world.files().len(), 1);
    }
}

#[test]
fn agents_shell_may_only_peek() {
    let mut world = World::with_file(VERSION_1);
    world.host.situation.audience = Audience::Shell;
    world.host.situation.host.extra.push(HostFlag::IsAgentsShell.pair());

    has(&world.refusal("b", TAKE), &["cannot speak for the user, who can type `/baton take --file FILE`"]);
    has(&world.run("b", &format!("{TAKE} --peek")), &["Never edit a migration"]);
    assert_eq!(world.stored(), "");
}

#[test]
fn host_without_files_names_the_shells_command() {
    let mut world = at_work();
    world.host.files = None;

    has(&world.refusal("a", "export --to my work"), &["`baton export --session a --to \"my work\"`"]);
    has(&world.refusal("a", TAKE), &["`baton take --file work.baton`"]);
}
