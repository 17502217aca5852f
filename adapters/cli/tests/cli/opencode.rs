//! OpenCode's sessions, read from its database.

use crate::machine::{Machine, assert_has, parse, succeeded};
use crate::saved::{claude_code, save};
use baton_cli::{Event, TranscriptFile, drive, stamp};
use baton_guest::Policy;
use baton_guest::wit::{CommandEvent, Outcome, ReplyStyle};
use rusqlite::{Connection, params};
use serde_json::{Value, json};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// It stays open, with its latest rows in the write-ahead log, as while the host runs.
struct Database(Connection);

impl Database {
    fn new(machine: &Machine) -> Self {
        Self::at(machine, ".local/share/opencode/opencode.db")
    }

    /// By its path from the home folder.
    fn at(machine: &Machine, path: &str) -> Self {
        let database = Connection::open(machine.file(machine.home.join(path), "")).unwrap();
        let tables = "
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, title, revert, time_updated);
            CREATE TABLE message (id, session_id, time_created, time_updated, data);
            CREATE TABLE part (id, message_id, session_id, data);";
        database.execute_batch(tables).unwrap();
        Self(database)
    }

    fn session(&self, id: &str, parent: Option<&str>, folder: &Path, prompt: &str) {
        let values = params![id, parent, folder.to_str()];
        self.0.execute("INSERT INTO session VALUES (?, ?, ?, 'Prices', NULL, 0)", values).unwrap();
        self.say(id, "user", prompt);
        self.say(id, "assistant", "Done.");
    }

    /// Returns the message's id.
    fn say(&self, session: &str, role: &str, text: &str) -> String {
        let number: u64 = self.0.query_row("SELECT count(*) FROM message", [], |row| row.get(0)).unwrap();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64 + number;
        let info = json!({ "role": role, "finish": "stop", "time": { "created": now, "completed": now } });
        let (id, part) = (format!("msg_{number}"), json!({ "type": "text", "text": text }).to_string());
        let values = params![id, session, now, info.to_string()];
        self.0.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", values).unwrap();
        self.0.execute("INSERT INTO part VALUES ('prt_1', ?, ?, ?)", [&id, session, &part]).unwrap();
        id
    }
}

#[test]
fn newest_session_of_the_project_is_read_and_any_other_by_its_id() {
    let machine = Machine::new();
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, "Price the soup."), 5);
    let database = Database::new(&machine);
    database.session("ses_tea", None, &machine.project, "Price the thé.");
    database.session("ses_child", Some("ses_tea"), &machine.project, "Count the cups.");
    database.session("ses_far", None, &machine.home, "Price the cake.");

    assert_has(&machine.ok(&["brief"]), "Price the thé.");
    assert_has(&machine.ok(&["brief", "ses_far"]), "Price the cake.");
    assert_has(&machine.ok(&["replay"]), "opencode session");
    assert_has(&machine.fails(&["brief", "ses_none"]), "cannot read ses_none");
}

#[test]
fn import_records_each_session_once_and_the_last_can_be_taken() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_soup", None, &machine.project, "Price the soup.");
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    let import = || serde_json::from_str::<Value>(&machine.ok(&["import", "--json"])).unwrap();

    assert_eq!(import(), json!({ "found": 2, "imported": 2 }));
    assert_eq!(import(), json!({ "found": 2, "imported": 0 }));

    assert_has(&machine.ok(&["recall", "soup"]), "opencode session ses_soup,");
    assert_has(&machine.ok(&["take", "--last"]), "Price the tea.");
}

#[test]
fn second_write_goes_on_from_the_first_and_leaves_out_what_is_undone() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    machine.ok(&["write"]);
    database.say("ses_tea", "user", "Add the milk.");
    let undone = database.say("ses_tea", "user", "Pour it away.");
    database
        .0
        .execute("UPDATE session SET revert = ?", [json!({ "messageID": undone }).to_string()])
        .unwrap();

    machine.ok(&["write"]);

    let brief = machine.ok(&["show"]);
    assert_eq!(brief.matches("] Price the tea.").count(), 1, "{brief}");
    assert_has(&brief, "Add the milk.");
    assert!(!brief.contains("Pour"), "{brief}");
}

#[test]
fn kilos_sessions_are_read_from_its_own_database() {
    let machine = Machine::new();
    let database = Database::at(&machine, ".local/share/kilo/kilo.db");
    database.session("ses_tea", None, &machine.project, "Price the tea.");

    assert_eq!(machine.json(&["import"]), json!({ "found": 1, "imported": 1 }));

    assert_has(&machine.ok(&["recall", "tea"]), "kilo session ses_tea,");
    assert_has(&machine.ok(&["brief", "ses_tea"]), "Price the tea.");
}

#[test]
fn damaged_message_costs_one_line() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    database.0.execute("UPDATE part SET data = '{\"type' WHERE message_id = 'msg_1'", []).unwrap();

    let brief = machine.ok(&["brief"]);

    assert_has(&brief, "Price the tea.");
    assert_has(&brief, "1 line");
}

#[test]
fn sessions_of_version_2_are_imported_beside_those_of_version_1_and_one_that_both_have_once() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_soup", None, &machine.project, "Price the soup.");
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    let later = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64 + 1000;
    let tables = "
        CREATE TABLE session_v2 (id, parent_id, directory, title, revert, time_updated);
        CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
        CREATE TABLE session_part (message_id, ordinal, data);";
    database.0.execute_batch(tables).unwrap();
    let folder = machine.project.to_str();
    database
        .0
        .execute("INSERT INTO session_v2 VALUES ('ses_tea', NULL, ?, 'Tea', NULL, 0)", [folder])
        .unwrap();
    let messages = [
        (9, "assistant", json!({ "time": { "created": later }, "content": [] })),
        (2, "user", json!({ "text": "Price the tea." })),
        (5, "user", json!({ "text": "Add the thé vert." })),
    ];
    for (place, kind, data) in messages {
        let query = "INSERT INTO session_message VALUES ('msg_' || ?1, 'ses_tea', ?2, ?1, ?3, ?3, ?4)";
        database.0.execute(query, params![place, kind, later, data.to_string()]).unwrap();
    }
    let state = json!({ "status": "running", "input": { "command": "weigh leaves" } });
    let running = json!({ "type": "tool", "id": "1", "name": "shell", "state": state });
    database.0.execute("INSERT INTO session_part VALUES ('msg_9', 0, ?)", [running.to_string()]).unwrap();

    let report: Value = serde_json::from_str(&machine.ok(&["import", "--json"])).unwrap();

    assert_eq!(report, json!({ "found": 2, "imported": 2 }));
    assert_has(&machine.ok(&["recall", "soup"]), "opencode session ses_soup,");
    let brief = machine.ok(&["brief", "ses_tea"]);
    assert_has(&brief, "Add the thé vert.");
    assert_has(&brief, "weigh leaves");
}

#[test]
fn damaged_database_is_named_and_the_other_sessions_are_still_read() {
    let machine = Machine::new();
    save(&machine, ".claude/projects/p/a.jsonl", &claude_code(&machine.project, "Price the soup."), 5);
    machine.file("../.local/share/opencode/opencode.db", &"Not a database. ".repeat(100));

    for (arguments, succeeds) in
        [(&["import"][..], false), (&["stats"], true), (&["brief", "ses_tea"], false)]
    {
        let output = machine.baton(arguments).output().unwrap();

        assert_has(str::from_utf8(&output.stderr).unwrap(), "opencode.db: file is not a database");
        assert_eq!(output.status.success(), succeeds, "{output:?}");
    }
    assert!(machine.has_stored("Price the soup."));
}

#[test]
fn sessions_in_the_database_of_another_channel_are_imported_and_an_older_copy_is_not() {
    let machine = Machine::new();
    let channel = Database::at(&machine, ".local/share/opencode/opencode-local.db");
    channel.session("ses_soup", None, &machine.project, "Price the soup.");
    channel.session("ses_tea", None, &machine.project, "Price the tea.");
    channel.0.execute("UPDATE message SET time_updated = 1 WHERE session_id = 'ses_tea'", []).unwrap();
    let database = Database::new(&machine);
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    database.say("ses_tea", "user", "Add the milk.");

    assert_eq!(machine.json(&["import"]), json!({ "found": 2, "imported": 2 }));

    assert_has(&machine.ok(&["brief", "ses_soup"]), "Price the soup.");
    assert_has(&machine.ok(&["brief", "ses_tea"]), "Add the milk.");
}

#[test]
fn kilos_database_is_known_under_the_name_that_the_user_gave_it() {
    let machine = Machine::new();
    let database = Database::at(&machine, ".local/share/kilo/work.db");
    database.session("ses_tea", None, &machine.project, "Price the tea.");

    let report = succeeded(machine.baton(&["import", "--json"]).env("KILO_DB", "work.db").output().unwrap());

    assert_eq!(parse(&report)["imported"], 1);
    assert_has(&machine.ok(&["recall", "tea"]), "kilo session ses_tea,");
}

#[test]
fn session_that_cannot_be_imported_is_named_and_the_later_ones_still_are() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_soup", None, &machine.project, "Price the soup.");
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    database.0.execute("UPDATE session SET revert = '{\"cut' WHERE id = 'ses_soup'", []).unwrap();

    let output = machine.baton(&["import", "--json"]).output().unwrap();

    let report = parse(str::from_utf8(&output.stdout).unwrap());
    assert_eq!((&report["found"], &report["imported"]), (&json!(2), &json!(1)), "{output:?}");
    assert_has(report["error"].as_str().unwrap(), "ses_soup");
    assert_eq!(output.status.code(), Some(1));
    assert_has(&machine.ok(&["recall", "tea"]), "Price the tea.");
}

#[test]
fn task_reads_one_copy_of_a_live_session_and_the_next_task_a_newer_one() {
    let machine = Machine::new();
    let database = Database::new(&machine);
    database.session("ses_tea", None, &machine.project, "Price the tea.");
    let session = machine.home.join(".local/share/opencode/opencode.db/ses_tea");
    let size = || TranscriptFile::open(&session).unwrap().size();
    let size_in_a_task = || {
        let (stamp, style) = (stamp("s").unwrap(), ReplyStyle::Text);
        let event = CommandEvent { stamp, line: "status".into(), style, extra: Vec::new() };
        let mut seen = 0;
        let read_twice = |_| {
            seen = size();
            database.say("ses_tea", "user", "Add the milk.");
            assert_eq!(size(), seen);
            Outcome::Unsupported
        };
        drive(&mut Policy::default(), Event::Command(event), read_twice).unwrap();
        seen
    };

    let first = size_in_a_task();

    assert!(size_in_a_task() > first);
}
