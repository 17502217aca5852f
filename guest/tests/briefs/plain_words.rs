//! What a newcomer reads: help that fits the screen, replies without the source's own words, and how far a setting reaches.

use crate::world::World;
use crate::{has, lacks};
use baton_guest::VERBS;
use baton_guest::wit::{Effect, Pair, ReplyStyle};
use std::fs;

/// Words that the source and the JSON use, and that mean nothing to a user.
const PRIVATE_WORDS: &str = "card chain driver gauge guest journal ledger park parked parking route seed \
                             successor wall weight";
/// A setting's value cannot change, so it is explained wherever it stands.
const EXPLAINED: [&str; 4] = [
    "seed (default, the full brief)",
    "seed (saved, the full brief)",
    "seed (the full brief)",
    "seed      the full brief",
];
/// Hosts indent a reply, on a screen of 80 columns.
const HELP_COLUMNS: usize = 72;

#[track_caller]
fn assert_is_plain(text: &str) {
    let rest = EXPLAINED.iter().fold(text.to_lowercase(), |text, explained| text.replace(explained, ""));
    for word in rest.split(|c: char| !c.is_alphabetic()).map(|word| word.strip_suffix('s').unwrap_or(word)) {
        assert!(PRIVATE_WORDS.split(' ').all(|private| word != private), "`{word}` is in:\n{text}");
    }
}

fn help_lines() -> Vec<String> {
    let of_each = VERBS.iter().map(|verb| format!("help {}", verb.name));
    of_each.chain(["help".into(), "help --all".into()]).collect()
}

#[test]
fn no_reply_or_notice_has_a_private_word() {
    let mut world = World::new();
    world.host.situation.reading.wall = Some(160_000);
    world.say("a", "Never touch the lock file.");
    world.say("b", "Paint the fence.");
    let with_arguments = "threshold 190k; doctor; status; idle on; mode tiny; mode pointer; mode seed; pin Use tabs.; \
        write; log; take --from b; take --last; take --in pi; recall fence; recall --turn 1; sessions --all; show b; \
        export --to work.baton; take --file work.baton; forget lock file; remember off; take --in pi; on 80%; \
        prune --store; prune b";
    let alone = VERBS.iter().map(|verb| verb.name);
    let help = help_lines();

    for line in with_arguments.split("; ").chain(alone).chain(help.iter().map(String::as_str)) {
        for session in ["a", "b"] {
            assert_is_plain(&world.host_of(session).command(line, ReplyStyle::Text).text);
            for effect in &world.host.effects {
                if let Effect::Notify(notice) = effect {
                    assert_is_plain(&notice.text);
                }
            }
        }
    }
}

/// Most notices need a rare occasion, so this reads the source's string literals, without their placeholders.
#[test]
fn no_wording_has_a_private_word() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/wording")).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(path).unwrap().replace("\\\"", "").replace("'\"'", "");
            let code: Vec<&str> =
                source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for literal in code.join("\n").split('"').skip(1).step_by(2) {
                assert_is_plain(&literal.split(['{', '}']).step_by(2).collect::<Vec<_>>().join(" "));
            }
        }
    }
}

#[test]
fn no_line_of_help_wraps() {
    for line in help_lines() {
        for row in World::new().host.ok(&line).lines() {
            assert!(row.chars().count() <= HELP_COLUMNS, "{line}: {row}");
        }
    }
}

#[test]
fn scripts_get_every_verb_from_help() {
    let answer = World::new().host.command("help", ReplyStyle::Json);
    let fields: serde_json::Value = serde_json::from_str(&answer.text).unwrap();

    assert_eq!(fields["verbs"].as_array().unwrap().len(), VERBS.len());
    assert_eq!(fields["verbs"][2]["arguments"], "[--project] [TEXT]");
}

#[test]
fn change_of_a_setting_says_how_far_it_reaches() {
    const EVERYWHERE: &str = "Saved for every host and repository on this machine.";
    let mut host = World::new().host;
    for line in ["off", "on", "on 80%", "threshold 70%", "idle on", "remember off", "retain 7", "keep off"] {
        assert_eq!(host.ok(line).matches(EVERYWHERE).count(), 1, "{line}");
    }
    lacks(&host.ok("threshold"), &["Saved"]);

    host.situation.environment.push(Pair { name: "BATON_MODE".into(), value: "seed".into() });
    has(&host.ok("mode pointer"), &[EVERYWHERE, "But here BATON_MODE overrides the saved `pointer`."]);

    host.situation.environment.push(Pair { name: "BATON_HOME".into(), value: "/store".into() });
    has(&host.ok("note on"), &["Saved for every host and repository that uses /store."]);
}
