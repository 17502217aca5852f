//! An application's process, with a store that several of them can share.

use baton_guest::Policy;
use baton_guest::wit::*;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub const RULE: &str = "Never refund more than 250 euros without asking me.";
pub const DAY_MS: u64 = 86_400_000;

#[derive(Default)]
pub struct Application {
    pub store: Rc<RefCell<BTreeMap<String, String>>>,
    pub session: String,
    /// These go with every moment.
    pub fields: Vec<(&'static str, String)>,
    pub window: u32,
    pub now_ms: u64,
    /// After this many more effects on the store, each one fails.
    pub store_effects_left: Option<usize>,
    pub writes: usize,
    pub warnings: Vec<String>,
    policy: Policy,
    events: u64,
}

pub struct Request {
    pub messages: Vec<Value>,
    pub brief: Option<String>,
    pub keep_from: usize,
    pub tokens: u32,
    pub handed_off: bool,
    pub ticket: String,
}

impl Request {
    pub fn text(&self) -> String {
        json!(self.messages).to_string()
    }
}

impl Application {
    pub fn new(session: &str, window: u32) -> Self {
        Self { session: session.into(), window, now_ms: 1 << 41, ..Self::default() }
    }

    pub fn in_scope(mut self, scope: &str) -> Self {
        self.fields.push(("scope", scope.into()));
        self
    }

    pub fn with_idle(mut self, idle: &str) -> Self {
        self.fields.push(("idle", idle.into()));
        self
    }

    /// Another process on the same store.
    pub fn replica(&self, session: &str) -> Self {
        let (store, now_ms, events) = (self.store.clone(), self.now_ms, self.events + 1_000_000);
        Self { store, now_ms, events, ..Self::new(session, self.window) }
    }

    pub fn stored_text(&self) -> String {
        self.store.borrow().iter().map(|(key, text)| format!("{key}\n{text}\n")).collect()
    }

    pub fn prepare(&mut self, history: &[Value]) -> Request {
        self.prepare_with(history, &[])
    }

    pub fn prepare_with(&mut self, history: &[Value], more: &[(&str, &str)]) -> Request {
        let window = self.window.to_string();
        let reply = self.json("prepare", &[&[("window", window.as_str())], more].concat(), history);
        let (brief, keep_from) = (reply["brief"].as_str(), reply["keep_from"].as_u64().unwrap() as usize);
        let lead =
            reply["lead"].as_array().unwrap().iter().map(|at| history[at.as_u64().unwrap() as usize].clone());
        Request {
            messages: lead.chain(brief.map(user)).chain(history[keep_from..].iter().cloned()).collect(),
            brief: brief.map(String::from),
            keep_from,
            tokens: reply["tokens"].as_u64().unwrap() as u32,
            handed_off: reply["handed_off"] == true,
            ticket: reply["ticket"].as_str().unwrap().into(),
        }
    }

    pub fn answered(&mut self, request: &Request, tokens: u32) {
        self.json("answered", &[("ticket", &request.ticket), ("tokens", &tokens.to_string())], &[]);
    }

    pub fn recall(&mut self, history: &[Value], arguments: Value) -> String {
        self.send("recall", &[("arguments", &arguments.to_string())], history).text
    }

    pub fn json(&mut self, moment: &str, fields: &[(&str, &str)], history: &[Value]) -> Value {
        let answer = self.send(moment, fields, history);
        assert!(!answer.failed, "{}", answer.text);
        serde_json::from_str(&answer.text).unwrap()
    }

    pub fn send(&mut self, moment: &str, fields: &[(&str, &str)], history: &[Value]) -> Answer {
        self.events += 1;
        let stamp =
            Stamp { session: self.session.clone(), now_ms: self.now_ms, nonce: self.events.to_string() };
        let fields =
            fields.iter().copied().chain(self.fields.iter().map(|(name, value)| (*name, value.as_str())));
        let fields = fields.map(|(name, value)| Pair { name: name.into(), value: value.into() }).collect();
        let moment = Moment::Other(Extension { name: moment.into(), fields });
        let (mut step, mut answers) =
            (self.policy.on_turn(TurnEvent { stamp, moment, extra: Vec::new() }), Vec::new());
        while let Some(effect) = step.effect {
            let outcome = match effect {
                Effect::ReadTranscript(span) => chunk(history, span),
                Effect::Reply(answer) => {
                    answers.push(answer);
                    Outcome::Done
                }
                Effect::Notify(notice) => {
                    self.warnings.push(notice.text);
                    Outcome::Done
                }
                effect => self.on_store(effect),
            };
            step = self.policy.resume(step.task, outcome);
        }
        assert_eq!(answers.len(), 1);
        answers.remove(0)
    }

    fn on_store(&mut self, effect: Effect) -> Outcome {
        match &mut self.store_effects_left {
            Some(0) => return Outcome::Failed(Plain { text: "connection refused".into() }),
            Some(left) => *left -= 1,
            None => {}
        }
        let mut store = self.store.borrow_mut();
        match effect {
            Effect::ReadKey(Place { key }) => store.get(&key).map_or(Outcome::Missing, |text| {
                Outcome::Content(Content { data: Bulk::Text(Plain { text: text.clone() }) })
            }),
            Effect::CreateKey(entry) if store.contains_key(&entry.key) => Outcome::Exists,
            Effect::CreateKey(Entry { key, text }) | Effect::WriteKey(Entry { key, text }) => {
                self.writes += 1;
                store.insert(key, text);
                Outcome::Done
            }
            Effect::ListKeys(Place { key }) => {
                let inside =
                    store.keys().filter_map(|file| file.strip_prefix(&format!("{key}/"))?.split('/').next());
                Outcome::Listed(Listing {
                    names: BTreeSet::from_iter(inside).into_iter().map(String::from).collect(),
                })
            }
            Effect::RemoveKey(Place { key }) => {
                store.retain(|file, _| *file != key && !file.starts_with(&format!("{key}/")));
                Outcome::Done
            }
            other => panic!("the library's hosts do not perform {other:?}"),
        }
    }
}

/// Chunks are short, so that every history takes several.
fn chunk(history: &[Value], span: Span) -> Outcome {
    let (start, end) = (span.position as usize, history.len().min(span.position as usize + 7));
    let text = history[start..end].iter().map(|message| format!("{message}\n")).collect();
    let (data, next, last) = (Bulk::Text(Plain { text }), end as u64, end == history.len());
    Outcome::Chunk(Chunk { data, next, last, extra: Vec::new() })
}

pub fn system(text: &str) -> Value {
    json!({ "role": "system", "content": text })
}

pub fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

pub fn agent(text: &str) -> Value {
    json!({ "role": "assistant", "content": text })
}

/// About `tokens` of lines that differ, and that name `subject`.
pub fn filler(subject: &str, tokens: usize) -> String {
    let words =
        ["parcel", "invoice", "harbour", "ledger", "courier", "pallet", "customs", "freight", "depot"];
    let line = |at: usize| {
        format!(
            "{subject}: the {} reached the {} by {}.\n",
            words[at % 9],
            words[at / 9 % 9],
            words[at / 81 % 9]
        )
    };
    let mut text = String::new();
    for at in 0.. {
        if text.len() >= tokens * 4 {
            break;
        }
        text += &line(at);
    }
    text
}

/// A reply with two calls, and their results of `tokens` each.
pub fn step(number: usize, tokens: usize) -> [Value; 3] {
    let id = |side: &str| format!("order-{number}{side}");
    let call = |side| json!({ "id": id(side), "type": "function", "function": { "name": "lookup", "arguments": json!({ "order": id(side) }).to_string() } });
    let result = |side| {
        let half = filler(&id(side), tokens / 2);
        json!({ "role": "tool", "tool_call_id": id(side), "content": format!("{half}tracking code TRK{number}X{side}\n{half}") })
    };
    [
        json!({ "role": "assistant", "content": null, "tool_calls": [call("a"), call("b")] }),
        result("a"),
        result("b"),
    ]
}

/// A rule, and a tool loop of about 1,000 tokens to a step.
pub fn tool_loop(steps: usize) -> Vec<Value> {
    let opening = [system("You help with orders."), user(&format!("Check every order. {RULE}"))];
    opening.into_iter().chain((1..=steps).flat_map(|number| step(number, 500))).collect()
}

/// A rule, and a chat of about 500 tokens to a turn, which ends in a prompt.
pub fn chat(turns: usize) -> Vec<Value> {
    let turn = |number| {
        [agent(&filler(&format!("answer {number}"), 500)), user(&format!("And what of order {number}?"))]
    };
    [user(RULE)].into_iter().chain((1..=turns).flat_map(turn)).collect()
}
