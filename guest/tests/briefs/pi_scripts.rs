//! Calls that pi makes from a script, or through PowerShell.

use crate::session::lines;
use crate::{brief, has, lacks, section};
use serde_json::{Value, json};

/// The brief of a session whose one call has this result.
fn brief_after(tool: &str, arguments: Value, mut result: Value) -> String {
    let call = json!({ "type": "toolCall", "id": "1", "name": tool, "arguments": arguments });
    (result["role"], result["toolCallId"], result["toolName"]) =
        (json!("toolResult"), json!("1"), json!(tool));
    let messages = [
        json!({ "role": "user", "content": "Mend the rates." }),
        json!({ "role": "assistant", "content": [call], "stopReason": "toolUse" }),
        result,
    ];
    let mut rows = vec![json!({ "type": "session", "id": "s", "cwd": "/shop" })];
    rows.extend(messages.map(|message| json!({ "type": "message", "message": message })));
    brief(lines(&rows), 24_000)
}

#[test]
fn what_a_script_wrote_and_ran_is_in_the_working_state() {
    let calls = json!([
        { "id": "1/1", "name": "write", "arguments": { "path": "rates.py" }, "status": "ok" },
        { "id": "1/2", "name": "edit", "arguments": { "path": "missing.py" }, "status": "error", "error": "No file" },
        { "id": "1/3", "name": "write", "argumentsBytes": 9000, "status": "ok" },
        { "id": "1/4", "name": "bash", "arguments": { "command": "make test" }, "status": "error",
          "error": "1 failed\n\nCommand exited with code 2" },
    ]);

    let brief = brief_after(
        "codemode",
        json!({ "code": "await mend()" }),
        json!({ "nestedCalls": { "calls": calls } }),
    );

    has(section(&brief, "Working state"), &["rates.py", "make test", "exit 2", "1 failed"]);
    lacks(section(&brief, "Working state"), &["missing.py"]);
}

#[test]
fn secret_that_a_scripts_command_printed_is_withheld() {
    let calls =
        json!([{ "id": "1/1", "name": "bash", "arguments": { "command": "gh auth token" }, "status": "ok" }]);
    let code = json!({ "code": "return await tools.bash({command: \"gh auth token\"})" });

    let brief =
        brief_after("codemode", code, json!({ "content": "marmalade", "nestedCalls": { "calls": calls } }));

    has(&brief, &["gh auth token"]);
    lacks(&brief, &["marmalade"]);
}

#[test]
fn check_that_ran_in_powershell_is_in_the_working_state() {
    let result = json!({ "content": "1 failed\n\nCommand exited with code 1", "isError": true });

    let brief = brief_after("powershell", json!({ "command": "npm test" }), result);

    has(section(&brief, "Working state"), &["npm test", "exit 1", "1 failed"]);
}
