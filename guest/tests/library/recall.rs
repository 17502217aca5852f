//! What the agent's tool finds, and for whom.

use crate::application::*;
use serde_json::json;

#[test]
fn dropped_result_is_found_and_opened_by_its_number() {
    let (mut application, history) = (Application::new("", 20_000), tool_loop(30));
    assert!(application.prepare(&history).keep_from > 8);

    let found = application.recall(&history, json!({ "query": "TRK2Xb", "step": 0 }));
    let opened = application.recall(&history, json!({ "query": " ", "step": "#4", "page": 0 }));

    assert!(found.starts_with("[turn 1, tool result] #4, this session\n"), "{found}");
    assert!(opened.contains("tracking code TRK2Xb") && opened.contains("Page 1 of 1"), "{opened}");
}

#[test]
fn answers_speak_of_no_flag_and_no_repository() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(30));
    let calls = [
        json!({ "turn": 1, "page": 2 }),
        json!({ "query": "zeppelin" }),
        json!({}),
        json!({ "step": 2.5 }),
        json!(7),
    ];

    let answers = calls.map(|arguments| application.recall(&history, arguments));

    assert!(answers[0].ends_with("ask again with page 3."), "{}", answers[0]);
    assert!(
        answers[2..].iter().all(|answer| answer == "Give a query, or the number of a step or of a turn.")
    );
    assert!(answers.iter().all(|answer| !answer.contains("--") && !answer.contains("repository")));
}

#[test]
fn only_sessions_of_one_scope_recall_each_other() {
    let history = [user("Which port does staging use?"), agent("Staging listens on 8443.")];
    let mut teller = Application::new("first", 20_000).in_scope("ada@example.com");
    teller.prepare(&history);
    teller
        .replica("private")
        .prepare(&[user("Which port does production use?"), agent("Production listens on 9443.")]);
    let recall = |mut asker: Application| asker.recall(&[user("Hello")], json!({ "query": "listens" }));

    let found = recall(teller.replica("second").in_scope("ada@example.com"));

    assert!(found.contains("8443") && found.contains("other work") && !found.contains("9443"), "{found}");
    assert!(!teller.stored_text().contains("example"));
    for stranger in [
        teller.replica("second"),
        teller.replica("first"),
        teller.replica("first").in_scope("ada@example.com/"),
        teller.replica("").in_scope("ada@example.com"),
    ] {
        assert!(recall(stranger).starts_with("Nothing on record matches"));
    }
}

#[test]
fn scope_of_many_sessions_is_searched_whole() {
    let first = Application::new("first", 20_000);
    let mut application = first.replica("").in_scope("team");
    for number in 0..150 {
        application.session = format!("chat-{number}");
        application.prepare(&[user("Which locker is it?"), agent(&format!("It is locker L{number}Q."))]);
    }

    for number in [0, 77, 148] {
        let answer = application.recall(&[], json!({ "query": format!("L{number}Q") }));
        assert!(
            answer.contains(&format!("session chat-{number},")) && !answer.contains("could not"),
            "{answer}"
        );
    }
}

#[test]
fn own_words_come_once_and_as_the_history_has_them_now() {
    let mut application = Application::new("chat", 20_000).in_scope("team");
    application.prepare(&[user("The gate code is heron."), agent("Noted.")]);

    let answer = application.recall(&[user("The gate code is plover.")], json!({ "query": "gate code" }));

    assert!(answer.contains("plover") && !answer.contains("heron") && answer.contains("1 of 1"), "{answer}");
}

#[test]
fn secrets_and_the_system_prompt_are_not_shared() {
    let mut application = Application::new("chat", 20_000).in_scope("team");

    application.prepare(&[
        system("The house rules."),
        user("Use password=hunter2hunter2 to log in."),
        agent("Done."),
    ]);

    let stored = application.stored_text();
    assert!(stored.contains("to log in") && !stored.contains("hunter2") && !stored.contains("house rules"));
}

#[test]
fn every_page_of_a_long_result_reaches_the_model_whole_in_a_small_window() {
    for (window, line) in
        [(2_000, "is at the depot"), (8_000, "的订单已经到达仓库，正在等待海关检查和最后的签收")]
    {
        let lines: Vec<_> = (0..150)
            .map(|number| format!("L{number}Q {line} {}", filler("note", 20).replace('\n', " ")))
            .collect();
        let (mut application, mut history) = (Application::new("chat", window), tool_loop(1));
        history[3]["content"] = lines.join("\n").into();
        let mut seen = application.prepare(&history).text();

        for page in 1..60 {
            let [call, mut result, other] = step(100 + page, 0);
            result["content"] = application.recall(&history, json!({ "step": 1, "page": page })).into();
            history.extend([call, result, other]);
            seen += &application.prepare(&history).text();
        }

        assert!((0..150).all(|number| seen.contains(&format!("L{number}Q "))), "{window}");
    }
}

#[test]
fn scope_has_every_step_of_a_session_that_two_processes_serve_by_turns() {
    let first = Application::new("chat", 20_000).in_scope("team");
    let (mut processes, history) = ([first.replica("chat").in_scope("team"), first], tool_loop(9));

    for step in 1..=9 {
        processes[step / 2 % 2].prepare(&history[..2 + 3 * step]);
    }

    let stored = processes[0].stored_text();
    assert!((1..=9).all(|step| stored.matches(&format!("code TRK{step}Xa")).count() == 1));
}
