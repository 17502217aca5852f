//! Turns of a Codex thread that the user did not type, and stopping or taking back each kind of turn.

use crate::codex::{RULE, asked, in_both_dialects};
use crate::memory_host::MemoryHost;
use crate::rollout::{Dialect, Rollout};
use crate::{has, lacks, section};
use serde_json::json;

const HEARTBEAT: &str = "<heartbeat>\n<automation_id>urn</automation_id>\n<instructions>\nRefill the urn.\n</instructions>\n</heartbeat>\n";
const OBJECTIVE: &str = "Glaze all nine pots.";

impl Rollout {
    fn goal(&mut self, status: &str) -> &mut Self {
        self.event(
            json!({ "type": "thread_goal_updated", "goal": { "objective": OBJECTIVE, "status": status } }),
        )
    }

    fn goal_turn(&mut self) -> &mut Self {
        let context = "<codex_internal_context source=\"goal\">\nKeep going.\n</codex_internal_context>";
        self.begin("default").context("user", "goal.internal_context", context)
    }
}

#[test]
fn heartbeat_is_not_the_users_and_does_not_reopen_their_request() {
    in_both_dialects(|thread| {
        thread.answer("Noted.").prompt(HEARTBEAT).answer("Full.").prompt(HEARTBEAT).run("ls");

        let brief = MemoryHost::new(thread.text(), usize::MAX).hand_off();

        has(
            &brief,
            &["**Carry on**", "[1 ✓]", "Open request, from a scheduled heartbeat", "> Refill the urn."],
        );
        lacks(section(&brief, "The user's words"), &["Refill", "[2", "[3"]);
        lacks(&brief, &["automation_id"]);
    });
}

#[test]
fn heartbeat_is_known_by_its_mark_alone() {
    let mut thread = asked(Dialect::Items);
    thread.answer("Noted.").begin("default").context("user", "user.heartbeat", "Refill the urn.");
    thread.item(json!({ "type": "UserMessage", "content": [{ "text": "Refill the urn." }] }));

    let brief = thread.answer("Full.").prompt("Use kettles.").brief();

    has(&brief, &["[3] Use kettles."]);
    lacks(section(&brief, "The user's words"), &["Refill"]);
}

#[test]
fn another_threads_message_is_not_the_users() {
    let sent = "<codex_delegation>\n<source_thread_id>t</source_thread_id>\n<input>Count the cups.</input>\n</codex_delegation>";
    has(&Rollout::new(Dialect::Events).prompt(sent).brief(), &["Your assignment", "> Count the cups."]);

    let mut thread = asked(Dialect::Items);
    thread.answer("Noted.").begin("default");
    thread.row("response_item", json!({ "type": "function_call_output", "output": sent }));

    has(&thread.brief(), &["[1 ✓]", "Open request, from another thread", "> Count the cups."]);
}

#[test]
fn active_goal_stays_open_until_it_ends() {
    let endings: [fn(&mut Rollout) -> &mut Rollout; 3] = [
        |thread| thread.goal("complete"),
        |thread| thread.call("1", "update_goal", json!({ "status": "complete" })).output("1", "{}"),
        |thread| {
            thread
                .call("1", "exec", "await tools.update_goal({})".into())
                .output("1", "Script completed\nOutput:\n")
        },
    ];
    for end in endings {
        in_both_dialects(|thread| {
            thread.answer("Noted.").goal("active").goal_turn().answer("Three are done.");
            has(&thread.brief(), &["**Carry on**", "[2] /goal Glaze", "words of turn 2"]);

            end(thread.goal_turn()).answer("All are done.");

            has(&thread.brief(), &["**Wait for the user.**", "[2 ✓] /goal Glaze"]);
        });
    }
}

#[test]
fn goal_does_not_reopen_a_request_that_was_answered_meanwhile() {
    in_both_dialects(|thread| {
        thread.answer("Noted.").goal("active").goal_turn().answer("Three are done.");
        thread.prompt("Order clay.").answer("Ordered.");
        has(&thread.brief(), &["**Wait for the user.**"]);

        thread.goal_turn().run("ls");

        has(
            &thread.brief(),
            &["**Carry on**", OBJECTIVE, "[3 ✓] Order clay.", "Open request, from the thread's goal"],
        );
    });
}

#[test]
fn goal_that_is_set_inside_a_turn_is_the_users_unless_the_agent_set_it() {
    has(&asked(Dialect::Items).goal("active").brief(), &["mid-turn] /goal Glaze"]);

    let mut thread = asked(Dialect::Items);
    thread.call("1", "create_goal", json!({})).goal("active").output("1", "{}");

    lacks(&thread.brief(), &["/goal"]);
}

#[test]
fn paused_goal_waits() {
    let mut thread = asked(Dialect::Items);
    thread.answer("Noted.").goal("active").goal_turn().answer("Three are done.").goal("paused");

    has(&thread.brief(), &["**Wait for the user.**", "Interrupted request"]);
}

#[test]
fn stop_leaves_the_request_before_answered() {
    let turns: [fn(&mut Rollout) -> &mut Rollout; 3] = [
        |thread| thread.image("/tmp/crack.png"),
        |thread| thread.prompt(HEARTBEAT),
        |thread| thread.goal("active").goal_turn(),
    ];
    for turn in turns {
        in_both_dialects(|thread| {
            let brief = turn(thread.answer("Noted.")).run("ls").stop().brief();

            has(&brief, &["They stopped you", "[1 ✓]", "Interrupted request"]);
            lacks(&brief, &["words of turn 1"]);
        });
    }
}

#[test]
fn rollback_takes_back_a_wordless_prompt_or_a_heartbeat_and_no_more() {
    let turns: [fn(&mut Rollout) -> &mut Rollout; 2] =
        [|thread| thread.image("/tmp/crack.png"), |thread| thread.prompt(HEARTBEAT)];
    for turn in turns {
        let mut thread = asked(Dialect::Events);

        let brief = turn(thread.answer("Noted.")).answer("Mended.").roll_back(1).brief();

        has(&brief, &["**Wait for the user.**", "[1 ✓] ", RULE]);
        lacks(&brief, &["crack", "Refill", "Mended"]);
    }
}

#[test]
fn rollback_of_a_prompt_takes_the_goal_after_it_along() {
    let mut thread = asked(Dialect::Events);
    thread.answer("Noted.").prompt("Use teapots.").answer("Ordered.");
    thread.goal("active").goal_turn().answer("Three are done.").prompt("Order clay.").answer("Bought.");
    thread.goal_turn().stop().roll_back(1);
    has(&thread.brief(), &["Use teapots.", OBJECTIVE]);
    lacks(&thread.brief(), &["Order clay"]);

    let brief = thread.roll_back(1).brief();

    has(&brief, &[RULE]);
    lacks(&brief, &["Use teapots", OBJECTIVE]);
}

#[test]
fn editing_a_prompt_that_was_stopped_before_it_was_recorded_keeps_the_one_before() {
    let mut thread = asked(Dialect::Events);
    thread.answer("Noted.").begin("default").stop();
    lacks(&thread.brief(), &["Interrupted request"]);

    has(&thread.roll_back(1).prompt("Use kettles.").brief(), &["[1 ✓] ", RULE, "Use kettles."]);
}

#[test]
fn subagent_that_has_sent_its_final_answer_is_not_running() {
    let mut thread = asked(Dialect::Events);
    for (name, kind) in [("scout", "FINAL_ANSWER"), ("taster", "MESSAGE")] {
        let path = format!("/root/{name}");
        thread
            .call(name, "spawn_agent", json!({ "task_name": name }))
            .output(name, &json!({ "task_name": path }).to_string());
        let content = json!([{ "text": format!("Message Type: {kind}\nPayload:\nFine.") }]);
        thread.row("response_item", json!({ "type": "agent_message", "author": path, "content": content }));
    }

    let brief = thread.brief();

    has(section(&brief, "Open work"), &["taster"]);
    lacks(section(&brief, "Open work"), &["scout"]);
}

#[test]
fn parents_task_is_an_older_subagents_assignment() {
    for is_fork in [false, true] {
        let mut thread = Rollout::new(Dialect::Events);
        thread.rows[0]["payload"] = json!({ "id": "02", "cwd": "/shop", "source": { "subagent": "review" } });
        if is_fork {
            thread.rows[0]["payload"]["forked_from_id"] = "00".into();
            thread.row("session_meta", json!({ "id": "00", "cwd": "/shop" }));
            thread.event(json!({ "type": "task_started", "turn_id": "01" })).typed(RULE);
        }
        thread.event(json!({ "type": "task_started", "turn_id": "03" })).typed("Taste the tea.");

        let brief = thread.brief();

        has(&brief, &["Your assignment, from agent parent:\n> Taste the tea."]);
        lacks(&brief, &["## The user's words", RULE]);
    }
}
