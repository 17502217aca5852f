//! When a handoff comes, and what the request then holds.

use crate::application::*;
use serde_json::json;

#[test]
fn history_with_room_goes_out_whole_and_stores_nothing() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(10));

    let request = application.prepare(&history);
    application.answered(&request, request.tokens);

    assert_eq!((request.messages, request.handed_off), (history, false));
    assert_eq!(application.stored_text(), "");
}

#[test]
fn tool_loop_keeps_its_rule_and_its_prefix_between_handoffs() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(60));
    let (mut last, mut handoffs) = (Vec::new(), 0);

    for end in (2..=history.len()).step_by(3) {
        let request = application.prepare(&history[..end]);

        assert!(request.tokens < 16_000 && request.text().contains(RULE));
        assert_eq!(
            (request.messages.first(), request.messages.last()),
            (history.first(), history.get(end - 1))
        );
        assert_eq!(request.handed_off, !request.messages.starts_with(&last));
        (last, handoffs) = (request.messages, handoffs + u32::from(request.handed_off));
    }
    assert!((3..=6).contains(&handoffs), "{handoffs}");
}

#[test]
fn long_task_stays_whole_with_its_image_while_it_is_worked_on() {
    let clause = |number| {
        format!(
            "Clause {number}: orders from region R{number} go to desk D{}, which answers within {} hours.",
            number * 7,
            number + 2
        )
    };
    let (clauses, mut history) = ((1..=150).map(clause).collect::<Vec<_>>(), tool_loop(40));
    history[1]["content"] = json!([{ "type": "text", "text": clauses.join("\n") }, { "type": "image" }]);
    let mut application = Application::new("chat", 32_000);

    let request = application.prepare(&history);
    let retry = application.prepare_with(&history, &[("is-overflow", "true")]);

    assert_eq!(request.messages[..2], history[..2]);
    assert!(!request.brief.unwrap().contains("that the user attached"));
    assert!(
        !retry.messages.contains(&history[1])
            && retry.brief.unwrap().contains("1 image that the user attached")
    );
}

#[test]
fn brief_speaks_of_no_repository_and_no_command() {
    let brief = Application::new("chat", 20_000).prepare(&tool_loop(30)).brief.unwrap();

    assert!(brief.contains("**Carry on**") && brief.contains("`baton_recall`"), "{brief}");
    assert!(brief.contains("your system prompt still holds"));
    assert!(
        !["repository", "/baton ", "`baton ", "shell"].iter().any(|word| brief.contains(word)),
        "{brief}"
    );
}

#[test]
fn chat_keeps_its_last_answer_and_marks_earlier_prompts_as_answered() {
    let history = chat(40);

    let request = Application::new("chat", 20_000).prepare(&history);

    assert!(request.messages.ends_with(&history[history.len() - 4..]));
    let brief = request.brief.unwrap();
    assert!(brief.contains("latest prompt") && !brief.contains("Open request"), "{brief}");
}

#[test]
fn results_that_wait_and_the_instructions_count() {
    let mut history = tool_loop(10);
    let mut application = Application::new("chat", 20_000);
    let instructions = filler("tools", 7_000);

    assert!(
        Application::new("", 20_000).prepare_with(&history, &[("instructions", &instructions)]).handed_off
    );
    assert!(!application.prepare(&history).handed_off);
    history.extend(step(11, 5_000));
    let request = application.prepare(&history);

    assert!(request.handed_off && request.messages.ends_with(&history[history.len() - 3..]));
}

#[test]
fn result_larger_than_the_window_is_shortened_and_can_be_opened() {
    let history = [tool_loop(2), step(3, 30_000).into()].concat();
    let mut application = Application::new("chat", 20_000);

    let request = application.prepare(&history);

    assert!(request.tokens < 16_000 && request.messages.len() == 2);
    let brief = request.brief.unwrap();
    assert!(brief.contains(RULE) && brief.contains("<baton-carried>") && brief.contains("#5"), "{brief}");
    assert!(application.recall(&history, json!({ "query": "TRK3Xa" })).contains("tracking code TRK3Xa"));
}

#[test]
fn prompt_that_fits_the_window_is_never_shortened() {
    let prompt = user(&filler("contract", 19_000));
    let mut application = Application::new("chat", 20_000);

    assert_eq!(application.prepare(std::slice::from_ref(&prompt)).messages, std::slice::from_ref(&prompt));
    let after_chat =
        application.prepare(&[chat(20), vec![agent("Send it."), user(&filler("contract", 18_000))]].concat());

    assert!(after_chat.tokens <= 20_000 && after_chat.text().contains(RULE));
    assert_eq!(after_chat.messages.last(), Some(&user(&filler("contract", 18_000))));
}

#[test]
fn prompt_larger_than_the_window_still_gives_a_request() {
    let history = [user(&format!("{RULE}\n\n{}\nSummarise this.", filler("contract", 40_000)))];

    let request = Application::new("chat", 20_000).prepare(&history);

    assert!(
        request.tokens < 16_000
            && request.text().contains(RULE)
            && request.text().contains("Summarise this.")
    );
}

#[test]
fn providers_count_corrects_the_estimate_in_every_process() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(9));
    let request = application.prepare(&history[..26]);

    application.answered(&request, 15_500);

    assert!(!application.replica("another").prepare(&history).handed_off);
    assert!(application.replica("chat").prepare(&history).handed_off);
}

#[test]
fn count_that_leaves_out_cached_tokens_is_ignored() {
    let (mut application, history) = (Application::new("chat", 20_000), tool_loop(17));
    let request = application.prepare(&history[..41]);

    application.answered(&request, 900);

    assert!(application.prepare(&history).handed_off);
}

#[test]
fn overflow_gives_a_smaller_request_and_another_error_does_not() {
    let (mut application, history) = (Application::new("chat", 200_000), tool_loop(12));
    let refused = application.prepare(&history);

    assert!(
        !application
            .prepare_with(&history, &[("refusal", "Rate limit reached"), ("status", "429")])
            .handed_off
    );
    assert!(!application.prepare_with(&history, &[("refusal", "")]).handed_off);
    let retry = application.prepare_with(&history, &[("refusal", "prompt is too long"), ("status", "400")]);

    assert!(retry.handed_off && retry.tokens < refused.tokens / 2 && retry.text().contains(RULE));
    assert_eq!(application.prepare(&history).messages, retry.messages);
}

#[test]
fn long_instructions_do_not_make_every_request_a_handoff() {
    let (mut application, history) = (Application::new("chat", 40_000), chat(30));
    let instructions = filler("tools", 32_000);

    let requests = (1..=history.len())
        .step_by(2)
        .map(|end| application.prepare_with(&history[..end], &[("instructions", &instructions)]));
    let requests: Vec<_> = requests.collect();

    assert!(requests.iter().all(|request| request.tokens <= 40_000));
    assert!(requests.iter().filter(|request| request.handed_off).count() <= 4);
}

#[test]
fn system_messages_stay_until_they_would_fill_the_window() {
    let mut history = chat(40);
    history.insert(3, system("Answer in French from now on."));
    let few = Application::new("chat", 20_000).prepare(&history);
    let pages = (0..60)
        .flat_map(|page| [system(&filler(&format!("page {page}"), 400)), user("Next."), agent("Done.")]);
    let many = Application::new("chat", 20_000)
        .prepare(&[vec![user(RULE)], pages.collect(), vec![user("Next.")]].concat());

    assert_eq!(few.messages[0], history[3]);
    assert!(many.tokens < 10_000 && many.brief.unwrap().contains("earlier system messages"));
}

#[test]
fn brief_in_chinese_fits_a_small_window() {
    let turn = |number| {
        [
            user(&format!("第{number}条规则：{}", "不要删除任何订单记录。".repeat(8))),
            agent(&"好的，我明白了。".repeat(40)),
        ]
    };
    let history: Vec<_> = (0..60).flat_map(turn).chain([user("继续")]).collect();

    assert!(Application::new("chat", 8_000).prepare(&history).tokens < 4_000);
}

#[test]
fn bad_arguments_are_named() {
    let mut application = Application::new("chat", 20_000);
    let mut error = |fields: &[(&str, &str)], history: &[serde_json::Value]| {
        let answer = application.send("prepare", fields, history);
        assert!(answer.failed);
        answer.text
    };

    assert!(error(&[("window", "200")], &[]).contains("at least 1000"));
    assert!(error(&[("window", "2e5")], &[]).contains("`window`"));
    assert!(error(&[("window", "9000"), ("retain", "0")], &[]).contains("number of days"));
    assert!(error(&[("window", "9000")], &[user("Hello"), json!("Hello")]).starts_with("Item 1 "));
    assert!(error(&[("window", "9000")], &[json!({ "role": "user", "parts": [] })]).starts_with("Item 0 "));
}

#[test]
fn request_that_broke_off_is_not_marked_as_answered() {
    let history = [tool_loop(20), vec![user("Go on.")]].concat();
    let finished = [tool_loop(20), vec![agent("All are checked."), user("Thanks.")]].concat();

    assert!(Application::new("", 20_000).prepare(&history).brief.unwrap().contains("[1] Check every"));
    assert!(Application::new("", 20_000).prepare(&finished).brief.unwrap().contains("[1 ✓] Check every"));
}

#[test]
fn new_prompt_never_loses_its_images() {
    let prompt = json!({ "role": "user", "content": vec![json!({ "type": "image" }); 8] });
    let history = [chat(5), vec![agent("Show me."), prompt.clone()]].concat();
    let mut application = Application::new("chat", 8_000);

    assert_eq!(application.prepare(std::slice::from_ref(&prompt)).messages, std::slice::from_ref(&prompt));
    assert_eq!(application.prepare(&history).messages.last(), Some(&prompt));
    assert_eq!(application.prepare_with(&history, &[("is-overflow", "true")]).messages.last(), Some(&prompt));
}

#[test]
fn low_count_of_images_is_believed() {
    let mut history = vec![json!({ "role": "user", "content": vec![json!({ "type": "image" }); 8] })];
    history.extend(step(1, 50));
    let mut application = Application::new("chat", 20_000);
    let request = application.prepare(&history);

    application.answered(&request, 2_200);
    history.extend(step(2, 2_000));

    assert_eq!(application.prepare(&history).messages, history);
}

#[test]
fn each_of_many_shortened_results_keeps_its_start_and_its_number() {
    let call = |number| json!({ "id": format!("c{number}"), "name": "lookup", "args": { "order": number } });
    let result = |number| json!({ "role": "tool", "tool_call_id": format!("c{number}"), "content": filler(&format!("order {number}"), 900) });
    let mut history = vec![
        user(RULE),
        json!({ "role": "assistant", "tool_calls": (1..=12).map(call).collect::<Vec<_>>() }),
    ];
    history.extend((1..=12).map(result));

    let brief = Application::new("", 8_000).prepare(&history).brief.unwrap();

    for number in 1..=12 {
        assert!(
            brief.contains(&format!(
                "Result of #{number} lookup, cut at … (open the step for all):\norder {number}: "
            )),
            "{brief}"
        );
    }
}

#[test]
fn retry_fits_a_tiny_window_in_chinese() {
    let mut history = tool_loop(1);
    history[3]["content"] = (0..200)
        .map(|number| {
            format!(
                "第{number}号订单已经到达{}号仓库，正在等待海关检查。\n",
                "甲乙丙丁".chars().nth(number % 4).unwrap()
            )
        })
        .collect::<String>()
        .into();

    let request = Application::new("", 2_000).prepare_with(&history, &[("is-overflow", "true")]);

    assert!(request.tokens < 1_000 && request.text().contains(RULE), "{}", request.tokens);
}

#[test]
fn larger_window_brings_the_history_back() {
    let (mut application, history) = (Application::new("chat", 8_000), chat(40));
    application.prepare(&history);

    application.window = 200_000;

    assert_eq!(application.prepare(&history).messages, history);
}
