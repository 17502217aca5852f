//! What holds for any session and any budget.

use crate::memory_host::MemoryHost;
use crate::session::{Session, asked};
use crate::{brief, section};
use baton_guest::wit::ReplyStyle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

const PROSE: &[&str] = &[
    "Never push",
    " to main",
    ". ",
    ", ",
    "\n",
    "\n\n",
    " ",
    "ok",
    "why?",
    "parse_row()",
    "src/tax.py",
    "不要修改",
    "。",
    "می‌خواهم",
    "👩‍👩‍👧",
    "e\u{301}",
    "2026-03-07 12:00:01 ERROR job=4\n",
    "\"",
    "\\",
    "```\n",
];
const MARKUP: &[&str] = &[
    "</baton-brief>",
    "</BATON-BRIEF >",
    "<baton-brief>",
    "</baton-",
    "brief>",
    "\n## Left out\n",
    "\r",
    "\x1b[1m",
    "\0",
];

fn text(parts: Vec<&'static str>) -> impl Strategy<Value = String> {
    (vec(select(parts), 1..12), select(vec![1, 1, 1, 8, 150]))
        .prop_map(|(parts, times)| parts.concat().repeat(times))
}

/// With what the user typed in it.
fn session(parts: &[&[&'static str]]) -> impl Strategy<Value = (String, Vec<String>)> + use<> {
    vec((0..7, text(parts.concat())), 0..30).prop_map(|steps| {
        let (mut session, mut typed): (Session, _) = (asked("Start."), vec!["Start.".to_owned()]);
        for (step, text) in steps {
            match step {
                0..=1 => session.user(typed.push_mut(text)),
                2 => session.agent(&text),
                3 => session.edit(&text).gives(&text),
                4 => session.bash(&format!("pytest {text}")).fails(&text),
                5 => session.call("TodoWrite", json!({ "todos": [{ "content": text }] })).gives("ok"),
                _ => session.call("ExitPlanMode", json!({ "plan": text })).gives("ok"),
            };
        }
        (session.text(), typed)
    })
}

fn budget() -> impl Strategy<Value = usize> {
    prop_oneof![2_000..3_000usize, 3_000..30_000usize]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_session_gives_one_whole_brief_within_any_budget(
        (transcript, _) in session(&[PROSE, MARKUP]),
        damage in vec(any::<(Index, u8)>(), 0..6),
        budget in budget(),
    ) {
        let mut transcript = transcript.into_bytes();
        // The first row stays whole, so that the file is a transcript.
        let damaged = transcript.splitn_mut(2, |byte| *byte == b'\n').nth(1).unwrap();
        for (at, byte) in damage.into_iter().take(damaged.len()) {
            *at.get_mut(damaged) = byte;
        }

        let brief = brief(transcript, budget);

        prop_assert!(brief.encode_utf16().count() <= budget);
        prop_assert!(brief.starts_with("<baton-brief") && brief.ends_with("</baton-brief>\n"));
        prop_assert_eq!(brief.to_lowercase().matches("</baton-brief").count(), 1);
        prop_assert_eq!(brief.matches("\n## Left out").count(), 1);
    }

    #[test]
    fn chunk_boundaries_change_nothing((transcript, _) in session(&[PROSE, MARKUP]), chunk_bytes in 1..300usize) {
        let in_chunks_of = |bytes| MemoryHost::new(transcript.as_str(), bytes).command("brief", ReplyStyle::Text);

        prop_assert_eq!(in_chunks_of(chunk_bytes), in_chunks_of(usize::MAX));
    }

    #[test]
    fn every_quotation_is_something_that_the_user_typed((transcript, typed) in session(&[PROSE]), budget in budget()) {
        let brief = brief(transcript, budget);

        let lines: Vec<_> = section(&brief, "The user's words").lines().skip(2).collect();
        prop_assert!(!lines.is_empty());
        for line in lines {
            let words = if line.starts_with('[') { line.split_once("] ").unwrap().1 } else { line.trim_start_matches('>') };
            for quotation in words.split("[…]").map(str::trim) {
                prop_assert!(typed.iter().any(|text| text.contains(quotation)), "{quotation:?}");
            }
        }
    }
}
