//! A host that was generated from a released WIT, and knows nothing added since, still hands off.

use baton_host_test::conformance::shipped::built_component;
use exports::baton::handoff::policy::*;
use std::collections::{BTreeMap, BTreeSet};
use wasmtime::component::{Component, Linker, bindgen};
use wasmtime::{Engine, Store};

bindgen!({ path: "released/baton-1.0.0.wit", world: "baton" });

const TRANSCRIPT: &str = r#"{"baton":1,"cwd":"/shop"}
{"kind":"user","text":"Fix the tax. Never push to main."}
{"kind":"call","id":"1","tool":"sh","command":"cat rates"}
{"kind":"result","id":"1","text":"rate_okapi = 19"}
"#;

#[derive(Default)]
struct ReleasedHost {
    store: BTreeMap<String, String>,
    replacements: Vec<Replacement>,
    replies: Vec<String>,
}

impl ReleasedHost {
    fn perform(&mut self, effect: Effect) -> Outcome {
        let text = |text: &str| Bulk::Text(Plain { text: text.into() });
        match effect {
            Effect::Describe => return Outcome::Described(situation()),
            Effect::ReadKey(Place { key }) => {
                let content = |stored: &String| Outcome::Content(Content { data: text(stored) });
                return self.store.get(&key).map_or(Outcome::Missing, content);
            }
            Effect::ListKeys(Place { key }) => {
                let folder = format!("{key}/");
                let inside = self.store.keys().filter_map(|key| key.strip_prefix(&folder)?.split('/').next());
                let names: BTreeSet<_> = inside.map(String::from).collect();
                return Outcome::Listed(Listing { names: names.into_iter().collect() });
            }
            Effect::ReadTranscript(span) => {
                let (data, next) = (text(&TRANSCRIPT[span.position as usize..]), TRANSCRIPT.len() as u64);
                return Outcome::Chunk(Chunk { data, next, last: true, extra: Vec::new() });
            }
            Effect::ReadTail => {
                let call = Message { role: Role::Agent, text: "cat rates".into(), calls: 1, results: 0 };
                let result =
                    Message { role: Role::Tool, text: "rate_okapi = 19".into(), calls: 0, results: 1 };
                return Outcome::Tail(Tail { messages: vec![call, result] });
            }
            Effect::WriteKey(entry) | Effect::CreateKey(entry) => {
                _ = self.store.insert(entry.key, entry.text)
            }
            Effect::ReplaceContext(replacement) => self.replacements.push(replacement),
            Effect::Reply(answer) => self.replies.push(answer.text),
            Effect::Notify(_) => {}
            _ => return Outcome::Unsupported,
        }
        Outcome::Done
    }
}

fn reading() -> Reading {
    Reading { counted: Some(195_000), estimated: None, window: Some(200_000), wall: None }
}

fn situation() -> Situation {
    Situation {
        host: Host {
            name: "released".into(),
            abilities: vec![Ability::ReplaceContext],
            inject_limit: None,
            recall_tool: None,
            store_path: "/store".into(),
            extra: Vec::new(),
        },
        audience: Audience::Interactive,
        project: "/shop".into(),
        title: None,
        transcript: Some(Transcript { name: "session.jsonl".into(), by_row: false }),
        profile: Profile {
            model: None,
            provider: None,
            endpoint: None,
            thinking: None,
            iteration_budget: None,
            extra: Vec::new(),
        },
        reading: reading(),
        environment: Vec::new(),
        extra: Vec::new(),
    }
}

#[test]
fn host_of_version_1_0_0_hands_off_and_recalls() -> anyhow::Result<()> {
    let engine = Engine::default();
    let component = Component::new(&engine, std::fs::read(built_component()?)?)?;
    let mut store = Store::new(&engine, ());
    let baton = Baton::instantiate(&mut store, &component, &Linker::new(&engine))?;
    let (policy, mut host) = (baton.baton_handoff_policy(), ReleasedHost::default());
    let mut drive = |store: &mut Store<()>, mut step: Step| -> anyhow::Result<()> {
        while let Some(effect) = step.effect {
            step = policy.call_resume(&mut *store, step.task, &host.perform(effect))?;
        }
        Ok(())
    };
    let stamp = || Stamp { session: "s".into(), now_ms: 1 << 41, nonce: "0123456789abcdef".into() };

    let usage = UsageEvent { stamp: stamp(), reading: reading(), extra: Vec::new() };
    let step = policy.call_on_usage(&mut store, &usage)?;
    drive(&mut store, step)?;
    let pause = TurnEvent { stamp: stamp(), moment: Moment::Paused, extra: Vec::new() };
    let step = policy.call_on_turn(&mut store, &pause)?;
    drive(&mut store, step)?;
    let line = "recall -- rate_okapi".into();
    let recall = CommandEvent { stamp: stamp(), line, style: ReplyStyle::Text, extra: Vec::new() };
    let step = policy.call_on_command(&mut store, &recall)?;
    drive(&mut store, step)?;

    let [replacement] = &host.replacements[..] else { panic!("{:?}", host.replacements) };
    assert!(replacement.brief.contains("Never push to main.") && replacement.carry_on.is_some());
    assert_eq!(replacement.keep_last, 2, "only the unseen result is kept, with its call");
    assert!(host.replies[0].contains("rate_okapi = 19"), "{:?}", host.replies);
    Ok(())
}
