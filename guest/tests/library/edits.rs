//! An application may change its history at any time, and says nothing of it.

use crate::application::*;
use serde_json::json;

#[test]
fn words_that_were_edited_away_leave_the_request_the_recall_and_the_store() {
    let (mut application, mut history) = (Application::new("chat", 20_000).in_scope("team"), chat(40));
    assert!(application.prepare(&history).brief.unwrap().contains(RULE));
    assert!(application.stored_text().contains("250 euros"));

    history[0] = user("Never refund more than 900 euros without asking me.");
    let request = application.replica("chat").in_scope("team").prepare(&history);

    assert!(request.text().contains("900 euros") && !request.text().contains("250 euros"));
    assert!(!application.stored_text().contains("250 euros"));
    assert_eq!(application.prepare(&history).messages, request.messages);
    for mut asker in [application.replica("another").in_scope("team"), application] {
        let own = if asker.session == "chat" { history.clone() } else { Vec::new() };
        let answer = asker.recall(&own, json!({ "query": "refund euros" }));
        assert!(answer.contains("900 euros") && !answer.contains("250 euros"), "{answer}");
    }
}

#[test]
fn history_that_is_cut_back_goes_out_whole_and_its_brief_is_removed() {
    let (mut application, history) = (Application::new("chat", 20_000), chat(40));
    application.prepare(&history);

    assert_eq!(application.prepare(&history[..5]).messages, history[..5]);
    assert!(!application.stored_text().contains("order 20"));
}

#[test]
fn regenerating_or_editing_after_the_brief_keeps_it() {
    let (mut application, mut history) = (Application::new("chat", 20_000), chat(40));
    let first = application.prepare(&history);
    let again = application.prepare(&history);

    *history.last_mut().unwrap() = user("No, what of the pallets?");
    let edited = application.prepare(&history);

    assert_eq!((again.handed_off, &again.messages), (false, &first.messages));
    assert_eq!((edited.handed_off, &edited.brief), (false, &first.brief));
    assert!(!edited.text().contains("order 40"));
}

#[test]
fn history_that_ends_where_the_brief_does_gets_its_last_results_again() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(30));
    let end = application.prepare(&history).keep_from;

    assert_eq!(application.prepare(&history[..end]).messages.last(), history.get(end - 1));
}

#[test]
fn new_system_prompt_or_metadata_is_no_edit() {
    let (mut application, mut history) = (Application::new("chat", 20_000), tool_loop(30));
    let first = application.prepare(&history);

    history[1]["content"] =
        json!([{ "type": "text", "text": history[1]["content"], "cache_control": { "type": "ephemeral" } }]);
    history.splice(..1, [system("It is Tuesday."), system("You help with orders.")]);
    let second = application.prepare(&history);

    assert_eq!((second.handed_off, &second.brief), (false, &first.brief));
    assert_eq!((&second.messages[..2], &second.messages[2..]), (&history[..2], &first.messages[1..]));
}

#[test]
fn two_users_with_one_id_or_none_never_get_each_others_brief() {
    let (first, mut second) = (chat(40), chat(40));
    second[0] = user("My name is not your business.");

    for session in ["shared", ""] {
        let mut application = Application::new(session, 20_000);
        application.prepare(&first);

        assert!(!application.prepare(&second).text().contains(RULE));
        assert!(application.prepare(&first).text().contains(RULE));
    }
}

#[test]
fn two_agents_with_one_id_each_keep_their_prefix() {
    let (mut application, histories) = (Application::new("thread", 20_000), [chat(40), tool_loop(30)]);
    let handoffs = [0, 1, 0, 1].map(|agent| application.prepare(&histories[agent]).handed_off);

    assert_eq!(handoffs, [true, true, false, false]);
}

#[test]
fn edit_in_the_middle_of_a_tool_loop_reaches_the_scope() {
    let (mut application, mut history) = (Application::new("chat", 20_000).in_scope("team"), tool_loop(2));
    application.prepare(&history);

    history[1] = user("Check no order.");
    application.prepare(&history);

    assert!(
        application.stored_text().contains("Check no order.") && !application.stored_text().contains(RULE)
    );
}
