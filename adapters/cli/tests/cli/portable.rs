//! `export --to` and `take --file`, between two homes.

use crate::machine::{Machine, RULE, SAMPLE, assert_has, failed, lines, neutral, succeeded};
use serde_json::json;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

fn checkout() -> Machine {
    let machine = Machine::new();
    machine.file(".git/HEAD", "ref: refs/heads/main\n");
    machine
}

/// Claude Code's rows of a session in which the second prompt was rewound.
fn transcript(machine: &Machine, token: &str) -> String {
    let edit =
        json!({ "file_path": machine.project.join("src/tax.py"), "old_string": "a", "new_string": "b" });
    let printed = format!(
        "Edited {}, as {} says.",
        edit["file_path"].as_str().unwrap(),
        machine.home.join("notes").display()
    );
    let rows = [
        (None, "user", json!(format!("Never round a price. Empty the invoices table. The key is {token}"))),
        (Some(0), "assistant", json!([{ "type": "text", "text": "I will empty the invoices table later." }])),
        (Some(1), "user", json!("Sell the gnu.")),
        (Some(2), "assistant", json!([{ "type": "text", "text": "The gnu is sold." }])),
        (Some(1), "user", json!("Fix the okapi tax.")),
        (Some(4), "assistant", json!([{ "type": "tool_use", "id": "c", "name": "Edit", "input": edit }])),
        (Some(5), "user", json!([{ "type": "tool_result", "tool_use_id": "c", "content": printed }])),
    ];
    let rows = rows.into_iter().enumerate().map(|(at, (parent, role, content))| {
        json!({
            "type": role, "uuid": format!("r{at}"), "parentUuid": parent.map(|at: usize| format!("r{at}")),
            "sessionId": "monday", "cwd": machine.project, "message": { "role": role, "content": content },
        })
    });
    lines(&rows.collect::<Vec<_>>())
}

#[test]
fn file_from_one_home_is_continued_in_another_checkout_of_another() {
    let (sender, taker) = (checkout(), checkout());
    let token = ["ghp_", "R8mQ2vX7kL4nB9cT1yW6zH3jD5fG0sA8eU2i"].concat();
    sender.file("monday.jsonl", &transcript(&sender, &token));
    sender.ok(&["write", "monday.jsonl", "--session", "monday"]);
    sender.ok(&["pin", "--session", "monday", "Ask before deleting data."]);
    sender.ok(&["pin", "--project", "Deploy only on Fridays."]);
    sender.ok(&["forget", "--session", "monday", "invoices table"]);
    fs::remove_file(sender.project.join("monday.jsonl")).unwrap();
    let name = "Zoé's \"税\" --work.baton";

    let exported = sender.json(&["export", "--to", &format!("~/{name}"), "--session", "monday"]);

    assert_eq!((&exported["turns"], exported["left_out"].as_array().unwrap().len()), (&json!(2), 2));
    let file = fs::read_to_string(sender.home.join(name)).unwrap();
    for private in [&token, "invoices", "gnu", "Fridays", "chez Zoé", ".baton"] {
        assert!(!file.contains(private), "`{private}` is in:\n{file}");
    }

    taker.file(name, &file);
    let output = taker.baton(&["take", "--file", name, "--session", "tuesday"]).output().unwrap();

    let shown = String::from_utf8(output.stderr.clone()).unwrap();
    let brief = succeeded(output);
    for text in [&shown, &brief] {
        assert_has(text, "Never round a price.");
        assert_has(text, "Ask before deleting data.");
    }
    assert!(brief.starts_with("<baton-brief") && brief.contains("**Wait for the user.**"), "{brief}");
    assert_has(&brief, "Files changed, latest first: src/tax.py");
    let pins = taker.json(&["pin", "--session", "tuesday"]);
    assert_eq!((&pins["pins"], &pins["project_pins"]), (&json!(["Ask before deleting data."]), &json!([])));
    assert_has(&taker.ok(&["recall", "okapi", "--session", "tuesday"]), "Fix the okapi tax.");
    let step = taker.ok(&["recall", "--step", "1", "--session", "tuesday"]).replace('\\', "/");
    assert_has(
        &step,
        &format!("Edited {}/src/tax.py, as ~/notes says.", taker.project.display()).replace('\\', "/"),
    );
}

#[test]
fn shell_that_names_no_session_is_told_how_to_go_on_in_a_host() {
    let machine = Machine::new();
    machine.ok(&["export", SAMPLE, "--to", "work.baton"]);
    fs::remove_dir_all(machine.store()).unwrap();

    let output = machine.baton(&["take", "--file", "work.baton"]).output().unwrap();

    let taken = machine.json(&["take", "--file", "work.baton"]);
    let id = taken["file"]["session"].as_str().unwrap();
    assert_has(&String::from_utf8(output.stderr).unwrap(), &format!("`/baton take --from {id}`"));
    assert_has(taken["brief"].as_str().unwrap(), RULE);
    assert_has(&machine.ok(&["take", "--from", id, "--session", "later"]), RULE);
    machine.ok(&["forget", "--session", id, RULE]);
    machine.ok(&["export", "--session", &id[..9], "--to", "again.baton"]);
    let again = fs::read_to_string(machine.project.join("again.baton")).unwrap();
    assert!(again.contains("\"host\":\"claude-code\"") && !again.contains(RULE), "{again}");
}

#[test]
fn named_session_is_exported_and_never_the_folders_newest_transcript() {
    let machine = checkout();
    machine.park("soup", "Price the soup.");
    let folder = machine.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    machine.file(
        machine.home.join(format!(".claude/projects/{folder}/monday.jsonl")),
        &transcript(&machine, "none"),
    );
    let exported = |arguments: &[&str]| {
        machine.ok(&[&["export", "--to", "work.baton"], arguments].concat());
        fs::read_to_string(machine.project.join("work.baton")).unwrap()
    };

    let soup = exported(&["--session", "soup"]);

    assert!(soup.contains("Price the soup.") && !soup.contains("okapi"), "{soup}");
    assert_has(&machine.fails(&["export", "--to", "work.baton", "--session", "sop"]), "No recorded session");
    assert_has(&exported(&[]), "okapi");
}

#[test]
fn shell_that_names_nothing_exports_the_folders_latest_session_recorded_or_not() {
    let machine = checkout();
    let exported = || machine.ok(&["export", "--to", "work.baton"]);
    machine.park("soup", "Price the soup.");
    assert_has(&exported(), "session soup, just now: Price the soup.");

    let path = machine.home.join(".claude/projects/app/monday.jsonl");
    machine.file(&path, &transcript(&machine, "none"));
    let set_changed = |time| File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    set_changed(SystemTime::now() - Duration::from_secs(3_600));
    assert_has(&exported(), "session soup");

    set_changed(SystemTime::now() + Duration::from_secs(3_600));
    let reply = exported();
    assert_has(&reply, "claude-code session monday");
    assert_has(&reply, "now on record in this repository");
    assert!(!exported().contains("now on record"));
}

#[test]
fn start_of_several_sessions_ids_is_refused_with_the_cause() {
    let machine = Machine::new();
    machine.park("kitchen-soup", "Price the soup.");
    machine.park("kitchen-stew", "Price the stew.");
    let refusal = |start| machine.fails(&["export", "--to", "work.baton", "--session", start]);

    assert_has(&refusal("kitchen"), "Price the stew.");
    assert_has(&refusal("kit"), "the first 7 characters or more");
}

#[test]
fn file_that_cannot_be_taken_is_refused_with_the_cause() {
    let machine = Machine::new();
    machine.park("soup", "Price the soup.");
    machine.ok(&["export", "--to", "huge.baton", "--session", "soup"]);
    let sound = fs::read_to_string(machine.project.join("huge.baton")).unwrap();
    machine.file("cut.baton", &sound[..sound.len() / 2]);
    machine.file("newer.baton", &sound.replacen(":1,", ":2,", 1));
    File::options()
        .write(true)
        .open(machine.project.join("huge.baton"))
        .unwrap()
        .set_len((256 << 20) + 1)
        .unwrap();
    let before = machine.stored();

    for (name, cause) in [
        ("huge.baton", "too large: the limit is 256 MiB"),
        ("cut.baton", "is damaged"),
        ("newer.baton", "from a newer Baton"),
        ("soup.jsonl", "is a transcript"),
        ("gone.baton", "does not exist"),
        (".", "not a regular file"),
    ] {
        assert_has(&machine.fails(&["take", "--file", name, "--session", "later"]), cause);
    }
    let mut by_agent = machine.baton(&["take", "--file", "cut.baton"]);
    assert_has(&failed(by_agent.env("AI_AGENT", "1").output().unwrap()), "cannot speak for the user");
    assert_eq!(machine.stored(), before);
}

#[test]
fn export_that_is_refused_leaves_the_folder_as_it_was() {
    let machine = Machine::new();
    machine.park("soup", "Price the soup.");

    for (name, cause) in [
        ("soup.jsonl", "is not an export"),
        ("out/work.baton", "its folder does not exist"),
        ("~", "Cannot write ~"),
        ("-", "not to standard output"),
    ] {
        assert_has(&machine.fails(&["export", "--to", name, "--session", "soup"]), cause);
    }

    assert_eq!(fs::read_dir(&machine.project).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(machine.project.join("soup.jsonl")).unwrap(), neutral("Price the soup."));
}

#[cfg(unix)]
#[test]
fn file_of_several_parts_is_whole_and_only_for_its_owner() {
    use std::os::unix::fs::PermissionsExt;
    let machine = Machine::new();
    let rows =
        (0..30).map(|at| json!({ "kind": "agent", "text": format!("Dish {at} is priced. ").repeat(9_000) }));
    machine.file("long.jsonl", &(neutral("Price the menu.") + &lines(&rows.collect::<Vec<_>>())));

    machine.ok(&["export", "long.jsonl", "--to", "work.baton"]);

    let file = machine.project.join("work.baton").metadata().unwrap();
    assert!(file.len() > 4 << 20 && file.permissions().mode() & 0o777 == 0o600, "{file:?}");
    assert_has(&machine.ok(&["take", "--file", "work.baton", "--peek"]), "Dish 29 is priced.");
}
