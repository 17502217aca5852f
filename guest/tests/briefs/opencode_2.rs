//! The sessions of OpenCode 2, as it exports them and as its plugin passes them on.

use crate::session::lines;
use crate::{brief, has, lacks, section};
use serde_json::{Value, json};

const WORDS: &str = "The user's words";

struct Export(Value);

impl Export {
    fn asked(prompt: &str) -> Self {
        let info = json!({ "id": "ses_1", "title": "Teas", "location": { "directory": "/shop" } });
        let mut export = Self(json!({ "info": info, "messages": [] }));
        export.user(prompt);
        export
    }

    fn user(&mut self, typed: &str) -> &mut Self {
        self.message(json!({ "type": "user", "text": typed, "files": [] }))
    }

    fn agent(&mut self, said: &str) -> &mut Self {
        let content = json!([{ "type": "reasoning", "text": "I muse." }, { "type": "text", "text": said }]);
        self.message(json!({ "type": "assistant", "content": content, "finish": "stop" })).idle("succeeded")
    }

    fn idle(&mut self, outcome: &str) -> &mut Self {
        self.message(json!({ "type": "idle", "outcome": outcome }))
    }

    fn tool(&mut self, name: &str, input: Value, output: &[&str], metadata: Value) -> &mut Self {
        let content: Value = output.iter().map(|text| json!({ "type": "text", "text": text })).collect();
        self.call(
            name,
            json!({ "status": "completed", "input": input, "content": content, "metadata": metadata }),
        )
    }

    fn error(&mut self, command: &str, kind: &str, message: &str) -> &mut Self {
        let error = json!({ "type": kind, "message": message });
        self.call("shell", json!({ "status": "error", "input": { "command": command }, "error": error }))
    }

    fn call(&mut self, name: &str, state: Value) -> &mut Self {
        let block =
            json!({ "type": "tool", "id": self.messages().len().to_string(), "name": name, "state": state });
        self.message(json!({ "type": "assistant", "content": [block], "finish": "tool-calls" }))
    }

    fn synthetic(&mut self, text: &str, metadata: Value) -> &mut Self {
        self.message(json!({ "type": "synthetic", "text": text, "metadata": metadata }))
    }

    fn message(&mut self, mut message: Value) -> &mut Self {
        let number = self.messages().len() as u64;
        let created = 1_798_000_000_000 + 10_000 * number;
        message["id"] = json!(format!("msg_{number}"));
        message["time"] = json!({ "created": created, "completed": created + 5_000 });
        self.0["messages"].as_array_mut().unwrap().push(message);
        self
    }

    fn last(&mut self) -> &mut Value {
        self.0["messages"].as_array_mut().unwrap().last_mut().unwrap()
    }

    fn messages(&self) -> &[Value] {
        self.0["messages"].as_array().unwrap()
    }

    /// The session, and then each message, which names the one before it.
    fn rows(&self) -> Vec<Value> {
        let mut rows = vec![json!({ "info": self.0["info"], "messages": [], "previous": null })];
        let mut previous = json!("ses_1");
        for mut message in self.messages().iter().cloned() {
            message["previous"] = std::mem::replace(&mut previous, message["id"].clone());
            rows.push(message);
        }
        rows
    }

    #[track_caller]
    fn brief(&self) -> String {
        brief(format!("{:#}\n", self.0), 24_000)
    }
}

#[test]
fn export_and_rows_give_the_same_words_files_and_checks() {
    let mut export = Export::asked("Never round a price.");
    export
        .tool("write", json!({ "path": "rates.py", "content": "x = 1" }), &["Created."], json!({}))
        .tool(
            "shell",
            json!({ "command": "make test" }),
            &["1 failed\n", "Exited with code 2"],
            json!({ "exit": 2 }),
        )
        .agent("One test fails.");

    let exported = export.brief();

    has(section(&exported, WORDS), &["Never round a price."]);
    has(section(&exported, "Working state"), &["rates.py", "make test", "exit 2", "1 failed"]);
    has(&exported, &["One test fails."]);
    lacks(&exported, &["I muse.", "Exited with code"]);
    assert_eq!(brief(lines(&export.rows()), 24_000), exported);
}

#[test]
fn prompt_opens_a_turn_only_after_the_run_has_ended() {
    let mut export = Export::asked("Price the tea.");
    export.tool("shell", json!({ "command": "ls" }), &["tea"], json!({ "exit": 0 })).user("In euros.");
    export.agent("Two euros.").user("Price the cake.");

    has(
        section(&export.brief(), WORDS),
        &["[1", "Price the tea.", "[1", "In euros.", "[2", "Price the cake."],
    );
}

#[test]
fn stopped_run_is_not_carried_on() {
    let mut export = Export::asked("Drop the old tables.");
    export.error("dropdb shop", "aborted", "Tool execution interrupted").idle("interrupted");

    has(&export.brief(), &["Interrupted request", "cancelled"]);
    has(&export.brief(), &["**Wait for the user.**"]);
}

#[test]
fn words_of_a_refusal_are_the_users_and_a_rules_denial_is_not() {
    let mut export = Export::asked("Tidy up.");
    export.error("rm -r build", "permission.rejected", "Keep the build folder.").error(
        "git push",
        "permission.rejected",
        "Permission denied: shell",
    );

    let brief = export.brief();

    has(section(&brief, WORDS), &["Keep the build folder."]);
    lacks(section(&brief, WORDS), &["Permission denied"]);
}

#[test]
fn undone_messages_are_left_out_before_and_after_the_host_deletes_them() {
    let mut export = Export::asked("Price the tea.");
    export.agent("Two euros.").user("Pour it away.").agent("Poured.");
    let mut rows = export.rows();
    rows.push(json!({ "type": "user", "id": "msg_9", "text": "Add milk.", "previous": "msg_2" }));
    export.0["info"]["revert"] = json!({ "messageID": "msg_3" });

    for brief in [export.brief(), brief(lines(&rows), 24_000)] {
        has(&brief, &["Price the tea.", "Two euros."]);
        lacks(&brief, &["Pour"]);
    }
}

#[test]
fn hosts_text_is_never_the_users() {
    let mut export = Export::asked("Price the tea.");
    export
        .synthetic("The server restarted while you were working.", json!({ "notice": "restart" }))
        .message(json!({ "type": "system", "text": "Today's date is now Friday." }))
        .message(
            json!({ "type": "compaction", "status": "completed", "summary": "The user wants a teapot." }),
        )
        .agent("Two euros.");

    lacks(section(&export.brief(), WORDS), &["restarted", "Friday", "teapot"]);
}

#[test]
fn skills_rules_files_and_plan_mode_stay_in_force() {
    let mut export = Export::asked("Price the tea.");
    export.last()["skills"] = json!([{ "id": "prices", "name": "prices", "text": "Quote in euros." }]);
    let paths = json!({ "instruction": { "paths": ["/shop/tea/AGENTS.md"] } });
    export
        .synthetic("Instructions from: /shop/tea/AGENTS.md\nWeigh in grams.", paths)
        .tool(
            "skill",
            json!({ "id": "labels" }),
            &["Print labels in green."],
            json!({ "directory": "/skills/labels" }),
        )
        .message(json!({ "type": "agent-switched", "agent": "plan" }));

    let brief = export.brief();

    for instruction in ["Quote in euros.", "Weigh in grams.", "Print labels in green."] {
        has(section(&brief, "Instructions in force"), &[instruction]);
    }
    has(&brief.to_lowercase(), &["plan mode"]);
}

#[test]
fn job_in_the_background_runs_until_its_report_comes() {
    let mut export = Export::asked("Count the cups.");
    let started = json!({ "status": "running", "sessionID": "ses_child" });
    export.tool("subagent", json!({ "description": "Count cups" }), &["It is working."], started);
    has(section(&export.brief(), "Open work"), &["ses_child"]);

    let report = "<subagent sessionID=\"ses_child\" state=\"completed\" description=\"Count\">\nNine cups.\n</subagent>";
    export.synthetic(report, json!({ "source": "subagent", "childID": "ses_child" }));

    let brief = export.brief();
    has(&brief, &["Nine cups."]);
    lacks(&brief, &["<subagent"]);
    lacks(section(&brief, "Open work"), &["ses_child"]);
}

#[test]
fn users_own_command_is_told_without_the_secret_that_it_printed() {
    let mut export = Export::asked("Log in.");
    let framed = "The following shell command was executed by the user:\n\
                  <shell id=\"sh_1\" state=\"completed\" command=\"echo $DB_PASSWORD\">\ndamson\n</shell>";
    export
        .message(json!({ "type": "shell", "command": "gh auth token", "output": { "output": "marmalade" } }))
        .synthetic(framed, json!({ "source": "shell", "shellID": "sh_1" }));

    let brief = export.brief();

    has(&brief, &["gh auth token", "echo $DB_PASSWORD"]);
    lacks(&brief, &["marmalade", "damson"]);
}

#[test]
fn attached_image_is_named_and_its_data_is_not_read() {
    let mut export = Export::asked("Copy this label.");
    let source = json!({ "type": "uri", "uri": "file:///shop/green%20tea.png" });
    export.last()["files"] =
        json!([{ "data": "QUJD".repeat(20_000), "mime": "image/png", "source": source }]);

    let brief = export.brief();

    has(&brief, &["Copy this label.", "green tea.png"]);
    lacks(&brief, &["QUJD"]);
}

#[test]
fn brief_that_the_plugin_added_to_a_prompt_is_inherited() {
    let earlier = Export::asked("Never round a price.").agent("Noted.").brief();
    let mut export = Export::asked("Add a header.");
    export.last()["metadata"] = json!({ "baton": { "added": [earlier] } });

    let brief = export.agent("It is in.").brief();

    has(&brief, &["Add a header.", "Summary of what came before", "Never round a price."]);
}
