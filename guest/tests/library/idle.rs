//! The first prompt after a pause, on a clock that the test turns.

use crate::application::*;
use serde_json::{Value, json};

const WINDOW: u32 = 1_000_000;
const MINUTE_MS: u64 = 60_000;
const PROMPT: &str = "I am back. Which orders are left?";

/// A chat of 120k tokens, which ends in a prompt.
fn large_chat() -> Vec<Value> {
    chat(240)
}

fn with_turn(history: &[Value], prompt: Value) -> Vec<Value> {
    [history, &[agent("That one has shipped."), prompt]].concat()
}

/// An application that has sent `history`, and has then waited.
fn paused(mut application: Application, history: &[Value], minutes: u64) -> Application {
    assert!(!application.prepare(history).handed_off);
    application.now_ms += minutes * MINUTE_MS;
    application
}

fn idle(option: &str) -> Application {
    Application::new("chat", WINDOW).with_idle(option)
}

/// Goes on with the chat for this long, with a turn a minute.
fn talk(application: &mut Application, history: &mut Vec<Value>, minutes: u64) {
    for minute in 0..minutes {
        application.now_ms += MINUTE_MS;
        history.extend([agent("Noted."), user(&format!("Remark {minute}."))]);
        assert!(!application.prepare(history).handed_off);
    }
}

#[test]
fn prompt_after_a_pause_goes_out_with_the_first_rule_and_its_image() {
    let image = json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } });
    let prompt = json!({ "role": "user", "content": [{ "type": "text", "text": PROMPT }, image] });
    let history = chat(600);
    let mut application = idle("on");
    let before = application.prepare(&history).tokens;
    application.now_ms += 60 * MINUTE_MS;

    let request = application.prepare(&with_turn(&history, prompt.clone()));

    assert!(request.handed_off && before > 300_000 && request.tokens < before / 7, "{}", request.tokens);
    assert!(request.text().contains(RULE) && request.messages.last() == Some(&prompt));
    assert_eq!(application.warnings, [""; 0]);
}

#[test]
fn only_a_pause_of_the_given_length_hands_off() {
    let history = large_chat();
    for (option, minutes, hands_off) in
        [("on", 59, false), ("90m", 89, false), ("90m", 90, true), ("4s", 1, true), ("off", 600, false)]
    {
        let mut application = paused(idle(option), &history, minutes);

        let request = application.prepare(&with_turn(&history, user(PROMPT)));

        assert_eq!(request.handed_off, hands_off, "{option} after {minutes} minutes");
        assert_eq!(application.warnings, [""; 0]);
    }
}

#[test]
fn small_session_stores_nothing_and_stays_whole() {
    let history = chat(180);
    let mut application = paused(idle("on"), &history, 600);

    assert!(!application.prepare(&with_turn(&history, user(PROMPT))).handed_off);
    assert_eq!(application.stored_text(), "");
}

#[test]
fn context_that_a_handoff_would_not_halve_stays_whole() {
    let history = large_chat();
    let long_prompt = with_turn(&history, user(&filler("contract", 130_000)));
    assert!(!paused(idle("on"), &history, 61).prepare(&long_prompt).handed_off);

    let history = [vec![system(&filler("catalogue", 130_000))], history].concat();
    assert!(!paused(idle("on"), &history, 61).prepare(&with_turn(&history, user(PROMPT))).handed_off);
}

#[test]
fn providers_count_makes_a_session_large() {
    let (mut application, history) = (idle("on"), chat(160));
    let request = application.prepare(&history);
    application.answered(&request, 260_000);
    application.now_ms += 61 * MINUTE_MS;

    assert!(
        application.replica("chat").with_idle("on").prepare(&with_turn(&history, user(PROMPT))).handed_off
    );
}

#[test]
fn time_that_the_model_took_is_no_pause() {
    let (mut application, history) = (idle("5m"), large_chat());
    let request = application.prepare(&history);
    application.now_ms += 6 * MINUTE_MS;
    application.answered(&request, request.tokens);

    let next = with_turn(&history, user(PROMPT));
    assert!(!application.replica("chat").with_idle("5m").prepare(&next).handed_off);
}

#[test]
fn slow_tool_is_no_pause_even_if_it_returns_an_image() {
    let history = tool_loop(120);
    let stepped = [history.clone(), step(121, 500).into()].concat();
    let image =
        json!({ "role": "user", "content": [{ "type": "image_url", "image_url": { "url": "a.png" } }] });

    assert!(!paused(idle("on"), &history, 61).prepare(&stepped).handed_off);
    assert!(!paused(idle("on"), &history, 61).prepare(&[stepped, vec![image]].concat()).handed_off);
}

#[test]
fn turn_that_ended_in_a_tools_result_can_be_followed_by_a_pause() {
    let history = tool_loop(120);
    let next = [history.clone(), step(121, 500).into(), vec![user(PROMPT)]].concat();

    assert!(paused(idle("on"), &history, 61).prepare(&next).handed_off);
}

#[test]
fn retry_and_later_steps_keep_the_prefix_of_the_handoff() {
    let history = large_chat();
    let (mut application, next) = (paused(idle("on"), &history, 61), with_turn(&history, user(PROMPT)));
    let first = application.prepare(&next);
    application.now_ms += 61 * MINUTE_MS;
    let mut replica = application.replica("chat").with_idle("on");

    let stepped = [next.clone(), step(1, 500).into()].concat();
    let later = [application.prepare(&next), replica.prepare(&stepped), replica.prepare(&next)];

    assert!(first.handed_off);
    assert!(later.iter().all(|request| !request.handed_off && request.messages.starts_with(&first.messages)));
}

#[test]
fn late_retry_keeps_its_prefix_but_a_new_wording_is_a_new_prompt() {
    let mut history = large_chat();
    let mut application = paused(idle("on"), &history, 61);
    assert!(!application.prepare(&history).handed_off);

    application.now_ms += 70 * MINUTE_MS;
    history.pop();
    history.push(user(PROMPT));
    assert!(application.prepare(&history).handed_off);
}

#[test]
fn pause_is_known_after_a_restart_but_not_for_a_session_that_is_new_to_the_store() {
    let history = large_chat();
    let (application, next) = (paused(idle("on"), &history, 60), with_turn(&history, user(PROMPT)));

    assert!(!application.replica("other").with_idle("on").prepare(&next).handed_off);
    assert!(application.replica("chat").with_idle("on").prepare(&next).handed_off);
}

#[test]
fn another_replicas_activity_is_no_pause_and_seldom_reaches_the_store() {
    let mut history = large_chat();
    let mut first = paused(idle("on"), &history, 0);
    let mut second = first.replica("chat").with_idle("on");
    talk(&mut second, &mut history, 63);
    assert!(second.writes <= 21, "{}", second.writes);
    let next = with_turn(&history, user(PROMPT));
    let store = first.store.borrow().clone();

    // The store was last told three minutes before the last turn.
    first.now_ms = second.now_ms + 59 * MINUTE_MS;
    assert!(!first.prepare(&next).handed_off);

    let mut third = second.replica("chat").with_idle("on");
    *third.store.borrow_mut() = store;
    third.now_ms += 63 * MINUTE_MS;
    assert!(third.prepare(&next).handed_off);
}

#[test]
fn new_process_for_each_request_writes_no_more_often() {
    let mut history = large_chat();
    let first = paused(idle("on"), &history, 0);
    let mut second = first.replica("chat").with_idle("on");

    talk(&mut second, &mut history, 2);

    assert_eq!(second.writes, 0);
}

#[test]
fn time_with_idle_off_is_no_pause() {
    let mut history = large_chat();
    let mut off = paused(idle("on"), &history, 0).replica("chat").with_idle("off");
    talk(&mut off, &mut history, 70);

    assert_eq!(off.writes, 0);
    assert!(!off.replica("chat").with_idle("on").prepare(&with_turn(&history, user(PROMPT))).handed_off);
}

#[test]
fn session_without_an_id_knows_only_the_pauses_that_its_process_saw() {
    let history = large_chat();
    let anonymous = || paused(Application::new("", WINDOW).with_idle("on"), &history, 61);
    let next = with_turn(&history, user(PROMPT));

    assert!(anonymous().prepare(&next).handed_off);
    assert!(!anonymous().prepare(&with_turn(&next, user("This came after a turn elsewhere."))).handed_off);
}

#[test]
fn erasing_and_expiry_remove_the_time() {
    for moment in ["erase", "expire"] {
        let mut application = paused(idle("on"), &large_chat(), 0);
        assert!(application.stored_text().contains("last-request"));
        application.now_ms += 32 * DAY_MS;

        application.json(moment, &[], &[]);

        assert!(!application.stored_text().contains("last-request"), "{moment}");
    }
}

#[test]
fn without_the_option_the_log_is_told_once_what_it_would_save() {
    for session in ["chat", ""] {
        let history = large_chat();
        let next = with_turn(&history, user(PROMPT));
        let mut application = paused(paused(Application::new(session, WINDOW), &history, 61), &next, 61);
        let last = with_turn(&next, user("Back again."));
        let replica = paused(application.replica(session), &last, 0);

        assert_eq!(application.prepare(&last).messages, last);

        let [offer] = &application.warnings[..] else { panic!("{:?}", application.warnings) };
        assert!(
            offer.contains("`idle`") && offer.contains("all 12") && offer.contains("k tokens"),
            "{offer}"
        );
        assert_eq!(replica.warnings, [""; 0]);
    }
}

#[test]
fn time_without_a_unit_is_refused() {
    let answer = idle("90").send("prepare", &[("window", "20000")], &chat(1));

    assert!(answer.failed && answer.text.contains("no unit"), "{}", answer.text);
}
