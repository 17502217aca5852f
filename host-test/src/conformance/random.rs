//! Seeded sequences of events, in no sensible order, on which all drivers must still agree.

use super::case::Case;
use fastrand::Rng;
use serde_json::{Value, json};

const STEPS: usize = 60;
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
const COMMANDS: [&str; 30] = [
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
    "pin Use tabs 🙂",
    "unpin 1",
    "recall -- main 数据库",
    "export",
    "log",
    "prune",
    "doctor",
    "replay",
];

pub fn random_case(seed: u64) -> Case {
    let rng = &mut Rng::with_seed(seed);
    let steps: Vec<_> = (0..STEPS).map(|_| step(rng)).collect();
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
    })
}

fn step(rng: &mut Rng) -> Value {
    let mut step = match rng.u8(..20) {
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
