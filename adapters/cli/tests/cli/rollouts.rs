//! A Codex thread that lies in several files, or in packed ones.

use crate::machine::{Machine, assert_has};
use crate::saved::{codex, save};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use std::fs;
use std::path::PathBuf;

const FIRST: &str = ".codex/sessions/2026/03/09/rollout-2026-03-09T10-00-00-a.jsonl";
/// The clock was put back in between.
const REVERT: &str = ".codex/sessions/2026/03/09/rollout-2026-03-09T09-30-00-a_b.jsonl";
const FORK: &str = ".codex/sessions/2026/03/10/rollout-2026-03-10T10-00-00-c.jsonl";
const PROMPTS: [&str; 5] = ["Price the soup.", "Use teapots.", "Use kettles.", "Use urns.", "Add bread."];

/// The header of a file that keeps the first turn of `text`.
fn after_first_turn(id: &str, text: &str, rows_before: u64) -> Value {
    let bytes: usize = text.split_inclusive('\n').take(3).map(str::len).sum();
    json!({ "history_base": { "thread_id": id, "end_ordinal_exclusive": rows_before + 3, "end_byte_offset": bytes } })
}

/// The second prompt is reverted, and the fork leaves out the fourth.
fn with_a_revert_and_a_fork() -> Machine {
    let machine = Machine::new();
    let first = codex(&machine.project, json!({}), &PROMPTS[..2]);
    let revert = codex(&machine.project, after_first_turn("a", &first, 0), &PROMPTS[2..4]);
    let fork = codex(&machine.project, after_first_turn("b", &revert, 3), &PROMPTS[4..]);
    for (path, text, minutes_ago) in [(FIRST, first, 300), (REVERT, revert, 200), (FORK, fork, 100)] {
        save(&machine, path, &text, minutes_ago);
    }
    machine
}

fn prompts_in(brief: &str) -> Vec<usize> {
    (0..PROMPTS.len()).filter(|at| brief.contains(PROMPTS[*at])).collect()
}

fn brief_of(machine: &Machine, file: PathBuf) -> String {
    machine.ok(&["brief", file.to_str().unwrap()])
}

/// In two frames, as a file is that was added to.
fn pack(file: PathBuf) -> PathBuf {
    let (bytes, packed) = (fs::read(&file).unwrap(), file.with_extension("jsonl.zst"));
    let halves = bytes.chunks(bytes.len() * 2 / 3);
    let frames = halves.flat_map(|half| compress_to_vec(half, CompressionLevel::Fastest));
    fs::write(&packed, frames.collect::<Vec<_>>()).unwrap();
    fs::remove_file(file).unwrap();
    packed
}

#[test]
fn each_file_gives_the_thread_as_it_stood_there() {
    let machine = with_a_revert_and_a_fork();

    let found = [FIRST, REVERT, FORK].map(|file| prompts_in(&brief_of(&machine, machine.home.join(file))));

    assert_eq!(found, [vec![0, 1], vec![0, 2, 3], vec![0, 2, 4]]);
}

#[test]
fn packed_and_archived_files_give_the_same_brief() {
    let machine = with_a_revert_and_a_fork();
    let plain = machine.ok(&["brief"]);
    let [first, _, fork] = [FIRST, REVERT, FORK].map(|file| pack(machine.home.join(file)));
    let archive = machine.home.join(".codex/archived_sessions");
    fs::create_dir(&archive).unwrap();
    fs::rename(&first, archive.join(first.file_name().unwrap())).unwrap();

    assert_eq!(brief_of(&machine, fork), plain);
}

#[test]
fn damaged_packed_file_is_named() {
    let machine = with_a_revert_and_a_fork();
    let packed = pack(machine.home.join(REVERT));
    let bytes = fs::read(&packed).unwrap();
    fs::write(&packed, &bytes[..bytes.len() - 9]).unwrap();

    assert_has(&machine.fails(&["brief", machine.home.join(FORK).to_str().unwrap()]), "cannot unpack");
}

#[test]
fn missing_base_is_reported_in_the_brief() {
    let machine = with_a_revert_and_a_fork();
    fs::remove_file(machine.home.join(FIRST)).unwrap();

    let brief = machine.ok(&["brief"]);

    assert_eq!(prompts_in(&brief), [2, 4]);
    assert_has(&brief, "deleted or rewritten transcript");
}

#[test]
fn import_takes_each_thread_once_and_no_subagent() {
    let machine = with_a_revert_and_a_fork();
    let subagent = codex(&machine.project, json!({ "source": { "subagent": {} } }), &["Count the spoons."]);
    save(&machine, &FORK.replace("-c.", "-d."), &subagent, 1);

    assert_eq!(machine.json(&["import"]), json!({ "found": 2, "imported": 2 }));

    assert_eq!(prompts_in(&machine.ok(&["take", "--last"])), [0, 2, 4]);
    assert_eq!(prompts_in(&machine.ok(&["take", "--from", "a"])), [0, 2, 3]);
}

#[test]
fn handoff_that_is_written_from_a_fork_is_not_its_parents() {
    let machine = with_a_revert_and_a_fork();
    machine.ok(&["pin", "Never touch the okapi.", "--session", "a"]);

    machine.ok(&["write"]);

    let brief = machine.ok(&["take", "--session", "reader"]);
    assert_eq!(prompts_in(&brief), [0, 2, 4]);
    assert!(!brief.contains("okapi"), "{brief}");
}
