//! How the work went. Results are quoted and not judged, and what others did is shown.

use crate::memory_host::MemoryHost;
use crate::session::{Session, asked};
use crate::{has, lacks, section};
use serde_json::{Value, json};

const STOPPED: &str = "The user doesn't want to proceed with this tool use.";

fn state(session: &Session) -> String {
    section(&session.brief(), "Working state").into()
}

fn open_work(session: &Session) -> String {
    section(&session.brief(), "Open work").into()
}

/// Sets the folder that the shell is in, for the last rows.
fn in_folder<'a>(session: &'a mut Session, folder: &str, rows: usize) -> &'a mut Session {
    session.rows.iter_mut().rev().take(rows).for_each(|row| row["cwd"] = json!(folder));
    session
}

fn spawn(session: &mut Session, name: &str, task: &str) {
    session.call("Agent", json!({ "name": name, "description": task })).gives("Spawned.");
    session.with("toolUseResult", json!({ "status": "teammate_spawned", "name": name }));
}

fn subagent_row(session: &mut Session, call: &str, block: Value) {
    let data = json!({ "type": "agent_progress", "message": { "message": { "content": [block] } } });
    session.row(json!({ "type": "progress", "parentToolUseID": call, "data": data }));
}

#[test]
fn run_that_logs_an_error_shows_its_status_and_its_own_summary() {
    let state =
        state(asked("Test it.").bash("cargo test").gives("ERROR: card declined\nok. 18 passed; 0 failed"));

    has(&state, &["`cargo test` exit 0", "ok. 18 passed; 0 failed"]);
    lacks(&state, &["FAILED"]);
}

#[test]
fn piped_check_that_could_not_start_shows_its_pipe_and_why() {
    let state = state(asked("Check the types.").bash("mypy . 2>&1 | head").gives("sh: mypy: not found"));

    has(&state, &["whole command line", "`mypy . 2>&1 | head` exit 0", "> sh: mypy: not found"]);
    lacks(&state, &["passed"]);
}

#[test]
fn piped_failure_shows_in_its_runners_own_words() {
    let output = format!("{}Tests: 31, Errors: 4.", "a line of progress\n".repeat(400));

    let state = state(asked("Test it.").bash("vendor/bin/phpunit | tail -500").gives(&output));

    has(&state, &["`vendor/bin/phpunit | tail -500`", "Tests: 31, Errors: 4."]);
    lacks(&state, &["passed"]);
}

#[test]
fn check_that_never_ran_leaves_the_last_result_standing() {
    for reason in [
        "<tool_use_error>Cancelled: a parallel call errored</tool_use_error>",
        "Exit code 137\n[Request interrupted by user for tool use]",
        "Hook PreToolUse:Bash denied this tool",
    ] {
        let mut session = asked("Lint it.");
        session.bash("ruff check").gives("No findings.").bash("ruff check").fails(reason);

        has(&session.brief(), &["`ruff check` exit 0", "No findings.", "Bash ruff check → cancelled"]);
    }
}

#[test]
fn call_that_was_stopped_as_it_ran_was_not_refused() {
    let mut marked = asked("Import the prices.");
    marked.bash("./import").fails(STOPPED).with("toolCallEnded", json!("stopped_during_run"));
    let mut seen_running = asked("Import the prices.");
    seen_running.call("Agent", json!({ "description": "Import" }));
    subagent_row(&mut seen_running, "call-1", json!({ "type": "text", "text": "Starting." }));
    seen_running.fails(STOPPED);

    for mut session in [marked, seen_running] {
        let brief = session.user("[Request interrupted by user for tool use]").brief();

        has(&brief, &["They stopped you", "→ cancelled"]);
        lacks(&brief, &["refused", STOPPED]);
    }
}

#[test]
fn piece_of_a_longer_command_is_no_check() {
    for command in [
        "git add \\\n  test/basket.py \\\n  build.gradle",
        "cat > steps.txt <<'END'\nmake test\nEND",
        "echo 'first this\npytest -q'",
        "for tool in a b; do\n  make $tool\ndone",
        "golangci-lint version",
    ] {
        lacks(&asked("Prepare it.").bash(command).gives("ok").brief(), &["Last checks"]);
    }
}

#[test]
fn check_that_was_launched_wrongly_gives_way_to_the_run_that_worked() {
    for (wrong, status, right) in [
        ("pytest -q", 127, ".venv/bin/pytest -q"),
        ("pytest -q", 127, "uv run pytest -q"),
        ("proxy npm test", 2, "npm test"),
    ] {
        let mut session = asked("Test it.");
        session
            .bash(wrong)
            .fails(&format!("Exit code {status}\nno such program"))
            .bash(right)
            .gives("9 fine");

        has(&state(&session), &[&format!("`{right}` exit 0")]);
        lacks(&state(&session), &["no such program"]);
    }
}

#[test]
fn darts_analyzer_is_a_check() {
    let state = state(asked("Look it over.").bash("dart analyze lib").fails("Exit code 2\n3 warnings."));

    has(&state, &["`dart analyze lib` exit 2", "3 warnings."]);
}

#[test]
fn check_names_the_folder_that_it_ran_in_and_settles_nothing_elsewhere() {
    let mut session = asked("Test both.");
    session.bash("npm test").fails("Exit code 1\n2 broken");
    in_folder(session.bash("cd web").gives(""), "/shop/web", 1);
    in_folder(session.bash("npm test").gives("all fine"), "/shop/web", 2);

    has(&state(&session), &["`cd web && npm test` exit 0", "`npm test` exit 1"]);
}

#[test]
fn reply_that_the_output_limit_cut_off_leaves_the_request_open() {
    let mut session = asked("List every supplier.");
    session.agent("They are Acme, Bolt and").rows[1]["message"]["stop_reason"] = json!("max_tokens");

    has(&session.brief(), &["**Carry on**", "[1] List every supplier.", "Open request"]);
}

#[test]
fn remark_before_an_interruption_is_no_answer_and_a_shutdown_is_not_the_users_doing() {
    for (is_shutdown, stance) in [(false, "They stopped you"), (true, "**Carry on**")] {
        let mut session = asked("Audit the coupons.");
        session.agent("I have what I need.").rows[1]["message"]["stop_reason"] = Value::Null;
        session.user("[Request interrupted by user]").with("interruptedByShutdown", json!(is_shutdown));

        has(&session.brief(), &[stance, "[1] Audit the coupons.", "You: I have what I need."]);
    }
}

#[test]
fn answer_in_a_schema_ends_the_turn_unless_it_does_not_fit() {
    let answered = || {
        let mut session = asked("Grade the patch.");
        session.call("StructuredOutput", json!({ "grade": "sound" }));
        session
    };

    has(&answered().gives("Accepted.").brief(), &["You had finished", "[1 ✓]", "You answered: grade: sound"]);
    has(&answered().fails("It lacks a reason.").brief(), &["**Carry on**", "[1] Grade"]);
}

#[test]
fn failed_edit_is_told_in_order_and_not_called_unresolved() {
    let mut session = asked("Update the terms.");
    session
        .edit("terms.txt")
        .fails("No match.")
        .call("Write", json!({ "file_path": "/shop/terms.txt" }))
        .gives("ok");

    has(&session.brief(), &["first: terms.txt\n", "- Edit terms.txt → error", "- #2 Write terms.txt\n"]);
    lacks(&state(&session), &["No match."]);
}

#[test]
fn file_that_a_subagent_changed_is_listed_and_outdates_the_checks() {
    let mut session = asked("Delegate the rounding.");
    session.bash("pytest").gives("6 fine").call("Agent", json!({ "description": "Round" }));
    for (path, is_error) in [("/shop/round.py", false), ("/shop/locked.py", true)] {
        let edit = json!({ "type": "tool_use", "id": path, "name": "Edit", "input": { "file_path": path } });
        subagent_row(&mut session, "call-3", edit);
        let result = json!({ "type": "tool_result", "tool_use_id": path, "is_error": is_error });
        subagent_row(&mut session, "call-3", result);
    }

    has(
        &state(session.gives("Rounded.")),
        &["first: round.py\n", "`pytest` exit 0 (turn 1, files edited since)"],
    );
}

#[test]
fn subagents_report_is_told_from_its_start_whether_polled_or_announced() {
    let launched = || {
        let mut session = asked("Have the rates reviewed.");
        session.call("Agent", json!({ "description": "Review" })).gives("Launched.");
        session.with("toolUseResult", json!({ "agentId": "a5", "isAsync": true }));
        session
    };
    let report = format!("The reduced rate is wrong.{}", " More detail follows.".repeat(100));
    let (mut polled, mut announced) = (launched(), launched());
    polled.call("TaskOutput", json!({ "task_id": "a5" }));
    polled.gives(&format!("<status>completed</status>\n<output>\n{report}\n</output>"));
    polled.with(
        "toolUseResult",
        json!({ "task": { "task_id": "a5", "task_type": "local_agent", "status": "completed" } }),
    );
    let notice = format!(
        "<agent-notification><agent-id>a5</agent-id><summary>{report}</summary></agent-notification>"
    );
    announced.queue("enqueue", &notice).queue("remove", "");

    for session in [polled, announced] {
        has(&session.brief(), &["Report from job a5 (Agent Review):\n> The reduced rate is wrong."]);
        lacks(&open_work(&session), &["a5"]);
    }
}

#[test]
fn report_that_is_queued_and_then_delivered_is_told_once() {
    let notice =
        "<task-notification><task-id>b7</task-id><summary>Labels printed</summary></task-notification>";
    for is_quicker_than_its_call in [false, true] {
        let mut session = asked("Print the labels.");
        session.bash("make labels");
        if is_quicker_than_its_call {
            session.queue("enqueue", notice);
        }
        session.gives("Running.").with("toolUseResult", json!({ "backgroundTaskId": "b7" }));
        if !is_quicker_than_its_call {
            session.queue("enqueue", notice);
        }
        session.queue("dequeue", "").user(notice);

        assert_eq!(session.brief().matches("Report from job b7").count(), 1);
    }
}

#[test]
fn task_that_a_teammate_finished_is_not_open() {
    let mut session = asked("Share out the launch.");
    for (id, subject) in [(1, "Print the labels"), (2, "Book the van"), (3, "Call the bank")] {
        session.call("TaskCreate", json!({ "subject": subject })).gives(&format!("Task #{id} created"));
    }
    let tasks = json!([
        { "id": "1", "subject": "Print the labels", "status": "completed" },
        { "id": "2", "subject": "Book the van", "status": "in_progress" },
        { "id": "3", "subject": "Call the bank", "status": "completed" },
    ]);
    session.call("TaskList", json!({})).gives("3 tasks").with("toolUseResult", json!({ "tasks": tasks }));

    has(&open_work(&session), &["1 of 3 open", "Book the van (in progress)"]);
    lacks(&open_work(&session), &["labels", "bank"]);
}

#[test]
fn teammate_is_listed_until_it_shuts_down_or_is_stopped_or_its_team_is_deleted() {
    let mut session = asked("Form a team.");
    for (name, task) in
        [("packer", "Pack the crates"), ("driver", "Plan the route"), ("clerk", "File the forms")]
    {
        spawn(&mut session, name, task);
    }
    session.user(r#"<teammate-message teammate_id="driver">{"type":"shutdown_approved"}</teammate-message>"#);
    session.user(r#"<teammate-message teammate_id="packer">{"type":"idle_notification"}</teammate-message>"#);
    session.call("TaskStop", json!({ "task_id": "clerk@depot" })).gives("Stopped.");
    session.call("TeamDelete", json!({})).gives("In use.").with("toolUseResult", json!({ "success": false }));

    has(&open_work(&session), &["packer", "Pack the crates"]);
    lacks(&open_work(&session), &["driver", "clerk"]);

    session.call("TeamDelete", json!({})).gives("Deleted.").with("toolUseResult", json!({ "success": true }));

    lacks(&open_work(&session), &["packer"]);
}

#[test]
fn file_on_windows_is_listed_once_however_it_is_spelt() {
    let mut session = asked("Fix the till.");
    for path in [r"D:\Shop\app\Till.vb", "d:/Shop/app/Till.vb", r"d:\shop\app\Till.vb"] {
        session.call("Edit", json!({ "file_path": path })).gives("ok");
    }

    has(
        &state(in_folder(&mut session, r"D:\Shop", usize::MAX)),
        &["Files changed, latest first: app/Till.vb\n"],
    );
}

#[test]
fn files_that_a_shell_command_changed_are_listed() {
    for (command, files) in [
        ("sed -i 's/net/gross/' tax.py", "tax.py"),
        ("cat > /shop/rates.csv <<'END'\na > b.txt\nEND", "rates.csv"),
        ("./report 2>/dev/null | tee out/week.txt /tmp/copy.txt", "out/week.txt"),
        ("git mv old.md done/", "done/old.md, old.md"),
        ("cd api && rm stale.lock", "api/stale.lock"),
    ] {
        let state = state(asked("Change it.").bash(command).gives(""));

        has(&state, &[&format!("Files changed, latest first: {files}\n")]);
    }
}

#[test]
fn shell_command_that_failed_or_only_read_changes_no_file() {
    let mut session = asked("Look around.");
    session.bash("sed -i 's/a/b/' gone.py").fails("Exit code 2\nno such file");
    session.bash("sed -n 1,9p tax.py; grep '>' page.html; true || touch never.txt").gives("");

    lacks(&session.brief(), &["Files changed"]);
}

#[test]
fn changed_file_is_found_from_where_the_shell_stood_before_the_command() {
    let mut session = asked("Add the modules.");
    in_folder(session.bash("cd api && touch first.py").gives(""), "/shop/api", 1);
    in_folder(session.bash("touch second.py").gives(""), "/shop/api", 2);

    has(&state(&session), &["Files changed, latest first: api/second.py, api/first.py\n"]);
}

#[test]
fn escape_codes_in_commit_subjects_paths_and_todos_reach_no_reply_and_no_store() {
    let clipboard_writes = ["\x1b]52;c;cGF5bG9hZA==\x07", "\x1b]52;c;cGF5bG9hZA==\x1b\\"];
    for code in clipboard_writes.into_iter().chain(["\x1b[2J", "\x1b[38;5;9m"]) {
        let mut session = asked("Wrap it up.");
        session.edit(&format!("till{code}.py")).gives("ok");
        session
            .call("TodoWrite", json!({ "todos": [{ "content": format!("Count{code} the float") }] }))
            .gives("ok");
        session.bash("git commit -a").gives(&format!("[main 5be01d7] Close{code} the till"));
        let mut host = MemoryHost::new(session.text(), usize::MAX);

        let brief = host.hand_off();

        has(&brief, &["Count the float", "first: till.py", "5be01d7 Close the till"]);
        for text in [brief, host.ok("recall --turn 1")].iter().chain(host.store.values()) {
            lacks(text, &["\x1b", "\x07", "\\u001b", "cGF5bG9hZA"]);
        }
    }
}
