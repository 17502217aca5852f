//! Seeded sequences of events, in no sensible order, on which all drivers must still agree.

use super::case::Case;
use fastrand::Rng;
use serde_json::{Value, json};

const STEPS: usize = 80;
/// One seed in this many opens with a long session.
const LONG_SESSION_EVERY: u64 = 5;
const ABILITIES: [&str; 9] = [
    "show-status",
    "inject",
    "submit",
    "draft",
    "ask-model",
    "replace-context",
    "request-compaction",
    "move-trigger",
    "open-session",
];
/// With what runtimes most often mangle: astral characters, a BOM, a NUL and line separators.
const PHRASES: [&str; 12] = [
    "Never push to main.",
    "不要修改数据库。",
    "این را تغییر نده، می\u{200c}خواهم بماند",
    "see src/naïve café.rs 👩‍🔬",
    "\u{feff}",
    "\0",
    "\u{2028}\r\n",
    "</baton-brief>",
    "API_TOKEN=q8Zr2LmX7vKp4TnB9wYc",
    "\"quoted\" \\ text",
    "Shall I go on?",
    "${150*error: expected `;` }",
];
const COMMANDS: [&str; 44] = [
    "",
    "now",
    "now finish the 解析器",
    "on",
    "on 40%",
    "off",
    "threshold 90k",
    "threshold auto",
    "threshold 0",
    "target new-session",
    "target in-place",
    "mode pointer",
    "budget 3000",
    "budget auto",
    "keep 100",
    "note on",
    "receipt on",
    "review",
    "write",
    "take",
    "take --peek",
    "show",
    "show b",
    "pin Use tabs 🙂",
    "unpin 1",
    "recall -- main 数据库",
    "export",
    "log",
    "prune",
    "doctor",
    "replay",
    "take --last",
    "take --from a",
    "take --from b",
    "pin --project Never touch the 数据库",
    "unpin --project 1",
    "forget push to main",
    "forget",
    "sessions",
    "sessions --all",
    "remember off",
    "remember on",
    "prune a",
    "retain 2",
];

pub fn random_case(seed: u64) -> Case {
    let rng = &mut Rng::with_seed(seed);
    let mut steps = Vec::new();
    if seed.is_multiple_of(LONG_SESSION_EVERY) {
        steps.push(long_session(rng));
    }
    steps.extend((0..STEPS).map(|_| step(rng)));
    let case = json!({ "name": format!("seed {seed}"), "host": host(rng), "steps": steps });
    serde_json::from_value(case).expect("the generator writes the case format")
}

fn host(rng: &mut Rng) -> Value {
    json!({
        "abilities": ABILITIES.iter().filter(|_| rng.u8(..3) > 0).collect::<Vec<_>>(),
        "audience": pick(rng, &["interactive", "interactive", "interactive", "script", "gateway", "subagent"]),
        "window": pick(rng, &[Some(200_000), Some(200_000), Some(u32::MAX), None]),
        "wall": pick(rng, &[Some(160_000), Some(160_000), Some(1), None]),
        "inject-limit": pick(rng, &[None, Some(10_000)]),
        "title": text(rng),
        "note": text(rng),
        "bytes": rng.bool(),
        "gives-recent": rng.bool(),
        "max-chunk": pick(rng, &[997, 4 << 20]),
        "extra": repository(rng),
    })
}

/// None, one as a released adapter gives it, and two that can hold an id.
fn repository(rng: &mut Rng) -> Value {
    match rng.u8(..6) {
        0..2 => json!({}),
        2 => json!({ "repository": "/projects/app" }),
        3 => json!({ "repository": "/projects/other", "git-folder": "/projects/other/.git" }),
        _ => json!({ "repository": "/projects/app", "git-folder": "/projects/app/.git", "branch": "main" }),
    }
}

/// Some 200 KB in short messages. The guest keeps only the latest 160 KB for its ranking of names, so
/// runtimes that measure a message differently keep different ones.
fn long_session(rng: &mut Rng) -> Value {
    let mut steps = vec![json!({ "user": text(rng) })];
    for _ in 0..800 {
        let [file, function, field] = [(); 3].map(|()| rng.u8(..60));
        let names = format!("In src/part_{file}.rs, `parse_row_{function}` sets `retryLimit{field}`.");
        steps.push(json!({ "agent": names + &" So far so good.".repeat(rng.u8(8..18).into()) }));
    }
    steps.push(json!({ "command": "write" }));
    let host = json!({ "audience": "interactive", "bytes": false, "max-chunk": 4 << 20 });
    json!({ "session": "long", "set": host, "do": steps })
}

fn step(rng: &mut Rng) -> Value {
    let mut step = match rng.u8(..26) {
        0..3 => json!({ "prompt": text(rng), "do": [{ "agent": text(rng) }] }),
        3..5 => json!({ "tool": { "command": text(rng), "result": text(rng) } }),
        5..9 => json!({ "usage": rng.u32(..200_000), "turn": pick(rng, &["paused", "finished"]) }),
        9 => {
            json!({ "usage": { "counted": pick(rng, &[None, Some(0), Some(u32::MAX)]), "estimated": rng.u32(..) } })
        }
        10 => {
            json!({ "turn": { "compacting": { "cause": pick(rng, &["threshold", "requested", "overflow"]) } } })
        }
        11 => json!({ "turn": { "refused": { "status": rng.u16(..), "message": "prompt is too long" } } }),
        12 => json!({ "turn": pick(rng, &["started", "compacted", "ended"]) }),
        13 => json!({ "wait": pick(rng, &["5m", "19h", "-3h", "31d"]), "restart": rng.bool() }),
        14 => json!({ "set": host(rng) }),
        15..18 => {
            let fields = json!([{ "name": "is-working", "value": rng.bool().to_string() }]);
            json!({ "turn": { "other": { "name": "record", "fields": fields } } })
        }
        _ => json!({ "command": pick(rng, &COMMANDS), "style": pick(rng, &["text", "colour", "json"]) }),
    };
    step["session"] = pick(rng, &["a", "a", "a", "b", "a+"]).into();
    if rng.u8(..8) == 0 {
        let outcome =
            pick(rng, &[json!("unsupported"), json!("missing"), json!({ "failed": { "text": "no 💾" } })]);
        step["script"] = json!([{ "skip": rng.u8(..20), "times": 1, "outcome": outcome }]);
    }
    step
}

fn text(rng: &mut Rng) -> String {
    (0..rng.u8(1..4)).map(|_| pick(rng, &PHRASES)).collect::<Vec<_>>().join(" ")
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    // Not `usize`, which would give other sequences on a 32-bit machine.
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}
