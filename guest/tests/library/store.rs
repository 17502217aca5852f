//! What the store adds, what happens when it fails, and how sessions leave it.

use crate::application::*;
use serde_json::json;

#[test]
fn another_process_sends_the_same_prefix() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(32));
    let first = application.prepare(&history[..92]);

    let second = application.replica("chat").prepare(&history);

    assert!(!second.handed_off && second.messages.starts_with(&first.messages));
}

#[test]
fn ordinary_request_reads_one_file() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(32));
    application.prepare(&history[..92]);
    application.store_effects_left = Some(1);

    let request = application.prepare(&history);
    application.answered(&request, request.tokens);

    assert_eq!(application.warnings, [""; 0]);
}

#[test]
fn store_of_a_newer_baton_is_left_alone() {
    let mut application = Application::new("chat", 20_000);
    application.store.borrow_mut().insert("format".into(), "99".into());

    assert!(application.prepare(&chat(40)).handed_off);
    assert!(application.store.borrow().len() == 1 && application.warnings[0].contains("newer Baton"));
}

#[test]
fn session_without_an_id_keeps_its_prefix_and_stores_nothing() {
    let (mut application, history) = (Application::new("", 20_000).in_scope("team"), tool_loop(32));
    let first = application.prepare(&history[..92]);

    assert!(first.handed_off && application.prepare(&history).messages.starts_with(&first.messages));
    assert_eq!(application.stored_text(), "");
}

#[test]
fn store_that_fails_at_any_effect_costs_no_request_and_no_rule() {
    let history = tool_loop(32);
    let sound = Application::new("chat", 20_000).prepare(&history[..92]);

    for effects in 0.. {
        let mut application = Application::new("chat", 20_000).in_scope("team");
        application.store_effects_left = Some(effects);

        assert_eq!(application.prepare(&history[..92]).messages, sound.messages);
        if application.warnings.is_empty() {
            return assert!(effects > 10);
        }
        assert!(application.warnings.len() == 1 && application.warnings[0].contains("connection refused"));
        assert!(application.prepare(&history).messages.starts_with(&sound.messages));
        let answer = application.recall(&history, json!({ "query": "TRK2Xb" }));
        assert!(answer.contains("code TRK2Xb") && answer.ends_with("could not be searched just now."));

        let mut survivor = application.replica("chat").in_scope("team");
        survivor.prepare(&[history.clone(), vec![agent("All checked.")]].concat());
        assert!(survivor.prepare(&history).text().contains(RULE));
        assert!(
            application
                .replica("other")
                .in_scope("team")
                .recall(&[], json!({ "query": "refund" }))
                .contains(RULE)
        );
    }
}

#[test]
fn damaged_files_are_passed_over() {
    let (mut application, history) = (Application::new("chat", 20_000).in_scope("team"), chat(40));
    let first = application.prepare(&history);

    application
        .store
        .borrow_mut()
        .values_mut()
        .for_each(|text| text.truncate(text.floor_char_boundary(text.len() / 2)));

    assert_eq!(application.replica("chat").in_scope("team").prepare(&history).messages, first.messages);
    assert!(
        application
            .replica("other")
            .in_scope("team")
            .recall(&[], json!({ "query": "refund" }))
            .contains(RULE)
    );
}

#[test]
fn erasing_removes_one_session_and_no_other() {
    let mut application = Application::new("chat", 20_000).in_scope("team");
    for number in 0..12 {
        application
            .replica(&format!("chat-{number}"))
            .in_scope("team")
            .prepare(&[user("The pier is closed."), agent("Noted.")]);
        application.prepare(&chat(40 + number));
    }

    application.replica("chat").json("erase", &[], &[]);

    let stored = application.stored_text();
    assert!(!stored.contains("250 euros") && !stored.contains("order 20") && !stored.contains("\"chat\""));
    let mut asker = application.replica("asker").in_scope("team");
    assert!(asker.recall(&[], json!({ "query": "pier" })).contains("is closed"));
    assert!(asker.recall(&[], json!({ "query": "refund" })).starts_with("Nothing"));
}

#[test]
fn session_that_leaves_its_scope_is_gone_from_it() {
    for later_scope in ["", "south"] {
        let mut first = Application::new("chat", 20_000).in_scope("north");
        first.prepare(&[user("The pier is closed.")]);

        first.replica("chat").in_scope(later_scope).prepare(&[user("The pier is open.")]);

        assert!(!first.stored_text().contains("is closed"));
    }
}

#[test]
fn reply_that_arrives_after_erasing_brings_nothing_back() {
    let (mut application, history) = (Application::new("chat", 20_000).in_scope("team"), chat(40));
    let request = application.prepare(&history);

    application.json("erase", &[], &[]);
    application.json("answered", &[("ticket", &request.ticket), ("tokens", "9000")], &history);

    assert!(!application.stored_text().contains("250 euros"));
}

#[test]
fn erasing_reports_a_store_that_fails() {
    let mut application = Application::new("chat", 20_000);
    application.store_effects_left = Some(0);

    assert!(application.send("erase", &[], &[]).failed && application.send("expire", &[], &[]).failed);
}

#[test]
fn sessions_expire_after_their_last_use_and_leave_nothing() {
    let mut application = Application::new("used", 20_000);
    application.prepare(&chat(40));
    application.replica("left").prepare(&tool_loop(30));
    application.replica("shared").in_scope("team").prepare(&[user("The pier is closed."), agent("Noted.")]);
    application.now_ms += 20 * DAY_MS;
    application.prepare(&chat(40));

    application.now_ms += 11 * DAY_MS;
    assert_eq!(application.json("expire", &[], &[]), json!({ "sessions": 2, "has_more": false }));
    let stored = application.stored_text();
    assert!(stored.contains("order 20") && !stored.contains("Check every") && !stored.contains("pier"));

    application.now_ms += 20 * DAY_MS;
    application.json("expire", &[], &[]);
    assert!(
        !application.stored_text().contains("sessions/") && !application.stored_text().contains("marks/")
    );
}

#[test]
fn expiry_runs_by_itself_and_goes_by_the_saved_time() {
    for (retain, is_kept) in [("7", false), ("forever", true)] {
        let mut first = Application::new("first", 20_000);
        first.fields.push(("retain", retain.into()));
        first.prepare(&tool_loop(30));

        let mut later = first.replica("later");
        for days in [40, 1] {
            later.now_ms += days * DAY_MS;
            later.prepare(&chat(40));
        }

        assert_eq!(later.stored_text().contains("Check every"), is_kept);
    }
}
