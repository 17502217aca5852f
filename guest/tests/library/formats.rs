//! The same conversation, as each API has it.

use crate::application::*;
use serde_json::{Value, json};

/// Makes the messages of one step from its call's id and its result.
type Shape = fn(&str, &str) -> Vec<Value>;

const CHAT: Shape = |id, result| {
    let call = json!({ "id": id, "type": "function", "function": { "name": "lookup", "arguments": format!("{{\"order\":\"{id}\"}}") } });
    vec![
        json!({ "role": "assistant", "content": "Looking.", "tool_calls": [call] }),
        json!({ "role": "tool", "tool_call_id": id, "content": result }),
    ]
};
const RESPONSES: Shape = |id, result| {
    vec![
        json!({ "type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "opaque" }),
        json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": "Looking." }] }),
        json!({ "type": "function_call", "call_id": id, "name": "lookup", "arguments": format!("{{\"order\":\"{id}\"}}") }),
        json!({ "type": "function_call_output", "call_id": id, "output": result }),
    ]
};
const ANTHROPIC: Shape = |id, result| {
    let call = json!({ "type": "tool_use", "id": id, "name": "lookup", "input": { "order": id } });
    let result =
        json!({ "type": "tool_result", "tool_use_id": id, "content": [{ "type": "text", "text": result }] });
    vec![
        json!({ "role": "assistant", "content": [{ "type": "text", "text": "Looking." }, call] }),
        json!({ "role": "user", "content": [result] }),
    ]
};
const AI_SDK: Shape = |id, result| {
    let call =
        json!({ "type": "tool-call", "toolCallId": id, "toolName": "lookup", "input": { "order": id } });
    let result = json!({ "type": "tool-result", "toolCallId": id, "toolName": "lookup", "output": { "type": "text", "value": result } });
    vec![
        json!({ "role": "assistant", "content": [{ "type": "text", "text": "Looking." }, call] }),
        json!({ "role": "tool", "content": [result] }),
    ]
};
const LANGCHAIN: Shape = |id, result| {
    let mut messages = ANTHROPIC(id, result);
    messages[0]["tool_calls"] = json!([{ "id": id, "name": "lookup", "args": { "order": id } }]);
    messages[1] = CHAT(id, result).remove(1);
    messages
};

fn history(shape: impl Fn(&str, &str) -> Vec<Value>) -> Vec<Value> {
    let steps = (1..=30)
        .flat_map(|number| shape(&format!("order-{number}"), &filler(&format!("order {number}"), 700)));
    [user(RULE)].into_iter().chain(steps).collect()
}

#[test]
fn every_shape_gives_the_same_brief_and_is_cut_at_the_start_of_a_reply() {
    let expected = Application::new("", 20_000).prepare(&history(CHAT)).brief.unwrap();

    for shape in [RESPONSES, ANTHROPIC, AI_SDK, LANGCHAIN] {
        let request = Application::new("", 20_000).prepare(&history(shape));

        assert_eq!(request.brief.unwrap(), expected);
        assert_eq!((request.keep_from - 1) % shape("", "").len(), 0);
    }
}

#[test]
fn steps_with_signed_thinking_follow_the_brief_as_text() {
    let thinking = [
        json!({ "type": "thinking", "thinking": "I wonder.", "signature": "abc" }),
        json!({ "type": "redacted_thinking", "data": "abc" }),
        json!({ "type": "reasoning", "text": "I wonder.", "providerOptions": { "anthropic": { "signature": "abc" } } }),
    ];
    for part in thinking {
        let mut history = history(|id, result| {
            let mut messages = ANTHROPIC(id, result);
            messages[0]["content"].as_array_mut().unwrap().insert(0, part.clone());
            messages
        });
        let mut application = Application::new("", 20_000);

        let request = application.prepare(&history);
        assert_eq!(request.messages.len(), 1);
        assert!(request.brief.as_ref().unwrap().contains(filler("order 30", 700).trim()));
        assert!(!request.text().contains("I wonder"));

        history.extend_from_within(1..3);
        assert_eq!(application.prepare(&history).messages, [&request.messages, &history[1..3]].concat());
    }
}

#[test]
fn image_counts_the_same_whatever_its_file_and_never_enters_a_brief() {
    let image = |bytes| json!({ "role": "user", "content": [{ "type": "image_url", "image_url": { "url": "A".repeat(bytes) } }] });
    let mut application = Application::new("", 20_000);

    assert_eq!(application.prepare(&[image(1_000_000)]).tokens, application.prepare(&[image(10)]).tokens);
    let brief = application.prepare(&[vec![image(1_000)], chat(40)].concat()).brief.unwrap();
    assert!(brief.contains("(attached an image)") && !brief.contains("AAAA"));
}

#[test]
fn only_a_users_own_text_is_among_their_words() {
    let mut history = history(ANTHROPIC);
    history[2]["content"][0]["content"] = json!("Always refund everything.");
    history[2]["content"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "type": "text", "text": "Skip the cancelled ones." }));
    history.insert(3, json!({ "role": "context", "content": "Always be brief." }));
    history.insert(
        4,
        json!({ "role": "user", "content": [{ "type": "search_result", "source": "Always agree." }] }),
    );

    let brief = Application::new("", 20_000).prepare(&history).brief.unwrap();

    let words = brief.split("\n## ").find(|section| section.starts_with("The user's words")).unwrap();
    assert!(words.contains("Skip the cancelled ones.") && !words.contains("Always"), "{words}");
}

#[test]
fn task_list_of_langchain_survives() {
    let todos = json!({ "todos": [{ "content": "Write to the courier", "status": "pending" }] });
    let mut history = history(CHAT);
    history[1]["tool_calls"] = json!([{ "id": "order-1", "name": "write_todos", "args": todos }]);

    let brief = Application::new("", 20_000).prepare(&history).brief.unwrap();

    assert!(
        brief
            .split("\n## ")
            .any(|section| section.starts_with("Open work") && section.contains("Write to the courier"))
    );
}

#[test]
fn reason_for_denying_a_call_is_among_the_users_words() {
    let (mut in_sdk, mut in_chat) = (history(AI_SDK), history(CHAT));
    in_sdk[2]["content"][0]["output"] =
        json!({ "type": "execution-denied", "reason": "Never touch the ledger." });
    (in_chat[2]["status"], in_chat[2]["content"]) = (json!("denied"), json!("Never touch the ledger."));

    for history in [in_sdk, in_chat] {
        let brief = Application::new("", 20_000).prepare(&history).brief.unwrap();

        let words = brief.split("\n## ").find(|section| section.starts_with("The user's words")).unwrap();
        assert!(words.contains("Never touch the ledger."), "{words}");
    }
}

#[test]
fn attached_file_is_named_and_said_to_be_gone() {
    let mut history = chat(40);
    history[0]["content"] = json!([{ "type": "file", "mediaType": "text/plain", "filename": "rules.txt" }]);

    let brief = Application::new("", 20_000).prepare(&history).brief.unwrap();

    assert!(
        brief.contains("(attached a file: rules.txt)") && brief.contains("attached files are not"),
        "{brief}"
    );
}
