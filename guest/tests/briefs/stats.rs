//! `stats` and `replay` in a host: what counts as a request, and what the real policy makes of the requests.

use crate::memory_host::MemoryHost;
use crate::session::{Session, lines};
use crate::{has, lacks};
use baton_guest::wit::{Audience, Effect, Pair, ReplyStyle};
use serde_json::{Value, json};

const MINUTE_MS: u64 = 60_000;
const START_MS: u64 = 1_800_000_000_000;
const BRIEF: &str = "<baton-brief id=\"h1\" from=\"host\">\nCarry on.\n</baton-brief>";

fn host(transcript: String) -> MemoryHost {
    let mut host = MemoryHost::new(transcript, usize::MAX);
    host.situation.reading.window = Some(1_000_000);
    host
}

fn fields(host: &mut MemoryHost, line: &str) -> Value {
    serde_json::from_str(&host.command(line, ReplyStyle::Json).text).unwrap()
}

fn stats(transcript: String) -> Value {
    fields(&mut host(transcript), "stats")
}

fn tokens(input: u64, cache_write: u64, cache_read: u64, output: u64) -> Value {
    json!({ "input": input, "cache_write": cache_write, "cache_read": cache_read, "output": output })
}

/// Its handoffs and its saving.
#[track_caller]
fn policy(stats: &Value, setting: &str) -> (u64, f64) {
    let policy =
        stats["policies"].as_array().unwrap().iter().find(|each| each["setting"] == setting).unwrap();
    (policy["handoffs"].as_u64().unwrap(), policy["saved_percent"].as_f64().unwrap())
}

#[track_caller]
fn assert_no_saving(stats: &Value) {
    let policies = stats["policies"].as_array().unwrap();
    assert!(policies.len() > 1, "{stats}");
    for each in policies {
        assert_eq!(policy(stats, each["setting"].as_str().unwrap()), (0, 0.0), "{stats}");
    }
}

fn usage(write: u64, read: u64, output: u64) -> Value {
    json!({ "cache_creation_input_tokens": write, "cache_read_input_tokens": read, "output_tokens": output })
}

impl Session {
    fn wait(&mut self, minutes: u64) -> &mut Self {
        self.now_ms = self.now_ms.map(|now_ms| now_ms + minutes * MINUTE_MS);
        self
    }

    /// Makes the last row one of this request's.
    fn billed(&mut self, id: &str, usage: Value) -> &mut Self {
        let message = &mut self.rows.last_mut().unwrap()["message"];
        (message["id"], message["usage"]) = (json!(id), usage);
        self
    }

    /// A prompt, and its answer in one request.
    fn exchange(&mut self, write: u64, read: u64) -> &mut Self {
        let number = self.rows.len();
        self.user(&format!("Do chore {number}."))
            .agent("Done.")
            .billed(&format!("msg-{number}"), usage(write, read, 0))
    }

    fn compacted_to(&mut self, summary: &str) -> &mut Self {
        self.row(json!({ "type": "system", "subtype": "compact_boundary" }));
        self.user(summary).with("isCompactSummary", json!(true))
    }
}

/// One request of 20,000 tokens. In a window of a million, a successor then has about 55,000.
fn begun() -> Session {
    let mut session = Session { now_ms: Some(START_MS), ..Session::default() };
    session.exchange(20_000, 0);
    session
}

fn paused_at_300k(minutes: u64) -> Session {
    let mut session = begun();
    session.exchange(280_000, 20_000).wait(minutes).exchange(300_000, 0).exchange(0, 300_000);
    session
}

fn set(host: &mut MemoryHost, variable: &str, value: &str) {
    host.situation.environment.push(Pair { name: variable.into(), value: value.into() });
}

#[test]
fn request_counts_once_with_the_output_of_its_last_row() {
    let mut session = begun();
    session.user("Test it.").agent("Testing.").billed("a", usage(5, 100, 1));
    session.bash("make").billed("a", usage(5, 100, 1)).gives("ok").bash("ls").billed("a", usage(5, 100, 70));
    session.gives("ok").agent("Done.").billed("b", usage(5, 100, 70));
    session.agent("API Error").billed("c", usage(9, 9, 9)).with("isApiErrorMessage", json!(true));
    session.agent("A subagent's.").billed("d", usage(9, 9, 9)).with("isSidechain", json!(true));

    let stats = stats(session.text());

    assert_eq!((&stats["requests"], &stats["tokens"]), (&json!(3), &tokens(0, 20_010, 200, 140)));
}

#[test]
fn request_of_several_passes_is_paid_in_full_and_measured_by_its_last() {
    let mut summed = usage(0, 240_000, 50);
    summed["iterations"] = json!([usage(0, 80_000, 10), usage(0, 79_000, 20), usage(0, 81_000, 20)]);
    let mut session = begun();
    session.user("Ask.").agent("Asking.").billed("a", usage(0, 80_000, 1)).agent("Done.").billed("a", summed);

    let stats = stats(session.text());

    assert_eq!(stats["tokens"], tokens(0, 20_000, 240_000, 50));
    assert_no_saving(&stats);
}

#[test]
fn rewound_request_was_paid_for() {
    let mut session = begun();
    session.exchange(7, 20_000).rewind(1).exchange(7, 20_000);

    assert_eq!(stats(session.text())["tokens"], tokens(0, 20_014, 40_000, 0));
}

#[test]
fn small_session_saves_nothing_even_with_a_pause_and_a_compaction() {
    let mut session = begun();
    session
        .exchange(40_000, 20_000)
        .wait(600)
        .exchange(61_000, 0)
        .compacted_to("Chores.")
        .exchange(21_000, 0);

    let stats = stats(session.text());

    assert_no_saving(&stats);
    assert_eq!((&stats["handoffs_made"], &stats["combination"]), (&json!(0), &Value::Null));
}

#[test]
fn idle_saves_the_cold_context_less_a_successor_and_the_files_read_again() {
    let real = 1.25 * (20_000.0 + 280_000.0 + 300_000.0) + 0.1 * (20_000.0 + 300_000.0);
    let saved = 1.25 * (300_000.0 - 55_000.0 - 35_000.0) + 0.1 * (300_000.0 - 55_000.0);

    let (handoffs, percent) = policy(&stats(paused_at_300k(61).text()), "idle on");

    assert_eq!(handoffs, 1);
    assert!((percent - 100.0 * saved / real).abs() < 0.1, "{percent}");
}

#[test]
fn write_to_the_hours_cache_costs_twice_an_input_token() {
    let mut session = paused_at_300k(61);
    for usage in session.rows.iter_mut().filter_map(|row| row["message"].get_mut("usage")) {
        usage["cache_creation"] =
            json!({ "ephemeral_1h_input_tokens": usage["cache_creation_input_tokens"] });
    }

    let stats = stats(session.text());

    assert_eq!(stats["tokens"], tokens(0, 600_000, 320_000, 0));
    let (real, saved) = (2.0 * 600_000.0 + 0.1 * 320_000.0, 2.0 * 210_000.0 + 0.1 * 245_000.0);
    assert!((policy(&stats, "idle on").1 - 100.0 * saved / real).abs() < 0.1, "{stats}");
}

#[test]
fn only_a_prompt_after_a_whole_hour_starts_an_idle_handoff() {
    let mut slow_tool = begun();
    slow_tool.user("Build.").bash("make").billed("a", usage(280_000, 20_000, 0));
    slow_tool
        .wait(90)
        .gives("ok")
        .agent("Done.")
        .billed("b", usage(300_000, 0, 0))
        .wait(1)
        .exchange(0, 300_000);
    let mut timeless = paused_at_300k(600);
    timeless.rows.iter_mut().for_each(|row| row["timestamp"] = Value::Null);

    for session in [&paused_at_300k(59), &slow_tool, &timeless] {
        assert_eq!(policy(&stats(session.text()), "idle on"), (0, 0.0));
    }
    has(&host(timeless.text()).ok("stats"), &["No times"]);
}

#[test]
fn threshold_is_crossed_again_by_the_growth_after_a_handoff() {
    let mut session = begun();
    (1..50).for_each(|step| _ = session.exchange(10_000, 10_000 + step * 10_000));
    let mut host = host(session.text());
    set(&mut host, "BATON_THRESHOLD", "200k");

    let (stats, replay) = (fields(&mut host, "stats"), fields(&mut host, "replay"));

    let marks = replay["marks"].as_array().unwrap().iter().filter(|mark| mark["kind"] == "handoff");
    assert_eq!(
        marks.map(|mark| mark["tokens"].clone()).collect::<Value>(),
        json!([200_000, 350_000, 500_000])
    );
    let (handoffs, percent) = policy(&stats, "threshold 200k");
    assert!(handoffs == 3 && percent > 0.0, "{stats}");
    assert_eq!(policy(&stats, "idle on"), (0, 0.0));
}

#[test]
fn replay_marks_an_idle_handoff_only_with_the_setting() {
    let mut host = host(paused_at_300k(61).text());
    lacks(&host.ok("replay"), &["handed off"]);

    set(&mut host, "BATON_IDLE", "on");

    has(&host.ok("replay"), &["turn 3, at 300k: Baton would have handed off first, after a pause"]);
}

#[test]
fn handoff_just_before_the_end_is_shown_as_a_loss() {
    let mut session = begun();
    session.exchange(190_000, 20_000).exchange(0, 210_000);
    let mut host = host(session.text());

    let (handoffs, percent) = policy(&fields(&mut host, "stats"), "threshold 200k");

    assert!(handoffs == 1 && percent < 0.0, "{percent}");
    has(&host.ok("stats"), &["/baton threshold 200k", &format!("{percent:.1}% ░")]);
}

#[test]
fn no_setting_is_credited_with_what_auto_would_do() {
    let mut session = begun();
    session.exchange(175_000, 20_000).exchange(0, 195_000);

    let stats = fields(&mut MemoryHost::new(session.text(), usize::MAX), "stats");

    let settings: Value =
        stats["policies"].as_array().unwrap().iter().map(|each| each["setting"].clone()).collect();
    assert_eq!(settings, json!(["idle on", "threshold 100k", "threshold 150k"]));
    assert_eq!(policy(&stats, "idle on"), (0, 0.0));
}

#[test]
fn only_a_brief_in_place_of_a_summary_has_avoided_one() {
    let numbered = |id: &str| BRIEF.replace("h1", id);
    let mut session = Session::default();
    session.user(&numbered("opening")).exchange(20_000, 0).compacted_to("The host's alone.").exchange(9, 0);
    session.compacted_to("The host's.").user(&numbered("following")).exchange(9, 0);
    session.compacted_to(&format!("Summary:\n{}", numbered("replacing"))).exchange(9, 0);
    session.user(&numbered("replacing"));

    let stats = stats(session.text());

    assert_eq!((&stats["handoffs_made"], &stats["summaries_avoided"]), (&json!(3), &json!(1)));
}

fn codex(events: &[Value]) -> String {
    let header = json!({ "type": "session_meta", "payload": { "id": "t", "cwd": "/shop" } });
    lines(&[&[header], events].concat())
}

fn codex_event(minutes: u64, payload: Value) -> Value {
    let time = format!("2027-01-02T{:02}:{:02}:00Z", minutes / 60, minutes % 60);
    json!({ "type": "event_msg", "timestamp": time, "payload": payload })
}

fn codex_count(minutes: u64, requests: u64) -> Value {
    let usage = |times: u64| json!({ "input_tokens": 300_000 * times, "cached_input_tokens": 290_000 * times, "output_tokens": 7 * times });
    let info = json!({ "last_token_usage": usage(1), "total_token_usage": usage(requests) });
    codex_event(minutes, json!({ "type": "token_count", "info": info }))
}

#[test]
fn codex_counts_each_request_once_without_its_cache_and_gets_no_saving() {
    let prompt = |minutes, text| codex_event(minutes, json!({ "type": "user_message", "message": text }));
    let rows = [
        prompt(0, "Price the soup."),
        codex_count(1, 1),
        codex_count(1, 1),
        prompt(200, "Price the tea."),
        codex_event(200, json!({ "type": "token_count", "info": null })),
        codex_count(200, 1),
        codex_count(201, 2),
    ];

    let stats = stats(codex(&rows));

    assert_eq!(stats["tokens"], tokens(20_000, 0, 580_000, 14));
    assert_no_saving(&stats);
}

#[test]
fn codex_summary_that_only_the_provider_can_read_was_not_avoided() {
    let brief = json!({ "type": "message", "role": "developer", "content": [{ "text": BRIEF }] });
    for (history, avoided) in [(json!([brief]), 1), (json!([{ "type": "compaction" }, brief]), 0)] {
        let prompt = codex_event(0, json!({ "type": "user_message", "message": "Price the soup." }));
        let compacted =
            json!({ "type": "compacted", "payload": { "message": "", "replacement_history": history } });

        let stats = stats(codex(&[prompt, codex_count(1, 1), compacted]));

        assert_eq!((&stats["handoffs_made"], &stats["summaries_avoided"]), (&json!(1), &json!(avoided)));
    }
}

#[test]
fn pi_counts_equal_requests_and_the_request_for_a_summary() {
    let usage = json!({ "input": 1, "cacheWrite": 20, "cacheRead": 300, "output": 4_000 });
    let reply =
        json!({ "type": "message", "message": { "role": "assistant", "content": "Done.", "usage": usage } });
    let rows = [
        json!({ "type": "session", "id": "s", "cwd": "/shop" }),
        json!({ "type": "message", "message": { "role": "user", "content": "Price the soup." } }),
        reply.clone(),
        reply,
        json!({ "type": "compaction", "summary": "Soup.", "usage": usage }),
    ];

    assert_eq!(stats(lines(&rows))["tokens"], tokens(3, 60, 900, 12_000));
}

#[test]
fn opencode_counts_reasoning_undone_replies_and_a_brief_in_a_hidden_part() {
    let counts = json!({ "input": 1, "output": 10, "reasoning": 5, "cache": { "write": 20, "read": 300 } });
    let reply = |id: &str, at: u64| {
        let time = json!({ "created": at, "completed": at + 1 });
        json!({ "info": { "id": id, "role": "assistant", "time": time, "tokens": counts, "finish": "stop" }, "parts": [] })
    };
    let hidden = json!({
        "type": "text", "text": BRIEF, "synthetic": true, "ignored": true,
        "metadata": { "baton": { "cut": { "keepFrom": 11, "lastSeen": 10 } } },
    });
    let parts = json!([{ "type": "text", "text": "Price the soup." }, hidden]);
    let rows = [
        json!({ "info": { "id": "s", "directory": "/shop", "revert": { "messageID": "c" } }, "messages": [] }),
        json!({ "info": { "id": "u", "role": "user", "time": { "created": 1 } }, "parts": parts }),
        reply("a", 10),
        reply("a", 10),
        reply("b", 20),
        reply("c", 30),
    ];
    let mut host = host(lines(&rows));

    let stats = fields(&mut host, "stats");

    assert_eq!((&stats["tokens"], &stats["summaries_avoided"]), (&tokens(3, 60, 900, 45), &json!(1)));
    assert_eq!(fields(&mut host, "replay")["marks"][0]["request"], 1);
}

#[test]
fn hermes_export_gives_its_totals_and_no_saving() {
    let export = json!({
        "id": "s", "messages": [{ "role": "user", "content": "Price the soup." }], "api_call_count": 9,
        "input_tokens": 900_000, "cache_write_tokens": 2, "cache_read_tokens": 5_000_000_000_u64, "output_tokens": 4,
    });

    let stats = stats(lines(&[export]));

    assert_eq!((&stats["requests"], &stats["tokens"]), (&json!(9), &tokens(900_000, 2, 5_000_000_000, 4)));
    assert_no_saving(&stats);
}

#[test]
fn replay_of_a_hermes_export_follows_its_turns() {
    let turn = |number: u64| {
        let (at, answer) = (1_773_046_800 + number, "The soup is priced. ".repeat(200));
        [
            json!({ "role": "user", "content": format!("Price soup {number}."), "timestamp": at }),
            json!({ "role": "assistant", "content": answer, "timestamp": at }),
        ]
    };
    let export = json!({ "id": "s", "messages": (1..=3).flat_map(turn).collect::<Vec<_>>() });

    let reply = MemoryHost::new(lines(&[export]), usize::MAX).command("replay", ReplyStyle::Json);

    let replay: Value = serde_json::from_str(&reply.text).unwrap();
    let tokens: Vec<u64> = replay["tokens"].as_array().unwrap().iter().filter_map(Value::as_u64).collect();
    assert!(tokens.len() == 3 && tokens[1] > 800 && tokens[2] > 1_600, "{tokens:?}");
}

#[test]
fn counts_without_caching_are_priced_as_input() {
    let turn = |minutes: u64, tokens: u32| {
        let at = START_MS + minutes * MINUTE_MS;
        [
            json!({ "kind": "user", "text": format!("Do chore {tokens}."), "at": at }),
            json!({ "kind": "agent", "text": "Done.", "at": at }),
            json!({ "kind": "usage", "tokens": tokens }),
        ]
    };
    let rows =
        [&[json!({ "baton": 1 })][..], &turn(0, 20_000), &turn(1, 290_000), &turn(99, 290_000)].concat();
    let mut host = host(lines(&rows));

    let stats = fields(&mut host, "stats");

    assert_eq!(stats["tokens"], tokens(600_000, 0, 0, 0));
    assert_eq!(policy(&stats, "idle on"), (1, 33.3));
    has(&host.ok("stats"), &["No caching reported"]);
}

#[test]
fn transcript_without_counts_gets_no_figures() {
    let mut session = Session { now_ms: Some(START_MS), ..Session::default() };
    session.user(&"word ".repeat(200_000)).agent("Read.").wait(600).chores(1);
    let mut host = host(session.text());

    let (stats, text) = (fields(&mut host, "stats"), host.ok("stats"));

    assert_eq!(stats["tokens"], tokens(0, 0, 0, 0));
    assert_no_saving(&stats);
    has(&text, &["No token counts"]);
    lacks(&text, &["%"]);
}

#[test]
fn absurd_counts_do_no_harm() {
    let absurd = json!({ "input_tokens": -5, "cache_read_input_tokens": 1e300, "output_tokens": 1e300 });
    let mut session = begun();
    for id in ["a", "b"] {
        session.wait(600).chores(1).billed(id, absurd.clone());
    }
    let mut host = host(session.text());

    assert_eq!(fields(&mut host, "stats")["tokens"]["input"], 0);
    has(&host.ok("replay"), &["3 requests"]);
}

#[test]
fn text_fits_80_columns_and_states_its_assumptions_and_nothing_is_stored() {
    let mut session = paused_at_300k(61);
    (0..40).for_each(|step| _ = session.exchange(10_000, 300_000 + step * 10_000));
    let mut host = host(session.text());

    let text = host.ok("stats");

    has(
        &text,
        &["cache read", "█", "/baton idle on", "estimates", "0.1", "1.25", "35k", "`baton stats` in a shell"],
    );
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    lacks(&text, &["\x1b"]);
    assert!(host.store.is_empty());
    has(&host.command("stats", ReplyStyle::Colour).text, &["\x1b["]);
}

#[test]
fn gateways_chat_sees_only_itself() {
    let mut host = host(begun().text());
    host.situation.audience = Audience::Gateway;

    let text = host.ok("stats");

    has(&text, &["This session: 1 request"]);
    lacks(&text, &["shell"]);
    assert!(!host.effects.iter().any(|effect| matches!(effect, Effect::Other(_))));
}

#[test]
fn pi_counts_a_handoff_that_needed_no_compaction() {
    let reply = |id: &str, time: &str| {
        let usage = json!({ "input": 1, "output": 10, "cacheRead": 300, "cacheWrite": 20 });
        let message =
            json!({ "role": "assistant", "content": "Done.", "stopReason": "stop", "usage": usage });
        json!({ "type": "message", "id": id, "timestamp": time, "message": message })
    };
    let rows = [
        json!({ "type": "session", "version": 3, "id": "s", "cwd": "/shop" }),
        json!({ "type": "message", "id": "u", "message": { "role": "user", "content": "Price the soup." } }),
        reply("a", "2026-01-01T10:00:00Z"),
        json!({ "type": "custom", "customType": "baton", "timestamp": "2026-01-01T10:01:00Z", "data": { "brief": BRIEF } }),
        reply("b", "2026-01-01T10:02:00Z"),
    ];

    assert_eq!(stats(lines(&rows))["summaries_avoided"], 1);
}
