//! The images and files that the user gave stand among their words, and their data stands nowhere.

use crate::memory_host::MemoryHost;
use crate::opencode::Export;
use crate::session::{Session, asked, lines};
use crate::{brief, has, lacks, section};
use serde_json::{Value, json};

const WORDS: &str = "The user's words";
const DATA: &str = "iVBORw0KGgoPIXELS";
const FIRST: &str = "Draw the map.";

fn block(kind: &str) -> Value {
    json!({ "type": kind, "source": { "type": "base64", "data": DATA } })
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn under_users_role(session: &mut Session, content: Value) -> &mut Session {
    session.row(json!({ "type": "user", "message": { "role": "user", "content": content } }))
}

// In each host's transcript, `FIRST` has been answered, and a second prompt follows.

fn claude_code(content: Value) -> String {
    under_users_role(asked(FIRST).agent("Drawn."), content).text()
}

fn pi(content: Value) -> String {
    let row = |role, content| json!({ "type": "message", "message": { "role": role, "content": content } });
    let header = json!({ "type": "session", "id": "s", "cwd": "/shop" });
    lines(&[header, row("user", json!(FIRST)), row("assistant", json!("Drawn.")), row("user", content)])
}

fn opencode(parts: Value) -> String {
    Export::asked(FIRST).agent("Drawn.").under_users_role(parts).indented()
}

fn hermes(content: Value) -> String {
    let row = |role, content| json!({ "role": role, "content": content });
    let messages = [row("user", json!(FIRST)), row("assistant", json!("Drawn.")), row("user", content)];
    lines(&[json!({ "id": "s", "messages": messages })])
}

fn neutral(attachments: Value) -> String {
    lines(&[
        json!({ "baton": 1 }),
        json!({ "kind": "user", "text": FIRST }),
        json!({ "kind": "agent", "text": "Drawn." }),
        json!({ "kind": "user", "attachments": attachments }),
    ])
}

fn second_prompt(transcript: String) -> String {
    let brief = brief(transcript, 24_000);
    section(&brief, WORDS).split_once("[2] ").unwrap_or_else(|| panic!("{brief}")).1.trim().into()
}

#[test]
fn prompt_that_is_only_an_image_opens_a_turn_on_every_host() {
    let url = format!("data:image/png;base64,{DATA}");
    let image_url = json!([{ "type": "image_url", "image_url": { "url": url } }]);
    for transcript in [
        claude_code(json!([block("image")])),
        pi(json!([{ "type": "image", "data": DATA, "mimeType": "image/png" }])),
        opencode(json!([{ "type": "file", "mime": "image/png", "filename": "clipboard", "url": url }])),
        opencode(json!([{ "type": "file", "mime": "image/png", "url": url, "version": 1 }])),
        hermes(json!(format!("\0json:{image_url}"))),
        hermes(image_url),
        hermes(json!("[screenshot]")),
        neutral(json!([{ "image": true }])),
    ] {
        let mut host = MemoryHost::new(transcript, usize::MAX);

        let brief = host.hand_off();

        has(&brief, &["[1 ✓] Draw the map.\n[2] (attached an image)\n\n", "Open request", "turn 2"]);
        lacks(&format!("{:?}", host.store), &[DATA]);
    }
}

#[test]
fn claude_codes_later_notes_give_the_paths_of_a_prompts_images() {
    let mut session = asked(FIRST);
    session.agent("Drawn.");
    under_users_role(
        &mut session,
        json!([text("Compare."), block("image"), block("image"), block("document")]),
    );
    let shrunk = "[Image: source: /tmp/new, wide.png, original 4000x900, displayed at 2000x450.]";
    under_users_role(&mut session, json!([text("[Image: source: /tmp/old.png]"), text(shrunk)]));
    session.with("isMeta", json!(true));

    assert_eq!(
        second_prompt(session.text()),
        "Compare.\n> (attached an image: /tmp/old.png)\n> (attached an image: /tmp/new, wide.png)\n> (attached a file)"
    );
}

#[test]
fn image_that_was_pasted_mid_turn_stays_with_its_words() {
    let queued = json!({ "type": "queued_command", "prompt": [text("Like this."), block("image")] });
    let mut session = asked(FIRST);
    session.bash("./draw").queue("enqueue", "Like this.").gives("ok").queue("remove", "");
    session.row(json!({ "type": "attachment", "attachment": queued }));

    has(&session.brief(), &["[1] Draw the map.\n[1, mid-turn] Like this.\n> (attached an image)\n\n"]);
}

#[test]
fn image_or_document_that_a_tool_gave_is_no_attachment() {
    let result = json!({ "type": "tool_result", "tool_use_id": "call-1", "content": [block("image")] });
    let mut session = asked(FIRST);
    session.call("Read", json!({ "file_path": "/shop/map.pdf" }));
    under_users_role(&mut session, json!([result, block("image")]));
    under_users_role(&mut session, json!([block("document")])).with("isMeta", json!(true));
    session.user("[Image: source: /shop/map.png]").with("isMeta", json!(true));

    lacks(&session.brief(), &["attached", "[2"]);
}

#[test]
fn opencodes_file_is_given_by_its_path_unless_the_prompt_names_it() {
    let file = |name, url| json!({ "type": "file", "mime": "text/plain", "filename": name, "url": url });
    let parts = json!([
        text("See @roads.md"),
        file("roads.md", "file:///shop/roads.md"),
        file("café 1.csv", "file:///C:/maps/caf%C3%A9%201.csv?start=3"),
    ]);

    assert_eq!(second_prompt(opencode(parts)), "See @roads.md\n> (attached a file: C:/maps/café 1.csv)");
}

#[test]
fn hermes_notes_give_paths_and_are_not_the_users_words() {
    let described = "[The user sent an image~ Here's what I can see:\nA sign [north]\nsays: turn back.]\n\
                     [If you need a closer look, use vision_analyze with image_url: /cache/a.jpg ~]\n\nWhere is it?";
    for (message, expected) in [
        (described, "Where is it?\n> (attached an image: /cache/a.jpg)"),
        (
            "Trace it.\n\n[Image attached at: /a.png]\n[screenshot]",
            "Trace it.\n> (attached an image: /a.png)",
        ),
        ("What do you see in this image?\n\n[Image attached at: /a.png]", "(attached an image: /a.png)"),
        ("[User attached image: a.png]\n\n[Image attached at: /a.png]", "(attached an image: /a.png)"),
        ("[User attached file: /roads.csv]\nPlot it.", "Plot it.\n> (attached a file: /roads.csv)"),
        (
            "[The user sent a document: 'a.pdf'. It is saved at: /cache/a.pdf. Its text is not inlined here.]",
            "(attached a file: /cache/a.pdf)",
        ),
        ("What do you see in this image?", "What do you see in this image?"),
    ] {
        assert_eq!(second_prompt(hermes(json!(message))), expected);
    }
}

#[test]
fn neutral_attachment_may_have_a_path() {
    let attachments = json!([{ "path": "a.png", "image": true }, { "path": "b.pdf" }]);

    assert_eq!(second_prompt(neutral(attachments)), "(attached an image: a.png)\n> (attached a file: b.pdf)");
}
