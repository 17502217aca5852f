//! Whatever a user and a model do, every request is one that a provider takes.

use crate::application::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const WINDOW: u32 = 8_000;

#[derive(Debug, Clone)]
enum Move {
    Step { tokens: usize },
    Turn { answer_tokens: usize, prompt_tokens: usize },
    GoBack { requests: usize },
    Restart,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let size = || prop_oneof![6 => 10..600_usize, 1 => 600..9_000_usize];
    let one = prop_oneof![
        8 => size().prop_map(|tokens| Move::Step { tokens }),
        4 => (size(), size()).prop_map(|(answer_tokens, prompt_tokens)| Move::Turn { answer_tokens, prompt_tokens }),
        1 => (1..6_usize).prop_map(|requests| Move::GoBack { requests }),
        1 => Just(Move::Restart),
    ];
    proptest::collection::vec(one, 10..30)
}

fn ids(messages: &[Value], find: impl Fn(&Value) -> Vec<Value>) -> BTreeSet<String> {
    messages.iter().flat_map(find).filter_map(|id| id.as_str().map(String::from)).collect()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Config::default() })]

    #[test]
    fn request_fits_holds_the_rule_and_answers_every_call(moves in moves()) {
        let (mut application, mut history) = (Application::new("chat", WINDOW), vec![user(RULE)]);
        let (mut ends, mut withdrawn) = (vec![(1, 0)], Vec::new());
        for (number, next) in (100..).zip(moves) {
            match next {
                Move::Step { tokens } => history.extend(step(number, tokens)),
                Move::Turn { answer_tokens, prompt_tokens } => {
                    history.extend([agent(&filler("answer", answer_tokens)), user(&filler(&format!("order-{number}"), prompt_tokens))])
                }
                Move::GoBack { requests } => {
                    withdrawn.extend(ends.drain(ends.len().saturating_sub(requests).max(1)..).map(|(_, number)| number));
                    history.truncate(ends.last().unwrap().0);
                }
                Move::Restart => application = application.replica("chat"),
            }
            if history.len() > ends.last().unwrap().0 {
                ends.push((history.len(), number));
            }

            let request = application.prepare(&history);

            let text = request.text();
            prop_assert!(request.tokens <= WINDOW, "{} tokens", request.tokens);
            prop_assert!(text.contains(RULE));
            let is_back = |number: &usize| text.contains(&format!("order-{number}"));
            prop_assert!(!withdrawn.iter().any(is_back));
            let calls = |message: &Value| message["tool_calls"].as_array().into_iter().flatten().map(|call| json!(call["id"])).collect();
            prop_assert_eq!(ids(&request.messages, calls), ids(&request.messages, |message| vec![message["tool_call_id"].clone()]));
        }
    }
}
