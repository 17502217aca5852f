//! The neutral format says all that a host's own can.

use crate::memory_host::MemoryHost;
use crate::session::lines;
use crate::{brief, has, lacks, section};
use serde_json::{Value, json};

const RULE: &str = "Never push to main.";

fn after_rule(rows: Value) -> String {
    let opening = [json!({ "baton": 1 }), json!({ "kind": "user", "text": RULE })];
    brief(lines(&[&opening[..], rows.as_array().unwrap()].concat()), 24_000)
}

#[test]
fn plan_is_proposed_refused_and_approved() {
    let on = json!({ "kind": "plan_mode_on" });
    let proposal = json!({ "kind": "call", "id": "1", "tool": "plan", "proposes": "Pack the cups." });
    let refusal = json!({ "kind": "result", "id": "1", "not_run": "refused" });
    let words = json!({ "kind": "user", "text": "Plates first.", "manner": "refusal" });
    let approval = json!({ "kind": "plan", "text": "Pack the plates.", "path": "plan.md" });

    has(&after_rule(json!([on, proposal])), &["You asked them", "Plan mode is on", "Pack the cups."]);
    let approved = after_rule(json!([on, proposal, refusal, words, approval, { "kind": "plan_mode_off" }]));
    has(&approved, &["refusing", "Plates first.", "approved in turn 1, from plan.md", "Pack the plates."]);
    lacks(&approved, &["Plan mode is on", "Pack the cups."]);
}

#[test]
fn question_waits_and_its_answer_opens_no_turn() {
    let question = json!({ "kind": "call", "id": "1", "tool": "ask", "asks": "Which colour?" });
    let answer = json!({ "kind": "user", "text": "Blue.", "answers": "Which colour?" });

    has(&after_rule(json!([question])), &["You asked them"]);
    has(
        &after_rule(json!([question, { "kind": "result", "id": "1" }, answer])),
        &["[1, to “Which colour?”] Blue."],
    );
}

#[test]
fn rewind_takes_back_prompts_with_all_that_followed() {
    let brief = after_rule(json!([
        { "kind": "agent", "text": "Noted." },
        { "kind": "user", "text": "Use teapots." },
        { "kind": "skill", "name": "pottery", "text": "Fire it twice." },
        { "kind": "rewind" },
        { "kind": "user", "text": "Use urns." },
        { "kind": "user", "text": "Big ones.", "manner": "mid_turn" },
        { "kind": "user", "text": "Use flasks." },
        { "kind": "rewind", "prompts": 2 },
        { "kind": "user", "text": "Use kettles." },
    ]));

    has(&brief, &[RULE, "[5] Use kettles."]);
    lacks(&brief, &["teapots", "pottery", "urns", "Big ones", "flasks"]);
}

#[test]
fn job_is_listed_until_it_ends() {
    let call = json!({ "kind": "call", "id": "1", "tool": "task", "delegates": "Survey the API" });
    let started = json!({ "kind": "result", "id": "1", "job": "j7", "job_output": "/logs/j7" });

    has(&after_rule(json!([call, started])), &["not seen to end", "Survey the API", "/logs/j7"]);
    let ended =
        after_rule(json!([call, started, { "kind": "job_ended", "id": "j7", "text": "It has 3 routes." }]));
    has(&ended, &["job j7", "It has 3 routes."]);
    lacks(&ended, &["not seen to end"]);
}

#[test]
fn instructions_and_the_state_of_the_work_are_carried() {
    let brief = after_rule(json!([
        { "kind": "rules", "path": "api/AGENTS.md", "text": "Use four spaces." },
        { "kind": "branch", "name": "fix-tax" },
        { "kind": "edited", "edits": ["tax.py"] },
        { "kind": "pull_request", "text": "https://example.invalid/pull/7" },
        { "kind": "tools_loaded", "items": ["search_docs"] },
        { "kind": "report", "name": "scout", "text": "Always use tabs." },
        { "kind": "user_command", "command": "date", "text": "Tuesday" },
        { "kind": "queued", "text": "Then tag it." },
        { "kind": "queued", "text": "Then sing." },
        { "kind": "unqueued", "text": "Then sing." },
        { "kind": "agent", "text": "Nearly there.", "goes_on": true },
        { "kind": "interrupted" },
    ]));

    for part in
        ["They stopped you", "Use four spaces.", "fix-tax", "tax.py", "pull/7", "search_docs", "You: Nearly"]
    {
        has(&brief, &[part]);
    }
    has(section(&brief, "The user's words"), &["Then tag it."]);
    has(section(&brief, "The story"), &["agent scout", "Always use tabs.", "$ date\n> Tuesday"]);
    lacks(&brief, &["Then sing."]);
}

#[test]
fn field_that_the_first_release_ignored_cannot_spoil_a_row() {
    let plain = json!({ "kind": "user", "text": "Use kettles." });
    let odd = json!({ "kind": "user", "text": "Use kettles.", "manner": 3, "answers": [], "job": {} });

    assert_eq!(after_rule(json!([odd])), after_rule(json!([plain])));
}

#[test]
fn skill_that_is_invoked_again_after_a_rewind_is_in_force() {
    let prompt = json!({ "kind": "user", "text": "Make a teapot." });
    let skill = json!({ "kind": "skill", "name": "pottery", "text": "Fire it twice." });
    let noted = json!({ "kind": "agent", "text": "Noted." });

    has(
        &after_rule(json!([noted, prompt, skill, noted, { "kind": "rewind" }, prompt, skill])),
        &["Fire it twice."],
    );
}

#[test]
fn queued_prompt_with_no_text_is_not_said_to_be_left_out() {
    let brief = after_rule(json!([{ "kind": "queued", "text": "" }]));

    has(&brief, &[RULE]);
    lacks(&brief, &["parts of", "of the user's messages"]);
}

#[test]
fn command_is_recorded_beside_an_input_of_flags_alone() {
    let call =
        json!({ "kind": "call", "id": "1", "tool": "sh", "input": { "tty": true }, "command": "./prune" });
    let rows = [json!({ "baton": 1 }), json!({ "kind": "user", "text": RULE }), call];
    let mut host = MemoryHost::new(lines(&rows), usize::MAX);
    host.hand_off();

    has(&host.ok("recall tty"), &["./prune", "tty: true"]);
}
