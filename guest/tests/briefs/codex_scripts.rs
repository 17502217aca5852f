//! Codex's commands where no item tells of them, and on Windows.

use crate::codex::asked;
use crate::memory_host::MemoryHost;
use crate::rollout::{Dialect, Rollout};
use crate::{has, lacks, section};
use serde_json::json;

impl Rollout {
    fn printed(&mut self, id: &str, status: &str, prints: &[&str]) -> &mut Self {
        let frame = format!("Script {status}\nWall time 1 seconds\nOutput:\n");
        let output: Vec<_> =
            [&frame.as_str()].into_iter().chain(prints).map(|text| json!({ "text": text })).collect();
        self.row(
            "response_item",
            json!({ "type": "custom_tool_call_output", "call_id": id, "output": output }),
        )
    }

    fn script(&mut self, source: &str, status: &str, prints: &[&str]) -> &mut Self {
        self.call("1", "exec", source.into()).printed("1", status, prints)
    }
}

fn framed(code: u32, output: &str) -> String {
    format!("Exit code: {code}\nWall time: 1 seconds\nOutput:\n{output}")
}

#[test]
fn scripts_commands_are_told_as_commands_with_their_status() {
    let mut thread = asked(Dialect::Events);
    let source = r#"// It's tools.shell_command({command: "no"})
        const all = await Promise.all([
          tools.shell_command({ "command": "git commit -m \"Add a lid\"", timeout_ms: 60 * 1000 }),
          tools.exec_command({ cmd: `cargo test`, workdir: '/shop/api', }),
        ]); all.forEach(text)"#;
    let object = json!({ "wall_time_seconds": 1, "exit_code": 101, "output": "2 failed" }).to_string();
    thread.script(source, "completed", &[&framed(0, "[main 1a2b3c4] Add a lid"), "---", &object]);
    let thrown = format!("Script error:\n{}", framed(2, "no kettle"));
    thread.script("text(await tools.shell_command({command: 'pytest'}))", "failed", &[&thrown]);

    let brief = thread.brief();

    for part in ["`cd api && cargo test` exit 101", "`pytest` exit 2", "1a2b3c4"] {
        has(section(&brief, "Working state"), &[part]);
    }
    lacks(section(&brief, "The story"), &["tools.", "Wall time", "wall_time"]);
}

#[test]
fn command_whose_bare_output_is_printed_cannot_write_its_own_status() {
    let mut thread = asked(Dialect::Events);
    thread.script(
        "text((await tools.exec_command({cmd: 'pytest'})).output)",
        "completed",
        &[&framed(0, "fine")],
    );

    has(&thread.brief(), &["`pytest` not marked as an error"]);
}

#[test]
fn command_that_a_script_computes_is_not_guessed() {
    for command in ["'pytest ' + name", "`pytest ${name}`", "name"] {
        let mut thread = asked(Dialect::Events);
        thread.script(
            &format!("tools.shell_command({{command: {command}}})"),
            "completed",
            &[&framed(0, "fine")],
        );

        let brief = thread.brief();

        has(&brief, &["- exec tools.shell_command"]);
        lacks(&brief, &["`pytest ` exit", "exit 0"]);
    }
}

#[test]
fn slow_scripts_command_is_told_when_it_ends() {
    let mut thread = asked(Dialect::Events);
    thread.script("text(await tools.shell_command({command: 'pytest'}))", "running with cell ID 4", &[]);
    thread.call("2", "wait", json!({ "cell_id": "4" })).printed("2", "completed", &[&framed(1, "1 failed")]);

    has(&thread.brief(), &["`pytest` exit 1"]);
}

#[test]
fn command_that_a_script_leaves_running_is_a_job_until_a_poll_ends_it() {
    let mut thread = asked(Dialect::Events);
    let running = json!({ "wall_time_seconds": 1, "session_id": 7, "output": "" }).to_string();
    thread.script("text(await tools.exec_command({cmd: 'pytest'}))", "completed", &[&running]);
    has(&thread.brief(), &["not seen to end", "pytest"]);

    let ended = json!({ "wall_time_seconds": 1, "exit_code": 1, "output": "1 failed" }).to_string();
    thread.script("text(await tools.write_stdin({session_id: 7}))", "completed", &[&ended]);

    has(&thread.brief(), &["`pytest` exit 1"]);
    lacks(&thread.brief(), &["not seen to end"]);
}

#[test]
fn scripts_command_that_has_an_item_is_told_once() {
    let mut thread = asked(Dialect::Items);
    thread.call("1", "exec", "text(await tools.shell_command({command: 'ls'}))".into());
    thread.command_ended("a", "ls", 0, "cup.rs").printed("1", "completed", &[&framed(0, "cup.rs")]);

    assert_eq!(section(&thread.brief(), "The story").matches("cup.rs").count(), 1);
}

#[test]
fn scripts_todos_are_carried() {
    let mut thread = asked(Dialect::Items);
    thread.script(
        "await tools.update_plan({plan: [{step: 'Wash up', status: 'pending'}]})",
        "completed",
        &[],
    );

    has(&thread.brief(), &["[ ] Wash up"]);
}

#[test]
fn secret_in_a_waiting_script_stays_out_of_the_store() {
    let key = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let mut thread = asked(Dialect::Events);
    thread.call("1", "exec", format!("tools.shell_command({{command: 'deploy {key}'}})").into());
    let mut host = MemoryHost::new(thread.text(), usize::MAX);

    host.hand_off();

    lacks(&host.store.values().cloned().collect::<String>(), &[&key]);
}

#[test]
fn patch_that_is_given_to_the_shell_changes_its_files() {
    let mut thread = asked(Dialect::Events);
    let patch = "*** Begin Patch\n*** Add File: lid.rs\n+\n*** End Patch";
    thread.call("1", "shell", json!({ "command": ["apply_patch", patch], "workdir": "/shop/api" }));
    thread.output("1", &framed(0, ""));

    has(&thread.brief(), &["Files changed", "api/lid.rs"]);
}

fn on_windows(command: &str, working_folder: &str) -> String {
    let mut thread = asked(Dialect::Events);
    thread.rows[0]["payload"]["cwd"] = r"d:\tea\shop".into();
    thread.call("1", "shell_command", json!({ "command": command, "workdir": working_folder }));
    thread.output("1", &framed(0, "Warm the pot first.")).brief()
}

#[test]
fn command_on_windows_gets_a_cd_only_to_another_folder() {
    for folder in [r"D:\tea\shop", "D:/Tea/shop/", r"\\?\D:\tea\shop"] {
        has(&on_windows("dir", folder), &["- shell_command dir"]);
    }
    has(&on_windows("dir", r"D:\tea\shop\api"), &["- shell_command cd api && dir"]);
    has(&on_windows("dir", r"D:\tea\shopping"), &[r"cd D:\tea\shopping && dir"]);
}

#[test]
fn skill_that_powershell_reads_is_in_force() {
    for command in [
        r"Get-Content -Raw -LiteralPath 'C:\My Skills\brew\SKILL.md' -Encoding UTF8",
        r"type .agents\skills\brew\SKILL.md",
    ] {
        has(&on_windows(command, r"D:\tea\shop"), &["Skill `brew`", "Warm the pot first."]);
    }
}
